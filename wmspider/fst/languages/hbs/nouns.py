"""The declensions of common nouns. Each function gives nothing unless the lemma is attested in its class."""

from __future__ import annotations

import re
from functools import cache

from wmspider.fst.languages.hbs.paradigms import (
    SOFT,
    VOWELS,
    Attested,
    Endings,
    Part,
    attested_stems,
    endings,
    iotated,
    palatalized,
    sibilarized,
    syllables,
    with_inserted_a,
    without_fleeting_a,
)

N = ("N",)
NOMINATIVE = endings("-:s1:s4", "m")
_HARD_SINGULAR = endings("a:s2:s4 u:s3:s7 om:s6", "m")
_SOFT_SINGULAR = endings("a:s2:s4 u:s3:s5:s7 em:s6", "m")
PLURAL_IN_I = endings("i:p1:p5 ima:p3:p6:p7", "m")
PLURAL = endings("a:p2 e:p4", "m")
_A_DECLENSION = "a:s1:p2 e:s2:p1:p4:p5 i:s3:s7 u:s4 o:s5 om:s6 ama:p3:p6:p7"
_A_FEMININE = endings(_A_DECLENSION, "f")
_A_MASCULINE = endings(_A_DECLENSION, "m")
_I_DECLENSION = endings("i:s2:s3:s5:s6:s7:p1:p2:p4:p5 ima:p3:p6:p7", "f")
_NEUTER = endings("a:s2:p1:p2:p4:p5 u:s3:s7 ima:p3:p6:p7", "n")
_PLURAL_NOUNS = {
    "e": endings("e:p1:p4:p5 a:p2 ama:p3:p6:p7", "f"),
    "a": endings("a:p1:p2:p4:p5 ima:p3:p6:p7", "n"),
    "i": endings("i:p1:p2:p5 a:p2 e:p4 ima:p3:p6:p7", "m"),
}

_MEN_IN_A = re.compile(
    r"(?:.{2,}[^l]ist|.*alist|.*džij|.*vođ|.*ubic|.*ubojic|.*krat|.*nomist|sudij|koleg|gazd|tat|ded|pap|vojvod"
    r"|vladik|starešin|starješin|komšij|slug|hodž|muftij|diplomat|atlet|poglavic|pristalic|zanatlij|čik)a"
)
_MASCULINE_IN_VOWEL = re.compile(
    r".*(?:[aeio]o|[iu])|auto|evro|euro|biro|metro|sto|depo|sako|tempo|konto|saldo|embargo|veto|kazino|logo"
    r"|moto|foto|disko|tango|geto|ataše|bife|kafe|kupe|rezime|dosije|dosje|komite|kliše|separe|defile|bruto"
)
_VOICED = {"tk": "d", "sk": "z", "pk": "b", "šk": "ž"}  # sveska, svezaka
_CLUSTER = re.compile("(.+[aeiou](?:nk|[knpr]))a?t")  # projekt and projekat, dokument and dokumenat


@cache
def _alone(inflections: str) -> Endings:
    return endings(f"-:{inflections}")


def only(form: str, inflections: str, codes: tuple[str, ...] = N) -> Part:
    return Part(form, codes, _alone(inflections))


def masculine(lemma: str, attested: Attested) -> list[Part]:
    """grad, vojnik, borac, građanin, posao, žiri."""
    options = _masculine_stems(lemma)
    stems = attested_stems(options, "u om em ovi", attested)
    # A form that another word shares may be listed under that word: snimka, but snimcima.
    stems = stems or [stem for stem in options if stem[-1] in "kgh" and attested(sibilarized(stem) + "ima")]
    stems = stems or attested_stems(options, "a", attested)[:1]
    parts = [Part(lemma, N, NOMINATIVE)] if stems else []
    for stem in stems:
        parts += _masculine_singular(stem) + _masculine_plural(lemma, stem, attested)
        if not stem.endswith(SOFT) or stem[-1] == "c":
            parts.append(only(palatalized(stem) + "e", "ms5"))
    return parts


def regular_masculine(lemma: str) -> list[Part]:
    """For a lemma in a consonant of which nothing is known."""
    stems = without_fleeting_a(lemma) if lemma.endswith(("ac", "zam", "tak")) else []
    return masculine(lemma, {(stems or [lemma])[0] + "u"}.__contains__)


def _masculine_stems(lemma: str) -> list[str]:
    if lemma[-1] not in VOWELS:
        short = [lemma[:-2] + "t"] if _CLUSTER.fullmatch(lemma) and lemma[-2] == "a" else []
        return [*without_fleeting_a(lemma), *short, lemma]
    if not _MASCULINE_IN_VOWEL.fullmatch(lemma):
        return [] if lemma[-1] == "a" else [lemma]
    if lemma[-1] == "i":
        return [lemma + "j"]
    if lemma.endswith("ao"):
        return [lemma[:-2] + "l", lemma[:-1] + "l"]
    if lemma.endswith("io"):
        return [lemma[:-1] + "j", lemma[:-1] + "jel"]
    if lemma.endswith("eo"):
        return [lemma[:-1] + "l", lemma[:-1]]
    return [lemma] if lemma[-1] == "u" else [lemma, lemma[:-1], lemma + "l"]


def _masculine_singular(stem: str) -> list[Part]:
    """The oblique cases. After an e, a soft stem also takes -om: muzejom."""
    if stem.endswith(SOFT):
        both = bool(re.search("e[^aeiou]+$", stem))
        return [Part(stem, N, _SOFT_SINGULAR), *[only(stem + "om", "ms6")] * both]
    both = stem.endswith(("ar", "ir", "št", "put"))
    return [Part(stem, N, _HARD_SINGULAR), *[only(stem + "em", "ms6")] * both]


