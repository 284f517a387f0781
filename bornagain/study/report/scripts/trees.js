// Trees as packing.py packs them. `goesLeft` is what model/splits.py says a split means.
//
// `nodes` is in preorder, so the "yes" child of a split is the next node. An entry of 0 or more is
// a position in `tests`, and a negative one is the bitwise complement of a position in `leaves`.
// A row holds one number for each feature: its value, its category's code, or NaN if it is missing.

class Nodes {
  /** `nodes` may hold several trees, end to end. */
  constructor({ nodes, tests, leaves }) {
    this.nodes = nodes;
    this.leaves = leaves;
    this.tests = tests.map(([feature, threshold, missingLeft, codes]) => ({
      feature,
      threshold: Number(threshold), // an infinite one comes as text
      missingLeft,
      codes: codes && new Set(codes),
    }));
    // The position after each node's subtree, which for a "yes" child is its "no" sibling.
    this.end = new Int32Array(nodes.length);
    for (let node = nodes.length - 1; node >= 0; node--) {
      this.end[node] = this.isLeaf(node) ? node + 1 : this.end[this.end[node + 1]];
    }
  }

  isLeaf(node) {
    return this.nodes[node] < 0;
  }

  leaf(node) {
    return this.leaves[~this.nodes[node]];
  }

  test(node) {
    return this.tests[this.nodes[node]];
  }

  children(node) {
    return [node + 1, this.end[node + 1]];
  }

  goesLeft(node, row) {
    const { feature, threshold, missingLeft, codes } = this.test(node);
    const value = row[feature];
    if (Number.isNaN(value)) return Boolean(missingLeft);
    return codes ? codes.has(value) : value <= threshold;
  }

  /** The nodes that a row passes, from a root to a leaf. */
  path(row, root = 0) {
    const path = [root];
    for (let node = root; !this.isLeaf(node); path.push(node)) {
      node = this.children(node)[this.goesLeft(node, row) ? 0 : 1];
    }
    return path;
  }
}

const MIXED = -1; // the label of a subtree whose leaves have several classes

/** A tree for people to read. `below[node]` sums up the leaves under each node. */
class Tree extends Nodes {
  constructor(packed) {
    super(packed);
    this.questions = packed.questions;
    this.outputTitle = packed.output_title;
    this.rowsText = packed.rows_text;
    this.countsText = packed.counts_text;
    this.below = new Array(this.nodes.length);
    for (let node = this.nodes.length - 1; node >= 0; node--) {
      this.below[node] = this.isLeaf(node)
        ? leafSummary(this.leaf(node))
        : joinedSummary(...this.children(node).map((child) => this.below[child]));
    }
    this.rows = this.below[0].rows;
  }

  question(node) {
    const [name, test, briefTest] = this.questions[this.nodes[node]];
    return { name, test, briefTest: briefTest || test };
  }

  /** The splits to draw so that there are at most so many ends: those that matter to the class first, then the busiest. */
  opened(mostEnds) {
    const opened = new Set();
    const waiting = this.isLeaf(0) ? [] : [{ node: 0, depth: 0 }];
    const rank = ({ node, depth }) => {
      const { label, rows } = this.below[node];
      return (label === MIXED ? 1 : 0.05) * (this.rows ? rows : 0.5 ** depth);
    };
    while (waiting.length && opened.size + 1 < mostEnds) {
      const { node, depth } = waiting.sort((a, b) => rank(b) - rank(a)).shift();
      opened.add(node);
      for (const child of this.children(node)) {
        if (!this.isLeaf(child)) waiting.push({ node: child, depth: depth + 1 });
      }
    }
    return opened;
  }

  /** The nodes that show when these splits are open, in preorder. Each split's `place` lies between its two sides. */
  layout(opened) {
    const shown = [];
    let place = 0;
    const visit = (node, parent, answer) => {
      const item = { node, parent, answer, depth: parent ? parent.depth + 1 : 0, isEnd: !opened.has(node) };
      shown.push(item);
      const [yes, no] = this.children(node);
      if (!item.isEnd) item.yes = visit(yes, item, "yes");
      item.place = place++;
      if (!item.isEnd) item.no = visit(no, item, "no");
      return item;
    };
    visit(0, null, "");
    return shown;
  }
}

function leafSummary({ label, grade = "", value, output = "", counts = [], size = 1 }) {
  const figure = output ? { value, output } : null;
  return { label, grade, counts, size, rows: sum(counts), least: figure, most: figure };
}

function joinedSummary(a, b) {
  const figures = a.label === b.label && a.label !== MIXED && a.least && b.least;
  return {
    label: a.label === b.label ? a.label : MIXED,
    grade: a.grade === b.grade ? a.grade : "",
    counts: a.counts.map((count, label) => count + b.counts[label]),
    size: a.size + b.size,
    rows: a.rows + b.rows,
    least: figures && (a.least.value <= b.least.value ? a.least : b.least),
    most: figures && (a.most.value >= b.most.value ? a.most : b.most),
  };
}
