"""Which blocks are the article's text.

The paragraphs of an article come from one template, so they share a path from the root. The heaviest such
group near the title marks the article's container. Marks on the elements around that group say nothing:
pages wrap articles in forms, "sidebar layouts" and paywalls.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from wmspider.extract.article import marks
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout

# What is left of the weight of text that is marked as something else, or that comes before the title.
_MARKED, _BEFORE_TITLE = 0.15, 0.25
# A group counts half when this much running text lies between the title and it.
_DISTANCE = 1500
_MIN_WEIGHT = 20


@dataclass(frozen=True, slots=True)
class Body:
    """`core` holds the blocks of the main group, `container` is the element around them, and `span` the
    range in which the lead and the rest of the text lie. Marks on `trusted` elements are void."""

    core: Sequence[int]
    container: int
    span: range
    trusted: frozenset[int]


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


def find_body(layout: Layout, title: int | None, weights: Sequence[float]) -> Body | None:
    """`weights` are the layout's, less those of teasers and comments."""
    around_title = frozenset(() if title is None else layout.lineage(layout.owners[title]))
    context = Context(layout, around_title)
    least = _MIN_WEIGHT if max(weights, default=0) >= PARAGRAPH else 0
    groups: dict[int, list[int]] = defaultdict(list)
    passed: dict[int, float] = {}
    distance = 0.0
    for at, weight in enumerate(weights):
        if weight > least and at != title and layout.tag_of(at) not in HEADINGS:
            owner = layout.owners[at]
            groups[layout.path(owner)].append(at)
            passed[at] = distance
            if title is not None and at > title and not context.of(owner) & marks.NOT_BODY:
                distance += weight
    if not groups:
        return None
    candidates = [part for group in groups.values() for part in _by_article(layout, group)]
    core = max(
        candidates,
        key=lambda group: _score(layout, context, group, title, weights) / (1 + passed[group[0]] / _DISTANCE),
    )
    trusted = around_title.union(layout.lineage(layout.owners[max(core, key=weights.__getitem__)]))
    container = layout.around(core[0], core[-1])
    if len(layout.span(container)) == 1:
        container = layout.parents[container]
    container = _widened(layout, Context(layout, trusted), container, title, weights)
    start = layout.starts[container]
    if title is not None and title < core[0]:
        start = title + 1
    return Body(core, container, range(start, layout.ends[container]), trusted)


def _by_article(layout: Layout, group: list[int]) -> list[list[int]]:
    """A page that loads further articles below the first has one template for all, and an `h1` over each."""
    parts = [[group[0]]]
    for previous, at in pairwise(group):
        is_apart = layout.parents[layout.owners[at]] != layout.parents[layout.owners[previous]]
        if is_apart and any(layout.tag_of(between) == "h1" for between in range(previous + 1, at)):
            parts.append([])
        parts[-1].append(at)
    return parts


def _score(
    layout: Layout, context: Context, group: list[int], title: int | None, weights: Sequence[float]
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


def _widened(
    layout: Layout, context: Context, container: int, title: int | None, weights: Sequence[float]
) -> int:
    """The container, or an ancestor in which the text goes on in other markup."""

    def text_in(start: int, end: int) -> float:
        return sum(
            weights[at]
            for at in range(start, end)
            if weights[at] >= PARAGRAPH and not context.of(layout.owners[at]) & marks.NOT_BODY
        )

    own = text_in(layout.starts[container], layout.ends[container])
    for element in layout.lineage(layout.parents[container]):
        if layout.tags[container] == "article" and (title is None or title in layout.span(container)):
            break
        more = text_in(layout.ends[container], layout.ends[element])
        if title is None:
            more += text_in(layout.starts[element], layout.starts[container])
        if more > 0.25 * own:
            container, own = element, own + more
        if title is not None and title in layout.span(element):
            break
    return container
