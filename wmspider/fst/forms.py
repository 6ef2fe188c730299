"""The words that a phrase matches, listed for the user."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from wmspider.fst.dela.lexicon import Lexicon
from wmspider.fst.phrases import Word, acronym_forms, meaning, words_of
from wmspider.fst.resources import Resources
from wmspider.text.folding import fold
from wmspider.text.normalize import normalize_text

_MAX_STEPS = 20_000  # through a DELA, for one lemma


class Forms(NamedTuple):
    word: str
    forms: list[str]
    possessives: list[str]  # each matches in all its forms


def phrase_forms(phrase: str, resources: Resources) -> list[Forms]:
    """Each word of `phrase` with the forms that it matches, in one spelling of each.

    Of a DELA's forms, only those that begin as their lemma does are found.
    """
    words = words_of(normalize_text(phrase), resources)
    return [_forms(word, resources) for word in words if resources.alphabet.is_word(word.text)]


def _forms(word: Word, resources: Resources) -> Forms:
    built_in, in_script = resources.lemmas, resources.alphabet.fold
    assert built_in
    typed, (lemmas, possessives) = in_script(word.text), meaning(word, resources)
    found = [typed, *(f"{typed}-{form[len(word.text) :]}" for form in acronym_forms(word, resources))]
    key = _without_marks if word.bare else str.lower  # a word typed without diacritics matches with any
    for lemma in _distinct(list(map(in_script, lemmas)), lambda lemma: (key(lemma), lemma[0].isupper())):
        for form in built_in.forms(lemma):
            written = _capitalized(form) if lemma[0].isupper() else form
            if any(entry.lemma == lemma for entry in built_in.read(written)[0]):
                found.append(written)
        for dictionary in resources.dictionaries.dela:
            found += map(in_script, _in_dictionary(dictionary, lemma, resources))
    if typed[0].isupper():
        found = list(map(_capitalized, found))
    return Forms(word.text, _distinct(found, key), _distinct(possessives, key))


def _capitalized(word: str) -> str:
    return word[0].upper() + word[1:]


def _distinct(words: list[str], key: Callable[[str], object]) -> list[str]:
    found: dict[object, str] = {}
    for word in words:
        found.setdefault(key(word), word)
    return list(found.values())


def _in_dictionary(dictionary: Lexicon, lemma: str, resources: Resources) -> Iterator[str]:
    waiting = [dictionary.read(lemma[: max(len(lemma) - 4, 2)])]
    seen = set()
    for _ in range(_MAX_STEPS):
        if not waiting:
            return
        entries, cursors = waiting.pop()
        yield from (entry.form for entry in entries if resources.alphabet.fold(entry.lemma) == lemma)
        if cursors not in seen:
            seen.add(cursors)
            following = sorted(set(dictionary.next_characters(cursors)), reverse=True)
            waiting += (dictionary.read_on(cursors, char) for char in following)


def _without_marks(word: str) -> str:
    return fold(word).replace("dj", "d")
