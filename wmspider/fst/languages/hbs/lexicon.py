"""The grammar as a dictionary: the readings of a token as a text spells it, in any case and script."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.lexicon import Gate
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask
from wmspider.fst.languages.built_in import BuiltIn
from wmspider.fst.languages.hbs.closed_classes import closed_lemmas
from wmspider.fst.languages.hbs.codes import CODES, GUESS, is_compared, is_known, is_likely, unlikely
from wmspider.fst.languages.hbs.names import NAME, Names, is_lookalike
from wmspider.fst.languages.hbs.paradigms import Part, forms
from wmspider.fst.languages.hbs.word_list import word_list
from wmspider.fst.languages.hbs.words import Words, is_rare
from wmspider.fst.languages.word_lists import package_version
from wmspider.fst.serbian import SerbianAlphabet, cyrillic, latin, without_diacritics

VERSION = "2"  # of the grammar: raise it with any change that can change a match
# lemmagen3's models for fa, mk, pl and ru are for non-commercial use only, and must never be listed here.
MODELS = {"sr": "sr", "hr": "hr", "bs": "hr", "hbs": "hr"}
_LONGEST_ACRONYM = 3  # letters: NIS is not Niš without its diacritic
_MAX_GUESSED = 48  # spellings with diacritics of a word that no list has
_HEAD = 6  # letters by which a gate tells tokens apart
_ANY_CASE = tuple(f"s{case}" for case in "123467")


@cache
def _grammar(model: str) -> tuple[Words, Names]:
    words = Words(model)
    return words, Names(words, croatian=model == "hr")


class HbsLexicon(BuiltIn):
    """Without `coded` it gives only lemmas, as for a job that has a dictionary of its own."""

    def __init__(self, name: str, language: str, alphabet: Alphabet, *, coded: bool) -> None:
        super().__init__(name, alphabet)
        self.codes = CODES if coded else frozenset()
        self.words, self.names = _grammar(MODELS[language])
        self._packages = ["simplemma", *["lemmagen3"] * (language != "hbs")]
        self._heads = lru_cache(maxsize=30_000)(self._find_heads)

    def version(self) -> str:
        return " ".join(map(package_version, self._packages))

    def is_listed(self, word: str) -> bool:
        return self.words.is_listed(word.lower()) or bool(self.names.listed(word.capitalize()))

    def likeliest_lemma(self, word: str) -> str:
        written = latin(word)
        is_name = written[0].isupper() and (self.names.listed(written) or not self.is_listed(written))
        asked = written if is_name else written.lower()
        favoured = [word_list().get(asked), self.words.rules(asked)]
        likely = list(filter(is_likely, self._readings(word)))
        lemmas = [entry.lemma for entry in [each for each in likely if "Aux" in each.codes] or likely]
        return next((lemma for lemma in [*favoured, *lemmas] if lemma and lemma in lemmas), written)

    def forms(self, lemma: str) -> list[str]:
        found = dict.fromkeys([latin(lemma), *forms(self._parts(latin(lemma)))])
        return list(found if latin(lemma) == lemma else map(cyrillic, found))

    def _parts(self, lemma: str) -> Iterator[Part]:
        """Every form that can have `lemma`, apart from case, script and diacritics."""
        small = lemma.lower()
        yield from (*self.words.inflect(small).parts, *_listed_parts(small))
        if lemma != small or not self.words.has_lemma(small):
            for name in dict.fromkeys([small.capitalize(), lemma]):
                yield from (*self.names.decline(name), *_listed_parts(name))

    def gate(self, masks: list[Mask], *, spaced: bool) -> Gate:
        masks = [mask for mask in masks if self.codes or (mask.lemma and not mask.needs_codes)]
        if spaced or not masks:
            return lambda token: False
        if any(mask.lemma is None or (mask.bare and mask.lemma in self.codes) for mask in masks):
            return lambda token: True
        lemmas = {latin(mask.lemma) for mask in masks if mask.lemma}
        capitalized = all(lemma[0].isupper() for lemma in lemmas)
        heads: set[str] = set()
        initials: set[str] = set()

        def passes(token: str) -> bool:
            if capitalized and token[0].islower():
                return False
            if not heads:  # only now, since it loads the word list
                heads.update(*map(self._heads, lemmas))
                initials.update(head[0] for head in heads)
            return _initial(token[0]) in initials and _skeleton(token)[:_HEAD] in heads

        return passes

    def _find_heads(self, lemma: str) -> frozenset[str]:
        heads = {_skeleton(lemma)[:_HEAD]}
        for part in self._parts(lemma):
            stem = _skeleton(part.stem)
            heads.update(
                [stem[:_HEAD]] if len(stem) > _HEAD else (_skeleton(f)[:_HEAD] for f in forms([part]))
            )
        return frozenset(heads)

    def _entries(self, token: str) -> list[Entry]:
        found = self._readings(token)
        if latin(token) != token and not isinstance(self.alphabet, SerbianAlphabet):
            found = [entry._replace(form=token, lemma=cyrillic(entry.lemma)) for entry in found]
        # <A> is a code, so the letter A may not be taken for a lemma with codes.
        coded = [entry for entry in found if self.codes and entry.codes and entry.lemma not in CODES]
        lemmas = {entry.lemma for entry in coded}
        others = {entry.lemma: entry.form for entry in reversed(found) if entry.lemma not in lemmas}
        return [*dict.fromkeys(coded), *(Entry(form, lemma) for lemma, form in reversed(others.items()))]

    def _readings(self, token: str) -> list[Entry]:
        written = latin(token)
        spellings = [written]
        if isinstance(self.alphabet, SerbianAlphabet):
            # "Dokovic" may be Đoković, but "Voda" is never Vođa.
            unlisted_name = written[0].isupper() and "d" in written.lower() and not self.is_listed(written)
            spellings = self.alphabet.restorations(token, plain_d=unlisted_name)
        is_mixed = written[0].isupper() and written[-1].isupper() and not written.isupper()  # BiH is not bih
        found = [] if is_mixed else self._common(spellings)
        if written[0] != written[0].lower():
            found = self._capitalized(spellings, found)
        return [*found, Entry(written, written), Entry(written, written.lower())]

    def _common(self, spellings: list[str]) -> list[Entry]:
        """The readings as a common word. If any spelling is listed, the unlisted ones do not count."""
        written, *restored = (spelling.lower() for spelling in spellings)
        listed = list(filter(self.words.is_listed, restored))
        if written in closed_lemmas():  # "sto" may be "što", but "bez" is not "bež"
            others = [word for word in listed if word in closed_lemmas()]
        elif listed or self.words.is_listed(written):
            others = listed
        else:
            others = sorted(restored, key=_diacritics)[:_MAX_GUESSED]
        found = self.words.readings(written)
        for word in others:
            found += [entry if is_known(entry) else unlikely(entry) for entry in self.words.readings(word)]
        for word in [written, *others]:
            found += _listed_entries(word, found)
        return found + [Entry(word, word) for word in restored]

    def _capitalized(self, spellings: list[str], common: list[Entry]) -> list[Entry]:
        """Add the readings as a name to those as a common word."""
        written = spellings[0]
        capitals = len(written) > 1 and written.isupper()
        is_acronym = capitals and len(written) <= _LONGEST_ACRONYM
        if is_acronym or written.lower() in closed_lemmas():  # Nisu is not Nišu
            spellings = spellings[:1]
        is_common = is_acronym or any(map(is_known, common))
        listed = self.names.listed(written.capitalize()) or ""
        is_name = bool(listed)
        names = [
            entry if spelling == written or (is_known(entry) and not is_name) else unlikely(entry)
            for spelling in spellings
            for form in dict.fromkeys([spelling.capitalize(), *[spelling] * (not capitals)])
            for entry in self.names.readings(form, common=is_common)
            if not is_lookalike(entry.lemma, listed)
        ]
        if capitals and len(written) <= 5 and (len(written) == 3 or not any(map(is_known, common))):
            names.append(Entry(written, written, (*NAME, GUESS), _ANY_CASE))
        if any(map(is_likely, names)):  # an unknown word with a capital is seldom a common noun or a verb
            common = [e if is_known(e) or (_is_derived(e) and not is_name) else unlikely(e) for e in common]
        if is_name:  # Gora is no comparative, and Ivana no participle
            names += _listed_entries(written.capitalize(), names) * (not is_acronym)
            common = [entry for entry in common if not (is_compared(entry) or "PP" in entry.codes)]
        small = {spelling.lower() for spelling in spellings}
        titles = [Entry(e.form, e.lemma.capitalize()) for e in common if e.form in small and _is_title(e)]
        titles += [Entry(form, form.capitalize()) for form in spellings]
        found = names + common + titles
        found += [Entry(e.form, e.lemma.lower()) for e in names if not self.words.has_lemma(e.lemma.lower())]
        return found + [Entry(written, entry.lemma.upper()) for entry in names + titles if capitals]


def _listed_entries(form: str, found: list[Entry]) -> list[Entry]:
    """The list's own lemma holds, without codes, also where no paradigm gives the form: kneže, grejanje."""
    lemma = word_list().get(form)
    if not lemma or lemma[0].isupper() != form[0].isupper() or lemma[1:] != lemma[1:].lower():
        return []
    return [] if any(entry.lemma == lemma for entry in found) else [Entry(form, lemma)]


