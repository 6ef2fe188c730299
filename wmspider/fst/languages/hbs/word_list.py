"""simplemma's Serbo-Croatian list of forms and lemmas, decoded only where it is asked.

simplemma's own readers decode all 610,000 records first, which costs every run half a second. The file
is sorted and front-coded, so a regular expression can skip from one block of forms to the next instead.
A test holds this reader equal to simplemma's.
"""

from __future__ import annotations

import lzma
import re
from bisect import bisect_right
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# A record: how many bytes its form shares with the one before; the rest of the form, after its length;
# how many bytes to cut from the form for the lemma; and what to add then, after its length.
_HEADER = re.compile(rb"SMFC1\x00[\x80-\xff]*[\x00-\x7f]")
_SAME_LEMMA, _WHOLE_LEMMA = 254, 255  # in place of the number to cut
_LONGEST = 63  # bytes
_COUNTED = b"(?:%s)" % b"|".join(b"\\x%02x%s" % (length, b"." * length) for length in range(_LONGEST + 1))
_REST = rb"%s(?:\xfe|.%s)" % (_COUNTED, _COUNTED)
_SHARED = 3  # a block starts at a form that shares at most so many bytes with the one before
_BLOCK = re.compile(rb".%s(?>(?:[^\x00-\x%02x]%s)*)" % (_REST, _SHARED, _REST), re.DOTALL)
_MOST_LEMMAS = 300
_CYRILLIC = b"\xd0"  # the second half of the list repeats the first in that script


class WordList:
    """Gives one lemma for each form, although a form may have several."""

    def __init__(self, data: bytes) -> None:
        header = _HEADER.match(data)
        assert header, "simplemma's format has changed"
        self._data = data
        self._firsts: list[str] = []
        self._offsets: list[int] = []
        self._lemmas: dict[int, frozenset[str]] = {}
        form = b""
        for block in _BLOCK.finditer(data, header.end()):
            at = block.start()
            after = at + 2 + data[at + 1]
            form = form[: data[at]] + data[at + 2 : after]
            if data[after] != _SAME_LEMMA:  # else it cannot be decoded without the block before
                self._firsts.append(form.decode())
                self._offsets.append(at)
                if form >= _CYRILLIC:
                    break
        self._blocks: list[dict[str, str] | None] = [None] * (len(self._firsts) - 1) + [{}]

    def get(self, form: str) -> str | None:
        index = bisect_right(self._firsts, form) - 1
        return (self._blocks[index] or self._decode(index)).get(form)

    def may_have_lemma(self, lemma: str) -> bool:
        """A quick test. If it fails, no form that starts like `lemma` has that lemma."""
        index = bisect_right(self._firsts, lemma) - 1
        if not self._blocks[index]:
            self._decode(index)
        return len(lemma) <= _SHARED + 1 or lemma in self._lemmas.get(index, ())

    def forms_of(self, lemma: str) -> list[str]:
        """The forms that have `lemma`. Their records spell the part of it that they do not share."""
        spelt, firsts, offsets = lemma.encode(), self._firsts, self._offsets
        indexes = set()
        for shared in range(min(len(spelt), _LONGEST) + 1):
            start, rest = spelt[:shared], spelt[shared:][:_LONGEST]
            first = max(bisect_right(firsts, start, key=str.encode) - 1, 0)
            last = min(bisect_right(firsts, start + b"\xff", key=str.encode), len(offsets) - 1)
            at, record = offsets[first], bytes([len(rest)]) + rest
            while (at := self._data.find(record, at, offsets[last])) >= 0:
                indexes.add(index := bisect_right(offsets, at) - 1)
                at = offsets[index + 1]
        blocks = ((index, self._blocks[index] or self._decode(index)) for index in sorted(indexes))
        held = (block for index, block in blocks if lemma in self._lemmas[index])
        return [form for block in held for form, its in block.items() if its == lemma]

    def lemmas_from(self, start: str) -> list[str]:
        """The first few hundred lemmas that begin with `start`, in order."""
        first = max(bisect_right(self._firsts, start) - 1, 0)
        found: set[str] = set()
        for index in range(first, bisect_right(self._firsts, start + "\uffff")):
            if len(found) < _MOST_LEMMAS:
                found.update(
                    it for it in (self._blocks[index] or self._decode(index)).values() if it.startswith(start)
                )
        return sorted(found)

    def _decode(self, index: int) -> dict[str, str]:
        if not 0 <= index < len(self._offsets) - 1:
            return {}
        data, at, end = self._data, self._offsets[index], self._offsets[index + 1]
        block: dict[str, str] = {}
        form, lemma = self._firsts[index].encode(), ""
        while at < end:
            after = at + 2 + data[at + 1]
            form = form[: data[at]] + data[at + 2 : after]
            cut, at = data[after], after + 1
            if cut != _SAME_LEMMA:
                at += 1 + data[at]
                kept = b"" if cut == _WHOLE_LEMMA else form[: len(form) - cut]
                lemma = (kept + data[after + 2 : at]).decode()
            block[form.decode()] = lemma
        self._blocks[index] = block
        self._lemmas[index] = frozenset(block.values())
        return block


@cache
def word_list() -> WordList:
    package = find_spec("simplemma")  # importing it would take as long as all the rest
    assert package and package.origin
    path = Path(package.origin).parent / "strategies/dictionaries/data/hbs.plzma"
    return WordList(lzma.decompress(path.read_bytes()))
