// The model's own answer. `totals` and `decide` repeat model/scoring.py operation for operation,
// since another order of addition can change the class of a near tie. The probability is only
// shown to a few digits, so model/probabilities.py and model/curves.py are followed in float64.

class Model {
  constructor(packed) {
    this.trees = new Nodes(packed);
    this.arithmetic = packed.arithmetic;
    this.rounded = this.arithmetic.float32 ? Math.fround : (value) => value;
    this.roots = [];
    for (let root = 0; root < packed.nodes.length; root = this.trees.end[root]) this.roots.push(root);
  }

  /** A row's class, and its probabilities or a regressor's prediction if the model has those. */
  answer(row) {
    const { steps, softmax } = this.arithmetic;
    const scores = this.totals(this.roots.map((root) => this.trees.leaf(this.trees.path(row, root).at(-1))));
    const totals = softmax ? this.softmax(scores) : scores;
    const label = steps
      ? steps.edges.filter((edge) => steps.sign * scores[steps.column] >= Number(edge)).length
      : this.decide(totals);
    return { label, outputs: this.outputs(totals) };
  }

  totals(leaves) {
    const { start, voters, divisor } = this.arithmetic;
    return start.map((total, column) => {
      if (voters.length) total = this.poll(leaves, column);
      else for (const terms of leaves) total = this.rounded(total + terms[column]);
      return this.rounded(total / divisor);
    });
  }

  poll(leaves, column) {
    let [total, first] = [0, 0];
    for (const [nTrees, divisor, weight] of this.arithmetic.voters) {
      const part = sum(leaves.slice(first, (first += nTrees)).map((terms) => terms[column]));
      total = this.rounded(total + (part / divisor) * weight);
    }
    return total;
  }

  softmax(scores) {
    const top = Math.max(...scores);
    const powers = scores.map((score) => this.rounded(Math.exp(this.rounded(score - top))));
    const whole = this.rounded(sum(powers));
    return powers.map((power) => this.rounded(power / whole));
  }

  decide(totals) {
    const top = Math.max(...totals);
    return this.arithmetic.last_wins ? totals.lastIndexOf(top) : totals.indexOf(top);
  }

  outputs(totals) {
    const { link, curves, epsilon } = this.arithmetic;
    const through = (score) => curves.reduce((x, curve) => alongCurve(curve, x, epsilon), score);
    switch (link) {
      case "regression": return [through(totals[1])];
      case "curves": return [1 - through(totals[1]), through(totals[1])];
      case "shares": return totals.map((total) => total / sum(totals));
      case "totals": return totals;
      case "softmax": return this.softmax(totals);
      case "adaboost": return this.softmax(totals.map((total) => total / Math.max(1, totals.length - 1)));
      case "logistic": return totals.map(logistic);
      default: return [];
    }
  }
}

const logistic = (x) => 1 / (1 + Math.exp(-x));

function alongCurve({ shape, numbers, heights }, x, epsilon) {
  switch (shape) {
    case "linear": return numbers[0] * x + numbers[1];
    case "float32": return Math.fround(x);
    case "float64": return x;
    case "exp":
    case "numpy exp": return Math.exp(x);
    case "logistic": return logistic(x);
    case "logit": return -Math.log(1 / clamp(x, epsilon, 1 - epsilon) - 1);
    case "softmax": return logistic(2 * x);
    case "square": return Math.sign(x) * x * x;
    case "isotonic": return betweenKnots(numbers, heights, x);
    default: throw new Error(`The report does not know the curve "${shape}".`);
  }
}

function betweenKnots(knots, heights, x) {
  const above = knots.findIndex((knot) => knot >= x);
  if (above <= 0) return heights.at(above);
  const share = (x - knots[above - 1]) / (knots[above] - knots[above - 1]);
  return heights[above - 1] + share * (heights[above] - heights[above - 1]);
}
