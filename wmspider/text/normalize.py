"""Text in the one spelling that the rest of the project stores and compares."""

from __future__ import annotations

import re
import unicodedata

# Soft hyphen, grapheme joiner, zero-width characters, direction marks, word joiners and the BOM.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# XML, mail headers, terminals and the store cannot take control characters or lone surrogates.
_UNWANTED = re.compile(f"[{INVISIBLE}\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def compose(text: str) -> str:
    """`text` in NFC. A letter keeps at most 30 combining marks, since sorting them takes quadratic time."""
    if unicodedata.is_normalized("NFC", text):
        return text
    import regex

    return unicodedata.normalize("NFC", regex.sub(r"(\p{M}{30})\p{M}+", r"\1", text))


def normalize_text(text: str) -> str:
    """Return `text` in NFC, stripped, with single plain spaces and no invisible or control characters.

    This is the only normalization, and applying it again changes nothing: offsets into its result hold
    for whatever is matched, stored or shown.
    """
    if not text.isprintable():  # every white space but the plain space is unprintable
        text = " ".join(text.split())
        if not text.isprintable():
            text = _UNWANTED.sub("", text)
    if not text.isascii():
        text = compose(text.replace("\u034f", ""))  # the one invisible character that counts as printable
    return " ".join(text.split()) if "  " in text else text.strip()
