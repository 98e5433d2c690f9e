// A flame graph of the host's calls, outermost at the top. A click makes a call as wide as the figure.

// Narrower calls are left out until one above them is clicked.
const LEAST_FLAME_SHARE = 0.002;
// Which track is shown first.
const FLAME_ORDER = ["python", "host", "queue", "runtime"];

function callTree(track) {
  const root = { name: trackTitle(track), total_ns: track.levels[0].total_ns.reduce((a, b) => a + b, 0), callees: [], kind: track.kind };
  let callers = new Map([[0, root]]);
  for (const { id, caller, name, total_ns, calls } of track.levels) {
    const level = id.map((one, place) => [one, { name: name[place], total_ns: total_ns[place], calls: calls[place], caller: callers.get(caller[place]), callees: [] }]);
    for (const [, call] of level) call.caller?.callees.push(call);
    callers = new Map(level);
  }
  return root;
}

function drawFlame(holder, widest) {
  const bar = (call) => {
    const facts = described(call, ["total_ns", "calls"]);
    const node = element("button", { title: [call.name, ...facts].join("\n"), onclick: () => drawFlame(holder, call) }, `${call.name} · ${spell("_ns", call.total_ns)}`);
    node.style.background = SPAN_COLOURS[hashOf(call.name) % SPAN_COLOURS.length];
    return node;
  };
  const branch = (call) => {
    const shown = call.callees.filter((child) => child.total_ns > LEAST_FLAME_SHARE * widest.total_ns).sort((a, b) => b.total_ns - a.total_ns);
    const node = element("div", {}, bar(call), element("div", { className: "callees" }, ...shown.map(branch)));
    if (call !== widest) node.style.width = `${(100 * call.total_ns) / call.caller.total_ns}%`;
    return node;
  };
  const callers = (call) => (call ? [...callers(call.caller), Object.assign(bar(call), { className: "caller" })] : []);
  holder.replaceChildren(...callers(widest.caller), branch(widest));
}

CHARTS.flame = (target, [step]) => {
  const holder = element("div", { className: "flame" }), output = element("output"), choice = element("span");
  const show = (roots, root) => {
    choice.replaceChildren(root ? menu("thread_id", roots, root, ({ name }) => name, (other) => show(roots, other)) : "");
    if (root) drawFlame(holder, root);
    else holder.replaceChildren(element("p", { className: "nothing" }, say("control_nothing")));
  };
  const draw = async (stretch) => {
    holder.ariaBusy = "true";
    await reportingIn(output, async () => {
      const roots = (await ask("flame", { rank: step.rank, ...wholeNs(stretch) })).map(callTree);
      roots.sort((a, b) => FLAME_ORDER.indexOf(a.kind) - FLAME_ORDER.indexOf(b.kind) || b.total_ns - a.total_ns);
      // Python frames that fill little of the time are only those of modules.
      show(roots, roots.find((root) => root.total_ns > highest(pluck(roots, "total_ns")) / 2));
    });
    holder.ariaBusy = "false";
  };
  const ofStep = [step.from_ns, step.until_ns];
  target.append(element("div", { className: "controls" }, choice,
    element("button", { onclick: () => draw(ofStep) }, say("control_this_step")),
    element("button", { onclick: () => draw(stretchInView ?? ofStep) }, say("control_time_in_view")), output), holder);
  draw(ofStep);
};
