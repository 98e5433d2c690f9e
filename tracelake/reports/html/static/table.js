// A table to sort and search. It shows a few rows at first. A column of `values` gets bars.

const FIRST_ROWS = 10;
const MORE_ROWS = 50;
const LONGEST_SHAPES = 48;
const links = new Map(page.links);
// A query gives numbers as text where NaN and infinity must show. Those sort as the largest.
const NUMERAL = /^-?(\d[\d.]*(e[-+]?\d+)?|nan|inf)$/;
const sizeOf = (value) => (Number.isNaN(Number(value)) ? (value === "-inf" ? -1 : 1) * Number.MAX_VALUE : Number(value));

function table(target, rows, figure) {
  const columns = Object.keys(rows[0]).filter((column) => isShown(column) && !figure.chosen.includes(column) && rows.some((row) => row[column] !== null));
  const numeric = new Set(columns.filter((column) => rows.every((row) => row[column] === null || NUMERAL.test(row[column]))));
  const widest = new Map(figure.values.map((column) => [column, highest(pluck(rows, column))]));
  const state = { shown: FIRST_ROWS, sought: "", column: null, direction: 1 };

  function cell(row, column) {
    const text = spell(column, row[column]);
    const href = column === "run" ? links.get(row.run) : column === columns[0] && leadOf(row, figure);
    const kind = numeric.has(column) ? "number" : column === "stack" ? "long stack" : text.length > 30 ? "long" : "";
    const node = element("td", { className: kind }, href ? element("a", { href }, text) : text);
    if (column === "input_shapes" && text.length > LONGEST_SHAPES) Object.assign(node, { title: text, textContent: shorten(text, LONGEST_SHAPES) });
    if (widest.has(column) && row[column] > 0) {
      node.classList.add("bar");
      node.style.setProperty("--share", `${(100 * row[column]) / widest.get(column)}%`);
    }
    return node;
  }

  function line(row) {
    const node = element("tr", { className: row.is_marked ? "marked" : "" }, ...columns.map((column) => cell(row, column)));
    // Selecting a cell's text is no click on its row.
    const onclick = ({ target }) => !target.closest("a") && getSelection().isCollapsed && followRow(row, figure);
    if (leadOf(row, figure)) Object.assign(node, { onclick }).classList.add("leads");
    return node;
  }

  function order(first, second) {
    const [a, b] = [first[state.column], second[state.column]];
    if (a === null || b === null) return (a === null) - (b === null);
    return state.direction * (numeric.has(state.column) ? sizeOf(a) - sizeOf(b) : String(a).localeCompare(b));
  }

  function show(change) {
    Object.assign(state, change);
    const found = rows.filter((row) => !state.sought || columns.some((column) => spell(column, row[column]).toLowerCase().includes(state.sought)));
    if (state.column) found.sort(order);
    body.replaceChildren(...found.slice(0, state.shown).map(line));
    nothing.hidden = found.length > 0;
    headers.forEach((header, place) => {
      header.ariaSort = columns[place] !== state.column ? null : state.direction > 0 ? "ascending" : "descending";
    });
    more.hidden = found.length <= state.shown;
    more.textContent = say("control_more", { count: found.length - state.shown });
  }

  const sortBy = (column) => show({ column, direction: state.column === column ? -state.direction : numeric.has(column) && !isName(column) ? -1 : 1 });
  const headers = columns.map((column) =>
    element("th", { className: numeric.has(column) ? "number" : "" }, element("button", { onclick: () => sortBy(column) }, labelOf(column))));
  const body = element("tbody"), nothing = element("p", { className: "nothing" }, say("control_no_match"));
  const more = element("button", { className: "more", onclick: () => show({ shown: state.shown + MORE_ROWS }) });
  const search = element("input", {
    type: "search", placeholder: say("control_search"), ariaLabel: say("control_search"), hidden: rows.length <= 5,
    oninput: () => show({ sought: search.value.trim().toLowerCase() }),
  });
  const grid = element("table", {}, element("thead", {}, element("tr", {}, ...headers)), body);
  target.append(search, element("div", { className: "scroll" }, grid), nothing, more);
  show();
}
