"""Proper names. No list has them all, so a name is declined by its shape, and never as a common word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from wmspider.fst.dela.lines import Entry
from wmspider.fst.languages.hbs import adjectives, nouns
from wmspider.fst.languages.hbs.codes import guess, unlikely
from wmspider.fst.languages.hbs.paradigms import (
    SOFT,
    VOWELS,
    Part,
    attested_stems,
    endings,
    sibilarized,
    syllables,
    with_inserted_a,
    without_fleeting_a,
)
from wmspider.fst.languages.hbs.word_list import word_list
from wmspider.fst.languages.hbs.words import ENDING, Words, entries

NAME, _POSSESSIVE = ("N", "NProp"), ("A", "Pos")
_IN_A = "a:s1:s5 e:s2 i:s3:s7 u:s4 om:s6"
_FEMININE, _MASCULINE_IN_A = endings(_IN_A, "f"), endings(_IN_A, "m")
_FEMININE_PLURAL = endings("e:p1:p4 a:p2 ama:p3:p6:p7", "f")
_LIKE_A = endings("e:s2 i:s3:s7 u:s4 om:s6", "m")  # Ivo, Ive
_NOMINATIVE, _NEUTER_NOMINATIVE = endings("-:ms1:ms4"), endings("-:ns1:ns4")
_OBLIQUE = "a:s2:s4 u:s3:s7"
_HARD, _SOFT = endings(f"{_OBLIQUE} om:s6", "m"), endings(f"{_OBLIQUE} em:s6 om:s6", "m")
_NEUTER = endings("a:s2 u:s3:s7 om:s6 em:s6", "n")
_AS_ADJECTIVE = endings("og:s2:s4 oga:s2:s4 om:s3:s7 ome:s3:s7 im:s6", "m")
_AS_SOFT_ADJECTIVE = endings("eg:s2:s4 em:s3:s7 im:s6", "m")
_DATIVE_IN_OJ, _INSTRUMENTAL_IN_IM = endings("oj:fs3:fs7"), endings("im:ms6")
_NEUTER_PLURAL = endings("ima:np3:np6:np7")

_IS_POSSESSIVE = re.compile(".{2,}(?:ov|ev|in)")
_TAKES_BOTH = re.compile("(?:ar|ir|e(?:[ln]?j|[čćđšž]))$")  # Lončarov and Lončarev, Boreljev and Boreljov
_VOICED = {"p": "b", "t": "d", "s": "z", "š": "ž"}  # Šapca is of Šabac
_BEFORE_I = {"c": "k", "z": "g", "s": "h"}  # Požezi is of Požega
_MORE_POSSESSIVES = {"v": "ljev", "c": "ov", "ić": "ka"}  # Jakovljev, Šolcov, and Brnabićka for a woman


class Names:
    """With `croatian`, short names in -o and -e also decline as those in -a do: Ivo, Ive."""

    def __init__(self, words: Words, *, croatian: bool) -> None:
        self._words = words
        self._croatian = croatian
        self.decline = lru_cache(maxsize=30_000)(self._decline)

    @staticmethod
    def listed(form: str) -> str | None:
        """The name of which the word list has `form` for a case."""
        name = word_list().get(form)
        return name if name and name[0].isupper() else None

    def _decline(self, name: str) -> tuple[Part, ...]:
        if len(name) < 2:
            return ()
        last = name[-1]
        if last == "a":
            return tuple(self._in_a(name))
        if last in "oe":
            return tuple(self._in_o_or_e(name))
        if last in "iy":
            return tuple(self._in_i(name))
        return tuple(self._in_consonant(name))

    def _attested(self, name: str, *forms: str) -> bool:
        """The rules give any string a lemma, so they count only if they agree on all of `forms`."""
        return word_list().get(forms[0]) == name or all(self._words.rules(form) == name for form in forms)

    def _in_a(self, name: str) -> Iterator[Part]:
        stem = name[:-1]
        yield Part(stem, NAME, _FEMININE)
        if not name.endswith(("ija", "ska", "čka")):
            yield Part(stem, NAME, _MASCULINE_IN_A)
        if stem.endswith(("i", "e")):  # Sofia, Sofije
            yield Part(stem + "j", NAME, _FEMININE)
        if stem.endswith(("sk", "čk", "šk", "ćk", "ov", "ev", "nj")) or self._attested(name, stem + "oj"):
            yield Part(stem, NAME, _DATIVE_IN_OJ)
        elif (changed := sibilarized(stem)) != stem:
            yield nouns.only(changed + "i", "fs3:fs7", NAME)
        if all(self._words.is_listed(stem.lower() + ending) for ending in ("oj", "ih", "og")):  # Prva
            yield Part(stem, NAME, _DATIVE_IN_OJ)
        if name.endswith(("nka", "tkinja", "pkinja", "ćka")) or word_list().get(stem + "ama") == name:
            yield Part(stem, NAME, _FEMININE_PLURAL)
        if word_list().get(stem + "ima") == name:  # Pljevlja
            yield Part(stem, NAME, _NEUTER_PLURAL)

    def _in_o_or_e(self, name: str) -> Iterator[Part]:
        stem = name[:-1]
        if name.endswith(("ovo", "evo", "je", "šte", "ice", "sko", "čko")):
            yield from (Part(name, NAME, _NEUTER_NOMINATIVE), Part(stem, NAME, _NEUTER))
        if name.endswith(("sko", "čko")):
            yield Part(stem, NAME, _AS_ADJECTIVE)
        if name.endswith(("ovo", "evo")):
            return
        yield from (Part(name, NAME, _NOMINATIVE), _oblique(stem + "j" * name.endswith("io")))
        if name.endswith("io"):  # Rubiom is as usual as Rubijem
            yield _oblique(stem)
        if _may_keep_vowel(name):
            yield _oblique(name)  # Ruso, Rusoa
        if name.endswith(("ao", "eo")):
            yield from (_oblique(stem + "l"), _oblique(stem[:-1] + "l"))
        if name[-1] == "e" and syllables(name) == 2:
            yield _oblique(name + "t")  # Mile, Mileta
        if name[-1] == "e":  # Pale, Divčibare
            yield Part(stem, NAME, {"ama": _FEMININE_PLURAL["ama"]})
        if (self._croatian and syllables(name) == 2) or self._attested(name, stem + "i"):
            yield Part(stem, NAME, _LIKE_A)

    def _in_i(self, name: str) -> Iterator[Part]:
        stem = name[:-1]
        yield Part(name, NAME, _NOMINATIVE)
        is_plural = word_list().get(stem + "ima") in (name, stem + "in") or name.endswith(
            ("vci", "nci", "ići")
        )
        if is_plural:  # Karlovci, Karlovaca
            yield from (Part(stem, NAME, nouns.PLURAL_IN_I), Part(stem, NAME, nouns.PLURAL))
            yield from (nouns.only(each + "a", "mp2", NAME) for each in with_inserted_a(stem))
        elif len(name) > 3 and name[-1] == "i":  # Alpi
            yield nouns.only(stem + "ima", "mp3:mp6:mp7", NAME)
            if syllables(name) > 2 and not name.endswith("ki"):  # Maldiva, but Kurta is not of Kurti
                yield Part(stem, NAME, nouns.PLURAL)
        is_people = len(stem) > 1 and word_list().get(stem + "ima")  # Rusija is not of Rusi
        if not (name.endswith(("ski", "čki", "ški")) or is_people):
            yield from (_oblique(name + "j"), _oblique(name))
        elif name[-1] == "y":
            yield _oblique(name)
        if name.endswith(("ski", "čki", "ški", "cki", "sky")) or self._words.is_listed(stem.lower() + "ih"):
            yield Part(stem, NAME, _AS_SOFT_ADJECTIVE if stem.endswith(SOFT[1:]) else _AS_ADJECTIVE)

    def _in_consonant(self, name: str) -> Iterator[Part]:
        yield Part(name, NAME, _NOMINATIVE)
        stems = [name, *_shortened(name)]
        stems = attested_stems(stems, "a u", lambda form: word_list().get(form) == name) or stems
        for stem in stems:
            yield _oblique(stem)
            plural = stem.removesuffix("in") if self._attested(name, stem[:-2] + "ima") else stem
            plural = "Turk" if name == "Turčin" else plural
            # Any name may be that of a people or a family, but Ivani is not of the listed Ivan.
            people = name.endswith(("ac", "ić")) or plural != stem or not self.listed(name)
            if people or word_list().get(sibilarized(plural) + "ima") == name:
                yield Part(sibilarized(plural), NAME, nouns.PLURAL_IN_I)
                yield nouns.only(plural + "e", "mp4", NAME)
                for genitive in [plural, *with_inserted_a(plural)] if stem == name else [name]:
                    yield nouns.only(genitive + "a", "mp2", NAME)
        if _IS_POSSESSIVE.fullmatch(name):
            yield Part(name, NAME, _INSTRUMENTAL_IN_IM)  # Ivanovim
            yield from adjectives.declined(name, name, _POSSESSIVE)

    def readings(self, form: str, *, common: bool) -> list[Entry]:
        """The entries of a capitalized word. With `common`, it is also a form of a known common word."""
        listed, favoured = self.listed(form), self._words.rules(form)
        is_unknown = not (common or listed)
        found = []
        for name in dict.fromkeys([listed or form, form, *nominatives(form)]):
            if listed and is_lookalike(name, listed):
                continue
            for entry in entries(form, name, self.decline(name)):
                if entry.codes == _POSSESSIVE:
                    is_likely = is_unknown and name == favoured
                elif name == listed or (name == self.listed(name) and (listed or not common)):
                    found.append(entry)
                    continue
                else:
                    usual = name in (favoured, form) or (form.startswith(name) and name[-1] not in VOWELS)
                    is_likely = usual and (is_unknown or name.endswith("ić"))  # Vučić, not the wolf cub
                found.append(guess(entry) if is_likely else unlikely(guess(entry)))
        return found

    def typed_for(self, typed: str, *, alone: bool) -> list[str]:
        """The other names that someone may mean who types a name in an oblique case: Trampa is also Tramp.

        A name that stands `alone` and is known in the nominative is only itself: Ivana is not Ivan.
        """
        listed, rules, stem = self.listed, self._words.rules, typed[:-1]
        is_nominative = typed in (listed(typed), listed(stem + "i"), listed(stem + "e"))
        if alone and (is_nominative or (typed[-1] == "a" and listed(stem) and rules(stem + "i") == typed)):
            return []
        guesses = [typed.removesuffix(ending) for ending in ("a", "u", "om", "em")]
        guesses += [stem + "a"] * (not alone)

        def is_meant(name: str) -> bool:
            if name in (listed(typed), rules(typed)) or (listed(name) == name and not alone):
                return True
            is_other_word = alone and listed(name) != name and self._words.is_listed(name.lower())
            return name in guesses and not (listed(typed) or is_other_word)

        return [
            name for name in nominatives(typed) if is_meant(name) and entries(typed, name, self.decline(name))
        ]


def _oblique(stem: str) -> Part:
    """Foreign spelling hides which stems are soft: Bushem, but Smithom."""
    return Part(stem, NAME, _SOFT if stem.endswith((*SOFT, "r", "h", "z", "št", "y")) else _HARD)


def _may_keep_vowel(name: str) -> bool:
    """A foreign name takes its endings after its last vowel."""
    return name[-1] in "oe" and not name.endswith(("ko", "je", "ice", "šte", "ovo", "evo"))


def _shortened(name: str) -> list[str]:
    """The stems without the last vowel: Čačk-, Petr-, Čakovc-."""
    if syllables(name) < 2:
        return []
    if re.search("[^aeiou]a(?:[cklrt]|nj)$|zam$", name):
        return without_fleeting_a(name)
    return [name[:-2] + name[-1]] if re.search("[^aeiou]e[ck]$", name) else []


def nominatives(form: str) -> list[str]:
    """The names of which `form` may be a case, and more."""
    ending = ENDING.search(form, 1)
    if not ending:
        return []
    found = []
    for stem in dict.fromkeys([form[: ending.start()], form[:-1] if form[-1] in VOWELS else form[:-2]]):
        if len(stem) < 2:
            continue
        found += [stem + end for end in ("", "a", "o", "e", "i", "y", "in")]
        before, last = stem[-2], stem[-1]
        if last in _BEFORE_I and form.endswith(("i", "ima")):
            found += [stem[:-1] + _BEFORE_I[last] + end for end in ("a", "")]
        if last in "jt" and before in "iye":  # Kurtija, Tokija, Sofije, Mileta
            found += [stem[:-1], stem[:-1] + "o", stem[:-1] + "a"]
        elif last == "l":
            found += [stem[:-1] + "o", stem[:-1] + "ao"]
        if stem.endswith("nj"):
            found.append(stem[:-2] + "anj")
        if before not in VOWELS:
            for consonant in before + _VOICED.get(before, ""):
                found += [f"{stem[:-2]}{consonant}{vowel}{last}" for vowel in "ae"]
        elif before == "a":  # Karlovaca
            found.append(stem[:-2] + last + "i")
        if last == "c":
            found += [stem[:-1] + end for end in ("tac", "dac", "čin")] + [stem[:-2] + "lac"]
    return [name for name in dict.fromkeys(found) if name != form]


def is_lookalike(guess: str, listed: str) -> bool:
    """Whether a guess only resembles the listed name: Kosovo is not of Kosov, nor Srbija of Srbi."""
    if listed.endswith("ija") and guess.endswith("i") and len(guess) == len(listed) - 2:
        is_people = word_list().get(listed[:-3] + "ima") is not None
        return is_people or syllables(guess) > 2  # but Mesija and Sofija are also of Mesi and Sofi
    return listed.endswith(("ovo", "evo")) and guess.endswith("v")


def possessives(name: str) -> list[str]:
    """The adjectives that may be made from `name`: Vučićev, Trampov, Anin, Petrov."""
    if len(name) < 3:
        return []
    if name[-1] == "a":
        return [name[:-1] + "in", *[name[:-2] + "čin"] * (name[-2] == "c")]
    if name[-1] in "iy":
        return [name + "jev"]
    stem = name[:-1] if name[-1] in "oe" and name[-2] not in VOWELS else name
    stems = [stem[:-1] + "j"] if name.endswith("io") else [stem]
    stems += [re.sub("c$", "č", short) for short in _shortened(name)[:1]]
    found = [stem + ("ev" if stem.endswith(SOFT) else "ov") for stem in stems]
    found += [stem + suffix for suffix in ("ov", "ev") if _TAKES_BOTH.search(stem)]
    found += [name + "v"] * name.endswith("io")  # Rubiov
    found += [name + "ov"] * _may_keep_vowel(name)  # Googleov
    found += [name + "tov"] * (name[-1] == "e" and syllables(name) == 2)  # Miletov
    found += [stem + suffix for end, suffix in _MORE_POSSESSIVES.items() if stem.endswith(end)]
    return list(dict.fromkeys(found))
