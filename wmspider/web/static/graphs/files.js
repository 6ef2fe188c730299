// Saving, earlier versions, and the picture as a file.

import { fromFile, toFile } from "./edits.js";
import { ask, askName, byId, html, post, root, say, texts } from "./page.js";
import { extent, svg } from "./shapes.js";

const MARGIN = 36;
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "font-weight", "font-style"];

// Resolves to whether the graphs, by default all that were changed, are saved.
export async function save(editor, graphs = [...editor.graphs.values()].filter((graph) => graph.isChanged)) {
  if (!graphs.length) return true;
  const sent = graphs.map((graph) => graph.boxes);
  const files = graphs.map((graph, at) => ({ path: graph.path, digest: graph.digest, boxes: toFile(sent[at]) }));
  let answer = await post("save", { files });
  if (answer.breaks) {
    if (!(await ask("broken", answer.breaks))) return false;
    answer = await post("save", { files, despite_faults: true });
  }
  if (answer.conflict) return resolve(editor, graphs, answer.conflict);
  graphs.forEach((graph, at) => graph.saved(answer.files[at], sent[at]));
  editor.refresh();
  say(answer.notice);
  return true;
}

// Neither side of a conflict is lost: theirs becomes an earlier version, and ours is one undo away.
async function resolve(editor, graphs, theirs) {
  const graph = graphs.find((each) => each.path === theirs.path);
  const answer = await ask("conflict", theirs.path);
  if (!answer) return false;
  graph.saved(theirs, fromFile(theirs.boxes));
  if (answer.choice === "mine") return save(editor, graphs);
  graph.edit(graph.stored, []);
  editor.show(graph);
  return false;
}

export async function saveAs(editor) {
  const { graph } = editor;
  const name = await askName("graph");
  if (!name) return;
  const copy = await editor.load(graph.path, name);
  if (copy.digest || editor.graphs.has(copy.path)) return say(texts.taken.replace("{name}", copy.path));
  copy.edit(graph.boxes);
  if (!(await save(editor, [copy]))) return;
  editor.graphs.set(copy.path, copy);
  editor.show(copy);
}

export async function restore(editor) {
  const { graph } = editor;
  if (!graph.versions.length) return say(texts.noVersions);
  const answer = await ask("versions", graph.versions.map(({ id, label }) => html("button", { value: id }, label)));
  if (!answer) return;
  graph.edit(fromFile(await post("version", { path: graph.path, version: answer.choice })), []);
  editor.show(graph);
  editor.canvas.fit();
}

export async function makeJob(editor) {
  if (!(await save(editor))) return;
  const form = byId("job-form");
  form.elements.language.value = editor.trial.language;
  form.submit();
}

// The file has its colours written in, those of the light theme, so that any program shows it alike.
export function exportPicture(editor) {
  const { graph, canvas } = editor;
  const { left, top, right, bottom } = extent(graph.boxes, graph.font);
  const [width, height] = [right - left + 2 * MARGIN, bottom - top + 2 * MARGIN].map(Math.ceil);
  const world = canvas.world.cloneNode(true);
  world.setAttribute("transform", `translate(${MARGIN - left} ${MARGIN - top})`);
  for (const each of world.querySelectorAll(".halo, .port, .open, .count, .read, .sketch, title, .grip")) each.remove();
  for (const each of world.querySelectorAll(".box, .link")) each.classList.remove("selected", "lit", "refused", "fault", "doubt");
  const picture = root.appendChild(svg("svg", { class: "picture exported", width, height, viewBox: `0 0 ${width} ${height}` }, world));
  for (const each of world.querySelectorAll(":not(g)")) {
    const style = getComputedStyle(each);
    for (const name of PAINT) each.setAttribute(name, style.getPropertyValue(name));
  }
  picture.remove();
  const file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  html("a", { href: URL.createObjectURL(file), download: `${graph.name}.svg` }).click();
}
