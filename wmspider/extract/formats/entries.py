"""What the entries of RSS, Atom, JSON Feed and sitemaps have in common: their text, metadata and order."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from wmspider.extract.article.dates import read_date, timestamp
from wmspider.extract.article.names import names
from wmspider.extract.block import Block
from wmspider.extract.document import Metadata
from wmspider.extract.formats.html import fragment_blocks
from wmspider.extract.formats.records import without_entities
from wmspider.text.normalize import normalize_text

_ESCAPED_TAG = re.compile(r"&(?:amp;)*+(?:lt|#0*60|#x3[cC]);(?:/\w+&|br\b|img\s|!\[CDATA\[)")
_ESCAPED_AGAIN = re.compile(r"&(?:amp;|#0*38;)+(?=#?\w{1,32};)")
_CDATA_MARKS = re.compile(r"<!\[CDATA\[|\]\]>")
_TAG = re.compile(
    r"</\w|/>|<!--|<\w+\s[\w\s-]{1,40}=|<(?:[abipu]|[bh]r|div|em|h[1-6]|img|li|[ou]l|span|strong)>", re.I
)
_MOST_ESCAPINGS = 3
# An entry's date is asked for twice: for its order, and as its date of publication.
_read_date = lru_cache(maxsize=8)(read_date)
# RSS writes an author as "ana@example.org (Ana Lipić)", and some feeds as a mail header does.
_MAIL_ADDRESS = re.compile(r"(?<!\S)[^\s@]++@\S++(?:\s*+\(([^()]*+)\))?")


def markup_blocks(markup: str) -> list[Block]:
    """The blocks of a field that may hold HTML, however many times that was escaped."""
    for _ in range(_MOST_ESCAPINGS):
        if "<" in markup or not _ESCAPED_TAG.search(markup):
            break
        markup = without_entities(markup)
    markup = _ESCAPED_AGAIN.sub("&", _CDATA_MARKS.sub("", markup))
    # With no sign of HTML, "<Tadić>" is text.
    return fragment_blocks(markup if _TAG.search(markup) else markup.replace("<", "&lt;"))


def entry_blocks(
    link: str, title: list[Block], summary: list[Block], content: list[Block], others: Sequence[Block] = ()
) -> list[Block]:
    """One entry's text, each part once. `others` are fields that often repeat the first three."""
    if summary and content:
        # A summary is often the content cut off in mid-sentence, which would be a second mention.
        opening = line(summary)
        if (cut := _uncut(opening)) and cut != opening and cut in line(content):
            summary = []
    blocks = title + summary + content
    known = line(blocks) if others else ""
    blocks += [block for block in others if _uncut(normalize_text(block.text)) not in known]
    entry = (link, line(title))
    return [block._replace(entry=entry) for block in dict.fromkeys(blocks)]


def _uncut(text: str) -> str:
    return text.rstrip("[].… ")


def line(blocks: Iterable[Block]) -> str:
    return normalize_text(" ".join(block.text for block in blocks))


def entry_metadata(title: str, published: Iterable[str], authors: Iterable[str]) -> Metadata:
    """`published` holds the dates of publication that an entry gives, the most trusted first."""
    bylines = (_MAIL_ADDRESS.sub(r"\1", author) for author in authors)
    return Metadata(title, next(filter(None, map(_read_date, published)), None), names(bylines))


def changed_at(stamps: Iterable[str]) -> float:
    """The latest of these dates, in seconds since the epoch; minus infinity if none can be read."""
    return max(map(timestamp, filter(None, map(_read_date, stamps))), default=float("-inf"))


def newest_first(dated: Iterable[tuple[float, str]]) -> list[str]:
    """Entries of equal age, and those with no date, keep their order."""
    return list(dict.fromkeys(link for _, link in sorted(dated, key=lambda pair: -pair[0]) if link))
