"""What `wmspider status` and `wmspider pages` print."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from wmspider.home import Home
from wmspider.job.topic import load_topic
from wmspider.run import symptoms
from wmspider.run.topics import overview as topic_overview
from wmspider.run.topics.overview import TopicOverview
from wmspider.scheduler.overview import JobOverview, overview
from wmspider.store import Store
from wmspider.store.clips import unsearched
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs, unread
from wmspider.store.delivery import outbox
from wmspider.store.delivery.outbox import Backlog

_MOST_ROWS = 10
_COLOURS = {
    **dict.fromkeys(("running", "queued", "sending"), "cyan"),
    **dict.fromkeys(("broken", "blind", "failing", "failed", "died", "overdue"), "red"),
    **dict.fromkeys(("done", "sent", "ok"), "green"),
    **dict.fromkeys(("paused", "resting", "moved"), "dim"),
    "waiting": "yellow",
}
_FIGURES = (
    "Mentions",
    "Unread",
    "Clips",
    "Held",
    "Alerts waiting",
    "Refused",
    "Failed",
    "Run",
    "Pages",
    "New",
    "Alerts",
    "Tries",
)


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 250
    return console


def show(home: Home, store: Store, name: str | None) -> None:
    console = _console()
    now, backlogs = store.clock(), outbox.backlog(store, name)
    rows = [row for row in overview(home, store) if name in (None, row.name)]
    heads = ("Job", "State", "Last run", "Next run", "Mentions", "Unread", "Alerts waiting", "Refused")
    _table(console, heads, [_summary(row, backlogs.get(row.name, Backlog()), now) for row in rows])
    if name is not None:
        _details(console, store, name, now)
    notes = [note for row in rows for note in _notes(row, backlogs.pop(row.name, Backlog()))]
    if name is None:
        notes += _topics(console, topic_overview.overview(home, store))
        backlogs = _of_missing_files(home, backlogs)
    notes += (
        f"{job}: its file is gone, and {left.waiting + left.failed:,} alerts are kept until it is back"
        for job, left in backlogs.items()
    )
    if schedule.leader(store) is None:
        notes.append("No scheduler is running; `wmspider serve` starts one.")
    for note in notes:
        console.print(_safe(note), soft_wrap=True)


def _of_missing_files(home: Home, backlogs: dict[str, Backlog]) -> dict[str, Backlog]:
    topics = set(map(outbox.topic_key, home.topic_files()))
    return {key: left for key, left in backlogs.items() if key not in topics}


def show_topic(home: Home, store: Store, name: str) -> None:
    console, now = _console(), store.clock()
    if not (rows := topic_overview.overview(home, store, [name])):
        load_topic(home, name)  # for its error
    notes = _topics(console, rows)
    _table(console, ("Left undecided",), [(url,) for url in unsearched.undecided(store, name)])
    _deliveries(console, store, outbox.topic_key(name), now)
    for note in notes:
        console.print(_safe(note), soft_wrap=True)


def _topics(console: Console, rows: Sequence[TopicOverview]) -> list[str]:
    """Print their table, and return the notes."""
    heads = ("Topic", "State", "Clips", "Held", "Alerts waiting", "Refused")
    _table(console, heads, [(row.name, row.state, row.approved, row.held, *row.alerts[:2]) for row in rows])
    notes = []
    for row in rows:
        about, (waiting, undecided) = f"topic {row.name}", row.articles
        notes += [row.error] if row.error else []
        notes += [f"{about}: articles kept for it to search: {waiting:,}"] if waiting else []
        if undecided:
            notes.append(
                f"{about}: articles on which its search was cut short: {undecided:,}; simplify the query"
            )
        if row.alerts.error:
            notes.append(
                f'{about}: alerts: {row.alerts.error}; to try again now: wmspider retry "topics/{row.name}"'
            )
    return notes


def show_pages(store: Store, name: str, reasons: Sequence[str], limit: int) -> None:
    console, now = _console(), store.clock()
    if not _reasons(console, store, name):
        console.print(f"Every page that {name} has seen was read.")
    pages = unread.listed(store, name, reasons, limit + 1)
    rows = [
        (page.url, page.reason, page.tries, _relative(page.checked_at, now), page.cause) for page in pages
    ]
    _table(console, ("Page", "Reason", "Tries", "Last", "Why"), rows[:limit])
    if rows[limit:]:
        console.print(f"These are the newest {limit:,}: raise --limit, or ask for --jsonl.")


def _reasons(console: Console, store: Store, name: str) -> bool:
    counts = unread.counts(store, name)
    rows = [(reason, counts[reason], words) for reason, words in symptoms.REASONS.items() if reason in counts]
    _table(console, ("Reason", "Pages", "Meaning"), rows)
    return bool(rows)


def _summary(row: JobOverview, backlog: Backlog, now: float) -> Sequence[object]:
    last = f"{row.last.state} {_relative(row.last.started_at, now)}" if row.last else "never"
    upcoming = "overdue" if row.overdue else row.next_due and _relative(max(row.next_due, now), now)
    return row.name, row.condition, last, upcoming, row.totals.mentions, row.totals.unread, *backlog[:2]


def _notes(row: JobOverview, backlog: Backlog) -> Iterable[str]:
    if row.error:
        yield row.error
    if row.last and row.last.note:
        yield f"{row.name}: last run: {row.last.note}"
    yield from (f"{row.name}: {symptoms.explain(spot)}" for spot in row.blind)
    if backlog.error:
        yield f'{row.name}: alerts: {backlog.error}; to try again now: wmspider retry "{row.name}"'


def _details(console: Console, store: Store, name: str, now: float) -> None:
    history = runs.history(store, name, _MOST_ROWS)
    _table(
        console,
        ("Run", "State", "Started", "Took", "Pages", "Failed", "New", "Note"),
        [
            (
                *(run.id, run.state, _relative(run.started_at, now)),
                _span((run.finished_at or now) - run.started_at),
                *(run.counts.pages, run.counts.failed, run.counts.mentions, run.note),
            )
            for run in history
        ],
    )
    failures = runs.failures(store, history[0].id) if history else []
    more = [(f"and {len(failures) - _MOST_ROWS:,} more", "")] if failures[_MOST_ROWS:] else []
    _table(console, ("Failed in the newest run", "Why"), failures[:_MOST_ROWS] + more)
    _reasons(console, store, name)
    _deliveries(console, store, name, now)


def _deliveries(console: Console, store: Store, name: str, now: float) -> None:
    _table(
        console,
        ("Recipient", "State", "Alerts", "Queued", "Tries", "Note"),
        [
            (
                *(each.route.label, each.state, each.count, _relative(each.created_at, now), each.attempts),
                each.error or (None if each.kind == outbox.kind_of(name) else f"notice: {each.kind}"),
            )
            for each in outbox.listing(store, name, limit=_MOST_ROWS)
        ],
    )


def _table(console: Console, heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if not rows:
        return
    table = Table(box=None, pad_edge=False, header_style="bold")
    for head in heads:
        table.add_column(head, justify="right" if head in _FIGURES else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console.print(table)
    console.print()


def _cell(value: object) -> Text:
    text = f"{value:,}" if isinstance(value, int) else _safe(str(value or "-"))
    return Text(text, _COLOURS.get(text.partition(" ")[0], ""))


def _safe(text: str) -> str:
    """A server's words must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def _relative(moment: float, now: float) -> str:
    if abs(moment - now) < 1:
        return "now"
    return f"in {_span(moment - now)}" if moment > now else f"{_span(now - moment)} ago"


def _span(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f}{unit}"
    return f"{seconds:.0f}s"
