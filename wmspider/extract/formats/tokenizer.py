"""HTML source to the walker's events: the hot loop of a crawl.

It is written here for speed. A parser library makes Python objects of every script, style and attribute
of every page, and cannot use the fact that a site's pages repeat their tags. It builds no tree, so it
keeps text after `</html>` and at any depth. Tests hold it equal to lxml, but for two things: it adds no
`head` or `body` that a page leaves out, and it never ignores the end of a `template`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from wmspider.extract import limits
from wmspider.extract.formats import syntax, tags
from wmspider.extract.formats.syntax import WrittenTag, code_at, find
from wmspider.extract.formats.tags import Tag
from wmspider.extract.formats.walker import Walker

if TYPE_CHECKING:
    from mypy_extensions import i64

_PAGE: Final = tags.tag_named("html")
_STEPS_BETWEEN_CHECKS: Final = 256
_MOST_REMEMBERED: Final = 50_000  # about 25 MB
_LONGEST_REMEMBERED: Final = 300
# Tags by their source. Their attributes are shared among pages, so nothing may change them.
_remembered: Final[dict[str, WrittenTag]] = {}


def walk(source: str, seconds: float = limits.MARKUP_SECONDS) -> Walker:
    """A walker that has read all of `source`. Raises Unreadable beyond a limit."""
    limits.check_tags(source)
    if "\r" in source:
        source = source.replace("\r\n", "\n").replace("\r", "\n")
    return _Tokenizer().read(source, limits.MarkupClock(seconds))


def _tag_at(source: str, start: i64) -> WrittenTag:
    size = find(source, ">", start) + 1 - start
    if size > _LONGEST_REMEMBERED:
        return WrittenTag(source, start)
    text = source[start : start + size]
    if (written := _remembered.get(text)) is None:
        written = WrittenTag(source, start)
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        if written.size == len(text):  # it has no `>` in a value, and is not cut off
            _remembered[text] = written
    return written


class _Tokenizer:
    """A method that reads a part of the source takes the offset of its start, and returns its end."""

    def __init__(self) -> None:
        self._walker = Walker()
        self._open: list[Tag] = []
        # How many `html`, `head` and `body` tags stood where they cannot. As many of their ends are ignored.
        self._misplaced = 0

    def read(self, source: str, clock: limits.MarkupClock) -> Walker:
        at: i64 = 0
        steps: i64 = 0
        self._walker.start(_PAGE, {})  # for a page that has no `html` tag, or text outside it
        while at < len(source):
            at = self._markup(source, at) if code_at(source, at) == syntax.LESS else self._text(source, at)
            steps += 1
            if steps % _STEPS_BETWEEN_CHECKS == 0:
                clock.check()
                limits.check_blocks(len(self._walker.blocks))
        self._close_to(0)
        self._walker.end(_PAGE)
        return self._walker

    def _text(self, source: str, start: i64) -> i64:
        end = syntax.after_spaces(source, start)
        if code_at(source, end) != syntax.LESS:
            end = find(source, "<", end)
        elif self._walker.is_between_blocks():
            return end
        self._walker.text(syntax.plain(source[start:end]))
        return end

    def _markup(self, source: str, start: i64) -> i64:
        code = code_at(source, start + 1)
        if syntax.is_letter(code):
            return self._start_tag(source, start + 1)
        if code == syntax.SLASH and syntax.is_letter(code_at(source, start + 2)):
            return self._end_tag(source, start + 2)
        if code in (syntax.BANG, syntax.QUESTION) or (code == syntax.SLASH and start + 2 < len(source)):
            return syntax.comment_end(source, start)
        self._walker.text("<")
        return start + 1

    def _start_tag(self, source: str, start: i64) -> i64:
        written, opened = _tag_at(source, start), self._open
        tag, end = written.tag, start + written.size
        if end > len(source):
            return end
        while opened and tag.name in opened[-1].closed_by:
            self._walker.end(opened.pop())
        if tag.rank >= tags.PAGE_RANK and not self._may_open(tag):
            self._misplaced += 1
            return end
        self._walker.start(tag, written.attributes)
        if tag.is_void or written.closes_itself:
            self._walker.end(tag)
            return end
        opened.append(tag)
        return self._raw_text(source, end, tag) if tag.is_raw else end

    def _may_open(self, tag: Tag) -> bool:
        """Whether `html`, `head` or `body` stands in its place."""
        if tag.name == "body":
            return tag not in self._open
        return not self._open or (tag.name == "head" and self._open[-1].name == "html")

    def _raw_text(self, source: str, start: i64, tag: Tag) -> i64:
        end: i64 = len(source) if tag.name == "plaintext" else syntax.raw_text_end(source, start, tag.name)
        if tag.name == "script":
            self._walker.script(source, start, end)
        elif tag.name in ("title", "textarea"):
            self._walker.text(syntax.plain(source[start:end]))
        elif tag.kind != tags.HIDDEN:
            self._walker.text(source[start:end])
        return end

    def _end_tag(self, source: str, start: i64) -> i64:
        opened = self._open
        if opened and (tag := opened[-1]).rank < tags.PAGE_RANK:
            end: i64 = start + len(tag.name)
            if code_at(source, end) == syntax.GREATER and syntax.is_name(source, start, tag.name):
                self._walker.end(opened.pop())
                return end + 1
        written = _tag_at(source, start)
        if start + written.size <= len(source):
            self._close(written.tag)
        return start + written.size

    def _close(self, tag: Tag) -> None:
        if tag.rank >= tags.PAGE_RANK and self._misplaced:
            self._misplaced -= 1
            return
        for depth in range(len(self._open) - 1, -1, -1):
            if self._open[depth].name == tag.name:
                self._close_to(depth)
                return
            if self._open[depth].rank > tag.rank and tag.kind != tags.TEMPLATE:
                break
        if tag.name in ("body", "html"):  # a page may leave out their start tags
            self._close_to(0)
            self._walker.flush()

    def _close_to(self, depth: int) -> None:
        while len(self._open) > depth:
            self._walker.end(self._open.pop())
