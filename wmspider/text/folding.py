"""The spelling in which sentences are compared: no case, punctuation, script or diacritics."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_SERBIAN = "a b v g d dj e z z i j k l lj m n nj o p r s t c u f h c c dz s"
_LATIN = dict(zip("абвгдђежзијклљмнњопрстћуфхцчџш", _SERBIAN.split(), strict=True))
# Icelandic eth looks like đ and is often typed for it.
_LATIN |= {"đ": "dj", "ð": "dj", "ł": "l", "ø": "o", "ı": "i"}

# Punctuation that is part of a figure is swapped for these noncharacters, which folding keeps.
_POINT, _MINUS = "\ufdd0", "\ufdd1"
# Each pattern begins with its mark and then looks back, which lets `re` skip to it.
_DECIMAL_POINT = re.compile(r"[.,](?=\d)(?:(?<=\d.)|(?<=\.)(?<![^\s(].))")
_SIGN = re.compile(r"[-−–](?<![\w%-].)(?=[$€£]?\d)")


class _Folds(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        folded = "".join(map(_fold_character, plain))
        if len(self) < 20_000:
            self[code] = folded
        return folded


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if "\u0300" <= character <= "\u036f" or "\ufe00" <= character <= "\ufe0f":
        return ""
    if category[0] in "LNM" and character != "ʼ":
        return _LATIN.get(character, character)
    if category == "Sc" or character in "%‰":
        return f" {character} "
    return {_POINT: ".", _MINUS: "-"}.get(character, " ")


_FOLDS = _Folds()


@lru_cache(maxsize=8)  # the matches of one sentence come in a row
def fold(text: str) -> str:
    """Lower-case Latin words and figures, separated by single spaces."""
    return _squeezed(_marked(text))


def folded_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Where `text[start:end]` lies in `fold(text)`. The range is never empty."""
    marked = _marked(text)
    last = len(_squeezed(marked[:end]))
    first = last - len(_squeezed(marked[start:end]))
    # A match of punctuation alone folds to nothing, and stands for the character before it.
    return (first, last) if first < last else (max(last - 1, 0), max(last, 1))


@lru_cache(maxsize=1)
def _marked(text: str) -> str:
    return _SIGN.sub(_MINUS, _DECIMAL_POINT.sub(_POINT, text))


def _squeezed(marked: str) -> str:
    return " ".join(marked.translate(_FOLDS).split())
