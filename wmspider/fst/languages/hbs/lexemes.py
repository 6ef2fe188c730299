"""The forms of a common word. Its class comes from the word list, or else from its shape and from rules."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from wmspider.fst.languages.hbs import adjectives, nouns, verbs
from wmspider.fst.languages.hbs.closed_classes import ORDINALS, closed_parts
from wmspider.fst.languages.hbs.paradigms import (
    VOWELS,
    Part,
    attested_stems,
    iotated,
    syllables,
    without_fleeting_a,
)
from wmspider.fst.languages.hbs.word_list import word_list

Rules = Callable[[str], str]  # the lemma of any word, listed or not

_ADJECTIVE = re.compile(
    r".{2,}(?:[scčšć]ki|ni|nji|[eu]ći|šti|[čćšž]ji|ovi|ljiv|[^aeiou](?:an|av|ast|ov|ev|en|iv))"
)
_ONLY_ADJECTIVE = re.compile(r".*(?:i|ljiv|[lrtvčž]an|[ao]van|ljen|njen)")
_INFINITIVE = re.compile(".+[aeiusr]ti|.*[aeiou](?<!ju)ći")
_NEUTER = re.compile(".+(?:je|tvo|šte|će|lo)")


class Lexeme(NamedTuple):
    parts: tuple[Part, ...]
    listed: bool  # the word list or the closed classes have the lemma


def inflect(lemma: str, rules: Rules) -> Lexeme:
    closed = closed_parts().get(lemma, [])
    if len(lemma) < 2 or not (lemma.islower() and syllables(lemma)) or _is_complete(closed):
        return Lexeme(tuple(closed), bool(closed))
    own = word_list().get(lemma)  # the list has one lemma for a form, so it may give a lemma another
    parts = _listed(lemma, own, rules)
    adverb = _adverb(lemma, rules)
    is_infinitive = own and lemma.endswith("ti") and _INFINITIVE.fullmatch(own) and rules(lemma) == lemma
    listed = bool(parts or closed or is_infinitive or own == lemma or (adverb and adjective_of(lemma[:-1])))
    if not (parts or closed):
        parts = _unlisted(lemma, own, rules, is_adverb=bool(adverb))
    if (other := nouns.other_nominative(lemma)) and parts and parts[0].codes == nouns.N:
        parts.append(Part(other, nouns.N, nouns.NOMINATIVE))
    if lemma in ORDINALS:
        parts += adjectives.declined(lemma, lemma[:-1], ("NUM",))
    return Lexeme((*closed, *parts, *adverb), listed)


def _is_complete(parts: list[Part]) -> bool:
    """Whether the closed classes have all forms of a lemma, as of a pronoun or an auxiliary."""
    inflected = (part for part in parts if part.endings.get("") != ())
    return any(part.codes[0] in ("PRO", "NUM") or "Aux" in part.codes for part in inflected)


def _listed(lemma: str, own: str | None, rules: Rules) -> list[Part]:
    listed = word_list()
    lemmas = {lemma, nouns.other_nominative(lemma) or lemma}
    if own and lemma[-1] == "i" and own == adjective_of(lemma[:-1]) and own not in closed_parts():
        lemmas.add(own)  # an adjective is also asked for in its definite form: veliki
    if own not in lemmas and not any(map(listed.may_have_lemma, lemmas)):
        return []

    def attested(form: str) -> bool:
        return listed.get(form) in lemmas

    if _INFINITIVE.fullmatch(lemma) and (parts := verbs.verb(lemma, attested, lambda f: rules(f) == lemma)):
        return parts
    if parts := adjectives.adjective(lemma, attested):
        is_noun_too = attested_stems([lemma], "ovi ovima evi evima", attested)
        return parts + (nouns.masculine(lemma, attested) if is_noun_too else [])
    if len(lemma) > 5 and _ONLY_ADJECTIVE.fullmatch(lemma) and attested(lemma[:-2] + "nu"):
        return _adjective(lemma, rules)
    if attested(iotated(lemma) + "u") and lemma.endswith("st"):
        return nouns.feminine_in_consonant(lemma, attested)
    return (
        nouns.masculine(lemma, attested)
        or nouns.in_a(lemma, attested)
        or nouns.neuter(lemma, attested)
        or nouns.feminine_in_consonant(lemma, attested)
        or nouns.plural_only(lemma, attested)
    )


def adjective_of(stem: str) -> str | None:
    """The listed adjective whose positive degree has this stem."""
    for ending in ("ih", "oj", "og"):
        if (lemma := word_list().get(stem + ending)) and stem in adjectives.stems(lemma):
            return lemma
    return None


def _adverb(lemma: str, rules: Rules) -> list[Part]:
    """An adverb is spelt as an adjective's neuter, or as its masculine in -ski."""
    if lemma[-1] not in "oei":
        return []
    stem = lemma[:-1]
    in_ski = stem.endswith(("sk", "čk", "šk")) and adjective_of(stem) in (None, stem + "i")  # not teško
    if lemma[-1] != ("i" if in_ski else "e" if stem.endswith(("š", "ć", "ž", "č")) else "o"):
        return []
    if adjective := adjective_of(stem):
        return adjectives.adverb(
            lemma, adjectives.adjective(adjective, lambda f: word_list().get(f) == adjective)
        )
    if in_ski or (re.search("[^aeiou]n$|iv$|en$", stem) and rules(stem + "u") != lemma):
        return adjectives.adverb(lemma, _adjective(stem + "i", rules))
    return []


