// The tree viewer. It shows a `Drawing` from figures/tree.py, and has no dependencies.
// Names are users' text, so they only ever enter the page as text nodes.

const SVG = "http://www.w3.org/2000/svg";
const READABLE = 0.79; // the smallest scale at which a tree opens: its 14 px text is then 11 px
const SIDEWAYS_READABLE = 0.73; // the same for the sideways layout, whose text is all 15 px
const PATH_READABLE = 0.62; // the same, to show a highlighted path whole
const FAR = 0.3; // below this scale, cards become dots
const NARROW = 440; // below this width, a tree that does not fit opens as an outline
const MOST_SIDEWAYS = 64; // leaves: up to so many, a tree that does not fit may open sideways
const MARGIN = 10;
const PILL = 20;
const INDENT = 40;
const ROWS = [19, 46]; // sideways, the least and the most from one leaf to the next
const FATES = {
  removed: "no row comes here: removed by pruning",
  skipped: "all rows go one way: question skipped",
  merged: "one answer is left: merged into one leaf",
};

// ---- Elements and text

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "colour") element.style.setProperty("--colour", value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
const flags = (names) => Object.keys(names).filter((name) => names[name]).join(" ");
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const count = (n, one, many) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

/** A function that measures a text. Nothing is cut here: a card brings its own short texts. */
function textMeasurer(family) {
  const context = document.createElement("canvas").getContext("2d");
  const known = new Map();
  return (whole, font) => {
    const key = `${font}|${whole}`;
    if (!known.has(key)) {
      context.font = `${font} ${family}`;
      const text = whole.replace(/\s+/g, " ");
      known.set(key, { text, width: context.measureText(text).width });
    }
    return known.get(key);
  };
}

// ---- The tree

/** The drawing's cards, linked to each other. They stay in preorder. */
function linkCards(drawing) {
  const cards = drawing.cards.map((card) => ({
    detail: "", leaves: 1, colour: "#8A8F98", mix: [], rows: null, ...card, children: [],
  }));
  for (const card of cards) {
    card.parent = cards[card.parent];
    card.parent?.children.push(card);
    card.depth = card.parent ? card.parent.depth + 1 : 0;
    card.isLeaf = card.leaves === 1;
    card.gone = card.fate === "removed";
    card.gradeLabel = drawing.grades[card.grade]?.[0] ?? "";
  }
  return cards;
}

function pathTo(card) {
  const path = [];
  for (let at = card; at; at = at.parent) path.push(at);
  return path.reverse();
}

/** The conditions that lead to a card, one per feature. */
function ruleOf(card) {
  return [...new Map(pathTo(card).slice(1).map((at) => [at.parent.title, at.condition])).values()];
}

function visibleCards(root, open) {
  const visible = [];
  for (const waiting = [root]; waiting.length; ) {
    const card = waiting.pop();
    card.isOpen = card.children.length > 0 && open.has(card.node);
    visible.push(card);
    if (card.isOpen) waiting.push(card.children[1], card.children[0]);
  }
  return visible;
}

const hasBar = (card) => !card.isLeaf || card.mix.length > 1;
const joined = (...texts) => texts.filter(Boolean).join(" · ");

function foldText(card) {
  const leaves = count(card.leaves, "leaf", "leaves");
  return card.children.length ? `+ ${leaves}` : `${leaves} not drawn`;
}

// ---- Layouts. Each sizes the cards, and gives each its centre `x` and its top `y`.

/** A card's texts, with details of this `size`, and the width of its pill if it is folded. */
function textsOf(card, sized, size = "14px") {
  const texts = [
    { kind: "title", strong: card.isLeaf, text: (card.short_title ?? card.title) + (card.figure ? ` (${card.figure})` : "") },
    { kind: "detail", strong: !card.isLeaf, text: card.short_detail ?? card.detail },
    { kind: "grade", text: card.gradeLabel },
  ].filter(({ text }) => text);
  const font = ({ kind, strong }) => (strong ? "650 15px" : kind === "title" ? "15px" : size);
  return {
    texts: texts.map((each) => ({ ...each, ...sized(each.text, font(each)) })),
    pill: card.isLeaf || card.isOpen ? 0 : sized(foldText(card), size).width + 16,
  };
}

/** Size a card for its texts side by side, at the height `y`. */
function inOneLine(card, texts, y, gap) {
  card.width = texts.reduce((sum, { width }) => sum + width + gap, 16 - gap);
  let left = 8 - card.width / 2;
  card.lines = texts.map((text) => {
    left += text.width + gap;
    return { ...text, x: left - gap - text.width / 2, y };
  });
}

const TOP_DOWN = {
  name: "top-down",
  readable: READABLE,

  measure(card, sized) {
    const { texts, pill } = textsOf(card, sized);
    card.width = Math.max(...texts.map(({ width }) => width + 18), pill, 48);
    card.lines = texts.map((text, at) => ({ ...text, x: 0, y: at ? 15 + 16 * at : card.isLeaf ? 15 : 13 }));
    card.height = Math.max(30, 12 + 16 * texts.length) + (hasBar(card) ? 6 : 0);
    card.pill = pill && { x: 0, y: card.height + 3, width: pill };
  },

  // Siblings move as close as their subtrees' contours allow. A contour lists a subtree's left and
  // right edge per level, deepest first, so joining two costs only the levels that they share.
  place(visible) {
    const contours = new Map();
    for (const card of visible.toReversed()) {
      let contour = { levels: [], shift: 0 };
      if (card.isOpen) {
        const [left, right] = card.children.map((child) => contours.get(child));
        const shared = Math.min(left.levels.length, right.levels.length);
        let apart = 0;
        for (let level = 1; level <= shared; level++) {
          const overlap = left.levels.at(-level)[1] + left.shift - right.levels.at(-level)[0] - right.shift;
          apart = Math.max(apart, overlap + 12);
        }
        card.reach = apart / 2;
        left.shift -= card.reach;
        right.shift += card.reach;
        const [deep, shallow, side] = left.levels.length > shared ? [left, right, 1] : [right, left, 0];
        for (let level = 1; level <= shared; level++) {
          deep.levels.at(-level)[side] = shallow.levels.at(-level)[side] + shallow.shift - deep.shift;
        }
        contour = deep;
      }
      contour.levels.push([-card.width / 2 - contour.shift, card.width / 2 - contour.shift]);
      contours.set(card, contour);
    }
    // A very wide tree gets taller levels, so that its shape still shows from afar.
    const { levels } = contours.get(visible[0]);
    const breadth = levels.reduce((most, [left, right]) => Math.max(most, right - left), 0);
    // A pill or a tall leaf must clear the next level's "yes".
    const least = visible.reduce((most, card) => Math.max(most, card.pill ? 93 : card.height + 22), 78);
    const step = breadth > 4000 ? Math.max(least, breadth / levels.length / 2.6) : least;
    for (const card of visible) {
      const { parent } = card;
      card.x = parent ? parent.x + (card === parent.children[0] ? -parent.reach : parent.reach) : 0;
      card.y = card.depth * step;
    }
  },

  edge({ parent, x, y }) {
    const top = parent.y + parent.height;
    const from = parent.x + Math.sign(x - parent.x) * Math.min(10, parent.reach);
    return `M${from} ${top}C${from} ${(top + y) / 2 + 4} ${x} ${(top + y) / 2 - 4} ${x} ${y}`;
  },

  answerAt: ({ parent, x, y }) => ({ x: x + Math.sign(x - parent.x) * 19, y: y - 11 }),
};

// One row for each leaf. Each question stands between the rows of its two answers, "yes" above it.
const SIDEWAYS = {
  name: "sideways",
  readable: SIDEWAYS_READABLE,

  measure(card, sized) {
    const { texts, pill } = textsOf(card, sized, "15px");
    inOneLine(card, texts, 0, card.isLeaf ? 12 : 6);
    card.pill = pill && { x: (card.width + pill) / 2 + 4, width: pill };
  },

  // Questions are indented, and rows spread, as far as the stage allows without smaller text.
  // A leaf starts after the two questions beside it.
  place(visible, stage) {
    const nRows = (visible.length + 1) / 2;
    const room = stage.width / clamp(stage.height / (ROWS[0] * nRows), SIDEWAYS_READABLE, 1);
    const breadth = () => visible.reduce((most, card) => Math.max(most, rightOf(card) + (card.pill && card.pill.width + 4)), 0);
    const inOrder = [];
    const above = [];
    for (const card of visible) {
      if (card.isOpen) above.push(card);
      else inOrder.push(card, ...above.splice(-1));
    }
    const indent = (card, left) => (card.x = left + card.width / 2);
    for (const share of [1, 0.8, 0.6, 0.4, 0.2, 0]) {
      for (const card of visible.filter((each) => each.isOpen)) {
        indent(card, card.parent ? leftOf(card.parent) + INDENT + 6 + share * Math.max(0, card.parent.width - 20) : 0);
      }
      inOrder.forEach((card, at) => {
        const beside = [inOrder[at - 1], inOrder[at + 1]].filter(Boolean);
        if (!card.isOpen) indent(card, Math.max(0, ...beside.map((each) => rightOf(each) + INDENT + 6)));
      });
      if (breadth() <= room) break;
    }
    const row = clamp((stage.height * Math.max(breadth() / stage.width, 1)) / nRows, ...ROWS);
    const height = Math.min(26, row - 2 - (row - ROWS[0]) / 3);
    inOrder.forEach((card, at) => {
      Object.assign(card, { y: (at * row) / 2, height });
      for (const line of card.lines) line.y = height / 2;
      if (card.pill) card.pill.y = (height - PILL) / 2;
    });
  },

  edge(card) {
    const { parent } = card;
    const [from, to, end] = [parent.y + parent.height / 2, card.y + card.height / 2, leftOf(card)];
    if (!card.isOpen) return `M${rightOf(parent)} ${from}H${end - 44}C${end - 36} ${from} ${end - 42} ${to} ${end - 32} ${to}H${end}`;
    const turn = Math.sign(to - from) * 8;
    return `M${end - 38} ${from + (turn / 16) * parent.height}V${to - turn}q0 ${turn} 8 ${turn}H${end}`;
  },

  answerAt: (card) => ({ x: leftOf(card) - 17, y: card.y + card.height / 2 - 1 }),
  thickest: 5,
};

const OUTLINE = {
  name: "outline",
  readable: READABLE,

  measure(card, sized, room) {
    const { texts, pill } = textsOf(card, sized);
    card.height = hasBar(card) ? 30 : 26;
    inOneLine(card, texts, 13, card.isLeaf && texts.length > 2 ? 10 : 6);
    if (card.depth * INDENT + card.width > room) TOP_DOWN.measure(card, sized); // on two lines
    card.pill = pill && { x: 8 + (pill - card.width) / 2, y: card.height + 2, width: pill };
  },

  place(visible) {
    let y = 0;
    for (const card of visible) {
      card.x = card.depth * INDENT + card.width / 2;
      card.y = y;
      y += card.height + 6 + (card.pill ? PILL : 0);
    }
  },

  edge({ parent, x, y, width }) {
    const from = parent.x - parent.width / 2 + 7;
    return `M${from} ${parent.y + parent.height}V${y + 10}q0 10 10 10H${x - width / 2}`;
  },

  answerAt: ({ x, y, width }) => ({ x: x - width / 2 - 14, y: y + 7 }),
  thickest: 6,
};

const LAYOUTS = [TOP_DOWN, SIDEWAYS, OUTLINE];

const leftOf = (card) => card.x - card.width / 2;
const rightOf = (card) => card.x + card.width / 2;

function boundsOf(cards) {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const card of cards) {
    const { pill } = card;
    box.left = Math.min(box.left, leftOf(card));
    box.right = Math.max(box.right, rightOf(card), pill ? card.x + pill.x + pill.width / 2 : -Infinity);
    box.top = Math.min(box.top, card.y);
    box.bottom = Math.max(box.bottom, card.y + (pill ? pill.y + PILL : card.height));
  }
  return box;
}

