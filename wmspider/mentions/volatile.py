"""Text that changes while the news does not: counters, relative times and the job's own patterns.

The same words occur in prose ("osuđen pre 5 godina"), where a changed figure is news. So a phrase is
volatile only where it stands apart from its neighbours, by punctuation or by markup.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

Span = tuple[int, int]

IGNORE_SECONDS = 1.0

logger = logging.getLogger(__name__)

# One character for one, so that offsets hold: "љ" becomes "l", and the patterns allow for that.
_LETTERS = "абвгдђежзијклљмнњопрстћуфхцчџшčćšžđABCDEFGHIJKLMNOPQRSTUVWXYZ"
_PLAIN = "abvgddezzijkllmnnoprstcufhccdsccszdabcdefghijklmnopqrstuvwxyz"
_TO_PLAIN = str.maketrans(_LETTERS + _LETTERS.upper(), _PLAIN * 2)

_COUNT = r"\d{1,9}(?:[.,]\d{1,3}){0,3}(?:\s?(?:k|m|hilj?\.|mil\.))?\+?"
_COUNTED = r"""(?:komentar[ai]?|pregleda?|prikaza|citanj?a|delj?enj?[ae]|lajk(?:ova|a)?|svidj?anj?[ae]
    |(?:ne\ )?(?:preporucujem|svidj?a\ mi\ se)
    |odgovora?|reakcij[ae]|preporuk[ae]|comments?|views?|shares?|likes?|repl(?:y|ies)|reads|reactions?
    |retweets?)"""
_SOME = r"""(?:\d{1,3}\s?|(?:nekoliko|par|jedan|jedne|jednog|dva|dve|tri|pola|an?|one|a\ few|few)\s)"""
_MINUTES = r"""(?:sekund[aeiu]?|sek|minut[aeu]?|min|sat[ai]?(?:\ vremena)?|cas(?:a|ova)?|seconds?|secs?
    |minutes|mins|hours?|hrs?|[smhc])"""
_DAYS = r"""(?:dana?|(?:nedelj?[aeu]|sedmic[aeu]|mj?esec[ai]?|godin[aeu])(?:\ dana)?|tjed(?:an|na)|days?
    |weeks?|months?|years?|mo|[dwy])"""
_STAMP = r"(?:(?:objavlj?eno|azurirano|izmj?enj?eno|postavlj?eno|posted|published|(?:last\ )?updated):?\s)"


def _ago(unit: str) -> str:
    amount = rf"{unit}(?:,?\s(?:i\s|and\s)?{_SOME}(?:{_MINUTES}|{_DAYS}))?"
    return rf"""(?:pr(?:ij)?e\s(?:oko\s|manj?e\ od\s)?{_SOME}?{amount}
        |(?:about\s|less\ than\s)?{_SOME}{amount}\.?\sago)"""


@cache
def _phrases() -> re.Pattern[str]:
    """A `sure` phrase is rare in prose, and needs less to set it apart."""
    return re.compile(
        rf"""(?<!\w)(?:
            (?P<sure> {_STAMP}?{_ago(_MINUTES)} | {_STAMP}(?:{_ago(_DAYS)}|upravo(?:\ sada)?|just\ now)
              | (?:broj\s)?(?:{_COUNTED}|procitano)(?::\s?{_COUNT}(?:\ puta)?|\s?[(\[]{_COUNT}[)\]]) )
          | {_ago(_DAYS)} | upravo\ sada? | malopre | just\ now
          | {_COUNT}\s?{_COUNTED} | {_COUNTED}\s{_COUNT} | (?:procitano|pregledano)\s{_COUNT}\ puta
          | (?:bez|nema|no)\s{_COUNTED} | \d{{1,2}}\smin(?:uta?|ute)?\.?\s(?:citanj?a|read)
        )(?![\w%]|[.,]\d)
        | (?<!\w)(?P<day>danas|juce|jucer|today|yesterday)(?=,?\s(?:u\s|at\s)?\d\d?:\d\d)
        """,
        re.VERBOSE,
    )


# Every phrase has one of these within its first characters, and they are far quicker to look for.
_CUE = re.compile(r"\d|pr(?:ij)?e\b|ago\b|upravo|just now|(?:bez|nema|no)\s")
_CUE_REACH = 100
_GAP = re.compile(r"[\W_]{0,12}")
_HOUR = re.compile(r",?\s(?:\w{1,2}\s)?\d\d?:\d\d(?:\s?(?:h|[ap]m))?", re.IGNORECASE)
_BAR = re.compile(r"[|•·/»›]")
_DASH = re.compile(r"[-–—()\[\]]")
_STOP = re.compile(r"[.!?…]")
_BRACKETED = re.compile(r"[(\[]\d{1,5}[)\]]")
_BARE_COUNT = re.compile(r"[(\[]?\d{1,3}[)\]]?")
_BADGE = re.compile(r"[(\[#]?\d[\d.,:/| -]*(?:[hdkчK]|min\.?|мин\.?)?[)\]]?")
_REPLY = re.compile(r"(?:(?:Re|RE|Odg|Одг): )+")
_MEDIA = (
    "VIDEO|FOTO|AUDIO|(?:FOTO ?)?GALERIJA|UŽIVO|UZIVO|ANKETA|MAPA|INFOGRAFIKA|PODKAST|PODCAST"
    "|ВИДЕО|ФОТО|АУДИО|(?:ФОТО ?)?ГАЛЕРИЈА|УЖИВО|АНКЕТА|МАПА|ИНФОГРАФИКА|ПОДКАСТ"
    "|PHOTOS?|GALLERY|LIVE|WATCH"
)
_MEDIA_WORD = re.compile(_MEDIA)
_MEDIA_LIST = rf"(?:{_MEDIA})(?:(?: ?[/,+&-] ?| [iIиИ] | )(?:{_MEDIA})){{0,3}}"
_MEDIA_LABEL = re.compile(
    rf"(?P<closed>[(\[] ?(?i:{_MEDIA_LIST}) ?[)\]]|(?<!\w)[/|*] ?(?i:{_MEDIA_LIST}) ?[/|*](?!\w))"
    rf"|\A{_MEDIA_LIST}\b|\b{_MEDIA_LIST}\Z"
)
_YEAR = re.compile(r"\d{4}\.?")


def volatile_spans(
    text: str, times: Sequence[Span], edges: Collection[int], ignore: Sequence[regex.Pattern[str]]
) -> list[Span]:
    """The volatile ranges of `text`, in no order. `edges` are offsets where inline elements begin or end."""
    known = [*times, *ignored(text, ignore)]
    text = blanked(text, known, "|")
    spans = known
    if reply := _REPLY.match(text):
        spans.append(reply.span())
    for run in _runs(text.translate(_TO_PLAIN)):
        # Prose may end in a phrase of its own just before the counters begin.
        for first in range(min(len(run), 3)):
            if _stands_apart(text, run[first:], edges):
                spans.extend(phrase.span() for phrase in run[first:])
                break
    return spans


def stable_text(text: str, ignore: Sequence[regex.Pattern[str]] = ()) -> str:
    """`text` without what is volatile in it. A bare figure or a date in figures gives nothing."""
    rest = " ".join(blanked(text, volatile_spans(text, (), (), ignore)).split()).strip(" |•·/-–—")
    return "" if _BADGE.fullmatch(rest) else rest


def media_labels(text: str) -> list[Span]:
    """Such words as "(VIDEO)" or "FOTO:", which a headline gains and loses."""
    if not _MEDIA_WORD.search(text.upper()):
        return []
    return [found.span() for found in _MEDIA_LABEL.finditer(text) if found["closed"] or not text.isupper()]


def end_counters(text: str, labels: Sequence[str], link_texts: Sequence[str]) -> list[Span]:
    """A count with no name that ends `text`: a link, or an element of its own in brackets."""
    counts = [*filter(_BRACKETED.fullmatch, labels[-1:]), *filter(_BARE_COUNT.fullmatch, link_texts[-1:])]
    return [(len(text) - len(count), len(text)) for count in counts if text.endswith(f" {count}")]


def badges(text: str, link: Span, labels: Sequence[str]) -> list[Span]:
    """A rank, an hour or a count in an element of its own, at either end of a link's text."""
    start, end = link
    figures = {label for label in labels if _BADGE.fullmatch(label) and not _YEAR.fullmatch(label)}
    spans = []
    for _ in range(3):
        for figure in sorted(figures, key=len, reverse=True):
            part = text[start:end]
            # Beside a colon or a dash it is half of a score, and before a small letter it is prose.
            if part.startswith(figure) and (rest := part[len(figure) :].lstrip())[:1].isupper():
                spans.append((start, start := end - len(rest)))
            elif part.endswith(figure) and _ends_in_word(rest := part[: -len(figure)].rstrip(), figures):
                spans.append((start + len(rest), end))
                end = start + len(rest)
    return spans


