// Every page works without this script. It keeps live parts fresh and saves a few clicks.
"use strict";

// The server learns the time zone from a cookie, so the first page was drawn in the server's own.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const zoneCookie = `zone=${encodeURIComponent(zone)}`;
const isZoneKnown = () => document.cookie.split("; ").includes(zoneCookie);
if (zone) {
  const isNew = !isZoneKnown();
  document.cookie = `${zoneCookie}; path=/; max-age=31536000; samesite=lax`;
  const shown = document.getElementById("zone");
  if (isNew && isZoneKnown() && shown.dataset.zone !== zone) {
    if (document.querySelector("time, .bars")) location.reload();
    shown.textContent = shown.textContent.replace(shown.dataset.zone, zone);
  }
}

const drawn = new WeakMap();
let pressing = false;
addEventListener("pointerdown", (event) => (pressing = event.button === 0));
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (pressing = false));

// Null if the server does not answer, or is failing. A refusal is a page too.
async function load(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { "X-Live": "1" } }).catch(() => null);
  const text = response?.status < 500 ? await response.text().catch(() => null) : null;
  document.getElementById("offline").hidden = text !== null;
  return text === null ? null : new DOMParser().parseFromString(text, "text/html");
}

const send = (form, submitter) =>
  load(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form, submitter)) });

// Takes over a part's new content, keeping the focus, what is unfolded and how far it is scrolled.
function refresh(part, page) {
  const fresh = page.getElementById(part.id);
  if (!fresh || fresh.innerHTML === (drawn.get(part) ?? part.innerHTML)) return;
  drawn.set(part, fresh.innerHTML);
  const focusable = () => [...part.querySelectorAll("a, button, summary")];
  const focused = document.activeElement;
  const place = focusable().indexOf(focused);
  for (const details of part.querySelectorAll("details[id]")) {
    page.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  const scrolled = [...part.querySelectorAll("pre")].map((pre) => pre.scrollTop);
  part.className = fresh.className;
  part.replaceChildren(...fresh.childNodes);
  part.querySelectorAll("pre").forEach((pre, at) => (pre.scrollTop = scrolled[at] ?? 0));
  if (place >= 0) (document.getElementById(focused.id) ?? focusable()[place])?.focus({ preventScroll: true });
}

function inUse(part) {
  const selection = getSelection();
  return pressing || part.querySelector(".menu[open]") || (!selection.isCollapsed && selection.containsNode(part, true));
}

const live = [...document.querySelectorAll("[data-live]")];
async function poll() {
  if (!document.hidden) {
    const page = await load(live[0].dataset.from ?? location.href);
    // The login has ended, or the job is deleted.
    if (page && !page.getElementById(live[0].id)) return location.reload();
    for (const part of page ? live : []) if (!inUse(part)) refresh(part, page);
  }
  setTimeout(poll, live[0].dataset.live * 1000);
}
if (live.length) setTimeout(poll, live[0].dataset.live * 1000);

// The second half of a double click or tap sends nothing.
let lastSent = { button: null, at: 0 };
function isRepeated({ submitter, timeStamp }) {
  if (submitter && submitter === lastSent.button && timeStamp - lastSent.at < 500) return true;
  lastSent = { button: submitter, at: timeStamp };
  return false;
}

// The line stays where it is, even under "Unread only": no other moves under the finger, and a slip can be undone.
async function mark(form, dot) {
  const page = await send(form, dot);
  if (!page) return;
  if (!page.getElementById("totals")) return location.reload(); // the login has ended, and nothing was marked
  refresh(document.getElementById("totals"), page);
  const isUnread = dot.closest(".line").classList.toggle("unread", form.id === "mark-unread");
  dot.setAttribute("form", isUnread ? "mark-read" : "mark-unread");
  dot.title = dot.ariaLabel = dot.form.dataset.label;
}

// What is typed into the page's form stays.
async function prefer(form, button) {
  if (!(await send(form, button))) return;
  if (button.name === "language") {
    const redraw = document.querySelector("[data-redraw]");
    return redraw ? redraw.click() : location.reload();
  }
  document.documentElement.dataset.theme = button.value;
  for (const each of form.elements.theme) each.ariaPressed = each === button;
}

addEventListener("submit", (event) => {
  const form = event.target;
  const inPlace = { mark, prefer }[form.dataset.inPlace];
  if (isRepeated(event)) return event.preventDefault();
  if (!inPlace) return;
  event.preventDefault();
  inPlace(form, event.submitter);
});

// Brings a field out of its tab or its folded section.
function reveal(field) {
  const panel = field.closest(".panel");
  panel?.parentElement.querySelectorAll(".tabs input")[[...panel.parentElement.children].indexOf(panel) - 1].click();
  field.closest("details")?.setAttribute("open", "");
  field.focus();
}

addEventListener("click", (event) => {
  // A quick answer can put another button, such as Start for Pause, under the second click.
  if (event.detail > 1 && event.target.closest("button")?.form) return event.preventDefault();
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(event.target)) menu.open = false;
  const field = document.getElementById(event.target.closest("[data-reveal]")?.hash.slice(1));
  if (field) {
    event.preventDefault();
    reveal(field);
  }
  const line = event.target.closest("[data-line]")?.dataset.line;
  if (line) {
    event.preventDefault();
    const text = document.getElementById("text");
    const end = text.value.split("\n").slice(0, line).join("\n").length;
    text.focus();
    text.setSelectionRange(text.value.lastIndexOf("\n", end - 1) + 1, end);
  }
});

// A chosen folder can hold corpora and private files beside its graphs. Those are never sent.
addEventListener("change", ({ target }) => {
  if (!target.webkitdirectory) return;
  const endings = target.accept.split(",");
  const wanted = new DataTransfer();
  for (const file of target.files) {
    if (endings.some((ending) => file.name.toLowerCase().endsWith(ending))) wanted.items.add(file);
  }
  target.files = wanted.files;
});

addEventListener("change", ({ target }) => {
  const replacement = target.files && target.closest(".files li")?.querySelector("output");
  if (replacement) replacement.value = target.files[0]?.name ?? "";
});

addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.querySelector(".primary")?.click();
});

document.querySelector("[aria-invalid]")?.focus();
