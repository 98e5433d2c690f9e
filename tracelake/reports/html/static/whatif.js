// `tracelake whatif` as a form. Its rows are the operator types to choose from.

const FACTORS = ["kernels", "host", "transfers"];

CHARTS.whatif = (target, rows, figure) => {
  const names = ["op_type", ...FACTORS, "ranks"];
  const given = Object.fromEntries(names.map((name) => [name, view()[keyOf(figure, name)]]));
  const field = (name, blank, properties) =>
    element("label", {}, say(`control_whatif_${name}`), " ", element("input", { name, size: 8, ...properties, value: given[name] ?? blank }));
  const factor = (name) => field(name, 1, { type: "number", min: 0, max: 1000, step: "any", required: true });
  const types = element("select", { name: "op_type", ariaLabel: labelOf("op_type") }, element("option", { value: "" }, say("control_all_kernels")),
    ...pluck(rows, "op_type").filter(Boolean).map((type) => element("option", { value: type, selected: type === given.op_type }, type)));
  const answer = element("div", { className: "answer" }), output = element("output");
  const form = element("form", { className: "controls" },
    element("span", {}, types, " ", factor("kernels")), factor("host"), factor("transfers"),
    field("ranks", "", { placeholder: say("control_all") }), element("button", {}, say("control_predict")), output);
  form.onsubmit = (event) => {
    event.preventDefault();
    go(Object.fromEntries(names.map((name) => [keyOf(figure, name), form.elements[name].value || null])), { place: `figure-${figure.id}` });
  };
  target.append(form, answer);
  if (FACTORS.every((name) => given[name] === undefined)) return;
  answer.ariaBusy = "true";
  reportingIn(output, async () => {
    const sentences = await ask("whatif", given);
    answer.append(...sentences.map((sentence) => element("p", {}, sentence)));
  }).then(() => { answer.ariaBusy = "false"; });
};
