"""A query over whole articles: a topic's, or one typed for a search of the archive."""

from __future__ import annotations

import os
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from wmspider.errors import WmspiderError
from wmspider.fst import ExpressionError, Match, OptionError
from wmspider.fst.files import digest
from wmspider.fst.required import Required, WordKeys, all_of, any_of
from wmspider.home import Home
from wmspider.job import JobError, blame, matcher_options
from wmspider.job.fields import listed
from wmspider.job.query import field_at_fault
from wmspider.job.topic import Topic
from wmspider.search.article import ROLES, ArticleText
from wmspider.search.boolean.evaluation import Evaluation, Found, by_policy, merged
from wmspider.search.boolean.mistakes import BooleanError, about_boolean_in
from wmspider.search.boolean.tree import And, Kind, Node, Or, Term, terms_of, without_negation
from wmspider.search.limits import Cut, Limits, Quota
from wmspider.search.terms import Terms

LIMITS = Limits(seconds=5.0)  # for one query on one article


@dataclass(frozen=True, slots=True)
class Verdict:
    """One query on one article. `holds` is None if a search that was cut short left that open.

    `matches` are those of the terms that made it hold, by the index of their block in the `ArticleText`.
    With `cut`, the article may have more.
    """

    holds: bool | None
    matches: Mapping[int, Sequence[Match]] = field(default_factory=dict)
    cut: Cut | None = None


@dataclass(frozen=True, slots=True)
class Analysis:
    """What is known of a query once all its terms have been read. `required` has an item for each term."""

    required: Sequence[Required]
    revision: str
    files: Sequence[Path]
    warnings: Sequence[str]


@dataclass(frozen=True, slots=True)
class Words:
    """Word keys, of which an article has all or at least one."""

    are_all_needed: bool
    parts: Sequence[Words | str]

    def flattened(self, depth: int) -> Words:
        """What lies deeper than `depth` levels is loosened to any of its keys."""
        if not depth:
            return Words(False, sorted(set(self._keys())))
        parts = [part if isinstance(part, str) else part.flattened(depth - 1) for part in self.parts]
        return Words(self.are_all_needed, parts)

    def _keys(self) -> Iterator[str]:
        for part in self.parts:
            yield from [part] if isinstance(part, str) else part._keys()


class Queries:
    """Builds queries that share their terms, dictionaries and caches. Use them from one thread at a time.

    With `confine`, no file outside that folder is read.
    """

    def __init__(
        self,
        home: Home,
        limits: Limits = LIMITS,
        must_stop: Callable[[], bool] = lambda: False,
        clock: Callable[[], float] = time.thread_time,
        confine: Path | None = None,
    ) -> None:
        self._home, self._confine = home, confine
        self._arguments = limits, must_stop, clock
        self._terms: dict[str, Terms] = {}

    def terms(self, options: dict[str, Any]) -> Terms:
        options = options | {"unless": None, "confine": self._confine}
        return self._terms.setdefault(repr(options), Terms(options, *self._arguments))

    def build(self, topic: Topic, required: Sequence[Required] | None = None) -> ArticleQuery:
        """Raises JobError. Given an earlier analysis's `required`, it reads no term until one is needed."""
        options = matcher_options(topic, self._home)
        for_unless = self.terms(options | {"policy": "longest", "outputs": "ignore"})
        return ArticleQuery(topic, self.terms(options), for_unless, required)

    def typed(self, boolean: str, language: str, folder: Path | None = None) -> ArticleQuery:
        """A query that stands in no file. Its graphs count from `folder`, or else from the working one."""
        fields = {"name": "", "path": (folder or Path.cwd()) / "-", "boolean": "-", "language": "-"}
        topic = Topic.model_validate(fields, context={})
        try:
            return self.build(topic.model_copy(update={"boolean": boolean or " ", "language": language}))
        except JobError as error:
            raise WmspiderError(error.cause) from None


