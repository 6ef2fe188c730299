"""The words that a matcher has met, each cut into tokens once. A word is what stands between spaces."""

from __future__ import annotations

import re
from operator import length_hint
from typing import Final

from wmspider.compiled import IS_COMPILED
from wmspider.fst import interrupt
from wmspider.fst.alphabet import TAG
from wmspider.fst.dela.automata import NOWHERE
from wmspider.fst.dela.lexicon import Cursors, DelaLexicon
from wmspider.fst.dela.lines import Entry
from wmspider.fst.engine.dfa import Dfa
from wmspider.fst.engine.entries import Lexicons
from wmspider.fst.engine.lookups import Compounds
from wmspider.fst.engine.openings import WordStarts
from wmspider.fst.engine.program import Kind, Program
from wmspider.fst.engine.search import Candidate
from wmspider.fst.engine.symbols import END, UNDECIDED, Labels, Reading, Symbol
from wmspider.fst.engine.text import is_regular
from wmspider.fst.errors import Exhausted

LAST: Final = "\n"  # is added to the last word of a text, which no space follows
_LONGEST_NUMBER: Final = 30  # digits that the automaton steps over
_UNFIT: Final = Reading(None, False, False)  # stands in for that of a token which no first label can read
_WORDS: Final = re.compile(rf"(?:^| )((?:[^ {{]++|{TAG}|\{{)*+)")


def split_words(chars: str, *, tags: bool = True) -> list[str]:
    """The words of a `Text`. A tag stays whole, with its spaces."""
    words: list[str] = _WORDS.findall(chars) if tags and "{" in chars else chars.split(" ")
    words[-1] += LAST
    return words


class NotClean(Exception):
    """A text has irregular spaces or characters, so its words are not those of its `Text`."""


class Answer:
    """What the reference matcher found from a token. If it read on, `after` has it by the next word."""

    def __init__(self) -> None:
        self.matches: list[Candidate] | None = None  # with positions that count from the token
        self.after: dict[str, Answer] = {}


class Token:
    """One token of one word. `next` is None if the next token is the first of the next word."""

    def __init__(self, spelling: str, following: Token | None) -> None:
        # A search reads the first few fields of every token, so they lie together in memory.
        self.word = ""  # on the first token of a word
        self.next = following
        self.length = len(spelling)
        self.symbol: Symbol | None = None  # set by `Vocabulary.resolve`, if `alone` holds everywhere
        self.starts = False  # whether a match may start here
        self.is_plain = False  # as `Alphabet.is_plain` says
        self.spelling = spelling
        # `Vocabulary.resolve` sets these.
        self.alone: Symbol | None = None  # its symbol where it starts no compound, if all texts agree on it
        self.onward = NOWHERE  # the state of the one cursor in `compounds`, if there is only one
        self.onward_in = 0  # and the index of its dictionary
        self.is_resolved = False
        self.is_named = False
        self.is_compound = False  # one starts here and ends in the same word
        self.compounds: Compounds = ()  # those that go on after the word
        # These are learnt from texts.
        self.dead_ends: dict[str, None] | None = None  # the next word or two, where they complete none
        self.looks_far = False  # some dead end has two words
        self.answer: Answer | None = None
        self.key: str | None = None
        self.digits = 0  # how many stand in a row from here


