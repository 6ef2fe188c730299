"""A matcher's dictionaries together: their priorities, and the graphs that act as dictionaries."""

from __future__ import annotations

from dataclasses import dataclass

from wmspider.fst.automata import Trie
from wmspider.fst.dela import Entry, parse_line
from wmspider.fst.entries import TextEntries
from wmspider.fst.errors import Malformed
from wmspider.fst.lexicon import DelaLexicon, Lexicon
from wmspider.fst.program import Program
from wmspider.fst.search import Budget, Search, select
from wmspider.fst.text import Text


@dataclass(frozen=True, slots=True)
class DictionaryGraph:
    """`feeds` is "b" to serve the query's morphological mode, "z" to serve later graphs too, or ""."""

    name: str
    program: Program
    outputs: str = "merge"
    policy: str = "longest"
    feeds: str = ""

    def entries(self, known: TextEntries, budget: Budget) -> list[Entry]:
        search = Search(self.program, known, self.outputs, budget, protect=True)
        candidates = select(search.candidates(known.text.token_starts()), self.policy)
        found = []
        for line in dict.fromkeys(output or "" for _, _, output in candidates):
            try:
                found += [] if line.startswith("/") else parse_line(line)
            except Malformed:
                continue
        return found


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

    def apply(self, text: Text, budget: Budget) -> TextEntries:
        """The entries of a whole text."""
        if self.is_local:
            return TextEntries(text, self.lexicons, self.morphological)
        lexicons, morphological, late = list(self.built_in), list(self.morphological), []
        admitted: set[Entry] = set()
        owners: dict[str, int] = {}  # each spelling belongs to the first level that knows it
        tokens = [(start, text.token(start)) for start in text.token_starts()]
        for level, source in self.ranked:
            known = TextEntries(text, lexicons, morphological, admitted=admitted)
            lexicon: Lexicon
            if isinstance(source, DictionaryGraph):
                lexicon = DelaLexicon(source.name, Trie(source.entries(known, budget)), text.alphabet)
                if source.feeds:
                    (morphological if source.feeds == "z" else late).append(lexicon)
            else:
                lexicon = source
            for start, token in tokens:
                for end, entry in known.look_up(lexicon, start, token):
                    spelt = text.chars[start:end]
                    if (lexicon is source or spelt == entry.form) and owners.setdefault(
                        spelt, level
                    ) == level:
                        admitted.add(entry)
            lexicons.append(lexicon)
        return TextEntries(text, lexicons, morphological + late, admitted=admitted)
