// Figures made of words and single numbers.

const FIRST_CARDS = 5;
const LINES = ["evidence", "action", "source"];

// One row, as a tile for each column that is known.
function facts(target, [row], figure) {
  const tile = (column) => element("div", { className: column === "stack" ? "stack" : "" }, element("dt", {}, labelOf(column)), element("dd", {}, spell(column, row[column])));
  const columns = Object.keys(row).filter((column) => row[column] !== null && row[column] !== "" && isShown(column) && !figure.chosen.includes(column));
  target.append(element("dl", { className: "numbers" }, ...columns.map(tile)));
}

// Each row's `message` as a heading, with its `values` at the side and its other columns below.
function cards(target, rows, figure) {
  const card = (row, place) => {
    const known = Object.keys(row).filter((column) => row[column] !== null && row[column] !== "" && isShown(column) && column !== "message");
    const href = leadOf(row, figure), link = href ? [" · ", element("a", { href }, say("control_evidence"))] : [];
    const line = (column) => element("p", {}, element("span", {}, labelOf(column)), element("span", {}, spell(column, row[column])));
    const side = (column) => element("p", {}, element("b", {}, spell(column, row[column])), labelOf(column));
    const tags = described(row, known.filter((column) => !LINES.includes(column) && !figure.values.includes(column)));
    return element("article", { hidden: place >= FIRST_CARDS },
      element("div", {}, element("h4", {}, row.message), ...known.filter((column) => LINES.includes(column)).map(line), element("small", {}, tags.join(" · "), ...link)),
      element("aside", {}, ...known.filter((column) => figure.values.includes(column)).map(side)));
  };
  const all = rows.map(card);
  const more = element("button", { className: "more", hidden: rows.length <= FIRST_CARDS }, say("control_more", { count: rows.length - FIRST_CARDS }));
  more.onclick = () => [...all, more].forEach((node) => { node.hidden = node === more; });
  target.append(...all, more);
}
