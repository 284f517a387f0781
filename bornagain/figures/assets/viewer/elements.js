// The tree viewer's SVG and HTML elements: cards, edges, the legend and the tooltip.
// Names are users' text, so they only ever enter the page as text nodes.

const SVG = "http://www.w3.org/2000/svg";
const FATES = {
  removed: "no row comes here: removed by pruning",
  skipped: "all rows go one way: question skipped",
  merged: "one answer is left: merged into one leaf",
};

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