const overlap = (a, b) => a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
const holds = (a, b) => a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;

// ---- Drawing

function mixBar(card, colours) {
  const total = card.mix.reduce((sum, [, amount]) => sum + amount, 0);
  let x = 7 - card.width / 2;
  return card.mix.map(([label, amount]) => {
    const width = ((card.width - 14) * amount) / total;
    x += width;
    return svg("rect", { class: "mix", x: x - width, y: card.height - 7.5, width, height: 4.5, fill: colours[label] });
  });
}

function cardElement(card, drawing, layout, lit, chosen) {
  const { width, height, pill, isLeaf } = card;
  const cut = !isLeaf && !card.children.length;
  const element = svg(
    "g",
    {
      class: flags({ node: true, root: !card.parent, leaf: isLeaf, folded: pill, cut, [card.fate]: card.fate, unsure: card.grade === "close call", lit, chosen }),
      transform: `translate(${card.x} ${card.y})`,
      colour: card.colour,
      tabindex: 0,
      role: "button",
      "data-node": card.node,
      "aria-label": [card.title, card.figure, card.detail, card.grade].filter(Boolean).join(" "),
    },
    svg("rect", { class: "box", x: -width / 2, width, height, rx: Math.min(isLeaf ? 13 : 6, height / (isLeaf ? 2 : 5)) }),
    ...card.lines.map(({ kind, strong, x, y, text }) => svg("text", { class: flags({ [kind]: true, strong }), x, y }, text)),
    ...(hasBar(card) && layout !== SIDEWAYS ? mixBar(card, drawing.colours) : []),
    pill && svg("rect", { class: "pill", x: pill.x - pill.width / 2, y: pill.y, width: pill.width, height: PILL - 1, rx: 9 }),
    pill && svg("text", { class: "more", x: pill.x, y: pill.y + 9.5 }, foldText(card)),
  );
  if (!isLeaf && !cut) element.setAttribute("aria-expanded", card.isOpen);
  return element;
}

