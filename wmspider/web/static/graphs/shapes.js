// The pictures of boxes. As in Unitex, x is a box's left edge and y its middle.

import { calledBy, parts } from "./content.js";
import { END, START } from "./edits.js";

const FAMILY = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const PADDING = 6;
export const PORT = 7;
const ruler = document.createElement("canvas").getContext("2d");
const shapes = new Map();

export function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

// Text of this size is as wide as the Times that Unitex draws, so boxes keep the room their author left.
export const fontOf = (points) => ({ "font-size": points * 1.2, "font-family": FAMILY });

export function shapeOf(box, points) {
  const key = `${Math.min(box.id, 2)} ${points} ${box.text}`;
  if (!shapes.has(key)) shapes.set(key, measured(box, points));
  return shapes.get(key);
}

function measured(box, points) {
  const { kind, lines, output } = box.id === END ? { kind: "end", lines: [], output: "" } : parts(box.text);
  const line = Math.round(points * 1.6);
  const shown = lines.map((text, at) => (kind === "comment" && !at ? text.slice(1) : text.replace(/^:/, "")));
  ruler.font = `${points * 1.2}px ${FAMILY}`;
  const wide = (text) => Math.ceil(ruler.measureText(text).width);
  const widest = Math.max(8, ...shown.map((text, at) => wide(text) + (calledBy(lines[at]) === null ? 0 : line)));
  const size = { end: [24, 24], empty: [14, 18] }[kind] ?? [widest + 2 * PADDING, lines.length * line + 4];
  return { kind, lines, shown, output, line, width: size[0], height: size[1], outputWidth: wide(output) * 1.1 };
}

// All that the box covers, with its output.
export function bounds(box, points) {
  const { width, height, output, outputWidth, line } = shapeOf(box, points);
  const [left, top] = [box.x - (box.id === START ? 20 : 0), box.y - height / 2];
  return { left, top, right: box.x + Math.max(width + PORT, outputWidth), bottom: top + height + (output ? line : 0) };
}

export function extent(boxes, points) {
  const all = boxes.map((box) => bounds(box, points));
  const most = (pick, side) => all.reduce((best, each) => pick(best, each[side]), all[0][side]);
  return { left: most(Math.min, "left"), top: most(Math.min, "top"), right: most(Math.max, "right"), bottom: most(Math.max, "bottom") };
}

// Versions of Unitex drew one font at different sizes. This is the largest at which the fewest boxes collide.
export function fittingFont(boxes, points) {
  const collisions = (size) => {
    const all = boxes.map((box) => bounds(box, size)).sort((a, b) => a.left - b.left);
    let count = 0;
    for (const [at, one] of all.entries()) {
      for (let next = at + 1; all[next]?.left < one.right - PORT; next++) count += all[next].top < one.bottom && one.top < all[next].bottom;
    }
    return count;
  };
  const tried = [1, 0.9, 0.8, 0.7].map((share) => [points * share, collisions(points * share)]);
  return tried.reduce((best, each) => (each[1] < best[1] ? each : best))[0];
}

function drawnLine(shape, at) {
  const top = at * shape.line - shape.height / 2 + 2;
  const text = svg("text", { x: PADDING, y: top + shape.line * 0.76 }, shape.shown[at]);
  const call = calledBy(shape.lines[at]);
  if (call === null) {
    if (shape.shown[at].startsWith("<")) text.setAttribute("class", "mask");
    return [text];
  }
  const [x, y] = [shape.width - shape.line, top + shape.line / 2];
  return [
    svg("rect", { class: "call", x: 2, y: top, width: shape.width - 4, height: shape.line, rx: 3 }),
    text,
    svg("g", { class: "open", "data-call": call },
      svg("rect", { x, y: top, width: shape.line, height: shape.line }),
      svg("path", { d: `M${x + 4} ${y + 3}l6 -6m-4.5 0h4.5v4.5` })),
  ];
}

export function drawnBox(box, points) {
  const shape = shapeOf(box, points);
  const { kind, width, height } = shape;
  const drawn = [svg("rect", { class: "halo", x: -4, y: -height / 2 - 4, width: width + 8, height: height + 8, rx: kind === "end" ? 16 : 8 })];
  if (box.id === START) drawn.push(svg("path", { class: "entry", d: "M-20 0H-1m-5 -3.5l5 3.5l-5 3.5" }));
  if (kind === "end") {
    drawn.push(svg("circle", { class: "body", cx: 12, r: 12 }), svg("rect", { class: "core", x: 7, y: -5, width: 10, height: 10, rx: 2 }));
  } else if (kind === "empty") {
    drawn.push(svg("path", { class: "body", d: "M0 -9L14 0L0 9Z" }));
  } else {
    drawn.push(svg("rect", { class: "body", y: -height / 2, width, height, rx: kind.startsWith("mark") ? 10 : 5 }));
    drawn.push(...shape.lines.flatMap((_, at) => drawnLine(shape, at)));
  }
  if (shape.output) drawn.push(svg("text", { class: "output", x: 2, y: height / 2 + shape.line * 0.85 }, shape.output));
  if (kind !== "end" && kind !== "comment") {
    drawn.push(svg("g", { class: "port" }, svg("circle", { cx: width + 5, r: 9 }), svg("circle", { cx: width + 3, r: 3 })));
  }
  drawn.push(svg("text", { class: "count", x: width, y: -height / 2 - 4 }), svg("text", { class: "read", y: -height / 2 - 6 }), svg("title"));
  return svg("g", { "data-box": box.id }, ...drawn);
}
