"""The fast path: split texts into words, let the prefilter choose starts, and search only there.

The general matcher runs on a short window of words, and reports how far it looked. Its answer is
remembered under exactly those words. A rule that depends on the whole text sends the text to the
general matcher whole, and the prefilter then only rules starts out.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wmspider.fst import interrupt
from wmspider.fst.engine.dfa import Dfa
from wmspider.fst.engine.dictionaries import CACHE_BYTES, Dictionaries
from wmspider.fst.engine.entries import NeedsWholeText, TextEntries
from wmspider.fst.engine.prefilter import Prefilter
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.search import Budget, Candidate, Search, select
from wmspider.fst.engine.text import Text, has_tags

_WINDOWS = (8, 32)  # words
_SHORT = 400  # characters: the automaton counts no steps, so it runs only on a window this short
_END = " "  # stands for the end of the text in the memory of answers; no word is a space

_Start = tuple[int, int]  # the index of a word in the batch, and its offset in its text


@dataclass(slots=True)
class Batch:
    """The texts of one page, split into words."""

    texts: Sequence[str]
    joined: str
    words: list[str]
    starts: dict[int, list[_Start]] | None = None  # the words in which a match may start, by text


class Engine:
    def __init__(
        self, program: Program, dictionaries: Dictionaries, policy: str, outputs: str, size: int = CACHE_BYTES
    ) -> None:
        self.program = program
        self._dictionaries = dictionaries
        self._policy = policy
        self._outputs = outputs
        self._looks_up = any(arc.looks_up for arc in program.arcs)
        foreseen = None if dictionaries.graphs else dictionaries.lexicons
        self._dfa = Dfa(program, foreseen, ranked=not dictionaries.is_local, limit=size)
        self._prefilter = Prefilter(self._dfa)
        # The codes of the morphological mode's dictionaries decide what a bare name means.
        self._is_plain = self._dfa.is_plain and outputs == "ignore" and not dictionaries.morphological
        self._graphless = None  # for the texts in which no dictionary graph can start, as most are
        if dictionaries.graphs and self._looks_up:
            self._graphless = Engine(program, dictionaries.without_graphs(), policy, outputs)
        # A trie of words. A leaf is a tuple of candidates, with offsets from the first word.
        self._answers: dict[str, Any] = {}

    def tokenize(self, texts: Sequence[str]) -> Batch:
        # One separator for each character, so that offsets follow from the lengths of the words.
        joined = " ".join(texts).replace("\n", " ")
        return Batch(texts, joined, joined.split(" "))

    def lookup(self, batch: Batch) -> None:
        if self._prefilter.trim():
            self._answers = {}
        found: dict[int, list[_Start]] = {}
        starts: list[_Start] = []
        number, base, end = -1, 0, 0
        for index, offset in self._prefilter.starts(batch.joined, batch.words):
            if offset >= end:
                while offset >= end:
                    number += 1
                    base, end = end, end + len(batch.texts[number]) + 1
                starts = found[number] = []
            starts.append((index, offset - base))
        batch.starts = found

    def locate(self, batch: Batch, budget: Budget) -> Iterator[tuple[int, list[Candidate], bool]]:
        """For each text that may match: its index, its matches, and whether the budget was hit."""
        if batch.starts is None:
            self.lookup(batch)
        starts = batch.starts or {}
        # Tags change how a text is cut, and a leading BOM is dropped there only. A window has no line breaks,
        # so it would also take for a tag what spans two lines.
        special = {
            index
            for index, text in enumerate(batch.texts)
            if ("{" in text and has_tags(text.replace("\n", " "))) or text[:1] == "\ufeff"
        }
        for index in sorted(starts.keys() | special):
            text = batch.texts[index]
            budget.grant(len(text))
            if index in special:
                found = self._whole(text, None, budget)
            elif self._graphless and not self._dictionaries.any_graph_starts(
                Text(text, self.program.alphabet)
            ):
                results = self._graphless.locate(self.tokenize([text]), budget)
                found = [candidate for _, candidates, _ in results for candidate in candidates]
            else:
                found = self._by_windows(text, batch.words, starts[index], budget)
            yield index, select(found, self._policy), budget.cuts > 0

    def _by_windows(
        self, text: str, words: list[str], starts: list[_Start], budget: Budget
    ) -> list[Candidate]:
        found: list[Candidate] = []
        length = len(text)
        try:
            if self._looks_up and not self._dictionaries.is_local:
                raise NeedsWholeText
            for index, offset in starts:
                if len(found) > budget.matches_left:
                    budget.cuts += 1
                    break
                answer, at, position = self._answers.get(words[index]), index, offset
                while type(answer) is dict:
                    position += len(words[at]) + 1
                    at += 1
                    answer = answer.get(words[at] if position <= length else _END)
                if answer is None:
                    answer = self._answer(words, index, length - offset, budget)
                for start, end, output in answer:
                    found.append((offset + start, offset + end, output))
        except NeedsWholeText:
            return self._whole(text, [(offset, offset + len(words[i])) for i, offset in starts], budget)
        return found

    def _answer(self, words: list[str], index: int, left: int, budget: Budget) -> tuple[Candidate, ...]:
        """Search from the tokens of one word. `left` characters of the text remain, that word included."""
        interrupt.check()
        cuts = budget.cuts
        for size in _WINDOWS:
            source = " ".join(words[index : index + size])[:left]
            text = Text(source, self.program.alphabet, keep_bom=True)
            starts = text.first_starts(len(words[index]))
            found, furthest = self._by_dfa(text, starts) or self._by_search(text, starts, budget)
            at_end = furthest >= len(text.chars)
            if at_end and len(source) < left:
                continue
            answer = tuple(_in_source(found, text))
            if budget.cuts == cuts:
                seen = source.count(" ", 0, len(source) if at_end else text.source_start(furthest))
                self._remember(words[index : index + seen + 1] + [_END] * at_end, answer)
            return answer
        raise NeedsWholeText

    def _by_dfa(self, text: Text, starts: list[int]) -> tuple[list[Candidate], int] | None:
        """The candidates and the furthest position read, if the automaton is sure of them."""
        if not self._is_plain or len(text.chars) > _SHORT:
            return None
        found: list[Candidate] = []
        furthest = 0
        for start in starts:
            if not (run := self._dfa.ends(text.chars, start)):
                return None
            found += select([(start, end, None) for end in run[0]], self._policy)
            furthest = max(furthest, run[1])
        return found, furthest

    def _by_search(self, text: Text, starts: list[int], budget: Budget) -> tuple[list[Candidate], int]:
        known = self._dictionaries
        entries = TextEntries(text, known.lexicons, known.morphological, whole=False)
        return self._search(entries, starts, budget), entries.furthest

    def _search(self, entries: TextEntries, starts: Iterable[int], budget: Budget) -> list[Candidate]:
        return Search(self.program, entries, self._outputs, budget).candidates(starts, self._policy)

    def _remember(self, key: list[str], answer: tuple[Candidate, ...]) -> None:
        if self._dfa.is_full:
            return
        self._dfa.size += 150 + 2 * len(key[-1]) + sum([100 + 2 * len(each[2] or "") for each in answer])
        node = self._answers
        for word in key[:-1]:
            if word not in node:
                node[word] = {}
                self._dfa.size += 300 + 2 * len(word)
            if not isinstance(node := node[word], dict):
                return
        node[key[-1]] = answer

    def _whole(self, source: str, spans: list[tuple[int, int]] | None, budget: Budget) -> list[Candidate]:
        """Search a whole text, from the tokens that start within `spans`, or from all of them."""
        text = Text(source, self.program.alphabet)
        entries = self._dictionaries.apply(text, budget) if self._looks_up else TextEntries(text, [], [])
        starts = text.token_starts()
        if spans is not None:
            edges = [edge for span in spans for edge in span]
            starts = (at for at in starts if bisect_right(edges, text.source_start(at)) % 2)
        return _in_source(self._search(entries, starts, budget), text)


def _in_source(candidates: list[Candidate], text: Text) -> list[Candidate]:
    return [(text.source_start(start), text.source_end(end), output) for start, end, output in candidates]
