// A flame graph of the host's calls, outermost at the top. A click makes a call as wide as the figure.

// Narrower calls are left out until one above them is clicked.
const LEAST_FLAME_SHARE = 0.002;

function callTree(rows) {
  const root = { name: say("control_all_threads"), ns: 0, children: new Map() };
  for (const { stack, self_ns, calls } of rows) {
    let call = root;
    root.ns += self_ns;
    for (const name of stack.split(";")) {
      if (!call.children.has(name)) call.children.set(name, { name, ns: 0, children: new Map(), parent: call });
      call = call.children.get(name);
      call.ns += self_ns;
    }
    Object.assign(call, { self_ns, calls });
  }
  return root;
}

function drawFlame(holder, widest) {
  const bar = (call) => {
    const facts = described({ total_ns: call.ns, ...call }, ["total_ns", "self_ns", "calls"]);
    const node = element("button", { title: [call.name, ...facts].join("\n"), onclick: () => drawFlame(holder, call) }, `${call.name} · ${spell("_ns", call.ns)}`);
    node.style.background = SPAN_COLOURS[hashOf(call.name) % SPAN_COLOURS.length];
    return node;
  };
  const branch = (call) => {
    const shown = [...call.children.values()].filter((child) => child.ns > LEAST_FLAME_SHARE * widest.ns).sort((a, b) => b.ns - a.ns);
    const node = element("div", {}, bar(call), element("div", { className: "callees" }, ...shown.map(branch)));
    if (call !== widest) node.style.width = `${(100 * call.ns) / call.parent.ns}%`;
    return node;
  };
  const callers = (call) => (call ? [...callers(call.parent), Object.assign(bar(call), { className: "caller" })] : []);
  holder.replaceChildren(...callers(widest.parent), branch(widest));
}

CHARTS.flame = (target, [step]) => {
  const holder = element("div", { className: "flame" }), output = element("output");
  const draw = async (stretch) => {
    holder.ariaBusy = "true";
    await reportingIn(output, async () => {
      const answer = await ask("flame", { ranks: step.rank, ...wholeNs(stretch) }), rows = answer.absence ? [] : unpack(answer).rows;
      if (rows.length) drawFlame(holder, callTree(rows));
      else holder.replaceChildren(element("p", { className: "nothing" }, answer.absence || say("control_nothing")));
      if (target.isConnected) remark(target, answer.left_out ?? "");
    });
    holder.ariaBusy = "false";
  };
  const ofStep = [step.from_ns, step.until_ns];
  target.append(element("div", { className: "controls" },
    element("button", { onclick: () => draw(ofStep) }, say("control_this_step")),
    element("button", { onclick: () => draw(stretchInView ?? ofStep) }, say("control_time_in_view")), output), holder);
  draw(ofStep);
};
