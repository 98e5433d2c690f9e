// Draws the timeline's tracks and ruler on canvases, and knows what lies under a point.

const GUTTER = 168, ROW = 17, HEADING = 22, RULER = 22, TRACK_GAP = 3;
const SPAN_COLOURS = ["#8dbbe4", "#86d0b8", "#e3b0cf", "#b9b0ea", "#a5d58c", "#8fd3de", "#dcc79c", "#a9b9f0"];
const TRACK_COLOURS = { step: "#c9d0da", path: "#f08a5d", communication: "#f0bd55", idle: "#b4bcc8" };
const drawnName = (name) => name.split("\t")[0];
const hashOf = (text) => [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 7);
const trackTitle = (track) => `${page.words[`value_track_${track.kind}`]} ${track.which}`.trim();

// Gives each track its `top`, and returns the height of all.
function layOut(tracks) {
  let top = 0;
  tracks.forEach((track, place) => {
    track.isFirst = track.rank !== tracks[place - 1]?.rank;
    track.top = top += track.isFirst ? HEADING : 0;
    top += track.rows.length * ROW + TRACK_GAP;
  });
  return top;
}

function cleared(canvas, width, height) {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: `11px ${FONT}`, textBaseline: "middle" });
}

// Between times and pixels, for a stretch of time across a width.
function scaleOf([from, until], width) {
  const perPixel = (until - from) / (width - GUTTER);
  return { perPixel, xOf: (time) => GUTTER + (time - from) / perPixel, timeOf: (x) => from + (x - GUTTER) * perPixel };
}

function box(pen, colour, ...place) {
  pen.fillStyle = colour;
  pen.fillRect(...place);
}

function write(pen, colour, text, x, y, room = Infinity) {
  const width = pen.measureText(text).width, letters = Math.floor((text.length * room) / width) - 2;
  pen.fillStyle = colour;
  if (width <= room) pen.fillText(text, x, y);
  else if (letters > 1) pen.fillText(`${text.slice(0, letters)}…`, x, y, room);
}

function paintRuler(canvas, stretch, width, measured) {
  const pen = cleared(canvas, width, RULER), { xOf, perPixel } = scaleOf(stretch, width), soft = tone("soft");
  const rough = Math.max(90 * perPixel, 1), power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), first = Math.ceil(stretch[0] / gap) * gap;
  // Where their own times would take more than three digits, ticks count from the first.
  const origin = Math.abs(stretch[1]) < 1000 * power ? 0 : first;
  const { scale, name } = unitOf("_ns", origin), digits = Math.max(0, Math.round(Math.log10(scale / power)));
  if (origin) write(pen, soft, `${(origin / scale).toFixed(digits)} ${name} +`, 8, RULER / 2);
  for (let time = first; time < stretch[1]; time += gap) {
    box(pen, soft, xOf(time), RULER - 14, 1, 14);
    write(pen, soft, time === origin ? "0" : spell("_ns", time - origin), xOf(time) + 4, RULER / 2);
  }
  if (!measured) return;
  const [left, right] = measured.map((time) => Math.min(Math.max(xOf(time), GUTTER), width)), text = spell("_ns", measured[1] - measured[0]);
  const room = pen.measureText(text).width + 8, middle = Math.min((left + right - room) / 2, width - room);
  box(pen, tone("accent"), left, 0, right - left, RULER);
  box(pen, tone("accent"), middle, 0, room, RULER);
  write(pen, tone("card"), text, middle + 4, RULER / 2);
}

function paintRow(pen, track, row, top, xOf, width, isSearching) {
  const labels = row.names.map((name) => (track.kind === "step" ? `${labelOf("step")} ${name}` : drawnName(name)));
  const colours = labels.map((label) => TRACK_COLOURS[track.kind] ?? SPAN_COLOURS[hashOf(label) % SPAN_COLOURS.length]);
  row.start.forEach((start, cell) => {
    const left = Math.max(xOf(start), GUTTER), right = Math.min(xOf(row.end[cell]), width), name = row.name[cell];
    if (right < left) return;
    // A cell of several spans is as pale as it is idle.
    pen.globalAlpha = isSearching ? (row.is_found[cell] ? 1 : 0.2) : Math.max(0.4, row.busy_ns[cell] / (row.end[cell] - start));
    box(pen, colours[name], left, top, Math.max(right - left - (right - left > 4 ? 0.5 : 0), 1), ROW - 1);
    if (right - left > 26) write(pen, "#14202c", labels[name], left + 3, top + ROW / 2, right - left - 6);
  });
  pen.globalAlpha = 1;
}

