"""English and Serbian. The English text is the key into `sr.toml`."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from flask import g, has_request_context, request

LANGUAGES = {"en": "English", "sr": "Srpski"}
_READS_SERBIAN = ("sr", "hr", "bs", "sh", "cnr")


@cache
def catalogue() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("sr.toml").read_text(encoding="utf-8"))


def language() -> str:
    """The one the user chose, or else the first of the browser's that we have."""
    if not has_request_context():
        return "en"
    if "language" not in g:
        wishes = [request.cookies.get("language", ""), *request.accept_languages.values()]
        codes = (re.split("[-_]", wish.lower())[0] for wish in wishes)
        g.language = next((code for code in codes if code in ("en", *_READS_SERBIAN)), "en")
    return "en" if g.language == "en" else "sr"


def number(value: float) -> str:
    written = f"{value:,}"
    return written.translate(str.maketrans(",.", ".,")) if language() == "sr" else written


def _(text: str, /, **values: object) -> str:
    translated: str = catalogue()["texts"].get(text, text) if language() == "sr" else text
    return translated.format(**values) if values else translated


def serbian_form(count: int) -> int:
    """0 as in "21 strana", 1 as in "22 strane", 2 as in "11 strana"."""
    if 11 <= count % 100 <= 14:
        return 2
    return {1: 0, 2: 1, 3: 1, 4: 1}.get(count % 10, 2)


def _n(one: str, many: str, count: int, /, **values: object) -> str:
    """The text for a count, which takes the place of `{n}`."""
    text = one if count == 1 else many
    if language() == "sr" and (forms := catalogue()["plurals"].get(one)):
        text = forms[serbian_form(count)]
    return text.format(n=number(count), **values)


def cause(text: str) -> str:
    """An error from the layers below, which speak English. Its parts that `sr.toml` knows are translated."""
    if language() == "sr":
        for pattern, translated in catalogue()["causes"].items():
            text = re.sub(pattern, translated, text)
    return text
