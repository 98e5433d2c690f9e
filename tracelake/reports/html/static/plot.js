// What all Plotly charts share: colours, axes, hover text and clicks.

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const [BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY] = ["#2f74b5", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b4bcc8"];
const PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY, RED, "#6b7480", "#1b2430"];
const COLOURS = new Map(Object.entries({
  computing_ns: BLUE, exposed_communication_ns: ORANGE, free_ns: GREY, idle_ns: GREY, preparing_ns: PINK,
  peer_ns: GREY, base_ns: GREY, base_bytes: GREY, new_ns: BLUE, new_bytes: BLUE, wait_ns: ORANGE, transfer_ns: GREEN,
  unsplit_ns: GREY, reserved_bytes: GREY, allocated_bytes: BLUE,
  computing: BLUE, communication: ORANGE, idle: "#9aa3b0", host: "#8fd3bf",
  forward: SKY, backward: BLUE, transfer: ORANGE, other: GREY,
}));
const colourOf = (name, place) => COLOURS.get(name) ?? PALETTE[place % PALETTE.length];
const RISING = ["#dce9f6", "#7fb0dc", "#123f6d"];
const SIGNED = [BLUE, "#eef0f3", "#c44e00"];
const FONT = getComputedStyle(document.documentElement).fontFamily;

async function loadPlotly() {
  const bytes = Uint8Array.from(atob(document.getElementById("library").textContent), (letter) => letter.charCodeAt(0));
  const source = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  document.head.append(element("script", { textContent: await source.text() }));
}

const axis = (title, more = {}) => ({
  title: { text: plain(title), standoff: 8, font: { size: 12 } },
  automargin: true, zeroline: false, ticks: "", gridcolor: "#edf0f4", ...more,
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
    text: order && page.culprits.length > 2 ? "▼" : `${rank}<br>▼`, font: { color: "#b34700", size: 11 },
  }));

async function plot(target, traces, layout) {
  const legend = { orientation: "h", x: 0, xref: "container", y: 1, yref: "container", yanchor: "top", traceorder: "normal" };
  const top = (layout.showlegend || traces.filter((trace) => trace.name).length > 1 ? 34 : 10) + (layout.annotations?.length ? 30 : 0);
  await Plotly.newPlot(target, traces, {
    height: 320, margin: { l: 10, r: 48, t: top, b: 10 }, font: { family: FONT, size: 12, color: "#4a5563" },
    hovermode: "closest", hoverlabel: { bgcolor: "#fff", bordercolor: "#c5ccd6", align: "left", font: { family: FONT, color: "#1b2430" } },
    legend, ...layout,
  }, { responsive: true, displayModeBar: false, showTips: false });
  target.on("plotly_click", ({ points: [point] }) => drillInto(point.customdata));
}
