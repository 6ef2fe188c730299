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

const LIVE_PART = { headers: { "X-Live": "1" } };

// Null if the server does not answer, or is failing. A refusal is a page too.
async function load(url, options = {}) {
  const response = await fetch(url, { ...options, ...LIVE_PART }).catch(() => null);
  const text = response?.status < 500 ? await response.text().catch(() => null) : null;
  document.getElementById("offline").hidden = text !== null;
  return text === null ? null : new DOMParser().parseFromString(text, "text/html");
}

const send = (form, submitter) =>
  load(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form, submitter)) });

// A login can end while a page is open. It is then asked for over the page, so that nothing typed is lost.
const loginDialog = document.getElementById("login-again");
// What is typed there is no command to the page below.
for (const type of ["keydown", "keyup", "paste", "submit"]) {
  loginDialog?.addEventListener(type, (event) => event.stopPropagation());
}

// Resolves to the answer to the login form of `page`, or to null if the user gives up.
function askLogin(page) {
  const place = loginDialog.querySelector("div");
  const fresh = page.getElementById("login");
  if (fresh) place.replaceChildren(fresh);
  else place.append(page.querySelector("main .empty p")); // a refusal, as after too many tries
  if (!loginDialog.open) loginDialog.showModal();
  [...place.querySelectorAll("input")].find((each) => each.type !== "hidden" && !each.value)?.focus();
  return new Promise((resolve) => {
    loginDialog.onclose = () => resolve(null);
    place.onsubmit = (event) => {
      event.preventDefault();
      place.onsubmit = (again) => again.preventDefault();
      resolve(send(event.target));
    };
  });
}

async function renewToken() {
  let page = await load(loginDialog.dataset.from);
  while (page && !page.getElementById("admitted")) page = await askLogin(page);
  loginDialog.close();
  loginDialog.querySelector("div").replaceChildren();
  const token = page?.getElementById("admitted").value;
  if (token) for (const field of document.getElementsByName("csrf")) field.value = token;
  else document.getElementById("offline").scrollIntoView({ block: "nearest" });
  return token;
}

// Resolves to the token that the page's forms now hold, or to nothing if none can be sent.
let renewal;
const admitted = () => (renewal ??= renewToken().finally(() => (renewal = null)));

// Sends a script's form, and sends it again after a new login. Null if the server does not answer.
async function postAdmitted(url, options) {
  const attempt = () => fetch(url, { ...options, method: "POST" }).catch(() => null);
  const response = await attempt();
  const token = loginDialog && (response?.redirected || response?.status === 403) && (await admitted());
  if (!token) return response;
  options.body.set("csrf", token);
  return attempt();
}

// The element `id` of the answer to a script's form, or null.
async function partOf(url, body, id) {
  const text = await (await postAdmitted(url, { ...LIVE_PART, body }))?.text().catch(() => "");
  return new DOMParser().parseFromString(text ?? "", "text/html").getElementById(id);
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

const typedFields = () => [
  ...document.querySelectorAll("main [name]:is(input, select, textarea):not([type=hidden], [type=password], [type=file])"),
];
if (sessionStorage.typed) {
  const [typed, fields] = [JSON.parse(sessionStorage.typed), typedFields()];
  delete sessionStorage.typed;
  for (const { name, value, checked } of typed) {
    const field = fields.find((each) => each.name === name && (!/checkbox|radio/.test(each.type) || each.value === value));
    if (field) Object.assign(fields.splice(fields.indexOf(field), 1)[0], { value, checked });
  }
}

// What is typed into the page's form stays.
async function prefer(form, button) {
  if (!(await send(form, button))) return;
  if (button.name === "language") {
    const redraw = document.querySelector("[data-redraw]");
    if (redraw) return redraw.click();
    sessionStorage.typed = JSON.stringify(typedFields().map(({ name, value, checked }) => ({ name, value, checked })));
    return location.reload();
  }
  document.documentElement.dataset.theme = button.value;
  for (const each of form.elements.theme) each.ariaPressed = each === button;
}

const typedInto = (form) => form.matches("[method=post]:has(input:not([type=hidden]), select, textarea)");
let isAdmitted = false;
async function submitAdmitted(form, submitter) {
  if (!(await admitted())) return;
  isAdmitted = true;
  form.requestSubmit(submitter?.form === form ? submitter : null);
  isAdmitted = false;
}

addEventListener("submit", (event) => {
  if (isAdmitted) return;
  const form = event.target;
  const inPlace = { mark, prefer }[form.dataset.inPlace];
  if (isRepeated(event)) return event.preventDefault();
  // A page's own script sends those with `data-act`. The others replace the page, and cannot be sent again.
  const isAtRisk = loginDialog && typedInto(form) && !("act" in form.dataset);
  if (!inPlace && !isAtRisk) return;
  event.preventDefault();
  (inPlace ?? submitAdmitted)(form, event.submitter);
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

// The rest of the page must not go on belonging to the earlier choice.
addEventListener("change", ({ target }) => "submits" in target.dataset && target.form.requestSubmit());

addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.querySelector(".primary")?.click();
});

document.querySelector("[aria-invalid]")?.focus();
