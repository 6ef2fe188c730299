"""The terms of many queries. Each is built when it is first needed, and then shared."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from wmspider.fst import Matcher
from wmspider.fst.literals import read_literal, required_by_literal
from wmspider.fst.required import Required, WordKeys
from wmspider.fst.resources import Resources
from wmspider.search.boolean.tree import Kind, Term
from wmspider.search.limits import Limits
from wmspider.search.searcher import Result, Searcher

_RESOURCES = inspect.signature(Resources).parameters
_M = TypeVar("_M", bound=Matcher)


def matcher_for(kind: type[_M], term: Term, options: dict[str, Any]) -> _M:
    if term.kind is Kind.PHRASES:
        return kind.from_phrases(term.text.split("\n"), **options)
    if term.kind is Kind.EXPRESSION:
        return kind.from_expression(term.text, **options)
    if term.kind is Kind.GRAPH:
        return kind.from_file(Path(term.text), **options)
    is_prefix = term.kind is Kind.PREFIX
    return kind(lambda resources: read_literal(term.text, resources, is_prefix=is_prefix), dict(options))  # type: ignore[arg-type]


class Facts(NamedTuple):
    """What reading a term has shown."""

    required: Required
    revision: str
    files: Sequence[Path]
    warnings: Sequence[str]


class Terms:
    """Terms that are read with the same options of `Matcher`. Use it from one thread at a time."""

    def __init__(
        self,
        options: dict[str, Any],
        limits: Limits,
        must_stop: Callable[[], bool],
        clock: Callable[[], float],
    ) -> None:
        self.options, self.limits, self.must_stop, self.clock = options, limits, must_stop, clock
        self._searchers: dict[Term, Searcher] = {}
        self._facts: dict[Term, Facts] = {}

    @cached_property
    def resources(self) -> Resources:
        return Resources(**{name: self.options[name] for name in _RESOURCES if name in self.options})

    @cached_property
    def keys(self) -> WordKeys:
        return WordKeys(self.resources)

    def matcher(self, term: Term) -> Matcher:
        """A new one. Raises WmspiderError if the term cannot be read."""
        return matcher_for(Matcher, term, self.options)

    def facts(self, term: Term) -> Facts:
        if term not in self._facts:
            matcher = self.matcher(term)
            warnings = matcher.check()
            self._facts[term] = Facts(
                self.required(term, matcher, self.keys), matcher.revision, list(matcher.files), warnings
            )
        return self._facts[term]

    def required(self, term: Term, matcher: Matcher, keys: WordKeys) -> Required:
        if matcher.rewrites_text:  # it may find a word that only a graph has written
            return ()
        if term.kind in (Kind.EXACT, Kind.PREFIX):
            return required_by_literal(term.text, self.resources, keys, is_prefix=term.kind is Kind.PREFIX)
        return keys.required(matcher.grammar)

    def search(self, term: Term, texts: Sequence[str]) -> Result:
        if term not in self._searchers:
            self._searchers[term] = Searcher(
                {"": self.matcher(term)}, self.limits, self.must_stop, self.clock
            )
        return self._searchers[term].search(texts).results[""]
