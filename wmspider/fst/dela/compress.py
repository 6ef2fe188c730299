"""Compile DELA text into a .bin and its .inf."""

from __future__ import annotations

import os
import unicodedata
from pathlib import Path

from wmspider.errors import Message
from wmspider.fst.dela.lines import Entry, escape, format_codes, parse_line
from wmspider.fst.errors import DictionaryError, Malformed

_HEADER = b"\1\1\3\3\3"


def compress(lines: list[str], path: Path, *, nfc: bool = False) -> tuple[bytes, list[str]]:
    """Return the bytes of a .bin and the lines of its .inf, without the count."""
    items: dict[str, str] = {}
    for number, written in enumerate(lines, 1):
        line = unicodedata.normalize("NFC", written.strip()) if nfc else written.strip()
        if not line or line[0] == "/":
            continue
        try:
            entries = parse_line(line)
        except Malformed as cause:
            raise DictionaryError(str(cause), path=path, line=number) from None
        for entry in entries:
            item = f"{_recipe(entry)}.{format_codes(entry)}"
            items[entry.form] = f"{items[entry.form]},{item}" if entry.form in items else item
    if not items:
        raise DictionaryError(Message("the dictionary has no entry"), path=path)
    numbers: dict[str, int] = {}
    writer = _Writer()
    for form in sorted(items):
        writer.add(form, numbers.setdefault(items[form], len(numbers)))
    return writer.finish(), list(numbers)


def _shared(one: str, other: str) -> int:
    """The length of the common prefix."""
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 (these are words, not paths)


def _recipe(entry: Entry) -> str:
    if entry.lemma == entry.form:
        return ""
    shared = _shared(entry.form, entry.lemma)
    whole = any(separator in entry.form + entry.lemma for separator in " -")
    return f"{'_' * whole}{len(entry.form) - shared}{escape(entry.lemma[shared:], '0123456789.,')}"


def _number(value: int) -> bytes:
    if value < 0x80:
        return bytes([value])
    rest = (value >> 5).to_bytes(((value >> 5).bit_length() + 7) // 8, "little")
    return bytes([(len(rest) + 3) << 5 | value & 0x1F]) + rest


class _Writer:
    """Builds the minimal automaton from sorted forms: a state is written once no later form can change it."""

    def __init__(self) -> None:
        self._data = bytearray(_HEADER + bytes(4))
        self._offsets: dict[bytes, int] = {}
        self._form = ""
        # For each prefix of the last form: its .inf line, if it is final, and its finished transitions.
        self._open: list[tuple[int | None, list[bytes]]] = [(None, [])]

    def add(self, form: str, line: int) -> None:
        shared = _shared(form, self._form)
        self._close(shared)
        self._open += [(None, []) for _ in form[shared:-1]]
        self._open.append((line, []))
        self._form = form

    def finish(self) -> bytes:
        self._close(0)
        self._data[5:9] = self._write(*self._open[0]).to_bytes(4)
        return bytes(self._data + bytes(4))

    def _close(self, depth: int) -> None:
        for char in reversed(self._form[depth:]):
            offset = self._write(*self._open.pop())
            self._open[-1][1].append(_number(ord(char)) + _number(offset))

    def _write(self, line: int | None, arcs: list[bytes]) -> int:
        head = _number(len(arcs) * 2) if line is None else _number(len(arcs) * 2 + 1) + _number(line)
        state = head + b"".join(arcs)
        if state not in self._offsets:
            self._offsets[state] = len(self._data)
            self._data += state
        return self._offsets[state]
