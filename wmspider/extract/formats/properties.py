"""A file's title, date and authors, from its opening lines and the properties that its editor saved."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

from wmspider.extract.article.dates import read_date
from wmspider.extract.article.names import names
from wmspider.extract.document import Metadata
from wmspider.text.normalize import normalize_text

_OPENING_LINES, _LONGEST_LINE = 12, 120
# What programs fill in when the writer has not.
_NO_TITLE = re.compile(
    r"Microsoft Word - .*|.*\.(?:docx?|odt|rtf|txt|pdf|indd|qxd|cdr|dvi)|\(?(?:untitled|unspecified)[-\s\d)]*"
    r"|(?:word )?do[ck]ument ?\d*|bez naslova|без наслова",
    re.IGNORECASE,
)
_NO_AUTHOR = re.compile(
    r"(?:(?:windows|microsoft office) )?(?:user|korisnik|корисник|owner|pc|\(?anonymous\)?)[-\s\d]*"
    r"|python-docx",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"(?:autor(?:ka|i|ke)?|аутор(?:ка|и|ке)?|authors?|piš[eu]|пиш[еу])\s*:\s*(.+)", re.I)
# A date by itself, or after a place or a label: "U Novom Sadu, 3. marta 2026. godine".
_DATELINE = re.compile(
    r"(?:(?:[^\W\d]+ ){0,2}[^\W\d]+, (?:dana |дана )?|(?i:datum|датум|date|objavljeno|објављено): ?)?"
    r"(?:\d|[A-Z][a-z]+ \d\d?,)[^,]{4,20}?\d(?:\.? ?(?:god(?:ine)?|год(?:ине)?|[gг]))?\.?(?:,? \d\d?:\d\d)?"
)


def file_metadata(lines: Iterable[str], title: str = "", created: str = "", author: str = "") -> Metadata:
    """A dateline or a byline outranks the properties, which a copied file inherits."""
    opening = [
        normalize_text(line)
        for line in islice(filter(str.strip, lines), _OPENING_LINES)
        if len(line) <= _LONGEST_LINE
    ]
    shown = next(filter(None, (read_date(line) for line in opening if _DATELINE.fullmatch(line))), None)
    saved = read_date(created)
    bylines = [found[1] for line in opening if (found := _BYLINE.fullmatch(line))]
    return Metadata(
        title="" if _NO_TITLE.fullmatch(title) else title,
        published=saved if not shown or (saved and saved.startswith(shown)) else shown,
        authors=names(bylines) or tuple(name for name in names([author]) if not _NO_AUTHOR.fullmatch(name)),
    )
