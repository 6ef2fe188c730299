"""Which legacy encoding bytes are in, judged by whether they spell words of some language."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Sequence

_CENTRAL = ("čćšžđ", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "ąćęłńóśźż", "áéíóöőúüű", "ăâîşţ", "äöüß", "çë")
_WESTERN = (
    "àâçéèêëîïôùûüœ",
    "áéíñóúü¿¡ºª",
    "áàâãçéêíóôõúºª",
    "àèéìòù",
    "äöüßé",
    "åæøé",
    "åäöé",
    "áæðéíóöúýþ",
)
# In order of preference, for a tie.
LATIN = {"cp1250": _CENTRAL, "iso8859-2": _CENTRAL, "cp1252": _WESTERN}
_CYRILLIC = ("cp1251", "koi8-r", "iso8859-5", "cp866")

_COMMON_CYRILLIC = "аеиоснтр"
_BEFORE_WORDS = "„“”‚‘’«»–—…\xa0\xad"
_SYMBOLS = _BEFORE_WORDS + "©®™°·•€£§±×"
_SAMPLE = 3000

_HIGH_RUN = re.compile(rb"([\x80-\xff]{1,40})([A-Za-z]?)")
_SURNAME = re.compile(rb"[a-z]i\xe6(?:a|u|em|ev[a-z]{0,3})?(?![A-Za-z])")


def legacy_encoding(body: bytes, declared: Sequence[str]) -> str:
    """The best encoding for bytes that are not UTF-8. A declared one yields only to a clearly better one."""
    for name in declared:
        if name not in LATIN and name not in _CYRILLIC and _fits(body, name):
            return name
    inside, final, in_words = _sample(body)
    total = inside.total() + final.total()
    if not total:
        return declared[0] if declared else "cp1250"
    latin = {name: _latin_score(name, inside, final) / total for name in LATIN}
    if in_words * 2 > total:
        scores = {name: _cyrillic_score(name, inside + final) / total for name in _CYRILLIC}
        best = max(scores, key=scores.__getitem__)
        if scores[best] >= 0.3:
            return next((name for name in declared if scores.get(name, 0) >= 0.75 * scores[best]), best)
        return next((name for name in declared if name in scores), None) or _detected(body) or "cp1251"
    if _SURNAME.search(body):
        latin["cp1252"] -= 0.1
    best = max(latin, key=latin.__getitem__)
    for name in declared:
        if name in latin and (latin[best] < 0.85 or latin[name] >= latin[best] - 0.05):
            return name
        # A few Cyrillic quotation marks or one-letter words say nothing against the declaration.
        if name in _CYRILLIC and not re.search(rb"[A-Za-z][\xc0-\xff]|[\xc0-\xff][A-Za-z]", body):
            return name
    return best if latin[best] >= 0.6 else _detected(body) or best


def _sample(body: bytes) -> tuple[Counter[int], Counter[int], int]:
    """Count the high bytes that a letter follows, the others, and those that make up words alone."""
    inside, final = bytearray(), bytearray()
    in_words = 0
    for found in _HIGH_RUN.finditer(body):
        run, letter = found.groups()
        inside += run if letter else run[:-1]
        final += b"" if letter else run[-1:]
        alone = not letter and not body[found.start() - 1 : found.start()].isalpha()
        if len(set(run)) >= 3 or (alone and len(run) >= 2 and min(run) >= 0xC0):
            in_words += len(run)
        if len(inside) + len(final) > _SAMPLE:
            break
    return Counter(inside), Counter(final), in_words


def _characters(name: str, counts: Counter[int]) -> list[tuple[str, int]]:
    return [(bytes([byte]).decode(name, "replace"), count) for byte, count in counts.items()]


def _latin_score(name: str, inside: Counter[int], final: Counter[int]) -> float:
    """How many of the bytes the best-fitting alphabet explains."""
    inner, outer = _characters(name, inside), _characters(name, final)
    marks = sum(count for character, count in inner if character in _BEFORE_WORDS)
    marks += sum(count for character, count in outer if character in _SYMBOLS)
    return marks + max(
        sum(count for character, count in inner + outer if character.lower() in alphabet)
        for alphabet in LATIN[name]
    )


def _cyrillic_score(name: str, counts: Counter[int]) -> float:
    """About half of Cyrillic text is its commonest letters. Capitals count less: KOI8 swaps the cases."""
    return sum(
        count * (1 if character.islower() else 0.7)
        for character, count in _characters(name, counts)
        if character.lower() in _COMMON_CYRILLIC
    )


def _fits(body: bytes, name: str) -> bool:
    text = body.decode(name, "replace")
    return text.count("\ufffd") * 20 <= len(text) - len(text.encode("ascii", "ignore"))


def _detected(body: bytes) -> str | None:
    """A general detector's guess. It is slow, and wrong too often on a few words."""
    words = b" ".join(re.findall(rb"[\x80-\xff][^\s<>]*", body[:500_000]))
    if len(words) < 100:
        return None
    from charset_normalizer import from_bytes

    guess = from_bytes(words).best()
    return codecs.lookup(guess.encoding).name if guess and not guess.encoding.startswith("utf") else None
