// Every command, by the name that its button has in `data-command`. The button's `data-keys` are its keys.

import { addAlternative, addBox, addNext, freePlace, joinTo, makeSubgraph, surround } from "./building.js";
import { calledBy, parts } from "./content.js";
import { END, changed, copies, inner, moved, toFile, toggled, unlinked, without } from "./edits.js";
import { exportPicture, makeJob, restore, save, saveAs } from "./files.js";
import { ask, post, root, say, texts } from "./page.js";
import { extent, shapeOf } from "./shapes.js";

const CLIPBOARD = "graph-clipboard"; // in localStorage, so that boxes can be pasted in another window
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE = 10;

const sourcesIn = (graph) => (graph.selection.size ? [...graph.selection] : [graph.cursor]);

function copy({ graph }) {
  const boxes = graph.chosen.filter((box) => box.id > END);
  if (boxes.length) localStorage.setItem(CLIPBOARD, JSON.stringify(boxes));
}

function paste(editor) {
  const { graph, canvas } = editor;
  const boxes = JSON.parse(localStorage.getItem(CLIPBOARD) ?? "[]");
  if (!boxes.length) return;
  const { left, top } = extent(boxes, graph.font);
  const place = freePlace(graph, left, top);
  const made = copies(boxes, 0, place.y - top);
  editor.edit([...graph.boxes, ...made], made.map((box) => box.id));
  canvas.reveal(made[0]);
}

function remove(editor) {
  const { boxes, link, selection } = editor.graph;
  if (link) editor.edit(unlinked(boxes, [link[0]], [link[1]]));
  else if (inner(selection).size) editor.edit(without(boxes, selection), []);
}

// `share` is 0 for the left or top edges, a half for the middles and 1 for the right or bottom edges.
function align(editor, axis, share) {
  const { graph } = editor;
  if (graph.selection.size < 2) return say(texts.selectMany);
  const offset = (box) => (axis === "x" ? share * shapeOf(box, graph.font).width : (share - 0.5) * shapeOf(box, graph.font).height);
  const edges = graph.chosen.map((box) => box[axis] + offset(box));
  const line = Math.min(...edges) * (1 - share) + Math.max(...edges) * share;
  editor.edit(changed(graph.boxes, graph.selection, (box) => ({ [axis]: Math.round(line - offset(box)) })));
}

async function tidy(editor) {
  const { graph } = editor;
  const before = graph.boxes;
  const places = await post("layout", { boxes: toFile(before) });
  if (graph !== editor.graph || graph.boxes !== before) return;
  editor.edit(before.map((box, at) => ({ ...box, x: places[at][0], y: places[at][1] })));
  editor.canvas.fit();
}

async function find(editor) {
  const { graph } = editor;
  const answer = await ask("find");
  if (!answer) return;
  const ids = graph.boxes.filter((box) => box.text.includes(answer.find)).map((box) => box.id);
  if (!ids.length) return say(texts.notFound);
  if (answer.choice === "replace") {
    editor.edit(changed(graph.boxes, ids, (box) => ({ text: box.text.split(answer.find).join(answer.replace) })));
  }
  editor.select(ids);
  editor.canvas.reveal(graph.box(graph.cursor));
}

async function openCalls(editor) {
  const { graph } = editor;
  const calls = parts(graph.box(graph.cursor).text).lines.map(calledBy).filter(Boolean);
  if (!calls.length) return say(texts.noCall);
  for (const call of calls) await editor.openCall(call, graph);
}

function turn(editor, step) {
  const all = [...editor.graphs.values()];
  editor.show(all.at((all.indexOf(editor.graph) + step) % all.length));
}

const COMMANDS = {
  save, saveAs, restore, exportPicture, makeJob, copy, paste, remove, tidy, find, openCalls, addNext, addAlternative, makeSubgraph, surround, align, turn,
  add: (editor, text) => addBox(editor, freePlace(editor.graph, editor.canvas.middle.x, editor.canvas.middle.y), null, text),
  write: (editor) => (editor.joining ? joinTo(editor, editor.graph.cursor) : editor.entry.open(editor.graph.cursor)),
  join: (editor) => (editor.joining ? joinTo(editor, editor.graph.cursor) : editor.startJoining(sourcesIn(editor.graph))),
  joinEnd: (editor) => editor.edit(toggled(editor.graph.boxes, sourcesIn(editor.graph), END)),
  cut: (editor) => (copy(editor), remove(editor)),
  selectAll: (editor) => editor.select(editor.graph.boxes.map((box) => box.id)),
  undo: (editor) => (editor.graph.undo(), editor.refresh()),
  redo: (editor) => (editor.graph.redo(), editor.refresh()),
  zoom: (editor, factor) => editor.canvas.zoom(factor),
  fit: (editor) => editor.canvas.fit(),
  enlarge: (editor) => (root.classList.toggle("enlarged"), editor.canvas.fit()),
  help: () => ask("help"),
};

// The nearest box in a direction. One straight ahead counts as nearer than one off to the side.
function neighbour(graph, [dx, dy]) {
  const from = graph.box(graph.cursor);
  const distance = (box) => {
    const [ahead, aside] = [(box.x - from.x) * dx + (box.y - from.y) * dy, (box.x - from.x) * dy + (box.y - from.y) * dx];
    const isAhead = ahead > 0 || (!ahead && !aside && (box.id - from.id) * (dx + dy) > 0);
    return isAhead ? ahead + 2 * Math.abs(aside) : Infinity;
  };
  return graph.boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best), from);
}

function arrow(editor, event) {
  const { graph } = editor;
  const [dx, dy] = ARROWS[event.key];
  if (event.altKey) editor.edit(moved(graph.boxes, sourcesIn(graph), dx * NUDGE, dy * NUDGE));
  else {
    const { id } = neighbour(graph, [dx, dy]);
    editor.select(event.shiftKey ? [...sourcesIn(graph).filter((each) => each !== id), id] : [id]);
  }
  editor.canvas.reveal(graph.box(graph.cursor));
}

// On a Cyrillic keyboard a letter key is known by its place.
function nameOf(event) {
  const isForeign = /^Key/.test(event.code) && !/^[\0-\x7f]+$/.test(event.key);
  const key = isForeign ? event.code.slice(3) : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  return (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey && /^[A-Z]$/.test(key) ? "Shift+" : "") + key;
}

export function watchCommands(editor) {
  const { element } = editor.canvas;
  const buttons = [...document.querySelectorAll("[data-command]")];
  const byKey = new Map(buttons.flatMap((button) => (button.dataset.keys?.split(" ") ?? []).map((key) => [key, button])));
  function run(button) {
    const [name, ...values] = JSON.parse(button.dataset.command);
    button.closest("details")?.removeAttribute("open");
    element.focus({ preventScroll: true });
    COMMANDS[name](editor, ...values);
  }
  for (const button of buttons) button.addEventListener("click", () => run(button));
  addEventListener("keydown", (event) => {
    const key = nameOf(event);
    if (document.querySelector("dialog[open]") || (event.target !== element && key !== "Ctrl+S")) return;
    if (event.key in ARROWS) arrow(editor, event);
    else if (key === "Escape") editor.joining ? editor.startJoining(null) : (editor.trial.unlight(), editor.select([]));
    else if (byKey.has(key) && !event.altKey) run(byKey.get(key));
    else if (key !== " ") return;
    event.preventDefault();
  });
}
