// Typing in a box: an alternative on each line, an output, and masks completed from the dictionaries.

import { clearOfEnd } from "./building.js";
import { joined, parts } from "./content.js";
import { END, changed } from "./edits.js";
import { byId, html, post } from "./page.js";
import { bounds } from "./shapes.js";

const OPEN_MASK = /(?<![<\\])<!?([^<>\n]*)$/;
const OPEN_CALL = /(?:^|\n|\+):([^+\n<>]*)$/;
const PAUSE = 120; // milliseconds without a key before the server is asked

export class Entry {
  constructor(editor) {
    this.editor = editor;
    [this.panel, this.lines, this.output, this.list] = ["entry", "entry-lines", "entry-output", "entry-choices"].map(byId);
    this.panel.addEventListener("keydown", (event) => this.#key(event));
    this.panel.addEventListener("focusout", (event) => {
      if (document.hasFocus() && !this.panel.contains(event.relatedTarget)) this.#close(true);
    });
    this.list.addEventListener("pointerdown", (event) => event.preventDefault());
    this.lines.addEventListener("input", () => {
      this.#offer([]);
      this.waiting = setTimeout(() => this.#complete(), PAUSE);
    });
    editor.canvas.element.addEventListener("look", () => this.#place());
  }

  // `before` are the boxes as they were without a new one.
  open(id, before = null) {
    const { graph, canvas } = this.editor;
    if (id === END) return;
    const { lines, output } = parts(graph.box(id).text);
    Object.assign(this, { id, before, shown: [lines.join("\n"), output] });
    [this.lines.value, this.output.value] = this.shown;
    this.editor.select([id]);
    this.panel.hidden = false;
    canvas.reveal(graph.box(id));
    this.lines.focus({ preventScroll: true });
    this.lines.setSelectionRange(this.shown[0] === "<E>" ? 0 : this.shown[0].length, this.shown[0].length);
  }

  // The graph then has a box with no text yet.
  get isAdding() {
    return !this.panel.hidden && Boolean(this.before);
  }

  #place() {
    if (this.panel.hidden) return;
    const { graph, canvas } = this.editor;
    const { left, top } = bounds(graph.box(this.id), graph.font);
    const { x, y, zoom } = graph.view;
    const within = (at, room) => `${Math.max(4, Math.min(at - 8, room - 4))}px`;
    this.panel.style.left = within(x + left * zoom, canvas.element.clientWidth - this.panel.offsetWidth);
    this.panel.style.top = within(y + top * zoom, canvas.element.clientHeight - this.panel.offsetHeight);
  }

  #close(keeps) {
    if (this.panel.hidden) return;
    const { editor, id, before } = this;
    const { graph } = editor;
    const text = joined(this.lines.value.split("\n"), this.output.value);
    this.panel.hidden = true;
    this.#offer([]);
    if (keeps && (text || !before) && (this.lines.value !== this.shown[0] || this.output.value !== this.shown[1])) {
      const boxes = changed(graph.boxes, [id], () => ({ text: text || "<E>" }));
      editor.edit(clearOfEnd(boxes, id, graph.font), [id], before ?? graph.boxes);
    } else if (before) {
      graph.boxes = before;
      graph.select([]);
      editor.refresh();
    }
  }

  #key(event) {
    if (event.isComposing) return;
    const choices = [...this.list.children];
    const at = choices.findIndex((each) => each.ariaSelected === "true");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (choices.length && step) this.#point(choices.at((Math.max(at, step < 0 ? 0 : -1) + step) % choices.length));
    else if (choices.length && (event.key === "Tab" || (event.key === "Enter" && at >= 0))) choices[Math.max(at, 0)].click();
    else if (choices.length && event.key === "Escape") this.#offer([]);
    else if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
      this.#close(event.key === "Enter");
      this.editor.canvas.element.focus({ preventScroll: true });
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #point(choice) {
    for (const each of this.list.children) each.ariaSelected = each === choice;
    this.lines.setAttribute("aria-activedescendant", choice.id);
    choice.scrollIntoView({ block: "nearest" });
  }

  async #complete() {
    const { value, selectionStart } = this.lines;
    const [mask, call] = [OPEN_MASK, OPEN_CALL].map((pattern) => value.slice(0, selectionStart).match(pattern)?.[1]);
    if (mask === undefined && call === undefined) return;
    const asked = mask === undefined ? post("calls", { path: this.editor.graph.path, typed: call }) : post("masks", { ...this.editor.trial.setting, typed: mask });
    const choices = await asked.catch(() => []);
    if (this.lines.value !== value || this.panel.hidden) return;
    const closing = mask === undefined || value[selectionStart] === ">" ? "" : ">";
    this.#offer(choices, (text) => this.lines.setRangeText(text + closing, selectionStart - (mask ?? call).length, selectionStart, "end"));
  }

  #offer(choices, take) {
    clearTimeout(this.waiting);
    const item = ([text, note], at) =>
      html("li", { id: `choice-${at}`, role: "option", onclick: () => (take(text), this.#offer([])) }, html("code", {}, text), html("span", {}, note));
    this.list.replaceChildren(...choices.map(item));
    this.lines.removeAttribute("aria-activedescendant");
  }
}
