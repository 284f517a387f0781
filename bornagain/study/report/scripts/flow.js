// Dots that run down a tree and pile up in its leaves. They are dealt out from the leaves' counts,
// so no dot is a row of the data.

const MOST_DOTS = 500;
const MOST_FLOW_ENDS = { whole: 64, folded: 20 };
const FLOW_HEIGHT = 290;
const RELEASE_MS = 2600; // from the first dot's start to the last one's
const FALL_MS = 1500;

/** Draws in `element`, and says in `note` what a dot is. Returns `show(tree)` and `play()`. */
function flowPicture(element, note, classes) {
  let tree, width, dots = [], frame = 0;

  function draw() {
    if (!tree?.rows || !width) return element.replaceChildren();
    const size = width < NARROW ? 5 : 8;
    const mostEnds = MOST_FLOW_ENDS[tree.below[0].size <= MOST_FLOW_ENDS.whole ? "whole" : "folded"];
    const shown = tree.layout(tree.opened(Math.min(mostEnds, Math.floor(width / (size + 5)))));
    const ends = shown.filter((item) => item.isEnd);
    placeNodes(shown, ends);
    dots = dealDots(tree, ends, size);
    const floor = FLOW_HEIGHT + 8 + size * Math.max(...dots.map((dot) => dot.level + 1));
    for (const dot of dots) {
      dot.route = [...routeTo(dot.end), [dot.x, floor - size * (dot.level + 0.5)]];
      dot.circle = svg("circle", { r: size * 0.42, fill: classes[dot.label].colour });
    }
    const picture = svg(
      "svg",
      { viewBox: `0 0 ${width} ${floor + 44}`, role: "img", "aria-label": `Where the ${tree.countsText} end up` },
      shown.filter((item) => item.parent).map(branch),
      dots.map((dot) => dot.circle),
      questions(shown),
      ends.map((item) => bin(item, floor)),
    );
    element.replaceChildren(picture);
    const each = tree.rows / dots.length;
    const worth = each === 1 ? "one row" : `about ${Number(each.toPrecision(2)).toLocaleString("en")} rows`;
    const grey = ends.some((item) => tree.below[item.node].label === MIXED) ? ", and is grey where more questions follow" : "";
    note.textContent = `Counts of ${tree.countsText}. A dot stands for ${worth}. The bar under a pile has the colour of the tree's decision${grey}.`;
    settle();
  }

  /** Every end gets the same least width, and the rest is shared out by their rows. */
  function placeNodes(shown, ends) {
    const levels = Math.max(1, ...shown.map((item) => item.depth));
    let left = 0;
    for (const item of ends) {
      item.width = width * (0.7 / ends.length + (0.3 * tree.below[item.node].rows) / tree.rows);
      [item.x, item.y] = [left + item.width / 2, FLOW_HEIGHT];
      left += item.width;
    }
    for (const item of [...shown].reverse().filter((each) => !each.isEnd)) {
      [item.x, item.y] = [(item.yes.x + item.no.x) / 2, 30 + ((FLOW_HEIGHT - 30) * item.depth) / levels];
    }
  }

  function routeTo(item) {
    if (!item.parent) return [[item.x, 0], [item.x, item.y]];
    return [...routeTo(item.parent), [item.x, item.parent.y], [item.x, item.y]];
  }

  function branch({ node, parent, x, y }) {
    const corner = Math.min(CORNER, Math.abs(x - parent.x), y - parent.y);
    const d = `M${parent.x} ${parent.y}H${x + Math.sign(parent.x - x) * corner}Q${x} ${parent.y} ${x} ${parent.y + corner}V${y}`;
    const { label, rows } = tree.below[node];
    return svg("path", { d, "stroke-width": 1.2 + (12 * rows) / tree.rows, "--colour": classes[label]?.colour });
  }

  /** Questions from the top down, without those that would run into an earlier one. */
  function questions(shown) {
    const taken = [];
    return shown.filter((item) => !item.isEnd).sort((a, b) => a.depth - b.depth).map((item) => {
      const { name, briefTest } = tree.question(item.node);
      const text = `${name} ${briefTest}?`;
      const half = text.length * 3.4 + 8;
      const x = clamp(item.x, half, width - half);
      const hits = (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - item.y) < 21;
      if (Math.abs(x - item.x) > half / 2 || 2 * half > width || taken.some(hits)) return null;
      taken.push({ x, y: item.y, half });
      const frame = svg("rect", { x: x - half, y: item.y - 10, width: 2 * half, height: 20, rx: 10 });
      return svg("g", { class: "asked" }, frame, svg("text", { x, y: item.y + 4 }, text));
    });
  }

  function bin(item, floor) {
    const { label, rows } = tree.below[item.node];
    const decision = classes[label]?.name ?? "depends";
    const line = (text, y) => text.length * 7 + 6 < item.width && svg("text", { x: item.x, y }, text);
    const bar = { x: item.x - item.width / 2 + 2, y: floor + 2, width: item.width - 4, height: 5, rx: 2 };
    return svg(
      "g",
      { class: "bin", "data-rows": rows, "--colour": classes[label]?.colour },
      svg("title", {}, `${decision}: ${counted(rows, "row")}`),
      svg("rect", bar),
      line(rows.toLocaleString("en"), floor + 22),
      line(decision, floor + 38),
    );
  }

  function place(elapsed) {
    for (const dot of dots) {
      const progress = clamp((elapsed - dot.start * RELEASE_MS) / FALL_MS, 0, 1);
      const [x, y] = along(dot.route, progress);
      fill(dot.circle, { cx: x, cy: y, opacity: progress ? 1 : 0 }, []);
    }
  }

  function settle() {
    cancelAnimationFrame(frame);
    place(Infinity);
  }

  function play() {
    settle();
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const began = performance.now();
    const step = (now) => {
      place(now - began);
      if (now - began < RELEASE_MS + FALL_MS) frame = requestAnimationFrame(step);
    };
    step(began);
  }

  onWidth(element, (next) => {
    width = next;
    draw();
  });
  const show = (next) => {
    tree = next;
    draw();
  };
  return { show, play };
}

/** Dots in proportion to each end's count of each class, by the largest remainders, with their places in the piles. */
function dealDots(tree, ends, size) {
  const total = Math.min(MOST_DOTS, tree.rows);
  const shares = ends.flatMap((end) =>
    tree.below[end.node].counts.map((count, label) => ({ end, label, exact: (count * total) / tree.rows })),
  );
  for (const share of shares) share.dots = Math.floor(share.exact);
  const spare = total - sum(shares.map((share) => share.dots));
  for (const share of [...shares].sort((a, b) => (b.exact % 1) - (a.exact % 1)).slice(0, spare)) share.dots++;
  return ends.flatMap((end) => {
    const labels = shares.filter((share) => share.end === end).flatMap((share) => Array(share.dots).fill(share.label));
    const columns = clamp(Math.floor((end.width - 4) / size), 1, labels.length);
    return labels.map((label, index) => ({
      end,
      label,
      x: end.x + ((index % columns) - (columns - 1) / 2) * size,
      level: Math.floor(index / columns),
      start: (index + Math.random()) / labels.length,
    }));
  });
}

/** The point at a share of the way along a line of points. */
function along(route, progress) {
  const lengths = route.slice(1).map(([x, y], index) => Math.hypot(x - route[index][0], y - route[index][1]));
  let rest = progress * sum(lengths);
  for (const [index, length] of lengths.entries()) {
    if (rest < length) return route[index].map((from, side) => from + ((route[index + 1][side] - from) * rest) / length);
    rest -= length;
  }
  return route.at(-1);
}