def _adjective(lemma: str, rules: Rules) -> list[Part]:
    stems = adjectives.stems(lemma)
    keeps_a = not lemma.endswith(("an", "ao")) or lemma.endswith(("ovan", "iran", "isan", "avan", "ivan"))
    chosen = stems[-1:] if keeps_a else stems[:-1] or stems
    chosen += attested_stems(stems, "oj", lambda form: rules(form) == lemma)
    return adjectives.adjective(lemma, {stem + end for stem in chosen for end in ("ih", "ijih")}.__contains__)


def _unlisted(lemma: str, own: str | None, rules: Rules, *, is_adverb: bool) -> list[Part]:
    """The rules give some lemma to any string, so they only choose among what the shape allows."""

    def attested(form: str) -> bool:
        return rules(form) == lemma

    last = lemma[-1]
    if _INFINITIVE.fullmatch(lemma) and (parts := verbs.verb(lemma, attested, attested)):
        return parts
    if last in "nt" and _is_participle(lemma, own, rules):
        stems = [lemma, *without_fleeting_a(lemma)]  # teretan only looks like one
        return [part for stem in stems for part in adjectives.declined(lemma, stem, adjectives.A)]
    if lemma.endswith(("ati", "iti", "nuti")):
        return verbs.regular(lemma)
    parts = _adjective(lemma, rules) if _ADJECTIVE.fullmatch(lemma) else []
    if (parts and _ONLY_ADJECTIVE.fullmatch(lemma)) or is_adverb:
        return parts
    if lemma.endswith("ost"):
        return nouns.feminine_in_consonant(lemma, bool)
    if last not in VOWELS:
        is_feminine = attested(lemma + "i") and not (attested(lemma + "a") or attested(lemma + "u"))
        feminine = nouns.feminine_in_consonant(lemma, attested) if is_feminine else []

        def usual(form: str) -> bool:  # only a short word has a plural in -ovi, and so its compounds
            if syllables(lemma) > 2 and re.search("[oe]v(?:i|ima)$", form[len(lemma) - 1 :]):
                return any(word_list().get(form[at:]) == lemma[at:] for at in range(3, len(lemma) - 2))
            return attested(form)

        return parts + feminine + (nouns.masculine(lemma, usual) or nouns.regular_masculine(lemma))
    evidence = attested if own not in (None, lemma) else bool
    if last == "a":
        return nouns.in_a(lemma, evidence)
    if last in "oe":
        neuter = nouns.neuter(lemma, evidence if _NEUTER.fullmatch(lemma) else attested)
        return neuter or nouns.masculine(lemma, attested)
    return nouns.masculine(lemma, attested) if own == lemma or attested(lemma) else []


def _is_participle(lemma: str, own: str | None, rules: Rules) -> bool:
    if not lemma.endswith(("an", "en", "ut", "et", "at", "it")):
        return False
    found = dict.fromkeys([own, rules(lemma), rules(lemma + "ih")])
    infinitives = (verb for verb in found if verb and _INFINITIVE.fullmatch(verb))
    parts = (part for verb in infinitives for part in inflect(verb, rules).parts)
    return any(part.stem == lemma and part.codes == verbs.PASSIVE for part in parts)
