"""Tells the texts in which no dictionary graph can write an entry that a query sees.

An entry fits a mask only if its line holds the mask's lemma, or a code that the mask requires. A graph
puts a line together from its own outputs and the text that it matches. So if the outputs cannot add to
such a word, the text must hold all of it.
"""

from __future__ import annotations

import re

from wmspider.fst.engine.dictionaries import Dictionaries
from wmspider.fst.engine.outputs import Command
from wmspider.fst.engine.program import Arc, Kind, Program

_LETTERS = re.compile(r"[^\W\d_]+")


class Relevance:
    def __init__(self, query: Program, dictionaries: Dictionaries) -> None:
        self._key = query.alphabet.key
        # "" is in every text.
        self._words = {self._key(_needed_word(arc)) for arc in query.labels if arc.looks_up}
        lowest = max((level for level, _ in dictionaries.ranked), default=0)
        outranks = any(level < lowest and each in dictionaries.graphs for level, each in dictionaries.ranked)
        self._always = bool(self._words) and (
            "" in self._words or outranks or any(self._may_write(g.program) for g in dictionaries.graphs)
        )
        self.never = not (self._words and dictionaries.graphs)

    def holds_for(self, chars: str) -> bool:
        """Whether the graphs have to be run on a text."""
        if self.never or self._always:
            return not self.never
        return any(map(self._key(chars).__contains__, self._words))

    def _may_write(self, graph: Program) -> bool:
        captures = set(graph.captures) - {arc.name for arc in graph.arcs if arc.kind is Kind.OPEN_INPUT}
        for arc in graph.arcs:
            for piece in arc.output:
                if isinstance(piece, Command) and (piece.variable not in captures or arc.looks_up):
                    return True  # it can copy parts of the text, or of an entry, in any order
        literals = {piece for arc in graph.arcs for piece in arc.output if isinstance(piece, str)}
        return any(self._adds_to_a_word(literal.replace("\\", "")) for literal in literals)

    def _adds_to_a_word(self, literal: str) -> bool:
        for run in _LETTERS.finditer(literal):
            letters, may_join = self._key(run[0]), run.start() == 0 or run.end() == len(literal)
            if letters in self._words or (may_join and any(letters in word for word in self._words)):
                return True
        return False


def _needed_word(arc: Arc) -> str:
    """Letters that stand together in the line of every entry that matters to `arc`."""
    if arc.mask is None or arc.negated:
        return ""
    words: list[str] = _LETTERS.findall(" ".join([arc.mask.lemma or "", *sorted(arc.mask.required)]))
    return max(words, key=len, default="")
