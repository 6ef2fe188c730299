"""What the paradigms of all parts of speech share: stems with endings, and the sound changes.

Inflections are in the letters of the Serbian DELA, which docs/languages.md lists.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

Endings = dict[str, tuple[str, ...]]  # each with its inflections
Attested = Callable[[str], bool]  # whether the evidence at hand gives a form to the lemma being inflected

VOWELS = "aeiou"
SOFT = ("c", "č", "ć", "đ", "j", "š", "ž")
_SYLLABLE = re.compile("[aeiou]|(?<![aeiou])r(?![aeiou])")
_FLEETING = re.compile("(.*[^aeiou])a([^aeiou]|nj|lj)")
_VOICELESS = dict(zip("bdgzžđ", "ptksšć", strict=True))
_IOTATED = {
    "st": "šć", "sl": "šlj", "sn": "šnj", "zn": "žnj", "zd": "žđ", "sk": "št",
    "t": "ć", "d": "đ", "s": "š", "z": "ž", "l": "lj", "n": "nj", "k": "č", "g": "ž", "h": "š", "c": "č",
    "p": "plj", "b": "blj", "m": "mlj", "v": "vlj", "f": "flj",
}  # fmt: skip


class Part(NamedTuple):
    """Some forms of a lemma: one stem with each of `endings`."""

    stem: str
    codes: tuple[str, ...]
    endings: Endings


def endings(table: str, common: str = "") -> Endings:
    """Read "a:s1:p2 e:s2". A dash is no ending. `common` is put before every inflection."""
    rows = (row.split(":") for row in table.split())
    return {ending.strip("-"): tuple(common + each for each in rest) for ending, *rest in rows}


def forms(parts: Iterable[Part]) -> Iterator[str]:
    return (part.stem + ending for part in parts for ending in part.endings)


def attested_stems(stems: Iterable[str], telling: str, attested: Attested) -> list[str]:
    """Those of `stems` that are attested with one of the `telling` endings, which spaces separate."""
    found: list[str] = []
    for stem in stems:
        for ending in telling.split():
            if stem not in found and attested(stem + ending):
                found.append(stem)
    return found


def syllables(word: str) -> int:
    return len(_SYLLABLE.findall(word.lower()))


def without_fleeting_a(word: str) -> list[str]:
    """The stems that are left if the last a drops out: borac, borc-; vrabac, vrapc-; zadatak, zadatk-."""
    found = _FLEETING.fullmatch(word)
    if not found:
        return []
    head, last = found[1], found[2]
    if last in "ck":
        voiceless = head[:-1] + _VOICELESS.get(head[-1], head[-1])
        stems = [voiceless + last, head + last]
        if last == "c" and head[-1] in "td":  # otac, oc-
            stems.append(head[:-1] + last)
        if last == "c" and head[-1] == "l" and syllables(head):  # nosilac, nosioc-
            stems.insert(0, head[:-1] + "oc")
        return list(dict.fromkeys(stems))
    if last == "n" and head.endswith(("st", "zd", "št", "žd")):  # koristan, korisn-
        return [head[:-1] + last, head + last]
    return [head + last]


def sibilarized(stem: str) -> str:
    """The stem before -i: vojnik, vojnic-; zadatk-, zadac-."""
    if stem.endswith(("tk", "dk")):
        return stem[:-2] + "c"
    return stem[:-1] + {"k": "c", "g": "z", "h": "s"}.get(stem[-1:], stem[-1:])


def palatalized(stem: str) -> str:
    """The stem before -e: vojnik, vojnič-."""
    return stem[:-1] + {"k": "č", "g": "ž", "h": "š", "c": "č"}.get(stem[-1:], stem[-1:])


def iotated(stem: str) -> str:
    """The stem merged with a j: rad-, rađ-; kup-, kuplj-."""
    for length in (2, 1):
        if changed := _IOTATED.get(stem[-length:]):
            return stem[:-length] + changed
    return stem


def before_iotation(stem: str) -> list[str]:
    """The stems that `iotated` turns into this one."""
    found = [stem.removesuffix(new) + old for old, new in _IOTATED.items() if stem.endswith(new)]
    return [each for each in [stem, *found] if iotated(each) == stem]


def with_inserted_a(stem: str) -> list[str]:
    """The stems of a genitive plural that parts two consonants: sestr-, sestar-; zemlj-, zemalj-."""
    found = re.fullmatch("(.*[^aeiou])(?<![ln](?=j))(lj|nj|[^aeiou])", stem)
    if not found or stem.endswith(("st", "zd", "št", "žd", "šć", "šč", "dž")):
        return []
    return [f"{found[1]}a{found[2]}"]
