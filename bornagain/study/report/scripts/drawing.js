// A tree from left to right, with a line for each leaf. Every question has a line of its own,
// between its two sides, so that long names need no room beside other questions.

const NARROW = 560; // below this width, questions may run under the leaves' figures
const FIGURES_WIDTH = { wide: 330, narrow: 160 };
const QUESTION_WIDTH = 230; // kept free for the deepest question
const CORNER = 12;
const THICKEST = 10;
const MOST_PRINTED_ENDS = 16;

/** Draws a tree in `element`, with its less important branches folded to fit `height` pixels. */
function treeDrawing(element, classes, height) {
  let tree, opened, width, onPaper;
  const isNarrow = () => width < NARROW;
  const mostEnds = Math.floor(height / 33);

  function toggle(node) {
    if (!opened.delete(node)) opened.add(node);
    draw();
    element.querySelector(`button[data-node="${node}"]`).focus({ preventScroll: true });
  }

  function draw() {
    if (!tree || !width) return;
    const shown = tree.layout(onPaper ? tree.opened(MOST_PRINTED_ENDS) : opened);
    const nEnds = (shown.length + 1) / 2;
    const step = (isNarrow() ? 54 : clamp((onPaper ? 480 : height) / nEnds, 33, 64)) / 2;
    const figuresWidth = FIGURES_WIDTH[isNarrow() ? "narrow" : "wide"] - (onPaper ? 30 : 0);
    const room = width - figuresWidth - (isNarrow() ? 70 : Math.min(QUESTION_WIDTH, width / 3.5));
    const indent = Math.min(room / Math.max(1, ...shown.map((item) => item.depth - 1)), 84);
    for (const item of shown) [item.x, item.y] = [14 + item.depth * indent, (item.place + 1) * step];

    const caption = html("p", { class: "caption note", "aria-hidden": "true" }, hint(shown));
    const body = html("div", { class: "branches", "--height": `${(shown.length + 1) * step}px` });
    const lines = svg("svg", { "aria-hidden": "true" });
    body.append(lines);
    for (const item of shown) {
      if (item.parent) lines.append((item.line = branch(item)));
      const part = item.isEnd ? end(item) : question(item);
      for (const event of ["pointerenter", "focusin"]) part.addEventListener(event, () => trace(item, true));
      for (const event of ["pointerleave", "focusout"]) part.addEventListener(event, () => trace(item, false));
      if (item.parent && (item.isEnd || indent >= 40)) body.append(answerTag(item));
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

  function hint(shown) {
    if (tree.isLeaf(0)) return "The tree asks no question, and gives every case the same answer.";
    const folded = shown.some((item) => item.isEnd && !tree.isLeaf(item.node));
    const more = folded && !onPaper ? " Press + to open a folded branch." : "";
    return `Start at the left. At each question, go up for yes and down for no.${more}`;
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
      tree.rows > 0 && html("span", { class: "cases", title: `The share of ${tree.countsText}` }, "Cases"),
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

  function question(item) {
    const { name, test, briefTest } = tree.question(item.node);
    const attributes = { class: "question", type: "button", title: `${name} ${test}?`, "aria-label": inWords(item) };
    const state = { "data-node": item.node, "aria-expanded": "true", onclick: () => toggle(item.node) };
    return html("button", { ...attributes, ...state }, html("b", {}, name), html("span", {}, ` ${briefTest}?`));
  }

  function end(item) {
    const { label, grade, rows, size, least, most } = tree.below[item.node];
    const decision = label === MIXED ? html("span", { class: "chip mixed" }, "depends") : classChip(classes, label);
    const isRange = least && least.output !== most.output;
    const output = isRange ? `${least.output.replace(/%$/, "")}–${most.output}` : least?.output;
    const more = counted(size, "leaf", "leaves");
    const unfold = { class: "unfold", type: "button", "data-node": item.node, "aria-expanded": "false" };
    const cells = [
      !tree.isLeaf(item.node) && html("button", { ...unfold, onclick: () => toggle(item.node) }, `+ ${more}`),
      html("span", {}, decision),
      tree.outputTitle && html("span", { class: "output" }, output),
      tree.rows > 0 && html("span", { class: "cases" }, percent(rows / tree.rows)),
      html("span", { class: "grade" }, grade ? gradeBadge(grade) : tree.isLeaf(item.node) && size > 1 && more),
    ];
    const focus = tree.isLeaf(item.node) ? { tabindex: 0 } : {};
    return html("div", { class: "end", role: "group", "aria-label": inWords(item), ...focus }, cells);
  }

  onWidth(element, (...size) => {
    [width, onPaper] = size;
    draw();
  });
  return (next) => {
    [tree, opened] = [next, next.opened(mostEnds)];
    draw();
  };
}

function gradeBadge(grade) {
  return html("span", { class: `badge ${grade.replace(" ", "-")}`, title: grade }, html("span", {}, grade));
}
