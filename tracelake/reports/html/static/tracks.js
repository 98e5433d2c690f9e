// The timeline of several ranks. It holds only the cells in view, and asks for others as the view moves.

const PIXELS_A_CELL = 2;
const TALLEST_TRACKS = 430;
const SHORTEST_NS = 20;
// How long the view must rest before the address takes it up. Browsers limit how often that may change.
const REST_MS = 250;
// A stretch of time on the timeline, for the flame graph.
let stretchInView = null;

function spanIn(text) {
  const [, rank, kind, start, duration] = /^(\d+),(\w+),(-?\d+),(\d+)$/.exec(text) ?? [];
  return kind ? { text, kind, rank: Number(rank), start: Number(start), end: Number(start) + Math.max(Number(duration), 1) } : null;
}

const widened = ([from, until], share) => [from - share * (until - from), until + share * (until - from)];
const wholeNs = ([from, until]) => ({ from_ns: Math.floor(from), until_ns: Math.ceil(until) });

class Timeline {
  constructor(target, step) {
    Object.assign(this, { step, tracks: [], height: 0, unfolded: new Set(), asked: {} });
    this.stepStretch = widened([step.from_ns, step.until_ns], 0.02);
    const button = (word, onclick) => element("button", { onclick }, word);
    this.rankField = element("input", { name: "ranks", size: 7, onchange: () => this.go({ ranks: this.rankField.value.trim() || null, span: null }) });
    this.findField = element("input", {
      type: "search", name: "find", size: 14, placeholder: say("control_find"), ariaLabel: say("control_find"),
      oninput: () => this.go({ find: this.findField.value || null }, { replaces: true }),
      onkeydown: (event) => (event.key === "Enter" ? this.search(event.shiftKey) : event.key === "Escape" && this.stage.focus()),
    });
    this.deviceOnly = element("input", { type: "checkbox", onchange: () => this.go({ tracks: this.deviceOnly.checked ? "device" : null }) });
    [this.found, this.trouble] = [element("span", { className: "found" }), element("output")];
    [this.ruler, this.canvas, this.filler] = [element("canvas"), element("canvas"), element("div")];
    this.scroller = element("div", { className: "scroller", onscroll: () => this.paint() }, this.canvas, this.filler);
    this.tip = element("div", { className: "tip", hidden: true });
    this.stage = element("div", { className: "stage", tabIndex: 0, ariaLabel: say("control_keys") }, this.ruler, this.scroller, this.tip);
    this.inspector = element("div", { className: "inspector", hidden: true });
    target.append(
      element("div", { className: "controls" },
        element("label", {}, labelOf("ranks"), " ", this.rankField),
        step.path_ranks ? button(say("control_path_ranks"), () => this.go({ ranks: step.path_ranks, span: null, tracks: "device" })) : "",
        element("label", {}, this.deviceOnly, " ", say("control_device_only")),
        element("span", {}, button("−", () => this.zoom(2)), " ", button("+", () => this.zoom(0.5)), " ",
          button(say("control_this_step"), () => this.show(this.stepStretch)), " ", button(say("control_whole_capture"), () => this.show(this.bounds))),
        element("span", {}, this.findField, " ", button("‹", () => this.search(true)), " ", button("›", () => this.search(false)), " ", this.found),
        this.trouble),
      element("div", { className: "tracks" }, this.stage, this.inspector),
      element("p", { className: "note" }, say("control_keys")),
    );
    this.listen();
    new ResizeObserver(() => this.stage.isConnected && this.width !== this.scroller.clientWidth && this.stretch && this.update()).observe(this.scroller);
  }

  go(changes, options) {
    clearTimeout(this.resting);
    const { from_ns, until_ns } = wholeNs(this.stretch);
    go({ from: from_ns, until: until_ns, ...changes }, { place: "figure-drill_tracks", ...options });
  }

  // Takes up what the address says.
  async follow() {
    const asked = view(), before = this.asked, { rank, peer } = this.step;
    if (this.stretch && TIMELINE_KEYS.every((key) => asked[key] === before[key])) return;
    this.asked = asked;
    this.picked = spanIn(asked.span);
    this.ranks = asked.ranks ?? [rank, peer].filter((one) => one !== null).join(",");
    this.rankField.value = this.ranks;
    this.deviceOnly.checked = asked.tracks === "device";
    if (this.findField.value !== (asked.find ?? "")) this.findField.value = asked.find ?? "";
    if (asked.find !== before.find) this.found.textContent = "";
    this.stretch = Number(asked.until) > Number(asked.from) ? [Number(asked.from), Number(asked.until)] : this.stepStretch;
    if (asked.longest) return this.pickLongest(asked.longest);
    const isNew = asked.span !== before.span;
    this.inspector.hidden = !this.picked;
    await Promise.all([isNew && this.picked && this.inspect(this.picked), this.update()]);
    if (isNew && this.picked && this.asked === asked) this.reveal(this.picked);
  }

