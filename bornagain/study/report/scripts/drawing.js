// A tree from left to right, with a line for each leaf. Every question has a line of its own,
// between its two sides, so that long names need no room beside other questions.

const NARROW = 560; // below this width, questions may run under the leaves' figures
const FIGURES_WIDTH = { wide: 330, narrow: 160 };
const LEAF_PITCH = 32; // the least distance between two leaves
const QUESTION_FONT_SIZE = 13.5; // as .drawing in templates/page.css
const QUESTION_FRAME = 26; // its padding and border, and a gap before the figures
const CORNER = 12;
const THICKEST = 10;
const MOST_PRINTED_ENDS = 16;

/** Draws a tree in `element`, with its less important branches folded to fit `height` pixels. */
function treeDrawing(element, classes, height) {
  let tree, opened, width, onPaper;
  const isNarrow = () => width < NARROW;

  function toggle(node) {
    if (!opened.delete(node)) opened.add(node);
    draw();
    element.querySelector(`button[data-node="${node}"]`).focus({ preventScroll: true });
  }

  function draw() {
    if (!tree || !width) return;
    const shown = tree.layout(onPaper ? tree.opened(MOST_PRINTED_ENDS) : opened);
    const nEnds = (shown.length + 1) / 2;
    const step = (isNarrow() ? 54 : clamp((onPaper ? 500 : height) / nEnds, LEAF_PITCH, 64)) / 2;
    const figuresWidth = FIGURES_WIDTH[isNarrow() ? "narrow" : "wide"] - (onPaper ? 30 : 0);
    const room = isNarrow() ? width : width - figuresWidth;
    const indent = indentFor(shown, room, width - figuresWidth);
    for (const item of shown) [item.x, item.y] = [14 + item.depth * indent, (item.place + 1) * step];

    const caption = html("p", { class: "caption note", "aria-hidden": "true" }, hint(shown));
    const body = html("div", { class: "branches", "--height": `${(shown.length + 1) * step}px` });
    const lines = svg("svg", { "aria-hidden": "true" });
    body.append(lines);
    for (const item of shown) {
      if (item.parent) lines.append((item.line = branch(item)));
      const part = item.isEnd ? end(item) : question(item, room - item.x);
      for (const event of ["pointerenter", "focusin"]) part.addEventListener(event, () => trace(item, true));
      for (const event of ["pointerleave", "focusout"]) part.addEventListener(event, () => trace(item, false));
      if (item.parent && (item.isEnd || indent >= 48)) body.append(answerTag(item));
      body.append(fill(part, { "--x": `${item.x}px`, "--y": `${item.y}px` }, []));
    }
    element.classList.toggle("narrow", isNarrow());
    element.style.setProperty("--figures", `${figuresWidth}px`);
    element.replaceChildren(headings(), body, caption);

    function trace(item, on) {
      for (let step = item; step.parent; step = step.parent) step.line.classList.toggle("traced", on);
      caption.textContent = on ? inWords(item) : hint(shown);
    }
  }

  /** As wide as the questions leave room for, while the deepest branch stays left of the figures. */
  function indentFor(shown, room, branchesWidth) {
    const fitting = shown.filter((item) => !item.isEnd && item.depth).map((item) => {
      const { name, briefTest } = tree.question(item.node);
      return (room - questionWidth(name, briefTest)) / item.depth;
    });
    const levels = Math.max(1, ...shown.map((item) => item.depth - 1));
    return Math.min(Math.max(Math.min(...fitting), 16), (branchesWidth - 70) / levels, 84);
  }

  function hint(shown) {
    if (tree.isLeaf(0)) return "The tree asks no question, and gives every case the same answer.";
    const folded = shown.some((item) => item.isEnd && !tree.isLeaf(item.node));
    const more = folded && !onPaper ? " Press + to open a folded branch." : "";
    const where = tree.outputTitle === "Probability" ? "for that decision" : "in that leaf";
    const output = tree.outputTitle && ` ${tree.outputTitle} is the model's average ${where}.`;
    const cases = tree.rows && !isNarrow() ? ` Cases are shares of ${tree.rowsText}.` : "";
    return `Start at the left, and at each question go up for yes and down for no.${more}${output}${cases}`;
  }

  function inWords(item) {
    const steps = [];
    for (let step = item; step.parent; step = step.parent) {
      const { name, test } = tree.question(step.parent.node);
      steps.unshift(`${name} ${test}? ${step.answer === "yes" ? "Yes" : "No"}.`);
    }
    if (!tree.isLeaf(item.node)) {
      const { name, test } = tree.question(item.node);
      steps.push(`${name} ${test}?`);
    }
    return steps.join(" ") || "Every case.";
  }

  function headings() {
    const cells = [
      html("span", {}, "Decision"),
      tree.outputTitle && html("span", { class: "output", title: tree.outputTitle }, tree.outputTitle),
      tree.rows > 0 && html("span", { class: "cases" }, "Cases"),
      html("span", { class: "grade" }),
    ];
    return html("div", { class: "headings", "aria-hidden": "true" }, cells);
  }

  function branch(item) {
    const { parent, x, y } = item;
    const { label, rows } = tree.below[item.node];
    const corner = Math.min(CORNER, x - parent.x);
    const turn = y + Math.sign(parent.y - y) * corner;
    // The picture is cut off where the leaves' figures begin, so a line to a leaf can run on.
    const d = `M${parent.x} ${parent.y}V${turn}Q${parent.x} ${y} ${parent.x + corner} ${y}H${item.isEnd ? 4000 : x}`;
    const thickness = tree.rows ? 1.5 + (THICKEST - 1.5) * (rows / tree.rows) ** 0.8 : 2;
    return svg("path", { d, "stroke-width": thickness, "--colour": classes[label]?.colour });
  }

  function answerTag({ parent, y, answer }) {
    return html("span", { class: "answer", "aria-hidden": "true", "--x": `${parent.x}px`, "--y": `${y}px` }, answer);
  }

  function question(item, room) {
    const { name, test, briefTest } = tree.question(item.node);
    const shown = questionWidth(name, test) <= room + 14 ? test : briefTest;
    // Where there is too little room the name is cut short, since half a number would mislead.
    const asked = html("span", { class: !tree.test(item.node).codes && "uncut" }, ` ${shown}?`);
    const attributes = { class: "question", type: "button", title: `${name} ${test}?`, "aria-label": inWords(item) };
    const state = { "data-node": item.node, "aria-expanded": "true", onclick: () => toggle(item.node) };
    return html("button", { ...attributes, ...state }, html("b", {}, name), asked);
  }

  function end(item) {
    const { label, grade, rows, size, least, most } = tree.below[item.node];
    const isFolded = !tree.isLeaf(item.node);
    const isRange = least && least.output !== most.output;
    const output = isRange ? `${least.output.replace(/%$/, "")}–${most.output}` : least?.output;
    const more = counted(size, "leaf", "leaves");
    const unfold = { class: "unfold", type: "button", "aria-label": `Open ${more}`, "aria-expanded": "false" };
    const button = html("button", { ...unfold, "data-node": item.node, onclick: () => toggle(item.node) });
    button.textContent = label === MIXED ? `+ ${more}` : "+";
    const leftOut = !isFolded && size > 1 && html("span", { class: "note" }, `${more} left out`);
    const cells = [
      html("span", {}, label !== MIXED && classChip(classes, label), isFolded && button, isFolded && label === MIXED && mixBar(item.node), leftOut),
      tree.outputTitle && label !== MIXED && html("span", { class: "output" }, output),
      tree.rows > 0 && html("span", { class: "cases" }, percent(rows / tree.rows)),
      html("span", { class: "grade" }, grade && gradeBadge(grade)),
    ];
    const focus = isFolded ? {} : { tabindex: 0 };
    return html("div", { class: "end", role: "group", "aria-label": inWords(item), ...focus }, cells);
  }

  /** How a folded branch's cases, or without counts its leaves, divide among the decisions. */
  function mixBar(node) {
    const amounts = classes.map(() => 0);
    for (let below = node; below < tree.end[node]; below++) {
      const { label, rows } = tree.below[below];
      if (tree.isLeaf(below) && label !== MIXED) amounts[label] += tree.below[node].rows ? rows : 1;
    }
    const parts = amounts.map((amount, label) => {
      const title = `${classes[label].name}: ${percent(amount / sum(amounts))}`;
      return amount > 0 && html("span", { title, "--colour": classes[label].colour, "--amount": amount });
    });
    return html("span", { class: "mix" }, parts);
  }

  onWidth(element, (...size) => {
    [width, onPaper] = size;
    draw();
  });
  return (next) => {
    // A tree that has to be folded anyway is folded a little further, which is easier on the eye.
    const fitting = Math.floor(height / LEAF_PITCH);
    [tree, opened] = [next, next.opened(next.below[0].size <= fitting ? fitting : fitting - 3)];
    draw();
  };
}

const ruler = document.createElement("canvas").getContext("2d");

/** How many pixels a question takes in the page's font, with its frame. */
function questionWidth(name, test) {
  const family = getComputedStyle(document.body).fontFamily;
  const widthOf = (text, weight) => {
    ruler.font = `${weight} ${QUESTION_FONT_SIZE}px ${family}`;
    return ruler.measureText(text).width;
  };
  return widthOf(name, 600) + widthOf(` ${test}?`, 400) + QUESTION_FRAME;
}

function gradeBadge(grade) {
  return html("span", { class: `badge ${grade.replace(" ", "-")}`, title: grade }, html("span", {}, grade));
}
