"""A matcher's dictionaries together: their priorities, and the graphs that act as dictionaries."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass

from wmspider.fst.dela.automata import Trie
from wmspider.fst.dela.lexicon import DelaLexicon, Lexicon
from wmspider.fst.dela.lines import Entry, parse_line
from wmspider.fst.engine.entries import Lexicons, Ranked, TextEntries
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.scanner import Scanner
from wmspider.fst.engine.search import Budget, Candidate
from wmspider.fst.engine.text import Text
from wmspider.fst.engine.vocabulary import split_words
from wmspider.fst.errors import Malformed


@dataclass(frozen=True, slots=True)
class DictionaryGraph:
    """`feeds` is "b" to serve the query's morphological mode, "z" to serve later graphs too, or ""."""

    name: str
    program: Program
    outputs: str = "merge"
    policy: str = "longest"
    feeds: str = ""


def output_entries(matches: Iterable[Candidate]) -> list[Entry]:
    """The entries that a dictionary graph's outputs spell. Any other output is skipped."""
    found = []
    for line in dict.fromkeys(output or "" for _, _, output in matches):
        with contextlib.suppress(Malformed):
            found += [] if line.startswith("/") else parse_line(line)
    return found


class Dictionaries:
    """`ranked` pairs each source with its priority, lowest number first. Built-in lemmas have none."""

    def __init__(
        self,
        ranked: list[tuple[int, DelaLexicon | DictionaryGraph]],
        morphological: list[Lexicon],
        built_in: Lexicon | None,
    ) -> None:
        self.ranked = sorted(ranked, key=lambda pair: pair[0])
        self.morphological = morphological
        self.built_in = [built_in] if built_in else []
        self.graphs = [source for _, source in self.ranked if isinstance(source, DictionaryGraph)]
        self.dela: list[Lexicon] = [
            source for _, source in self.ranked if not isinstance(source, DictionaryGraph)
        ]
        self._nothing_found = {graph: _lexicon(graph, []) for graph in self.graphs}
        self._scanners: dict[DictionaryGraph, Scanner] = {}
        self.fixed = self._lexicons({})  # as in a text where no graph finds anything

    def apply(self, text: Text, budget: Budget, words: list[str] | None = None) -> TextEntries:
        """The entries of a text, with those that the graphs find in it."""
        results: dict[DictionaryGraph, tuple[DelaLexicon, list[Entry]]] = {}
        for graph in self.graphs:
            scanner, words = self._scanner(graph), words or split_words(text.chars)
            if (starts := scanner.vocabulary.starts(words)) or results:
                known = TextEntries(text, self._lexicons(results, before=graph))
                if found := output_entries(scanner.find(words, starts, known, budget)):
                    results[graph] = _lexicon(graph, found), found
        return TextEntries(text, self._lexicons(results) if results else self.fixed)

    def _scanner(self, graph: DictionaryGraph) -> Scanner:
        if graph not in self._scanners:
            lexicons = self._lexicons({}, before=graph)
            self._scanners[graph] = Scanner(
                graph.program, lexicons, graph.policy, graph.outputs, protect=True
            )
        return self._scanners[graph]

    def _lexicons(
        self,
        results: dict[DictionaryGraph, tuple[DelaLexicon, list[Entry]]],
        before: DictionaryGraph | None = None,
    ) -> Lexicons:
        """What the graph `before` sees, or else the query, given what the graphs have found."""
        ranked, morphological = [], list(self.morphological)
        for level, source in self.ranked:
            if source is before:
                break
            if isinstance(source, DictionaryGraph):
                lexicon, found = results.get(source, (self._nothing_found[source], []))
                ranked.append(Ranked(level, lexicon, found))
                if source.feeds == "z" or (source.feeds and before is None):
                    morphological.append(lexicon)
            else:
                ranked.append(Ranked(level, source))
        return Lexicons(ranked, self.built_in, morphological)


def _lexicon(graph: DictionaryGraph, entries: list[Entry]) -> DelaLexicon:
    return DelaLexicon(graph.name, Trie(entries), graph.program.alphabet)
