// Every page works without this script. It keeps live parts fresh and saves a few clicks.
"use strict";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone) document.cookie = `zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;

const drawn = new WeakMap();
let pressing = false;
addEventListener("pointerdown", (event) => (pressing = event.button === 0));
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (pressing = false));

async function load(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { "X-Live": "1" } });
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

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
    const page = await load(live[0].dataset.from ?? location.href).catch(() => null);
    // The login has ended, and this is the login page.
    if (page && !page.getElementById(live[0].id)) return location.reload();
    document.getElementById("offline").hidden = Boolean(page);
    for (const part of page ? live : []) if (!inUse(part)) refresh(part, page);
  }
  setTimeout(poll, live[0].dataset.live * 1000);
}
if (live.length) setTimeout(poll, live[0].dataset.live * 1000);

// Marking one mention keeps the reader's place.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("inPlace" in form.dataset)) return;
  event.preventDefault();
  const line = event.submitter.closest(".line");
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const page = await load(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  if (!page) return location.reload();
  refresh(document.getElementById("totals"), page);
  if (page.getElementById(line.id)) return refresh(line, page);
  // The filter shows only unread mentions, and this one no longer is.
  const dots = [...document.querySelectorAll(".dot")];
  dots[dots.indexOf(event.submitter) + 1]?.focus({ preventScroll: true });
  line.remove();
});

addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(event.target)) menu.open = false;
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

addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.querySelector(".primary")?.click();
});

document.querySelector("[aria-invalid]")?.focus();
