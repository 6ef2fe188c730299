"""A run's counts in words."""

from __future__ import annotations

from wmspider.store.crawling.runs import Counts


def tally(counts: Counts, clips: int | None = None) -> str:
    def some(count: int, noun: str) -> str:
        return f"{count:,} {noun}{'' if count == 1 else 's'}"

    parts = [some(counts.pages, "page") + (f" ({counts.unchanged:,} unchanged)" if counts.unchanged else "")]
    others = {"skipped": counts.skipped, "unreadable": counts.unreadable, "not reached": counts.waiting}
    parts += [f"{count:,} {word}" for word, count in others.items() if count]
    parts += [f"{counts.failed:,} failed", some(counts.mentions, "new mention")]
    parts += [] if clips is None else [some(clips, "new clip")]
    return ", ".join([*parts, f"{some(counts.alerts, 'alert')} sent"])
