"""Other spellings of a phrase's foreign names, as some texts have them. The user decides which to add."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, product
from typing import NamedTuple

import regex

from wmspider.fst.languages.hbs.closed_classes import closed_lemmas
from wmspider.fst.languages.hbs.lexicon import HbsLexicon
from wmspider.fst.languages.hbs.names import nominatives
from wmspider.fst.languages.hbs.transcription import transcribes
from wmspider.fst.languages.hbs.words import entries
from wmspider.fst.matcher import Matcher
from wmspider.fst.resources import Resources
from wmspider.fst.serbian import latin
from wmspider.text.normalize import normalize_text

_CAPITALIZED = regex.compile(r"(?<!\p{L})(\p{Lu}\p{L}{2,30})(?!\p{L})")
_SERBIAN = re.compile("[čćđšžČĆĐŠŽ\u0400-\u04ff]")
_NOT_SERBIAN = re.compile(r"[qwxyQWXY]|(.)\1|[aeiou]c[klrt]|[cpstCPST]h|i[aeu]|ou")
_PER_WORD, _PER_PHRASE = 5, 30  # spellings that are tried
_MOST_TEXTS = 20_000  # with a name that may be another spelling


class Spelling(NamedTuple):
    """`matches` counts those that the given phrases do not find."""

    phrase: str
    of: str
    matches: int


def suggest_spellings(phrases: Iterable[str], texts: Iterable[str], language: str) -> list[Spelling]:
    """Most frequent first. Only a language with a built-in grammar has any."""
    lexicon = Resources(language=language).lemmas
    written = [normalize_text(phrase) for phrase in phrases]
    if not (isinstance(lexicon, HbsLexicon) and written):
        return []
    names = _Names(lexicon, {name for phrase in written for name in _CAPITALIZED.findall(latin(phrase))})
    kept = list(islice((text for text in texts if names.meet(text)), _MOST_TEXTS))
    known = _spans(written, kept, language)
    found: list[Spelling] = []
    for phrase in written:
        choices = [[piece, *names.spellings_of(piece)] for piece in _CAPITALIZED.split(latin(phrase))]
        for other in islice(map("".join, product(*choices)), 1, _PER_PHRASE):
            if new := _spans([other], kept, language) - known:
                known |= new  # so that another case of the same name is not suggested as well
                found.append(Spelling(other, phrase, len(new)))
    return sorted(found, key=lambda spelling: (-spelling.matches, spelling.phrase))


def _spans(phrases: list[str], texts: list[str], language: str) -> set[tuple[int, int]]:
    matcher = Matcher.from_phrases(phrases, language=language)
    located = matcher.locate(matcher.tokenize(texts))
    return {(index, match.start) for index, matches in located.matches.items() for match in matches}


class _Names:
    """Counts the names in texts that sound like the typed ones, or that the typed ones sound like."""

    def __init__(self, lexicon: HbsLexicon, typed: set[str]) -> None:
        self._lexicon = lexicon
        self._counts = {name: Counter[str]() for name in typed}
        self._pairs: dict[str, list[tuple[str, str]]] = {}  # for a word of the texts: typed and other name
        self._near: dict[str, list[str]] = {}  # the typed names that are worth a test, by a word's start

    def meet(self, text: str) -> bool:
        """Count the names of `text`, and say whether it has any."""
        has_any = False
        for word in _CAPITALIZED.findall(text):
            if word not in self._pairs:
                self._pairs[word] = self._compare(word)
            for typed, other in self._pairs[word]:
                # The nominative that stands in the text counts for more than those that could.
                self._counts[typed][other] += 2 if other == latin(word).capitalize() else 1
                has_any = True
        return has_any

    def spellings_of(self, typed: str) -> list[str]:
        return [other for other, _ in self._counts.get(typed, Counter()).most_common(_PER_WORD)]

    def _compare(self, word: str) -> list[tuple[str, str]]:
        form = latin(word).capitalize()
        start = form[:2]
        if start not in self._near:
            self._near[start] = [
                typed
                for typed in self._counts
                if transcribes(typed, start, whole=False) or transcribes(start, typed[0], whole=False)
            ]
        if not self._near[start] or form.lower() in closed_lemmas():
            return []
        return [
            (typed, other)
            for other in (form, *nominatives(form))
            for typed in self._near[start]
            if other != typed.capitalize()
            if (self._is_foreign(typed) and transcribes(typed, other))
            or (not _SERBIAN.search(word) and transcribes(other, typed) and self._is_foreign(other))
            if other == form or entries(form, other, self._lexicon.names.decline(other))
        ]

    def _is_foreign(self, name: str) -> bool:
        return not (_SERBIAN.search(name) or self._lexicon.is_listed(name)) or bool(_NOT_SERBIAN.search(name))
