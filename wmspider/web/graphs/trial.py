"""Trying the editor's graphs. It runs in a process that stays, and keeps the dictionaries and the texts."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from wmspider.errors import WmspiderError
from wmspider.fst import GraphError, Match
from wmspider.fst.completion import completions
from wmspider.fst.explaining import Explainer, Passed
from wmspider.fst.files import Files
from wmspider.fst.interrupt import Interrupted, check, until
from wmspider.fst.matcher import Options
from wmspider.fst.notation.expression import read_expression
from wmspider.fst.notation.grf_file import GrfFile
from wmspider.search.boolean.tree import Kind, Term
from wmspider.search.explanation import Question, Report, explain, plain_blocks
from wmspider.search.piecewise import without_tags
from wmspider.web.graphs import faults
from wmspider.web.graphs.faults import Fault

MOST_MATCHES = 1000
_QUICK_SECONDS = 0.45, 0.25  # to search and to trace, for the answer that follows an edit
_FULL_SECONDS = 5, 2
_CONTEXT = 120  # characters
_BATCH = 200  # blocks

_explainers: dict[str, tuple[Explainer, list[int]]] = {}


class Sample(NamedTuple):
    """A pasted `text`, or else the newest `articles` of the archive: all shared ones, or those of a `job`.

    None counts that came after the editor was `opened`, or it would seem gained by an edit.
    """

    text: str | None
    job: str
    articles: int
    opened: float
    database: str


class Block(NamedTuple):
    """`key` names it from one trial to the next."""

    key: str
    text: str
    title: str = ""


class Line(NamedTuple):
    key: str
    place: tuple[int, int]
    left: str
    match: str
    right: str
    output: str | None
    title: str
    way: list[Passed] | None


@dataclass(slots=True)
class Outcome:
    """`lines` is None if the graph cannot run. `reached` is the last place searched, if that is not the end.

    `counts` tell how many of the first `counted` matches pass each box.
    """

    faults: list[Fault] = field(default_factory=list)
    lines: list[Line] | None = None
    reached: tuple[int, int] | None = None
    articles: int = 0
    counts: Counter[tuple[str, int]] = field(default_factory=Counter)
    counted: int = 0
    why: Report | None = None

    @property
    def ran_out_of_time(self) -> bool:
        count = len(self.lines or ())
        return self.counted < count or (self.reached is not None and count < MOST_MATCHES)


def try_graph(
    drafts: Mapping[Path, bytes],
    home: Path,
    options: dict[str, Any],
    sample: Sample,
    why: str,
    is_quick: bool,
) -> Outcome:
    """The first of the `drafts` is the main graph. `why` is a text to explain.

    A quick trial answers in under a second, with what it has by then.
    """
    explainer, files, main = _explainer(options), Files(home, drafts), next(iter(drafts))
    drawn = {path: GrfFile(data, path) for path, data in drafts.items()}
    outcome = Outcome(list(faults.of_boxes(drawn, explainer.loader(files), explainer.resources.alphabet)))
    if not any(box.links for box in drawn[main].boxes):
        outcome.lines = []
        return outcome
    try:
        explainer.replace_graph(main, files)
        warnings = explainer.check()
        called = [path for path in files.paths if warnings and path.suffix.lower() == ".grf"]
        drawn |= {path: GrfFile(files.read_bytes(path, GraphError), path) for path in called}
        outcome.faults += [fault for warning in warnings for fault in faults.of_warning(warning, drawn)]
    except WmspiderError as error:
        fault = faults.of_error(error, files)
        outcome.faults = list(dict.fromkeys([fault, *outcome.faults]))
        return outcome
    blocks, outcome.articles = _blocks(sample)
    to_search, to_trace = _QUICK_SECONDS if is_quick else _FULL_SECONDS
    _list(explainer, blocks, _search(explainer, blocks, to_search, outcome), to_trace, outcome)
    if asked := plain_blocks(why.splitlines()):
        outcome.why = explain(Question(Term(Kind.GRAPH, str(main)), options), asked, explainer)
    return outcome


def complete(typed: str, options: dict[str, Any], sample: Sample) -> list[tuple[str, str]]:
    return completions(typed, _explainer(options).resources, _words(sample))


def _explainer(options: dict[str, Any]) -> Explainer:
    """The last one, unless the options or one of their files have changed."""

    def stamps(explainer: Explainer) -> list[int]:
        return [path.stat().st_mtime_ns if path.exists() else 0 for path in explainer.files]

    known = _explainers.get(repr(options))
    if known and known[1] == stamps(known[0]):
        return known[0]
    _explainers.clear()
    explainer = Explainer(
        lambda resources: read_expression("a", resources.loader()), cast(Options, dict(options))
    )
    _explainers[repr(options)] = explainer, stamps(explainer)
    return explainer


def _blocks(sample: Sample) -> tuple[list[Block], int]:
    if sample.text is None:
        return _archived(sample)
    return [
        Block(str(number), text) for number, (text, _) in enumerate(plain_blocks(sample.text.splitlines()))
    ], 0


@lru_cache(maxsize=1)
def _archived(sample: Sample) -> tuple[list[Block], int]:
    from wmspider.store import Store
    from wmspider.store.archive import articles

    with Store(sample.database) as store:
        wanted = articles.Filter([sample.job] if sample.job else None)
        known = (each for each in articles.every(store, wanted) if each[0].first_seen <= sample.opened)
        newest = list(islice(known, sample.articles))
    blocks = [
        Block(f"{version.id}.{number}", without_tags(text), f"{article.outlet}: {article.title}")
        for article, version in newest
        for number, text in enumerate(version.content.texts("title", "lead", "body"))
    ]
    return blocks, len(newest)


@lru_cache(maxsize=1)
def _words(sample: Sample) -> list[str]:
    """The most frequent first."""
    counts = Counter(word for block in _blocks(sample)[0] for word in re.findall(r"[^\W\d_]+", block.text))
    return [word for word, _ in counts.most_common(20_000)]


def _search(
    explainer: Explainer, blocks: list[Block], seconds: float, outcome: Outcome
) -> dict[int, list[Match]]:
    found: dict[int, list[Match]] = {}
    deadline, total, outcome.reached = time.monotonic() + seconds, 0, (0, -1)
    with suppress(Interrupted), until(lambda: time.monotonic() > deadline):
        for first in range(0, len(blocks), _BATCH):
            check()
            located = explainer.locate(
                explainer.tokenize([block.text for block in blocks[first : first + _BATCH]])
            )
            for index, matches in sorted(located.matches.items()):
                found[first + index] = matches[: MOST_MATCHES - total]
                if (total := total + len(matches)) >= MOST_MATCHES:
                    outcome.reached = first + index, found[first + index][-1].start - 1
                    return found
            if located.exhausted:
                outcome.faults.append(Fault(faults.TOO_MANY_STEPS, False))
            outcome.reached = first + _BATCH, -1
        outcome.reached = None
    return found


def _list(
    explainer: Explainer, blocks: list[Block], found: dict[int, list[Match]], seconds: float, outcome: Outcome
) -> None:
    outcome.lines, deadline = [], time.monotonic() + seconds
    for index, matches in found.items():
        key, text, title = blocks[index]
        ways = explainer.ways(text, matches) if time.monotonic() < deadline else {}
        outcome.counted += len(ways)
        outcome.counts.update(box for way in ways.values() for box in {each[:2] for each in way})
        for match in matches:
            start, end, output = match.start, match.end, match.output
            left, right = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
            name = f"{key} {start} {end} {output}"
            outcome.lines.append(
                Line(name, (index, start), left, text[start:end], right, output, title, ways.get(match))
            )
