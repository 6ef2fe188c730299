"""`Matcher`: a query with its options, and the search of texts with it."""

from __future__ import annotations

import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, Unpack

from wmspider.errors import Message
from wmspider.fst.dela.masks import Mask
from wmspider.fst.engine.cues import cues_of
from wmspider.fst.engine.fast_path import Batch, Engine
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.search import Budget, Candidate
from wmspider.fst.engine.validation import validate
from wmspider.fst.errors import BudgetWarning, OptionError
from wmspider.fst.files import StrPath, digest
from wmspider.fst.languages.adapting import for_language, grammar_version
from wmspider.fst.mistakes import mistakes
from wmspider.fst.needs import Given, check_needs
from wmspider.fst.notation.expression import read_expression
from wmspider.fst.notation.grammar import Grammar
from wmspider.fst.phrases import read_phrases
from wmspider.fst.preprocessing import Preprocessing, Steps
from wmspider.fst.resources import Resources
from wmspider.text.normalize import normalize_text

POLICIES = ("longest", "shortest", "all")
OUTPUTS = ("ignore", "merge", "replace")


@dataclass(frozen=True, slots=True)
class Match:
    """`text[start:end]` is the match. `output` is None exactly when outputs are ignored."""

    start: int
    end: int
    output: str | None = None


_SETTERS = [vars(Match)[name].__set__ for name in Match.__slots__]


def _matches(candidates: list[Candidate]) -> list[Match]:
    """It fills one field at a time: the constructor of a frozen class would take four times as long."""
    matches: list[Match] = list(map(object.__new__, [Match] * len(candidates)))
    for setter, values in zip(_SETTERS, zip(*candidates, strict=True), strict=True):
        list(map(setter, matches, values))
    return matches


class Located(NamedTuple):
    """By the index of each text: its matches, if it has any; and the texts whose search was cut short."""

    matches: dict[int, list[Match]]
    exhausted: list[int]


class Options(Steps, total=False):
    alphabet: StrPath | None
    dictionaries: Iterable[StrPath]
    morpho_dictionaries: Iterable[StrPath]
    policy: str
    outputs: str
    language: str | None
    unless: str | Sequence[str] | None  # an expression, or phrases
    unaccented: bool
    guess: bool
    repository: StrPath | None
    unitex_folder: StrPath | None
    cache_dir: StrPath | None
    confine: StrPath | None


