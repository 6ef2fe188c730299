// The queue under the keyboard. A row stays where it is when it is decided, so that nothing moves
// under the hand and a slip can be seen and undone.
const byId = (id) => document.getElementById(id);
const [desk, queue, pane, toast] = ["desk", "queue", "pane", "toast"].map(byId);
const LIVE = { headers: { "X-Live": "1" } };
const REFRESH_SECONDS = 5;
const MOST_ROWS = 200; // that one request asks about
const narrow = matchMedia("(max-width: 56rem)");

const rows = () => [...queue.querySelectorAll(".clip")];
const current = () => queue.querySelector(".clip[aria-current]");
const selected = () => rows().filter((row) => row.querySelector(":checked"));
const chosen = () => (selected().length ? selected() : [current()].filter(Boolean));

let hasDeclinedLogin = false;

// Null if the server does not answer, or the login has ended and is not renewed.
async function page(url) {
  const attempt = () => fetch(url, LIVE).catch(() => null);
  let response = await attempt();
  if (response?.redirected && loginDialog && !hasDeclinedLogin) {
    hasDeclinedLogin = !(await admitted());
    response = await attempt();
  }
  const text = response?.ok && !response.redirected ? await response.text().catch(() => null) : null;
  byId("offline").hidden = text !== null;
  return text === null ? null : new DOMParser().parseFromString(text, "text/html");
}

// The reading pane. The next clip's is fetched ahead.

let ahead = {};
let reading = Promise.resolve();
const isShown = (row) => ["id", "stamp"].every((name) => byId("reading").dataset[name] === row.dataset[name]);

function paneOf({ dataset: { id, stamp } }) {
  return ahead.id === id && ahead.stamp === stamp ? ahead : { id, stamp, page: page(`${desk.dataset.list}/${id}/pane`) };
}

async function read(row) {
  pane.ariaBusy = byId("reading").dataset.id !== row.dataset.id;
  if (!isShown(row)) {
    const fresh = (await paneOf(row).page)?.getElementById("reading");
    if (!fresh) ahead = {};
    if (!fresh || current()?.id !== row.id) return;
    if (pane.ariaBusy === "false" && byId("correct")?.open) return;
    const isOther = fresh.dataset.id !== byId("reading").dataset.id;
    pane.replaceChildren(fresh);
    pane.ariaBusy = false;
    if (isOther) pane.scrollTop = 0;
  }
  const next = rows()[rows().indexOf(current()) + 1];
  if (next) ahead = paneOf(next);
}

function showChoice() {
  const [count, label] = [selected().length, byId("chosen")];
  if (!label) return;
  label.hidden = !count;
  label.textContent = `${label.dataset.label}: ${count}`;
  desk.classList.toggle("choosing", count > 0);
  for (const button of document.querySelectorAll(".tones button")) {
    button.ariaPressed = chosen().every((row) => button.value === `tone:${row.dataset.tone}`);
  }
}

function goTo(row) {
  if (!row) return;
  current()?.removeAttribute("aria-current");
  row.ariaCurrent = "true";
  row.scrollIntoView({ block: "nearest" });
  // Enter must not press a button that was clicked three clips ago.
  if (!document.activeElement.closest(".menu[open]")) row.querySelector(".headline").focus({ preventScroll: true });
  showChoice();
  reading = read(row);
  if (rows().slice(-5).includes(row)) loadOlder();
}

const move = (by) => goTo(rows()[rows().indexOf(current()) + by]);

function select(some, on) {
  for (const box of some.flatMap((row) => row?.querySelector("input") ?? [])) box.checked = on;
  showChoice();
}

const toggle = (some) => select(some, !some.every((row) => selected().includes(row)));

// The list.

const storyOf = ({ dataset }) => [...queue.children].find((each) => each.dataset.story === dataset.story);

async function loadOlder() {
  const link = byId("older");
  if (!link || link.ariaBusy === "true") return;
  link.ariaBusy = true;
  const older = await page(link.href);
  link.ariaBusy = false;
  if (!older || !link.isConnected) return;
  for (const story of older.querySelectorAll(".story")) {
    const fresh = [...story.children].filter((row) => !byId(row.id));
    for (const row of fresh) row.removeAttribute("aria-current");
    story.replaceChildren(...fresh);
    const known = storyOf(story);
    if (known) known.append(...fresh);
    else if (fresh.length) link.before(story);
  }
  link.replaceWith(older.getElementById("older") ?? "");
}

// Moves a row whose story was split or joined.
function regroup(row) {
  const old = row.parentElement;
  if (old.dataset.story === row.dataset.story) return;
  let story = storyOf(row);
  if (!story) {
    old.after((story = old.cloneNode()));
    story.dataset.story = row.dataset.story;
  }
  story.append(row);
  if (!old.children.length) old.remove();
}

