"""People's names, out of the wording of a byline."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from wmspider.extract.article.dates import month_named
from wmspider.extract.article.phrases import serbian
from wmspider.text.normalize import normalize_text

_WRITES = serbian(
    r"pišu|piše|napisal[aei]|napisao|objavi(?:o|la)(?:/la)?|(?:pri(?:premi|redi)|razgovara|izveštava)(?:l[ai]|o)?"
)
_AUTHOR = serbian(r"autor(?:/?ka|/?ica|i|ke)?(?: teksta)?|novinar(?:ka)?|tekst(?: i foto)?")
_BY = "(?:written|posted|submitted|words|story|reporting) by|by|von|par|por"
LABEL = re.compile(
    r"(?<![^\W\d])"
    rf"(?:(?:{_WRITES}|{_AUTHOR}|^by|authors?|text)\s*:|(?:{_WRITES}|{_AUTHOR}|{_BY})\s)\s*",
    re.I,
)
_SOURCE = serbian("foto|izvor|objavljeno|ažurirano|datum|komentar[ai]?|vreme čitanja")
_DAYS = serbian("poned(?:j?e)ljak|utorak|s(?:re|rije)da|četvrtak|petak|subota|nedj?elja")
_BEFORE_DATE = serbian("pon|uto|sre|sri|čet|pet|sub|ned|pre|prije|dana")
_END = re.compile(
    rf"\s[|•·–—»-]\s|[|•·(@]|(?<!\w)\d|\b(?:{_SOURCE}|photo|updated|published|posted|(?-i:on|in|am))\b"
    rf"|\b(?:(?:{_DAYS}|{_BEFORE_DATE})[.,]?|stand:) \d",
    re.I,
)
BETWEEN = re.compile(r"\s*[,;/]\s*(?:(?:i|и|and)\s+)?|\s+(?:i|и|and|und|et|y|&|with)\s+")
WEEKDAY = re.compile(rf"(?:{_DAYS}|{serbian('danas je')}|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b", re.I)
# What else a byline's element holds: buttons, and the label of a date.
_CONTROLS = serbian("(?:od)?štampaj|podeli|pošalji|objavljeno|ažurirano")
_CONTROL = rf"(?:{_CONTROLS}|print|e-?mail|share|follow|close|contact|published|updated|posted)"
_NO_NAME = re.compile(
    r"https?:|www\.|^\(|^[\d\W]*$|^\w+: \d"
    r"|^(?:admin\w*|super user|od|од|unknown|null|none|n/a|(?:\w+ )?comments)$"
    rf"|^{_CONTROL}(?: {_CONTROL})*$",
    re.I,
)
_ORGANISATION = re.compile(rf"\b(?:{serbian('redakcija|uredništvo|doo')}|d\.o\.o|webmaster|gmbh|ltd)\b", re.I)
_DEGREE = re.compile(r"Ph\.?D\.?|M(?:D|Sc?|BA|PH)|RDN?|RN|[JS]r\.?")
_TRADES = serbian("uredni(?:k|ca)|dopisni(?:k|ca)|novinar(?:ka)?")
_POST = re.compile(rf"\b(?:{_TRADES}|editor|reporter|correspondent|writer|columnist)$", re.I)
# An e-mail address is no name, but a feed puts the name after it in brackets.
_ADDRESS = re.compile(r"(?<!\S)[^\s@]+@\S+(?: \((.*)\))?")
_MAX_BYLINE, _MAX_NAME_WORDS, _MAX_AUTHORS = 1600, 5, 20


def names(bylines: Iterable[str]) -> tuple[str, ...]:
    """The distinct names in bylines such as "Piše: Ana Lipić i Petar Javorović | Foto: Beta"."""
    found: dict[str, str] = {}
    for byline in bylines:
        text = _ADDRESS.sub(r"\1", normalize_text(byline[:_MAX_BYLINE]))
        if label := LABEL.match(text):
            text = text[label.end() :]
        if _NO_NAME.search(text):
            continue
        end = _END.search(text, 1)
        parts = [part.strip(" :-–|") for part in BETWEEN.split(text[: end.start()] if end else text)]
        has_day = parts[-1][:1].isdecimal() or (end and end[0].isdecimal())
        if has_day and month_named(parts[-1].lstrip("0123456789. ")):
            del parts[-1]  # as in "Ana Lipić, January 5"
        for name in _without_posts(parts):
            if not _NO_NAME.search(name) and name.count(" ") < _MAX_NAME_WORDS and not WEEKDAY.match(name):
                found.setdefault(name.casefold(), name)
    people = (name for at, name in enumerate(found.values()) if not (at and _POST.search(name)))
    return tuple(people)[:_MAX_AUTHORS]


def _without_posts(parts: Sequence[str]) -> Iterator[str]:
    """Less "urednica" and "Glasnik", in "Ana Lipić, urednica, Glasnik, Petar Javorović"."""
    yield from parts[:1]
    for before, part in pairwise(parts):
        is_employer = _POST.search(before) and (" " not in part or part.startswith("The "))
        is_degree = " " in parts[0] and _DEGREE.fullmatch(part)  # after an agency, they are initials
        if not (is_employer or is_degree or _POST.search(part)):
            yield part


def is_organisation(name: str) -> bool:
    """Whether a name is a newsroom's or a company's, which a site may declare for all its articles."""
    return bool(_ORGANISATION.search(name))
