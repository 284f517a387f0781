// Try a case: the form, and the answers of the tree and, if it is in the file, of the model.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const MISSING = "missing";

/** One feature's controls. `read()` gives its encoded value, or null if the text is no number. */
function formField(field, onChange) {
  const id = `feature-${field.index}`;
  const label = html("label", { for: id, title: field.name }, field.name);
  if (field.categories) {
    const options = field.categories.map((name, code) => html("option", { value: code }, name));
    if (field.may_be_missing) options.push(html("option", { value: MISSING }, "(missing)"));
    const select = html("select", { id, oninput: onChange }, options);
    return {
      ...field,
      control: select,
      element: html("div", { class: "field" }, label, select),
      reset: () => (select.value = field.start || MISSING),
      read: () => Number(select.value),
      text: () => select.selectedOptions[0].textContent,
    };
  }
  const [min, max, step] = field.slider;
  const input = html("input", { id, type: "text", autocomplete: "off", placeholder: field.may_be_missing && MISSING });
  // The text box does all that the slider does, so keyboards and screen readers skip the slider.
  const slider = html("input", { type: "range", min, max, step, tabindex: -1, "aria-hidden": "true" });
  const read = () => {
    const text = input.value.trim().replace("−", "-");
    if (text === "") return NaN;
    return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : null;
  };
  input.addEventListener("input", () => {
    if (Number.isFinite(read())) slider.value = read();
    onChange();
  });
  slider.addEventListener("input", () => {
    input.value = slider.value;
    onChange();
  });
  return {
    ...field,
    control: input,
    element: html("div", { class: "field" }, label, input, slider),
    reset: () => (slider.value = input.value = field.start),
    read,
    text: () => input.value.trim() || MISSING,
  };
}

/** Why a value lies outside what the tree or the model decides, or "" if it lies inside. */
function refusal(field, allowed, decider) {
  const value = field.read();
  if (value === null) return `${field.name} needs a number such as 1234.5, without separators.`;
  if (!allowed) return "";
  if (Number.isNaN(value)) return allowed.missing ? "" : `The ${decider} needs a value for ${field.name}.`;
  const inside = allowed.codes ? allowed.codes.includes(value) : allowed.low <= value && value <= allowed.high;
  return inside ? "" : `The ${decider} does not decide where ${field.name} is ${field.text()}.`;
}

/** Whether a value lies between a question's rounded threshold and its exact one. */
function readsOtherwise(test, value, yes) {
  const [, sign, shown] = /^(≤|<|is) (-?\d[\d.e+-]*)/.exec(test) ?? [];
  if (!sign || Number.isNaN(value)) return false;
  return yes !== { "≤": value <= Number(shown), "<": value < Number(shown), is: value === Number(shown) }[sign];
}

function caseForm({ classes, fields: described, grades, model: packedModel }, tree) {
  const model = packedModel && new Model(packedModel);
  const fields = described.map((field) => formField(field, update));
  const byFeature = new Map(fields.map((field) => [field.index, field]));
  for (const field of fields) byId(field.in_tree ? "tree-fields" : "model-fields").append(field.element);

  function update() {
    const row = [];
    for (const field of fields) {
      row[field.index] = field.read();
      field.control.setAttribute("aria-invalid", Boolean(refusal(field, field.tree_allows, "tree")));
    }
    const refused = (decider) => fields.map((field) => refusal(field, field[`${decider}_allows`], decider)).find(Boolean);
    const path = refused("tree") ? [] : tree.path(row);
    const leaf = path.length ? tree.leaf(path.at(-1)) : null;
    byId("tree-answer").replaceChildren(...(leaf ? treeAnswer(leaf) : noAnswer(refused("tree"))));
    byId("path").replaceChildren(...path.slice(0, -1).map((node, at) => pathStep(node, path[at + 1] === node + 1)));
    if (!model) return;
    const parts = refused("model") ? noAnswer(refused("model")) : modelAnswer(model.answer(row), leaf);
    byId("model-answer").replaceChildren(...parts);
  }

  const noAnswer = (reason) => [html("p", { class: "refusal" }, reason)];
  const decision = (label, grade) => html("p", { class: "decision" }, classChip(classes, label), grade && gradeBadge(grade));
  const figure = (title, text) => html("p", {}, `${title}: `, html("b", { class: "probability" }, text));

  function treeAnswer({ label, grade, output, size }) {
    if (size > 1) return noAnswer("The tree is too large to keep whole in this file, and this case reaches a part that was left out.");
    return [
      decision(label, grade),
      output && figure(`${classes[label].output_title}, on average for such cases`, output),
      grade && html("p", { class: "note" }, grades[grade]),
    ].filter(Boolean);
  }

  function modelAnswer({ label, outputs }, leaf) {
    const value = outputs[classes[label].output_column];
    const isShare = model.arithmetic.link !== "regression";
    const text = () => (isShare ? percent(value, 1) : value.toLocaleString("en", { maximumSignificantDigits: 6 }));
    return [
      decision(label),
      value !== undefined && figure(classes[label].output_title, text()),
      leaf && leaf.label !== MIXED && leaf.label !== label && html("p", { class: "refusal" }, "Here the tree differs from the model."),
    ].filter(Boolean);
  }

  function pathStep(node, yes) {
    const { name, test } = tree.question(node);
    const { feature, threshold, codes } = tree.test(node);
    const field = byFeature.get(feature);
    const exact = !codes && readsOtherwise(test, field.read(), yes) ? ` The exact limit is ${threshold}.` : "";
    const value = html("span", { class: "note" }, ` It is ${field.text()}.${exact}`);
    const asked = html("span", {}, html("b", {}, name), ` ${test}?`, value);
    return html("li", { "data-node": node }, asked, html("span", { class: "taken" }, yes ? "yes" : "no"));
  }

  function reset() {
    for (const field of fields) field.reset();
    update();
  }

  byId("reset").addEventListener("click", reset);
  reset();
}
