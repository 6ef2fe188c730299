// Edits of a graph. A graph is an array of boxes {id, text, x, y, links}, in the file's order.
// Nothing is changed in place, so undoing is going back to an earlier array.

export const START = 0;
export const END = 1;
let lastId = 1e6; // a box that was read from the file has its number there

export const newBox = (text, x, y, links = []) => ({ id: ++lastId, text, x: Math.round(x), y: Math.round(y), links });
export const fromFile = (boxes) => boxes.map((box, id) => ({ ...box, id }));
export const inner = (ids) => new Set([...ids].filter((id) => id > END));
export const sourcesOf = (boxes, id) => boxes.filter((box) => box.links.includes(id)).map((box) => box.id);

export function toFile(boxes) {
  const numbers = new Map(boxes.map((box, number) => [box.id, number]));
  return boxes.map(({ text, x, y, links }) => ({ text, x, y, links: links.map((id) => numbers.get(id)) }));
}

export function changed(boxes, ids, change) {
  const wanted = new Set(ids);
  return boxes.map((box) => (wanted.has(box.id) ? { ...box, ...change(box) } : box));
}

export const moved = (boxes, ids, dx, dy) =>
  changed(boxes, ids, (box) => ({ x: Math.round(box.x + dx), y: Math.round(box.y + dy) }));

export function linked(boxes, sources, targets) {
  const from = [...sources].filter((id) => id !== END);
  return changed(boxes, from, (box) => ({ links: [...new Set([...box.links, ...targets])] }));
}

export function unlinked(boxes, sources, targets) {
  const gone = new Set(targets);
  return changed(boxes, sources, (box) => ({ links: box.links.filter((id) => !gone.has(id)) }));
}

// Joins the sources to the target or, if they all are joined to it, unjoins them.
export function toggled(boxes, sources, target) {
  const already = sourcesOf(boxes, target);
  return ([...sources].every((id) => already.includes(id)) ? unlinked : linked)(boxes, sources, [target]);
}

// The last boxes fill the gaps. All others keep their numbers, and so their lines in the file.
export function without(boxes, ids) {
  const gone = inner(ids);
  const losing = boxes.filter((box) => box.links.some((id) => gone.has(id))).map((box) => box.id);
  const all = unlinked(boxes, losing, gone);
  const count = all.length - gone.size;
  const last = all.slice(count).filter((box) => !gone.has(box.id));
  return all.slice(0, count).map((box) => (gone.has(box.id) ? last.pop() : box));
}

// New boxes like these, with only the links among them.
export function copies(boxes, dx, dy) {
  const made = new Map(boxes.map((box) => [box.id, newBox(box.text, box.x + dx, box.y + dy)]));
  const within = (links) => links.filter((id) => made.has(id)).map((id) => made.get(id).id);
  return boxes.map((box) => ({ ...made.get(box.id), links: within(box.links) }));
}

// How paths enter and leave some boxes. Null unless every way in leads to the same boxes, and every way
// out to the same boxes: only then can one box stand before them and one after, with no new path.
export function border(boxes, ids) {
  const inside = boxes.filter((box) => ids.has(box.id));
  const ways = (from, isIn) =>
    from.map((box) => [box.id, box.links.filter((id) => ids.has(id) === isIn)]).filter(([, to]) => to.length);
  const waysIn = ways(boxes.filter((box) => !ids.has(box.id)), true);
  const waysOut = ways(inside, false);
  if ([waysIn, waysOut].some((all) => new Set(all.map(([, to]) => `${to.toSorted()}`)).size > 1)) return null;
  const reached = new Set(inside.flatMap((box) => box.links.filter((id) => id !== box.id)));
  const usable = inside.filter((box) => !box.text.startsWith("/"));
  const idsOf = (some) => some.map((box) => box.id);
  return {
    before: waysIn.map(([id]) => id),
    first: waysIn[0]?.[1] ?? idsOf(usable.filter((box) => !reached.has(box.id))),
    last: waysOut.length ? waysOut.map(([id]) => id) : idsOf(usable.filter((box) => box.links.every((id) => id === box.id))),
    after: waysOut[0]?.[1] ?? [],
  };
}

// The boxes that lie on a path from the start to the end.
export function useful(boxes) {
  const sources = new Map(boxes.map((box) => [box.id, []]));
  for (const box of boxes) for (const id of box.links) sources.get(id).push(box.id);
  const reach = (first, next) => {
    const found = new Set([first]);
    for (const id of found) for (const other of next.get(id)) found.add(other);
    return found;
  };
  const ahead = reach(START, new Map(boxes.map((box) => [box.id, box.links])));
  return new Set([...reach(END, sources)].filter((id) => ahead.has(id)));
}
