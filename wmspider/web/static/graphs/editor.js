// The graph editor: the open graphs, and the parts that show and change them. The first graph is the one tried.

import { Canvas } from "./canvas.js";
import { watchCommands } from "./commands.js";
import { END, START, toFile } from "./edits.js";
import { Entry } from "./entry.js";
import { Graph } from "./graph.js";
import { ask, byId, html, post, root, say, texts } from "./page.js";
import { watchPointer } from "./pointer.js";
import { Trial } from "./trial.js";

class Editor {
  constructor(file) {
    this.main = this.graph = new Graph(file);
    this.graphs = new Map([[file.path, this.main]]);
    this.joining = null; // the boxes that wait for one to be joined to
    this.canvas = new Canvas(byId("canvas"));
    this.entry = new Entry(this);
    this.trial = new Trial(this);
    this.canvas.element.addEventListener("look", () => (byId("zoom").textContent = `${Math.round(this.graph.view.zoom * 100)}%`));
    addEventListener("beforeunload", (event) => [...this.graphs.values()].some((graph) => graph.isChanged) && event.preventDefault());
    watchPointer(this);
    watchCommands(this);
    this.refresh();
  }

  edit(...change) {
    this.graph.edit(...change);
    this.refresh();
  }

  select(ids, link) {
    this.graph.select(ids, link);
    this.draw();
    const { id, text, links } = this.graph.box(this.graph.cursor);
    const named = (each) => ({ [START]: texts.start, [END]: texts.end })[each] ?? this.graph.box(each).text;
    byId("spoken").textContent = `${id === START ? texts.start : ""} ${id === END ? texts.end : text} → ${links.map(named).join(", ")}`;
  }

  startJoining(sources) {
    this.joining = sources;
    root.classList.toggle("joining", Boolean(sources));
    say(sources ? texts.joining : "", { isLasting: true });
  }

  show(graph) {
    this.graph = graph;
    if (this.joining) this.startJoining(null);
    this.refresh();
  }

  // The graph at `path`, or the one that a call from there names. It need not exist yet.
  async load(path, call) {
    const file = await post("open", { path, call });
    return this.graphs.get(file.path) ?? new Graph(file);
  }

  async openFile(path, { call, isShown = true } = {}) {
    const graph = (!call && this.graphs.get(path)) || (await this.load(path, call));
    this.graphs.set(graph.path, graph);
    if (isShown) this.show(graph);
    else this.draw();
    return graph;
  }

  openCall(call, caller = this.graph) {
    return this.openFile(caller.path, { call });
  }

  async #close(graph) {
    const isBlank = !graph.digest && toFile(graph.boxes).length === 2;
    if (graph.isChanged && !isBlank && !(await ask("discard", graph.path))) return;
    this.graphs.delete(graph.path);
    this.show(graph === this.graph ? this.main : this.graph);
  }

  draw() {
    const notes = new Map([...this.graphs.values()].map((graph) => [graph, this.trial.notesFor(graph)]));
    this.canvas.draw(this.graph, notes.get(this.graph));
    byId("first-steps").hidden = this.graph.boxes.length > 2;
    const states = [...notes].map(([graph, { faults, read, refused }]) => [
      graph.path,
      [graph === this.graph && "shown", this.changed?.has(graph) && "changed", [...faults.values()].flat().some((fault) => fault.grave) && "troubled", (read.size || refused.size) && "lit"].filter(Boolean).join(" "),
    ]);
    if (`${states}` !== this.tabs) byId("open-graphs").replaceChildren(...states.map(([path, state]) => this.#tab(this.graphs.get(path), state)));
    this.tabs = `${states}`;
  }

  #tab(graph, className) {
    const choose = () => (this.show(graph), this.canvas.element.focus());
    const close = html("button", { className: "close", ariaLabel: `${texts.close} ${graph.name}`, onclick: () => this.#close(graph) }, "×");
    const name = html("button", { title: graph.path, ariaCurrent: graph === this.graph, onclick: choose }, graph.name);
    return html("li", { className }, name, graph !== this.main && close);
  }

  // After anything that may have changed a graph, or which one is shown.
  refresh() {
    const { users, past, future } = this.graph;
    this.changed = new Set([...this.graphs.values()].filter((graph) => graph.isChanged));
    this.draw();
    byId("undo").disabled = !past.length;
    byId("redo").disabled = !future.length;
    byId("save").textContent = this.changed.size ? texts.save : texts.saved;
    byId("save").classList.toggle("primary", this.changed.size > 0);
    const named = users.map(({ label, url }) => html(url ? "a" : "span", url ? { href: url } : {}, label));
    byId("users").replaceChildren(users.length ? texts.usedBy : texts.unused, ...named.flatMap((each, at) => [at ? ", " : " ", each]));
    this.trial.follow();
  }
}

const editor = new Editor(JSON.parse(root.dataset.file));
const named = new URLSearchParams(location.search).get("box");
if (named) editor.trial.goTo(editor.main.path, Number(named));
editor.canvas.element.focus({ preventScroll: true });