class Vocabulary:
    """It forgets everything when it holds about `limit` bytes. Tokens in use stay valid."""

    def __init__(self, program: Program, lexicons: Lexicons, dfa: Dfa, limit: int) -> None:
        self._alphabet = program.alphabet
        self._dfa = dfa
        self._limit = limit
        self._size = 0
        first = dfa.openings.first_arcs(program.start)
        self._word_starts = WordStarts(program, first)
        self.labels = Labels(program, {arc.label for arc in first}, lexicons)
        self._lookups = self.labels.lookups
        self.start_looks_up = bool(self._lookups.first) or self._word_starts.is_any
        self._sees_spaces = any(arc.kind in (Kind.SPACE, Kind.NO_SPACE) for arc in program.arcs)
        self._words: dict[str | None, Token] = {}  # the first token of each
        self._non_starters: set[str] = set()  # the words in which no match can start
        self._readings: dict[str | None, Reading] = {}  # by token
        self._compounds: dict[str, Compounds] = {}
        self._end = Token("", None)
        self._end.alone = self._end.symbol = END
        self._end.is_resolved = True
        self._forget()

    def _forget(self) -> None:
        # A table with a key that is no string keeps the hashes, so a lookup reads less memory.
        self._words, self._readings, self._compounds = {None: self._end}, {None: _UNFIT}, {}
        self._non_starters.clear()
        self._size = 0

    def grow(self, size: int) -> None:
        self._size += size
        if self._size & 0x7FFF < size:  # about once in a hundred words
            interrupt.check()
        if self._size > self._limit:
            self._forget()

    def starts(self, words: list[str], *, is_clean: bool = True) -> list[int]:
        """The indexes of the words in which a match may start.

        Known words are clean, so a text need not be cleaned first: a new word that is not raises `NotClean`.
        """
        found: list[int] = []
        none_starts, rest, last = self._non_starters.issuperset, iter(words), len(words) - 1
        # The test stops at the first other word, and `rest` goes on from there.
        while not none_starts(rest):
            index = last - length_hint(rest)
            word: str | None = words[index]
            while word is not None and word not in self._non_starters:
                token = self._words.get(word)
                if token is not None:
                    words[index] = token.word  # a table finds the very string that it holds sooner
                if token is not None or self._can_start_in(word, is_clean):
                    found.append(index)
                word = next(rest, None)
                index += 1
        return found

    def _can_start_in(self, word: str, is_clean: bool) -> bool:
        if not (is_clean or (word.isascii() and word.isalpha())):  # noqa: SIM102
            if not (word and is_regular(word.removesuffix(LAST), self._alphabet)):
                raise NotClean
        spellings = self._alphabet.split(word.removesuffix(LAST))
        self.grow(150 * len(spellings) + 4 * len(word))
        for spelling in spellings:
            if self._may_start(spelling):
                self._link(word, spellings)
                return word not in self._non_starters
        if word:  # an empty one must go on showing that a text is not clean
            self._non_starters.add(word)
        return False

    def _may_start(self, spelling: str) -> bool:
        if self._word_starts.holds_for(spelling):
            return True
        try:
            reading = self._readings.get(spelling) or self._read(spelling, if_first=True)
        except Exhausted:
            return True
        if reading.may_start or reading is _UNFIT:
            return reading.may_start
        return spelling in self._compounds or spelling.isdigit()

    def first_token(self, word: str) -> Token:
        return self._words.get(word) or self._link(word, self._alphabet.split(word.removesuffix(LAST)))

    def _link(self, word: str, spellings: list[str]) -> Token:
        self.grow(100 + 300 * len(spellings) + 4 * len(word))
        token = self._end if word.endswith(LAST) else None
        if len(spellings) == 2:  # many words can share a last comma
            token, spellings = self.first_token(word[len(spellings[0]) :]), spellings[:1]
        digits, starts = (token.digits, token.starts) if token else (0, False)
        for spelling in reversed(spellings):
            token = Token(spelling, token)
            token.is_plain = self._alphabet.is_plain(spelling)
            token.digits = digits = digits + 1 if token.length == 1 and spelling in "0123456789" else 0
            token.starts = self._word_starts.holds_for(spelling) or self._starts(token)
            starts |= token.starts
        first = token or self._end
        if word:  # an empty one shows that a text is not clean
            self._words[word], first.word = first, word
            if not starts:
                self._non_starters.add(word)
        return first

    def _starts(self, token: Token) -> bool:
        if not self._may_start(token.spelling):
            return False
        self.resolve(token)
        if token.alone is None or token.is_named or self._dfa.can_start(token.alone):
            return True
        if token.is_compound:
            return bool(self._lookups.first)
        gates = self._lookups.first_gates
        return any(gates.passes(index, token.spelling, spaced=True) for index, _ in token.compounds)

    def symbol(self, reading: Reading, token: Token) -> Symbol | None:
        return reading.spaced if self._sees_spaces and token.next is None else reading.unspaced

    def resolve(self, token: Token) -> None:
        """Work out all that a token's own word can tell about its symbol."""
        try:
            reading = self._readings.get(token.spelling)
            if reading is None or reading is _UNFIT:
                reading = self._read(token.spelling, if_first=False)
            compounds = self._compounds.get(token.spelling)
            if token.digits > 1 and self.labels.numbers:
                reading = self._with_number(reading, token)
        except Exhausted:
            token.alone = token.symbol = UNDECIDED
        else:
            token.is_named, token.alone = reading.is_named, self.symbol(reading, token)
            if compounds:
                self._follow_compounds(token, compounds)
            if not (token.is_compound or token.compounds):
                token.symbol = token.alone
        token.is_resolved = True

    def _read(self, spelling: str, *, if_first: bool) -> Reading:
        if self.labels.may_be_slow:
            interrupt.check()
        found = self.labels.read(spelling, if_first=if_first)
        if found is None:
            self._readings[spelling] = _UNFIT
            return _UNFIT
        self.grow(400)
        self._readings[spelling], compounds = found
        if compounds:
            self._compounds[spelling] = compounds
        return found[0]

    def _with_number(self, reading: Reading, token: Token) -> Reading:
        """The reading of a digit that more digits follow: <NB> reads them all."""
        numbers, moves = self.labels.numbers, reading.moves
        if token.digits > _LONGEST_NUMBER:
            raise Exhausted
        if moves is None or any(arc.filter for arc in numbers):
            return self.labels.reading(None, reading.is_named)
        moves = moves - {(arc.label, 1) for arc in numbers} | {(arc.label, token.digits) for arc in numbers}
        return self.labels.reading(moves, reading.is_named)

    def _follow_compounds(self, token: Token, compounds: Compounds) -> None:
        onward = self._read_rest(compounds, token.next)
        token.is_compound = onward is None
        for index, cursors in onward or ():
            if self._lookups.gates.passes(index, token.spelling, spaced=True):
                is_only = IS_COMPILED and len(cursors) == 1 and not token.compounds
                token.onward, token.onward_in = cursors[0][0] if is_only else NOWHERE, index
                token.compounds += ((index, cursors),)

    def is_alone(self, token: Token, words: list[str], index: int) -> bool:
        """Quick tests that the next words complete no compound. If they fail, `look_ahead` decides."""
        if token.onward != NOWHERE:  # machine code walks a dictionary sooner than it reads `dead_ends`
            following = self.first_token(words[index + 1])
            automaton = self._lookups.dela[token.onward_in].automaton
            if following.is_plain and automaton.follow(token.onward, following.spelling) == NOWHERE:
                return True
        if token.dead_ends is None:
            return False
        return words[index + 1] in token.dead_ends or (
            token.looks_far and " ".join(words[index + 1 : index + 3]) in token.dead_ends
        )

    def look_ahead(self, token: Token, words: list[str], index: int) -> int:
        """How many words after the one at `index` show that `token` starts no compound; -1 if it does."""
        compounds: Compounds | None = None if token.is_compound else token.compounds
        at = index
        while compounds:
            at += 1
            compounds = self._read_rest(compounds, self.first_token(words[at]))
        if compounds is not None and 0 < at - index <= 2:
            self.grow(150)
            token.dead_ends = token.dead_ends or {}
            token.dead_ends[" ".join(words[index + 1 : at + 1])] = None
            token.looks_far |= at - index == 2
        return -1 if compounds is None else at - index

    def with_compounds(self, token: Token, words: list[str], index: int) -> Symbol | None:
        """The symbol of a token that starts compounds. None if the reference matcher must work it out."""
        compounds, lookups = self._compounds.get(token.spelling), self._lookups
        if compounds is None or token.alone is None or token.alone is UNDECIDED:
            return None
        longest: dict[int, int] = {}  # by label: a mask reads only the longest compound that fits it
        owners: dict[int, int] = {}  # the level that has a form, by the form's number of tokens
        for number, cursors in compounds:
            level = lookups.levels[number]
            for count, entry in self._forms(lookups.dela[number], cursors, token, words, index):
                labels = lookups.reading_compound(entry)
                if labels is None or not count or owners.setdefault(count, level) != level:
                    return None
                for label in labels:
                    longest[label] = max(count, longest.get(label, 0))
        return self.symbol(self.labels.reading(token.alone.moves.union(longest.items()), False), token)

    def _forms(
        self, lexicon: DelaLexicon, cursors: Cursors, token: Token, words: list[str], index: int
    ) -> list[tuple[int, Entry]]:
        """The entries that go on after `token`, and their numbers of tokens: 0 if one ends with a space."""
        found: list[tuple[int, Entry]] = []
        count = 1
        while cursors:
            if token.next is None:
                entries, cursors = lexicon.read_on(cursors, " ")
                found += [(0, entry) for entry in entries]
                index += 1
            token = token.next or self.first_token(words[index])
            if token is self._end:
                break
            count += 1
            entries, cursors = lexicon.read_on(cursors, token.spelling)
            found += [(count, entry) for entry in entries]
        return found

    def _read_rest(self, compounds: Compounds, first: Token | None) -> Compounds | None:
        """The forms that go on past the rest of a word and its space. None if one of them ends on the way."""
        onward: Compounds = ()
        for index, cursors in compounds:
            lexicon, token = self._lookups.dela[index], first
            while cursors and token is not self._end:
                entries, cursors = lexicon.read_on(cursors, " " if token is None else token.spelling)
                if entries:
                    return None
                if token is None:
                    onward += ((index, cursors),) if cursors else ()
                    break
                token = token.next
        return onward
