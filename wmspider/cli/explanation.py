"""`locate --explain`: why a query holds or fails for a text, in lines for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from wmspider.cli import query as q
from wmspider.cli.inputs import read_roles, warn
from wmspider.errors import WmspiderError
from wmspider.home import Home

if TYPE_CHECKING:
    from wmspider.fst.explaining import Passed
    from wmspider.fst.notation.grammar import Origin
    from wmspider.job import Job
    from wmspider.search.explanation import Finding, Question, Report

_VERDICTS = {True: "yes", False: "no", None: "unknown"}
_FEW_BLOCKS = 5  # are all shown; of more, only those that the explanation speaks of
_LONGEST_TEXT = 2000  # characters
_MOST_WORDS = 200


def print_explanations(names: list[str], given: dict[str, Any], job: Job | None) -> None:
    """`given` holds the command's arguments by name."""
    from wmspider.search.explanation import explain

    question, warned = _question(given, job), False
    for name in names:
        blocks = read_roles(name, job, plain_whole=job is None and question.roles is None)
        report = explain(question, blocks)
        for warning in [] if warned else report.warnings:
            warn(warning)
        warned = True
        print(*([f"== {name}"] if len(names) > 1 else []), *_lines(report), sep="\n")


def _question(given: dict[str, Any], job: Job | None) -> Question:
    from wmspider.job.topic import load_topic
    from wmspider.search.article import ROLES
    from wmspider.search.explanation import Question
    from wmspider.search.query import tree_of

    home = Home.find()
    owner = load_topic(home, given["topic"]) if given["topic"] else job
    boolean, query = (given[name] and q.typed(given[name]) for name in ("boolean", "query"))
    phrases = list(map(q.typed, given["phrases"] or ()))
    asked = sum(each is not None for each in (boolean, query, given["graph"])) + bool(phrases)
    if asked > 1 or not (asked or (owner and owner.has_query)):
        raise WmspiderError("give one of --query, --graph, --phrase and --boolean, or a job or a topic")
    options = q.options_of(given, owner)
    if owner and not asked:
        own = Question.of(owner, home)
        return Question(own.tree, options, own.roles, own.folder)
    if given["unless"] is None:
        options.pop("unless", None)
    if boolean and not options.get("language"):
        raise WmspiderError("a Boolean query needs a language, such as --language sr")
    return Question(
        tree_of(boolean, given["graph"], query, phrases), options, ROLES["article"] if boolean else None
    )


def _lines(report: Report) -> Iterator[str]:
    for finding in report.findings:
        indent = "  " * finding.depth
        yield f"{indent}{_VERDICTS[finding.holds]}: {finding.label}"
        yield from (f"{indent}  {line}" for line in _details(finding))
    shown = [each for each in report.passages if each.is_cited or len(report.passages) <= _FEW_BLOCKS]
    for passage in shown:
        unsearched = "" if passage.is_searched else ", not searched"
        yield f"\n[{passage.role}{unsearched}] {shorten(passage.text, _LONGEST_TEXT, placeholder=' …')}"
        words = dict(passage.words[:_MOST_WORDS])
        width = min(max(map(len, words), default=0), 24)
        if any(words.values()):
            yield from (
                f"  {word:{width}}  {'  '.join(own) or '(in no dictionary)'}" for word, own in words.items()
            )
    if len(shown) < len(report.passages):
        others = len(report.passages) - len(shown)
        yield f"\nBlocks not shown: {others}. `wmspider article --blocks` prints all."


def _details(finding: Finding) -> Iterator[str]:
    for hit in finding.hits:
        yield f"matches “{hit.text}”" + (f" with the output {hit.output}" if hit.output else "")
        yield from _way(hit.way)
    yield from finding.notes
    for attempt in finding.attempts:
        stop = f"“{attempt.word}”" if attempt.word else "the end of the text"
        yield f"read “{attempt.read}”, then stopped at {stop}" if attempt.read else f"stopped at {stop}"
        yield from _way(attempt.way)
        for origin, labels, reason in attempt.refusals:
            yield f"  {_place(origin)}wants {' or '.join(labels)}" + (
                f": {reason.cause}" if reason.cause else ""
            )
            if reason.remedy:
                yield f"    {reason.remedy} {reason.entry}".rstrip()
    if finding.beginnings:
        yield f"no word can begin a match, which starts with {' or '.join(finding.beginnings)}"
    if finding.unmatched:
        yield f"lines that matched nothing: {', '.join(finding.unmatched)}"


def _way(way: list[Passed]) -> Iterator[str]:
    if steps := [f"{Path(each.path).stem} box {each.box} “{each.text}”" for each in way if each.text]:
        yield "  by " + " > ".join(steps)


def _place(origin: Origin) -> str:
    if origin.box is not None:
        return f"{Path(origin.path or '').stem} box {origin.box} "
    return f"column {origin.column + 1} " if origin.expression else ""
