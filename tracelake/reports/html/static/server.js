// Asking the server about the page's run.

async function ask(path, values) {
  const given = Object.entries({ ...values, lang: page.served.language }).filter(([, value]) => value !== null && value !== undefined);
  const response = await fetch(`${page.served.address}/${path}?${new URLSearchParams(given)}`).catch(() => {
    throw new Refusal(say("control_no_server"));
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

// Shows a refusal in an element, which is otherwise emptied.
async function reportingIn(output, work) {
  try {
    output.textContent = "";
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    output.textContent = error.message;
  }
}

// Gives a section's figures their rows: once for no choice, and again for each other than the last.
async function loadRows(section, choices) {
  const slot = Object.keys(choices).length ? "ofChoice" : "ofAll", key = JSON.stringify(choices);
  if (section[slot]?.key !== key) {
    const load = (section[slot] = { key });
    load.done = ask(`sections/${section.id}`, choices).then((figures) => {
      for (const loaded of section[slot] === load ? figures : []) {
        const figure = section.figures.find(({ id }) => id === loaded.id);
        if (figure) unpack(Object.assign(figure, loaded, { drawn: null }));
      }
    }, (error) => {
      if (section[slot] === load) delete section[slot];
      throw error;
    });
  }
  await section[slot].done;
}
