// The files of this folder are joined into one script, in the order that page.py lists them.
// Names are users' text, so they only ever enter the page as text nodes or attribute values.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

/** A share that reads as 0% or 100% only if it is exactly that. */
function percent(share, decimals = 0) {
  const step = 10 ** -decimals;
  const shown = Number((share * 100).toFixed(decimals));
  if (share > 0 && shown === 0) return `<${step.toFixed(decimals)}%`;
  if (share < 1 && shown === 100) return `>${(100 - step).toFixed(decimals)}%`;
  return `${shown.toFixed(decimals)}%`;
}

/** A class's name in its colour. */
function classChip(classes, label) {
  const { name, colour } = classes[label];
  return html("span", { class: "chip", "--colour": colour, title: name }, name);
}

const PAPER_WIDTH = 670; // pixels, on A4 within its margins

/** Calls `draw(width, onPaper)` whenever an element's width changes, and before printing. */
function onWidth(element, draw) {
  let drawn = 0;
  let printing = false;
  const update = () => {
    const width = element.clientWidth;
    if (width && width !== drawn && !printing) draw((drawn = width), false);
  };
  new ResizeObserver(() => requestAnimationFrame(update)).observe(element);
  addEventListener("beforeprint", () => {
    printing = true;
    draw((drawn = PAPER_WIDTH), true);
  });
  addEventListener("afterprint", () => {
    [printing, drawn] = [false, 0];
    update();
  });
  update();
}
