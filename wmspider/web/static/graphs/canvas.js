// Shows a graph. Only the boxes and links that an edit replaced are drawn again.

import { END, useful } from "./edits.js";
import { route } from "./routes.js";
import { bounds, drawnBox, extent, fontOf, shapeOf, svg } from "./shapes.js";

const MARGIN = 36;
const ZOOMS = [0.05, 4];
const LARGEST_FIT = 1.4;
const MOST_AVOIDED = 1000; // boxes that links go around

function set(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

export class Canvas {
  constructor(element) {
    this.element = element;
    this.linkLayer = svg("g");
    this.boxLayer = svg("g");
    this.sketch = svg("path", { class: "sketch" });
    this.world = svg("g", {}, this.linkLayer, this.boxLayer, this.sketch);
    element.append(this.world);
    // What is being dragged is lifted to a sheet of its own, so that the browser need not paint the rest again.
    this.lifted = svg("g");
    element.after(svg("svg", { class: "picture lifted", "aria-hidden": true }, this.lifted));
  }

  // `notes` hold, by box id: counts, faults, the words that a lit path read, and the boxes that refused.
  draw(graph, notes) {
    for (const each of [...this.lifted.children]) (each.dataset.box ? this.boxLayer : this.linkLayer).append(each);
    if (graph !== this.graph) this.#start(graph);
    const byId = new Map(graph.boxes.map((box) => [box.id, box]));
    const [live, linked] = [useful(graph.boxes), new Set()];
    if (this.avoided !== graph.boxes) {
      this.avoided = graph.boxes;
      this.obstacles = graph.boxes.length > MOST_AVOIDED ? [] : graph.boxes.filter((box) => box.links.length).map((box) => bounds(box, graph.font));
    }
    for (const box of graph.boxes) {
      for (const id of box.links) {
        const key = `${box.id} ${id}`;
        linked.add(key);
        const flags = { link: true, lit: notes.links.has(key), selected: graph.link?.join(" ") === key };
        set(this.#link(key, box, byId.get(id)), "class", classes(flags));
      }
      this.#decorate(this.#box(box), box, live, notes);
    }
    for (const [drawn, kept] of [[this.boxes, byId], [this.links, linked]]) {
      for (const [key, { element }] of drawn) if (!kept.has(key) && drawn.delete(key)) element.remove();
    }
  }

  // Shows where the selected boxes are now, and nothing else. Their links go straight until they are dropped.
  drag() {
    const moved = new Map(this.graph.chosen.map((box) => [box.id, box]));
    const lift = (element) => element.parentNode === this.lifted || this.lifted.append(element);
    for (const [key, { source, target }] of this.links) {
      if (moved.has(source.id) || moved.has(target.id)) lift(this.#link(key, moved.get(source.id) ?? source, moved.get(target.id) ?? target, []));
    }
    for (const box of moved.values()) lift(this.#box(box));
    for (const { name, value } of this.world.attributes) set(this.lifted, name, value);
  }

  #start(graph) {
    Object.assign(this, { graph, boxes: new Map(), links: new Map() });
    for (const layer of [this.linkLayer, this.boxLayer]) layer.replaceChildren();
    for (const [name, value] of Object.entries(fontOf(graph.font))) this.world.setAttribute(name, value);
    if (graph.view) this.look(graph.view);
    else this.fit();
  }

  #box(box) {
    let drawn = this.boxes.get(box.id);
    if (drawn?.box.text !== box.text) {
      drawn?.element.remove();
      drawn = { element: this.boxLayer.appendChild(drawnBox(box, this.graph.font)) };
      this.boxes.set(box.id, drawn);
    }
    if (drawn.box !== box) set(drawn.element, "transform", `translate(${box.x} ${box.y})`);
    drawn.box = box;
    return drawn.element;
  }

  #link(key, source, target, obstacles = this.obstacles) {
    if (!this.links.has(key)) {
      this.links.set(key, { element: this.linkLayer.appendChild(svg("g", { "data-link": key }, svg("path", { class: "grip" }), svg("path"))) });
    }
    const drawn = this.links.get(key);
    if (drawn.source !== source || drawn.target !== target || drawn.obstacles !== obstacles) {
      const way = route(source, target, this.graph.font, obstacles);
      for (const path of drawn.element.children) set(path, "d", way);
      Object.assign(drawn, { source, target, obstacles });
    }
    return drawn.element;
  }

  #decorate(element, box, live, notes) {
    const { graph } = this;
    const faults = notes.faults.get(box.id) ?? [];
    const { kind } = shapeOf(box, graph.font);
    const flags = {
      [`box ${kind}`]: true,
      idle: box.id > END && !live.has(box.id),
      selected: graph.selection.has(box.id),
      cursor: graph.cursor === box.id,
      lit: notes.read.has(box.id),
      refused: notes.refused.has(box.id),
      fault: faults.some((fault) => fault.grave),
      doubt: faults.length,
    };
    set(element, "class", classes(flags));
    const title = element.lastChild;
    const isCounted = notes.counts && box.id > END && live.has(box.id) && kind === "plain" && !flags.lit;
    write(title, faults.map((fault) => fault.text).join("\n"));
    write(title.previousSibling, notes.read.get(box.id) ?? "");
    write(title.previousSibling.previousSibling, isCounted ? `${notes.counts.get(box.id) ?? 0}×` : "");
  }

  look(view) {
    this.graph.view = view;
    this.world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.zoom})`);
    this.element.dispatchEvent(new Event("look"));
  }

  fit() {
    const { left, top, right, bottom } = extent(this.graph.boxes, this.graph.font);
    const { width, height } = this.element.getBoundingClientRect();
    const zoom = Math.min(LARGEST_FIT, (width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top));
    this.look({ zoom, x: (width - (left + right) * zoom) / 2, y: (height - (top + bottom) * zoom) / 2 });
  }

  pan(dx, dy) {
    const { x, y, zoom } = this.graph.view;
    this.look({ x: x + dx, y: y + dy, zoom });
  }

  // The point `about` stays where it is on the screen.
  zoom(factor, about = this.middle) {
    const old = this.graph.view;
    const zoom = Math.min(Math.max(old.zoom * factor, Math.min(ZOOMS[0], old.zoom)), ZOOMS[1]);
    this.look({ zoom, x: old.x + about.x * (old.zoom - zoom), y: old.y + about.y * (old.zoom - zoom) });
  }

  get middle() {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return this.pointOf({ clientX: left + width / 2, clientY: top + height / 2 });
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    const { x, y, zoom } = this.graph.view;
    return { x: (clientX - left - x) / zoom, y: (clientY - top - y) / zoom };
  }

  reveal(box) {
    const { left, top, right, bottom } = bounds(box, this.graph.font);
    const { width, height } = this.element.getBoundingClientRect();
    const { x, y, zoom } = this.graph.view;
    const shift = (from, to, size) => Math.max(MARGIN - from, Math.min(0, size - MARGIN - to));
    this.pan(shift(x + left * zoom, x + right * zoom, width), shift(y + top * zoom, y + bottom * zoom, height));
  }
}
