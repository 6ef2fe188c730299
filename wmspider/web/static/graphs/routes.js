// The ways of links. One that ran behind a box would seem to pass through it, so it goes around.

import { bounds, shapeOf } from "./shapes.js";

const HEAD = "m-5 -3l5 3l-5 3";
const CLEARANCE = 9;
const MOST_DETOURS = 4; // one inside another

const bendOf = (from, to) => Math.max((to.x - from.x) / 2, Math.min(Math.abs(to.y - from.y) / 2, 24));

// The height at which the curve between two points passes `x`.
function heightAt(from, to, x) {
  const bend = bendOf(from, to);
  let [low, high] = [0, 1];
  for (let round = 0; round < 8; round++) {
    const t = (low + high) / 2;
    const reached = (1 - t) ** 3 * from.x + 3 * (1 - t) * t * ((1 - t) * (from.x + bend) + t * (to.x - bend)) + t ** 3 * to.x;
    [low, high] = reached < x ? [t, high] : [low, t];
  }
  return from.y + (to.y - from.y) * low * low * (3 - 2 * low);
}

function curve(from, to, obstacles, detours) {
  const between = detours ? obstacles.filter((each) => each.left > from.x + CLEARANCE && each.right < to.x - CLEARANCE) : [];
  const [highest, lowest] = [Math.min(from.y, to.y), Math.max(from.y, to.y)];
  for (const { left, top, right, bottom } of between) {
    if (top - 3 > lowest || bottom + 3 < highest) continue;
    const heights = [heightAt(from, to, left), heightAt(from, to, right)];
    if (Math.max(...heights) < top - 3 || Math.min(...heights) > bottom + 3) continue;
    const y = heights[0] + heights[1] < top + bottom ? top - CLEARANCE : bottom + CLEARANCE;
    return `${curve(from, { x: left, y }, between, detours - 1)}H${right}${curve({ x: right, y }, to, between, detours - 1)}`;
  }
  const bend = bendOf(from, to);
  return `C${from.x + bend} ${from.y} ${to.x - bend} ${to.y} ${to.x} ${to.y}`;
}

// From a box to a box, or to a point. A link that leads back goes between the two, or else over them.
export function route(source, target, points, obstacles = []) {
  const [x, y] = [source.x + shapeOf(source, points).width + 3, source.y];
  if (target.x >= x - 3) return `M${x} ${y}${curve({ x, y }, { x: target.x - 4, y: target.y }, obstacles, MOST_DETOURS)}h4${HEAD}`;
  const [a, b] = [source, target].map((box) => ("id" in box ? bounds(box, points) : { top: box.y, bottom: box.y }));
  const gap = [Math.min(a.bottom, b.bottom), Math.max(a.top, b.top)];
  const way = gap[1] - gap[0] > 10 ? (gap[0] + gap[1]) / 2 : Math.min(a.top, b.top) - 16;
  const back = `H${target.x}C${target.x - 26} ${way} ${target.x - 26} ${target.y} ${target.x} ${target.y}`;
  return `M${x} ${y}C${x + 24} ${y} ${x + 24} ${way} ${x} ${way}${back}${HEAD}`;
}
