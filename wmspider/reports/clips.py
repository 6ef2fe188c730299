"""Clips as programs read them, and as files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from typing import Any, NamedTuple

from wmspider.home import Home
from wmspider.reports import client, warc
from wmspider.reports.export import csv_line, csv_time, encoded, json_line
from wmspider.store import Store
from wmspider.store.clips import reading
from wmspider.store.clips.reading import Clip, Filter
from wmspider.text.times import iso

_COLUMNS = ("id", "topic", "story", "outlet", "url", "title", "published", "authors", "found_at")
_COLUMNS_AFTER = ("state", "status", "partial", "mentions", "matches", "sentences")


def as_json(clip: Clip) -> dict[str, Any]:
    return {
        "id": clip.id,
        "topic": clip.topic,
        "story": clip.story_id,
        "outlet": clip.outlet,
        "url": clip.url,
        "title": clip.title,
        "published": clip.published,
        "authors": list(clip.authors),
        "found_at": iso(clip.found_at),
        "state": clip.state,
        "status": clip.status,
        "partial": clip.partial,
        "tone": clip.tone,
        "sha256": clip.copy,
        "copied_at": iso(clip.copied_at),
        "mentions": [mention._asdict() for mention in clip.mentions],
    }


@dataclass(frozen=True, slots=True)
class Export:
    """What a file is to hold. `language` is an `alarm.language`, and `separator` is for CSV.

    A report bears the name and logo of the agency whose `home` is given.
    """

    store: Store
    wanted: Filter
    title: str
    zone: tzinfo
    language: str = "en"
    separator: str = ","
    home: Home | None = None

    def clips(self) -> Iterator[Clip]:
        """Newest first."""
        return reading.every(self.store, self.wanted)


def _json_lines(export: Export) -> Iterator[bytes]:
    return encoded(json_line(as_json(clip)) for clip in export.clips())


def _csv(export: Export) -> Iterator[bytes]:
    def lines() -> Iterator[str]:
        columns = (*_COLUMNS, *_COLUMNS_AFTER)
        yield csv_line(columns, export.separator)
        for clip in export.clips():
            row = as_json(clip) | {
                "published": csv_time(clip.dated_at, export.zone) if clip.has_time else clip.published,
                "authors": ", ".join(clip.authors),
                "found_at": csv_time(clip.found_at, export.zone),
                "partial": "true" if clip.partial else "false",
                "mentions": len(clip.mentions),
                "matches": " | ".join(dict.fromkeys(each.match for each in clip.mentions)),
                "sentences": "\n".join(dict.fromkeys(each.sentence for each in clip.mentions)),
            }
            yield csv_line([row[name] for name in columns], export.separator)

    return encoded(lines(), for_excel=True)


def _warc(export: Export, gzip: bool = False) -> Iterator[bytes]:
    return warc.records(export.store, export.clips(), as_json, gzip=gzip)


def _report(export: Export, ending: str) -> Iterator[bytes]:
    from wmspider.reports.client import agency, contents, files

    wanted = export.wanted
    frame = contents.Frame(export.title, wanted.since, wanted.until, export.zone, export.language)
    maker = agency.load(export.home) if export.home else agency.Agency()
    report = contents.compose(frame, maker, export.clips(), export.store.clock())
    return files.write(report, ending, export.clips())


class Format(NamedTuple):
    media_type: str
    write: Callable[[Export], Iterator[bytes]]


# By the ending of a file. The command and the API offer all that stand here.
FORMATS = {
    "jsonl": Format("application/x-ndjson", _json_lines),
    "csv": Format("text/csv; charset=utf-8", _csv),
    **{end: Format(kind, partial(_report, ending=end)) for end, kind in client.MEDIA_TYPES.items()},
    "warc": Format("application/warc", _warc),
    "warc.gz": Format("application/gzip", partial(_warc, gzip=True)),
}
