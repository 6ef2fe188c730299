"""Where a mention stands in its saved page. The store has its words and contexts, but no offset."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from wmspider.reports.view import shared
from wmspider.store.findings.mentions import StoredMention
from wmspider.text.folding import fold

_MARK = '<mark {}style="background:#ffeca6;color:#20262a;scroll-margin-top:30vh">'
# Cleaned markup is regular: every value is in double quotes. The group is a word or a digit of the text.
_PIECE = re.compile(r'(?s)<style\b.*?</style>|<(?:[^>"]|"[^"]*")*+>|&\w+;|([^\W\d_]+|\d)')
_REACH = 2000  # characters of context that are compared


class Paragraph(NamedTuple):
    """`match` is empty in all but the paragraph that holds the mention."""

    before: str
    match: str = ""
    after: str = ""


def _starts(text: str, part: str) -> Iterator[int]:
    return (found.start() for found in re.finditer(f"(?={re.escape(part)})", text))


def _agreement(text: str, start: int, end: int, left: str, right: str) -> int:
    """For how many characters the text around `start:end` is `left` and `right`."""
    before, after = text[max(start - len(left), 0) : start], text[end : end + len(right)]
    return shared(reversed(before), reversed(left)) + shared(after, right)


def marked(texts: Sequence[str], mention: StoredMention, block: str) -> list[Paragraph]:
    """Marks the occurrence whose contexts, and then whose paragraph, are most like the mention's."""
    words, size = set(block.split()), len(mention.match)
    places = []
    for at, text in enumerate(texts):
        if starts := list(_starts(text, mention.match)):
            paragraph = mention.sentence in text, -len(words.symmetric_difference(text.split()))
            for start in starts:
                agreement = _agreement(text, start, start + size, mention.left, mention.right)
                # A context is empty only at the paragraph's end.
                ends = (start > 0, start + size < len(text)) == (bool(mention.left), bool(mention.right))
                places.append((agreement, paragraph, ends, -at, -start))
    found = [Paragraph(text) for text in texts]
    if places:
        best = max(places)
        at, start = -best[3], -best[4]
        found[at] = Paragraph(texts[at][:start], mention.match, texts[at][start + size :])
    return found


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def marked_layout(page: str, paragraphs: Sequence[Paragraph]) -> str:
    """Marks the same occurrence in cleaned markup. Only letters and digits are compared, across tags."""
    at = next((at for at, each in enumerate(paragraphs) if each.match), None)
    if at is None or not (match := _letters(paragraphs[at].match)):
        return page
    left = _letters("".join(each.before for each in paragraphs[: at + 1])[-_REACH:])
    right = _letters(
        "".join([paragraphs[at].after, *(each.before for each in paragraphs[at + 1 :])])[:_REACH]
    )
    words = [piece for piece in _PIECE.finditer(page) if piece[1]]
    spelt = {word: _letters(word) for word in {piece[1] for piece in words}}
    letters = [spelt[piece[1]] for piece in words]
    text, offsets = "".join(letters), [0, *accumulate(map(len, letters))]
    starts = _starts(text, match)
    start = max(
        starts, key=lambda start: _agreement(text, start, start + len(match), left, right), default=None
    )
    if start is None:
        return page
    found = words[bisect_left(offsets, start + 1) - 1 : bisect_left(offsets, start + len(match))]
    first, last = found[0].start(), found[-1].end()
    runs = re.split(r'(<(?:[^>"]|"[^"]*")*+>)', page[first:last])
    for number in range(0, len(runs), 2):
        runs[number] = _MARK.format("" if number else 'id="wmspider-match" ') + f"{runs[number]}</mark>"
    return page[:first] + "".join(runs) + page[last:]
