"""The entries of one text: which dictionary entries hold at each position."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from wmspider.fst import interrupt
from wmspider.fst.dela.lexicon import DelaLexicon, Lexicon
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask
from wmspider.fst.engine.text import Text, tag_entry

Found = list[tuple[int, Entry]]  # each entry, after the position at which it ends


class NeedsWholeText(Exception):
    """A rule that depends on the whole text was met while searching only a part of it."""


class TextEntries:
    """`admitted`, when priorities apply, holds the DELA entries that the text lets in.

    `furthest` is the furthest position that has been looked at, here or by the matcher.
    """

    def __init__(
        self,
        text: Text,
        lexicons: list[Lexicon],
        morphological: list[Lexicon],
        *,
        whole: bool = True,
        admitted: set[Entry] | None = None,
    ) -> None:
        self.text = text
        self.lexicons = lexicons
        self.morphological = morphological
        self.furthest = 0
        self._whole = whole
        self._admitted = admitted
        self._found: dict[int, Found] = {}

    def require_whole(self) -> None:
        if not self._whole:
            raise NeedsWholeText

    def at(self, start: int, token: str) -> Found:
        """The simple words and compounds that start with `token`, at `start`."""
        found = self._found.get(start)
        if found is None:
            if len(self._found) > 10_000:
                self._found.clear()
            if token[0] == "{":
                found = [(start + len(token), entry) for entry in [tag_entry(token)] if entry]
            else:
                found = []
                for lexicon in self.lexicons:
                    found += self.look_up(lexicon, start, token)
                if self._admitted is not None:
                    found = [
                        (end, entry) for end, entry in found if not entry.codes or entry in self._admitted
                    ]
            self._found[start] = found
        return found

    def look_up(self, lexicon: Lexicon, start: int, token: str) -> Found:
        interrupt.check()
        entries, cursors = lexicon.read(token)
        end = start + len(token)
        found = [(end, entry) for entry in entries]
        while cursors:
            if end > self.furthest:
                self.furthest = end
            if not (token := self.text.token(end)):
                break
            end += len(token)
            entries, cursors = lexicon.read_on(cursors, token)
            if entries:
                found += [(end, entry) for entry in entries]
        return found

    def inside(self, start: int) -> Iterator[tuple[int, Entry]]:
        """The entries of the morphological-mode dictionaries that start at `start`, of any length."""
        chars = self.text.chars
        for lexicon in self.morphological:
            end, dead = start, 0
            # One dead end is not final: half of a Latin digraph leads nowhere in a Cyrillic dictionary.
            while dead < 2:
                self.furthest = max(self.furthest, end)
                if end == len(chars):
                    break
                end += 1
                entries, cursors = lexicon.read(chars[start:end])
                dead = 0 if cursors else dead + 1
                yield from ((end, entry) for entry in entries)

    def fits(self, mask: Mask, entry: Entry) -> bool:
        if not mask.bare:
            return mask.fits(entry, self.text.alphabet.fold)
        return mask.lemma in entry.codes or (
            (lemma := self.text.alphabet.fold(entry.lemma)) == mask.lemma and not self._is_code(lemma, entry)
        )

    def _is_code(self, name: str, entry: Entry) -> bool:
        """Whether <name> means a code here, although it is the lemma of `entry`."""
        # Every word is a built-in lemma, even "A". For those, a code counts even if the text does not use it.
        certain = self.morphological + ([] if entry.codes else self.lexicons)
        if any(name in (lexicon.codes or ()) for lexicon in certain):
            return True
        possible = any(lexicon.codes is None or name in lexicon.codes for lexicon in self.lexicons)
        return (possible or self._has_tags) and name in self._codes

    def is_unknown(self, start: int, token: str) -> bool:
        has_dela = any(isinstance(lexicon, DelaLexicon) for lexicon in self.lexicons)
        if not (has_dela and self.text.alphabet.is_word(token)):
            return False
        known = any(entry.codes and end == start + len(token) for end, entry in self.at(start, token))
        return not known and token not in self._parts_of_compounds

    def _everything(self) -> Iterable[tuple[int, int, Entry]]:
        self.require_whole()
        for start in self.text.token_starts():
            for end, entry in self.at(start, self.text.token(start)):
                yield start, end, entry

    @cached_property
    def _has_tags(self) -> bool:
        return "{" in self.text.chars

    @cached_property
    def _codes(self) -> set[str]:
        return {code for _, _, entry in self._everything() for code in entry.codes}

    @cached_property
    def _parts_of_compounds(self) -> set[str]:
        spelt = {self.text.chars[start:end] for start, end, entry in self._everything() if entry.codes}
        return {token for form in spelt for token in self.text.alphabet.token.findall(form)}
