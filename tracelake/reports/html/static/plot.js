// What all Plotly charts share: colours, axes, hover text and clicks.

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const [BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY] = ["#2f74b5", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b4bcc8"];
const PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY, RED, "#6b7480", "#8a6fd1"];
const COLOURS = new Map(Object.entries({
  computing_ns: BLUE, exposed_communication_ns: ORANGE, free_ns: GREY, idle_ns: GREY, preparing_ns: PINK,
  peer_ns: GREY, base_ns: GREY, base_bytes: GREY, new_ns: BLUE, new_bytes: BLUE, wait_ns: ORANGE, transfer_ns: GREEN,
  unsplit_ns: GREY, reserved_bytes: GREY, allocated_bytes: BLUE,
  computing: BLUE, communication: ORANGE, idle: "#9aa3b0", host: "#8fd3bf",
  forward: SKY, backward: BLUE, transfer: ORANGE, other: GREY,
}));
const colourOf = (name, place) => COLOURS.get(name) ?? PALETTE[place % PALETTE.length];
const rising = () => ["least", "middling", "most"].map(tone);
const signed = () => [BLUE, tone("level"), "#c44e00"];
// Plotly reports the first half of a double click as a click.
const DOUBLE_CLICK_MS = 300;
const FONT = getComputedStyle(document.documentElement).fontFamily;

async function loadPlotly() {
  if (page.served) return new Promise((onload, onerror) => document.head.append(element("script", { src: "/plotly.js", onload, onerror })));
  const bytes = Uint8Array.from(atob(document.getElementById("library").textContent), (letter) => letter.charCodeAt(0));
  const source = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  document.head.append(element("script", { textContent: await source.text() }));
}

const axis = (title, more = {}) => ({
  title: { text: plain(title), standoff: 8, font: { size: 12 } },
  automargin: true, zeroline: false, ticks: "", gridcolor: tone("line"), ...more,
});

// An axis in the unit that suits its largest value, and the function that converts to it.
function measured(column, values, title = labelOf(column)) {
  const { scale, name } = unitOf(column, highest(values.map(Math.abs)));
  return {
    scaled: (value) => (value === null ? null : value / scale),
    axis: axis(name ? `${title} (${name})` : title, { exponentformat: "SI", minexponent: 5 }),
  };
}

// The power of two that brings a count down to `most`.
const strideFor = (count, most) => 2 ** Math.max(0, Math.ceil(Math.log2(count / most)));
const remark = (target, text) => { target.closest("figure").querySelector(".remark").textContent = text; };

// Names stand at 0, 1, 2 and so on, so that two which shorten alike stay apart.
function namesAxis(title, names, most = Infinity) {
  const stride = strideFor(names.length, most);
  const tickvals = [...names.keys()].filter((place) => place % stride === 0);
  return axis(title, {
    tickvals, ticktext: tickvals.map((place) => plain(shorten(names[place], 44))),
    showgrid: false, ticklabelstandoff: 6, range: [-0.5, names.length - 0.5],
  });
}

const downwards = (names) => ({ ...names, range: [...names.range].reverse() });
const hoverOf = (row) => described(row, Object.keys(row)).map((line) => plain(shorten(line, 110))).join("<br>");
const hovering = (rows) => ({ hoverinfo: "text", hovertext: rows.map(hoverOf), customdata: rows });

// Points at the first few ranks at fault. `placeOf` gives a rank's place on the x axis, or -1.
const culpritMarks = (placeOf) =>
  page.culprits.slice(0, 8).filter((rank) => placeOf(rank) >= 0).map((rank, order) => ({
    x: placeOf(rank), y: 1, yref: "paper", yanchor: "bottom", showarrow: false,
    text: order && page.culprits.length > 2 ? "▼" : `${rank}<br>▼`, font: { color: tone("alarm"), size: 11 },
  }));

async function plot(target, traces, layout) {
  const legend = { orientation: "h", x: 0, xref: "container", y: 1, yref: "container", yanchor: "top", traceorder: "normal" };
  const top = (layout.showlegend || traces.filter((trace) => trace.name).length > 1 ? 34 : 10) + (layout.annotations?.length ? 30 : 0);
  await Plotly.newPlot(target, traces, {
    height: 320, margin: { l: 10, r: 48, t: top, b: 10 }, font: { family: FONT, size: 12, color: tone("soft") },
    paper_bgcolor: tone("card"), plot_bgcolor: tone("card"),
    hovermode: "closest", hoverlabel: { bgcolor: tone("card"), bordercolor: tone("edge"), align: "left", font: { family: FONT, color: tone("ink") } },
    legend, ...layout,
  }, { responsive: true, displayModeBar: false, showTips: false, doubleClick: "reset", doubleClickDelay: DOUBLE_CLICK_MS });
  let clicked;
  target.on("plotly_click", ({ points: [point] }) => {
    clearTimeout(clicked);
    clicked = setTimeout(() => followRow(point.customdata, target.figure), DOUBLE_CLICK_MS);
  });
  target.on("plotly_doubleclick", () => clearTimeout(clicked));
  target.on("plotly_hover", ({ points: [point] }) => target.classList.toggle("leads", Boolean(leadOf(point.customdata, target.figure))));
  target.on("plotly_unhover", () => target.classList.remove("leads"));
  offerReset(target);
}

// A hint of how to zoom, which gives way to a button once the reader has.
function offerReset(target) {
  const ranges = () => Object.fromEntries(["xaxis", "yaxis"].map((name) => [`${name}.range`, [...target.layout[name].range]]));
  const whole = ranges(), hint = element("span", { className: "zoom note" }, say("control_zoom"));
  const reset = element("button", { className: "zoom", hidden: true, onclick: () => Plotly.relayout(target, structuredClone(whole)) }, say("control_reset"));
  target.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.includes("range"))) return;
    reset.hidden = !Object.keys(change).some((key) => key.includes("range["));
    hint.hidden = !reset.hidden;
  });
  target.after(hint, reset);
}