def _ends_in_word(text: str, figures: Collection[str]) -> bool:
    last = text.rpartition(" ")[2]
    return bool(last) and (last in figures or last[-1].isalpha() or last[-1] in '!?….“”")')


def blanked(text: str, spans: Sequence[Span], filler: str = " ") -> str:
    """`text` with the ranges overwritten, so that offsets hold."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], filler * (end - start)]
            done = end
    return "".join([*pieces, text[done:]])


def ignored(text: str, ignore: Sequence[regex.Pattern[str]]) -> Iterator[Span]:
    for pattern in ignore:
        try:
            yield from [found.span() for found in pattern.finditer(text, timeout=IGNORE_SECONDS)]
        except TimeoutError:
            logger.warning("The ignore pattern %r is too slow, and was not applied", pattern.pattern)


def _runs(plain: str) -> Iterator[list[re.Match[str]]]:
    """Phrases that follow one another with no word between them."""
    if not (cue := _CUE.search(plain)):
        return
    run: list[re.Match[str]] = []
    for phrase in _phrases().finditer(plain, max(cue.start() - _CUE_REACH, 0)):
        if run and not _GAP.fullmatch(plain, run[-1].end(), phrase.start()):
            yield run
            run = []
        run.append(phrase)
    if run:
        yield run


def _stands_apart(text: str, run: Sequence[re.Match[str]], edges: Collection[int]) -> bool:
    start, end = run[0].start(), run[-1].end()
    # Of "danas u 10:15" only the day goes: a changed hour may be news.
    if run[-1]["day"] and (hour := _HOUR.match(text, end)):
        end = hour.end()
    before, after = _gap(text[max(start - 12, 0) : start][::-1]), _gap(text[end : end + 12])
    following = text[end + len(after) : end + len(after) + 1]
    sure = run[0]["sure"] is not None

    barred = bool(_BAR.search(after))
    if not barred and (following.islower() or _STOP.search(after)):
        # The stop of "pre 2 min." may lie inside the same element.
        in_element = start in edges and end + len(after) in edges
        return sure and following == "" and (len(before) == start or in_element)
    closed = barred or not following
    opened = (
        len(before) == start
        or any(mark.search(before) for mark in (_BAR, _DASH, _STOP))
        or any(start - back in edges for back in range(len(before) + 1))
    )
    if sure:
        return closed or opened
    marked = any(end + ahead in edges for ahead in range(len(after) + 1))
    return opened and (closed or marked or bool(_DASH.search(after)))


def _gap(text: str) -> str:
    """The punctuation and spaces that `text` begins with."""
    gap = _GAP.match(text)
    return gap[0] if gap else ""
