"""A page's outline as a tree of block ranges, with the measures that the rules share."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import Final

from wmspider.extract.article.marks import BYLINE, FURNITURE, RELATED, marks_of
from wmspider.extract.outline import Inline, Outline

HEADINGS: Final = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Running text of this weight is a paragraph.
PARAGRAPH: Final = 60

_SENTENCE_ENDS: Final = frozenset(".!?…:;\"'”“’»«)]。！？」।؟")
_NO_PAGE: Final = ("#", "javascript:", "mailto:", "tel:", "whatsapp:", "viber:")
_FIRST_IDEOGRAPH: Final = 0x2E80


def is_page(href: str) -> bool:
    return bool(href) and not href.startswith(_NO_PAGE)


class Layout:
    """Elements and blocks are known by their indexes. The last element is the root, and its own parent.

    By block: `sizes` in characters, the share that is `linked`, `weights` as running text, and the
    innermost element, in `owners`. By element: `tags`, `attributes`, `starts`, `ends` and `parents`.
    """

    def __init__(self, outline: Outline) -> None:
        self.blocks = outline.blocks
        self.inlines = outline.inlines
        self.tags = [*outline.tags, ""]
        self.attributes = [*outline.attributes, {}]
        self.starts = [*outline.starts, 0]
        self.ends = [*outline.ends, len(self.blocks)]
        self.root = len(self.tags) - 1
        self._marks = [-1] * len(self.tags)
        self._paths: dict[int, int] = {self.root: 0}
        self.main_headings = [element for element, tag in enumerate(self.tags) if tag == "h1"]
        self._nest()
        self._measure()

    def _nest(self) -> None:
        """Read backwards, elements come from the outside in, and each before those to its left."""
        starts, ends, parent = self.starts, self.ends, self.root
        self.parents = parents = [parent] * (parent + 1)
        self.owners = owners = [parent] * len(self.blocks)
        for element in range(parent - 1, -1, -1):
            start, end = starts[element], ends[element]
            while starts[parent] >= end:
                parent = parents[parent]
            parents[element] = parent
            parent = element
            if end - start == 1:
                owners[start] = element
            else:
                owners[start:end] = [element] * (end - start)

    def _measure(self) -> None:
        count = len(self.blocks)
        self.sizes = sizes = [len(block[0]) for block in self.blocks]
        self.linked = linked = [0.0] * count
        self.weights = weights = [0.0] * count
        for at, block in enumerate(self.blocks):
            text, links, size, share = block[0], block[1], sizes[at], 0.0
            if links:
                length = len(links[0][1]) if len(links) == 1 else sum([len(part) + 1 for _, part in links])
                linked[at] = share = length / size
            if "  " in text or "\t" in text:
                sizes[at] = size = len(" ".join(text.split()))
            if ord(text[len(text) // 2]) > _FIRST_IDEOGRAPH:
                sizes[at] = size = 2 * size
            if share < 0.7 or size * (1 - share) > 2 * PARAGRAPH:
                is_sentence = text[-1] in _SENTENCE_ENDS
                weights[at] = (
                    size * (1 - share / 2) * (1 if is_sentence else 0.1 if size < PARAGRAPH else 0.6)
                )
        self._paragraphs = [0, *accumulate([weight >= PARAGRAPH for weight in weights])]

    def marks(self, element: int) -> int:
        if (marks := self._marks[element]) < 0:
            marks = marks_of(self.tags[element], self.attributes[element])
            # "Teaser" is also what some sites call an article's own lead, and "read more" its folded text.
            if marks & RELATED and not self._is_linked(element):
                marks ^= RELATED
            # A quotation's footer or author is the one who said it.
            if marks and self.tags[self.parents[element]] == "blockquote":
                marks &= ~(BYLINE | FURNITURE) if self.tags[element] == "footer" else ~BYLINE
            self._marks[element] = marks
        return marks

    def _is_linked(self, element: int) -> bool:
        """Whether some block in it is mostly a link to a page."""
        for at in self.span(element):
            if self.linked[at] > 0.5 and any(is_page(href) for href, _ in self.blocks[at].links):
                return True
        return False

    def tag_of(self, block: int) -> str:
        return self.tags[self.owners[block]]

    def span(self, element: int) -> range:
        return range(self.starts[element], self.ends[element])

    def paragraphs(self, start: int, end: int) -> int:
        """How many of the blocks in a range are paragraphs of running text."""
        return self._paragraphs[end] - self._paragraphs[start]

    def lineage(self, element: int) -> Iterator[int]:
        """The element and its ancestors, from the inside out, without the root."""
        while element != self.root:
            yield element
            element = self.parents[element]

    def descendants(self, element: int) -> range:
        return range(bisect_left(self.ends, self.starts[element] + 1), element)

    def children(self, element: int) -> list[int]:
        return [other for other in self.descendants(element) if self.parents[other] == element]

    def inlines_in(self, span: range) -> Sequence[Inline]:
        start, end = (bisect_left(self.inlines, at, key=itemgetter(2)) for at in (span.start, span.stop))
        return self.inlines[start:end]

    def around(self, first: int, last: int) -> int:
        """The innermost element that holds two blocks."""
        element = self.owners[first]
        while self.starts[element] > last or self.ends[element] <= last:
            element = self.parents[element]
        return element

    def path(self, element: int) -> int:
        """A number that elements share if the same template made them: the same tags and first classes."""
        if (path := self._paths.get(element)) is None:
            tag, attributes = self.tags[element], self.attributes[element]
            name = attributes["class"].strip().partition(" ")[0] if "class" in attributes else ""
            path = hash((self.path(self.parents[element]), tag, "" if tag == "p" else name))
            self._paths[element] = path
        return path
