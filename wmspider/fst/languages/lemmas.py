"""Built-in lemmas: simplemma's word lists, with lemmagen3's rules for Serbian. They have no codes."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from functools import cache, lru_cache, partial

from wmspider.fst.alphabet import Alphabet, Pairs
from wmspider.fst.dela.lexicon import NOTHING, Cursors, Gate, Reading, cached
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask
from wmspider.fst.errors import OptionError
from wmspider.fst.languages.names import is_lookalike, nominatives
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
_LONGEST_WORD = 64  # characters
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
def _rules(language: str) -> Callable[[str], str]:
    """Rules guess the lemmas of words that no list has, such as surnames."""
    if language not in _RULES:
        return str
    from lemmagen3 import Lemmatizer

    lemmatize: Callable[[str], str] = Lemmatizer(_RULES[language]).lemmatize
    return lemmatize


@lru_cache(maxsize=4)
def _word_list(name: str) -> Callable[[str], str | None]:
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    # The packed list loads in half the time of a dict and takes a sixth of its memory.
    if name == "hbs":
        return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(name).get
    return partial(DefaultStrategy(low_memory=True).get_lemma, lang=name)


@lru_cache(maxsize=4)
def built_in_lemmas(language: str, pairs: Pairs | None, unaccented: bool) -> BuiltInLemmas:
    """Matchers share these, so a word is lemmatized once for the process."""
    if language == "sr":
        return BuiltInLemmas(language, SerbianAlphabet(pairs, unaccented=unaccented))
    return BuiltInLemmas(language, Alphabet(pairs, tolerant=True))


class BuiltInLemmas:
    """The data is loaded when the first word is looked up."""

    codes: frozenset[str] | None = frozenset()

    def __init__(self, language: str, alphabet: Alphabet) -> None:
        self.name = f"built-in {LANGUAGES[language]} lemmas"
        self._language = language
        self._list = _WORD_LISTS.get(language, language)
        self.alphabet = alphabet
        self._read = cached(self._look_up)

    def read(self, token: str) -> Reading:
        return self._read(token)

    def read_on(self, cursors: Cursors, token: str) -> Reading:
        return NOTHING

    def next_characters(self, cursors: Cursors) -> str:
        return ""

    def gate(self, masks: list[Mask], *, spaced: bool) -> Gate:
        if spaced:
            return lambda token: False
        if self._list == "hbs" and all(mask.lemma and mask.lemma[0].isupper() for mask in masks):
            return lambda token: token[0] != token[0].lower()
        return lambda token: True

    def version(self) -> str:
        from importlib.metadata import version

        return " ".join(map(version, ["simplemma", *["lemmagen3"] * (self._language in _RULES)]))

    def meant_by(self, word: str) -> list[str]:
        """The lemmas that someone who types `word` in a phrase may mean."""
        lemmas, small = self._lemmas(word, listed=True), word.lower()
        if self._list == "hbs" and _word_list("hbs")(small + "om") == small:
            # It declines, so it is a lemma: "tim" is the team, although it is also a form of "taj".
            return [lemma for lemma in lemmas if lemma.lower()[:2] == small[:2]]
        return lemmas

    def is_listed(self, word: str) -> bool:
        return bool(self._listed(word))

    def _listed(self, word: str) -> str:
        listed = _word_list(self._list)
        return listed(word.capitalize()) or listed(word.lower()) or ""

    def is_word(self, word: str) -> bool:
        """Whether `word` is listed in small letters, and so is more than a name."""
        return (_word_list(self._list)(word.lower()) or "").islower()

    @property
    def declines_names(self) -> bool:
        return self._list == "hbs"

    def _look_up(self, token: str) -> Reading:
        alphabet = self.alphabet
        if len(token) > _LONGEST_WORD or not alphabet.is_word(token):
            return NOTHING
        spellings = [token]
        if isinstance(alphabet, SerbianAlphabet):
            # "Dokovic" may be Đoković, but "Voda" is never Vođa.
            unlisted_name = token[0].isupper() and "d" in token.lower() and not self.is_listed(token)
            spellings = alphabet.restorations(token, plain_d=unlisted_name)
        found: dict[str, str] = {}
        is_name = self.declines_names and token[0].isupper()
        listed = self._listed(spellings[0]) if is_name else ""
        for form in spellings:
            # A bare word has many restorations, so they go through the rules alone, which are far quicker.
            lemmas = self._lemmas(form, listed=form is spellings[0])
            if is_name:
                lemmas += nominatives(form.capitalize())
                lemmas = [lemma for lemma in lemmas if not is_lookalike(lemma, listed)]
            for lemma in lemmas:
                found.setdefault(lemma, form)
        return tuple(Entry(form, lemma) for lemma, form in found.items()), ()

    def _lemmas(self, word: str, *, listed: bool) -> list[str]:
        """The word itself and its lemmas. As in a DELA, a capital may stand for a small letter."""
        small, capitals = word.lower(), word.isupper()
        found = [word] if word == small else [word, small, *[word.capitalize()] * capitals]
        spellings = tuple(found)
        found += map(_rules(self._language), spellings)
        if listed:
            found += filter(None, map(_word_list(self._list), spellings))
        if word[0] == small[0] and self._list == "hbs":
            found = [lemma for lemma in found if not lemma[:1].isupper()]  # which `gate` relies on
        elif word[0].isupper():
            cases = (str.lower, str.capitalize, *[str.upper] * capitals)
            found += [case(lemma) for lemma in found for case in cases]
        return [lemma for lemma in dict.fromkeys(found) if lemma]
