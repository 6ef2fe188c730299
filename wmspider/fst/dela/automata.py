"""Dictionaries as automata over the characters of their forms. A .bin file is walked in place."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from wmspider.fst.dela.lines import Entry, format_codes, parse_codes, split_unescaped
from wmspider.fst.errors import DictionaryError
from wmspider.fst.notation.boxes import unescape

_MAX_STATES = 100_000  # decoded states kept in memory
_ITEM = re.compile(r"((?>(?:\\.|[^.\\])*))\.(.+)", re.DOTALL)
_CUT = re.compile(r"([0-9]{0,9})(.*)", re.DOTALL)
_PIECE = re.compile(r"((?>(?:\\.|[^ \\-])*))([ -]?)", re.DOTALL)
_ARC = struct.Struct(">HBH").unpack_from  # of a version 1 file: a character and a 24-bit offset
_SEPARATOR = re.compile("[ -]")

Item = tuple[str, str]  # the recipe for the lemma; the codes and inflections
_Parsed = tuple[str, tuple[str, ...], tuple[str, ...]]


class Automaton(Protocol):
    @property
    def root(self) -> Hashable: ...

    @property
    def states(self) -> Mapping[Any, Mapping[str, Any]]:
        """For each state, the state after each character. A final state also has the key ""."""

    def entries(self, ending: Any, form: str) -> list[Entry]:
        """The entries of `form`, given the value under "" in its state."""

    @property
    def items(self) -> set[Item] | None:
        """Every item of the dictionary, or None if they cannot be listed cheaply."""


class Trie:
    """A few entries held in memory, such as those that a dictionary graph finds in one text."""

    root = ""

    def __init__(self, entries: list[Entry]) -> None:
        self.items = {("", format_codes(entry)) for entry in entries}
        self.states: dict[str, dict[str, Any]] = {"": {}}
        for entry in entries:
            state = ""
            for char in entry.form:
                state = self.states[state].setdefault(char, str(len(self.states)))
                self.states.setdefault(state, {})
            self.states[state].setdefault("", []).append(entry)

    def entries(self, ending: list[Entry], form: str) -> list[Entry]:
        return ending


class Compressed(dict[Any, dict[str, Any]]):
    """A .bin with the lines of its .inf, or a .bin2. It is the bounded cache of its own decoded states."""

    def __init__(self, path: Path, data: bytes, inf: list[str]) -> None:
        self._path = path
        self._data = data
        self._inf = inf
        self._lines: dict[int, list[_Parsed]] = {}
        self._decode: Callable[[Any], dict[str, Any]]
        offset = int.from_bytes(data[5:9])
        if data[:1] == b"\0" and int.from_bytes(data[:4]) == len(data) > 4:
            self._decode, offset = self._decode_v1, 4
        elif data[:5] in (b"\1\1\3\3\3", b"\2\2\3\3\3") and 9 <= offset < len(data):
            self._decode = self._decode_v2 if data[0] == 1 else self._decode_bin2
        else:
            raise DictionaryError("this is not a compressed DELA dictionary, or it is cut short", path=path)
        self.root: Hashable = (offset, "") if data[0] == 2 else offset
        self.__missing__(self.root)

    def __missing__(self, state: Any) -> dict[str, Any]:
        if len(self) >= _MAX_STATES:
            self.clear()
        try:
            self[state] = arcs = self._decode(state)
        except (IndexError, ValueError, OverflowError, struct.error):
            raise self._damaged() from None
        return arcs

    def _damaged(self) -> DictionaryError:
        return DictionaryError("the dictionary is damaged; compress it again", path=self._path)

    def _number(self, at: int) -> tuple[int, int]:
        first = self._data[at]
        if first < 0x80:
            return first, at + 1
        end = at + (first >> 5) - 2
        return first & 0x1F | int.from_bytes(self._data[at + 1 : end], "little") << 5, end

    def _decode_v1(self, at: int) -> dict[str, Any]:
        data, arcs = self._data, {}
        header = data[at] << 8 | data[at + 1]
        at += 2
        if header < 0x8000:
            arcs[""] = int.from_bytes(data[at : at + 3])
            at += 3
        for arc in range(at, at + 5 * (header & 0x7FFF), 5):
            char, high, low = _ARC(data, arc)
            arcs[chr(char)] = high << 16 | low
        return arcs

    def _decode_v2(self, at: int) -> dict[str, Any]:
        number, arcs = self._number, {}
        header, at = number(at)
        if header & 1:
            arcs[""], at = number(at)
        for _ in range(header >> 1):
            char, at = number(at)
            arcs[chr(char)], at = number(at)
        return arcs

    def _decode_bin2(self, state: tuple[int, str]) -> dict[str, Any]:
        """Here a state also holds the text met since the last final state, which replaces the .inf line."""
        arcs: dict[str, Any] = {}
        at, line = state
        header, at = self._number(at)
        if header & 1:
            arcs[""], line = line, ""
        for _ in range(header >> 1):
            char, at = self._number(at)
            target, at = self._number(at)
            text = []
            while target & 1:
                code, at = self._number(at)
                if not code:
                    break
                text.append(chr(code))
            arcs[chr(char)] = (target >> 1, line + "".join(text))
        return arcs

    def entries(self, ending: int | str, form: str) -> list[Entry]:
        if isinstance(ending, str):
            items = self._items(ending)
        elif ending in self._lines:
            items = self._lines[ending]
        elif ending < len(self._inf):
            items = self._lines[ending] = self._items(self._inf[ending])
        else:
            raise self._damaged()
        return [Entry(form, _lemma(form, recipe), codes, inflections) for recipe, codes, inflections in items]

    def _items(self, line: str) -> list[_Parsed]:
        found = [_ITEM.fullmatch(item) for item in split_unescaped(line, ",")]
        if not all(found):
            raise self._damaged()
        return [(item[1], *parse_codes(item[2])) for item in found if item]


class BinDictionary:
    def __init__(self, path: Path, data: bytes, inf: list[str]) -> None:
        self.states = Compressed(path, data, inf)
        self.root = self.states.root
        self.entries = self.states.entries
        self._inf = None if data[0] == 2 else inf

    @cached_property
    def items(self) -> set[Item] | None:
        if self._inf is None:
            return None
        written = set(split_unescaped(",".join(self._inf), ","))
        return {(item[1], item[2]) for item in map(_ITEM.fullmatch, written) if item}


def _lemma(form: str, recipe: str) -> str:
    if not recipe:
        return form
    if recipe[0] == "_":
        return _cut(form, recipe[1:])
    if " " not in recipe and "-" not in recipe:
        return _cut(form, recipe)
    pieces = zip(_SEPARATOR.split(form), _PIECE.findall(recipe), strict=False)
    return "".join(_cut(word, piece) + separator for word, (piece, separator) in pieces)


def _cut(word: str, recipe: str) -> str:
    if recipe.isdecimal() and len(recipe) < 9:
        return word[: max(len(word) - int(recipe), 0)]
    found = _CUT.fullmatch(recipe)
    assert found
    return word[: max(len(word) - int(found[1] or 0), 0)] + unescape(found[2])


class Ending(NamedTuple):
    """What a recipe does to the whole form or, if it has several pieces, to the form's first word."""

    whole: bool
    removed: int
    added: str
    spaced: bool  # whether a form with a space can have this recipe


def read_ending(recipe: str) -> Ending:
    whole = recipe.startswith("_")
    piece, separator = (recipe[1:], "") if whole else _PIECE.findall(recipe)[0]
    found = _CUT.fullmatch(piece)
    assert found
    return Ending(not separator, int(found[1] or 0), unescape(found[2]), whole or bool(separator))
