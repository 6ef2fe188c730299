// Tries the topic's query on the archive as it is typed.
"use strict";
{
  const preview = document.getElementById("preview");
  const place = preview.querySelector("[aria-live]");
  const form = preview.closest("form");
  // Files are sent, replaced and removed only by a button. The rest has no bearing on the clips.
  const UNSENT = /-remove$|^(name|once|reuse|backfill|review)$|\./;
  let shown, timer, isBusy;

  // One request at a time, so that a slow answer never replaces a later one.
  async function update() {
    const fields = [...new FormData(form)].filter(([name, value]) => typeof value === "string" && !UNSENT.test(name));
    const body = new URLSearchParams(fields);
    if (isBusy || `${body}` === shown) return;
    place.ariaBusy = isBusy = true;
    const fresh = await partOf(preview.dataset.from, body, "trial");
    const failure = Object.assign(document.createElement("p"), { className: "padded trouble" });
    failure.textContent = preview.dataset.failed;
    place.replaceChildren(fresh ?? failure);
    place.ariaBusy = isBusy = false;
    shown = fresh && `${body}`;
    if (fresh) update();
  }

  for (const type of ["input", "click"]) {
    form.addEventListener(type, () => {
      clearTimeout(timer);
      timer = setTimeout(update, 500);
    });
  }
  addEventListener("pageshow", update);
}