  // Brings a span into sight: its rank, its time and its row.
  async reveal(span) {
    const [from, until] = this.stretch, length = span.end - span.start;
    const isTooThin = length < 3 * this.scale.perPixel && span.text !== this.clicked;
    if (isTooThin) this.show(widened([span.start, span.end], 4));
    else if (span.end < from || span.start > until) this.show(widened([span.start, span.end], Math.max((until - from) / length - 1, 0.2) / 2));
    const lacks = {
      ...(!this.tracks.some((track) => track.rank === span.rank) && { ranks: `${span.rank},${this.ranks}` }),
      ...(span.kind === "call" && this.deviceOnly.checked && { tracks: null }),
    };
    if (Object.keys(lacks).length) {
      this.go(lacks, { replaces: true });
      await this.follow();
    }
    await this.update();
    const folded = this.tracks.filter((track) => track.rank === span.rank && track.span === span.kind && track.hidden_rows);
    if (!placeOf(this.tracks, span) && folded.length) {
      folded.forEach((track) => this.unfolded.add(track.key));
      await this.update();
    }
    const top = placeOf(this.tracks, span)?.top, { scrollTop, clientHeight } = this.scroller;
    if (top < scrollTop + HEADING || top + ROW > scrollTop + clientHeight) this.scroller.scrollTop = top - clientHeight / 3;
  }

  pickLongest(sought) {
    const [kind, ...name] = sought.split(":"), { rank, from_ns, until_ns } = this.step;
    return reportingIn(this.trouble, async () => {
      const { span } = await ask("longest", { rank, kind, name: name.join(":"), from_ns, until_ns });
      this.go({ longest: null, span }, { replaces: true });
      this.found.textContent = span ? "" : say("control_no_match");
    });
  }

  search(isBefore) {
    const span = this.picked?.text ?? `0,step,${Math.floor(this.stretch[0])},1`, find = this.findField.value;
    return find && reportingIn(this.trouble, async () => {
      const found = await ask("search", { ranks: this.ranks, find, span, is_before: isBefore, is_device_only: this.deviceOnly.checked });
      if (found.span) this.go({ span: found.span }, { replaces: Boolean(this.picked) });
      this.found.textContent = found.span ? `${found.number} / ${found.count}` : say("control_no_match");
    });
  }

  async inspect(span) {
    const output = element("output"), close = element("button", { className: "close", ariaLabel: say("control_close"), onclick: () => this.go({ span: null }) }, "×");
    this.inspector.ariaBusy = "true";
    let figures = [];
    await reportingIn(output, async () => { figures = (await ask("span", { span: span.text })).map(unpack); });
    if (this.picked?.text !== span.text) return;
    const parts = figures.filter((figure) => figure.rows.length || figure.absence).map((figure) => {
      const part = element("div", { id: figure.id }, element("h4", {}, page.words[`control_${figure.id}`]));
      if (figure.rows.length) CHARTS[figure.chart](part, figure.rows, figure);
      else part.append(element("p", { className: "note" }, figure.absence));
      return part;
    });
    this.inspector.replaceChildren(close, output, ...parts);
    Object.assign(this.inspector, { ariaBusy: "false", scrollTop: 0 });
  }

  // Paints what it holds at once, and again when the cells of the new view have come. One request is under way at most.
  update() {
    stretchInView = this.stretch;
    this.paint();
    this.loading ??= this.load().finally(() => { this.loading = null; });
    return this.loading;
  }

  async load() {
    const wanted = () => ({
      ranks: this.ranks, ...wholeNs(this.stretch), find: this.asked.find, is_device_only: this.deviceOnly.checked, unfolded: [...this.unfolded].join("\n"),
      cells: Math.max(1, Math.round((this.width - GUTTER) / PIXELS_A_CELL)),
    });
    this.stage.ariaBusy = "true";
    while (this.loaded !== JSON.stringify(wanted())) {
      this.loaded = JSON.stringify(wanted());
      await reportingIn(this.trouble, async () => {
        const { tracks, first_ns, last_ns, is_aligned } = await ask("view", wanted());
        Object.assign(this, { tracks, height: layOut(tracks), bounds: widened([first_ns, last_ns], 0.02) });
        if (this.stage.isConnected) remark(this.stage, is_aligned ? "" : say("control_unaligned"));
        this.paint();
      });
    }
    this.stage.ariaBusy = "false";
  }

  paint() {
    const { stretch, picked, measured } = this, height = Math.min(this.height, TALLEST_TRACKS) || TALLEST_TRACKS;
    this.scroller.style.height = `${height}px`;
    this.filler.style.height = `${Math.max(this.height - height, 0)}px`;
    const width = (this.width = this.scroller.clientWidth);
    this.scale = scaleOf(stretch, width);
    paintRuler(this.ruler, stretch, width, measured);
    paintTracks(this.canvas, this.tracks, { stretch, width, height, picked, measured, scroll: this.scroller.scrollTop, isSearching: Boolean(this.asked.find) });
  }