def _listed_parts(lemma: str) -> list[Part]:
    listed = word_list()
    return [Part(form, (), {"": ()}) for form in listed.forms_of(lemma)] if listed.get(lemma) else []


def _is_title(entry: Entry) -> bool:
    """Whether a common word's lemma also holds with a capital, as in Politika. Svi is not of a name Sav."""
    is_usual = is_likely(entry) or entry.codes == ("A?",)  # as with the lemma veliki
    if not is_usual or is_rare(entry) or (entry.form in closed_lemmas() and entry.codes != ("N",)):
        return False
    if entry.codes[0] in ("A", "A?"):
        return entry.inflections[0][0] == "a"
    return entry.codes[0] in ("N", "V") and is_known(entry)


def _is_derived(entry: Entry) -> bool:
    return entry.codes[:1] == ("A",) and entry.lemma.endswith(("ski", "čki", "ški", "ni"))


def _diacritics(word: str) -> int:
    return len(word.encode()) - len(word)


def _skeleton(word: str) -> str:
    """The same for every way to write a word: in either script, in any case, with or without diacritics."""
    small = word.lower()
    return (small if small.isascii() else without_diacritics(latin(small))).replace("dj", "d")


@lru_cache(maxsize=1000)
def _initial(char: str) -> str:
    return _skeleton(char)[0]
