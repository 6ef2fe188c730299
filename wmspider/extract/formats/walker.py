"""A page's tags and text, in order, to its blocks, links and outline."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Final

from wmspider.extract.block import LINE_BREAK, Block
from wmspider.extract.formats import tags
from wmspider.extract.formats.spacing import BOXES, Edge, drawn_apart, read_apart
from wmspider.extract.formats.tags import Tag
from wmspider.extract.outline import Attributes, Inline

_NAME = re.compile(r"[^\W\d]+:?")
_DIGIT: Final = re.compile(r"\d").search
_MAX_LABEL: Final = 32
_MAX_TIME: Final = 80
_MAX_PIECES: Final = 8
_HEADLINE_WORDS: Final = 3
# Deeper elements, and longer inline ones, are left out of the outline, so that its cost stays linear.
_MAX_DEPTH: Final = 100
_MAX_INLINE: Final = 2000
# Nor may a pile of inline elements, which all end at once, read the same text and edges again and again.
_DEEPEST_LABEL: Final = 1000
_MAX_EDGES: Final = 32  # between two pieces

_new_block: Final[Callable[[type[Block], object], Block]] = tuple.__new__  # type: ignore[assignment]


class Walker:
    """After an `end` for every `start`, and a `flush`, it holds a page's blocks, links, title and outline.

    `refreshes` holds the content of each meta refresh, and whether it is meant only for readers without
    scripts. `linked_data` holds the text of JSON-LD.
    """

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.hrefs: list[str] = []
        self.embedded: list[str] = []
        self.title: str | None = None
        self.base: str | None = None
        self.tags: list[str] = []
        self.attributes: list[Attributes] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.inlines: list[Inline] = []
        self.declarations: list[Attributes] = []
        self.refreshes: list[tuple[str, bool]] = []
        self._scripts: list[tuple[str, int, int]] = []
        self.linked_data: list[str] = []
        self.shows_frame = False

        # The open block. Each `_at` is an index into its pieces, or -1.
        self._pieces: list[str] = []
        self._links: list[tuple[str, str]] = []
        self._times: list[str] = []
        self._labels: list[str] = []
        self._edges: list[tuple[int, str, Attributes, Attributes, bool]] = []
        self._href = ""
        self._link_at = self._label_at = self._break_at = -1

        self._open = _Open("", {}, None)  # the innermost element
        # Open elements below this depth began before the open block did.
        self._flushed_depth = 1
        self._hidden = _Hidden()
        self._hidden_depth = 0

    def text(self, text: str) -> None:
        self._pieces.append(text)

    def is_between_blocks(self) -> bool:
        return not self._pieces

    def script(self, source: str, start: int, end: int) -> None:
        """Note where the open script lies. Scripts are half of a page, and few are ever looked at."""
        if self._hidden_depth > 1:
            return
        if "ld+json" in self._hidden.attributes.get("type", "").lower():
            self.linked_data.append(source[start:end])
        else:
            self._scripts.append((source, start, end))

    def has_scripts(self) -> bool:
        return bool(self._scripts)

    def scripts(self) -> Iterator[str]:
        """The text of every script but JSON-LD."""
        return (source[start:end] for source, start, end in self._scripts)

    def start(self, started: Tag, attributes: Attributes) -> None:
        tag, kind, pieces = started.name, started.kind, self._pieces
        if kind == tags.BLOCK:
            if pieces:
                self.flush()
            self._enter(tag, attributes)
            if tag == "body" and "onload" in attributes:
                self._scripts.append((attributes["onload"], 0, len(attributes["onload"])))
        elif kind < tags.BREAK:
            at = len(pieces)
            if not self._hidden_depth:
                if at and pieces[-1][-1:].isalnum():
                    self._add_edge(tag, attributes, self._open.attributes, True)
                if kind == tags.LINK and "href" in attributes:
                    self._href = href = attributes["href"].strip()
                    self.hrefs.append(href)
                    self._link_at = at
            self._enter(tag, attributes)
        elif kind == tags.BREAK:
            if not self._hidden_depth:
                self._line_break()
        elif kind != tags.OTHER:
            self._start_special(tag, kind, attributes)

    def end(self, ended: Tag) -> None:
        tag, kind = ended.name, ended.kind
        if kind == tags.BLOCK:
            if self._pieces:
                self.flush()
            self._leave()
        elif kind < tags.BREAK:
            self._end_inline(kind)
        elif kind in (tags.HIDDEN, tags.TEMPLATE):
            self._end_special(tag, kind)
        elif tag == "noscript":
            self._hidden.in_noscript = False

    def flush(self) -> None:
        """End the open block. A link that is still open goes on in the next one."""
        if self._hidden_depth:
            return
        pieces = self._pieces
        if edges := self._edges:
            if edges[0][0] < len(pieces) and self._touches(0):
                self._part_words(0, guess=True)
            edges.clear()
        if text := "".join(pieces).strip():
            links, times, labels = self._links, self._times, self._labels
            if self._link_at >= 0 and (linked := "".join(pieces[self._link_at :]).strip()):
                links.append((self._href, linked))
            if links or times or labels:
                parts: object = (text, tuple(links), tuple(times), tuple(labels), None, ())
                links.clear()
                times.clear()
                labels.clear()
            else:
                parts = (text, (), (), (), None, ())
            self.blocks.append(_new_block(Block, parts))
            self._label_at = -1
        pieces.clear()
        self._flushed_depth = self._open.depth + 1
        if self._link_at > 0:
            self._link_at = 0
        self._break_at = -1

    def _enter(self, tag: str, attributes: Attributes) -> None:
        self._open = element = _Open(tag, attributes, self._open)
        element.blocks_before, element.pieces_before = len(self.blocks), len(self._pieces)

    def _leave(self) -> bool:
        """Close the innermost element. Returns whether it began before the open block did."""
        element = self._open
        self._open = element.parent or element
        if element.depth >= self._flushed_depth:
            return False
        self._flushed_depth = element.depth
        if len(self.blocks) > element.blocks_before and element.depth < _MAX_DEPTH:
            self.tags.append(element.tag)
            self.attributes.append(element.attributes)
            self.starts.append(element.blocks_before)
            self.ends.append(len(self.blocks))
        return True

    def _end_inline(self, kind: int) -> None:
        element, pieces = self._open, self._pieces
        tag, attributes, at = element.tag, element.attributes, element.pieces_before
        was_split = self._leave()
        if self._hidden_depth:
            return
        if kind == tags.LINK:
            at, self._link_at = self._link_at, -1
        elif (
            was_split
            or element.depth > _DEEPEST_LABEL
            or len(pieces) - at > (_MAX_TIME if kind == tags.TIME else _MAX_PIECES)
        ):
            at = -1
        if 0 <= at < len(pieces):
            if self._edges and at < self._edges[-1][0] and self._touches(at):
                self._part_words(at, guess=False)
            if text := "".join(pieces[at:]).strip():
                if element.depth < _MAX_DEPTH and len(text) <= _MAX_INLINE:
                    self.inlines.append((tag, attributes, len(self.blocks), text))
                if kind == tags.LINK:
                    self._links.append((self._href, text))
                elif kind != tags.INLINE:
                    self._end_label(kind, tag, text, at)
            elif kind == tags.LINK and not was_split:
                self.inlines.append((tag, attributes, len(self.blocks), ""))
        elif kind == tags.TIME or (kind == tags.LINK and at >= 0 and not was_split):
            self.inlines.append((tag, attributes, len(self.blocks), ""))
        if pieces and pieces[-1][-1:].isalnum():
            self._add_edge(tag, attributes, self._open.attributes, False)

    def _end_label(self, kind: int, tag: str, text: str, at: int) -> None:
        """Labels never overlap. Of nested ones the inner stays, unless the outer adds just its name."""
        if kind == tags.TIME:
            if len(text) <= _MAX_TIME:
                self._times.append(text)
        elif tag == "cite" and text.endswith(":"):
            self.flush()  # The author of a post that a forum quotes.
        elif len(text) > _MAX_LABEL or not _DIGIT(text):
            return
        elif at > self._label_at:
            self._labels.append(text)
            self._label_at = at
        elif " " in text and _NAME.fullmatch(text.replace(self._labels[-1], "", 1).strip()):
            self._labels[-1] = text

    def _text_from(self, at: int) -> str:
        return "".join(self._pieces[at:]).strip()

    def _line_break(self) -> None:
        """One `<br>` is a space, since a name may be broken across lines. Two end a paragraph."""
        if (self._break_at >= 0 and not self._text_from(self._break_at)) or self._is_headline():
            self.flush()
        else:
            self._break_at = len(self._pieces)
            self._pieces.append(LINE_BREAK)

    def _is_headline(self) -> bool:
        """Whether the block so far is one link, of several words that are not just a name."""
        if len(self._links) != 1 or len(self._pieces) > _MAX_LABEL:
            return False
        text = self._links[0][1]
        return len(text.split()) >= _HEADLINE_WORDS and not text.istitle() and text == self._text_from(0)

    def _add_edge(self, tag: str, attributes: Attributes, parent: Attributes, is_start: bool) -> None:
        edges, at = self._edges, len(self._pieces)
        if len(edges) >= _MAX_EDGES and edges[-_MAX_EDGES][0] == at:
            edges.pop()
        edges.append((at, tag, attributes, parent, is_start))

    def _touches(self, start: int) -> bool:
        """Whether a word stands at both sides of some edge after the piece `start`."""
        pieces = self._pieces
        for edge in reversed(self._edges):
            if edge[0] <= start:
                break
            if edge[0] < len(pieces) and pieces[edge[0]][:1].isalnum():
                return True
        return False

    def _part_words(self, start: int, *, guess: bool) -> None:
        """Put a space wherever two words touch after the piece `start`. With `guess`, letters count too."""
        pieces, touching = self._pieces, []
        for edge in reversed(self._edges):
            if (at := edge[0]) <= start:
                break
            if at < len(pieces) and pieces[at][:1].isalnum() and pieces[at - 1][-1].isalnum():
                touching.append(edge)
        for at, group in groupby(reversed(touching), itemgetter(0)):
            meeting = pieces[at - 1], pieces[at], [Edge(*edge[1:]) for edge in group]
            if drawn_apart(*meeting) or (guess and read_apart(*meeting)):
                pieces[at - 1] += " "

    def _start_special(self, tag: str, kind: int, attributes: Attributes) -> None:
        hidden = self._hidden
        if not self._hidden_depth:
            if tag in BOXES and self._pieces and self._pieces[-1][-1:].isalpha():
                self._add_edge(tag, attributes, attributes, True)
            if tag == "img":
                return
            if kind == tags.POINTER or tag == "iframe":
                self._note_pointer(tag, attributes)
        hides = kind == tags.HIDDEN or (kind == tags.TEMPLATE and "shadowrootmode" not in attributes)
        if kind == tags.TEMPLATE:
            hidden.templates.append(hides)
        if hides:
            if not self._hidden_depth:
                hidden.at, hidden.attributes = len(self._pieces), attributes
            self._hidden_depth += 1

    def _end_special(self, tag: str, kind: int) -> None:
        hidden = self._hidden
        if self._hidden_depth == 1 and tag == "title" and self.title is None and not hidden.past_head:
            self.title = self._text_from(hidden.at)
        if kind == tags.HIDDEN or hidden.templates.pop():
            self._hidden_depth -= 1
            if not self._hidden_depth:
                del self._pieces[hidden.at :]

    def _note_pointer(self, tag: str, attributes: Attributes) -> None:
        if tag in ("meta", "link"):
            self.declarations.append(attributes)
            if "itemprop" in attributes and attributes["itemprop"] == "name":
                # Microdata: the name is that of the element around it, such as the author.
                around = self._open.attributes.get("itemprop", "")
                self.declarations.append({**attributes, "itemprop": around})
            if "http-equiv" in attributes:
                header, content = attributes["http-equiv"].strip().lower(), attributes.get("content", "")
                if header in ("refresh", "location"):
                    content = content if header == "refresh" else f"0;{content}"
                    self.refreshes.append((content, self._hidden.in_noscript))
        elif tag == "svg":
            self._hidden.past_head = True
        elif tag == "noscript":
            self._hidden.in_noscript = True
        elif tag == "base":
            if self.base is None:
                self.base = attributes.get("href")
        elif tag == "area":
            self.hrefs.append(attributes.get("href", "").strip())
        elif tag in ("frame", "iframe") or (tag != "input" and "pdf" in attributes.get("type", "")):
            self.shows_frame |= not self._hidden.in_noscript
            self.embedded.append((attributes.get("src") or attributes.get("data", "")).strip())


class _Open:
    """An element that has not ended yet."""

    def __init__(self, tag: str, attributes: Attributes, parent: _Open | None) -> None:
        self.tag, self.attributes, self.parent = tag, attributes, parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.blocks_before = self.pieces_before = 0


class _Hidden:
    """The walker's state for the elements whose text is not shown."""

    def __init__(self) -> None:
        # Where the outermost one began among the pieces, and its attributes.
        self.at = 0
        self.attributes: Attributes = {}
        # Whether each open template hides its content.
        self.templates: list[bool] = []
        self.in_noscript = False
        # Once true, a title is a drawing's.
        self.past_head = False
