// The buttons of the frame, and the first drawing.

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

// A browser may deny a page its storage. The choice then lasts until the page is left.
function remembered(chosen) {
  try {
    if (chosen) localStorage.setItem("tracelake-theme", chosen);
    return localStorage.getItem("tracelake-theme");
  } catch {
    return chosen;
  }
}

function setTheme(chosen) {
  document.documentElement.dataset.theme = remembered(chosen) ?? (prefersDark.matches ? "dark" : "light");
  refresh();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme();
document.getElementById("theme").onclick = () => setTheme(theme() === "dark" ? "light" : "dark");
for (const button of document.querySelectorAll("figure details button")) button.onclick = () => copy(button);
document.getElementById("language")?.addEventListener("click", ({ target }) => {
  const address = new URL(location);
  address.searchParams.set("lang", target.lang);
  target.href = address;
});

for (const section of page.sections) for (const figure of section.figures) unpack(Object.assign(figure, { section }));
setTheme();
try {
  scrollToPlace();
  if (page.sections.length) await loadPlotly();
  await drawAll();
  document.body.dataset.state = "ready";
} catch (error) {
  document.querySelector("header").after(element("p", { className: "absent failed" }, say("control_failed", { error })));
  document.body.dataset.state = "failed";
  throw error;
}
