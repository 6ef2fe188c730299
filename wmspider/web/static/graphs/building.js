// The edits that add boxes, and so must find room for them.

import { END, START, border, changed, copies, inner, linked, moved, newBox, sourcesOf, toggled, unlinked, without } from "./edits.js";
import { askName, say, texts } from "./page.js";
import { bounds, extent, shapeOf } from "./shapes.js";

const GAP = 48;
const NEW_WIDTH = 90;

// Adds a box and asks for its text. `join` gives it its links. Nothing stays if no text is typed.
export function addBox(editor, { x, y }, join, text = "") {
  const { graph } = editor;
  const [before, box] = [graph.boxes, newBox(text, x, y)];
  graph.boxes = join?.([...before, box], box.id) ?? [...before, box];
  editor.entry.open(box.id, before);
}

// The first place at or under this one that no box covers.
export function freePlace(graph, x, y) {
  const taken = graph.boxes.slice(END + 1).map((box) => bounds(box, graph.font));
  const inWay = () => taken.find((each) => each.left < x + NEW_WIDTH && each.right > x && each.top < y + 24 && each.bottom > y - 24);
  for (let other = inWay(); other; other = inWay()) y = other.bottom + GAP;
  return { x, y };
}

export function addNext(editor) {
  const { graph } = editor;
  const sources = graph.selection.size ? graph.chosen : [graph.box(graph.cursor)];
  const { top, right, bottom } = extent(sources, graph.font);
  const place = freePlace(graph, right + GAP, sources.length > 1 ? (top + bottom) / 2 : sources[0].y);
  addBox(editor, place, (boxes, id) => linked(boxes, sources.map((box) => box.id), [id]));
}

export function addAlternative(editor) {
  const { graph } = editor;
  const model = graph.box(graph.cursor);
  if (model.id <= END) return say(texts.select);
  const join = (boxes, id) => linked(linked(boxes, sourcesOf(boxes, model.id), [id]), [id], model.links);
  addBox(editor, freePlace(graph, model.x, model.y), join);
}

// Moves the end out of the way of a box that has grown into it.
export function clearOfEnd(boxes, id, points) {
  const [box, end] = [boxes.find((each) => each.id === id), boxes[END]].map((each) => bounds(each, points));
  const covers = box.left < end.right && box.right + GAP > end.left && box.top < end.bottom && box.bottom > end.top;
  return covers ? moved(boxes, [END], box.right + 2 * GAP - end.left, 0) : boxes;
}

export function joinTo(editor, target) {
  const sources = editor.joining;
  editor.startJoining(null);
  if (target !== null) editor.edit(toggled(editor.graph.boxes, sources, target), [target]);
}

function selectedPart(graph) {
  const ids = inner(graph.selection);
  const ways = ids.size ? border(graph.boxes, ids) : null;
  if (!ways) return say(ids.size ? texts.tangled : texts.select);
  const boxes = graph.boxes.filter((box) => ids.has(box.id));
  const level = (some) => some.reduce((sum, id) => sum + graph.box(id).y, 0) / some.length || boxes[0].y;
  return { ...ways, ...extent(boxes, graph.font), ids, boxes, entry: level(ways.first), exit: level(ways.last) };
}

// Puts the selection between two marks, such as $[ and $]. What lies further right makes room.
export async function surround(editor, opening, closing) {
  const { graph } = editor;
  const part = selectedPart(graph);
  const name = part && (opening.includes("NAME") ? await askName("variable") : "NAME");
  if (!name) return;
  const open = newBox(opening.replace("NAME", name), part.left, part.entry, part.first);
  const room = shapeOf(open, graph.font).width + GAP / 2 + 8;
  const beyond = graph.boxes.filter((box) => !part.ids.has(box.id) && box.x >= part.right).map((box) => box.id);
  let boxes = moved(moved(graph.boxes, part.ids, room, 0), beyond, closing ? 2 * room : room, 0);
  boxes = [...linked(unlinked(boxes, part.before, part.first), part.before, [open.id]), open];
  if (closing) {
    const close = newBox(closing.replace("NAME", name), part.right + room + GAP / 2, part.exit, part.after);
    boxes = [...linked(unlinked(boxes, part.last, part.after), part.last, [close.id]), close];
  }
  editor.edit(boxes, [...part.ids, ...boxes.slice(graph.boxes.length).map((box) => box.id)]);
}

// Moves the selection to a new graph, and leaves a call in its place.
export async function makeSubgraph(editor) {
  const { graph } = editor;
  const part = selectedPart(graph);
  const name = part && (await askName("graph"));
  if (!name) return;
  const called = await editor.load(graph.path, name);
  if (called.digest || called.boxes.length > 2) return say(texts.taken.replace("{name}", called.path));
  const [dx, dy] = [40 + 2 * GAP - part.left, 60 - part.top];
  const made = copies(part.boxes, dx, dy);
  const renamed = (ids) => ids.map((id) => made[part.boxes.findIndex((box) => box.id === id)].id);
  let boxes = changed(called.boxes, [START], () => ({ y: Math.round(part.entry + dy), links: renamed(part.first) }));
  boxes = changed(boxes, [END], () => ({ x: Math.round(part.right + dx + 2 * GAP), y: Math.round(part.exit + dy) }));
  called.edit(linked([...boxes, ...made], renamed(part.last), [END]));
  const call = newBox(`:${name}`, part.left, part.entry, part.after);
  editor.graphs.set(called.path, called);
  editor.edit(without(linked([...graph.boxes, call], part.before, [call.id]), part.ids), [call.id]);
}
