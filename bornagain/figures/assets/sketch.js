// Whole trees at a glance: every leaf is a dot, and the busiest questions are named where there is
// room. Text never shrinks. It shows `Drawing`s from figures/tree.py, with names as text nodes only.

const SVG = "http://www.w3.org/2000/svg";
const FONT = 12;
const LINE = 13;
const TALLEST_LEVEL = 52;
const NAMED_LEVEL = 27; // leaves a branch in sight between two questions
const NAMED_LEVELS = 3;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** The cards with a centre `x`, `y` in a box. The ends stand evenly spaced, in their order. */
function placed(drawing, width, top, bottom, named = 0) {
  const cards = drawing.cards.map((card) => ({ leaves: 1, colour: "#8A8F98", rows: null, ...card, below: [] }));
  for (const card of cards) {
    card.above = cards[card.parent];
    card.above?.below.push(card);
    card.depth = card.above ? card.above.depth + 1 : 0;
  }
  const ends = cards.filter((card) => !card.below.length);
  const pitch = width / ends.length;
  const depth = Math.max(...ends.map((card) => card.depth));
  const even = Math.min(TALLEST_LEVEL, (bottom - top) / (depth || 1));
  const start = (top + bottom - even * depth) / 2;
  // In a deep tree, the first `named` levels take the room for their text from those below.
  const tall = even < NAMED_LEVEL && depth > 2 * named ? named : 0;
  const level = (even * depth - tall * NAMED_LEVEL) / (depth - tall) || even;
  ends.forEach((card, at) => (card.x = (at + 0.5) * pitch));
  for (const card of cards.toReversed()) {
    if (card.below.length) card.x = (card.below[0].x + card.below[1].x) / 2;
    card.y = start + card.depth * level + Math.min(card.depth, tall) * (NAMED_LEVEL - level);
  }
  return { cards, ends, radius: Math.max(1.3, Math.min(6.5, pitch * 0.42, level * 0.4)) };
}

function branch(card, allRows, radius) {
  const { above, x, y } = card;
  const middle = (above.y + y) / 2;
  return shape("path", {
    class: card.rows === 0 ? "branch unused" : "branch",
    d: `M${above.x} ${above.y}C${above.x} ${middle} ${x} ${middle} ${x} ${y}`,
    stroke: card.colour,
    "stroke-width": allRows ? 1 + (Math.max(radius, 3) * 1.2 * card.rows) / allRows : 1.2,
  });
}

/** A leaf is a dot, hollow without rows. A triangle stands for leaves that are not drawn. */
function end({ x, y, colour, rows, leaves }, radius) {
  const paint = { fill: colour, stroke: colour };
  if (leaves > 1) return shape("path", { class: "more", d: `M${x} ${y - radius}l${radius} ${2 * radius}h${-2 * radius}z`, ...paint });
  return shape("circle", { class: rows === 0 ? "end empty" : "end", cx: x, cy: y, r: radius, ...paint });
}

const apart = (a, b) => a.right < b.left || b.right < a.left || a.bottom < b.top || b.bottom < a.top;

