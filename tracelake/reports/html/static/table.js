// A table to sort and search. It shows a few rows at first. A column of `values` gets bars.

const FIRST_ROWS = 10;
const MORE_ROWS = 50;
const LONGEST_SHAPES = 48;
const links = new Map(page.links);

function table(target, rows, figure) {
  const columns = Object.keys(rows[0]).filter((column) => !figure.chosen.includes(column) && rows.some((row) => row[column] !== null));
  const numeric = new Set(columns.filter((column) => rows.some((row) => typeof row[column] === "number")));
  const widest = new Map(figure.values.map((column) => [column, highest(pluck(rows, column))]));
  const view = { shown: FIRST_ROWS, sought: "", column: null, direction: 1 };

  function cell(row, column) {
    const text = spell(column, row[column]);
    const href = column === "run" && links.get(row.run);
    const kind = numeric.has(column) ? "number" : text.length > 30 ? "long" : "";
    const node = element("td", { className: kind }, href ? element("a", { href }, text) : text);
    if (column === "input_shapes" && text.length > LONGEST_SHAPES) Object.assign(node, { title: text, textContent: shorten(text, LONGEST_SHAPES) });
    if (widest.has(column) && row[column] > 0) {
      node.classList.add("bar");
      node.style.setProperty("--share", `${(100 * row[column]) / widest.get(column)}%`);
    }
    return node;
  }

  function order(first, second) {
    const [a, b] = [first[view.column], second[view.column]];
    if (a === null || b === null) return (a === null) - (b === null);
    return view.direction * (numeric.has(view.column) ? a - b : a.localeCompare(b));
  }

  function show(change) {
    Object.assign(view, change);
    const found = rows.filter((row) => !view.sought || columns.some((column) => spell(column, row[column]).toLowerCase().includes(view.sought)));
    if (view.column) found.sort(order);
    body.replaceChildren(...found.slice(0, view.shown).map((row) => element("tr", {}, ...columns.map((column) => cell(row, column)))));
    headers.forEach((header, place) => {
      header.ariaSort = columns[place] !== view.column ? null : view.direction > 0 ? "ascending" : "descending";
    });
    more.hidden = found.length <= view.shown;
    more.textContent = say("control_more", { count: found.length - view.shown });
  }

  const sortBy = (column) => show({ column, direction: view.column === column ? -view.direction : numeric.has(column) && !isName(column) ? -1 : 1 });
  const headers = columns.map((column) =>
    element("th", { className: numeric.has(column) ? "number" : "" }, element("button", { onclick: () => sortBy(column) }, labelOf(column))));
  const body = element("tbody");
  const more = element("button", { className: "more", onclick: () => show({ shown: view.shown + MORE_ROWS }) });
  const search = element("input", {
    type: "search", placeholder: say("control_search"), ariaLabel: say("control_search"), hidden: rows.length <= 5,
    oninput: () => show({ sought: search.value.trim().toLowerCase() }),
  });
  const grid = element("table", {}, element("thead", {}, element("tr", {}, ...headers)), body);
  target.append(search, element("div", { className: "scroll" }, grid), more);
  show();
}
