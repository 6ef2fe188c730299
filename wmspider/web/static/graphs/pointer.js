// The mouse, a pen and touch on the canvas.

import { addBox, joinTo } from "./building.js";
import { END, linked, moved, sourcesOf, toggled, unlinked } from "./edits.js";
import { route } from "./routes.js";
import { bounds } from "./shapes.js";

const SLACK = 4; // pixels that a click may wander
const SNAP = 6; // within so many pixels a dragged box lines up with one that it is joined to

// What lies under the pointer. An event's own target is the canvas while that has captured the pointer.
function under(event) {
  const element = document.elementFromPoint(event.clientX, event.clientY);
  const box = element?.closest("[data-box]")?.dataset.box;
  return {
    box: box === undefined ? null : Number(box),
    link: element?.closest("[data-link]")?.dataset.link.split(" ").map(Number),
    call: element?.closest("[data-call]")?.dataset.call,
    isPort: Boolean(element?.closest(".port")),
  };
}

// Each gesture may have `move` and `end`, for a drag, and `click`. They get the event and its point.
function panning(editor, first) {
  let last = first;
  return {
    move(event) {
      editor.canvas.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    },
    click: () => editor.select([]),
  };
}

function dragging(editor, id, from, event) {
  const { graph } = editor;
  const before = graph.boxes;
  const adds = event.shiftKey || event.ctrlKey || event.metaKey;
  const wasSelected = graph.selection.has(id);
  if (!wasSelected) editor.select(adds ? [...graph.selection, id] : [id]);
  const held = graph.box(id);
  const levels = [...held.links, ...sourcesOf(before, id)].filter((each) => !graph.selection.has(each)).map((each) => graph.box(each).y);
  return {
    move(_, to) {
      const y = held.y + to.y - from.y;
      const level = levels.find((each) => Math.abs(each - y) * graph.view.zoom < SNAP) ?? y;
      graph.boxes = moved(before, graph.selection, to.x - from.x, level - held.y);
      editor.canvas.drag();
    },
    end: () => editor.edit(graph.boxes, graph.selection, before),
    click() {
      if (wasSelected) editor.select(adds ? [...graph.selection].filter((each) => each !== id) : [id]);
    },
  };
}

function joining(editor, id) {
  const { graph, canvas } = editor;
  const sources = graph.selection.has(id) ? [...graph.selection].filter((each) => each !== END) : [id];
  return {
    move(event, to) {
      const target = graph.box(under(event).box) ?? to;
      canvas.sketch.setAttribute("d", sources.map((each) => route(graph.box(each), target, graph.font)).join(""));
    },
    end(event, to) {
      const { box } = under(event);
      if (box === null) addBox(editor, to, (boxes, added) => linked(boxes, sources, [added]));
      else editor.edit(toggled(graph.boxes, sources, box));
    },
    click: () => editor.startJoining(sources),
  };
}

function framing(editor, from, event) {
  const { graph, canvas } = editor;
  const kept = event.shiftKey ? [...graph.selection] : [];
  return {
    move(_, to) {
      const [left, right] = [from.x, to.x].sort((a, b) => a - b);
      const [top, bottom] = [from.y, to.y].sort((a, b) => a - b);
      canvas.sketch.setAttribute("d", `M${left} ${top}H${right}V${bottom}H${left}Z`);
      const touches = (each) => each.left < right && each.right > left && each.top < bottom && each.bottom > top;
      editor.select([...kept, ...graph.boxes.filter((box) => touches(bounds(box, graph.font))).map((box) => box.id)]);
    },
    click() {
      const sources = [...graph.selection];
      if (event.ctrlKey || event.metaKey) addBox(editor, from, (boxes, added) => linked(boxes, sources, [added]));
      else editor.select([], under(event).link);
    },
  };
}

function gestureFor(editor, event, isSpaceDown) {
  const { box, call, isPort } = under(event);
  const point = editor.canvas.pointOf(event);
  if (event.button || isSpaceDown) return { move: panning(editor, event).move };
  if (editor.joining) return { click: () => joinTo(editor, box) };
  if (call !== undefined) return { click: () => editor.openCall(call) };
  if (isPort) return joining(editor, box);
  if (box !== null) return dragging(editor, box, point, event);
  return event.pointerType === "touch" ? panning(editor, event) : framing(editor, point, event);
}

export function watchPointer(editor) {
  const { canvas } = editor;
  const { element } = canvas;
  let [gesture, first, isDrag, isSpaceDown] = [null, null, false, false];
  for (const type of ["keydown", "keyup", "blur"]) {
    element.addEventListener(type, (event) => {
      if (event.key === " " || type === "blur") isSpaceDown = type === "keydown";
    });
  }
  element.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary) return;
    element.focus({ preventScroll: true });
    event.preventDefault();
    [gesture, first, isDrag] = [gestureFor(editor, event, isSpaceDown), event, false];
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!gesture || !event.isPrimary) return;
    isDrag ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > SLACK;
    if (isDrag) gesture.move?.(event, canvas.pointOf(event));
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => {
      if (!event.isPrimary) return;
      canvas.sketch.removeAttribute("d");
      gesture?.[isDrag ? "end" : "click"]?.(event, canvas.pointOf(event));
      gesture = null;
    });
  }
  element.addEventListener("dblclick", (event) => {
    const { box, link, call } = under(event);
    if (call !== undefined) return;
    if (box !== null) return editor.entry.open(box);
    const splice = (boxes, id) => linked(linked(unlinked(boxes, [link[0]], [link[1]]), [link[0]], [id]), [id], [link[1]]);
    addBox(editor, canvas.pointOf(event), link && splice);
  });
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const unit = event.deltaMode ? 20 : 1;
    if (event.ctrlKey || event.metaKey) canvas.zoom(2 ** (-Math.max(-30, Math.min(30, event.deltaY * unit)) / 100), canvas.pointOf(event));
    else canvas.pan(-event.deltaX * unit, -event.deltaY * unit);
  }, { passive: false });
}