  // Moves the view, within the capture.
  show([from, until] = this.stretch) {
    const [first, last] = this.bounds ?? [from, until];
    const length = Math.min(Math.max(until - from, SHORTEST_NS), last - first);
    const start = Math.min(Math.max((from + until - length) / 2, first), last - length);
    this.stretch = [start, start + length];
    this.tip.hidden = true;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.stage.isConnected && this.go({}, { replaces: true }), REST_MS);
    this.update();
  }

  zoom(factor, x = (GUTTER + this.width) / 2) {
    const fixed = this.scale.timeOf(Math.max(x, GUTTER));
    this.show(this.stretch.map((time) => fixed + (time - fixed) * factor));
  }

  pan(pixels) {
    this.show(this.stretch.map((time) => time + pixels * this.scale.perPixel));
  }

  pick({ track, row, cell }) {
    if (row.spans[cell] > 1) return this.show(widened([row.start[cell], row.end[cell]], 4));
    this.clicked = [track.rank, track.span, row.start[cell], row.end[cell] - row.start[cell]].join(",");
    this.go({ span: this.clicked });
  }

  pickBeside(direction) {
    const place = this.picked && placeOf(this.tracks, this.picked), cell = place?.cell + direction;
    if (cell in (place?.row.start ?? [])) this.pick({ ...place, cell });
  }

  click(x, y) {
    const { track, row, cell } = pointedAt(this.tracks, x, y + this.scroller.scrollTop, this.scale);
    this.measured = null;
    if (row) this.pick({ track, row, cell });
    else if (x < GUTTER && track?.can_fold) this.unfolded.delete(track.key) || this.unfolded.add(track.key);
    this.update();
  }

  hover(x, y) {
    const { track, row, cell } = pointedAt(this.tracks, x, y + this.scroller.scrollTop, this.scale);
    this.canvas.style.cursor = row || (x < GUTTER && track?.can_fold) ? "pointer" : "";
    this.tip.hidden = !row;
    if (!row) return;
    const name = shorten(drawnName(row.names[row.name[cell]]) || trackTitle(track), 90), time = spell("_ns", row.busy_ns[cell]);
    this.tip.textContent = row.spans[cell] > 1 ? say("control_merged", { count: row.spans[cell], name, time }) : `${time} · ${name}`;
    Object.assign(this.tip.style, { top: `${y + RULER + 16}px`, left: `${Math.max(0, Math.min(x + 12, this.width - this.tip.offsetWidth))}px` });
  }

  listen() {
    const { canvas } = this;
    canvas.onpointerdown = (event) => {
      if (event.button === 2) return;
      this.drag = { x: event.offsetX, lastX: event.offsetX, pans: event.shiftKey || event.button === 1 };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      const { drag } = this;
      this.pointer = x;
      if (!drag) return this.hover(x, y);
      drag.hasMoved ||= Math.abs(x - drag.x) > 3;
      if (drag.pans) this.pan(drag.lastX - x);
      else if (drag.hasMoved) this.measured = [Math.min(x, drag.x), Math.max(x, drag.x)].map(this.scale.timeOf);
      drag.lastX = x;
      this.paint();
    };
    canvas.onpointerup = ({ offsetX, offsetY }) => {
      if (this.drag && !this.drag.hasMoved) this.click(offsetX, offsetY);
      this.drag = null;
    };
    canvas.onpointerleave = () => { this.pointer = undefined; this.tip.hidden = true; };
    canvas.addEventListener("wheel", (event) => {
      const unit = event.deltaMode ? ROW : 1, sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (event.ctrlKey || event.metaKey) this.zoom(2 ** Math.max(-0.5, Math.min(0.5, (event.deltaY * unit) / 100)), event.offsetX);
      else if (sideways) this.pan((event.deltaX || event.deltaY) * unit);
      else return;
      event.preventDefault();
    }, { passive: false });
  }

  // Keys work while the timeline has the focus or the pointer.
  press(event) {
    const isMeant = this.stage.isConnected && (this.pointer !== undefined || document.activeElement === this.stage);
    if (!isMeant || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const step = (this.width - GUTTER) / 8, focus = this.measured ?? (this.picked && [this.picked.start, this.picked.end]);
    const action = {
      w: () => this.zoom(1 / 1.4, this.pointer), s: () => this.zoom(1.4, this.pointer), a: () => this.pan(-step), d: () => this.pan(step),
      f: () => focus && this.show(widened(focus, 0.25)), ",": () => this.pickBeside(-1), ".": () => this.pickBeside(1),
      "/": () => this.findField.select(), escape: () => { this.measured = null; this.go({ span: null }); this.paint(); },
    }[event.key.toLowerCase()];
    if (action) event.preventDefault();
    action?.();
  }
}

// Its one row has the chosen step's `rank`, `peer`, `from_ns` and `until_ns`.
CHARTS.tracks = (target, [step], figure) => {
  const timeline = new Timeline(target, step);
  window.onkeydown = (event) => timeline.press(event);
  figure.follow = () => { if (target.isConnected) timeline.follow(); };
  figure.follow();
};
