"""The declension and comparison of adjectives, and the adverbs that are made from them."""

from __future__ import annotations

from wmspider.fst.languages.hbs.paradigms import (
    SOFT,
    VOWELS,
    Attested,
    Endings,
    Part,
    attested_stems,
    endings,
    iotated,
    without_fleeting_a,
)

_SHARED = (
    "i:ms1:ms4:ms5:mp1:mp5 a:fs1:fs5:np1:np4:np5 u:fs4 oj:fs3:fs7 ih:mp2:fp2:np2"
    " im:ms6:ns6:mp3:mp6:mp7:fp3:fp6:fp7:np3:np6:np7 ima:mp3:mp6:mp7:fp3:fp6:fp7:np3:np6:np7"
)
HARD = (
    f"{_SHARED} e:fs2:mp4:fp1:fp4:fp5 o:ns1:ns4:ns5 og:ms2:ms4:ns2 oga:ms2:ms4:ns2"
    " om:ms3:ms7:ns3:ns7:fs6 ome:ms3:ms7:ns3:ns7 omu:ms3:ms7:ns3:ns7"
)
SOFT_ENDINGS = (
    f"{_SHARED} e:ns1:ns4:ns5:fs2:mp4:fp1:fp4:fp5 eg:ms2:ms4:ns2 ega:ms2:ms4:ns2"
    " em:ms3:ms7:ns3:ns7 emu:ms3:ms7:ns3:ns7 om:fs6"
)
_INDEFINITE = "a:fs1:fs5:np1:np4:np5:ms2:ms4:ns2 u:fs4:ms3:ms7:ns3:ns7"
_DEFINITE = {False: endings(HARD, "a"), True: endings(SOFT_ENDINGS, "a")}
_BOTH = {soft: table | endings(_INDEFINITE, "a") for soft, table in _DEFINITE.items()}
_NOMINATIVE = endings("-:ams1:ams4")
_COMPARATIVE, _SUPERLATIVE = endings(SOFT_ENDINGS, "b"), endings(SOFT_ENDINGS, "c")
_ADVERBS: dict[str, Endings] = {degree: {"": (degree,)} for degree in "abc"}
_IRREGULAR = {
    "dobr": "bolj", "zl": "gor", "loš": "gor", "velik": "već", "mal": "manj", "malen": "manj",
    "lak": "lakš", "lep": "lepš", "lijep": "ljepš", "mek": "mekš", "tešk": "tež", "visok": "viš",
    "nisk": "niž", "usk": "už", "blisk": "bliž", "retk": "ređ", "rijetk": "rjeđ", "slatk": "slađ",
    "debel": "deblj", "dugačk": "duž", "glatk": "glađ",
}  # fmt: skip
A, ADV = ("A",), ("ADV",)


def stems(lemma: str) -> list[str]:
    """What the endings may be added to: nov-, dobr-, srpsk-, topl-."""
    if lemma[-1] == "i":
        return [lemma[:-1]]
    if lemma.endswith("ao"):
        return [lemma[:-2] + "l", lemma[:-1] + "l"]
    if lemma.endswith(("eo", "io")):
        return [lemma[:-1] + "l", lemma[:-2] + "ijel", lemma[:-2] + "el"]
    if lemma.endswith("uo"):
        return [lemma[:-1] + "l"]
    return [] if lemma[-1] in VOWELS else [*without_fleeting_a(lemma), lemma]


def adjective(lemma: str, attested: Attested) -> list[Part]:
    parts = []
    for stem in attested_stems(stems(lemma), "ih oj og eg", attested):
        parts += declined(lemma, stem, A)
        for comparative in _comparatives(stem, attested):
            parts += [Part(comparative, A, _COMPARATIVE), Part("naj" + comparative, A, _SUPERLATIVE)]
    return parts


def declined(nominative: str, stem: str, codes: tuple[str, ...]) -> list[Part]:
    """The positive degree."""
    soft = stem.endswith(SOFT)
    if nominative[-1] == "i":
        return [Part(stem, codes, _DEFINITE[soft])]
    return [Part(nominative, codes, _NOMINATIVE), Part(stem, codes, _BOTH[soft])]


def _comparatives(stem: str, attested: Attested) -> list[str]:
    if stem in _IRREGULAR:
        return [_IRREGULAR[stem], *["lošij"] * (stem == "loš")]
    if stem.endswith(("sk", "čk", "šk", "ćk")):
        return []
    roots = [stem, stem.replace("ije", "je"), stem.replace("ije", "e")]
    short = [stem[:-2]] if stem.endswith(("ok", "ek")) else [stem[:-1]] if stem[-1] == "k" else []
    options = [root + "ij" for root in roots] + [iotated(root) for root in roots + short if root]
    return attested_stems((option for option in options if option != stem), "ih eg i", attested)


def adverb(lemma: str, parts: list[Part]) -> list[Part]:
    """`lemma` as the adverb of the adjective whose forms are `parts`: brzo, brže, najbrže."""
    found = [Part(lemma, ADV, _ADVERBS["a"])]
    for part in parts:
        if part.endings is _COMPARATIVE or part.endings is _SUPERLATIVE:
            found.append(Part(part.stem + "e", ADV, _ADVERBS["b" if part.endings is _COMPARATIVE else "c"]))
    return found