async function reloadList(id) {
  const fresh = (await page(location.href))?.getElementById("queue");
  if (!fresh?.querySelector(".clip")) return;
  if (!pane) return location.reload();
  queue.replaceChildren(...fresh.childNodes);
  goTo(byId(`clip-${id}`) ?? current());
}

// Takes in what this analyst and the others have done to the rows around the current one.
async function refresh(also = []) {
  const from = Math.max(rows().indexOf(current()) - MOST_ROWS / 2, 0);
  const ids = new Set([...also, ...rows().slice(from, from + MOST_ROWS).map((row) => row.dataset.id)]);
  const url = new URL(desk.dataset.rows, location.href);
  for (const id of [...ids].slice(0, 500)) url.searchParams.append("id", id);
  const fresh = await page(url);
  if (!fresh) return;
  for (const row of fresh.querySelectorAll(".clip")) {
    const old = byId(row.id);
    if (old) old.dataset.seen = fresh.getElementById("fresh").dataset.seen;
    if (!old || old.dataset.stamp === row.dataset.stamp) continue;
    const hadFocus = old.contains(document.activeElement);
    Object.assign(old.dataset, row.dataset);
    old.className = row.className;
    old.lastElementChild.replaceWith(row.lastElementChild);
    regroup(old);
    if (hadFocus) old.querySelector(".headline").focus({ preventScroll: true });
  }
  for (const id of ["states", "topics"]) {
    const [old, part] = [byId(id), fresh.getElementById(id)];
    if (old && old.innerHTML !== part.innerHTML) old.replaceChildren(...part.childNodes);
  }
  showChoice();
  if (current()) reading = read(current());
  const news = byId("news");
  if (news) news.hidden = Number(fresh.getElementById("fresh").dataset.last) <= Number(news.dataset.last);
}

// Commands. They are sent one at a time, in the order given, while the analyst moves on.

let pending = Promise.resolve();
let waiting = 0;
const touched = new Set();
let fading;
let troubledAt = -Infinity;
const undoable = []; // for each command given on this page, whether it changed anything

function say(message, kind) {
  toast.hidden = false;
  toast.className = `toast ${kind}`;
  toast.querySelector("span").textContent = message;
  toast.querySelector("button").hidden = Boolean(kind);
  clearTimeout(fading);
  fading = setTimeout(() => (toast.hidden = true), kind ? 12000 : 5000);
  troubledAt = kind ? performance.now() : -Infinity;
}

async function post(form, body) {
  const isUndo = body.get("do") === "undo";
  // The server would take back an earlier command, which is not the one that was meant.
  if (isUndo && undoable.pop() === false) {
    say(toast.dataset.idle, "warning");
    return { ids: [] };
  }
  const response = await postAdmitted(form.getAttribute("action"), { ...LIVE, body });
  const done = (response?.ok && (await response.json().catch(() => null))) || { message: desk.dataset.offline, kind: "error" };
  if (!isUndo) undoable.push(Boolean(done.can_undo));
  // A fast analyst's next success must not push a refusal out of sight.
  if (done.kind || isUndo || performance.now() - troubledAt > 4000) say(done.message, done.kind);
  return done;
}

function act(button) {
  const { form } = button;
  const body = new URLSearchParams(new FormData(form, button));
  const targets = chosen();
  if (form.dataset.act === "chosen") {
    body.delete("id");
    for (const row of targets) body.append("id", row.dataset.id);
    body.set("seen", Math.min(...targets.map((row) => row.dataset.seen ?? desk.dataset.seen), Number.MAX_SAFE_INTEGER));
  }
  if (button.value.startsWith("tone:") && button.ariaPressed === "true" && button.matches(":focus")) body.set("do", "tone:");
  const menu = form.closest("details");
  if (menu?.matches(".menu")) menu.open = false;
  if (button.value.startsWith("state:") || ["join", "split"].includes(button.value)) select(rows(), false);
  if ("onward" in button.dataset) {
    const isOpen = (row) => !targets.includes(row) && (row.matches(".held") || !targets[0].matches(".held"));
    goTo(rows().slice(rows().indexOf(current())).find(isOpen) ?? current());
  } else if (menu?.matches(".menu")) current()?.querySelector(".headline").focus({ preventScroll: true });
  const typed = form.elements.text?.value;
  if (typed) form.elements.text.value = "";
  waiting++;
  pending = pending.then(async () => {
    const done = await post(form, body).finally(() => waiting--);
    if (done.kind === "error") {
      if (typed) form.elements.text.value ||= typed;
      return;
    }
    if (menu?.id === "correct") menu.open = false;
    const [back] = done.ids;
    if (back && !done.ids.some((id) => byId(`clip-${id}`))) return reloadList(back);
    if (back && !waiting) goTo(rows().find((row) => done.ids.includes(Number(row.dataset.id))));
    for (const id of [...body.getAll("id"), ...done.ids]) touched.add(String(id));
    if (!waiting) await refresh([...touched]).then(() => touched.clear());
  }).catch(reportError);
}

