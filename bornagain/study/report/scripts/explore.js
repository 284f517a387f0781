// Explore: one slider chooses the tree that the flow, the drawing and the slice all show.

function explore({ classes, sizes, start }, mainTree) {
  const trees = sizes.map((size) => (size.tree ? new Tree(size.tree) : mainTree));
  const flow = byId("flow") && flowPicture(byId("flow"), byId("flow-note"), classes);
  const showDrawing = byId("chosen-tree") && treeDrawing(byId("chosen-tree"), classes, 64 * LEAF_PITCH);
  const [slider, pair] = [byId("size"), byId("pair")];
  const chosen = () => (slider ? Number(slider.value) : start);

  function showSize() {
    flow?.show(trees[chosen()]);
    showDrawing?.(trees[chosen()]);
    showSlice();
    if (!slider) return;
    slider.setAttribute("aria-valuetext", sizes[chosen()].title);
    for (const element of document.querySelectorAll("[data-size]")) {
      element.classList.toggle("chosen", Number(element.dataset.size) === chosen());
    }
  }

  function showSlice() {
    const index = pair ? Number(pair.value) : 0;
    const slice = byId(`slice-${index}`).content.cloneNode(true);
    const [picture, difference] = [slice.querySelector(".tree-areas"), slice.querySelector(".difference")];
    // The template holds the tree that the slider starts on.
    const areas = sizes[chosen()].areas?.[index];
    if (areas) {
      const area = ([label, d]) => svg("path", { "data-label": label, d, fill: classes[label].colour });
      picture.replaceChildren(...Object.entries(areas).map(area));
      difference?.replaceChildren("Any hatching marks where the tree differs from the model.");
    }
    if (difference && (areas || !difference.hasAttribute("data-none"))) hatch(picture, slice);
    byId("slice").replaceChildren(slice);
  }

  slider?.addEventListener("input", () => {
    showSize();
    flow?.play();
  });
  pair?.addEventListener("input", showSlice);
  showSize();
  if (!flow) return;
  byId("replay").addEventListener("click", flow.play);
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      flow.play();
    },
    { threshold: 0.4 },
  );
  watcher.observe(byId("flow"));
}

/** Hatches where a rectangle of the tree overlaps one of the model that has another class. */
function hatch(picture, slice) {
  const theirs = rectangles(slice.querySelector(".model-areas"));
  let d = "";
  for (const a of rectangles(picture)) {
    for (const b of theirs) {
      const [left, right] = [Math.max(a.left, b.left), Math.min(a.right, b.right)];
      const [top, bottom] = [Math.max(a.top, b.top), Math.min(a.bottom, b.bottom)];
      if (a.label !== b.label && left < right && top < bottom) d += `M${left} ${bottom}H${right}V${top}H${left}z`;
    }
  }
  picture.after(svg("path", { class: "differs", d, fill: "url(#hatch)" }));
}

/** The rectangles in a picture's paths, as slice.py writes them. */
function rectangles(picture) {
  return [...picture.children].flatMap((area) =>
    [...area.getAttribute("d").matchAll(/M(\S+) (\S+?)H(\S+?)V(\S+?)H/g)].map((found) => {
      const [left, bottom, right, top] = found.slice(1).map(Number);
      return { label: area.dataset.label, left, right, top, bottom };
    }),
  );
}

/** Brings the page to life. `data` is what page.py passes. */
function startReport(data) {
  const tree = new Tree(data.tree);
  treeDrawing(byId("main-tree"), data.classes, 16 * LEAF_PITCH)(tree);
  data.other_trees.forEach((packed, index) => {
    treeDrawing(byId(`tree-${index}`), data.classes, 540)(new Tree(packed));
  });
  caseForm(data, tree);
  explore(data, tree);
  // Paper cannot be clicked, so what is marked for it is opened for as long as the printing takes.
  let closed = [];
  addEventListener("beforeprint", () => {
    closed = [...document.querySelectorAll("details.printed:not([open])")];
    for (const details of closed) details.open = true;
  });
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)));
}
