"""The syntax of HTML, as the standard's tokenizer has it: tags, comments, raw text and references.

Functions take the source and an offset into it, and most return the offset at which their part ends.
"""

from __future__ import annotations

import re
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import TYPE_CHECKING, Final

from wmspider.extract.formats.tags import Tag, tag_named
from wmspider.extract.outline import Attributes

if TYPE_CHECKING:
    from mypy_extensions import i64  # compiles to a machine integer

BANG: Final = 33
SLASH: Final = 47
LESS: Final = 60
GREATER: Final = 62
QUESTION: Final = 63
_QUOTE: Final = 34
_APOSTROPHE: Final = 39
_EQUALS: Final = 61
_END: Final = -1

_REFERENCE: Final = re.compile(r"&(?:#[0-9]+;?|#[xX][0-9a-fA-F]+;?|([a-zA-Z][a-zA-Z0-9]{1,31}[;=]?))")
_MAX_REFERENCE: Final = 1000  # Python refuses to read a number that is far longer


class WrittenTag:
    """A start or end tag. Its `size` counts from its name, and reaches beyond a source that cuts it off."""

    def __init__(self, source: str, start: i64) -> None:
        at = _name_end(source, start)
        self.tag: Tag = tag_named(source[start:at])
        self.attributes: Attributes = {}
        self.closes_itself = False
        while (code := code_at(source, at)) not in (GREATER, _END):
            self.closes_itself = code == SLASH
            at = at + 1 if _ends_name(code) else self._attribute(source, at)
        self.size: i64 = at + 1 - start

    def _attribute(self, source: str, start: i64) -> i64:
        end = start + 1
        while not _ends_name(code := code_at(source, end)) and code != _EQUALS:
            end += 1
        name, value = source[start:end], ""
        end = after_spaces(source, end)
        if code_at(source, end) == _EQUALS:
            start = end = after_spaces(source, end + 1)
            if (code := code_at(source, start)) in (_QUOTE, _APOSTROPHE):
                end = find(source, '"' if code == _QUOTE else "'", start + 1) + 1
                value = source[start + 1 : end - 1]
            else:
                while not _ends_name(code := code_at(source, end)) or code == SLASH:
                    end += 1
                value = source[start:end]
        if "&" in value:
            value = _REFERENCE.sub(_in_attribute, value)
        self.attributes.setdefault(name if name.islower() else name.lower(), value)
        return end


def code_at(source: str, at: i64) -> i64:
    return ord(source[at]) if at < len(source) else _END


def find(source: str, mark: str, at: i64) -> i64:
    """The end of the source if the mark is not there."""
    found = source.find(mark, at)
    return len(source) if found < 0 else found


def after_spaces(source: str, at: i64) -> i64:
    while at < len(source) and _is_space(ord(source[at])):
        at += 1
    return at


def is_letter(code: i64) -> bool:
    return 97 <= code <= 122 or 65 <= code <= 90


def _is_space(code: i64) -> bool:
    return code in (32, 10, 9, 12)


def _ends_name(code: i64) -> bool:
    return code <= GREATER and (code in (GREATER, SLASH, _END) or _is_space(code))


def _name_end(source: str, at: i64) -> i64:
    while not _ends_name(code_at(source, at)):
        at += 1
    return at


def is_name(source: str, at: i64, name: str) -> bool:
    """Whether the name of a tag stands here, and is `name` in either case."""
    for index in range(len(name)):
        code = code_at(source, at + index)
        if (code + 32 if 65 <= code <= 90 else code) != ord(name[index]):
            return False
    return _ends_name(code_at(source, at + len(name)))


def comment_end(source: str, at: i64) -> i64:
    """A doctype or a processing instruction is a comment that ends at the first `>`."""
    if source[at : at + 4] != "<!--":
        return find(source, ">", at) + 1
    end = find(source, "-->", at + 2) + 3
    misspelt = source.find("--!>", at + 4, end)
    return end if misspelt < 0 else misspelt + 4


def raw_text_end(source: str, at: i64, name: str) -> i64:
    """Where the end tag of a raw element begins. After `<!--`, a script may write another, with its end."""
    in_comment = is_writing = False
    while (mark := find(source, "<", at)) < len(source):
        if in_comment and source.find("-->", at, mark) >= 0:
            in_comment = is_writing = False
        code = code_at(source, mark + 1)
        if code == SLASH and is_name(source, mark + 2, name):
            if not is_writing:
                break
            is_writing = False
        elif in_comment:
            is_writing = is_writing or is_name(source, mark + 1, name)
        elif code == BANG and name == "script":
            in_comment = source[mark : mark + 4] == "<!--"
        at = mark + 1
    return mark


def plain(text: str) -> str:
    """`text` with a character for each reference."""
    return _REFERENCE.sub(_in_text, text) if "&" in text else text


def _in_text(reference: re.Match[str]) -> str:
    written = reference[0]
    return _meaning(written) if len(written) < _MAX_REFERENCE else "\ufffd"


@lru_cache(maxsize=1024)  # old pages write every Cyrillic letter as a reference
def _meaning(reference: str) -> str:
    number = reference.strip("&#;")
    # `unescape` drops control characters, and some of them part words.
    return unescape(reference) or chr(int(number) if number.isdecimal() else int(number[1:], 16))


def _in_attribute(reference: re.Match[str]) -> str:
    """Only a whole name counts here, so that `?a=1&copy=2` keeps its parameter."""
    return _in_text(reference) if not reference[1] or reference[1] in html5 else reference[0]
