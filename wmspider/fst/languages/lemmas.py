"""The languages, and the built-in dictionary of each."""

from __future__ import annotations

import difflib
from functools import lru_cache

from wmspider.errors import Message
from wmspider.fst.alphabet import Alphabet, Pairs
from wmspider.fst.errors import OptionError
from wmspider.fst.languages.built_in import BuiltIn
from wmspider.fst.languages.hbs.lexicon import MODELS, HbsLexicon
from wmspider.fst.languages.word_lists import ListedLemmas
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


def language_code(language: str) -> str:
    """The key of LANGUAGES for a code such as "sr", "SR" or "sr-Latn"."""
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    if code in LANGUAGES:
        return code
    names = {name.lower(): code for code, name in LANGUAGES.items()} | {"srpski": "sr", "rs": "sr"}
    close = difflib.get_close_matches(code, names, 1, 0.75)
    cause = (
        Message('did you mean "{name}"?', name=names[close[0]])
        if close
        else Message("the languages are {languages}", languages=", ".join(LANGUAGES))
    )
    raise OptionError(Message('unknown language "{language}"; {cause}', language=language[:40], cause=cause))


@lru_cache(maxsize=8)
def built_in_lemmas(language: str, pairs: Pairs | None, unaccented: bool, coded: bool = False) -> BuiltIn:
    """Matchers share these, so a word is looked up once for the process.

    With `coded`, a language that has a built-in grammar also gives parts of speech and inflections.
    """
    alphabet = (
        SerbianAlphabet(pairs, unaccented=unaccented) if language == "sr" else Alphabet(pairs, tolerant=True)
    )
    if language in MODELS:
        name = f"built-in {LANGUAGES[language]} {'grammar' if coded else 'lemmas'}"
        return HbsLexicon(name, language, alphabet, coded=coded)
    return ListedLemmas(f"built-in {LANGUAGES[language]} lemmas", language, alphabet)
