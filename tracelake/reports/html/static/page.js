// Puts each figure's rows and controls on the page, as the address chooses them.

const CHARTS = { bars, ranking, waterfall, lines, heatmap, tiles, timeline, roofline, table, facts, cards };
const ALL = Symbol("all");

// Gives a figure its `rows`, from the columns that came with it.
function unpack(figure) {
  figure.original = new Map();
  const columns = Object.entries(figure.columns).map(([name, { words, values }]) => {
    if (!words) return [name, values];
    const shown = words.map((word) => (figure.translate.includes(name) && page.words[`value_${word}`]) || word);
    shown.forEach((text, place) => figure.original.set(text, words[place]));
    return [name, values.map((place) => shown[place] ?? null)];
  });
  figure.rows = (columns[0]?.[1] ?? []).map((_, place) => Object.fromEntries(columns.map(([name, values]) => [name, values[place]])));
  figure.chosen = [...(figure.section?.choose ?? []), ...figure.choose];
  return figure;
}

const matching = (rows, choices) => {
  const wanted = Object.entries(choices).filter(([column, value]) => value !== ALL && rows.length && column in rows[0]);
  return rows.filter((row) => wanted.every(([column, value]) => row[column] === value));
};

// The key in the address of a section's or a figure's choice.
const keyOf = (owner, column) => (owner.id === "drill" ? column : `${owner.id}.${column}`);
const originalOf = (figure, value) => figure.original.get(value) ?? value;

function menu(name, options, chosen, textOf, choose) {
  const select = element("select", { name, onchange: () => choose(options[select.selectedIndex]) });
  for (const option of options) select.append(element("option", { selected: option === chosen }, textOf(option)));
  return element("label", {}, labelOf(name), select);
}

// A menu for each column, offering what those before it leave. `missed` has what the address asks for in vain.
function menus(owner, figure, rows, columns, filters) {
  const choices = {}, controls = [], missed = {}, asked = view();
  for (const column of [...columns, ...filters]) {
    const values = distinct(pluck(rows, column)), wanted = asked[keyOf(owner, column)];
    const options = filters.includes(column) ? [ALL, ...values] : values;
    const found = values.find((value) => String(originalOf(figure, value)) === wanted);
    if (wanted !== undefined && found === undefined) missed[column] = wanted;
    choices[column] = found === undefined ? options[0] : found;
    if (typeof values[0] === "number") options.sort((a, b) => (a === ALL ? -1 : b === ALL ? 1 : a - b));
    const standing = figure.chart === "menu" && rows.some((row) => !row.is_marked) ? rows.filter((row) => row.is_marked) : [];
    const marked = column === "rank" ? culprits : new Set(pluck(standing, column));
    const textOf = (value) => (value === ALL ? say("control_all") : marked.has(value) ? say("control_culprit", { rank: spell(column, value) }) : spell(column, value));
    const choose = (value) => {
      // The step stays, though it was only a default. A rank at fault opens in its own worst one.
      const kept = owner.id === "drill" && column === "rank" && !culprits.has(value) ? { step: choices.step } : {};
      const chosen = value === ALL ? null : String(originalOf(figure, value));
      go({ ...kept, [keyOf(owner, column)]: chosen }, { place: owner === figure ? `figure-${owner.id}` : owner.id });
    };
    if (values.length > 1 || !filters.includes(column)) controls.push(menu(column, options, choices[column], textOf, choose));
    rows = matching(rows, { [column]: choices[column] });
  }
  return { choices, controls, missed };
}

function chosenRows(figure) {
  const { choices, peer } = figure.section, own = matching(figure.rows, choices);
  return figure.with_peer && own.length && peer ? [...own, ...matching(figure.rows, peer)] : own;
}

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const commandOf = (...words) => ["tracelake", ...words, page.commands.lake].filter(Boolean).join(" ");

// The query for the rows in sight, and the command that runs it.
function showQuery(card, figure, choices) {
  const literal = (value) => (typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : value ?? "NULL");
  const conditionOf = (chosen) => Object.entries(chosen).filter(([column, value]) => value !== ALL && column in figure.columns)
    .map(([column, value]) => `${column} ${value === null ? "IS" : "="} ${literal(originalOf(figure, value))}`).join(" AND ");
  const condition = [choices, figure.with_peer && figure.section.peer].filter(Boolean).map(conditionOf).join(" OR ");
  const query = condition ? `FROM (\n${figure.sql}\n) WHERE ${condition}` : figure.sql;
  const { run, lake, printed_by } = page.commands, [sql, command] = card.querySelectorAll("details button");
  card.querySelector("pre").textContent = sql.dataset.copy = query;
  command.dataset.copy = printed_by ? `${printed_by} ${lake}` : commandOf("sql", run && `--at ${run}`, shellWord(query));
}

