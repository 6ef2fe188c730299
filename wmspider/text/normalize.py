"""Text in the one spelling that the rest of the project stores and compares."""

from __future__ import annotations

import re
import unicodedata

# Soft hyphen, grapheme joiner, zero-width characters, direction marks, word joiners and the BOM.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
_INVISIBLE = re.compile(f"[{INVISIBLE}]+")


def compose(text: str) -> str:
    """`text` in NFC. A letter keeps at most 30 combining marks, since sorting them takes quadratic time."""
    if unicodedata.is_normalized("NFC", text):
        return text
    import regex

    return unicodedata.normalize("NFC", regex.sub(r"(\p{M}{30})\p{M}+", r"\1", text))


def normalize_text(text: str) -> str:
    """Return `text` in NFC, stripped, with single plain spaces and no invisible characters."""
    if not text.isascii():
        text = compose(_INVISIBLE.sub("", text))
    # Every white space but the plain space is unprintable.
    if "  " in text or not text.isprintable():
        return " ".join(text.split())
    return text.strip()
