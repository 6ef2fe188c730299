"""Why a query of any notation holds or fails for one text or article."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from wmspider.errors import Message
from wmspider.fst import Match
from wmspider.fst.explaining import MOST_ATTEMPTS, Attempt, Explainer, Explanation, Passed
from wmspider.home import Home
from wmspider.job import matcher_options
from wmspider.job.query import Query
from wmspider.job.topic import Topic
from wmspider.search.article import ROLES
from wmspider.search.boolean.evaluation import Evaluation, Found, merged
from wmspider.search.boolean.tree import And, InTitle, Kind, Near, Node, Not, Or, Term, terms_of
from wmspider.search.piecewise import without_tags
from wmspider.search.query import placed, tree_of
from wmspider.search.terms import matcher_for
from wmspider.text.normalize import normalize_text

MOST_MATCHES = 20  # shown for one term
_MOST_WORDS = 3000  # whose readings are given


@dataclass(frozen=True, slots=True)
class Question:
    """`roles` are those of the blocks that are searched; None means all. Graphs count from `folder`."""

    tree: Node
    options: dict[str, Any]
    roles: Collection[str] | None = None
    folder: Path = Path()

    @classmethod
    def of(cls, query: Query, home: Home) -> Self:
        """That of a job, which searches whole pages, or of a topic."""
        topic = query if isinstance(query, Topic) else None
        roles = {role for part in topic.within for role in ROLES[part]} if topic else None
        tree = tree_of(topic.boolean if topic else None, query.graph, query.query, query.phrases)
        return cls(tree, matcher_options(query, home), roles, query.path.parent)


class Hit(NamedTuple):
    text: str
    output: str | None
    way: list[Passed]


@dataclass(slots=True)
class Finding:
    """A part of the query, at its `depth` in the tree. `holds` is None if a search was cut short.

    `unmatched` are the lines of a list that matched nothing. `beginnings` are given if no path even began.
    """

    depth: int
    label: str
    holds: bool | None
    notes: list[str] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    beginnings: list[str] = field(default_factory=list)


class Passage(NamedTuple):
    """A block. `is_cited` says that a finding speaks of it. `words` have their lemmas and codes."""

    text: str
    role: str
    is_searched: bool
    is_cited: bool
    spans: list[tuple[int, int]]
    words: list[tuple[str, list[str]]]


class Report(NamedTuple):
    findings: list[Finding]
    passages: list[Passage]
    warnings: list[str]

    @property
    def holds(self) -> bool | None:
        return self.findings[0].holds


def plain_blocks(lines: Iterable[str]) -> list[tuple[str, str]]:
    """Lines of pasted text, as a crawl would search them."""
    return [(without_tags(text), "body") for text in map(normalize_text, lines) if text]


def explain(
    question: Question, blocks: Sequence[tuple[str, str]], explainer: Explainer | None = None
) -> Report:
    """`blocks` have a text, as it is searched, and a role. An `explainer` stands for a query of one term."""
    return _Inquiry(question, blocks, explainer).report()


class _Inquiry:
    def __init__(
        self, question: Question, blocks: Sequence[tuple[str, str]], given: Explainer | None
    ) -> None:
        self._question, self._blocks = question, blocks
        self._explainers = {
            term: given or matcher_for(Explainer, placed(term, question.folder), question.options)
            for term in dict.fromkeys(terms_of(question.tree))
        }
        self._explanations: dict[tuple[Term, str], Explanation] = {}
        self._evaluation = Evaluation(self._find, [text for text, _ in blocks])
        self._cited: set[int] = set()

    def report(self) -> Report:
        warnings = [warning for explainer in self._explainers.values() for warning in explainer.check()]
        findings = list(self._findings(self._question.tree, 0, False))
        matches = merged(self._find(term, False).matches for term in self._explainers)
        explainer, searched, left = next(iter(self._explainers.values())), self._searched(False), _MOST_WORDS
        words = {}
        for at in sorted(searched, key=lambda at: at not in self._cited):
            words[at] = explainer.words(self._blocks[at][0])[:left] if left else []
            left -= len(words[at])
        passages = [
            Passage(
                text, role, at in words, at in self._cited, _spans(matches.get(at, [])), words.get(at, [])
            )
            for at, (text, role) in enumerate(self._blocks)
        ]
        return Report(findings, passages, list(dict.fromkeys(warnings)))

    def _searched(self, in_title: bool) -> list[int]:
        roles = ("title",) if in_title else self._question.roles
        return [at for at, (_, role) in enumerate(self._blocks) if roles is None or role in roles]

    def _explained(self, term: Term, in_title: bool) -> dict[int, Explanation]:
        texts = {at: self._blocks[at][0] for at in self._searched(in_title)}
        for text in texts.values():
            if (term, text) not in self._explanations:
                self._explanations[term, text] = self._explainers[term].explain(text)
        return {at: self._explanations[term, text] for at, text in texts.items()}

    def _find(self, term: Term, in_title: bool) -> Found:
        explained = self._explained(term, in_title)
        matches = {at: list(each.ways) for at, each in explained.items() if each.ways}
        return Found(matches, all(each.is_complete for each in explained.values()))

    def _findings(self, node: Node, depth: int, in_title: bool) -> Iterator[Finding]:
        finding = Finding(depth, _label(node), self._evaluation.value(node, in_title).holds)
        parts: Sequence[Node] = ()
        match node:
            case Term():
                self._examine(node, in_title, finding)
            case Near(left, right):
                parts = [side[0] if len(side) == 1 else Or(side) for side in (left, right)]
                if finding.holds is False and self._evaluation.value(And(tuple(parts)), in_title).holds:
                    finding.notes.append(Message("Both are there, but in different blocks or too far apart."))
            case Not(part):
                parts = [part]
                if finding.holds is False:
                    finding.notes.append(Message("The text has what NOT rules out."))
            case InTitle(part):
                parts, in_title = [part], True
            case And() | Or():
                parts = node.parts
        yield finding
        for part in parts:
            yield from self._findings(part, depth + 1, in_title)

    def _examine(self, term: Term, in_title: bool, finding: Finding) -> None:
        explainer, explained = self._explainers[term], self._explained(term, in_title)
        for at, each in explained.items():
            text = self._blocks[at][0]
            finding.hits += [Hit(text[m.start : m.end], m.output, way) for m, way in each.ways.items()]
            finding.notes += [
                Message(
                    "“{text}” matches, but unless drops it for “{veto}”.",
                    text=text[m.start : m.end],
                    veto=veto,
                )
                for m, veto in each.dropped.items()
            ]
            self._cited |= {at} if each.ways or each.dropped else set()
        attempts = [(attempt, at) for at, each in explained.items() for attempt in each.attempts]
        distinct: dict[tuple[str, str], tuple[Attempt, int]] = {}
        for attempt, at in sorted(attempts, key=lambda pair: pair[0].score, reverse=True):
            distinct.setdefault((attempt.read, attempt.word), (attempt, at))
        for attempt, at in list(distinct.values())[:MOST_ATTEMPTS]:
            finding.attempts.append(attempt)
            self._cited.add(at)
        if not finding.hits:
            finding.notes += self._elsewhere(explainer, explained.keys())
        if not (finding.hits or finding.notes or finding.attempts) and term.kind in (
            Kind.EXPRESSION,
            Kind.GRAPH,
        ):
            finding.beginnings = explainer.beginnings()
        if term.kind is Kind.PHRASES and "\n" in term.text:
            texts = {self._blocks[at][0]: each for at, each in explained.items()}
            finding.unmatched = explainer.unmatched(term.text.split("\n"), texts)
        if not all(each.is_complete for each in explained.values()):
            finding.notes.insert(0, Message("The search took too many steps, so it may have missed matches."))
        finding.hits, finding.notes = (
            finding.hits[:MOST_MATCHES],
            list(dict.fromkeys(finding.notes))[:MOST_MATCHES],
        )

    def _elsewhere(self, explainer: Explainer, searched: Collection[int]) -> Iterator[str]:
        others = [at for at in range(len(self._blocks)) if at not in searched]
        located = explainer.locate(explainer.tokenize([self._blocks[at][0] for at in others]))
        for index, (match, *_) in located.matches.items():
            text, role = self._blocks[others[index]]
            self._cited.add(others[index])
            cause = "“{text}” matches in a block that is not searched, as its role is {cause}."
            yield Message(cause, text=text[match.start : match.end], cause=Message(role))


def _spans(matches: Sequence[Match]) -> list[tuple[int, int]]:
    """With those that overlap made one."""
    found: list[tuple[int, int]] = []
    for match in matches:
        start, end = found.pop() if found and match.start < found[-1][1] else (match.start, match.end)
        found.append((start, max(end, match.end)))
    return found


def _label(node: Node) -> str:
    match node:
        case Term(Kind.PHRASES, text):
            first, *others = text.split("\n")
            return f'"{first}"' + ", …" * bool(others)
        case Term(kind, text):
            return {Kind.EXACT: f'="{text}"', Kind.PREFIX: f"{text}*", Kind.GRAPH: Path(text).name}.get(
                kind, text
            )
        case Near():
            return f"NEAR/{node.distance}"
    return "title:" if isinstance(node, InTitle) else type(node).__name__.upper()
