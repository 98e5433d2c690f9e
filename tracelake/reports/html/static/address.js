// The address holds the view: `#PLACE?key=value&...`. Whatever changes the view goes through `go`.

const TIMELINE_KEYS = ["ranks", "from", "until", "span", "longest", "find", "tracks"];

function parsed(fragment) {
  const [place, ...query] = fragment.replace(/^#/, "").split("?");
  return { place, changes: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

const view = () => parsed(location.hash).changes;
// The element that the reader has gone to, until they move on. Figures above it may still change their height.
let destination = null;

function scrollToPlace() {
  destination = document.getElementById(parsed(location.hash).place);
  destination?.scrollIntoView();
}

for (const event of ["wheel", "pointerdown", "keydown", "popstate"]) addEventListener(event, () => { destination = null; }, { capture: true, passive: true });

// A null removes its key. Back undoes a change, unless it `replaces` the last.
function go(changes, { place = parsed(location.hash).place, replaces = false, scrolls = false } = {}) {
  const next = view();
  // Another rank or step is seen whole; and a rank at fault, in its worst step.
  if ("rank" in changes || "step" in changes) TIMELINE_KEYS.forEach((key) => delete next[key]);
  if ("rank" in changes && culprits.has(Number(changes.rank))) delete next.step;
  const kept = Object.entries({ ...next, ...changes }).filter(([, value]) => value !== null);
  const query = new URLSearchParams(kept).toString().replaceAll("%2C", ",");
  const fragment = `#${place}${query && `?${query}`}`;
  if (fragment !== location.hash) history[replaces ? "replaceState" : "pushState"]({}, "", fragment);
  if (scrolls) scrollToPlace();
  refresh();
}

function follow(fragment) {
  const { place, changes } = parsed(fragment);
  go(changes, { place, scrolls: true });
}

// Where a click on a row goes, if this page has that place.
function leadOf(row, figure) {
  if (!row) return null;
  const rank = row.rank ?? null, step = (row.step ?? null) === null ? "" : `&step=${row.step}`;
  const lead = "leads_to" in row ? row.leads_to : rank === null || figure.section?.id === "drill" ? null : `drill?rank=${rank}${step}`;
  return lead && document.getElementById(parsed(lead).place) ? `#${lead}` : null;
}

function followRow(row, figure) {
  const lead = leadOf(row, figure);
  if (lead) follow(lead);
}

addEventListener("click", (event) => {
  const fragment = event.target.closest?.("a[href^='#']")?.getAttribute("href");
  if (!fragment || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(fragment);
});

addEventListener("popstate", (event) => {
  // The browser puts back the position of a view that it has seen. One that was typed has no state.
  if (!event.state) scrollToPlace();
  refresh();
});
