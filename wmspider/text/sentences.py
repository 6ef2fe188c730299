"""Where sentences begin. In doubt two are left joined: that can repeat an alert, but never hides one."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable, Iterator

from wmspider.text.folding import fold

MAX_SENTENCE = 800

_STOP = re.compile(
    r"""(?<![.!?…])(?P<stop>[.!?…]++)["'“”‘’»«)\]]*+\s++(?=(?:[-–—]\s)?["'„“”‘’»«(\[¿¡]{0,3}(?P<next>\w{1,20}))
      | [。！？]++\s*+""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"(?<!\w)\w{1,12}\Z")
_ORDINAL = re.compile(r"\d+|[IVXLC]+")
# A score, an amount or a measure is neither an ordinal nor an initial.
_FIGURE = re.compile(r"\d(?:[:,]\d+| ?[hmчм])\Z")
_WORD = re.compile(r"(?<!\S)\S+")

# Both lists are folded, so they serve both scripts.
_ABBREVIATIONS = re.compile(
    r"""lj|nj|dz|dj|dr|mr|prof|doc|akad|ing|inz|dipl|spec|gdin|gdja|gdjica|gosp|sv|ul|bul|br|str|cl|st|tac
      |god|tzv|tj|npr|itd|sl|dop|odn|tel|op|prim|aut|ur|gen|puk|ppuk|kap|mil|mlrd|hilj|din|pok|ml|engl|lat
      |mrs|ms|messrs|jr|sr|rev|hon|sen|rep|gov|pres|lt|col|sgt|capt|maj|adm|cmdr|mt|ft|no|nos|vs|etc|inc|ltd
      |co|corp|bros|dept|univ|ave|blvd|fig|vol|pp|approx|est|cf|jan|feb|mar|apr|jun|jul|aug|avg|sep|sept|oct
      |okt|nov|dec""",
    re.VERBOSE,
)
_OPENERS = re.compile(
    r"the|he|she|it|they|we|this|that|but|however|ona|oni|to|ovo|ali|medjutim|ipak|kako|prema|takodje"
)
# A Serbian clause has one of these auxiliaries, and seldom two.
_AUXILIARIES = frozenset({"je", "su", "sam", "smo", "ste", "ce", "cemo", "nije", "nisu", "nece"})
_CONJUNCTIONS = re.compile(r"\b(?:da|a|i|ali|pa|jer|dok|kad|kada|kako|ako|iako|sto|gde|koj[aeiu]|te)\b")
_ENGLISH = frozenset({"the", "of", "and", "was", "were", "has", "had", "since", "from", "with", "until"})
_PAUSE = re.compile(r"[,;:!?–—(]|(?<!\d)\.")
_CLAUSE = 120
_RULE = re.compile(r"[-_=~*–—]{2}")


def sentence_starts(text: str, known: Iterable[int] = ()) -> list[int]:
    """The offsets at which sentences begin, from 0 up and with those `known`, and then the text's length."""
    starts = [0]
    ends = [stop.end() for stop in _stops(text)]
    for end in [*sorted({*ends, *known}), len(text)]:
        starts.extend(_cuts(text, starts[-1], end))
        starts.append(end)
    return starts


def sentence_breaks(text: str) -> list[int]:
    """The offsets at which sentences end, before any space. The last has none, and a long one is not cut."""
    return [stop.start() + len(stop[0].rstrip()) for stop in _stops(text)]


def _stops(text: str) -> Iterator[re.Match[str]]:
    return (stop for stop in _STOP.finditer(text) if stop.end() < len(text) and _ends_sentence(stop))


def separate_lines(text: str, breaks: Iterable[int], edges: Collection[int]) -> list[int]:
    """The `breaks` that part a post from its byline, buttons or signature, and are no wrap in prose.

    `edges` are the offsets where links, times and labels begin or end.
    """
    return [
        at
        for at in breaks
        if not text[at].islower() and text[at - 2] != ","
        if at in edges or at - 1 in edges or _RULE.match(text, at)
    ]


def _ends_sentence(stop: re.Match[str]) -> bool:
    following = stop["next"]
    if following is None:
        return True
    if following[0].islower():
        return False
    word = _LAST_WORD.search(stop.string, max(stop.start() - 12, 0), stop.start())
    if stop["stop"] != "." or word is None:
        return True
    if _FIGURE.search(stop.string, max(stop.start() - 8, 0), stop.start()):
        return True
    if word[0].isdecimal() and following[0].isupper() and _parts_clauses(stop):
        return True
    if len(word[0]) == 1 or _ORDINAL.fullmatch(word[0]) or _ABBREVIATIONS.fullmatch(fold(word[0])):
        return following.istitle() and bool(_OPENERS.fullmatch(fold(following)))
    return True


def _parts_clauses(stop: re.Match[str]) -> bool:
    """Whether a figure's stop also ends a sentence: "Izgubio je 2012. Tadić je", not "Od 2012. Tadić je"."""
    text = stop.string
    before = fold(_PAUSE.split(text[max(stop.start() - _CLAUSE, 0) : stop.start()])[-1])
    if not _ENGLISH.isdisjoint(before.split()) or before.split()[-2:-1] == ["in"]:
        return True  # English ordinals take no stop.
    after = fold(_PAUSE.split(text[stop.end() : stop.end() + _CLAUSE])[0])
    clauses = _CONJUNCTIONS.split(before)[-1].split(), _CONJUNCTIONS.split(after)[0].split()[:5]
    return not any(map(_AUXILIARIES.isdisjoint, clauses))


def _cuts(text: str, start: int, end: int) -> Iterator[int]:
    """Cut an overlong sentence at places chosen by the words there, so an edit moves only cuts near it."""
    margin = MAX_SENTENCE // 4
    while end - start > MAX_SENTENCE:
        words = _WORD.finditer(text, start + margin, min(start + MAX_SENTENCE, end - margin))
        word = min(words, key=lambda word: zlib.crc32(fold(word[0]).encode(), 1), default=None)
        start = word.start() if word else start + MAX_SENTENCE
        yield start
