"""The items of a compressed dictionary. Each has codes, and a recipe that turns a form into its lemma."""

from __future__ import annotations

import re
from typing import Final

from wmspider.fst.dela.lines import Entry, parse_codes, split_unescaped
from wmspider.fst.errors import Malformed
from wmspider.fst.notation.boxes import unescape

# The recipe; the codes with the inflections.
ITEM: Final = re.compile(r"([^.,\n\\]*+(?:\\.[^.,\n\\]*+)*+)\.([^,\n\\]*+(?:\\.[^,\n\\]*+)*+)")
_PIECE: Final = re.compile(r"((?>(?:\\.|[^ \\-])*))([ -]?)", re.DOTALL)
_SEPARATOR: Final = re.compile("[ -]")
_new: Final = tuple.__new__  # a named tuple's own constructor takes three times as long


class Cut:
    """Remove some characters from the end of a word, add others, and go on with `separator`."""

    def __init__(self, written: str, separator: str = "") -> None:
        digits = min(len(written) - len(written.lstrip("0123456789")), 9)
        self.removed = int(written[:digits]) if digits else 0
        self.added = unescape(written[digits:]) if "\\" in written else written[digits:]
        self.separator = separator

    def apply(self, word: str) -> str:
        return (word[: max(len(word) - self.removed, 0)] if self.removed else word) + self.added


class Recipe:
    """`first` cuts the whole form or, if it has a separator, only the form's first word."""

    def __init__(self, written: str) -> None:
        self._written = written
        if written.startswith("_"):
            self.first = Cut(written[1:])
        elif " " in written or "-" in written:
            found = _PIECE.match(written)
            assert found
            self.first = Cut(found[1], found[2])
        else:
            self.first = Cut(written)
        self.allows_space = written.startswith("_") or bool(self.first.separator)  # in the form

    def lemma(self, form: str) -> str:
        if not self.first.separator:
            return self.first.apply(form)
        pieces = zip(_SEPARATOR.split(form), _PIECE.findall(self._written), strict=False)
        return "".join([Cut(piece).apply(word) + separator for word, (piece, separator) in pieces])


class Item:
    def __init__(self, written: str) -> None:
        found = ITEM.fullmatch(written)
        if not (found and found[2]):
            raise Malformed
        self.recipe = Recipe(found[1])
        self._codes, self._inflections = parse_codes(found[2])

    def entry(self, form: str) -> Entry:
        return _new(Entry, (form, self.recipe.lemma(form), self._codes, self._inflections))


def read_items(line: str) -> list[Item]:
    """The items of one line of an .inf file."""
    return [Item(written) for written in split_unescaped(line, ",")]