function edgeElement(card, layout, allRows, lit) {
  const width = allRows ? 1.2 + ((layout.thickest ?? 15) * card.rows) / allRows : 2;
  return svg("path", {
    class: flags({ edge: true, unused: card.rows === 0, removed: card.gone, lit }),
    d: layout.edge(card),
    colour: card.colour,
    "stroke-width": lit ? Math.max(width, 3) : width,
  });
}

/** The whole tree from afar in a few paths, however many cards it has. */
function farElements(visible, layout, lit, scale) {
  const edges = (cards) => cards.filter((card) => card.parent).map(layout.edge).join("");
  // One dot per spot on the screen, or the class painted last would hide all the others.
  const size = clamp(50 * scale, 3, 12);
  const spot = (card) => [card.x, card.y].map((at) => Math.round((at * scale) / size)).join();
  const spots = new Map(visible.filter((card) => !card.isOpen).map((card) => [spot(card), card]));
  const ends = Map.groupBy(spots.values(), (card) => `${card.colour} ${card.gone}`);
  const spine = (cards) => cards.map((card) => `M${card.x} ${card.y}v${card.height}`).join("");
  const both = (cards) => edges(cards) + spine(cards);
  const dots = [...ends.values()].map((cards) =>
    svg("path", {
      class: flags({ far: true, dots: true, removed: cards[0].gone }),
      colour: cards[0].colour,
      d: spine(cards),
      "stroke-width": size,
    }),
  );
  return [
    svg("path", { class: "far", d: both(visible.filter((card) => !card.gone)) }),
    svg("path", { class: "far removed", d: both(visible.filter((card) => card.gone)) }),
    ...dots,
    svg("path", { class: "far lit", d: both(visible.filter((card) => lit.has(card))) }),
  ];
}

