"""Morphological filters: POSIX regular expressions, rewritten for the `regex` package, with a time limit."""

from __future__ import annotations

import re
import time

import regex

from wmspider.errors import Message
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.errors import Exhausted, Malformed
from wmspider.fst.serbian import SerbianAlphabet, without_diacritics

MAX_SIZE = 20_000  # atoms, once the counted repeats are written out
_TIMEOUT, _RESERVE, _REFILL = 0.001, 1.0, 0.00002  # seconds of processor time
_CLASSES = {"alpha", "digit", "alnum", "upper", "lower", "punct", "space", "blank", "xdigit"}
_CLASSES |= {"cntrl", "graph", "print"}
_SET = r"\[\^?+\]?+(?>(?:\[:\w+:\]|[^\]])*)\]"
_EXTENDED = re.compile(rf"{_SET}|\{{[0-9,]*\}}|\\.|.", re.DOTALL)
_BASIC = re.compile(rf"{_SET}|\\\{{[0-9,]*\\\}}|\\.|.", re.DOTALL)
_CHOICE = re.compile(r"[*+?{|(]")
_MEMBER = re.compile(r"\[:(\w+):\]|(.)-(.)|(.)", re.DOTALL)
_BOUND = re.compile(r"\{([0-9]{0,5})(?:,([0-9]{0,5}))?\}")


class Filter:
    """`letters` stand together, in some case and script, in every text that it accepts. They may be none."""

    def __init__(self, source: str, flags: str, alphabet: Alphabet) -> None:
        if set(flags) - set("fb"):
            raise Malformed(
                Message("_{flags}_ is not a filter option; the options are _f_, _b_ and _fb_", flags=flags)
            )
        self._alphabet = alphabet
        self._reserve = _RESERVE
        translation = _Translation(source, flags, alphabet, False)
        self._pattern = self._unaccented = translation.compile()
        self.letters = translation.longest_letters()
        if isinstance(alphabet, SerbianAlphabet) and alphabet.unaccented:
            self._unaccented = _Translation(source, flags, alphabet, True).compile()
        # A time limit costs ten times the search itself. With no choice to go back on, none is needed.
        # Translation adds choices of its own, for letters with several spellings.
        has_choice = _CHOICE.search(source) or "|" in self._pattern.pattern + self._unaccented.pattern
        self._timeout = _TIMEOUT if has_choice or len(source) > 100 else None

    def accepts(self, text: str) -> bool:
        alphabet = self._alphabet
        pattern = self._unaccented if alphabet.is_unaccented(text) else self._pattern
        self._reserve = min(self._reserve + _REFILL, _RESERVE)
        try:
            return pattern.search(alphabet.fold(text), timeout=self._timeout, concurrent=False) is not None
        except (TimeoutError, MemoryError):
            return self._retry(pattern, alphabet.fold(text))

    def _retry(self, pattern: regex.Pattern[str], text: str) -> bool:
        """Slow tokens share one reserve of time, because a page can hold thousands of them."""
        began = time.process_time()
        try:
            return (
                pattern.search(text, timeout=max(self._reserve / 2, _TIMEOUT), concurrent=False) is not None
            )
        except (TimeoutError, MemoryError):
            raise Exhausted from None
        finally:
            self._reserve = max(self._reserve - (time.process_time() - began), 0)


