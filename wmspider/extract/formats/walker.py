"""Parser events to blocks, links and the page's outline: the hot loop of a crawl.

A parser target builds no tree, so it keeps text after `</html>` and at any depth. Text goes straight
into a list, without a Python call; only tags cost one.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Final

from wmspider.extract.block import LINE_BREAK, Block
from wmspider.extract.formats.spacing import BOXES, TIMES, Edge, drawn_apart, read_apart
from wmspider.extract.outline import Attributes, Inline

# libxml2 ignores `</template>` while a cell or a `div` is open inside it; this tag is put before it.
TEMPLATE_END = "wmspider-template-end"

# Kinds of elements. `Final` lets the compiler put the values in their place.
_BLOCK: Final = 0
_LINK: Final = 1
_LABEL: Final = 2
_TIME: Final = 3
_INLINE: Final = 4
_BREAK: Final = 5
_HIDDEN: Final = 6
_POINTER: Final = 7
_TEMPLATE: Final = 8
_OTHER: Final = 9
_TAGS = {
    _INLINE: "abbr big code data del dfn ins kbd mark nobr s strike sub tspan tt u " + " ".join(BOXES),
    _BLOCK: """address article aside blockquote body button caption center dd details dialog dir div dl dt
        fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main
        marquee menu nav ol optgroup option p plaintext pre search section select summary table tbody td text
        textarea tfoot th thead tr ul xmp""",
    _LINK: "a",
    _LABEL: "span small em i b strong sup label font cite",
    _TIME: " ".join(TIMES),
    _BREAK: "br",
    _HIDDEN: "script style title desc metadata iframe noframes noembed datalist rt rp annotation",
    _POINTER: "base meta link frame area embed object svg img input noscript",
    _TEMPLATE: f"template {TEMPLATE_END}",
}
_KINDS: Final = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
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

_NO_ATTRIBUTES: Final[Attributes] = {}
_new_block: Final[Callable[[type[Block], object], Block]] = tuple.__new__  # type: ignore[assignment]


class Walker:
    """A target for lxml's HTML parser. Once closed, it holds the page's blocks, links, title and outline.

    `refreshes` holds the content of each meta refresh, and whether it is meant only for readers without
    scripts. `linked_data` holds the text of JSON-LD, and `scripts` that of every other script.
    """

    def __init__(self) -> None:
        # The text of the open block. A parser keeps `data`, so the list is never replaced.
        self._pieces: list[str] = []
        self.data = self._pieces.append
        self.forget()

    def forget(self) -> None:
        """Be ready for another page. A copy of the walker still holds the last one."""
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
        self.scripts: list[str] = []
        self.linked_data: list[str] = []
        self.shows_frame = False

        # The open block. Each `_at` is an index into its pieces, or -1.
        self._pieces.clear()
        self._links: list[tuple[str, str]] = []
        self._times: list[str] = []
        self._labels: list[str] = []
        self._edges: list[tuple[int, str, Attributes, Attributes, bool]] = []
        self._href = ""
        self._link_at = self._label_at = self._break_at = -1

        self._open = _Open("", {}, _OTHER, None)  # the innermost element
        # Open elements below this depth began before the open block did.
        self._flushed_depth = 1
        self._hidden = _Hidden()
        self._hidden_depth = 0

    def start(self, tag: str, given: object) -> None:
        attributes = given if isinstance(given, dict) else _NO_ATTRIBUTES  # lxml's empty mapping is no dict
        kind = _KINDS.get(tag, _OTHER)
        if kind == _OTHER and "-" in tag:
            kind = _INLINE
        pieces = self._pieces
        if kind == _BLOCK:
            if pieces:
                self.flush()
            self._enter(tag, attributes, kind)
            if tag == "body" and "onload" in attributes:
                self.scripts.append(attributes["onload"])
        elif kind < _BREAK:
            at = len(pieces)
            if not self._hidden_depth:
                if at and pieces[-1][-1:].isalnum():
                    self._add_edge(tag, attributes, self._open.attributes, True)
                if kind == _LINK and "href" in attributes:
                    self._href = href = attributes["href"].strip()
                    self.hrefs.append(href)
                    self._link_at = at
            self._enter(tag, attributes, kind)
        elif kind == _BREAK:
            if not self._hidden_depth:
                self._line_break()
        elif kind != _OTHER:
            self._start_special(tag, kind, attributes)

    def end(self, tag: str) -> None:
        kind = self._open.kind if tag == self._open.tag else _KINDS.get(tag, _OTHER)
        if kind == _BLOCK:
            if self._pieces:
                self.flush()
            self._leave()
        elif kind < _BREAK:
            self._end_inline(kind)
        elif kind in (_HIDDEN, _TEMPLATE):
            self._end_special(tag, kind)
        elif tag == "noscript":
            self._hidden.in_noscript = False

    def close(self) -> None:
        if self._hidden_depth:
            self._hidden_depth = 0
            del self._pieces[self._hidden.at :]
        self.flush()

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

    def _enter(self, tag: str, attributes: Attributes, kind: int) -> None:
        self._open = element = _Open(tag, attributes, kind, self._open)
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
        if kind == _LINK:
            at, self._link_at = self._link_at, -1
        elif (
            was_split
            or element.depth > _DEEPEST_LABEL
            or len(pieces) - at > (_MAX_TIME if kind == _TIME else _MAX_PIECES)
        ):
            at = -1
        if 0 <= at < len(pieces):
            if self._edges and at < self._edges[-1][0] and self._touches(at):
                self._part_words(at, guess=False)
            if text := "".join(pieces[at:]).strip():
                if element.depth < _MAX_DEPTH and len(text) <= _MAX_INLINE:
                    self.inlines.append((tag, attributes, len(self.blocks), text))
                if kind == _LINK:
                    self._links.append((self._href, text))
                elif kind != _INLINE:
                    self._end_label(kind, tag, text, at)
        elif kind == _TIME:
            self.inlines.append((tag, attributes, len(self.blocks), ""))
        if pieces and pieces[-1][-1:].isalnum():
            self._add_edge(tag, attributes, self._open.attributes, False)

    def _end_label(self, kind: int, tag: str, text: str, at: int) -> None:
        """Labels never overlap. Of nested ones the inner stays, unless the outer adds just its name."""
        if kind == _TIME:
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
        if tag == TEMPLATE_END:
            if hidden.templates and hidden.templates[-1]:
                hidden.templates[-1] = False
                self._show()
            return
        if not self._hidden_depth:
            if tag in BOXES and self._pieces and self._pieces[-1][-1:].isalpha():
                self._add_edge(tag, attributes, attributes, True)
            if tag == "img":
                return
            if kind == _POINTER or tag == "iframe":
                self._note_pointer(tag, attributes)
        hides = kind == _HIDDEN or (kind == _TEMPLATE and "shadowrootmode" not in attributes)
        if kind == _TEMPLATE:
            hidden.templates.append(hides)
        if hides:
            if not self._hidden_depth:
                hidden.at, hidden.attributes = len(self._pieces), attributes
            self._hidden_depth += 1

    def _end_special(self, tag: str, kind: int) -> None:
        hidden = self._hidden
        if self._hidden_depth == 1:
            if tag == "script":
                self._note_script(hidden.attributes, self._pieces[hidden.at :])
            elif tag == "title" and self.title is None and not hidden.past_head:
                self.title = self._text_from(hidden.at)
        if kind == _HIDDEN or (tag == "template" and hidden.templates and hidden.templates.pop()):
            self._show()

    def _show(self) -> None:
        self._hidden_depth -= 1
        if not self._hidden_depth:
            del self._pieces[self._hidden.at :]

    def _note_script(self, attributes: Attributes, pieces: list[str]) -> None:
        if "type" in attributes and "ld+json" in attributes["type"].lower():
            self.linked_data.append("".join(pieces))
        else:
            self.scripts.append("".join(pieces))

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

    def __init__(self, tag: str, attributes: Attributes, kind: int, parent: _Open | None) -> None:
        self.tag, self.attributes, self.kind, self.parent = tag, attributes, kind, parent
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
