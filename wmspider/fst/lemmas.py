"""Built-in lemmas: simplemma's word lists, with lemmagen3's rules for Serbian. They have no codes."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela import Entry
from wmspider.fst.errors import OptionError
from wmspider.fst.lexicon import LONGEST_CACHED, NOTHING, Cursors, Reading, cached
from wmspider.fst.masks import Mask
from wmspider.fst.serbian import SerbianAlphabet

LANGUAGES = {
    "ar": "Arabic", "ast": "Asturian", "bg": "Bulgarian", "bs": "Bosnian", "ca": "Catalan", "cs": "Czech",
    "cy": "Welsh", "da": "Danish", "de": "German", "el": "Greek", "en": "English", "enm": "Middle English",
    "eo": "Esperanto", "es": "Spanish", "et": "Estonian", "fa": "Persian", "fi": "Finnish", "fr": "French",
    "ga": "Irish", "gd": "Scottish Gaelic", "gl": "Galician", "grc": "Ancient Greek", "gv": "Manx",
    "hbs": "Serbo-Croatian", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian",
    "hy": "Armenian", "id": "Indonesian", "is": "Icelandic", "it": "Italian", "ka": "Georgian", "la": "Latin",
    "lb": "Luxembourgish", "lt": "Lithuanian", "lv": "Latvian", "mk": "Macedonian", "ml": "Malayalam",
    "ms": "Malay", "nb": "Norwegian Bokmål", "nl": "Dutch", "nn": "Norwegian Nynorsk", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "se": "Northern Sami", "sk": "Slovak",
    "sl": "Slovene", "sq": "Albanian", "sr": "Serbian", "sv": "Swedish", "sw": "Swahili", "tl": "Tagalog",
    "tr": "Turkish", "uk": "Ukrainian",
}  # fmt: skip
_WORD_LISTS = {"sr": "hbs", "hr": "hbs", "bs": "hbs"}
# lemmagen3's models for fa, mk, pl and ru are for non-commercial use only, and must never be listed here.
_RULES = {"sr": "sr", "hr": "hr", "bs": "hr"}


def language_code(language: str) -> str:
    """The key of LANGUAGES for a code such as "sr", "SR" or "sr-Latn"."""
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    if code in LANGUAGES:
        return code
    names = {name.lower(): code for code, name in LANGUAGES.items()} | {"srpski": "sr", "rs": "sr"}
    close = difflib.get_close_matches(code, names, 1, 0.75)
    hint = f'did you mean "{names[close[0]]}"?' if close else f"the languages are {', '.join(LANGUAGES)}"
    raise OptionError(f'unknown language "{language[:40]}"; {hint}')


@cache
def _rules(model: str) -> Callable[[str], str]:
    from lemmagen3 import Lemmatizer

    lemmatize: Callable[[str], str] = Lemmatizer(model).lemmatize
    return lemmatize


class BuiltInLemmas:
    codes: frozenset[str] | None = frozenset()

    def __init__(self, language: str, alphabet: Alphabet, cache_dir: Path | None) -> None:
        self.name = f"built-in {LANGUAGES[language]} lemmas"
        self._language = language
        self._alphabet = alphabet
        self._cache_dir = cache_dir
        self._read = cached(self._look_up)

    def read(self, token: str) -> Reading:
        return self._read(token)

    def read_on(self, cursors: Cursors, token: str) -> Reading:
        return NOTHING

    def heads(self, mask: Mask) -> set[str]:
        return set()

    def version(self) -> str:
        from importlib.metadata import version

        return " ".join(map(version, ["simplemma", *["lemmagen3"] * (self._language in _RULES)]))

    @cached_property
    def _listed(self) -> Callable[[str], str | None]:
        from wmspider.fst.wordlists import lemmatizer

        return lemmatizer(_WORD_LISTS.get(self._language, self._language), self._cache_dir)

    def _look_up(self, token: str) -> Reading:
        if len(token) > LONGEST_CACHED or not self._alphabet.is_word(token):
            return NOTHING
        alphabet = self._alphabet
        forms = alphabet.restorations(token) if isinstance(alphabet, SerbianAlphabet) else [token]
        return tuple(Entry(form, lemma) for form in forms for lemma in self.lemmas(form)), ()

    def lemmas(self, word: str) -> list[str]:
        """The word itself and its lemmas. As in a DELA, a capital in the text also stands for a small letter."""
        small = word.lower()
        spellings = [word] if word == small else [word, small]
        if word.isupper():
            spellings.append(word.capitalize())
        found = list(spellings)
        for spelling in spellings:
            found.append(self._listed(spelling) or spelling)
            if self._language in _RULES:
                found.append(_rules(_RULES[self._language])(spelling) or spelling)
        if word[0].isupper():
            found += [case(lemma) for lemma in found for case in (str.lower, str.capitalize)]
        return list(dict.fromkeys(found))
