// Charts on axes. Each takes the element to draw in, the rows chosen, the figure's declaration and the measure chosen.

const MOST_BARS = 128;
const allValues = (rows, figure) => figure.values.flatMap((column) => pluck(rows, column));
const knownValues = (rows, figure) => figure.values.filter((column) => rows.some((row) => row[column] !== null));
const valueTitle = (figure) => page.words[`column_${figure.id}_axis`] ?? labelOf(figure.values[0]);

// Of each run of neighbours, the row furthest from the medians, so that one odd rank among a thousand stays in sight.
function leastUsual(rows, figure, size) {
  const medians = figure.values.map((column) => pluck(rows, column).sort((a, b) => a - b)[rows.length >> 1]);
  const distance = (row) => figure.values.reduce((sum, column, place) => sum + Math.abs(row[column] - medians[place]), 0);
  const oddness = (row) => (figure.x === "rank" && culprits.has(row.rank) ? 1e18 : 0) + distance(row);
  const runs = groupBy(rows, (_, place) => Math.floor(place / size));
  return [...runs.values()].map((run) => run.reduce((a, b) => (oddness(b) > oddness(a) ? b : a)));
}

function bars(target, all, figure) {
  const size = strideFor(all.length, figure.half ? MOST_BARS / 2 : MOST_BARS), rows = leastUsual(all, figure, size);
  if (size > 1) remark(target, say("control_sampled", { size }));
  const { scaled, axis: yaxis } = measured(figure.values[0], allValues(rows, figure), valueTitle(figure));
  const hover = hovering(rows);
  const traces = knownValues(rows, figure).map((column, place) => ({
    type: "bar", name: plain(labelOf(column)), x: [...rows.keys()], y: pluck(rows, column).map(scaled),
    marker: { color: colourOf(column, place) }, ...hover,
  }));
  const names = rows.map((_, place) => spell(figure.x, all[place * size][figure.x]));
  return plot(target, traces, {
    barmode: figure.stacked ? "stack" : "group", bargap: rows.length < 6 ? 0.6 : 0.2,
    xaxis: namesAxis(labelOf(figure.x), names, figure.half ? 16 : 32), yaxis,
    annotations: figure.x === "rank" ? culpritMarks((rank) => pluck(rows, "rank").indexOf(rank)) : [],
  });
}

function colourIn(row, column, place) {
  if (isSigned(column)) return row[column] > 0 ? RED : BLUE;
  return "is_marked" in row ? (row.is_marked ? RED : GREY) : colourOf(column, place);
}

function ranking(target, rows, figure) {
  const { scaled, axis: xaxis } = measured(figure.values[0], allValues(rows, figure), valueTitle(figure));
  const traces = knownValues(rows, figure).map((column, place) => ({
    type: "bar", orientation: "h", name: plain(labelOf(column)), y: [...rows.keys()], x: pluck(rows, column).map(scaled),
    marker: { color: rows.map((row) => colourIn(row, column, place)) },
    text: figure.stacked ? [] : rows.map((row) => (row[column] === null ? "" : spell(column, row[column]))),
    textposition: "outside", cliponaxis: false, constraintext: "none", textfont: { size: 11 }, ...hovering(rows),
  }));
  const nameOf = (row) => named(figure.y, row[figure.y]) + (row.detail ? ` · ${row.detail}` : "");
  const names = rows.map((row) => (figure.y === "rank" ? rankTitle(row, rows, figure) : nameOf(row)))
    .map((name, place) => (rows[place].is_marked ? say("control_culprit", { rank: name }) : name));
  const rowHeight = figure.stacked ? 36 : 14 + 12 * figure.values.length;
  return plot(target, traces, {
    barmode: figure.stacked ? "stack" : "group", bargap: 0.3, height: 90 + rowHeight * rows.length,
    xaxis, yaxis: downwards(namesAxis("", names)),
  });
}

function rankTitle(row, rows, figure) {
  const isPeer = figure.with_peer && row.rank !== rows[0].rank;
  return isPeer ? say("control_peer", { rank: row.rank }) : named("rank", row.rank);
}

function waterfall(target, rows, figure) {
  const [column] = figure.values;
  const changes = pluck(rows, column);
  const total = changes.reduce((a, b) => a + b, 0);
  const { scaled, axis: xaxis } = measured(column, [...changes, total]);
  const trace = {
    type: "waterfall", orientation: "h", y: [...rows.keys(), rows.length], x: [...changes, total].map(scaled),
    measure: [...rows.map(() => "relative"), "total"], text: [...changes, total].map((change) => spell(column, change)),
    textposition: "outside", cliponaxis: false, connector: { line: { color: GREY, width: 1 } }, ...hovering(rows),
    increasing: { marker: { color: RED } }, decreasing: { marker: { color: BLUE } }, totals: { marker: { color: tone("soft") } },
  };
  const names = [...rows.map((row) => spell(figure.y, row[figure.y])), say("control_total")];
  // Room for the labels beyond the bars' ends.
  const reached = changes.reduce((sums, change) => [...sums, sums.at(-1) + change], [0]).map(scaled);
  const [low, high] = [lowest(reached), highest(reached)], room = (high - low) / 12;
  return plot(target, [trace], { height: 70 + 30 * names.length, xaxis: { ...xaxis, range: [low - room, high + room] }, yaxis: downwards(namesAxis("", names)) });
}

