// Words, units and elements. Text from a dump reaches the page only through `element` and `plain`.

const page = JSON.parse(document.getElementById("data").textContent);
const culprits = new Set(page.culprits);

// The server has said no, or does not answer.
class Refusal extends Error {}

const theme = () => document.documentElement.dataset.theme;
// One of the style sheet's colours, in the theme of the moment.
const tone = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const isShown = (column) => !["leads_to", "is_marked"].includes(column);

const say = (key, values = {}) => page.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const labelOf = (column) => page.words[`column_${column}`] ?? column;
const distinct = (values) => [...new Set(values)];
const highest = (values) => values.reduce((a, b) => (b !== null && b > a ? b : a), -Infinity);
const lowest = (values) => values.reduce((a, b) => (b !== null && b < a ? b : a), Infinity);
const pluck = (rows, column) => rows.map((row) => row[column]);
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 13)}…${text.slice(-12)}` : text);

// Browsers older than 2024 lack Map.groupBy.
function groupBy(rows, keyOf) {
  const groups = new Map();
  rows.forEach((row, place) => {
    const key = keyOf(row, place);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  });
  return groups;
}

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Plotly reads tags and entities in every label.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// A column's name gives its unit, as it does in the tables.
const UNITS = [
  [/_ns$/, [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]]],
  [/(^|_)bytes$/, [[1e12, "TB"], [1e9, "GB"], [1e6, "MB"], [1e3, "kB"], [1, "B"]]],
  [/(^|_)(share|ratio|rate|mfu|change|spread)$/, [[0.01, "%"]]],
  [/gb_per_s$/, [[1, "GB/s"]]],
  [/tflops$/, [[1, "TFLOP/s"]]],
];
const isName = (column) => /(^|_)(rank|step|stage|peer|id|position|number|block|launch|waited_for)$/.test(column);
const isSigned = (column) => /(^|_)(change|excess)(_|$)/.test(column);

function unitOf(column, size) {
  const units = UNITS.find(([pattern]) => pattern.test(column))?.[1] ?? [[1, ""]];
  const [scale, name] = units.find(([scale]) => Math.abs(size) >= 0.9995 * scale) ?? units.at(-1);
  return { scale, name };
}

const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const PERCENT = new Intl.NumberFormat("en", { maximumFractionDigits: 1, signDisplay: "negative" });

function spell(column, value) {
  if (value === null || value === undefined) return page.words[`value_no_${column}`] ?? "–";
  if (typeof value === "boolean") return say(value ? "value_yes" : "value_no");
  if (typeof value === "string" || isName(column)) return String(value);
  const { scale, name } = unitOf(column, value);
  const digits = (name === "%" ? PERCENT : Math.abs(value / scale) >= 100 ? WHOLE : THREE_DIGITS).format(value / scale);
  const sign = isSigned(column) && value > 0 && digits !== "0" ? "+" : "";
  return `${sign}${digits}${name === "%" ? "" : " "}${name}`.trim();
}

// A number says what it numbers: "Rank 5".
const named = (column, value) => (typeof value === "number" ? `${labelOf(column)} ${value}` : spell(column, value));
const described = (row, columns) =>
  distinct(columns).filter((column) => column in row && isShown(column)).map((column) => `${labelOf(column)}: ${spell(column, row[column])}`);
