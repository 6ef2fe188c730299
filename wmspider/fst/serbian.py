"""Serbian spelling: two scripts, and Latin typed without diacritics.

The text is never transliterated. Tokens are compared in Latin one at a time, so offsets and outputs stay
the page's own, and Cyrillic "ц", which is never a bare "ћ", is not mistaken for one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, product

from wmspider.fst.alphabet import Alphabet, Pairs

_CYRILLIC = "абвгдђежзијклмнопрстћуфхцчшљњџ"
_LATIN = [*"abvgdđežzijklmnoprstćufhcčš", "lj", "nj", "dž"]
_TO_CYRILLIC = dict(zip(_LATIN, _CYRILLIC, strict=True))
_TO_CYRILLIC |= {latin.capitalize(): letter.upper() for latin, letter in _TO_CYRILLIC.items()}
_TO_LATIN = str.maketrans(
    {letter: latin for latin, letter in _TO_CYRILLIC.items()}
    # The digraphs as single code points, and the Icelandic letter that is often typed for Đ.
    | dict(zip("ǄǅǆǇǈǉǊǋǌÐð", ["DŽ", "Dž", "dž", "LJ", "Lj", "lj", "NJ", "Nj", "nj", "Đ", "đ"], strict=True))
)
_TO_CYRILLIC |= {"LJ": "Љ", "NJ": "Њ", "DŽ": "Џ"}
_BARE = str.maketrans("čćšžČĆŠŽ", "ccszCCSZ")
_ACCENTED = {"c": "čć", "s": "š", "z": "ž", "dj": "đ", "C": "ČĆ", "S": "Š", "Z": "Ž", "Dj": "Đ", "DJ": "Đ"}
_ACCENTED_WITH_D = _ACCENTED | {"d": "đ", "D": "Đ"}
_AMBIGUOUS = re.compile("(dj|D[jJ]|[cszdCSZD])")
_LETTER = re.compile("[lnd]j|d[žz]|.", re.IGNORECASE | re.DOTALL)
_LATIN_LETTER = re.compile("[ln]j|dž|.", re.IGNORECASE | re.DOTALL)
_WRITTEN_IN_FULL = re.compile("[čćšžČĆŠŽ\u0400-\u04ff]")
_MAX_RESTORED = 250


def latin(text: str) -> str:
    if text.isascii():
        return text
    result = text.translate(_TO_LATIN)
    return result.upper() if len(text) > 1 and text.isupper() else result


def cyrillic(text: str) -> str:
    return _LATIN_LETTER.sub(lambda letter: _TO_CYRILLIC.get(letter[0], letter[0]), text)


def without_diacritics(text: str) -> str:
    """Latin `text` as typed on an English keyboard."""
    return _with_dj(text).translate(_BARE)


def _with_dj(text: str) -> str:
    return text.replace("đ", "dj").replace("Đ", "DJ" if text.isupper() else "Dj")


class SerbianAlphabet(Alphabet):
    def __init__(self, pairs: Pairs | None = None, *, unaccented: bool = True) -> None:
        if pairs is not None:
            letters = _CYRILLIC + "".join(_LATIN) + "qwxy"
            pairs |= {(letter.upper(), letter) for letter in letters}
        super().__init__(pairs, tolerant=True)
        self.unaccented = unaccented
        self._spellings = lru_cache(maxsize=2000)(self._spell)

    def fold(self, text: str) -> str:
        return latin(text)

    def key(self, word: str) -> str:
        return super().key(word if word.isascii() else without_diacritics(latin(word)))

    def is_unaccented(self, token: str) -> bool:
        return self.unaccented and not _WRITTEN_IN_FULL.search(token)

    def accepts(self, word: str, token: str, exact: bool = False) -> bool:
        if word == token:
            return True
        word, folded = latin(word), latin(token)
        spellings = [word]
        if self.unaccented and token == folded:
            spellings.append(_with_dj(word))
        if self.is_unaccented(token):
            spellings += [without_diacritics(word), word.translate(_BARE)]
        return any(Alphabet.accepts(self, spelling, folded, exact) for spelling in spellings)

    def lengths(self, word: str) -> Iterable[int]:
        return range((len(word) + 1) // 2, 2 * len(word) + 1)

    def is_plain(self, token: str) -> bool:
        return False

    def spellings(self, token: str) -> list[tuple[str, ...]]:
        bare, folded = self.is_unaccented(token), latin(token)
        dj = self.unaccented and token == folded
        return [self._spellings(letter, bare, dj) for letter in _LETTER.findall(folded)]

    def _spell(self, letter: str, bare: bool, dj: bool) -> tuple[str, ...]:
        choices = [char + self.smalls(char) for char in letter]
        if bare:
            choices = [chars + "".join(_ACCENTED.get(char, "") for char in chars) for chars in choices]
        found = ["".join(chars) for chars in product(*choices)]
        if dj and len(letter) == 2:
            found += [_ACCENTED[pair] for pair in found if pair in _ACCENTED]
        whole = [_TO_CYRILLIC.get(spelling, spelling) for spelling in found]
        apart = ["".join(_TO_CYRILLIC.get(char, char) for char in spelling) for spelling in found]
        return tuple(dict.fromkeys(found + whole + apart))

    def restorations(self, token: str, *, plain_d: bool = False) -> list[str]:
        """`token` in Latin, then each way in which it may lack diacritics. With `plain_d`, d may be đ."""
        folded = latin(token)
        if not self.unaccented or token != folded:
            return [folded]
        bare, accented = self.is_unaccented(token), _ACCENTED_WITH_D if plain_d else _ACCENTED
        choices = [
            [part, *accented.get(part, "")] if bare or len(part) == 2 else [part]
            for part in _AMBIGUOUS.split(folded)
        ]
        return ["".join(parts) for parts in islice(product(*choices), _MAX_RESTORED)]
