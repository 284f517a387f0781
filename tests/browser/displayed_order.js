// Where a page displays its lines that hold one of `names`, from the positions of the characters.
// Each name is one piece, and so is every other visible character. The pieces of a line have to lie
// from left to right in the order in which they were written.
(names) => {
  const lines = new Map();
  const collect = (parent) => {
    for (const node of parent.childNodes) {
      if (node.nodeType !== Node.TEXT_NODE) {
        if (!["SCRIPT", "STYLE"].includes(node.nodeName)) collect(node.shadowRoot ?? node);
        continue;
      }
      let block = node.parentElement;
      while (block?.parentElement && getComputedStyle(block).display === "inline" && block.nodeName !== "text") {
        block = block.parentElement;
      }
      if (block) lines.set(block, [...(lines.get(block) ?? []), node]);
    }
  };
  collect(document.body);

  const piece = new RegExp(`${names.join("|")}|[^\\s\\p{Cf}\\p{Script=Arabic}\\p{Script=Hebrew}]`, "gu");
  const found = [];
  for (const nodes of lines.values()) {
    const text = nodes.map((node) => node.data).join("");
    if (!names.some((name) => text.includes(name))) continue;
    const boxes = nodes
      .flatMap((node) =>
        [...node.data.matchAll(piece)].map((match) => {
          const range = new Range();
          range.setStart(node, match.index);
          range.setEnd(node, match.index + match[0].length);
          return range.getBoundingClientRect();
        }),
      )
      .filter((box) => box.width && box.height < 40);
    const abreast = (a, b) => Math.abs(a.top - b.top) < 5 && Math.abs(a.bottom - b.bottom) < 5;
    const backwards = boxes.slice(1).some((box, at) => abreast(box, boxes[at]) && box.right <= boxes[at].left + 1);
    if (boxes.length > 1) found.push({ text: text.replace(/\p{Cf}/gu, ""), backwards });
  }
  return found;
}
