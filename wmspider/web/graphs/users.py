"""Which jobs and topics use which graphs, directly or through calls."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from wmspider.errors import WmspiderError
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.validation import validate
from wmspider.fst.errors import GraphError, Malformed
from wmspider.fst.files import Files
from wmspider.fst.notation.boxes import read_box
from wmspider.fst.notation.expression import read_expression
from wmspider.fst.notation.grammar import NOWHERE
from wmspider.fst.notation.grf import GraphLoader
from wmspider.fst.notation.grf_file import DrawnBox, GrfFile
from wmspider.home import Home
from wmspider.job.fields import listed
from wmspider.job.query import MATCHER_OPTIONS, Query
from wmspider.search.boolean.tree import Kind, terms_of
from wmspider.search.explanation import Question
from wmspider.search.query import placed
from wmspider.web.why.queries import saved_queries

_ALPHABET = Alphabet()


class User(NamedTuple):
    """`key` is as `saved_queries` has it. `main` is the graph that the query names, if it names a .grf."""

    key: str
    query: Query
    main: Path | None


def calls_in(boxes: Iterable[DrawnBox]) -> set[str]:
    """The names that the linked boxes call."""
    found: set[str] = set()
    for box in boxes:
        if box.links and ":" in box.content:
            with suppress(Malformed):
                found.update(read_box(box.content, _ALPHABET, NOWHERE).calls)
    return found


@lru_cache(maxsize=20_000)
def _calls_of(path: Path, _stamp: tuple[int, int]) -> set[str]:
    return calls_in(GrfFile(Files().read_bytes(path, GraphError), path).boxes)


def _reached(first: Path, repository: Path | None) -> set[Path]:
    """`first` and the graphs that it calls. Unlike a loader, it goes on after a broken one."""
    loader, waiting, seen = GraphLoader(Files(), _ALPHABET, repository), [first], {first.resolve()}
    for path in waiting:
        with suppress(OSError, WmspiderError):
            status = path.stat()
            for name in (
                _calls_of(path, (status.st_mtime_ns, status.st_size)) if path.suffix.lower() == ".grf" else ()
            ):
                with suppress(Malformed):
                    if (real := (called := loader.resolve(name, path.parent)).resolve()) not in seen:
                        seen.add(real)
                        waiting.append(called)
    return seen


def _named(query: Query, home: Home) -> Iterator[tuple[Path, bool]]:
    """The graphs that a job or a topic names, and whether each is a main graph."""
    values = (value for name in MATCHER_OPTIONS for value in listed(getattr(query, name)))
    yield from (
        (each, True) for each in values if isinstance(each, Path) and each.suffix.lower() in (".grf", ".fst2")
    )
    expressions = [query.unless] if isinstance(query.unless, str) else []
    with suppress(WmspiderError):
        question = Question.of(query, home)
        for term in terms_of(question.tree):
            if term.kind is Kind.GRAPH:
                yield Path(placed(term, question.folder).text), True
            elif term.kind is Kind.EXPRESSION:
                expressions.append(term.text)
    for expression in (each for each in expressions if "::" in each):
        with suppress(WmspiderError):
            read_expression(expression, GraphLoader(files := Files(), _ALPHABET, query.repository))
        yield from ((each, False) for each in files.paths)


def users_by_graph(home: Home) -> dict[Path, list[User]]:
    """By each file's real path."""
    found: dict[Path, list[User]] = {}
    for key, query in saved_queries(home).items():
        for first, is_main in _named(query, home):
            for path in _reached(first, query.repository):
                found.setdefault(path, []).append(User(key, query, first if is_main else None))
    return found


def breaks(
    users: Iterable[tuple[str, Path, Path | None, bool]], drafts: Mapping[Path, bytes]
) -> dict[str, str]:
    """The errors that `drafts` would cause. Each user is a key, a graph, a repository and if it writes."""
    found = {}
    for key, main, repository, outputs in users:
        try:
            grammar = GraphLoader(Files(None, drafts), _ALPHABET, repository).load(
                Path(os.path.abspath(main))
            )
            validate(Program(grammar, _ALPHABET, outputs=outputs))
        except WmspiderError as error:
            found[key] = str(error)
    return found
