"""Where a match may start. It runs the automaton over whole words, so a known word costs one lookup.

It loses where nearly every word can start a match.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from operator import length_hint

from wmspider.fst import interrupt
from wmspider.fst.engine.dfa import Compound, Dfa, State
from wmspider.fst.engine.text import Text

LOOKAHEAD = 16  # words read before the answer is "maybe"

_ASCII = re.compile(r"([A-Za-z]+)([!-@]*)")  # most words: letters, then perhaps punctuation


class Prefilter:
    def __init__(self, dfa: Dfa) -> None:
        self._dfa = dfa
        self._alphabet = dfa.alphabet
        self._non_starters: set[str] = set()  # the words in which no match can start
        self._first: dict[str, State] = {}  # the state after each of the others

    def trim(self) -> bool:
        """Forget everything if the automaton's bound is passed, and say so."""
        full = self._dfa.trim()
        if full:
            self._non_starters, self._first = set(), {}
        return full

    def starts(self, text: str, words: list[str]) -> Iterator[tuple[int, int]]:
        """Each word in which a match may start: its index, and its offset in `text`, which joins `words`."""
        all_non_starters, first, maybe = self._non_starters.issuperset, self._first.get, self._dfa.maybe
        rest, last, padded, offset = iter(words), len(words) - 1, f" {text} ", -1
        # Half of the cost of a page. The test stops at the first other word, and `rest` goes on from there.
        while not all_non_starters(rest):
            at = index = last - length_hint(rest)
            state = first(phrase := words[index]) or self._meet(phrase)
            while state and state is not maybe and at - index < LOOKAHEAD:
                at += 1
                try:
                    state = state.words[words[at]]
                except KeyError:
                    assert state
                    state = self._after_word(state, words[at], self._tokens(words[at]))
                except IndexError:
                    state = None
            if state:
                if at > index:
                    phrase = " ".join(words[index : at + 1])
                # The same words further left would have been a start too, so the next such place is this one.
                offset = padded.find(f" {phrase} ", offset + 1)
                yield index, offset

    def _meet(self, word: str) -> State | None:
        if state := self._after_first(self._tokens(word)):
            self._first[word] = state
        else:
            self._non_starters.add(word)
        return state

    def _tokens(self, word: str) -> list[str]:
        interrupt.check()
        self._dfa.size += 120 + 2 * len(word)
        if word.isascii() and self._alphabet.has_ascii:
            if word.isalpha():
                return [word]
            if parts := _ASCII.fullmatch(word):
                return [parts[1], *parts[2]]
        if not word.isalpha() or self._alphabet.tolerant:
            word = Text(word, self._alphabet, keep_bom=True).chars.strip(" ")
        tokens: list[str] = self._alphabet.token.findall(word)
        return tokens

    def _after_first(self, tokens: list[str]) -> State | None:
        """The state after a word, with a match begun at each of its tokens."""
        dfa, state = self._dfa, None
        start = dfa.start
        if start is None or start.final:
            return dfa.maybe if start and tokens else None
        for token in tokens:
            new = None if token == " " else dfa.step(start, token)
            if not (state or new):
                continue
            state = state and dfa.step(state, token)
            if state and new and not (state.final or new.final):
                state = new = dfa.union(state, new)
            if (state and state.final) or (new and new.final):
                return dfa.maybe
            state = state or new
        return state and self._after_tokens(state, [])

    def _after_word(self, first: State, word: str, tokens: list[str]) -> State | None:
        state: State | None = first
        if first.compounds and tokens and not _continues(first.compounds, tokens[0]):
            # The usual case, and the state without compounds has probably met this word.
            if (state := first.plain) and not state.final:
                state = state.words[word] if word in state.words else self._after_word(state, word, tokens)
        elif tokens:
            state = self._after_tokens(first, tokens)
        first.words[word] = state
        return state

    def _after_tokens(self, state: State, tokens: list[str]) -> State | None:
        """The state after `tokens` and a space."""
        for token in [*tokens, " "]:
            following = self._dfa.step(state, token)
            if following is None or following.final:
                return following and self._dfa.maybe
            state = following
        return state


def _continues(compounds: Iterable[Compound], token: str) -> bool:
    for lexicon, cursors, _, _ in compounds:  # noqa: SIM110 (a generator would double the cost)
        if lexicon.read_on(cursors, token)[1]:
            return True
    return False