async function drawFigure(figure) {
  const card = document.getElementById(`figure-${figure.id}`), drawing = card.querySelector(".drawing");
  const asked = JSON.stringify([figure.section.choices, Object.entries(view()).filter(([key]) => key.startsWith(`${figure.id}.`)), theme()]);
  if (figure.drawn === asked) return figure.follow?.();
  figure.drawn = asked;
  card.hidden = !figure.rows.length && !figure.absence;

  const offered = chosenRows(figure);
  const { choices, controls, missed } = menus(figure, figure, offered, figure.choose, figure.filter);
  const rows = matching(offered, choices), measures = knownValues(rows, figure), measureKey = keyOf(figure, "measure");
  const measure = measures.find((column) => column === view()[measureKey]) ?? measures[0];
  if (measures.length > 1 && ["heatmap", "tiles", "lines"].includes(figure.chart)) {
    controls.push(menu("measure", measures, measure, labelOf, (column) => go({ [measureKey]: column }, { place: card.id })));
  }
  const notice = Object.values(missed).map((name) => say("control_not_offered", { name })).join(" ");
  replaceControls(card.querySelector(".controls"), rows.length ? [...controls, ...(notice ? [element("output", {}, notice)] : [])] : []);
  card.querySelector(".remark").textContent = "";
  card.querySelector(".left-out").textContent = figure.left_out;
  card.querySelector("details").hidden = !rows.length || figure.only === "served";
  showQuery(card, figure, { ...figure.section.choices, ...choices });

  // It keeps its height meanwhile, or the page would jump.
  drawing.style.minHeight = `${drawing.offsetHeight}px`;
  if (drawing.firstChild?.data) Plotly.purge(drawing.firstChild);
  const target = element("div", { figure });
  drawing.replaceChildren(target);
  if (rows.length && (measure || !figure.values.length || ["table", "cards"].includes(figure.chart))) await CHARTS[figure.chart](target, rows, figure, measure);
  else target.append(element("p", { className: "nothing" }, figure.absence || say("control_nothing")));
  drawing.style.minHeight = "";
}

function replaceControls(holder, controls) {
  const focused = holder.contains(document.activeElement) && document.activeElement.name;
  holder.replaceChildren(...controls);
  if (focused) holder.querySelector(`[name="${focused}"]`)?.focus({ preventScroll: true });
}

// What to do about a rank or a step that the address names and the page lacks.
function lackOf(section, missed) {
  const names = Object.entries(missed).map(([column, value]) => `${labelOf(column)} ${value}`);
  if (!names.length) return "";
  if (section.id !== "drill" || page.served) return say("control_not_offered", { name: names[0] });
  const { rank, step } = view(), isNumber = (text) => /^\d+$/.test(text);
  const command = commandOf("report", page.commands.run, isNumber(rank) && `--ranks ${rank}`, isNumber(step) && `--step ${step}`);
  return say("control_not_held", { name: names[0], command });
}

function settleChoices(section, node) {
  const [first] = section.figures;
  const { choices, controls, missed } = menus(section, first, first.rows, section.choose, []);
  const { peer = null, peer_step = null } = matching(first.rows, choices)[0] ?? {};
  Object.assign(section, { choices, peer: peer === null ? null : { rank: peer, step: peer_step } });
  const shown = JSON.stringify([choices, missed]);
  if (section.choose.length && shown !== section.shown) {
    replaceControls(node.querySelector(".shared"), [...controls, element("output", {}, lackOf(section, missed))]);
  }
  section.shown = shown;
}

async function drawSection(section) {
  const node = document.getElementById(section.id), turn = (section.turn = {});
  const isCurrent = () => section.turn === turn;
  node.ariaBusy = "true";
  try {
    if (section.is_deferred) await loadRows(section, {});
    if (!isCurrent()) return;
    settleChoices(section, node);
    if (section.is_deferred && section.figures[0].chart === "menu") {
      await loadRows(section, { ...section.choices, peer: section.peer?.rank, peer_step: section.peer?.step });
    }
    for (const figure of section.figures.filter((figure) => figure.chart !== "menu")) {
      if (!isCurrent()) return;
      const drawn = figure.drawn;
      await drawFigure(figure);
      if (drawn === figure.drawn) continue;
      if (node.contains(destination)) destination.scrollIntoView();
      // Lets the browser scroll and paint between figures.
      await new Promise((resume) => setTimeout(resume));
    }
    node.querySelector(":scope > .trouble")?.remove();
    const isEmpty = !node.querySelector("figure:not([hidden]), .absent");
    for (const part of [node, document.querySelector(`nav a[href="#${section.id}"]`)]) part.hidden = isEmpty;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    node.querySelector(":scope > .trouble")?.remove();
    node.querySelector("h2").after(element("p", { className: "absent failed trouble" }, error.message));
  } finally {
    if (isCurrent()) node.ariaBusy = "false";
  }
}

// After the address has changed. A section that the reader has gone to is drawn ahead of its turn.
function refresh() {
  const place = document.getElementById(parsed(location.hash).place);
  if (!window.Plotly) return;
  for (const section of page.sections) if (section.turn || document.getElementById(section.id).contains(place)) drawSection(section);
}

// Those nearest to what the reader sees come first.
async function drawAll() {
  const distance = (section) => {
    const { top, bottom } = document.getElementById(section.id).getBoundingClientRect();
    return Math.max(top - innerHeight / 4, innerHeight / 4 - bottom, 0);
  };
  for (let left = page.sections; left.length; left = page.sections.filter((section) => !section.turn)) {
    await drawSection(left.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
  }
}
