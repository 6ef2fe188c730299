"""The entries of one text: which dictionary entries hold at each position."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from wmspider.fst import interrupt
from wmspider.fst.dela.lexicon import DelaLexicon, Lexicon
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask
from wmspider.fst.engine.text import Text, tag_entry

Found = list[tuple[int, Entry]]  # each entry, after the position at which it ends


class Ranked(NamedTuple):
    """A dictionary and its priority. For a dictionary graph, `found` is what it gave in one text."""

    level: int
    lexicon: DelaLexicon
    found: list[Entry] | None = None


class Lexicons:
    """The dictionaries that a search sees. `ranked` has the highest priority, the lowest level, first."""

    def __init__(self, ranked: list[Ranked], built_in: list[Lexicon], morphological: list[Lexicon]) -> None:
        self.ranked = ranked
        self.built_in = built_in
        self.morphological = morphological
        self.for_tokens: list[Lexicon] = [*(each.lexicon for each in ranked), *built_in]


class TextEntries:
    """Looks entries up as they are asked for, and notes how much of the text the answers rest on.

    Since the last `begin`, `furthest` is the last position looked at, here or by the matcher, and
    `used_whole_text` says whether a rule looked at the text as a whole.
    """

    def __init__(self, text: Text, lexicons: Lexicons) -> None:
        self.text = text
        self.lexicons = lexicons
        self.furthest = 0
        self.used_whole_text = False
        self._found: dict[int, Found] = {}
        self._places: dict[str, list[int]] = {}
        self._admitted: dict[str, set[Entry]] = {}
        self._used_codes: dict[str, bool] = {}
        self._parts_of_compounds: set[str] | None = None

    def begin(self, start: int) -> None:
        self.furthest, self.used_whole_text, self._found = start, False, {}

    def look_at(self, position: int) -> None:
        if position > self.furthest:
            self.furthest = position

    def at(self, start: int, token: str) -> Found:
        """The simple words and compounds that start with `token`, at `start`."""
        found = self._found.get(start)
        if found is None:
            if len(self._found) > 10_000:
                self._found.clear()
            if token[0] == "{":
                found = [(start + len(token), entry) for entry in [tag_entry(token)] if entry]
            else:
                found = self.by_priority(start, token)
                for lexicon in self.lexicons.built_in:
                    found += self.look_up(lexicon, start, token)
            self._found[start] = found
        return found

    def by_priority(self, start: int, token: str) -> Found:
        """The entries of the ranked dictionaries. One that any place in the text admits holds everywhere."""
        admitted, hidden = self._admitted_at(start, token)
        return admitted + [pair for pair in hidden if pair[1] in self._admitted_anywhere(token)]

    def _admitted_at(self, start: int, token: str) -> tuple[Found, Found]:
        """The entries that this place admits, and the others. A spelling belongs to its first level."""
        admitted: Found = []
        hidden: Found = []
        owners: dict[int, int] = {}
        for level, lexicon, of_graph in self.lexicons.ranked:
            for pair in self.look_up(lexicon, start, token):
                counts = of_graph is None or self.text.chars[start : pair[0]] == pair[1].form
                (admitted if counts and owners.setdefault(pair[0], level) == level else hidden).append(pair)
        return admitted, hidden

    def _admitted_anywhere(self, token: str) -> set[Entry]:
        """The entries admitted at the tokens that differ from `token` only in case or script."""
        self.used_whole_text = True
        text = self.text
        if not self._places:
            for start in text.token_starts():
                self._places.setdefault(text.alphabet.key(text.token(start)), []).append(start)
        key = text.alphabet.key(token)
        if key not in self._admitted:
            self._admitted[key] = {
                entry
                for start in self._places[key]
                for _, entry in self._admitted_at(start, text.token(start))[0]
            }
        return self._admitted[key]

    def look_up(self, lexicon: Lexicon, start: int, token: str) -> Found:
        interrupt.check()
        entries, cursors = lexicon.read(token)
        end = start + len(token)
        found = [(end, entry) for entry in entries]
        while cursors:
            self.look_at(end)
            if not (token := self.text.token(end)):
                break
            end += len(token)
            entries, cursors = lexicon.read_on(cursors, token)
            if entries:
                found += [(end, entry) for entry in entries]
        return found

    def inside(self, start: int) -> Found:
        """The entries of the morphological-mode dictionaries that start at `start`, of any length."""
        chars = self.text.chars
        found: Found = []
        for lexicon in self.lexicons.morphological:
            end, dead = start, 0
            # One dead end is not final: half of a Latin digraph leads nowhere in a Cyrillic dictionary.
            while dead < 2:
                self.look_at(end)
                if end == len(chars):
                    break
                end += 1
                entries, cursors = lexicon.read(chars[start:end])
                dead = 0 if cursors else 2 if chars[end - 1] == " " else dead + 1
                found += [(end, entry) for entry in entries]
        return found

    def fits(self, mask: Mask, entry: Entry) -> bool:
        if not mask.bare:
            return mask.fits(entry, self.text.alphabet.fold)
        if mask.lemma in entry.codes:
            return True
        lemma = self.text.alphabet.fold(entry.lemma)
        return lemma == mask.lemma and not self._is_code(lemma, entry)

    def _is_code(self, name: str, entry: Entry) -> bool:
        """Whether <name> means a code here, although it is the lemma of `entry`."""
        lexicons = self.lexicons
        # Every word is a built-in lemma, even "A". For those, a code counts even if the text does not use it.
        certain = lexicons.morphological + ([] if entry.codes else lexicons.for_tokens)
        if any(name in (lexicon.codes or ()) for lexicon in certain):
            return True
        if "{" not in self.text.chars and not may_have_code(lexicons.for_tokens, name):
            return False
        self.used_whole_text = True
        if name not in self._used_codes:
            found = self._entries_from(self.text.token_starts())
            self._used_codes[name] = any(name in entry.codes for _, _, entry in found)
        return self._used_codes[name]

    def is_unknown(self, start: int, token: str) -> bool:
        if not (self.lexicons.ranked and self.text.alphabet.is_word(token)):
            return False
        if any(entry.codes and end == start + len(token) for end, entry in self.at(start, token)):
            return False
        self.used_whole_text = True
        if self._parts_of_compounds is None:
            found = self._entries_from(self.compound_starts())
            forms = {self.text.chars[at:end] for at, end, entry in found if entry.codes}
            self._parts_of_compounds = {part for form in forms for part in self.text.alphabet.split(form)}
        return token not in self._parts_of_compounds

    def compound_starts(self) -> Iterable[int]:
        """The positions at which a compound may start."""
        tokens = self.text.alphabet.split(self.text.chars)
        positions = [0, *accumulate(map(len, tokens))]
        return {positions[at] for each in self.lexicons.ranked for at in each.lexicon.compound_starts(tokens)}

    def _entries_from(self, starts: Iterable[int]) -> Iterator[tuple[int, int, Entry]]:
        for start in starts:
            for end, entry in self.at(start, self.text.token(start)):
                yield start, end, entry


def may_have_code(lexicons: list[Lexicon], name: str) -> bool:
    return any(lexicon.codes is None or name in lexicon.codes for lexicon in lexicons)
