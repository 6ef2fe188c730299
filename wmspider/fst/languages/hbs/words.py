"""The readings of a common word.

A form is a reading of a lemma only if `inflect` makes it. So the forms of a lemma can be listed, and a
search for one needs to look up no other word.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from wmspider.fst.dela.lines import Entry
from wmspider.fst.languages.hbs import adjectives, nouns
from wmspider.fst.languages.hbs.closed_classes import SHARED_FORMS, closed_lemmas, closed_parts
from wmspider.fst.languages.hbs.codes import guess, unlikely
from wmspider.fst.languages.hbs.lexemes import Lexeme, Rules, adjective_of, inflect
from wmspider.fst.languages.hbs.paradigms import SOFT, VOWELS, Part, before_iotation
from wmspider.fst.languages.hbs.word_list import word_list

ENDING = re.compile("(?:ama|ima|oga|ome|ega|emu|o[mgj]|e[mg]|i[mh]|[aeiou])$")
_RARE = re.compile("[5AIY]")  # the vocative, aorist, imperfect and imperative
_VERB_ENDING = re.compile("(?:m|š|mo|te|o|l[aeio]|ju|jući|vši|će(?:mo|te|š)?|ću)$")


class Words:
    """`model` names the rules of lemmagen3 that serve the language."""

    def __init__(self, model: str) -> None:
        self._model = model
        self.inflect = lru_cache(maxsize=30_000)(self._inflect)

    @cached_property
    def rules(self) -> Rules:
        from lemmagen3 import Lemmatizer

        lemmatize: Rules = Lemmatizer(self._model).lemmatize
        return lemmatize

    def _inflect(self, lemma: str) -> Lexeme:
        return inflect(lemma, self.rules)

    def is_listed(self, word: str) -> bool:
        """Whether `word`, in small letters, is a form of a known word."""
        return word in closed_lemmas() or (word_list().get(word) or "").islower()

    def has_lemma(self, lemma: str) -> bool:
        """Whether `lemma`, in small letters, is that of a known word."""
        return self.is_listed(lemma) and self.inflect(lemma).listed

    def readings(self, word: str) -> list[Entry]:
        """The entries of a word in small letters, the unlikely ones too."""
        closed = closed_lemmas().get(word, {})
        if closed and word not in SHARED_FORMS:
            return [entry for lemma in closed for entry in entries(word, lemma, closed_parts()[lemma])]
        favoured = list(filter(None, [*closed, word_list().get(word), self.rules(word)]))
        known: list[Entry] = []
        unlisted: list[Entry] = []
        for lemma in dict.fromkeys([*favoured, *self._candidates(word, favoured)]):
            lexeme = self.inflect(lemma)
            (known if lexeme.listed else unlisted).extend(entries(word, lemma, lexeme.parts))
        if not all(map(is_rare, known)):  # "vlado" is a vocative, but "rado" is not
            kept = {*favoured, *(entry.lemma for entry in known if not is_rare(entry))}
            known = [entry for entry in known if entry.lemma in kept]
        unlisted = [entry for entry in unlisted if entry.lemma in favoured or not is_rare(entry)]
        guessed = [
            entry for entry in unlisted if entry.lemma in favoured and (entry.lemma != word or not known)
        ]
        if not (known or guessed):
            guessed = [entry for entry in unlisted if len(entry.lemma) <= len(word)]
        if word in favoured or any(entry.codes == adjectives.A for entry in known + guessed):
            guessed += [entry for entry in unlisted if entry.codes == adjectives.ADV and entry not in guessed]
        # An adjective has one lemma, although its definite form finds it too.
        others = {entry.lemma for entry in known if entry.codes == adjectives.A}
        definite = {stem + "i" for lemma in others for stem in adjectives.stems(lemma) if lemma[-1] != "i"}
        found = [
            unlikely(entry) if entry.lemma in definite and entry.codes == adjectives.A else entry
            for entry in known
        ]
        found += map(guess, guessed)
        return found + [unlikely(guess(entry)) for entry in unlisted if entry not in guessed]

    def _candidates(self, word: str, favoured: list[str]) -> Iterator[str]:
        """Lemmas that may have the form `word`. The list gives only one, but its other forms tell more."""
        ending = ENDING.search(word, 2)
        stems = [word[: ending.start()]] if ending else []
        if word.endswith(("ama", "ima", "oga", "ome", "ega", "emu")):
            stems.append(word[:-1])
        siblings = [stem + end for stem in stems or [word] for end in ("ih", "oj", "ama", "om", "ima")]
        verbs = [word + "š"] if word[-1] in "aei" else []
        if word[-1] in "eu":
            verbs.append(word[:-1] + ("iš" if word[-1] == "e" else "eš"))
        if personal := _VERB_ENDING.search(word):
            verbs += [word[: personal.start()] + end for end in ("š", "li")]
        participles = [stem for stem in stems or [word] if stem.endswith(("an", "en", "ut", "at", "et"))]
        siblings += verbs + [stem + end for stem in participles for end in ("", "o")]
        for lemma in dict.fromkeys(filter(None, [*favoured, *map(word_list().get, siblings)])):
            yield lemma
            yield from _other_lemmas(lemma)
        yield word
        yield from map(self.rules, verbs + participles)
        yield from (
            root + "iti" for stem in participles if stem.endswith("en") for root in before_iotation(stem[:-2])
        )
        for stem in stems:
            yield from _nominatives(stem, word[len(stem) :])


def _nominatives(stem: str, ending: str) -> Iterator[str]:
    """The nouns and adjectives that would have this stem and ending, whether they exist or not."""
    yield stem
    if ending in ("e", "i", "u", "om", "ama"):
        yield stem + "a"
    if ending in ("a", "u", "om", "em", "ima") or (ending == "e" and stem.endswith("ij")):
        yield stem + ("e" if stem.endswith((*SOFT, "št")) else "o")
    if stem.endswith(("k", "n", "j", "ć", "v", "št")):
        yield stem + "i"
    if stem[-2] not in VOWELS and stem[-1] in "cklmnrt":
        yield f"{stem[:-1]}a{stem[-1]}"
    if stem.endswith(("ov", "ev")):
        yield stem[:-2]
    if stem.endswith("ij"):  # žirija, radija; novija
        yield from (stem[:-1], stem[:-1] + "o", stem[:-2], f"{stem[:-3]}a{stem[-3:-2]}")
    if stem[-1] in "cz" and ending in ("i", "ima"):
        yield from (stem[:-1] + {"c": "k", "z": "g"}[stem[-1]] + end for end in ("", "a"))
    if stem.endswith("šć"):
        yield stem[:-2] + "st"


def _other_lemmas(lemma: str) -> Iterator[str]:
    """The other names of the same word, and the adverb of an adjective."""
    if other := nouns.other_nominative(lemma):
        yield other
    if lemma.endswith("iti"):  # poskupiti and poskupeti share their present
        yield from (lemma[:-3] + "eti", lemma[:-3] + "jeti")
    for stem in adjectives.stems(lemma):
        if adjective_of(stem) == lemma:
            yield from (stem + "i", stem + "o")


def entries(form: str, lemma: str, parts: Iterable[Part]) -> list[Entry]:
    """What `form` is among `parts`: an entry for each part of speech."""
    found: dict[tuple[str, ...], tuple[str, ...]] = {}
    for stem, codes, endings in parts:
        if form.startswith(stem) and (inflections := endings.get(form[len(stem) :])) is not None:
            found[codes] = found.get(codes, ()) + inflections
    return [Entry(form, lemma, codes, tuple(dict.fromkeys(each))) for codes, each in found.items()]


def is_rare(entry: Entry) -> bool:
    return bool(entry.inflections) and all(map(_RARE.search, entry.inflections))