const swatch = (colour) => html("span", { class: "swatch", colour });

function legendElements(drawing, cards) {
  const hint = (...children) => html("span", { class: "hint" }, ...children);
  const meaning = { rows: "bars and widths: rows", leaves: "bars: leaves by answer" }[drawing.mix_of];
  return [
    ...drawing.classes.map((name, label) => html("span", {}, swatch(drawing.colours[label]), name)),
    cards.length > 1 && meaning && html("span", { class: "hint bars" }, meaning),
    ...Object.entries(FATES).map(
      ([fate, words]) => cards.some((card) => card.fate === fate) && hint(html("span", { class: `swatch ${fate}` }), words),
    ),
    drawing.figure_meaning && hint(`in brackets: ${drawing.figure_meaning}`),
    ...Object.entries(drawing.grades).map(([name, [label, words]]) => hint(html("b", {}, label || name), `: ${words}`)),
    ...drawing.notes.map((note) => html("span", { class: "note" }, note)),
  ].filter(Boolean);
}

function tipElements(card, drawing) {
  const line = (kind, ...children) => html("div", { class: kind }, ...children);
  const rule = ruleOf(card);
  const unit = drawing.mix_of === "rows" ? ["row", "rows"] : ["leaf", "leaves"];
  const mix = card.isLeaf && card.rows === null ? [] : card.mix.toSorted((a, b) => b[1] - a[1]);
  return [
    line("heading", card.isLeaf ? joined(card.title, card.detail) : `${card.title} ${card.detail}?`),
    rule.length && line("rule", ...rule.slice(0, 12).map((text, at) => line("", `${at ? "and" : "if"} ${text}`))),
    rule.length > 12 && line("hint", `and ${rule.length - 12} more`),
    ...mix.slice(0, 6).map(([label, amount]) =>
      line("", swatch(drawing.colours[label]), `${drawing.classes[label]}: ${count(amount, ...unit)}`),
    ),
    card.rows === 0 && !card.gone && line("hint", "No row of the data comes here."),
    card.fate && line("hint", FATES[card.fate]),
    card.figure && line("", html("b", {}, card.figure), `: ${drawing.figure_meaning}`),
    card.grade && line("", html("b", {}, card.grade), `: ${drawing.grades[card.grade][1]}`),
    card.children.length && line("hint", card.isOpen ? "Click to fold." : "Click to unfold."),
  ].filter(Boolean);
}

