// The page around the canvas: its texts, its dialogs, its notice line and its server.

export const root = document.getElementById("graph-editor");
export const texts = JSON.parse(root.dataset.texts);
export const byId = (id) => document.getElementById(id);
const NOTICE_SECONDS = 8;
let fading;

// A failure whose message is meant for the user.
export class Refusal extends Error {}

export function html(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function say(text, { isLasting = false } = {}) {
  byId("graph-notice").textContent = text;
  clearTimeout(fading);
  if (!isLasting) fading = setTimeout(() => say("", { isLasting: true }), NOTICE_SECONDS * 1000);
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  say(event.reason.message);
});

export async function post(action, data) {
  const body = new FormData();
  body.set("csrf", root.querySelector("[name=csrf]").value);
  body.set("data", JSON.stringify(data));
  const reply = await postAdmitted(`${root.dataset.server}/${action}`, { body });
  if (!reply) throw new Refusal(texts.offline);
  if (reply.redirected || reply.status === 403) throw new Refusal(texts.loggedOut);
  const answer = await reply.json().catch(() => ({ error: texts.failed }));
  if (answer.error) throw new Refusal(answer.error);
  return answer;
}

// The fields of a dialog's form, with the pressed button's value as `choice`. Null if it was dismissed.
export function ask(name, detail = "") {
  const dialog = byId(`ask-${name}`);
  dialog.querySelector(".detail")?.replaceChildren(...[detail].flat());
  dialog.returnValue = "";
  dialog.showModal();
  dialog.querySelector("input[type=text]")?.select();
  return new Promise((resolve) => {
    const fields = () => Object.fromEntries(new FormData(dialog.querySelector("form")));
    dialog.onclose = () => resolve(dialog.returnValue ? { ...fields(), choice: dialog.returnValue } : null);
  });
}

export const askName = async (kind) => (await ask(kind))?.name.trim();

for (const button of root.querySelectorAll("dialog [data-dismiss]")) button.onclick = () => button.closest("dialog").close("");
