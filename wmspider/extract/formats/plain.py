"""Lines to paragraphs, for plain text and PDF: wrapped lines are joined and hyphenated words mended."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from wmspider.extract import limits
from wmspider.extract.block import Block
from wmspider.extract.document import Document
from wmspider.text.decoding import decode

# No editor wraps at this width, so a longer line is a whole paragraph.
_UNWRAPPED = 200
_OPENING = 10_000
_RARE_LINE_ENDS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")
_BULLET = re.compile(r"[-*•▪◦–]\s|\d{1,2}\)\s")
_COMPOUND = re.compile(r"(?<!\w)\w++-\w++")
_BROKEN_WORD = re.compile(r"(\w+)[-‐]\Z")
# The first half of a Serbian adjective such as "srpsko-hrvatski".
_HALF_COMPOUND = re.compile(r"\w{3}(?:[sčš]ko|[elvr]no|[счш]ко|[елвр]но)\Z")
_FIRST_WORD = re.compile(r"\w+")


def read_text(body: bytes, url: str, content_type: str | None) -> Document:
    text, encoding = decode(body, content_type)
    from wmspider.extract.formats.properties import file_metadata  # most runs read no plain text

    metadata = file_metadata(text[:_OPENING].splitlines())
    return Document("text", "text/plain", ".txt", url, encoding, blocks=paragraphs(text), metadata=metadata)


def paragraphs(text: str) -> list[Block]:
    text = _COLOUR_CODE.sub("", text)
    limits.check_lines(max(text.count("\n"), text.count("\r")) + sum(map(text.count, _RARE_LINE_ENDS)))
    lines = [line.strip() for line in text.replace("\r\r\n", "\n").splitlines()]
    hyphenated = any(line.endswith(("-", "‐")) for line in lines)
    compounds = {word.lower() for word in _COMPOUND.findall(text)} if hyphenated else set()
    return [
        Block(paragraph)
        for filled, group in groupby(lines, bool)
        if filled
        for paragraph in _joined(list(group), compounds)
    ]


def _joined(lines: list[str], compounds: set[str]) -> Iterator[str]:
    pieces = []
    for index, line in enumerate(lines[:-1]):
        following = lines[index + 1]
        if (mended := _unhyphenated(line, following, compounds)) is not None:
            pieces.append(mended)
        elif _ends_paragraph(line, following, max(len(lines[max(index - 1, 0)]), len(following))):
            yield "".join([*pieces, line])
            pieces = []
        else:
            pieces.append(line + " ")
    yield "".join([*pieces, lines[-1]])


def _unhyphenated(line: str, following: str, compounds: set[str]) -> str | None:
    """The line as it joins the next, if it ends inside a word. A compound keeps its hyphen."""
    if line[-1] == "\xad":
        return line[:-1]
    if line[-1] not in "-‐":
        return None
    broken, rest = _BROKEN_WORD.search(line[-40:]), _FIRST_WORD.match(following)
    if not (broken and rest):
        return None
    head, tail = broken[1], rest[0]
    if len(tail) >= 5 and _HALF_COMPOUND.search(head):
        return line
    one_word = (tail[0].islower() and (head[-1].islower() or len(head) == 1)) or (head + tail).isupper()
    if one_word and head[-1].isalpha() and tail[0].isalpha() and f"{head}-{tail}".lower() not in compounds:
        return line[:-1]
    return line


def _ends_paragraph(line: str, following: str, width: int) -> bool:
    """Whether the writer broke the line, and not the margin. In doubt, a name must stay whole."""
    if _BULLET.match(following):
        return True
    if following[0].islower() or line[-1] == ",":
        return False
    last_word = line.rsplit(None, 1)[-1]
    if len(line) > _UNWRAPPED:
        return True
    if last_word.rstrip("\"'“”»)").endswith((".", "!", "?", "…")):
        is_title = len(last_word) <= 5 and last_word.lower() in ("dr.", "mr.", "prof.", "др.", "проф.")
        return len(last_word) > 2 and not is_title and len(line) < 0.8 * width
    is_name = last_word[0].isupper() and following[0].isupper() and width <= _UNWRAPPED
    return not is_name and width >= 40 and len(line) < 0.5 * width
