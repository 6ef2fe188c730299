"""Conjugation. The infinitive does not tell the other stems, so each possible one is put to the evidence."""

from __future__ import annotations

import re

from wmspider.fst.languages.hbs.adjectives import declined
from wmspider.fst.languages.hbs.paradigms import (
    VOWELS,
    Attested,
    Part,
    attested_stems,
    endings,
    iotated,
    palatalized,
    sibilarized,
)

V, PASSIVE = ("V",), ("A", "PP")
_INFINITIVE = endings("-:W")
_FUTURE = endings("ću:xs ćeš:ys će:zs:zp ćemo:xp ćete:yp", "F")
_PRESENT = endings("m:xs š:ys -:zs mo:xp te:yp", "P")
_THIRD_PLURAL = endings("-:Pzp ći:S")
_IMPERATIVE = endings("-:ys mo:xp te:yp", "Y")
_AORIST = endings("h:xs smo:xp ste:yp še:zp", "A")
_SHORT_AORIST = endings("-:ys:zs", "A")
_IMPERFECT = endings("h:xs še:ys:zs smo:xp ste:yp hu:zp", "I")
_MASCULINE_PARTICIPLE = endings("o:Gsm vši:X")
_PARTICIPLE = endings("a:sf:pn o:sn i:pm e:pf", "G")

# The end of an infinitive, and what may take its place in the present. Every row that fits applies.
_PRESENT_STEMS = [
    (re.compile(f"(?:{end})$"), stems.split())
    for end, stems in {
        "(?:ov|ev|iv)ati": "uje",
        "ati": "a i e",
        "(?<=[dnzt])avati": "aje",
        "ivati": "iva",
        "(?<=st)ati": "ane",
        "stajati": "stoji",
        "(?<=[bpd])rati": "ere",
        "zvati": "zove",
        "slati": "šalje",
        "klati": "kolje",
        "gnati": "ždene",
        "iti": "i",
        "(?:(?<=[bpšlvm])|(?<=[kb]r)|(?<=gnj))iti": "ije",
        "(?:ij|j)?eti": "i e",
        "jeti": "ije",
        "(?<=[čp])eti": "ne",
        "(?<=[ztž])eti": "me",
        "žeti": "žanje",
        "(?:skati|htati)": "šće",
        "uvati": "uje",
        "(?<=n)(?:ij)?eti": "ese",
        "(?<=l)j?eti": "jelje",
        "ml(?:j)?eti": "melje",
        "r(?:ij)?eti": "re",
        "(?<=n)uti": "e",
        "uti": "uje pe",
        "rti": "re",
        "sti": "de te se ze be pe dne tne ste",
        "ći": "če že đe gne kne ide de še",
        "(?<=[^aeiou])ići": "iđe",
        "otići": "ode",
    }.items()
]
# The same for the active participle: the stem of the masculine singular, and that of the rest.
_PARTICIPLE_STEMS = [
    (re.compile(f"(?:{end})$"), [pair.split("/") for pair in stems.split()])
    for end, stems in {
        "(?<=[aeiur])ti": "/l",
        "ijeti": "i/ijel",
        "jeti": "i/jel",
        "r(?:ij)?eti": "r/rl",
        "nuti": "a/l",
        "sti": "/l sa/sl za/zl ba/bl pa/pl sta/sl",
        "(?:ij|j)esti": "i/jel",
        "ći": "ka/kl ga/gl ša/šl",
    }.items()
]


def regular(lemma: str) -> list[Part]:
    """For a lemma in -ati, -iti or -nuti of which nothing is known."""
    stem = re.sub("ovati$", "ujeti", re.sub("nuti$", "neti", lemma))[:-2]
    return verb(lemma, {stem + "š"}.__contains__, lambda form: False)


