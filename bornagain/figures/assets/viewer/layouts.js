// The tree viewer's cards, and the three layouts that place them. `viewer_script` in
// figures/templates.py joins the files of this folder into one module, with this one first.

const READABLE = 0.79; // the smallest scale at which a tree opens: its 14 px text is then 11 px
const SIDEWAYS_READABLE = 0.73; // the same for the sideways layout, whose text is all 15 px
const PILL = 20;
const INDENT = 40;
const ROWS = [19, 46]; // sideways, the least and the most from one leaf to the next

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
