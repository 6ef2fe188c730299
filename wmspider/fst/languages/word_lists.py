"""simplemma's lemmas, for the languages that have no built-in grammar. They have no codes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache, partial

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.lexicon import Gate
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask
from wmspider.fst.languages.built_in import BuiltIn


@lru_cache(maxsize=4)
def _lemmatizer(language: str) -> Callable[[str], str | None]:
    from simplemma.strategies import DefaultStrategy

    # The packed list loads in half the time of a dict and takes a sixth of its memory.
    return partial(DefaultStrategy(low_memory=True).get_lemma, lang=language)


@cache
def package_version(name: str) -> str:
    """Reading it costs more than building a phrase's matcher."""
    from importlib.metadata import version

    return version(name)


class ListedLemmas(BuiltIn):
    def __init__(self, name: str, language: str, alphabet: Alphabet) -> None:
        super().__init__(name, alphabet)
        self._language = language

    def gate(self, masks: list[Mask], *, spaced: bool) -> Gate:
        return lambda token: not spaced

    def version(self) -> str:
        return package_version("simplemma")

    def is_listed(self, word: str) -> bool:
        listed = _lemmatizer(self._language)
        return bool(listed(word.capitalize()) or listed(word.lower()))

    def is_word(self, word: str) -> bool:
        """Whether `word` is listed in small letters, and so is more than a name."""
        return (_lemmatizer(self._language)(word.lower()) or "").islower()

    def likeliest_lemma(self, word: str) -> str:
        return _lemmatizer(self._language)(word) or word

    def forms(self, lemma: str) -> list[str]:
        """It reads the whole list, which takes seconds."""
        from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

        listed = DEFAULT_DICTIONARY_FACTORY.get_dictionary(self._language)
        return [lemma, *(form for form, its in listed.items() if its == lemma)]

    def _entries(self, token: str) -> list[Entry]:
        return [Entry(token, lemma) for lemma in self.lemmas(token)]

    def lemmas(self, word: str) -> list[str]:
        """The word itself and its lemmas. As in a DELA, a capital may stand for a small letter."""
        small, capitals = word.lower(), word.isupper()
        found = [word] if word == small else [word, small, *[word.capitalize()] * capitals]
        found += filter(None, map(_lemmatizer(self._language), tuple(found)))
        if word[0].isupper():
            cases = (str.lower, str.capitalize, *[str.upper] * capitals)
            found += [case(lemma) for lemma in found for case in cases]
        return [lemma for lemma in dict.fromkeys(found) if lemma]
