"""A page's outline as a tree of block ranges, with the measures that the rules share."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate

from wmspider.extract.article.marks import RELATED, marks_of
from wmspider.extract.outline import Outline

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Running text of this weight is a paragraph.
PARAGRAPH = 60

_SENTENCE_ENDS = frozenset(".!?…:;\"'”“’»«)]。！？」।؟")
_FIRST_IDEOGRAPH = "\u2e80"


class Layout:
    """Elements and blocks are known by their indexes. The last element is the root, and its own parent.

    By block: `sizes` in characters, the share that is `linked`, `weights` as running text, and the
    innermost element, in `owners`. By element: `tags`, `starts`, `ends`, `parents` and `marks`.
    """

    def __init__(self, outline: Outline) -> None:
        self.blocks = blocks = outline.blocks
        self.inlines = outline.inlines
        elements = [*outline.elements, ("", {}, 0, len(blocks))]
        self.root = root = len(elements) - 1
        self.tags, self.attributes, self.starts, self.ends = zip(*elements, strict=True)
        self.parents = parents = [root] * len(elements)
        self.owners = owners = [root] * len(blocks)
        waiting: list[int] = []
        for element, (_, _, start, end) in enumerate(elements):
            while waiting and elements[waiting[-1]][2] >= start:
                child = waiting.pop()
                parents[child] = element
                if (gap := elements[child][3]) < end:
                    owners[gap:end] = [element] * (end - gap)
                end = elements[child][2]
            if end > start:
                owners[start:end] = [element] * (end - start)
            waiting.append(element)
        self._marks = [-1] * len(elements)
        self._paths: dict[int, int] = {root: 0}
        self._measure()

    def _measure(self) -> None:
        self.sizes: list[int] = []
        self.linked: list[float] = []
        self.weights: list[float] = []
        for block in self.blocks:
            text, links = block[0], block[1]
            size = len(" ".join(text.split())) if "  " in text or "\t" in text else len(text)
            if text[len(text) // 2] > _FIRST_IDEOGRAPH:
                size *= 2
            if not links:
                linked = 0.0
            elif len(links) == 1:
                linked = len(links[0][1]) / len(text)
            else:
                linked = sum([len(part) + 1 for _, part in links]) / len(text)
            weight = 0.0
            if linked < 0.7 or size * (1 - linked) > 2 * PARAGRAPH:
                weight = size * (1 - linked / 2)
                if text[-1] not in _SENTENCE_ENDS:
                    weight *= 0.1 if size < PARAGRAPH else 0.6
            self.sizes.append(size)
            self.linked.append(linked)
            self.weights.append(weight)
        self._paragraphs = [0, *accumulate([weight >= PARAGRAPH for weight in self.weights])]

    def marks(self, element: int) -> int:
        if (marks := self._marks[element]) < 0:
            marks = marks_of(self.tags[element], self.attributes[element])
            # "Teaser" is also what some sites call an article's own lead, which links to nothing.
            if marks & RELATED and not self._is_linked(element):
                marks ^= RELATED
            self._marks[element] = marks
        return marks

    def _is_linked(self, element: int) -> bool:
        return max(self.linked[self.starts[element] : self.ends[element]]) > 0.5

    def tag_of(self, block: int) -> str:
        return self.tags[self.owners[block]]  # type: ignore[no-any-return]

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