// ---- The viewer

const TOOLS = [
  ["Zoom in", "M3 8h10M8 3v10", (viewer) => viewer.zoom(1.4)],
  ["Zoom out", "M3 8h10", (viewer) => viewer.zoom(1 / 1.4)],
  ["Fit", "M2 5V2h3M11 2h3v3M14 11v3h-3M5 14H2v-3M6 6h4v4H6z", (viewer) => viewer.fit()],
  ["Unfold all", "M4 3l4 4 4-4M4 9l4 4 4-4", (viewer) => viewer.unfoldAll()],
  ["Fold to a readable size", "M4 7l4-4 4 4M4 13l4-4 4 4", (viewer) => viewer.reset()],
  ["Switch the layout", "M2 3h8M4 3v10h2M4 8h2M8 8h6M8 13h6", (viewer) => viewer.switchLayout()],
  ["Full screen", "M9 2h5v5M14 2L9.5 6.5M7 14H2V9M2 14l4.5-4.5", (viewer) => viewer.toggleFullScreen()],
];

class Viewer {
  constructor(parent) {
    this.scene = svg("g", { class: "scene" });
    this.stage = svg("svg", { class: "stage", tabindex: 0, role: "group", "aria-label": "Decision tree" }, this.scene);
    this.size = html("span", { class: "size", title: "Drag to move. Click the picture, then scroll to zoom." });
    this.legend = html("div", { class: "legend" });
    this.tip = html("div", { class: "tip", hidden: "" });
    const tools = TOOLS.map(([name, d, act]) => {
      const icon = svg("svg", { width: 16, height: 16 }, svg("path", { d }));
      const button = html("button", { type: "button", title: name, "aria-label": name }, icon);
      button.addEventListener("click", () => act(this));
      return button;
    });
    const toolbar = html("div", { class: "toolbar" }, this.size, ...tools);
    this.frame = html("div", { class: "viewer" }, toolbar, this.stage, this.legend, this.tip);
    parent.append(this.frame);
    this.listen();
    new ResizeObserver(() => this.refresh()).observe(this.stage);
    this.frame.addEventListener("fullscreenchange", () => this.refit());
    document.fonts.ready.then(() => this.refresh());
  }

  /** Show a drawing. `state` holds zoom and folds, and is filled in on first use. */
  show({ drawing, height }, state, onLeaf) {
    Object.assign(this, { drawing, state, onLeaf, cards: linkCards(drawing) });
    this.byNode = new Map(this.cards.map((card) => [card.node, card]));
    this.target = this.byNode.get(drawing.highlight);
    this.lit = new Set(pathTo(this.target));
    this.frame.style.height = `${height}px`;
    this.legend.replaceChildren(...legendElements(drawing, this.cards));
    this.refresh();
  }

  refresh() {
    const { state } = this;
    const { clientWidth: width, clientHeight: height } = this.stage;
    if (!state || !width || !height) return; // in a hidden tab; the observer calls again
    this.sized = textMeasurer(getComputedStyle(this.frame).fontFamily);
    const moved = state.highlight !== this.drawing.highlight;
    const grown = { x: width - state.width, y: height - state.height };
    Object.assign(state, { width, height, highlight: this.drawing.highlight });
    // A path that the visitor lit by clicking its leaf is in view already.
    const clicked = this.target && this.target.node === state.chosen;
    if (moved && !clicked) state.chosen = null;
    if (!state.open || (!state.touched && ((moved && !clicked) || grown.x || grown.y))) return this.reset();
    if (moved) this.openPath();
    this.arrange();
    if (state.fitted && (grown.x || grown.y)) return this.fit();
    state.x += grown.x / 2;
    if (moved && this.target && !holds(this.inView(), boundsOf([this.target]))) this.centre(this.target);
    this.paint();
  }