/** A box for each text that covers no other node and no other text, from the root down. */
function labels({ cards, ends, radius }, width, measure) {
  const taken = ends.map(({ x, y }) => ({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius }));
  const forks = cards.filter((card) => card.below.length);
  const hides = (box, card) => forks.some((fork) => fork !== card && box.left < fork.x && fork.x < box.right && box.top < fork.y && fork.y < box.bottom);
  const label = (card, lines, y, kind) => {
    const half = Math.max(...lines.map(measure)) / 2 + 3;
    const x = Math.min(Math.max(card.x, half + 1), width - half - 1);
    const tall = (lines.length * LINE) / 2 + 1;
    const box = { left: x - half, right: x + half, top: y - tall, bottom: y + tall };
    if (2 * half > width || hides(box, card) || !taken.every((other) => apart(box, other))) return null;
    taken.push({ ...box, top: box.top - 6, bottom: box.bottom + 6 });
    const plate = shape("rect", { x: box.left, y: box.top, width: 2 * half, height: 2 * tall, rx: 4 });
    const texts = lines.map((line, at) => shape("text", { x, y: box.top + 1 + (at + 0.5) * LINE }, line));
    return shape("g", { class: kind }, plate, ...texts);
  };
  const busiest = (a, b) => b.rows - a.rows || a.depth - b.depth;
  const named = new Map();
  for (const card of forks.toSorted(busiest)) {
    if (card.above && !named.get(card.above)) continue; // a question means little without those before it
    const { title, detail, y } = card;
    named.set(card, label(card, [`${title} ${detail}`], y, "question") ?? label(card, [title, detail], y, "question"));
  }
  const answered = ends.filter((card) => card.leaves === 1 && (!card.above || named.get(card.above))).sort(busiest);
  const classes = answered.map((card) => label(card, [card.title], card.y + radius + 8, "class"));
  return [...named.values(), ...classes].filter(Boolean);
}

function sketch(drawing, width, height, measure) {
  const tree = measure ? placed(drawing, width, 11, height - 20, NAMED_LEVELS) : placed(drawing, width - 16, 7, height - 11);
  const branches = tree.cards.slice(1).map((card) => branch(card, tree.cards[0].rows, tree.radius));
  const ends = tree.ends.map((card) => end(card, tree.radius));
  const parts = [...branches, ...ends, ...(measure ? labels(tree, width, measure) : [])];
  return shape("g", { transform: `translate(${measure ? 0 : 8} 0)` }, ...parts);
}

/** The number of columns that gives `n` pictures, each a little wider than tall, the most room. */
function columnsFor(n, width, height) {
  const room = (columns) => Math.min(width / columns / 1.2, height / Math.ceil(n / columns));
  return Array.from({ length: n }, (_, at) => at + 1).reduce((best, each) => (room(each) > room(best) ? each : best));
}

function paint(stage) {
  const { clientWidth, clientHeight, shown } = stage;
  if (!clientWidth || !clientHeight) return;
  const { drawings, names, chosen } = shown.data;
  const context = document.createElement("canvas").getContext("2d");
  context.font = `${FONT}px ${getComputedStyle(stage).fontFamily}`;
  const measure = drawings.length === 1 && ((text) => context.measureText(text).width);
  const columns = columnsFor(drawings.length, clientWidth, clientHeight);
  const [width, height] = [clientWidth / columns, clientHeight / Math.ceil(drawings.length / columns)];
  const pictures = drawings.map((drawing, at) => {
    const picture = shape(
      "g",
      {
        class: at === chosen ? "picture chosen" : "picture",
        transform: `translate(${(at % columns) * width} ${Math.floor(at / columns) * height})`,
        role: "button",
        tabindex: 0,
        "aria-label": names[at],
      },
      shape("title", {}, names[at]),
      shape("rect", { class: "ground", x: 1, y: 1, width: width - 2, height: height - 2, rx: 6 }),
      sketch(drawing, width, height, measure),
    );
    picture.addEventListener("click", () => shown.pick(at));
    picture.addEventListener("keydown", ({ key }) => key === "Enter" && shown.pick(at));
    return picture;
  });
  stage.replaceChildren(...pictures);
}

/** As a Streamlit component: called again whenever the data or the theme changes. */
export default function component({ parentElement, data, setTriggerValue }) {
  let stage = parentElement.querySelector(".sketch");
  if (!stage) {
    stage = parentElement.appendChild(shape("svg", { class: "sketch", "font-size": FONT }));
    new ResizeObserver(() => paint(stage)).observe(stage);
    document.fonts.ready.then(() => paint(stage));
  }
  stage.style.height = data.height;
  stage.shown = { data, pick: (at) => setTriggerValue("picked", at) };
  paint(stage);
}