// Paints the part of the tracks that `scroll` and `height` leave in sight.
function paintTracks(canvas, tracks, { stretch, width, height, scroll, picked, measured, isSearching }) {
  const pen = cleared(canvas, width, height), { xOf } = scaleOf(stretch, width);
  const [ink, soft, line, paper, alarm] = ["ink", "soft", "line", "paper", "alarm"].map(tone);
  pen.translate(0, -scroll);
  for (const track of tracks) {
    const bottom = track.top + track.rows.length * ROW;
    if (bottom < scroll || track.top - HEADING > scroll + height) continue;
    const fold = !track.can_fold ? "" : track.hidden_rows ? "▸ " : "▾ ";
    write(pen, track.kind === "path" ? alarm : ink, fold + trackTitle(track), 14, track.top + ROW / 2, GUTTER - 18);
    if (track.hidden_rows) write(pen, soft, say("control_more_rows", { count: track.hidden_rows }), 24, track.top + 1.5 * ROW, GUTTER - 28);
    box(pen, line, 0, bottom + 1, width, 1);
    track.rows.forEach((row, depth) => paintRow(pen, track, row, track.top + depth * ROW, xOf, width, isSearching));
  }
  // A rank's heading stays in sight while its tracks do.
  pen.font = `bold 12px ${FONT}`;
  for (const { rank, top } of tracks.filter((track) => track.isFirst)) {
    const isAtFault = culprits.has(rank), title = named("rank", rank), y = Math.max(top - HEADING, scroll);
    box(pen, paper, 0, y, width, HEADING - 2);
    write(pen, isAtFault ? alarm : ink, isAtFault ? say("control_culprit", { rank: title }) : title, 8, y + HEADING / 2);
  }
  const shade = ([from, until], alpha) => {
    const left = Math.max(xOf(from), GUTTER), right = Math.min(xOf(until), width);
    pen.globalAlpha = alpha;
    if (right >= left) box(pen, tone("accent"), left, scroll, Math.max(right - left, 1), height);
    pen.globalAlpha = 1;
    return [left, right];
  };
  if (measured) shade(measured, 0.18);
  if (!picked) return;
  const [left, right] = shade([picked.start, picked.end], 0.08), found = placeOf(tracks, picked);
  for (const [strokeStyle, lineWidth] of found && right >= left ? [[ink, 4], [tone("card"), 1.5]] : []) {
    Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(left, found.top, Math.max(right - left, 1), ROW - 1);
  }
}

// The track, row and cell that hold a span.
function placeOf(tracks, span) {
  const places = tracks.filter((track) => track.rank === span.rank && track.span === span.kind).flatMap((track) =>
    track.rows.map((row, depth) => ({
      track, row, top: track.top + depth * ROW,
      cell: row.start.findIndex((start, cell) => (row.spans[cell] > 1 ? start <= span.start && span.end <= row.end[cell] : start === span.start && row.end[cell] === span.end)),
    }))).filter(({ cell }) => cell >= 0);
  return places.find(({ row, cell }) => row.spans[cell] === 1) ?? places[0];
}

// What lies at a point of all the tracks. A cell may be missed by two pixels.
function pointedAt(tracks, x, y, { timeOf, perPixel }) {
  const track = tracks.find(({ top, rows }) => y >= top && y < top + rows.length * ROW);
  if (!track || x < GUTTER) return { track };
  const row = track.rows[Math.floor((y - track.top) / ROW)], time = timeOf(x);
  const misses = row.start.map((start, cell) => Math.max(start - time, time - row.end[cell], 0)), least = lowest(misses);
  return least <= 2 * perPixel ? { track, row, cell: misses.indexOf(least) } : { track };
}