class _Translation:
    def __init__(self, source: str, flags: str, alphabet: Alphabet, unaccented: bool) -> None:
        self._source = source
        self._basic = "b" in flags
        self._exact = "f" in flags
        self._alphabet = alphabet
        self._unaccented = unaccented
        self._groups: list[list[tuple[str, int]]] = [[]]  # atoms and their sizes, for each open group
        self._letters: dict[str, str] = {}  # by the atom that reads each

    def compile(self) -> regex.Pattern[str]:
        for piece in (_BASIC if self._basic else _EXTENDED).findall(self._source):
            self._add(_as_extended(piece, not self._groups[-1]) if self._basic else piece)
        if len(self._groups) > 1:
            raise self._error(Message("a ( is never closed"))
        try:
            return regex.compile("".join(atom for atom, _ in self._groups[0]), regex.DOTALL)
        except (regex.error, RecursionError) as cause:
            raise self._error(getattr(cause, "msg", Message("it nests too deeply"))) from None

    def longest_letters(self) -> str:
        """Once compiled, the longest run of letters that no choice and no repeat touches."""
        atoms = [atom for atom, _ in self._groups[0]]
        runs = "".join(self._letters.get(atom, " ") for atom in atoms).split()
        return "" if "|" in atoms else max(runs, key=len, default="")

    def _error(self, cause: str) -> Malformed:
        return Malformed(
            Message("the filter <<{text}>> is not valid: {cause}", text=self._source[:60], cause=cause)
        )

    def _add(self, piece: str) -> None:
        if piece == "(":
            self._groups.append([])
        elif piece == ")":
            if len(self._groups) == 1:
                raise self._error(Message("a ) closes nothing"))
            inside = self._groups.pop()
            size = sum(size for _, size in inside) + 1
            self._groups[-1].append(("(" + "".join(atom for atom, _ in inside) + ")", size))
        elif piece[0] in "*+?{":
            self._repeat(piece)
        else:
            self._groups[-1].append((self._atom(piece), 1))

    def _repeat(self, piece: str) -> None:
        atoms, bound = self._groups[-1], _BOUND.fullmatch(piece)
        if not atoms or atoms[-1][0] in ("|", "^"):
            raise self._error(Message("{piece} has nothing to repeat", piece=piece))
        if piece[0] == "{" and not (bound and any(bound.groups())):
            raise self._error(Message("expected a count such as {{2}} or {{2,4}}"))
        atom, size = atoms.pop()
        size *= max(int(bound[1] or 1), 1) + 1 if bound else 2 if piece == "+" else 1
        if size > MAX_SIZE:
            raise self._error(Message("it repeats too many times"))
        atoms.append((f"(?:{atom}){piece}", size))

    def _atom(self, piece: str) -> str:
        if piece in ("|", "^", "."):
            return piece
        if piece == "$":
            return r"\Z"
        if piece in ("[", "\\"):
            raise self._error(
                Message("a [ is never closed") if piece == "[" else Message("nothing follows the backslash")
            )
        if piece[0] == "[":
            return self._set(piece[1:-1])
        if piece[0] == "\\" and (piece[1] in "123456789DWSB" or (self._exact and piece[1] in "dwsb")):
            return f"(?:{piece})"
        spellings = self._spellings(piece[-1])
        atom = "(?:" + "|".join(map(self._word, spellings)) + ")"
        if piece.isalpha() and all(map(self._has_one_key, "".join(spellings))):
            self._letters[atom] = piece
        return atom

    def _has_one_key(self, char: str) -> bool:
        """Not so if an Alphabet.txt makes D a capital of đ, whose key in Serbian is that of dj."""
        key = self._alphabet.key
        return all(key(capital) == key(char) for capital in self._alphabet.capitals(char))

    def _spellings(self, char: str) -> list[str]:
        folded = self._alphabet.fold(char)
        found = [folded]
        if self._unaccented or (char in "đĐђЂ" and getattr(self._alphabet, "unaccented", False)):
            found.append(
                without_diacritics(folded).capitalize() if char.isupper() else without_diacritics(folded)
            )
        return list(dict.fromkeys(found))

    def _cases(self, char: str) -> str:
        return regex.escape(char if self._exact else char + self._alphabet.capitals(char))

    def _word(self, word: str) -> str:
        return "".join(f"[{self._cases(char)}]" for char in word)

    def _set(self, inside: str) -> str:
        negated = inside.startswith("^")
        members, digraphs = [], []
        for name, first, last, single in _MEMBER.findall(inside[negated:]):
            if name and name not in _CLASSES:
                raise self._error(Message("[:{name}:] is not a character class", name=name))
            if first > last:
                raise self._error(Message("the range {first}-{last} runs backwards", first=first, last=last))
            if name:
                members.append(f"[:{name}:]")
            elif first:
                members.append(self._range(first, last))
            # Cyrillic letters in a range are compared in Latin, like any others.
            cyrillic = map(chr, range(max(ord(first), 0x400), min(ord(last), 0x45F) + 1)) if first else ()
            for char in (*single, *(char for char in cyrillic if self._alphabet.fold(char) != char)):
                for spelling in [self._alphabet.fold(char)] if negated else self._spellings(char):
                    if len(spelling) == 1:
                        members.append(self._cases(spelling))
                    else:
                        digraphs.append(self._word(spelling))
        choices = "|".join(digraphs + [f"[{''.join(members)}]"] * bool(members))
        return f"(?:(?!{choices}).)" if negated else f"(?:{choices})"

    def _range(self, first: str, last: str) -> str:
        ranges = [(first, last)]
        if not self._exact and self._alphabet.is_lower(first) and self._alphabet.is_lower(last):
            ranges.append((first.upper()[0], last.upper()[0]))
        return "".join(f"{regex.escape(low)}-{regex.escape(high)}" for low, high in ranges if low <= high)


def _as_extended(piece: str, first: bool) -> str:
    """In basic syntax the operators and the ordinary characters swap their backslashes."""
    if piece in ("+", "?", "|", "(", ")", "{", "}") or (first and piece == "*"):
        return "\\" + piece
    return piece.replace("\\", "") if piece[:2] in (r"\(", r"\)", r"\{") else piece
