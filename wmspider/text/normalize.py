"""Text in the one spelling that the rest of the project stores and compares."""

from __future__ import annotations

import re
import unicodedata

# Soft hyphen, grapheme joiner, zero-width characters, direction marks, word joiners and the BOM.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# XML, mail headers, terminals and the store cannot take control characters or lone surrogates.
_UNWANTED = re.compile(f"[{INVISIBLE}\0-\x1f\x7f-\x9f\\ud800-\\udfff\ufffe\uffff]+")
# The first two bytes of a Latin, Greek or Cyrillic letter, or of a quotation mark, in UTF-8 that was read in
# a legacy encoding. Clean text seldom has them, and so does not pay for ftfy.
_MAYBE_GARBLED = re.compile("[ÂÃĂÄÅĹÎÏÐĐÑŃâРС][^\0-\x7fА-я]")


def ungarbled(text: str) -> str:
    """`text` with UTF-8 that was read in another encoding put right: "TadiÄ‡" becomes "Tadić"."""
    if text.isascii() or not _MAYBE_GARBLED.search(text):
        return text
    import ftfy

    return ftfy.fix_encoding(text)


def compose(text: str) -> str:
    """`text` in NFC. A letter keeps at most 30 combining marks, since sorting them takes quadratic time."""
    if unicodedata.is_normalized("NFC", text):
        return text
    import regex

    return unicodedata.normalize("NFC", regex.sub(r"(\p{M}{30})\p{M}+", r"\1", text))


def normalize_text(text: str) -> str:
    """`text` ungarbled, in NFC, stripped, with single plain spaces and no invisible or control characters.

    This is the only normalization, and applying it again changes nothing: offsets into its result hold
    for whatever is matched, stored or shown.
    """
    cleaned = _cleaned(ungarbled(text))
    # Dropping a character can bring the halves of a garbled letter together.
    return cleaned if cleaned == text or ungarbled(cleaned) == cleaned else normalize_text(cleaned)


def _cleaned(text: str) -> str:
    if not text.isprintable():  # every white space but the plain space is unprintable
        text = " ".join(text.split())
        if not text.isprintable():
            text = _UNWANTED.sub("", text)
    if not text.isascii():
        text = compose(text.replace("\u034f", ""))  # the one invisible character that counts as printable
    return " ".join(text.split()) if "  " in text else text.strip()
