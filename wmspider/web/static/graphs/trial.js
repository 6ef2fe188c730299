// The panel under the canvas: the concordance that follows each edit, the faults, and "Why not?".

import { toFile } from "./edits.js";
import { Refusal, byId, html, post, say, texts } from "./page.js";

const PAUSE = 150; // milliseconds without an edit before the server is asked
const SHOWN = 100; // lines at a time

const isAfter = (one, other) => (one[0] - other[0] || one[1] - other[1]) > 0;

export class Trial {
  constructor(editor) {
    Object.assign(this, { editor, result: null, lit: null, changes: new Map(), numbering: new Map() });
    this.form = byId("trial-form");
    const [fields, memory] = [this.form.elements, `graph-text ${editor.main.path}`];
    fields.text.value ||= sessionStorage.getItem(memory) ?? "";
    for (const element of [this.form, byId("why-text")]) element.addEventListener("input", () => this.follow());
    this.form.addEventListener("change", () => sessionStorage.setItem(memory, fields.text.value));
    byId("results").addEventListener("change", () => this.follow());
    byId("why-answer").addEventListener("click", (event) => this.#act(event));
    byId("why-answer").addEventListener("focusin", (event) => this.#choose(event.target.closest("[data-way]")));
  }

  get language() {
    return this.form.elements.reading.selectedOptions[0].dataset.language;
  }

  get setting() {
    const { reading, source, text, job, articles, opened } = Object.fromEntries(new FormData(this.form));
    return { reading, ...(source === "text" ? { text } : { job, articles: Number(articles), opened: Number(opened) }) };
  }

  // Asks the server again if anything but the boxes' places has changed. One question is out at a time.
  follow() {
    clearTimeout(this.waiting);
    this.waiting = setTimeout(() => this.isBusy || this.#ask(), PAUSE);
  }

  async #ask() {
    if (this.editor.entry.isAdding) return;
    const isDraft = (graph) => graph === this.editor.main || !graph.digest || graph.past.length || graph.future.length;
    const graphs = [...this.editor.graphs.values()].filter(isDraft);
    const files = graphs.map(({ path, boxes }) => ({ path, boxes: toFile(boxes).map(({ text, links }) => ({ text, links })) }));
    const why = byId("results").querySelector("[name=shown]:checked").value === "why" ? byId("why-text").value : "";
    const question = { ...this.setting, files, why };
    const [asked, setting] = [JSON.stringify(question), JSON.stringify(this.setting)];
    // A quick answer comes first. If it ran out of time and no edit has followed, the full one is asked for.
    const quick = asked !== this.asked;
    if (!quick && !this.result?.goes_on) return;
    const numbering = new Map(graphs.map(({ path, boxes }) => [path, boxes.map((box) => box.id)]));
    this.asked = asked;
    this.isBusy = byId("results").ariaBusy = true;
    try {
      const result = await post("trial", { ...question, quick });
      this.numbering = numbering;
      this.#show(result, setting, JSON.stringify(files));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#show({ faults: [{ text: error.message, grave: true }] });
    } finally {
      this.isBusy = byId("results").ariaBusy = false;
    }
    this.#ask();
  }

  #show(result, setting, drawing) {
    this.result = result;
    this.lit = result.lines?.find((line) => line.key === this.chosen)?.way;
    byId("faults").replaceChildren(...result.faults.map((fault) => this.#fault(fault)));
    byId("results").classList.toggle("stale", !result.lines);
    if (result.lines) {
      if (setting !== this.last?.setting) this.before = null;
      else if (drawing !== this.last.drawing) this.before = this.last;
      this.changes = this.before ? this.#compare(this.before, result) : new Map();
      this.last = { ...result, setting, drawing };
      this.#list();
      byId("why-answer").innerHTML = result.why; // the server's own template
    }
    this.editor.draw();
    if (result.why) this.#choose(byId("why-answer").querySelector("[data-way]"));
  }

  // A search that stopped early says how far it came, and nothing beyond that counts as gained or lost.
  #compare(old, result) {
    const only = (these, others) => {
      const keys = new Set(others.lines.map((line) => line.key));
      return these.lines.filter((line) => !keys.has(line.key) && !(others.reached && isAfter(line.place, others.reached)));
    };
    const marked = (lines, change) => lines.map((line) => [line.key, { ...line, change }]);
    return new Map([...marked(only(result, old), "gained"), ...marked(only(old, result), "lost")]);
  }

  #list(most = SHOWN) {
    const { lines, summary } = this.last;
    const now = new Map(lines.map((line) => [line.key, line]));
    const changes = [...this.changes.values()].map((line) => ({ ...(now.get(line.key) ?? line), change: line.change }));
    const all = [...changes, ...lines.filter((line) => !this.changes.has(line.key))];
    const badge = (change) => {
      const count = changes.filter((line) => line.change === change).length;
      return count ? html("span", { className: change }, texts[change].replace("{n}", count)) : "";
    };
    byId("summary").replaceChildren(summary, " ", badge("gained"), " ", badge("lost"));
    const more = html("li", { className: "more" }, html("button", { className: "small", onclick: () => this.#list(most + 5 * SHOWN) }, texts.more));
    byId("matches").replaceChildren(...all.slice(0, most).map((line) => this.#line(line)), all.length > most ? more : "");
  }

  #line(line) {
    const kwic = html("span", { className: "kwic" },
      html("span", { className: "left" }, html("span", {}, line.left)),
      html("span", { className: "rest" }, html("mark", {}, line.match), line.output !== line.match && line.output && html("code", {}, line.output), line.right));
    const button = html("button", { className: `match ${line.change ?? ""}`, title: line.change === "lost" ? texts.why : line.title }, kwic);
    if (line.key === this.chosen && line.way) button.ariaCurrent = "true";
    // The server traces matches for a limited time. A later one is explained by itself.
    const isExplained = line.change === "lost" || !line.way;
    button.onclick = () => (isExplained ? this.#explain(line.left + line.match + line.right) : this.#light(button, line.way, line.key));
    return html("li", {}, button);
  }

  #explain(sentence) {
    byId("why-text").value = sentence;
    byId("results").querySelector("[value=why]").click();
  }

  // A link to a box, or the button that adds a word to the dictionary.
  async #act(event) {
    const { path, box } = event.target.dataset;
    if (path) {
      event.preventDefault();
      this.goTo(path, Number(box));
    } else if (event.target.name === "add") {
      say((await post("entry", { ...this.setting, typed: event.target.previousElementSibling.value })).notice);
      this.asked = null;
      this.follow();
    }
  }

  async goTo(path, number) {
    const { editor } = this;
    const box = (await editor.openFile(path)).box(this.#idOf(path, number));
    if (!box) return;
    editor.select([box.id]);
    editor.canvas.reveal(box);
    editor.canvas.element.focus({ preventScroll: true });
  }

  #fault({ path, box, text, grave }) {
    const go = () => this.goTo(path, box);
    const label = path ? html("button", { onclick: go }, html("b", {}, path.replace(/^.*\/|\.\w+$/g, "")), " ", text) : text;
    return html("li", { className: grave ? "fault" : "doubt" }, label);
  }

  #choose(element) {
    if (element) this.#light(element, JSON.parse(element.dataset.way));
  }

  // The subgraphs that the way passes are opened, so that their tabs show that they have a part in it.
  async #light(element, way, key = null) {
    this.unlight();
    element.ariaCurrent = "true";
    [this.lit, this.chosen] = [way, key];
    this.editor.draw();
    for (const path of new Set([...way.visits, ...(way.refused ?? [])].map(([path]) => path))) {
      if (!this.editor.graphs.has(path)) await this.editor.openFile(path, { isShown: false });
    }
  }

  unlight() {
    this.lit = this.chosen = null;
    for (const each of byId("results").querySelectorAll("[aria-current]")) each.ariaCurrent = null;
  }

  #idOf(path, number) {
    return this.numbering.get(path)?.[number] ?? number;
  }

  // What the canvas shows on the boxes of one graph.
  notesFor({ path }) {
    const id = (number) => this.#idOf(path, number);
    const own = (rows) => (rows ?? []).filter((row) => row[0] === path);
    const visits = own(this.lit?.visits);
    const { faults = [], counts } = this.result ?? {};
    return {
      faults: Map.groupBy(faults.filter((fault) => fault.path === path), (fault) => id(fault.box)),
      counts: counts && new Map(own(counts).map(([, box, count]) => [id(box), count])),
      read: new Map([...Map.groupBy(visits, ([, box]) => id(box))].map(([box, all]) => [box, all.map((visit) => visit[3]).filter(Boolean).join(" · ")])),
      links: new Set(visits.map(([, box, before]) => `${id(before)} ${id(box)}`)),
      refused: new Set(own(this.lit?.refused).map(([, box]) => id(box))),
    };
  }
}
