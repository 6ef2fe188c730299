// An open file: its boxes, what is selected, and the way back through its edits.

import { START, fromFile, toFile } from "./edits.js";
import { fittingFont } from "./shapes.js";

const MOST_UNDONE = 500;

export class Graph {
  constructor(file) {
    this.boxes = fromFile(file.boxes);
    this.font = fittingFont(this.boxes, file.font);
    this.past = [];
    this.future = [];
    this.view = null;
    this.select([]);
    this.saved(file, this.boxes);
  }

  // `boxes` are what the file now holds. A file that does not exist yet has no digest.
  saved({ path, name, digest, users, versions }, boxes) {
    Object.assign(this, { path, name, digest, users, versions, stored: boxes });
  }

  get isChanged() {
    return !this.digest || (this.boxes !== this.stored && JSON.stringify(toFile(this.boxes)) !== JSON.stringify(toFile(this.stored)));
  }

  get chosen() {
    return this.boxes.filter((box) => this.selection.has(box.id));
  }

  box(id) {
    return this.boxes.find((box) => box.id === id);
  }

  // The cursor is the box that the arrow keys start from. `link` is a selected [source, target].
  select(ids, link = null) {
    this.selection = new Set([...ids]);
    this.cursor = [...ids].at(-1) ?? (this.box(this.cursor) ? this.cursor : START);
    this.link = link;
  }

  // `before` is where undoing leads, if the boxes were already shown half way.
  edit(boxes, selection = this.selection, before = this.boxes) {
    this.past = [...this.past.slice(-MOST_UNDONE), { boxes: before, selection: this.selection }];
    this.future = [];
    this.boxes = boxes;
    this.select(selection);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push({ boxes: this.boxes, selection: this.selection });
    const { boxes, selection } = from.pop();
    this.boxes = boxes;
    this.select([...selection].filter((id) => this.box(id)));
  }
}