class ArticleQuery:
    def __init__(
        self, topic: Topic, terms: Terms, for_unless: Terms, required: Sequence[Required] | None
    ) -> None:
        self.topic, self.terms, self._for_unless = topic, terms, for_unless
        self._roles = {role for part in topic.within for role in ROLES[part]}
        kind = Kind.EXPRESSION if isinstance(topic.unless, str) else Kind.PHRASES
        self._unless = Term(kind, "\n".join(listed(topic.unless))) if topic.unless else None
        with self._blaming(None):
            self.tree = tree_of(topic.boolean, topic.graph, topic.query, topic.phrases)
            terms.resources  # noqa: B018, so that a fault of theirs is not taken for a term's
        self._distinct = list(dict.fromkeys(terms_of(self.tree)))
        required = self.analysis.required if required is None else required
        self._required = dict(zip(self._distinct, required, strict=True))

    @cached_property
    def analysis(self) -> Analysis:
        required, revisions, files, warnings = list[Required](), list[str](), list[Path](), list[str]()
        for term in [*self._distinct, *filter(None, [self._unless])]:
            is_unless = term is self._unless
            with self._blaming(term):
                facts = (self._for_unless if is_unless else self.terms).facts(self._placed(term))
            warnings += ["unless: " * is_unless + warning for warning in facts.warnings]
            required += [] if is_unless else [facts.required]
            revisions.append(facts.revision)
            files += facts.files
        revision = digest(_shape(self.tree, self._distinct), *sorted(self._roles), "", *revisions)
        warnings += about_boolean_in(self.topic.query, self.topic.phrases, is_topic=True)
        return Analysis(required, revision, list(dict.fromkeys(files)), list(dict.fromkeys(warnings)))

    @cached_property
    def required(self) -> Required:
        """What an article has, by the rules of `terms.keys`, if the query holds for it."""

        def of(node: Node | None) -> Required:
            if isinstance(node, And | Or):
                return (all_of if isinstance(node, And) else any_of)(map(of, node.parts))
            return self._required[node] if isinstance(node, Term) else ()

        return of(without_negation(self.tree))

    def spelt_words(self) -> Words | None:
        """What an article has among its words as they are spelt, if the query holds for it."""
        terms = self.terms
        required = self._required
        if not terms.keys.is_plain:
            keys = WordKeys(terms.resources, spelt=True)
            required = {t: terms.required(t, terms.matcher(self._placed(t)), keys) for t in self._distinct}
        return _words(without_negation(self.tree), required)

    def search(self, article: ArticleText) -> Verdict:
        keys, terms = article.keys(self.terms.keys), self.terms
        if not keys.has(self.required):
            return Verdict(False)
        end, cuts = terms.clock() + terms.limits.seconds, list[Cut]()

        def find(term: Term, in_title: bool) -> Found:
            roles = ("title",) if in_title else self._roles
            blocks = [at for at in keys.blocks_with(self._required[term]) if article.roles[at] in roles]
            if not blocks:
                return Found({})
            if terms.clock() > end:
                cuts.append(Cut.TIME)
                return Found({}, False)
            matches, cut = self._search(term, {at: article.texts[at] for at in blocks})
            cuts.extend(filter(None, [cut]))
            return Found(matches, cut is None)

        holds, evidence = Evaluation(find, article.texts).value(self.tree)
        if holds is False:
            return Verdict(False)
        quota, policy = Quota(terms.limits), self.topic.policy if self.topic.boolean else "all"
        kept = {at: quota.take(by_policy(each, policy)) for at, each in merged(evidence).items() if holds}
        cuts += [Cut.MATCHES] * quota.is_exceeded
        gravest = max(cuts, key=lambda cut: cut.value, default=None)
        return Verdict(holds, {at: each for at, each in kept.items() if each}, gravest)

    def _search(self, term: Term, texts: dict[int, str]) -> tuple[dict[int, Sequence[Match]], Cut | None]:
        with self._blaming(term):
            result = self.terms.search(self._placed(term), list(texts.values()))
        found = result.matches
        if found and self._unless:
            with self._blaming(self._unless):
                vetoes = self._for_unless.search(self._unless, list(found))
            if vetoes.cut:  # any of the matches may be one that it would drop
                return {}, vetoes.cut
            found = {text: _outside(each, vetoes.matches.get(text, ())) for text, each in found.items()}
        return {at: found[text] for at, text in texts.items() if found.get(text)}, result.cut

    def _placed(self, term: Term) -> Term:
        return placed(term, self.topic.path.parent)

    @contextmanager
    def _blaming(self, term: Term | None) -> Iterator[None]:
        """Give an error the topic's file and line, and its place in a Boolean query."""
        topic = self.topic
        try:
            yield
        except WmspiderError as error:
            name, cause = field_at_fault(topic, error), str(error)
            if term is None and isinstance(error, OptionError):
                name = "language"
            elif name in ("graph", "query", "phrases") and term is not None and term is self._unless:
                name = "unless"
            elif name == "phrases" and topic.boolean:
                name, cause = "boolean", _in_query(error, topic.boolean, term)
            raise blame(topic, name, cause) from None


def tree_of(boolean: str | None, graph: Path | None, query: str | None, phrases: Sequence[str]) -> Node:
    """The tree for whichever of the four ways to ask is used."""
    if boolean:
        from wmspider.search.boolean.parser import parse

        return parse(boolean)
    if graph:
        return Term(Kind.GRAPH, str(graph.absolute()))
    if query:
        return Term(Kind.EXPRESSION, query)
    return Term(Kind.PHRASES, "\n".join(phrase.replace("\n", " ") for phrase in phrases))


def placed(term: Term, folder: Path) -> Term:
    """The same, with a graph's path counted from `folder`."""
    if term.kind is not Kind.GRAPH:
        return term
    return Term(
        Kind.GRAPH, os.path.normpath(folder / os.path.expanduser(term.text.strip().replace("\\", "/")))
    )


def _words(node: Node | None, required: Mapping[Term, Required]) -> Words | None:
    if isinstance(node, Term):
        return (
            Words(True, [Words(False, sorted(keys)) for keys in required[node]]) if required[node] else None
        )
    if not isinstance(node, And | Or):
        return None
    parts = list(filter(None, (_words(part, required) for part in node.parts)))
    is_known = bool(parts) if isinstance(node, And) else len(parts) == len(node.parts)
    return Words(isinstance(node, And), parts) if is_known else None


def _shape(node: Any, terms: list[Term]) -> str:
    """The tree with numbers for its terms, whose own revisions depend on no path."""
    if isinstance(node, Term):
        return str(terms.index(node))
    if isinstance(node, tuple):
        return ",".join(_shape(each, terms) for each in node)
    if isinstance(node, int):
        return f"/{node}"
    return f"{type(node).__name__}({';'.join(_shape(getattr(node, n), terms) for n in node.__match_args__)})"


def _in_query(error: WmspiderError, query: str, term: Term | None) -> str:
    if term is None:
        return str(error)
    if isinstance(error, ExpressionError) and term.kind is Kind.EXPRESSION:
        return str(BooleanError(error.cause, query, term.column + min(error.column, len(term.text))))
    return str(BooleanError(str(error), query, term.column))


def _outside(matches: Sequence[Match], vetoes: Sequence[Match]) -> list[Match]:
    """The matches that overlap no veto. No veto contains another, so their ends are in order too."""
    starts = [veto.start for veto in vetoes]
    return [m for m in matches if not (at := bisect_left(starts, m.end)) or vetoes[at - 1].end <= m.start]
