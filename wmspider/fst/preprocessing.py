"""What is done to a text before the query sees it: sentence marks, a Replace graph, then a cascade."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from wmspider.fst.engine.fast_path import Engine
from wmspider.fst.engine.search import Budget, Candidate
from wmspider.fst.files import StrPath
from wmspider.fst.notation.boxes import BRACED
from wmspider.fst.notation.grammar import Grammar, Label
from wmspider.fst.notation.relabelling import labels, relabel, spelt
from wmspider.fst.resources import Resources, paths_of
from wmspider.fst.rewritten import Edit, Rewritten, aligned
from wmspider.text.sentences import sentence_breaks

MARK = "{S}"
_PUNCTUATION = "<TOKEN><<^[;,!?:¡¿]$>>_f_"
_TOKEN_BUT_MARK = "<TOKEN><<^[^{]>>_f_"  # a filter sees the form of a lexical tag
_TAG_CODES = re.compile(r"\.([^.,{}$]+)\}")

Build = Callable[[Grammar, str, str], Engine]  # of a grammar, a policy and an output mode


class Steps(TypedDict, total=False):
    sentences: bool
    sentence_graph: StrPath | None
    replace_graph: StrPath | None
    cascade: Iterable[StrPath]


class Prepared:
    """A text as the query sees it."""

    def __init__(self, source: str) -> None:
        self.text = self._source = source
        self._versions: list[Rewritten] = []

    def edit(self, edits: Iterable[Edit]) -> None:
        self._versions.append(Rewritten(self.text, edits))
        self.text = self._versions[-1].text

    def in_source(self, candidates: list[Candidate]) -> list[Candidate]:
        """A match of nothing but added text, such as a lone {S}, is shown at the character before it."""
        found: dict[Candidate, None] = {}
        for start, end, output in candidates:
            for version in reversed(self._versions):
                start, end = version.source_span(start, end)
            words = self._source[start:end]
            if words.strip():
                start, end = end - len(words.lstrip()), start + len(words.rstrip())
            else:
                end = len(self._source[:start].rstrip())
                start = end - 1
            if start >= 0:
                found[start, end, output] = None
        return sorted(found)


class Preprocessing:
    """`parts` is what the matches depend on. `codes` are those of the tags that the graphs write."""

    def __init__(self, resources: Resources, build: Build, asked: Steps) -> None:
        sentences, sentence_graph = asked.get("sentences", False), asked.get("sentence_graph")
        replace_graph, cascade = asked.get("replace_graph"), asked.get("cascade", ())
        self._splits = sentences and sentence_graph is None
        self.marks_sentences = sentences or sentence_graph is not None
        self._marks_edges = False
        self.codes: set[str] = set()
        self.parts: list[object] = ["sentences"] * self._splits
        self.engines: list[tuple[str, Engine]] = []  # each with the name of its file
        self._sentence_engine = None
        if sentence_graph is not None:
            grammar = relabel(resources.loader().load(Path(sentence_graph)), _as_in_preprocessing)
            self._sentence_engine = self._add(build, grammar, "merge")
        steps = [(Path(replace_graph), "replace")] if replace_graph else []
        for path, outputs in steps + [(path, "merge") for path in paths_of(cascade)]:
            grammar = resources.loader().load(path)
            if outputs == "replace":
                grammar = relabel(grammar, _as_in_preprocessing)
            self.engines.append((path.name, self._add(build, self.adapt(grammar), outputs)))
            for label in labels(grammar):
                for codes in _TAG_CODES.findall(label.output):
                    self.codes.update(codes.partition(":")[0].split("+"))

    @property
    def has_graphs(self) -> bool:
        return bool(self._sentence_engine or self.engines)

    def _add(self, build: Build, grammar: Grammar, outputs: str) -> Engine:
        self.parts.append((outputs, [graph.states for graph in grammar.graphs]))
        return build(grammar, "all", outputs)

    def adapt(self, grammar: Grammar) -> Grammar:
        """A grammar for the text as the steps so far leave it."""
        if self.codes:  # <Person> is a code even in a text without such a tag
            names = {f"<{sign}{code}>": f"<{sign}.{code}>" for code in self.codes for sign in ("", "!")}
            grammar = relabel(grammar, lambda it: spelt(it, names[it.text]) if it.text in names else None)
        if not self.marks_sentences:
            return grammar
        self._marks_edges |= any(label.text == MARK for label in labels(grammar))
        return relabel(grammar, _within_sentence)

    def apply(self, sources: Sequence[str], budget: Budget) -> tuple[list[Prepared], set[int]]:
        """The texts, and the indexes of those in which a graph's search was cut short."""
        texts = [Prepared(source) for source in sources]
        exhausted: set[int] = set()
        if self._sentence_engine:
            exhausted |= _transduce(self._sentence_engine, texts, budget)
        if self._splits:
            for each in texts:
                each.edit((at, at, MARK) for at in _breaks(each.text))
        if self._marks_edges:  # they would only slow down a grammar that never asks for a mark
            for each in texts:
                each.edit(_edge_marks(each.text))
        for _, engine in self.engines:
            exhausted |= _transduce(engine, texts, budget)
        return texts, exhausted


def _as_in_preprocessing(label: Label) -> list[list[Label]] | None:
    """Unitex's preprocessing knows <PNC> and <^>, a line break, and reads the output <E> as nothing."""
    if label.text == "<^>":
        return []
    text = _PUNCTUATION if label.text == "<PNC>" else label.text
    changed = replace(label, text=text, output=label.output.replace("<E>", ""))
    return None if changed == label else [[changed]]


def _within_sentence(label: Label) -> list[list[Label]] | None:
    """Only {S} itself gets past a mark. The edges of a text are the same with marks and without."""
    mark = Label(MARK, origin=label.origin)
    if label.text == "{^}":
        return [[label], [label, mark]]
    if label.text == "{$}":
        return [[label], [mark, label]]
    return spelt(label, _TOKEN_BUT_MARK) if label.text in ("<TOKEN>", "<!TOKEN>") else None


def _breaks(text: str) -> list[int]:
    """Where marks go: after the end of each sentence but the last, and never inside a tag."""
    tags = BRACED.finditer(text) if "{" in text else ()
    inside = {at for tag in tags for at in range(tag.start() + 1, tag.end())}
    return [at for at in sentence_breaks(text) if at not in inside]


def _edge_marks(text: str) -> Iterator[Edit]:
    words = text.strip()
    if words and not words.startswith(MARK):
        yield 0, 0, MARK
    if words and not words.endswith(MARK):
        yield len(text.rstrip()), len(text.rstrip()), MARK


def _transduce(engine: Engine, texts: list[Prepared], budget: Budget) -> set[int]:
    """Rewrite from left to right, by the longest match at each place. Of rival outputs the shortest wins."""
    exhausted = set()
    for index, found, hit in engine.locate(engine.tokenize([each.text for each in texts]), budget):
        edits: list[Edit] = []
        done = 0
        for start, end, output in sorted(found, key=lambda match: (match[0], -match[1], len(match[2] or ""))):
            if start >= done:
                done = end
                if output != texts[index].text[start:end]:
                    edits += aligned(texts[index].text, start, end, output or "")
        if edits:
            texts[index].edit(edits)
        if hit:
            exhausted.add(index)
    return exhausted
