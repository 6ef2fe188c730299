"""Dictionaries as automata over the characters of their forms. A .bin file is walked in place."""

from __future__ import annotations

from pathlib import Path
from typing import Final

from wmspider.compiled import IS_COMPILED
from wmspider.errors import Message
from wmspider.fst.dela.lines import Entry, format_codes
from wmspider.fst.dela.recipes import ITEM, Item, read_items
from wmspider.fst.errors import DictionaryError, Malformed

NOWHERE: Final = -1
# Machine code searches the arcs of a state more quickly than it uses a table, unless they are very many.
_PREFERS_TABLES: Final = not IS_COMPILED
_FEW_ARCS: Final = 2 if _PREFERS_TABLES else 64
_MAX_TABLES: Final = 30_000


class Automaton:
    """States are numbers, and `root` is the first."""

    root: int

    def child(self, state: int, char: int) -> int:
        """The state after the character whose code is `char`, or NOWHERE."""
        raise NotImplementedError

    def characters(self, state: int) -> list[int]:
        """The codes of the characters that lead on from `state`."""
        raise NotImplementedError

    def entries(self, state: int, form: str) -> tuple[Entry, ...]:
        """The entries of `form`, which led to `state`."""
        raise NotImplementedError

    def line(self, state: int) -> int:
        """A number that final states share if their entries differ only by the form; else NOWHERE."""
        return NOWHERE

    def longest_cut(self, line: int) -> int:
        """How many characters a word of such a line can lose, at its end, to become its lemma."""
        raise NotImplementedError

    def items(self, *, sample: bool = False) -> set[tuple[str, str]] | None:
        """The recipe and the codes of every item, or of a few. None if they cannot be listed cheaply."""
        raise NotImplementedError

    def follow(self, state: int, text: str) -> int:
        for index in range(len(text)):
            state = self.child(state, ord(text[index]))
            if state == NOWHERE:
                break
        return state


class Trie(Automaton):
    """A few entries held in memory, such as those that a dictionary graph finds in one text."""

    def __init__(self, entries: list[Entry]) -> None:
        self.root = 0
        self._arcs: dict[tuple[int, int], int] = {}
        self._entries: dict[int, list[Entry]] = {}
        for entry in entries:
            state = 0
            for char in entry.form:
                state = self._arcs.setdefault((state, ord(char)), len(self._arcs) + 1)
            self._entries.setdefault(state, []).append(entry)

    def child(self, state: int, char: int) -> int:
        return self._arcs.get((state, char), NOWHERE)

    def characters(self, state: int) -> list[int]:
        return [char for source, char in self._arcs if source == state]

    def entries(self, state: int, form: str) -> tuple[Entry, ...]:
        return tuple(self._entries.get(state, ()))

    def items(self, *, sample: bool = False) -> set[tuple[str, str]] | None:
        return {("", format_codes(entry)) for entries in self._entries.values() for entry in entries}


