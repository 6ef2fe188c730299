"""The table of outlets, and the steps of adding them from a list."""

from __future__ import annotations

from collections import Counter
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.job import JobError
from wmspider.net.visit import Allowance
from wmspider.scheduler.overview import JobOverview, overview
from wmspider.store.archive import activity
from wmspider.store.cluster import schedule
from wmspider.web import drafts
from wmspider.web.auth.access import ADMIN, ANALYST, allow
from wmspider.web.charts import Bar, Days
from wmspider.web.context import centre
from wmspider.web.i18n import _, _n, cause, formatting
from wmspider.web.outlets import jobs, lists
from wmspider.web.outlets.batches import Batch

if TYPE_CHECKING:
    from werkzeug.datastructures import MultiDict

routes = Blueprint("outlets", __name__, template_folder="templates")
MOST_ADDRESSES, LARGEST_LIST = 200, 1_000_000
_BATCHES = drafts.Recent[Batch](20)


class Row(NamedTuple):
    """`daily` is the mean of the whole days since the first with an article, if there was such a day."""

    overview: JobOverview
    bars: list[Bar]
    daily: float | None

    @property
    def is_troubled(self) -> bool:
        row = self.overview
        return bool(row.error or row.blind or row.overdue or row.totals.failures)


def _row(job: JobOverview, days: Days, counts: Counter[date]) -> Row:
    bars = days.bars((formatting.midnight(day), count) for day, count in counts.items())
    whole = [bar.count for bar in bars[:-1] if bar.first >= min(counts, default=date.max)]
    return Row(job, bars, sum(whole) / len(whole) if whole else None)


@routes.get("/outlets")
@allow(ANALYST)
def table() -> ResponseReturnValue:
    home, store, days = centre().home, centre().store, Days.recent(14)
    counts = activity.by_job_and_day(store, days.since, days.until, formatting.zone())
    rows = [_row(each, days, counts.get(each.name, Counter())) for each in overview(home, store)]
    return render_template(
        "outlets.html",
        rows=sorted(rows, key=lambda row: not row.is_troubled),
        scheduled=schedule.leader(store) is not None,
        has_topics=bool(home.topic_files()),
    )


@routes.route("/outlets/add", methods=["GET", "POST"])
@allow(ADMIN)
@drafts.once
def add() -> ResponseReturnValue:
    """A file's addresses are only put into the form: none is asked for until the user has seen it."""
    earlier = _BATCHES.get(request.args.get("again"))
    text, error, imported = request.form.get("addresses", earlier.text if earlier else ""), "", 0
    if file := request.files.get("file"):
        data = file.read(LARGEST_LIST + 1)
        lines = lists.of_file(data) if len(data) <= LARGEST_LIST else ""
        if imported := len(lists.entries(lines)[0]):
            text = f"{text.strip()}\n{lines}".strip()
        else:
            error = _("{name} is not an OPML file or a list of addresses of up to 1 MB.", name=file.filename)
    elif len(text) > LARGEST_LIST:
        error = _("The list may be 1 MB at most.")
    elif request.method == "POST" and request.form.get("action") != "review":
        entries = lists.entries(text)[0]
        if 0 < len(entries) <= MOST_ADDRESSES:
            _BATCHES.keep(key := drafts.new_key(), Batch(centre().home, text, entries, Allowance())).start()
            return redirect(url_for(".choose", key=key), 303)
        error = _(
            "Give from 1 to {most} addresses at a time. This list has {count}.",
            most=MOST_ADDRESSES,
            count=len(entries),
        )
    return drafts.page("outlets_add.html", 422 if error else 200, text=text, error=error, imported=imported)


@routes.route("/outlets/add/<key>", methods=["GET", "POST"])
@allow(ADMIN)
@drafts.once
def choose(key: str) -> ResponseReturnValue:
    if not (batch := _BATCHES.get(key)):
        flash(_("What was typed on this page is no longer kept."), "warning")
        return redirect(url_for(".add"), 303)
    if batch.is_alive():
        return render_template("outlets_wait.html", batch=batch)
    sent, error = request.form if request.method == "POST" else None, ""
    if sent and sent.get("action") != "review":
        try:
            count = _create(batch, sent)
            flash(_n("{n} outlet is added.", "{n} outlets are added.", count))
            return redirect(url_for(".table"), 303)
        except JobError as fault:
            error = "\n".join(f"{field}: {cause(text)}" for field, text, _line in fault.problems)
        except WmspiderError as fault:
            error = cause(str(fault))
    return drafts.page(
        "outlets_choose.html",
        422 if error else 200,
        key=key,
        outlets=sorted(batch.outlets.values(), key=lambda outlet: bool(outlet.sources)),
        added=batch.added,
        unread=lists.entries(batch.text)[1],
        watching=jobs.watching(),
        sent=sent,
        error=error,
    )


def _create(batch: Batch, sent: MultiDict[str, str]) -> int:
    """Returns how many jobs are new. None is written unless all are valid."""
    shared = {"interval": sent.get("interval", "").strip() or None, "baseline": "baseline" in sent or None}
    texts = {}
    for site in (site for site in batch.outlets if site in sent.getlist("site") and site not in batch.added):
        name = " ".join(sent.get(f"name:{site}", "").split())[:100] or site
        sources = [
            each for url, each in batch.outlets[site].sources.items() if url in sent.getlist(f"url:{site}")
        ]
        if not sources:
            raise WmspiderError(_("Tick something to read for {name}, or leave it out.", name=name))
        texts[site] = name, jobs.text_of(name, sources, shared)
    if not texts:
        raise WmspiderError(_("Tick at least one outlet that is not added yet."))
    for site, (name, text) in texts.items():
        jobs.create(name, text)
        batch.added.add(site)
    return len(texts)
