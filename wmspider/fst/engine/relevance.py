"""Tells the texts in which no dictionary graph can write an entry that a query sees.

An entry fits a mask only if its line holds the mask's lemma, or a code that the mask requires. A graph
puts a line together from its own outputs and the text that it matches. So if the outputs cannot add to
such a word, the text must hold the word, or else tokens that variables can join into it.
"""

from __future__ import annotations

import re

from wmspider.fst.engine.dictionaries import Dictionaries
from wmspider.fst.engine.outputs import Command
from wmspider.fst.engine.program import Arc, Kind, Program

_LETTERS = re.compile(r"[^\W\d_]+")


class Relevance:
    """With `never`, the graphs matter in no text."""

    def __init__(self, query: Program, dictionaries: Dictionaries) -> None:
        self._alphabet = query.alphabet
        self._words = {query.alphabet.key(_needed_word(arc)) for arc in query.labels if arc.looks_up}
        graphs = [graph.program for graph in dictionaries.graphs]
        self.never = not (self._words and graphs)
        self._joins_tokens = any(map(_copies_text, graphs))
        lowest = max((level for level, _ in dictionaries.ranked), default=0)
        outranks = any(level < lowest and each in dictionaries.graphs for level, each in dictionaries.ranked)
        self._always = "" in self._words or outranks or any(map(self._may_write, graphs))

    def holds_for(self, chars: str) -> bool:
        """Whether the graphs have to be run on a text."""
        if self.never or self._always:
            return not self.never
        key = self._alphabet.key
        if any(map(key(chars).__contains__, self._words)):
            return True
        if not self._joins_tokens:
            return False
        parts = set(_LETTERS.findall(key(" ".join(set(self._alphabet.split(chars))))))
        return any(_is_made_of(word, parts) for word in self._words)

    def _may_write(self, graph: Program) -> bool:
        """Whether a graph may write one of the words, although a text has nothing of the kind."""
        if _copies_text(graph) and any(arc.kind is Kind.ENTER_MORPHOLOGY for arc in graph.arcs):
            return True  # its variables hold parts of words, or entries
        pieces = {piece for arc in graph.arcs for piece in arc.output}
        if any(isinstance(piece, Command) and piece.action.startswith("TO_") for piece in pieces):
            return True
        return any(self._adds_to_a_word(each.replace("\\", "")) for each in pieces if isinstance(each, str))

    def _adds_to_a_word(self, literal: str) -> bool:
        for run in _LETTERS.finditer(literal):
            letters, may_join = self._alphabet.key(run[0]), run.start() == 0 or run.end() == len(literal)
            if letters in self._words or (may_join and any(letters in word for word in self._words)):
                return True
        return False


def _needed_word(arc: Arc) -> str:
    """Letters that stand together in the line of every entry that matters to `arc`; "" if none do."""
    if arc.mask is None or arc.negated:
        return ""
    words: list[str] = _LETTERS.findall(" ".join([arc.mask.lemma or "", *sorted(arc.mask.required)]))
    return max(words, key=len, default="")


def _copies_text(graph: Program) -> bool:
    """Whether an output uses a variable that may hold more than the graph's own outputs."""
    own = set(graph.captures) - {arc.name for arc in graph.arcs if arc.kind is Kind.OPEN_INPUT}
    return any(
        isinstance(piece, Command) and (piece.variable not in own or arc.looks_up)
        for arc in graph.arcs
        for piece in arc.output
    )


def _is_made_of(word: str, parts: set[str]) -> bool:
    ends = [0]
    for end in range(1, len(word) + 1):
        if any(word[start:end] in parts for start in ends):
            ends.append(end)
    return ends[-1] == len(word)
