// Charts that show a measure as colour.

const MOST_CELLS = 64;
// A signed scale spans at least this, so that noise stays pale.
const LEAST_SPAN = 0.1;

function colourRange(measure, values) {
  if (!isSigned(measure)) return { colours: rising(), low: 0, high: highest(values) || 1 };
  const span = Math.max(highest(values.map(Math.abs)), measure.endsWith("_ns") ? 1 : LEAST_SPAN);
  return { colours: signed(), low: -span, high: span };
}

// The cells along one side. Past `most`, neighbouring numbers share a cell.
function side(column, values, most) {
  const isNumbered = values.some((value) => typeof value === "number");
  const known = distinct(values).filter((value) => value !== null);
  const all = [...(isNumbered ? known.sort((a, b) => a - b) : known), ...(values.includes(null) ? [null] : [])];
  const size = isNumbered ? strideFor(known.length, most) : 1;
  const places = new Map(all.map((value, place) => [value, value === null ? Math.ceil(place / size) : Math.floor(place / size)]));
  const names = [];
  for (const [value, place] of places) names[place] ??= spell(column, value);
  return { places, names, size };
}

function heatmap(target, rows, figure, measure) {
  const isSquare = [figure.x, figure.y].every((column) => /rank|waited_for/.test(column));
  const both = isSquare && [...pluck(rows, figure.x), ...pluck(rows, figure.y)];
  const known = (column) => (both ? [...both.filter((value) => value !== null), ...pluck(rows, column)] : pluck(rows, column));
  const x = side(figure.x, known(figure.x), isSquare ? MOST_CELLS : 2 * MOST_CELLS);
  const y = side(figure.y, known(figure.y), MOST_CELLS);
  // A shared cell shows its worst row, so that one slow rank among a thousand stays in sight.
  const worse = measure.endsWith("gb_per_s") ? -1 : 1;
  const cells = y.names.map(() => x.names.map(() => null));
  for (const row of rows.filter((row) => row[measure] !== null)) {
    const line = cells[y.places.get(row[figure.y])], place = x.places.get(row[figure.x]);
    const held = line[place], lead = !held || Boolean(row.is_marked) - Boolean(held.is_marked) || worse * (row[measure] - held[measure]);
    if (lead > 0) line[place] = row;
  }
  const each = (show) => cells.map((line) => line.map((row) => row && show(row)));
  const { colours, low, high } = colourRange(measure, pluck(rows, measure));
  const { scaled, axis: { title } } = measured(measure, [high]);
  const hasRoom = x.names.length <= (figure.half ? 9 : 16) && y.names.length <= 16;
  const label = (row) => (row && (!isSigned(measure) || Math.abs(row[measure]) > high / 10) ? spell(measure, row[measure]).replace(" GB/s", "") : "");
  const gap = Math.max(x.names.length, y.names.length) > 32 ? 1 : 2;
  const trace = {
    type: "heatmap", z: each((row) => scaled(row[measure])), zmin: scaled(low), zmax: scaled(high), xgap: gap, ygap: gap,
    colorscale: colours.map((colour, place) => [place / 2, colour]), hoverongaps: false,
    colorbar: { title: { text: title.text, side: "right", font: { size: 12 } }, thickness: 10, outlinewidth: 0 },
    hoverinfo: "text", hovertext: each(hoverOf), customdata: cells,
    ...(hasRoom && { text: cells.map((line) => line.map(label)), texttemplate: "%{text}", textfont: { size: 11 } }),
  };
  const outline = (left, top) => ({ type: "rect", x0: left - 0.5, x1: left + 0.5, y0: top - 0.5, y1: top + 0.5, line: { color: RED, width: 3 } });
  const shapes = cells.flatMap((line, top) => line.flatMap((row, left) => (row?.is_marked ? [outline(left, top)] : [])));
  const size = Math.max(x.size, y.size);
  if (size > 1) remark(target, say("control_binned", { size }));
  const titleOf = (column) => (isName(column) ? labelOf(column) : "");
  return plot(target, [trace], {
    height: Math.max(230, Math.min(isSquare ? 480 : 560, 110 + 32 * y.names.length)), plot_bgcolor: tone(isSquare ? "paper" : "card"), shapes,
    xaxis: namesAxis(titleOf(figure.x), x.names, figure.half ? 16 : 32), yaxis: downwards(namesAxis(titleOf(figure.y), y.names, isName(figure.y) ? 16 : 40)),
    annotations: figure.x === "rank" ? culpritMarks((rank) => x.places.get(rank) ?? -1) : [],
  });
}

function blend(from, to, share) {
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round(channel(from, at) * (1 - share) + channel(to, at) * share))})`;
}

// A tile for each `x`, in a block for each `series`.
function tiles(target, rows, figure, measure) {
  const { colours, low, high } = colourRange(measure, pluck(rows, measure));
  const tile = (row) => {
    const place = (2 * (row[measure] - low)) / (high - low), half = place < 1 ? 0 : 1;
    const node = element("button", {
      title: described(row, Object.keys(row)).join("\n"), onclick: () => followRow(row, figure),
      className: figure.x === "rank" && culprits.has(row.rank) ? "culprit" : "",
    }, spell(figure.x, row[figure.x]));
    node.style.background = row[measure] === null
      ? "repeating-linear-gradient(45deg, var(--card) 0 3px, var(--line) 3px 5px)"
      : blend(colours[half], colours[half + 1], place - half);
    if (row[measure] !== null && Math.abs(row[measure]) > 0.7 * high) node.style.color = isSigned(measure) ? "#fff" : "var(--card)";
    return node;
  };
  const blocks = [...groupBy(rows, (row) => row[figure.series])].map(([name, members]) =>
    element("div", {}, element("h4", {}, named(figure.series, name)), element("div", {}, ...members.map(tile))));
  const ramp = element("i");
  ramp.style.background = `linear-gradient(90deg, ${colours})`;
  const isMany = rows.length > MOST_CELLS;
  target.closest("figure").classList.toggle("half", figure.half && !isMany);
  target.append(
    element("div", { className: isMany ? "tiles small" : "tiles" }, ...blocks),
    element("div", { className: "scale" }, spell(measure, low), ramp, `${spell(measure, high)} · ${labelOf(measure)}`),
  );
}