def _masculine_plural(lemma: str, stem: str, attested: Attested) -> list[Part]:
    suffixes = ["ev"] if stem.endswith(SOFT) else ["ov", "ev"] if stem[-1] in "rstz" else ["ov"]
    roots = [
        palatalized(stem) if stem[-1] == "c" else stem,
        stem.replace("ije", "je"),
        stem.replace("ije", "e"),
    ]
    long = [root + suffix for root in roots for suffix in suffixes]  # snijeg, snjegovi
    long = attested_stems(long, "i ima", attested) if syllables(stem) < 5 else []
    if long and stem.endswith("put"):  # the list has only the Croatian putovi
        long = [stem + suffix for suffix in suffixes]
    if syllables(stem) == 1 and stem == lemma and not (long or attested(sibilarized(stem) + "ima")):
        long = [stem + suffixes[0]]
    short = [stem] if not long or syllables(lemma) > 1 or attested(sibilarized(stem) + "ima") else []
    if stem.endswith("in") and attested(stem[:-2] + "ima"):
        short, long = [stem[:-2]], []
    parts = [Part(each, N, PLURAL) for each in long] + [Part(each, N, PLURAL_IN_I) for each in long]
    for each in short:
        changed = sibilarized(each)
        parts += [Part(changed, N, PLURAL_IN_I), only(each + "e", "mp4")]
        if each.endswith("tk"):  # Croatian also keeps the t: zadatci
            parts.append(Part(each[:-1] + "c", N, PLURAL_IN_I))
        genitives = [each]
        if each != lemma and lemma[-1] not in VOWELS and not lemma.endswith("in"):
            genitives = [lemma]
        elif _CLUSTER.fullmatch(each):
            genitives = [each[:-1] + "at", each]
        parts += [only(genitive + "a", "mp2") for genitive in genitives]
    if lemma in ("sat", "mesec", "mjesec", "par", "minut", "sekund", "hvat", "crv", "mrav", "zub"):
        parts.append(only(lemma + "i", "mp2"))
    if lemma in ("gost", "prst", "nokat"):
        parts.append(only(stem + "iju", "mp2"))
    return parts


def in_a(lemma: str, attested: Attested) -> list[Part]:
    """žena, banka, sudija."""
    stem = lemma[:-1]
    if lemma[-1] != "a" or not attested_stems([stem], "ama om u e", attested):
        return []
    if _MEN_IN_A.fullmatch(lemma):
        plural = [Part(stem, N, PLURAL_IN_I)] if lemma.endswith("ta") else []  # turista, turisti
        return [Part(stem, N, _A_MASCULINE), *plural]
    parts = [Part(stem, N, _A_FEMININE)]
    if (changed := sibilarized(stem)) != stem and not stem.endswith(("čk", "ćk", "ck", "zg")):
        parts.append(only(changed + "i", "fs3:fs7"))
    if parted := with_inserted_a(stem):
        parts.append(only(stem + "i", "fp2"))
        parted += [stem[:-2] + voiced + "ak" for end, voiced in _VOICED.items() if stem.endswith(end)]
        parts += [only(each + "a", "fp2") for each in attested_stems(parted, "a", attested)]
    if lemma in ("ruka", "noga"):
        parts.append(only(stem + "u", "fp2"))
    return parts


def feminine_in_consonant(lemma: str, attested: Attested) -> list[Part]:
    """stvar, radost, ljubav, misao."""
    if lemma.endswith("ao"):
        stems = [lemma[:-2] + "l"]
    else:
        stems = [] if lemma[-1] in VOWELS else [lemma, *without_fleeting_a(lemma)]
    parts = []
    for stem in attested_stems(stems, "i ima", attested)[:1]:
        instrumental = iotated(stem) + ("ju" if stem[-1] in "rčžš" else "u")
        parts += [only(lemma, "fs1:fs4"), Part(stem, N, _I_DECLENSION), only(instrumental, "fs6")]
    return parts


def neuter(lemma: str, attested: Attested) -> list[Part]:
    """selo, pitanje, ime, dugme."""
    if lemma[-1] not in "oe" or _MASCULINE_IN_VOWEL.fullmatch(lemma):
        return []
    longer = [lemma + "n", lemma + "t"] if lemma[-1] == "e" and not lemma[:-1].endswith(("j", "št")) else []
    stems = attested_stems([lemma[:-1], *longer], "a u ima", attested)[:1]
    parts = [only(lemma, "ns1:ns4:ns5")] if stems else []
    for stem in stems:
        parts += [Part(stem, N, _NEUTER), only(stem + ("om" if stem in longer else lemma[-1] + "m"), "ns6")]
        parts += [only(each + "a", "np2") for each in attested_stems(with_inserted_a(stem), "a", attested)]
    return parts


def plural_only(lemma: str, attested: Attested) -> list[Part]:
    """novine, vrata, ljudi."""
    table = _PLURAL_NOUNS.get(lemma[-1])
    if not (table and attested(lemma[:-1] + ("ama" if lemma[-1] == "e" else "ima"))):
        return []
    return [Part(lemma[:-1], N, table)]


def other_nominative(lemma: str) -> str | None:
    """Serbian has projekat and dokumenat where Croatian has projekt and dokument."""
    if not (found := _CLUSTER.fullmatch(lemma)) or syllables(found[1]) < 2:
        return None
    return found[1] + ("t" if lemma.endswith("at") else "at")
