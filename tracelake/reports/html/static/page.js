// Puts each figure's rows and controls on the page, and leads clicks to the drill-down.

const CHARTS = { bars, ranking, waterfall, lines, heatmap, tiles, timeline, roofline, table, facts, cards };
const ALL = Symbol("all");

function unpack(figure) {
  figure.original = new Map();
  const columns = Object.entries(figure.columns).map(([name, { words, values }]) => {
    if (!words) return [name, values];
    const shown = words.map((word) => (figure.translate.includes(name) && page.words[`value_${word}`]) || word);
    shown.forEach((text, place) => figure.original.set(text, words[place]));
    return [name, values.map((place) => shown[place] ?? null)];
  });
  return columns[0][1].map((_, place) => Object.fromEntries(columns.map(([name, values]) => [name, values[place]])));
}

const matching = (rows, choices) => {
  const wanted = Object.entries(choices).filter(([column, value]) => value !== ALL && rows.length && column in rows[0]);
  return rows.filter((row) => wanted.every(([column, value]) => row[column] === value));
};

function menu(name, options, chosen, textOf, choose) {
  const select = element("select", { name, onchange: () => choose(options[select.selectedIndex]) });
  for (const option of options) select.append(element("option", { selected: option === chosen }, textOf(option)));
  return element("label", {}, labelOf(name), select);
}

// A menu for each column, offering what those before it leave. Settles `choices` on values that exist.
function menus(rows, columns, filters, choices, redraw) {
  return [...columns, ...filters].flatMap((column) => {
    const values = distinct(pluck(rows, column));
    const options = filters.includes(column) ? [ALL, ...values] : values;
    if (!options.includes(choices[column])) choices[column] = options[0];
    if (typeof values[0] === "number") options.sort((a, b) => (a === ALL ? -1 : b === ALL ? 1 : a - b));
    rows = matching(rows, { [column]: choices[column] });
    const textOf = (value) => (value === ALL ? say("control_all")
      : column === "rank" && culprits.has(value) ? say("control_culprit", { rank: value }) : spell(column, value));
    const choose = (value) => { choices[column] = value; redraw(); };
    return values.length < 2 && filters.includes(column) ? [] : [menu(column, options, choices[column], textOf, choose)];
  });
}

function chosenRows(figure, section) {
  const own = matching(figure.rows, section.choices);
  const peer = figure.with_peer && own.length ? matching(section.figures[0].rows, section.choices)[0].peer : null;
  return peer === null ? own : [...own, ...matching(figure.rows, { ...section.choices, rank: peer })];
}

async function drawFigure(figure, section) {
  const card = document.getElementById(`figure-${figure.id}`), redraw = () => drawFigure(figure, section);
  const offered = chosenRows(figure, section);
  const controls = menus(offered, figure.choose, figure.filter, figure.choices, redraw);
  const rows = matching(offered, figure.choices);
  const measures = knownValues(rows, figure);
  const measure = measures.includes(figure.measure) ? figure.measure : measures[0];
  if (measures.length > 1 && ["heatmap", "tiles", "lines"].includes(figure.chart)) {
    controls.push(menu("measure", measures, measure, labelOf, (column) => { figure.measure = column; redraw(); }));
  }
  replaceControls(card.querySelector(".controls"), controls);
  card.querySelector(".remark").textContent = "";
  const target = element("div"), drawing = card.querySelector(".drawing");
  if (drawing.firstChild?.data) Plotly.purge(drawing.firstChild);
  drawing.replaceChildren(target);
  if (rows.length && (measure || !figure.values.length || ["table", "cards"].includes(figure.chart))) await CHARTS[figure.chart](target, rows, figure, measure);
  else target.append(element("p", { className: "nothing" }, say("control_nothing")));
}

function replaceControls(holder, controls) {
  const focused = holder.contains(document.activeElement) && document.activeElement.name;
  holder.replaceChildren(...controls);
  if (focused) holder.querySelector(`[name="${focused}"]`)?.focus({ preventScroll: true });
}

async function drawSection(section, notice = "") {
  const node = document.getElementById(section.id);
  node.ariaBusy = "true";
  if (section.choose.length) {
    const controls = menus(section.figures[0].rows, section.choose, [], section.choices, () => drawSection(section));
    replaceControls(node.querySelector(".shared"), [...controls, element("output", {}, notice)]);
  }
  for (const figure of section.figures) {
    await drawFigure(figure, section);
    // Lets the browser scroll and paint between figures.
    await new Promise((resume) => setTimeout(resume));
  }
  node.ariaBusy = "false";
}

function drillInto(row) {
  const drill = page.sections.find((section) => section.id === "drill");
  const rank = row?.rank ?? row?.src_rank;
  if (!drill || rank === undefined || rank === null || drill.figures.some((figure) => figure.rows.includes(row))) return;
  const wanted = { rank, ...("step" in row && { step: row.step }) };
  const [held] = matching(drill.figures[0].rows, wanted);
  if (held) drill.choices = { rank, step: held.step };
  const flags = `--ranks ${rank}${typeof row.step === "number" ? ` --step ${row.step}` : ""}`;
  drawSection(drill, held ? "" : say("control_not_held", { flags }));
  document.getElementById("drill").scrollIntoView();
}

function copy(button) {
  const label = button.textContent;
  // The clipboard's own interface is missing on a page served over plain HTTP.
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", button.dataset.copy);
    event.preventDefault();
  }, { once: true });
  if (!document.execCommand("copy") || label.endsWith("✓")) return;
  button.textContent = `${label} ✓`;
  setTimeout(() => { button.textContent = label; }, 1500);
}

for (const button of document.querySelectorAll("[data-copy]")) button.onclick = () => copy(button);
for (const section of page.sections) {
  section.choices = {};
  for (const figure of section.figures) {
    Object.assign(figure, { rows: unpack(figure), choices: {}, chosen: [...section.choose, ...figure.choose] });
  }
}
try {
  await loadPlotly();
  for (const section of page.sections) await drawSection(section);
  document.body.dataset.state = "ready";
} catch (error) {
  document.querySelector("header").after(element("p", { className: "absent failed" }, say("control_failed", { error })));
  document.body.dataset.state = "failed";
  throw error;
}
