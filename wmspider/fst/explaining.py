"""`Explainer`: a matcher that can tell how each match came about, and how far the others got."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, Unpack

from wmspider.fst.engine.program import Arc, Kind, Program
from wmspider.fst.engine.search import Budget, Candidate, select
from wmspider.fst.engine.search import Path as SearchPath
from wmspider.fst.engine.text import Text
from wmspider.fst.engine.tracing import Trace, Tracer, is_box_mark
from wmspider.fst.errors import Exhausted
from wmspider.fst.files import Files, StrPath
from wmspider.fst.matcher import Match, Matcher, Options
from wmspider.fst.notation.grammar import NOWHERE, Grammar, Origin
from wmspider.fst.notation.grf import GraphLoader
from wmspider.fst.phrases import read_phrases
from wmspider.fst.preprocessing import Prepared
from wmspider.fst.refusals import STEM, Reason, described, readings, resembles, wanted_word, why_refused
from wmspider.fst.resources import Resources
from wmspider.text.folding import fold

MOST_ATTEMPTS = 3  # for one text
_MOST_REFUSALS = 6
_MOST_LABELS = 6
_EXTRA_STEPS = 4  # marking the boxes makes every path longer
_UNLIKELY = re.compile(r"<[^<>]*\.\w+\?")  # the twin that a mask gets for the unlikely readings


class Passed(NamedTuple):
    """A box on a way, the box before it in the graph at `path`, and the text that it read."""

    path: str
    box: int
    before: int | None
    text: str


class Refusal(NamedTuple):
    """The `labels` of one box, or of one place in an expression or a phrase, and why none of them fits."""

    origin: Origin
    labels: list[str]
    reason: Reason


class Attempt(NamedTuple):
    """A path that read `read` and was stopped at `word`, which is empty at the end of the text."""

    read: str
    word: str
    way: list[Passed]
    refusals: list[Refusal]
    score: tuple[int, int]


@dataclass(slots=True)
class Explanation:
    """`ways` has the matches, in order. `dropped` has those that `unless` took, each with what it matched.

    `searched` is the text after any sentence marks and rewriting. `attempts` come best first.
    """

    searched: str
    ways: dict[Match, list[Passed]] = field(default_factory=dict)
    dropped: dict[Match, str] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)
    is_complete: bool = True


class _Reading:
    """One text, ready to be traced."""

    def __init__(self, prepared: Prepared, resources: Resources, outputs: str, *, is_complete: bool) -> None:
        self.prepared, self.outputs, self.budget = prepared, outputs, Budget()
        self.text = Text(prepared.text, resources.alphabet)
        self.budget.grant(_EXTRA_STEPS * len(prepared.text))
        self.entries = resources.dictionaries.apply(self.text, self.budget)
        self.is_complete = is_complete and not self.budget.cuts
        self.starts = list(self.text.token_starts())

    def trace(self, program: Program, start: int, *, enters_all: bool = False) -> Trace:
        try:
            return Tracer(program, self.entries, self.outputs, self.budget).trace(
                start, enters_all=enters_all
            )
        except Exhausted:
            self.is_complete = False
            return Trace()

    def in_prepared(self, candidate: Candidate) -> Candidate:
        return self.text.source_start(candidate[0]), self.text.source_end(candidate[1]), candidate[2]

    def way(self, trace: Trace, path: SearchPath, *, is_finished: bool) -> list[Passed]:
        visits = trace.visits(path, is_finished=is_finished)
        return [Passed(it.path, it.box, it.before, self.text.chars[it.start : it.end]) for it in visits]


class Explainer(Matcher):
    """Its explanations come from the reference matcher, and so take far longer than `find`."""

    def __init__(self, read: Callable[[Resources], Grammar], options: Options) -> None:
        super().__init__(read, options)
        self.resources = self._resources
        self._policy, self._outputs = options.get("policy", "longest"), options.get("outputs", "ignore")
        self._repository = Path(folder) if (folder := options.get("repository")) else None
        self._marked = self.grammar

    @classmethod
    def from_file(cls, path: StrPath, **options: Unpack[Options]) -> Self:
        explainer = cls(lambda resources: resources.loader().load(Path(path)), options)
        explainer._marked = explainer.loader(explainer.resources.files, marks_boxes=True).load(Path(path))
        return explainer

    def loader(self, files: Files, *, marks_boxes: bool = False) -> GraphLoader:
        return GraphLoader(files, self.resources.alphabet, self._repository, marks_boxes=marks_boxes)

    def replace_graph(self, path: Path, files: Files) -> None:
        """Take the graph at `path` for the query, and keep the dictionaries with all that they have read."""
        grammar = self.loader(files).load(path)
        self._engine = self._build(self._steps.adapt(grammar), self._policy, self._outputs)
        self._programs.pop()
        self.grammar, self._marked = grammar, self.loader(files, marks_boxes=True).load(path)
        for name in ("program", "_first_arcs", "_by_stem"):
            vars(self).pop(name, None)

    @cached_property
    def program(self) -> Program:
        return self._program_of(self._marked)

    def _program_of(self, grammar: Grammar) -> Program:
        adapted = self._in_language(self._steps.adapt(grammar))
        return Program(adapted, self.resources.alphabet, outputs=self._outputs != "ignore")

    def _read(self, source: str) -> _Reading:
        (prepared,), cut = self._steps.apply([source], Budget())
        return _Reading(prepared, self.resources, self._outputs, is_complete=not cut)

    def _in_source(self, reading: _Reading, candidate: Candidate) -> list[Match]:
        found = [reading.in_prepared(candidate)]
        return [Match(*each) for each in (reading.prepared.in_source(found) if self._steps.parts else found)]

    def explain(self, source: str) -> Explanation:
        reading = self._read(source)
        found: dict[Candidate, tuple[Trace, SearchPath]] = {}
        reached: dict[int, int] = {}
        for start in reading.starts:
            trace = reading.trace(self.program, start)
            found |= {match: (trace, end) for match, end in trace.matches.items()}
            if not trace.matches:
                reached[start] = max((path.at for path in trace.ways), default=start)
        explanation, vetoes = Explanation(reading.prepared.text), self._vetoes(reading)
        for candidate in select(found, self._policy):
            start, end, _ = reading.in_prepared(candidate)
            veto = next((each for each in vetoes if each[0] < end and start < each[1]), None)
            for match in self._in_source(reading, candidate):
                if veto:
                    explanation.dropped[match] = reading.prepared.text[veto[0] : veto[1]]
                else:
                    explanation.ways[match] = reading.way(*found[candidate], is_finished=True)
        explanation.is_complete = reading.is_complete
        taken = {at for start, end, _ in found for at in range(start, end)}
        explanation.attempts = self._attempts(
            reading, {at: to for at, to in reached.items() if at not in taken}
        )
        return explanation

    def ways(self, source: str, matches: Iterable[Match]) -> dict[Match, list[Passed]]:
        """The way of each of the `matches` that `find` gave. It is quicker than `explain`."""
        reading, wanted, found = self._read(source), set(matches), {}
        starts, places = reading.starts, {match.start for match in wanted}
        if not (self._steps.parts or any(arc.kind is Kind.LEFT_CONTEXT for arc in self.program.arcs)):
            starts = [start for start in starts if reading.text.source_start(start) in places]
        for trace in (reading.trace(self.program, start) for start in starts):
            for candidate, end in trace.matches.items():
                for match in wanted.intersection(self._in_source(reading, candidate)):
                    found[match] = reading.way(trace, end, is_finished=True)
        return found

    def words(self, source: str) -> list[tuple[str, list[str]]]:
        """Each word of the text as it is searched, with the lemmas and codes of what starts there."""
        reading, found = self._read(source), []
        for start in reading.starts:
            token = reading.text.token(start)
            own = list(dict.fromkeys(map(described, readings(reading.entries, start, token))))
            if own or token[0] == "{" or self.resources.alphabet.is_word(token):
                found.append((token, own))
        return found

    def unmatched(self, phrases: Sequence[str], texts: Mapping[str, Explanation]) -> list[str]:
        """Those of the query's `phrases` that match in none of the explained `texts`, `unless` aside."""
        matched = [self._read(text) for text, each in texts.items() if each.ways or each.dropped]
        starts = [(it, at) for it in matched for at in it.starts if it.trace(self.program, at).matches]

        def matches(phrase: str) -> bool:
            program = self._program_of(read_phrases([phrase], self.resources))
            for reading, _ in starts:
                reading.budget.grant(0)
            return any(reading.trace(program, start).matches for reading, start in starts)

        return [phrase for phrase in phrases if not (starts and matches(phrase))]

    def beginnings(self) -> list[str]:
        """Some of the labels with which a match may begin."""
        return _labels(self._first_arcs)

    def _vetoes(self, reading: _Reading) -> list[Candidate]:
        if not self._unless:
            return []
        results = list(self._unless.locate(self._unless.tokenize([reading.prepared.text]), Budget()))
        reading.is_complete &= not any(is_cut for _, _, is_cut in results)
        return [veto for _, vetoes, _ in results for veto in vetoes]

    @cached_property
    def _first_arcs(self) -> list[Arc]:
        opening = self.program.opening(self.program.start)
        return opening.arcs if opening else [arc for arc in self.program.arcs if arc.kind <= Kind.MASK]

    @cached_property
    def _by_stem(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for word in filter(None, map(wanted_word, self._first_arcs)):
            found.setdefault(fold(word)[:STEM], set()).add(word)
        return found

    def _attempts(self, reading: _Reading, reached: dict[int, int]) -> list[Attempt]:
        """The paths that read most, and those stopped at once by a word much like the one they wanted."""

        def is_near(start: int) -> bool:
            token = reading.text.token(start)
            return len(token) > 1 and any(
                resembles(token, it) for it in self._by_stem.get(fold(token)[:STEM], ())
            )

        lengths = {at: len(reading.text.chars[at:to].split()) or is_near(at) for at, to in reached.items()}
        chosen: list[int] = []
        for start in sorted(filter(lengths.get, lengths), key=lengths.__getitem__, reverse=True):
            gap = 2 * (reached[start] == start)  # the word that stopped a path is not reported twice
            if len(chosen) < 4 * MOST_ATTEMPTS and not any(at < start < reached[at] + gap for at in chosen):
                chosen.append(start)
        attempts = [self._attempt(reading, start) for start in chosen]
        return sorted(filter(None, attempts), key=lambda each: each.score, reverse=True)[:MOST_ATTEMPTS]

    def _attempt(self, reading: _Reading, start: int) -> Attempt | None:
        reading.budget.grant(len(reading.text.chars))
        trace, text = reading.trace(self.program, start, enters_all=True), reading.text

        def position(path: SearchPath) -> int:
            return path.at if path.inside else text.skip_space(path.at)

        at = max(map(position, trace.ways), default=start)
        last = [path for path in trace.ways if position(path) == at]
        stopped = [(arc, path) for path in last for arc in path.node.arcs if arc.kind <= Kind.MASK]
        stopped += [(arc, path) for arc, path in trace.blocked if position(path) == at]
        lexicons = [*self.resources.dictionaries.dela, *self.resources.dictionaries.built_in]
        groups: dict[object, list[tuple[Reason, Arc, SearchPath]]] = {}
        for arc, path in stopped:
            if _is_written(arc):
                origin = _origin(arc, path, trace)
                place = origin if origin.box is not None or origin.expression else arc.target
                reason = why_refused(arc, at, path.inside, reading.entries, self.program, lexicons)
                groups.setdefault(place, []).append((reason, arc, path))
        ranked = [sorted(group, key=lambda each: -each[0].nearness) for group in groups.values()]
        ranked.sort(key=lambda group: -group[0][0].nearness)
        if not ranked:
            return None
        refusals = [
            Refusal(_origin(*group[0][1:], trace), _labels(arc for _, arc, _ in group), group[0][0])
            for group in ranked[:_MOST_REFUSALS]
        ]
        read, way = text.chars[start:at].rstrip(), reading.way(trace, ranked[0][0][2], is_finished=False)
        nearness = refusals[0].reason.nearness
        return Attempt(read, text.token(at), way, refusals, (len(read.split()) + (nearness > 2), nearness))


def _origin(arc: Arc, path: SearchPath, trace: Trace) -> Origin:
    """A call has no origin of its own, but follows the mark of its box."""
    way = trace.ways[path]
    return way.arc.origin if arc.callee and way and is_box_mark(way.arc) else arc.origin


def _is_written(arc: Arc) -> bool:
    """False for what phrases allow between their words, which nobody typed."""
    is_gap = arc.kind is Kind.NO_SPACE or (arc.kind is Kind.CLASS and arc.name == "TOKEN")
    return not ((is_gap and arc.origin == NOWHERE) or _UNLIKELY.match(arc.spelling))


def _labels(arcs: Iterable[Arc]) -> list[str]:
    def spelt(arc: Arc) -> str:
        if arc.callee:
            return f":{arc.callee.graph.name}"
        return arc.spelling.rstrip("0123456789") if arc.kind is Kind.CONTEXT else arc.spelling

    written = list(filter(_is_written, arcs))
    # A word of a phrase stands for many lemmas, and is known to its author as it was typed.
    typed = [arc for arc in written if arc.origin == NOWHERE and arc.kind is Kind.WORD and not arc.exact]
    labels = list(dict.fromkeys(map(spelt, typed or written)))
    return labels[:_MOST_LABELS] + ["…"] * (len(labels) > _MOST_LABELS)