def verb(lemma: str, attested: Attested, likely: Attested) -> list[Part]:
    """Nothing unless the lemma is `attested` as a verb. Weaker evidence, `likely`, fills the gaps."""
    options = _participle_stems(lemma)
    presents = _present_stems(lemma, attested)
    participles = [
        pair
        for pair in options
        if attested(pair[0] + "o")
        and (pair == options[0] or attested(pair[1] + "e") or attested(pair[1] + "a"))
    ]
    if not (presents or participles):
        return []
    if not presents:  # the list may give the present of poskupeti to poskupiti
        presents = _present_stems(lemma, lambda form: likely(form) or form == re.sub("j?eti$", "iš", lemma))
    if lemma.endswith("vesti"):  # two verbs: dovede and doveze
        presents += [stem for stem in [lemma[:-3] + "de"] if stem not in presents]
    if lemma.endswith("sti") and any(stem.endswith(("de", "te")) for stem in presents):  # uvede, uveo
        participles += [
            pair for pair in options[:1] if pair not in participles and not lemma.endswith("jesti")
        ]
    if lemma.endswith("stojati"):
        presents = [lemma[:-3] + "i"]
    participles = participles or [pair for pair in options if likely(pair[0] + "o")] or options[:1]
    parts = [Part(lemma, V, _INFINITIVE)]
    if lemma.endswith("ti"):  # Croatian writes "radit ću"
        stem = lemma[:-3] + "š" if lemma.endswith("sti") else lemma[:-2]
        parts += [Part(stem, V, _FUTURE), Part(lemma[:-1], V, _INFINITIVE)]
    if lemma[-3] in VOWELS and lemma.endswith("ti"):
        parts += [Part(lemma[:-2], V, _AORIST), Part(lemma[:-2], V, _SHORT_AORIST)]
        if lemma[-3] != "u":
            stem = lemma[:-2] if lemma[-3] == "a" else iotated(lemma[:-3]) + "a"
            parts += [Part(stem, V, _IMPERFECT)] * attested(stem + "hu")
    for masculine, other in participles:
        parts += [Part(masculine, V, _MASCULINE_PARTICIPLE), Part(other, V, _PARTICIPLE)]
    for stem in presents:
        parts += _from_present(lemma, stem)
    for passive in _passives(lemma, presents, lambda form: attested(form) or likely(form)):
        parts += declined(passive, passive, PASSIVE)
    return parts


def _present_stems(lemma: str, attested: Attested) -> list[str]:
    options = [
        lemma[: found.start()] + stem
        for end, stems in _PRESENT_STEMS
        if (found := end.search(lemma))
        for stem in stems
    ]
    if lemma.endswith("ati") and len(lemma) > 4:  # pisati, piše
        options.append(iotated(lemma[:-3]) + "e")
    options = [stem for stem in options if len(stem) > 1]
    return attested_stems(options, "š", attested) or attested_stems(options, "mo", attested)


def _participle_stems(lemma: str) -> list[tuple[str, str]]:
    return [
        (lemma[: found.start()] + masculine, lemma[: found.start()] + other)
        for end, pairs in _PARTICIPLE_STEMS
        if (found := end.search(lemma))
        for masculine, other in pairs
    ]


def _from_present(lemma: str, stem: str) -> list[Part]:
    root, theme = stem[:-1], stem[-1]
    if lemma.endswith("ći"):  # peče, peku
        root = root[:-1] + {"č": "k", "ž": "g"}.get(root[-1], root[-1])
    if theme == "a" or (theme == "e" and lemma == stem + "ti"):  # gleda, razume
        plural, imperative = stem + "ju", stem + "j"
    else:
        plural = root + ("e" if theme == "i" else "u")
        imperative = root if re.search("[aeiou]j$", root) else sibilarized(root) + "i"
    parts = [Part(stem, V, _PRESENT), Part(plural, V, _THIRD_PLURAL), Part(imperative, V, _IMPERATIVE)]
    if lemma.endswith(("sti", "ći", "neti", "nijeti")):
        if root.endswith(("dn", "tn", "gn", "kn")):  # padne, padoh
            root, stem = root[:-1], palatalized(root[:-1]) + "e"
        parts += [Part(root + "o", V, _AORIST), Part(stem, V, _SHORT_AORIST)]
    return parts


def _passives(lemma: str, presents: list[str], attested: Attested) -> list[str]:
    """The usual participle needs no evidence, since the list often gives it a lemma of its own."""
    base, root = lemma[:-2], re.sub("(?:i|(?:ij|j)?e)ti$", "", lemma)
    usual, others = [], []
    if lemma.endswith("ati"):
        usual = [base + "n"] + [base + "t"] * lemma.endswith(("znati", "zvati", "brati", "slati"))
        others = [base + "t"] * lemma.endswith("dati")
    elif lemma.endswith("nuti"):
        usual = [base + "t"]
    elif base + "je" in presents:  # ubijen, sakriven, prolit
        others = [base + "jen", base + "ven", base + "t"]
    elif root and root + "i" in presents:
        usual = [iotated(root) + "en"]
        others = [root + "en", *[root[:-2] + "šten"] * root.endswith("st")]
        others += [each.replace("ije", short) for each in usual + others for short in ("je", "e")]
    else:
        others = [base + "t", base + "ven", re.sub("(?<=n)(?:ij)?eti$", "ešen", lemma)]
        for stem in presents:  # tresen; rečen from rekne; dignut
            others += [re.sub("kne$", "če", stem) + "n", *[stem[:-1] + "ut"] * stem.endswith("ne")]
    return list(dict.fromkeys(usual + attested_stems(others, "o", attested)))
