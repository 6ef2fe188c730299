"""Which blocks are the article's text.

The paragraphs of an article come from one template, so they share a path from the root. The heaviest such
group near the title marks the article's container. Marks on the elements around that group say nothing:
pages wrap articles in forms, "sidebar layouts" and paywalls.
"""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

from wmspider.extract.article import marks
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout

# What is left of the weight of text that is marked as something else, or that comes before the title.
_MARKED: Final = 0.15
_BEFORE_TITLE: Final = 0.25
# A group counts half when this much running text lies between the title and it.
_DISTANCE: Final = 1500
_MIN_WEIGHT: Final = 20
# Text after the container is the article's if it adds this share.
_GOES_ON: Final = 0.25
_MAX_GROUPS: Final = 20
_PARTS: Final = frozenset({"blockquote", "ul", "ol", "dl", "p", "span", "em", "i", "b", "strong"})


@dataclass(frozen=True, slots=True)
class Body:
    """`core` holds the blocks of the main group, `container` is the element around them, and `span` the
    range in which the lead and the rest of the text lie. Marks on `trusted` elements are void.
    `closing_box` is the range of a fact box that ends the text, or empty."""

    core: list[int]
    container: int
    span: range
    trusted: frozenset[int]
    closing_box: range


class Context:
    """The marks of an element and its ancestors, less those of the `trusted` elements and of their like."""

    def __init__(self, layout: Layout, trusted: frozenset[int]) -> None:
        self._layout = layout
        self._void = {layout.path(element): layout.marks(element) for element in trusted}
        self._known = {layout.root: 0}

    def of(self, element: int) -> int:
        if (found := self._known.get(element)) is None:
            layout = self._layout
            if own := layout.marks(element):
                own &= ~self._void.get(layout.path(element), 0)
            found = self._known[element] = own | self.of(layout.parents[element])
        return found


def find_body(layout: Layout, title: int | None, weights: list[float]) -> Body | None:
    """`weights` are the layout's, less those of teasers and comments."""
    around_title = frozenset(() if title is None else layout.lineage(layout.owners[title]))
    context = Context(layout, around_title)
    least = _MIN_WEIGHT if max(weights, default=0) >= PARAGRAPH else 0
    groups: dict[int, list[int]] = defaultdict(list)
    for at, weight in enumerate(weights):
        if weight > least and at != title and layout.tag_of(at) not in HEADINGS:
            groups[layout.path(layout.owners[at])].append(at)
    headlines = [layout.starts[element] for element in layout.main_headings]
    for group in groups.values():
        _discount_repeats(layout, group, weights)
    candidates = [part for group in groups.values() for part in _by_article(layout, group, headlines)]
    core, best = None, -1.0
    # A score is at most the group's weight, so the marks of light groups are never looked at.
    for weight, group in sorted(
        ((sum([weights[at] for at in group]), group) for group in candidates), reverse=True
    )[:_MAX_GROUPS]:
        if weight <= best:
            break
        passed = 0 if title is None else _unmarked(layout, context, weights, range(title + 1, group[0]))
        if (score := _score(layout, context, group, title, weights) / (1 + passed / _DISTANCE)) > best:
            core, best = group, score
    if core is None:
        return None
    trusted = around_title.union(layout.lineage(layout.owners[max(core, key=weights.__getitem__)]))
    container = layout.around(core[0], core[-1])
    if len(layout.span(container)) == 1:
        container = layout.parents[container]
    container = _widened(layout, Context(layout, trusted), container, title, weights)
    start = layout.starts[container]
    if title is not None and title < core[0]:
        start = title + 1
    box = _closing_box(layout, core[-1], container, title, weights)
    return Body(core, container, range(start, max(_end(layout, container, weights), box.stop)), trusted, box)


def _closing_box(layout: Layout, last: int, container: int, title: int | None, weights: list[float]) -> range:
    """A heading and paragraphs with no link, right after the text and in its container or its `article`."""
    start = last + 1
    if title is None or start + 1 >= len(weights) or layout.tag_of(start) not in HEADINGS:
        return range(0)
    box = layout.around(start, start + 1)
    span, parent = layout.span(box), layout.parents[box]
    if parent == container:
        is_own = title not in layout.span(parent) or layout.tags[parent] == "article"
    else:
        whole = layout.around(title, last)
        is_own = layout.tags[whole] == "article" and start in layout.span(whole) and not layout.marks(box)
    is_text = any(weights[at] >= PARAGRAPH for at in span) and not any(layout.linked[at] for at in span)
    return span if span.start == start and is_own and is_text else range(0)


def _end(layout: Layout, container: int, weights: list[float]) -> int:
    """A quotation or a list may be most of an article, and the paragraphs beside it are the rest."""
    end, parent = layout.ends[container], layout.parents[container]
    if layout.tags[container] in _PARTS:
        for at in range(end, layout.ends[parent]):
            owner = layout.owners[at]
            is_beside = owner == parent or (layout.parents[owner] == parent and layout.tags[owner] == "p")
            if is_beside and weights[at] >= PARAGRAPH:
                end = at + 1
    return end


def _discount_repeats(layout: Layout, group: list[int], weights: list[float]) -> None:
    """A line that stands under every picture or post counts once."""
    seen: set[str] = set()
    for at in group:
        if (text := layout.blocks[at].text) in seen:
            weights[at] = 0
        seen.add(text)


def _by_article(layout: Layout, group: list[int], headlines: Sequence[int]) -> list[list[int]]:
    """A page that loads further articles below the first has one template for all, and an `h1` over each."""
    parts = [[group[0]]]
    for previous, at in pairwise(group):
        is_apart = layout.parents[layout.owners[at]] != layout.parents[layout.owners[previous]]
        if is_apart and bisect(headlines, previous) != bisect(headlines, at):
            parts.append([])
        parts[-1].append(at)
    return parts


def _score(
    layout: Layout, context: Context, group: list[int], title: int | None, weights: list[float]
) -> float:
    score = 0.0
    marked: dict[int, float] = defaultdict(float)
    for at in group:
        weight = weights[at] * (_BEFORE_TITLE if title is not None and at < title else 1)
        owner = layout.owners[at]
        if context.of(owner) & marks.NOT_BODY:
            # Many comments must not outweigh a short article, so only the longest one counts.
            marked[layout.parents[owner]] += weight * _MARKED
        else:
            score += weight
    return score + max(marked.values(), default=0)


def _unmarked(layout: Layout, context: Context, weights: list[float], span: range) -> float:
    """The weight of the paragraphs in `span` that nothing marks as something else."""
    paragraphs = (at for at in span if weights[at] >= PARAGRAPH)
    return sum(weights[at] for at in paragraphs if not context.of(layout.owners[at]) & marks.NOT_BODY)


def _widened(
    layout: Layout, context: Context, container: int, title: int | None, weights: list[float]
) -> int:
    """The container, or an ancestor in which the text goes on in other markup."""
    own = _unmarked(layout, context, weights, layout.span(container))
    inner, more = container, 0.0
    for element in layout.lineage(layout.parents[container]):
        if layout.tags[inner] == "article" and (title is None or title in layout.span(inner)):
            break
        more += _unmarked(layout, context, weights, range(layout.ends[inner], layout.ends[element]))
        if title is None:
            more += _unmarked(layout, context, weights, range(layout.starts[element], layout.starts[inner]))
        if more > _GOES_ON * own:
            container, own, more = element, own + more, 0.0
        if title is not None and title in layout.span(element):
            break
        inner = element
    return container
