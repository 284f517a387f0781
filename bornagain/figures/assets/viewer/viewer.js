// The tree viewer. It shows a `Drawing` from figures/tree.py, and lets the reader fold, move and
// zoom it. It depends only on the other two files of this folder.

const PATH_READABLE = 0.62; // the same, to show a highlighted path whole
const FAR = 0.3; // below this scale, cards become dots
const NARROW = 440; // below this width, a tree that does not fit opens as an outline
const MOST_SIDEWAYS = 64; // leaves: up to so many, a tree that does not fit may open sideways
const MARGIN = 10;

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
