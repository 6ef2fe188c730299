"""English and Serbian. The English text is the key into the gettext catalogs.

The `sr.po` beside this file has what the screens share. A blueprint may have an `sr.po` of its own.
"""

from __future__ import annotations

import re
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO
from string import Formatter

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal
from flask import g, has_request_context, request

from wmspider.errors import Message

LANGUAGES = {"en": "English", "sr": "Srpski"}
_READS_SERBIAN = ("sr", "hr", "bs", "sh", "cnr")
_SHORT = 9  # a wording of up to so many characters must be the whole text


@cache
def catalog() -> Catalog:
    with files(__name__).joinpath("sr.po").open("rb") as file:
        merged = read_po(file, abort_invalid=True)
    for package in files("wmspider.web").iterdir():
        if package.name != "i18n" and package.is_dir() and (own := package / "sr.po").is_file():
            with own.open("rb") as file:
                for entry in read_po(file, locale="sr_Latn", abort_invalid=True):
                    if entry.id:
                        merged[entry.id] = entry
    return merged


@cache
def _translations(code: str) -> NullTranslations:
    """Compiled in memory, so that no install needs a build step."""
    if code == "en":
        return NullTranslations()
    write_mo(compiled := BytesIO(), catalog())
    return GNUTranslations(BytesIO(compiled.getvalue()))


def language() -> str:
    """The one the user chose, or else the first of the browser's that we have."""
    if not has_request_context():
        return "en"
    if "language" not in g:
        wishes = [request.cookies.get("language", ""), *request.accept_languages.values()]
        codes = (re.split("[-_]", wish.lower())[0] for wish in wishes)
        g.language = next((code for code in codes if code in ("en", *_READS_SERBIAN)), "en")
    return "en" if g.language == "en" else "sr"


def locale() -> str:
    return "sr_Latn" if language() == "sr" else "en"


def number(value: float) -> str:
    return format_decimal(value, locale=locale())


def _(text: str, /, **values: object) -> str:
    translated = text and _translations(language()).gettext(text)
    return translated.format(**values) if values else translated


def _n(one: str, many: str, count: int, /, **values: object) -> str:
    """The text for a count, which takes the place of `{n}`."""
    return _translations(language()).ngettext(one, many, count).format(n=number(count), **values)


def cause(text: str) -> str:
    """An error or a note from the layers below, translated by the catalog's context "error".

    A `Message` is looked up by its code. The store holds only English, in which known wordings are replaced.
    """
    if language() == "en":
        return text
    if isinstance(text, Message):
        nested = {name: cause(each) for name, each in text.values.items() if name.startswith("cause")}
        known = catalog().get(text.code, "error")
        if known or nested:
            return str(known.string if known else text.code).format(**text.values | nested)
    for wording, replacement in _wordings():
        text = wording.sub(replacement, text)
    return text


@cache
def _wordings() -> list[tuple[re.Pattern[str], str]]:
    """Each error's pattern and replacement, longest first. A value at either end is left where it stands."""
    found = []
    for entry in sorted((each for each in catalog() if each.context == "error"), key=lambda e: -len(e.id)):
        replacement = "".join(
            words.replace("\\", "\\\\") + (f"\\g<{name}>" if name else "")
            for words, name, _, _ in Formatter().parse(str(entry.string))
        )
        found.append((re.compile(_pattern(str(entry.id))), replacement))
    return found


def _pattern(code: str) -> str:
    parts, pattern = list(Formatter().parse(code)), ""
    for number, (words, name, _, _) in enumerate(parts, 1):
        pattern += re.escape(words)
        if name and f"(?P<{name}>" in pattern:
            pattern += f"(?P={name})"
        elif name:
            pattern += f"(?P<{name}>{'.{1,500}?' if pattern and number < len(parts) else ''})"
    return pattern if sum(len(part[0]) for part in parts) > _SHORT else f"^{pattern}$"