class BinDictionary(Automaton):
    """A .bin with the lines of its .inf, or a .bin2. A state is its offset in the file."""

    def __init__(self, path: Path, data: bytes, inf: list[str]) -> None:
        self._path = path
        self._data = data
        self._inf = inf
        self._lines: list[list[Item] | None] = [None] * len(inf)
        self._tables: dict[int, dict[int, int]] = {}
        self.root = int.from_bytes(data[5:9])
        if data[:1] == b"\0" and int.from_bytes(data[:4]) == len(data) > 4:
            self.root = 4
        elif data[:5] not in (b"\1\1\3\3\3", b"\2\2\3\3\3") or not 9 <= self.root < len(data):
            raise DictionaryError(
                Message("this is not a compressed DELA dictionary, or it is cut short"), path=path
            )
        self._is_old, self._is_bin2 = data[0] == 0, data[0] == 2
        self.child(self.root, 0)

    def child(self, state: int, char: int) -> int:
        if _PREFERS_TABLES and state in self._tables:
            return self._tables[state].get(char, NOWHERE)
        try:
            count, _, at = self._header(state)
            if count > _FEW_ARCS:
                return (self._tables.get(state) or self._tabulate(state)).get(char, NOWHERE)
            while count:
                written, target, at = self._arc(at)
                if written == char:
                    return target
                count -= 1
        except IndexError:
            raise self._damaged() from None
        return NOWHERE

    def characters(self, state: int) -> list[int]:
        try:
            count, _, at = self._header(state)
            found: list[int] = []
            for _ in range(count):
                char, _, at = self._arc(at)
                found.append(char)
        except IndexError:
            raise self._damaged() from None
        return found

    def entries(self, state: int, form: str) -> tuple[Entry, ...]:
        try:
            line = self._header(state)[1]
            if line == NOWHERE:
                return ()
            items = read_items(self._line_on_path(form)) if self._is_bin2 else self._lines[line]
            if items is None:
                items = self._lines[line] = read_items(self._inf[line])
        except (IndexError, ValueError, OverflowError, Malformed):
            raise self._damaged() from None
        return tuple([item.entry(form) for item in items])

    def items(self, *, sample: bool = False) -> set[tuple[str, str]] | None:
        lines = self._inf[:: 1 + len(self._inf) // 100] if sample else self._inf
        return None if self._is_bin2 else set(ITEM.findall("\n".join(lines)))

    def line(self, state: int) -> int:
        try:
            return NOWHERE if self._is_bin2 else self._header(state)[1]
        except IndexError:
            raise self._damaged() from None

    def longest_cut(self, line: int) -> int:
        return max([item.recipe.first.removed for item in self._lines[line] or ()])

    def _damaged(self) -> DictionaryError:
        return DictionaryError(Message("the dictionary is damaged; compress it again"), path=self._path)

    def _tabulate(self, state: int) -> dict[int, int]:
        count, _, at = self._header(state)
        table: dict[int, int] = {}
        for _ in range(count):
            char, target, at = self._arc(at)
            table[char] = target
        if len(self._tables) >= _MAX_TABLES:
            self._tables.clear()
        self._tables[state] = table
        return table

    def _header(self, at: int) -> tuple[int, int, int]:
        """A state's number of arcs, its .inf line or else NOWHERE, and the offset of its first arc."""
        data = self._data
        if self._is_old:
            header = data[at] << 8 | data[at + 1]
            if header >= 0x8000:
                return header - 0x8000, NOWHERE, at + 2
            return header, data[at + 2] << 16 | data[at + 3] << 8 | data[at + 4], at + 5
        header, at = self._number(at)
        line = 0 if header & 1 else NOWHERE
        if header & 1 and not self._is_bin2:
            line, at = self._number(at)
        return header >> 1, line, at

    def _arc(self, at: int) -> tuple[int, int, int]:
        """An arc's character, its target, and the offset after it."""
        data = self._data
        if self._is_old:
            return data[at] << 8 | data[at + 1], data[at + 2] << 16 | data[at + 3] << 8 | data[at + 4], at + 5
        char, at = self._number(at)
        target, at = self._number(at)
        if not self._is_bin2:
            return char, target, at
        more = target & 1
        while more:
            more, at = self._number(at)
        return char, target >> 1, at

    def _number(self, at: int) -> tuple[int, int]:
        data = self._data
        first = data[at]
        if first < 0x80:
            return first, at + 1
        end = last = at + (first >> 5) - 2
        rest = 0
        while last > at + 1:
            last -= 1
            rest = rest << 8 | data[last]
        return first & 0x1F | rest << 5, end

    def _line_on_path(self, form: str) -> str:
        """A .bin2 has no .inf: the line is the text on the arcs since the last final state."""
        state, line = self.root, ""
        for wanted in form:
            _, final, after = self._header(state)
            line, char = line if final == NOWHERE else "", NOWHERE
            while char != ord(wanted):
                at = after
                char, state, after = self._arc(at)
            at = self._number(self._number(at)[1])[1]
            while at < after - 1:
                char, at = self._number(at)
                line += chr(char)
        return line
