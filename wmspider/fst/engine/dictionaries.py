"""A matcher's dictionaries together: their priorities, and the graphs that act as dictionaries."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from wmspider.fst.dela.automata import Trie
from wmspider.fst.dela.lexicon import DelaLexicon, Lexicon
from wmspider.fst.dela.lines import Entry, parse_line
from wmspider.fst.engine.dfa import Dfa
from wmspider.fst.engine.entries import TextEntries
from wmspider.fst.engine.prefilter import Prefilter
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.search import Budget, Search, select
from wmspider.fst.engine.text import Text
from wmspider.fst.errors import Malformed

CACHE_BYTES = 40_000_000


@dataclass(frozen=True, slots=True)
class DictionaryGraph:
    """`feeds` is "b" to serve the query's morphological mode, "z" to serve later graphs too, or ""."""

    name: str
    program: Program
    outputs: str = "merge"
    policy: str = "longest"
    feeds: str = ""

    def entries(self, known: TextEntries, prefilter: Prefilter, budget: Budget) -> list[Entry]:
        search = Search(self.program, known, self.outputs, budget, protect=True)
        candidates = select(search.candidates(_starts(known.text, prefilter), self.policy), self.policy)
        found = []
        for line in dict.fromkeys(output or "" for _, _, output in candidates):
            with contextlib.suppress(Malformed):
                found += [] if line.startswith("/") else parse_line(line)
        return found


def _starts(text: Text, prefilter: Prefilter) -> Iterator[int]:
    if "{" in text.chars:
        yield from text.token_starts()
        return
    prefilter.trim()
    words = text.chars.split(" ")
    for index, offset in prefilter.starts(text.chars, words):
        yield from (offset + token.start() for token in text.alphabet.token.finditer(words[index]))


class Dictionaries:
    """`ranked` pairs each source with its priority, lowest number first. Built-in lemmas have none."""

    def __init__(
        self,
        ranked: list[tuple[int, Lexicon | DictionaryGraph]],
        morphological: list[Lexicon],
        built_in: Lexicon | None,
    ) -> None:
        self.ranked = sorted(ranked, key=lambda pair: pair[0])
        self.morphological = morphological
        self.built_in = [built_in] if built_in else []
        self.graphs = [source for _, source in self.ranked if isinstance(source, DictionaryGraph)]
        self.dela = [source for _, source in self.ranked if not isinstance(source, DictionaryGraph)]
        self.lexicons = self.dela + self.built_in
        # Whether the entries of a token are the same in every text.
        self.is_local = not self.graphs and len({level for level, _ in ranked}) < 2
        self._prefilters = {graph: self._prefilter(graph, self.lexicons) for graph in self.graphs}
        # For a graph that also sees what earlier ones found, which no prefilter can foresee.
        self._blind = {graph: self._prefilter(graph, None) for graph in self.graphs[1:]}

    @staticmethod
    def _prefilter(graph: DictionaryGraph, lexicons: list[Lexicon] | None) -> Prefilter:
        return Prefilter(Dfa(graph.program, lexicons, ranked=True, limit=CACHE_BYTES))

    def without_graphs(self) -> Dictionaries:
        """What holds in a text where no graph can start."""
        ranked = [pair for pair in self.ranked if not isinstance(pair[1], DictionaryGraph)]
        # Words are unknown only if there is a dictionary, even one that found nothing.
        empty = DelaLexicon("", Trie([]), self.graphs[0].program.alphabet)
        return Dictionaries(ranked or [(0, empty)], self.morphological, next(iter(self.built_in), None))

    def any_graph_starts(self, text: Text) -> bool:
        return any(True for prefilter in self._prefilters.values() for _ in _starts(text, prefilter))

    def apply(self, text: Text, budget: Budget) -> TextEntries:
        """The entries of a whole text."""
        if self.is_local:
            return TextEntries(text, self.lexicons, self.morphological)
        lexicons, morphological = list(self.built_in), list(self.morphological)
        prefilters = self._prefilters
        late: list[Lexicon] = []
        admitted: set[Entry] = set()
        owners: dict[str, int] = {}  # each spelling belongs to the first level that knows it
        tokens = [(start, text.token(start)) for start in text.token_starts()]
        for level, source in self.ranked:
            known = TextEntries(text, lexicons, morphological, admitted=admitted)
            lexicon: Lexicon
            if isinstance(source, DictionaryGraph):
                found = source.entries(known, prefilters[source], budget)
                prefilters = self._blind if found else prefilters
                lexicon = DelaLexicon(source.name, Trie(found), text.alphabet)
                if source.feeds:
                    (morphological if source.feeds == "z" else late).append(lexicon)
            else:
                lexicon = source
            for start, token in tokens if lexicon is source or found else ():
                for end, entry in known.look_up(lexicon, start, token):
                    spelt = text.chars[start:end]
                    if (lexicon is source or spelt == entry.form) and owners.setdefault(
                        spelt, level
                    ) == level:
                        admitted.add(entry)
            lexicons.append(lexicon)
        return TextEntries(text, lexicons, morphological + late, admitted=admitted)