class Matcher:
    """A query, ready to search texts. Build one with `from_file`, `from_expression` or `from_phrases`.

    It gets faster as it meets more words, so keep it. Use it from one thread at a time.
    """

    def __init__(self, read: Callable[[Resources], Grammar], options: Options) -> None:
        if unknown := sorted(options.keys() - Options.__optional_keys__):
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        policy = _choice("policy", options.get("policy", "longest"), POLICIES)
        outputs = _choice("outputs", options.get("outputs", "ignore"), OUTPUTS)
        unless = options.get("unless")
        self._resources = resources_of(options)
        self._programs = [graph.program for graph in self._resources.dictionaries.graphs]
        self._steps = Preprocessing(self._resources, self._build, options)
        self.grammar = read(self._resources)
        grammar = self._steps.adapt(self.grammar)
        self._engine = self._build(grammar, policy, outputs)
        self._unless = None
        self._query: list[object] = [policy, outputs, self._states(grammar)]
        if isinstance(unless, str) or unless:
            grammar = self._steps.adapt(_exceptions(unless, self._resources))
            self._unless = self._build(grammar, "longest", "ignore")
            self._query.append(self._states(grammar))
        self._query += self._steps.parts
        self._cues = () if self._steps.parts else cues_of(self._engine.program)

    def _in_language(self, grammar: Grammar) -> Grammar:
        return for_language(grammar, self._resources.lemmas) if self._resources.lemmas else grammar

    def _states(self, grammar: Grammar) -> object:
        return [graph.states for graph in self._in_language(grammar).graphs]

    def _build(self, grammar: Grammar, policy: str, outputs: str) -> Engine:
        program = Program(self._in_language(grammar), self._resources.alphabet, outputs=outputs != "ignore")
        validate(program)
        self._programs.append(program)
        return Engine(program, self._resources.dictionaries, policy, outputs)

    @classmethod
    def from_file(cls, path: StrPath, **options: Unpack[Options]) -> Self:
        """Read an .fst2 file, or a .grf file with its subgraphs."""
        return cls(lambda resources: resources.loader().load(Path(path)), options)

    @classmethod
    def from_expression(cls, expression: str, **options: Unpack[Options]) -> Self:
        """Read a Unitex regular expression."""
        return cls(lambda resources: _expression(expression, resources), options)

    @classmethod
    def from_phrases(cls, phrases: Iterable[str], **options: Unpack[Options]) -> Self:
        """Match each phrase in any inflected form. The option `language` is required."""
        if options.get("language") is None:
            raise OptionError(Message('phrases need a language, such as "sr"'))
        return cls(lambda resources: read_phrases(phrases, resources), options)

    def find(self, text: str) -> list[Match]:
        """The matches, in text order. Issues a `BudgetWarning` if the search was cut short."""
        located = self.locate(self.tokenize([text]))
        if located.exhausted:
            warnings.warn("the step budget was hit, so some matches may be missing", BudgetWarning, 2)
        return located.matches.get(0, [])

    def promising(self, texts: Sequence[str]) -> Sequence[str]:
        """Normalized `texts`, less those in which a glance shows that nothing can match."""
        if not self._cues:
            return texts
        keys = list(map(self._resources.alphabet.key, texts))
        found = {at for cue in self._cues for at, key in enumerate(keys) if cue in key}
        return [texts[at] for at in sorted(found)]

    def tokenize(self, texts: Sequence[str]) -> Batch:
        """The first of the three stages of `find`, for many texts at once."""
        return self._engine.tokenize(texts)

    def lookup(self, batch: Batch) -> None:
        """The second stage: look up the words that this matcher has not met yet."""
        self._engine.lookup(batch)

    def locate(self, batch: Batch, budget: Budget | None = None) -> Located:
        """The last stage. The batches of one page may share a `budget`."""
        prepared, unprepared = None, set[int]()
        if self._steps.parts:
            prepared, unprepared = self._steps.apply(batch.texts, budget or Budget())
            batch = self._engine.tokenize([each.text for each in prepared])
        found, exhausted = _run(self._engine, batch, budget)
        if self._unless and found:
            indexes = list(found)
            vetoes, cut = _run(
                self._unless, self._unless.tokenize([batch.texts[index] for index in indexes]), budget
            )
            for number, spans in vetoes.items():
                found[indexes[number]] = _outside(found[indexes[number]], spans)
            exhausted = sorted({*exhausted, *(indexes[number] for number in cut)})
        if prepared:
            found = {index: prepared[index].in_source(kept) for index, kept in found.items()}
            exhausted = sorted({*exhausted, *unprepared})
        return Located({index: _matches(kept) for index, kept in found.items() if kept}, exhausted)

    def check(self) -> list[str]:
        """Return warnings. Raise `DictionaryError` if nothing can match for want of a dictionary."""
        steps = self._steps
        engines = [("", self._engine), *([("unless: ", self._unless)] if self._unless else [])]
        engines += [(f"{name}: ", engine) for name, engine in steps.engines]
        given = Given(self._resources.dictionaries, frozenset(steps.codes), steps.marks_sentences)
        return [
            prefix + doubt if prefix else doubt  # which may be a Message, and must stay one
            for prefix, engine in engines
            for doubt in [*mistakes(engine.program, self._resources), *check_needs(engine.program, given)]
        ]

    @cached_property
    def revision(self) -> str:
        """A hash of the query, its options and its dictionaries. It does not depend on any path."""
        resources = self._resources
        masks = (arc.mask or Mask() for program in self._programs for arc in program.arcs if arc.looks_up)
        version = grammar_version(resources.lemmas, masks, resources.dictionaries.dela)
        return digest(repr(self._query), resources.revision(), *version)

    @property
    def rewrites_text(self) -> bool:
        """Whether a graph changes the text before the query sees it."""
        return self._steps.has_graphs

    @property
    def files(self) -> list[Path]:
        """Every file that was read."""
        return list(self._resources.files.paths)


def resources_of(options: Options) -> Resources:
    """The alphabet and the dictionaries that these options name."""
    others = {"policy", "outputs", "unless", *Steps.__optional_keys__}
    return Resources(**{name: value for name, value in options.items() if name not in others})  # type: ignore[arg-type]


def _choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise OptionError(
            Message(
                '{name} must be one of {choices}, not "{value}"',
                name=name,
                choices=", ".join(choices),
                value=value,
            )
        )
    return value


def _expression(expression: str, resources: Resources) -> Grammar:
    written = normalize_text(expression) if resources.language else expression.removeprefix("\ufeff")
    return read_expression(written, resources.loader())


def _exceptions(unless: str | Sequence[str], resources: Resources) -> Grammar:
    if isinstance(unless, str):
        return _expression(unless, resources)
    if resources.language is None:
        raise OptionError(Message('phrases need a language, such as "sr"'))
    return read_phrases(unless, resources)


def _run(engine: Engine, batch: Batch, budget: Budget | None) -> tuple[dict[int, list[Candidate]], list[int]]:
    results = list(engine.locate(batch, budget or Budget()))
    return {index: found for index, found, _ in results if found}, [index for index, _, hit in results if hit]


def _outside(candidates: list[Candidate], vetoes: list[Candidate]) -> list[Candidate]:
    """The candidates that overlap no veto. No veto contains another, so their ends are in order too."""
    starts = [start for start, _, _ in vetoes]
    return [
        candidate
        for candidate in candidates
        if not (before := bisect_left(starts, candidate[1])) or vetoes[before - 1][1] <= candidate[0]
    ]
