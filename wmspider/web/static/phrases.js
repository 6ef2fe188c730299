// Keeps the list of forms in step with the phrases, while it is unfolded.
"use strict";
{
  const details = document.getElementById("phrase-forms");
  const list = details.querySelector("div");
  const fields = details.closest("form").elements;
  const SENT = ["csrf", "phrases", "language", "unaccented"];
  let shown, timer, isBusy;

  // One request at a time: each takes a process of the server's.
  async function update() {
    const all = [...new FormData(details.closest("form"))];
    const body = new URLSearchParams(all.filter(([name]) => SENT.includes(name)));
    if (!details.open || isBusy || `${body}` === shown) return;
    list.ariaBusy = isBusy = true;
    const fresh = await partOf(details.dataset.from, body, "phrase-list");
    list.replaceChildren(fresh ?? details.dataset.failed);
    list.ariaBusy = isBusy = false;
    shown = fresh && `${body}`;
    if (fresh) update();
  }

  details.hidden = false;
  details.addEventListener("toggle", update);
  addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, 700);
  });
  list.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-phrase]");
    if (!button) return;
    fields.phrases.value = `${fields.phrases.value.trimEnd()}\n${button.dataset.phrase}`;
    fields.phrases.rows = Math.min(fields.phrases.rows + 1, 10);
    fields.phrases.focus();
    button.remove();
    update();
  });
}