  /** On entering or leaving full screen. Folds that the visitor chose stay. */
  refit() {
    Object.assign(this.state, { touched: this.state.refolded, fitted: true });
    this.refresh();
    if (this.state.refolded) this.fit();
    else this.reset();
  }

  get layout() {
    return this.state.layout ?? TOP_DOWN;
  }

  arrange() {
    this.visible = visibleCards(this.cards[0], this.state.open);
    const room = (this.state.width - 2 * MARGIN) / READABLE;
    for (const card of this.visible) this.layout.measure(card, this.sized, room);
    this.layout.place(this.visible, { width: this.state.width - 2 * MARGIN, height: this.state.height - 2 * MARGIN });
    this.frame.dataset.layout = this.layout.name;
    this.bounds = boundsOf(this.visible);
    this.painted = null;
  }

  scaleToFit() {
    const { left, right, top, bottom } = this.bounds;
    const { width, height } = this.state;
    return Math.max(1e-6, Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top)));
  }

  openPath() {
    for (const card of this.lit) if (card !== this.target) this.state.open.add(card.node);
  }

  /** Open the lit path, then as much as stays readable: the busiest leaves, and then the shallowest splits. */
  openReadable() {
    const { state, cards } = this;
    if (cards.length < 200) {
      state.open = new Set(cards.map((card) => card.node));
      this.arrange();
      if (this.scaleToFit() >= this.layout.readable) return;
    }
    state.open = new Set([cards[0].node]);
    this.openPath();
    this.arrange();
    const least = clamp(this.scaleToFit(), PATH_READABLE, this.layout.readable);
    const leaves = cards.filter((card) => card.isLeaf).sort((a, b) => a.depth - b.depth);
    const busiest = leaves.filter((card) => card.rows).sort((a, b) => b.rows - a.rows);
    for (const leaf of [...busiest.slice(0, 24), ...leaves.slice(0, 1)]) this.openIfReadable(pathTo(leaf.parent), least);
    const tried = new Set();
    while (tried.size < 80 && this.visible.length < 200) {
      const [next] = this.visible
        .filter((card) => card.children.length && !card.isOpen && !tried.has(card))
        .sort((a, b) => a.depth - b.depth || b.rows - a.rows);
      if (!next) break;
      tried.add(next);
      this.openIfReadable([next], least);
    }
  }

  openIfReadable(cards, least) {
    const before = this.state.open;
    this.state.open = new Set([...before, ...cards.map((card) => card.node)]);
    this.arrange();
    if (this.scaleToFit() >= least) return;
    this.state.open = before;
    this.arrange();
  }

  reset() {
    const { state } = this;
    state.touched = state.refolded = false;
    const showsLeaf = () => this.visible.some((card) => card.isLeaf);
    const openAs = (layout) => {
      state.layout = layout;
      this.openReadable();
      return Math.min(this.scaleToFit(), PATH_READABLE) * 1000 + 100 * showsLeaf() + this.visible.length;
    };
    const first = openAs(state.chosenLayout ?? TOP_DOWN);
    if (!state.chosenLayout) {
      const [folded, narrow] = [this.visible.length < this.cards.length, state.width < NARROW];
      const sideways = folded && !narrow && this.cards[0].leaves <= MOST_SIDEWAYS;
      const outline = (folded && narrow) || !showsLeaf() || this.scaleToFit() < PATH_READABLE;
      // Another layout has to show clearly more of the tree, or all of it.
      const merits = [sideways && SIDEWAYS, outline && OUTLINE].filter(Boolean).map((layout) => ({
        layout,
        merit: openAs(layout) + (layout === SIDEWAYS && this.visible.length === this.cards.length),
      }));
      const [best] = [{ layout: TOP_DOWN, merit: first + 2 }, ...merits].sort((a, b) => b.merit - a.merit);
      if (best.layout !== state.layout) openAs(best.layout);
    }
    this.fit(PATH_READABLE);
  }

  fit(least = 0) {
    const { state, bounds } = this;
    state.fitted = true;
    const largest = state.height > 700 ? 1.8 : 1.15;
    state.scale = clamp(this.scaleToFit(), least, largest);
    state.x = (state.width - (bounds.left + bounds.right) * state.scale) / 2;
    state.y = clamp((state.height - bounds.bottom * state.scale) / 2, MARGIN, 3 * MARGIN);
    if (this.target && this.visible.includes(this.target) && !holds(this.inView(), boundsOf([this.target]))) {
      this.centre(this.target);
    }
    this.paint();
  }

  centre(card) {
    const { state } = this;
    state.x = state.width / 2 - card.x * state.scale;
    state.y = Math.min(MARGIN, state.height - (card.y + 120) * state.scale);
  }

  unfoldAll() {
    Object.assign(this.state, { open: new Set(this.byNode.keys()), touched: true, refolded: true });
    this.arrange();
    this.fit();
  }

  switchLayout() {
    this.state.chosenLayout = LAYOUTS[(LAYOUTS.indexOf(this.layout) + 1) % LAYOUTS.length];
    this.reset();
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.frame.requestFullscreen?.();
  }

  zoom(factor, x = this.state.width / 2, y = this.state.height / 2) {
    const { state } = this;
    const scale = clamp(state.scale * factor, Math.min(FAR, this.scaleToFit() / 2, state.scale), 4);
    const change = scale / state.scale;
    state.scale = scale;
    this.pan((x - state.x) * (1 - change), (y - state.y) * (1 - change));
  }

  pan(x, y) {
    const { state, bounds } = this;
    const keep = 40; // some of the tree always stays in view
    state.x = clamp(state.x + x, keep - bounds.right * state.scale, state.width - keep - bounds.left * state.scale);
    state.y = clamp(state.y + y, keep - bounds.bottom * state.scale, state.height - keep);
    Object.assign(state, { touched: true, fitted: false });
    this.paint();
  }

  activate(card) {
    const { state } = this;
    if (card.isLeaf) {
      state.chosen = card.node;
      this.painted = null;
      this.onLeaf?.(card.node);
    } else if (card.children.length) {
      const before = { x: card.x, y: card.y };
      if (!state.open.delete(card.node)) state.open.add(card.node);
      Object.assign(state, { touched: true, refolded: true, fitted: false });
      this.arrange();
      // The card stays under the pointer, unless its children would then be out of sight.
      state.x += (before.x - card.x) * state.scale;
      state.y += (before.y - card.y) * state.scale;
      if (card.isOpen) this.reveal(boundsOf([card, ...card.children]));
    }
    this.paint();
  }

  reveal(box) {
    const { state } = this;
    const view = this.inView(-MARGIN);
    const shift = (under, over) => (under > 0 && over < 0 ? 0 : Math.max(under, 0) + Math.min(over, 0));
    state.x += shift(view.left - box.left, view.right - box.right) * state.scale;
    state.y += shift(view.top - box.top, view.bottom - box.bottom) * state.scale;
  }

  inView(extra = 0) {
    const { x, y, scale, width, height } = this.state;
    return {
      left: (-extra - x) / scale,
      right: (width + extra - x) / scale,
      top: (-extra - y) / scale,
      bottom: (height + extra - y) / scale,
    };
  }

  /** Move the scene. Only cards near the view exist as elements, so size costs nothing. */
  paint() {
    const { state, painted } = this;
    this.tip.hidden = true;
    this.size.textContent = count(this.cards[0].leaves, "leaf", "leaves") + (state.scale < FAR ? " · click to zoom in" : "");
    this.scene.setAttribute("transform", `translate(${state.x} ${state.y}) scale(${state.scale})`);
    if (state.scale < FAR) {
      if (!(Math.abs(Math.log(state.scale / painted?.farScale)) < 0.7)) {
        this.scene.replaceChildren(...farElements(this.visible, this.layout, this.lit, state.scale));
        this.painted = { farScale: state.scale };
      }
    } else if (!painted?.box || !holds(painted.box, this.inView())) {
      this.painted = { box: this.inView(300) };
      this.paintCards(this.painted.box);
    }
  }

  paintCards(box) {
    const { layout, lit } = this;
    const focused = this.scene.querySelector(":focus")?.dataset.node;
    const near = this.visible.filter((card) => overlap(box, boundsOf([card])));
    const linked = this.visible.filter((card) => card.parent && overlap(box, boundsOf([card, card.parent])));
    const answer = (card) =>
      svg("text", { class: flags({ answer: true, lit: lit.has(card) }), ...layout.answerAt(card) }, card === card.parent.children[0] ? "yes" : "no");
    this.scene.replaceChildren(
      ...linked.sort((a, b) => lit.has(a) - lit.has(b)).map((card) => edgeElement(card, layout, this.cards[0].rows, lit.has(card))),
      ...near.filter((card) => card.parent).map(answer),
      ...near.map((card) => cardElement(card, this.drawing, layout, lit.has(card), card.node === this.state.chosen)),
    );
    if (focused) (this.scene.querySelector(`[data-node="${focused}"]`) ?? this.stage).focus({ preventScroll: true });
  }

  showTip(element) {
    const card = this.cardOf(element);
    this.tip.hidden = !card;
    if (!card) return;
    this.tip.replaceChildren(...tipElements(card, this.drawing));
    const [frame, at, tip] = [this.frame, element.closest(".node"), this.tip].map((each) => each.getBoundingClientRect());
    const below = at.bottom + 6 + tip.height < frame.bottom;
    const left = (at.left + at.right - tip.width) / 2 - frame.left;
    this.tip.style.left = `${clamp(left, 4, frame.width - tip.width - 6)}px`;
    this.tip.style.top = `${Math.max(4, (below ? at.bottom + 6 : at.top - 6 - tip.height) - frame.top)}px`;
  }

  cardOf(element) {
    return this.byNode.get(Number(element.closest(".node")?.dataset.node));
  }

  pointOf(event) {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  listen() {
    const on = (name, handler) => this.stage.addEventListener(name, handler, { passive: false });
    const pointers = new Map();
    let travelled = 0;
    on("pointerdown", (event) => {
      if (event.button === 0) pointers.set(event.pointerId, this.pointOf(event));
      travelled = 0;
    });
    on("pointermove", (event) => {
      if (!event.buttons) pointers.delete(event.pointerId);
      const [from, to] = [pointers.get(event.pointerId), this.pointOf(event)];
      if (!from) return;
      travelled += Math.hypot(to.x - from.x, to.y - from.y);
      if (travelled < 5) return;
      this.stage.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, to);
      const other = [...pointers.values()].find((point) => point !== to);
      const gap = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
      if (other) this.zoom(gap(to) / gap(from), other.x, other.y);
      else this.pan(to.x - from.x, to.y - from.y);
    });
    for (const name of ["pointerup", "pointercancel"]) on(name, (event) => pointers.delete(event.pointerId));
    on("click", (event) => {
      if (travelled >= 5) return;
      const [card, { x, y }] = [this.cardOf(event.target), this.pointOf(event)];
      if (card) this.activate(card);
      else if (this.state.scale < FAR) this.zoom(3, x, y);
    });
    // The wheel scrolls the page until the visitor has clicked the picture. A pinch sets ctrlKey.
    on("wheel", (event) => {
      if (!(event.ctrlKey || event.metaKey || this.stage.matches(":focus-within"))) return;
      event.preventDefault();
      const { x, y } = this.pointOf(event);
      this.zoom(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 20 : 1), -40, 40) / 160), x, y);
    });
    on("pointerover", (event) => event.buttons || this.showTip(event.target));
    on("pointerleave", () => (this.tip.hidden = true));
    on("focusin", (event) => event.target.matches(":focus-visible") && this.showTip(event.target));
    on("focusout", () => (this.tip.hidden = true));
    on("keydown", (event) => this.press(event));
  }

  press(event) {
    const card = this.cardOf(event.target);
    const act = {
      "+": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.fit(),
      ArrowLeft: () => this.pan(60, 0),
      ArrowRight: () => this.pan(-60, 0),
      ArrowUp: () => this.pan(0, 60),
      ArrowDown: () => this.pan(0, -60),
      Enter: () => card && this.activate(card),
      " ": () => card && this.activate(card),
    }[event.key];
    if (!act || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }
}

// ---- Hosts

/** In a plain page or a notebook: replace what `element` shows by a viewer. */
export function embed(element, style, options) {
  const root = element.attachShadow({ mode: "open" });
  root.append(html("style", {}, style));
  new Viewer(root).show(options, {});
}

const viewers = new WeakMap();
const states = new Map(); // outlives the elements, which Streamlit may rebuild on any run

/** As a Streamlit component: called again whenever the data or the theme changes. */
export default function component({ parentElement, data, setTriggerValue }) {
  if (!viewers.has(parentElement)) viewers.set(parentElement, new Viewer(parentElement));
  const { identity } = data.drawing;
  if (states.get(data.key)?.identity !== identity) states.set(data.key, { identity });
  viewers.get(parentElement).show(data, states.get(data.key), (node) => setTriggerValue("leaf", { identity, node }));
}
