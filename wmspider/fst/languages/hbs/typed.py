"""The lemmas that someone means who types a word of a phrase."""

from __future__ import annotations

from typing import NamedTuple

from wmspider.fst.dela.lines import Entry
from wmspider.fst.languages.hbs.closed_classes import closed_lemmas
from wmspider.fst.languages.hbs.codes import is_compared, is_known, is_likely
from wmspider.fst.languages.hbs.lexicon import HbsLexicon
from wmspider.fst.languages.hbs.names import possessives
from wmspider.fst.languages.hbs.paradigms import syllables
from wmspider.fst.serbian import SerbianAlphabet, cyrillic, latin

_NO_NOMINATIVE = ("u", "om", "em", "ama", "ima", "oj", "ije", "iji")  # Nike may be more than a case of Nika


class Meant(NamedTuple):
    lemmas: list[str]
    possessives: list[str]  # the lemmas of the adjectives that are made from a name


def meant_by(lexicon: HbsLexicon, word: str, *, alone: bool, last: bool, bare: bool) -> Meant:
    """`alone`: no other word tells this one from its homonyms. `bare`: the phrase has no diacritics."""
    typed = latin(word)
    spellings = _spellings(lexicon, word, alone=alone, bare=bare)
    is_name, is_word = typed[0].isupper(), lexicon.words.is_listed(typed.lower())
    lemmas, names = [], []
    if not (is_name and alone):
        # Most restored spellings are no words, and only stand for a name as they are.
        for spelling in [typed, *filter(lexicon.is_listed, spellings[1:])]:
            lemmas += _common(lexicon, spelling.lower(), alone=alone, capital=is_name)
    if is_name or not is_word or (not alone and typed in closed_lemmas()):  # novi sad
        for name in (spelling.capitalize() for spelling in spellings):
            may_be_oblique = (
                not is_word or (is_name and name == typed.capitalize()) or lexicon.names.listed(name)
            )
            others = lexicon.names.typed_for(name, alone=alone) if may_be_oblique else []
            is_oblique = name.endswith(_NO_NOMINATIVE) and lexicon.names.listed(name) in others
            names += others if is_oblique else [name, *others]
    if is_name and alone and not lexicon.names.listed(typed):  # Zavetnici
        lemmas += [
            each.lemma.capitalize() for each in lexicon.words.readings(typed.lower()) if _is_plural(each)
        ]
    adjectives = [each for name in names for each in possessives(name) if last and (is_name or not is_word)]
    if isinstance(lexicon.alphabet, SerbianAlphabet) or typed == word:
        return Meant(lemmas + names, adjectives)
    return Meant(list(map(cyrillic, lemmas + names)), list(map(cyrillic, adjectives)))


def as_name(lexicon: HbsLexicon, acronym: str, *, last: bool) -> Meant:
    """An acronym that reads as a word is also declined as a name: NATO, Natoa; CRTA, Crte."""
    typed = latin(acronym)
    if len(typed) < 4 or not syllables(typed) or typed.lower() in closed_lemmas():
        return Meant([], [])
    name = lexicon.alphabet.fold(acronym).capitalize()
    adjectives = possessives(latin(name)) * last
    return Meant([name], adjectives if latin(name) == name else list(map(cyrillic, adjectives)))


def _common(lexicon: HbsLexicon, word: str, *, alone: bool, capital: bool) -> list[str]:
    readings = lexicon.words.readings(word)
    coded = list(filter(is_likely, readings))
    is_noun = any(entry.lemma == word and entry.codes == ("N",) for entry in coded)
    if capital:  # a word of a name is no verb, and Gora is no comparative of zao
        coded = [entry for entry in coded if entry.codes[0] != "V" and not (is_noun and is_compared(entry))]
        if (name := lexicon.names.listed(word.capitalize())) and not any(map(is_known, coded)):
            return [name.lower()]
    if is_noun:  # "tim" is the team, not a form of "taj"; and "vlada" on its own is no form of "vladati"
        coded = [entry for entry in coded if entry.codes[0] in (("N", "A") if alone else ("N", "A", "V"))]
    lemmas = [_participle(entry, readings) if "PP" in entry.codes else entry.lemma for entry in coded]
    return lemmas if any(map(is_known, coded)) else [word, *lemmas]


def _is_plural(entry: Entry) -> bool:
    is_noun = entry.codes == ("N",) or (entry.form.endswith("ci") and entry.lemma.endswith(("nik", "jak")))
    return is_noun and "mp1" in entry.inflections


def _participle(entry: Entry, readings: list[Entry]) -> str:
    """The participle as an adjective, so that "ujedinjene" does not stand for the whole verb."""
    adjectives = (each.lemma for each in readings if each.lemma.endswith(("n", "t")))
    return next((lemma for lemma in adjectives if entry.form.startswith(lemma)), entry.lemma)


def _spellings(lexicon: HbsLexicon, word: str, *, alone: bool, bare: bool) -> list[str]:
    """The word in Latin, and what it may be with diacritics. "Vucic" is Vučić, but "sto" is not "što"."""
    alphabet, typed = lexicon.alphabet, latin(word)
    if not (isinstance(alphabet, SerbianAlphabet) and (bare or "dj" in typed.lower())):
        return [typed]
    is_name = typed[0].isupper()
    spellings = alphabet.restorations(word, plain_d=is_name and not lexicon.is_listed(typed))
    if not (lexicon.names.listed(typed) if is_name else lexicon.words.is_listed(typed)):
        return spellings
    return [typed] if alone and not is_name else [typed, *filter(lexicon.is_listed, spellings[1:])]