function lines(target, rows, figure, measure) {
  const isNumeric = typeof rows[0][figure.x] === "number";
  const names = distinct(pluck(rows, figure.x));
  const x = isNumeric
    ? measured(figure.x, names)
    : { scaled: (name) => names.indexOf(name), axis: namesAxis(labelOf(figure.x), names.map(String), 12) };
  const y = measured(measure, pluck(rows, measure), rows[0].unit ?? labelOf(measure));
  const traces = [...groupBy(rows, (row) => row[figure.series])].map(([name, points], place) => ({
    name: figure.series ? plain(named(figure.series, name)) : "", mode: points.length < (isNumeric ? 3 : 60) ? "lines+markers" : "lines",
    // A level holds until its next sample. A step's value may be missing.
    x: pluck(points, figure.x).map(x.scaled), y: pluck(points, measure).map(y.scaled), connectgaps: figure.x.endsWith("_ns"),
    line: { color: colourOf(name, place), width: figure.series === "rank" && culprits.has(name) ? 3 : 1.5, shape: figure.x.endsWith("_ns") ? "hv" : "linear" },
    marker: { size: 6 }, ...hovering(points),
  }));
  return plot(target, traces, { xaxis: x.axis, yaxis: { ...y.axis, rangemode: "tozero" } });
}

// Rows have `start_ns` and `duration_ns`. There is a lane for each `y`, or for each series of a rank and its peer.
function timeline(target, rows, figure) {
  const laneOf = (row) => (figure.with_peer
    ? `${rankTitle(row, rows, figure)} · ${row[figure.series]}`
    : figure.y === "lane" ? row.lane : described(row, [figure.y, "rank"]).join(" · ").replaceAll(":", ""));
  const lanes = distinct(rows.map(laneOf));
  const end = highest(rows.map((row) => row.start_ns + row.duration_ns));
  const { scaled, axis: xaxis } = measured("start_ns", [end], page.words[`column_${figure.id}_axis`]);
  // A span bears its number or name where that fits, at about 150 letters across the chart.
  const labelIn = (row) => {
    const label = String(row.number ?? row.name ?? ""), room = Math.floor((150 * row.duration_ns) / end);
    return (row.calls ?? 1) > 1 ? "" : label.length <= room ? plain(label) : room > 7 ? plain(`${label.slice(0, room - 1)}…`) : "";
  };
  const traces = [...groupBy(rows, (row) => row[figure.series])].map(([name, spans], place) => ({
    type: "bar", orientation: "h", name: plain(name), y: spans.map((row) => lanes.indexOf(laneOf(row))),
    base: pluck(spans, "start_ns").map(scaled), x: pluck(spans, "duration_ns").map(scaled),
    width: figure.original.get(name) === "transfer" ? 0.24 : 0.72,
    marker: { color: colourOf(figure.original.get(name), place), line: { color: tone("card"), width: figure.with_peer ? 0 : 1 } },
    text: spans.map(labelIn), textfont: { size: 11 },
    textposition: "inside", insidetextanchor: "middle", textangle: 0, ...hovering(spans),
  }));
  const peerFrom = figure.with_peer ? lanes.indexOf(laneOf(rows.find((row) => row.rank !== rows[0].rank) ?? rows[0])) : 0;
  const band = { type: "rect", xref: "paper", x0: 0, x1: 1, y0: peerFrom - 0.5, y1: lanes.length - 0.5, fillcolor: tone("paper"), line: { width: 0 }, layer: "below" };
  return plot(target, traces, {
    barmode: "overlay", height: 90 + (lanes.length > 16 ? 18 : 34) * lanes.length, shapes: peerFrom ? [band] : [],
    xaxis: { ...xaxis, range: [0, scaled(end)] }, yaxis: { ...downwards(namesAxis("", lanes)), fixedrange: true },
  });
}

// Rows have `intensity`, `tflops` and `total_ns`; and, where the chip is known, `peak_tflops` and `peak_gb_per_s`.
function roofline(target, rows, figure) {
  const longest = highest(pluck(rows, "total_ns"));
  const coloured = distinct(pluck(rows, figure.series)).slice(0, PALETTE.length - 1);
  const seriesOf = (row) => (coloured.includes(row[figure.series]) ? row[figure.series] : say("value_all_others"));
  const traces = [...groupBy(rows, seriesOf)].map(([name, points], place) => ({
    name: plain(shorten(spell(figure.series, name), 32)), mode: "markers", x: pluck(points, "intensity"), y: pluck(points, "tflops"),
    marker: { color: colourOf(name, place), opacity: 0.75, size: points.map((row) => 7 + 22 * Math.sqrt(row.total_ns / longest)) },
    ...hovering(points),
  }));
  const known = rows.filter((row) => row.peak_tflops && row.peak_gb_per_s);
  const roofs = [...groupBy(known, (row) => `${row.peak_tflops} ${row.peak_gb_per_s}`).values()].map(([roof]) => {
    const slope = roof.peak_gb_per_s / 1000, ridge = roof.peak_tflops / slope;
    const x = [Math.min(lowest(pluck(rows, "intensity")), ridge) / 3, ridge, Math.max(highest(pluck(rows, "intensity")), ridge) * 3];
    return {
      mode: "lines+text", x, y: [x[0] * slope, roof.peak_tflops, roof.peak_tflops], showlegend: false, hoverinfo: "skip",
      text: ["", "", `${spell("tflops", roof.peak_tflops)} · ${spell("gb_per_s", roof.peak_gb_per_s)}`], textposition: "top left",
      line: { color: "#6b7480", width: 1.5 }, cliponaxis: false,
    };
  });
  const log = { type: "log", exponentformat: "none", dtick: "D2", minorloglabels: "complete" };
  return plot(target, [...roofs, ...traces], {
    height: 400, showlegend: true, xaxis: axis(labelOf("intensity"), log), yaxis: axis(`${labelOf("tflops")} (TFLOP/s)`, log),
  });
}