addEventListener("submit", (event) => {
  if (!("act" in event.target.dataset) || event.defaultPrevented) return;
  event.preventDefault();
  act(event.submitter);
});

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

// On a phone the pane covers the list, and the browser's Back closes it.
function closePane() {
  desk.classList.remove("reading-now");
  current()?.scrollIntoView({ block: "center" });
}

addEventListener("popstate", closePane);

addEventListener("click", (event) => {
  const { target } = event;
  const row = target.closest(".clip");
  if (target.closest("[data-close]")) {
    if (history.state?.isReading) history.back();
    else closePane();
  } else if (target.closest("#older")) {
    event.preventDefault();
    loadOlder();
  } else if (row && target.matches("input")) {
    const [from, to] = [rows().indexOf(current()), rows().indexOf(row)].sort((a, b) => a - b);
    if (event.shiftKey) select(rows().slice(from, to + 1), target.checked);
    showChoice();
  } else if (row && !target.closest("label") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (narrow.matches) history.pushState({ isReading: true }, "");
    desk.classList.add("reading-now");
    goTo(row);
  }
});

addEventListener("toggle", ({ target }) => target.open && target.querySelector("input:not([type=hidden]), textarea")?.focus(), true);

// Keys.

function turnTopic(by) {
  const links = [...document.querySelectorAll("#topics a")];
  links.at((links.findIndex((link) => link.ariaCurrent) + by) % links.length)?.click();
}

const sweep = (by) => {
  select([current()], true);
  move(by);
  select([current()], true);
};

function nextMatch() {
  const marks = [...pane.querySelectorAll(".prose mark")];
  const last = marks.findIndex((mark) => mark.classList.contains("reached"));
  marks[last]?.classList.remove("reached");
  const mark = marks[(last + 1) % marks.length];
  mark?.classList.add("reached");
  mark?.scrollIntoView({ block: "center" });
}

const KEYS = {
  g: nextMatch,
  j: () => move(1),
  k: () => move(-1),
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  J: () => sweep(1),
  K: () => sweep(-1),
  x: () => toggle([current()]),
  s: () => toggle([...current().parentElement.children]),
  "*": () => toggle(rows().slice(0, 500)),
  " ": ({ shiftKey }) => pane.scrollBy({ top: pane.clientHeight * (shiftKey ? -0.8 : 0.8), behavior: "smooth" }),
};

// A Cyrillic layout has the same keys in the same places, and Caps Lock changes nothing.
function keyOf({ key, code, shiftKey }) {
  if (!/^\p{L}$/u.test(key)) return key;
  const letter = /[a-z]/i.test(key) ? key : ({ BracketLeft: "[", BracketRight: "]" }[code] ?? code.replace("Key", ""));
  return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
}

let isOpening = false;

async function press(key) {
  const control = () => document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (pane?.contains(control()) && pane.ariaBusy === "true") {
    // What is typed meanwhile was meant for the form, and must not be taken for commands.
    isOpening = true;
    await reading.finally(() => (isOpening = false));
    if (pane.ariaBusy === "true") return;
  }
  if (control()?.matches("summary")) {
    if (narrow.matches && byId("side")?.contains(control())) desk.classList.add("reading-now");
    control().parentElement.open = true;
    control().parentElement.querySelector("input:not([type=hidden]), textarea").focus();
  } else if (control()?.name === "do") act(control());
  else (control()?.querySelector("a") ?? control())?.click();
}

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || isOpening) return;
  if (key === "Escape") {
    if (target.closest("#correct")) byId("correct").open = false;
    else if (!target.closest(".menu")) select(rows(), false);
    return current()?.querySelector(".headline").focus({ preventScroll: true });
  }
  if (key === "Enter" && target.matches("#commands textarea") && !event.shiftKey) {
    event.preventDefault();
    return target.form.requestSubmit(target.form.querySelector(".primary"));
  }
  if (target.closest("#correct[open], .menu[open]") || (key === " " && target.matches("button, summary, input"))) return;
  if (key === "[" || key === "]") return turnTopic(key === "]" ? 1 : -1);
  if (KEYS[key] && current()) {
    event.preventDefault();
    KEYS[key](event);
  } else if (document.querySelector(`[data-key="${CSS.escape(key)}"]`)) {
    event.preventDefault();
    if (!event.repeat) press(key);
  }
});

if (desk.dataset.rows) {
  setInterval(() => {
    if (!document.hidden && !waiting) pending = pending.then(() => refresh()).catch(reportError);
  }, REFRESH_SECONDS * 1000);
}
if (current()) reading = read(current());
