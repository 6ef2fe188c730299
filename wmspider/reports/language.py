"""The words and dates of mails and reports, in an `alarm.language`. Cyrillic is made from `sr.po`."""

from __future__ import annotations

import re
from datetime import datetime, tzinfo
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

_CYRILLIC = dict(
    zip([*"abvgdđežzijklmnoprstćufhcčš", "lj", "nj", "dž"], "абвгдђежзијклмнопрстћуфхцчшљњџ", strict=True)
)
LOCALES = {"en": "en_GB", "sr": "sr_Latn", "sr-Cyrl": "sr_Cyrl"}
_LETTER = re.compile(r"%\(\w+\)[sd]|wmspider|\b[A-Z]{3,}\b|[LlNn]j|[Dd]ž|\w")  # or what stays in Latin


@cache
def translations(language: str) -> NullTranslations:
    """Compiled in memory, so that no install needs a build step."""
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    with files("wmspider.reports").joinpath("sr.po").open("rb") as file:
        catalog = read_po(file, abort_invalid=True)
    for entry in catalog if language == "sr-Cyrl" else ():
        if entry.id and (text := entry.string):
            entry.string = _in_cyrillic(text) if isinstance(text, str) else tuple(map(_in_cyrillic, text))
    write_mo(compiled := BytesIO(), catalog)
    return GNUTranslations(BytesIO(compiled.getvalue()))


def _in_cyrillic(text: str) -> str:
    def letter(found: re.Match[str]) -> str:
        known = _CYRILLIC.get(found[0].lower())
        return found[0] if known is None else known.upper() if found[0][0].isupper() else known

    return _LETTER.sub(letter, text)


def day(moment: datetime, language: str) -> str:
    """As in 28 December 2026, or 28. decembar 2026."""
    from babel.dates import format_date

    return format_date(moment.date(), "long", LOCALES[language])


def publication(published: str | None, zone: tzinfo, language: str) -> str | None:
    """A day, with its time if it has one. That is in `zone` if the article gave its offset."""
    if published is None:
        return None
    moment = datetime.fromisoformat(published)
    moment = moment.astimezone(zone) if moment.tzinfo else moment
    return day(moment, language) + f" {moment:%H:%M}" * ("T" in published)
