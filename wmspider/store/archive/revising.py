"""How a page's text changes the article that it belongs to. Pure rules, with no I/O."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from wmspider.store.archive.content import PROSE_ROLES, Content, StoredBlock
from wmspider.text.folding import fold

# A block's text without counters, relative times and the job's `ignore` patterns.
Stable = Callable[[str], str]

MAX_COMMENTS = 10_000
_FEWEST_WORDS = 4
_MOST_SEARCHED = 200_000  # characters in which a block is looked for as a part of another


def with_page(current: Content, page: Content, part: int) -> Content:
    """`current` with `page` as its page number `part`. What a later page repeats is left out."""
    before = [block for block in current.blocks if block.part < part]
    after = [block for block in current.blocks if block.part > part] if page.has_more else []
    said = {block.text for block in before}
    blocks = [
        block._replace(part=part, role="body" if block.role in ("title", "lead") else block.role)
        for block in page.blocks
        if part > 1 and block.text not in said and not (block.role == "title" and current.title in block.text)
    ]
    if part == 1:
        return Content(page.title, [*page.blocks, *after], current.has_more if after else page.has_more)
    return Content(current.title, [*before, *blocks, *after], current.has_more if after else page.has_more)


def with_pages(current: Content, pages: Content, part: int) -> Content:
    """`current` with the pages of another article, the first of them as number `part`."""
    for number, blocks in groupby(pages.blocks, lambda block: block.part):
        current = with_page(current, replace(pages, blocks=list(blocks)), part + number - 1)
    return current


def with_copy(current: Content, copy: Content) -> Content:
    """`current` and the prose that it lacks. A copy may be cut short or older, so it takes nothing away."""
    added = [block for block in _lacking(current, copy) if block.text.count(" ") >= _FEWEST_WORDS - 1]
    if not added:
        return current
    first = [block for block in current.blocks if block.part == 1]
    return replace(current, blocks=[*first, *added, *current.blocks[len(first) :]])


def with_title(current: Content, title: str, *, is_its_own: bool) -> Content:
    """`current` with a title that it lacks as a block, and as its title if it `is_its_own`.

    The old one stays as a block, so that two feeds which disagree do not take turns.
    """
    titles = [current.title, *current.texts("title")]
    if any(fold(title) in fold(each) for each in titles):
        return current
    added = [title] if current.title in ("", *current.texts()) else [title, current.title]
    blocks = [*(StoredBlock(" ".join(text.split()), "title") for text in added), *current.blocks]
    return replace(current, title=title if is_its_own else current.title, blocks=blocks)


def retaining(page: Content, current: Content, texts: Collection[str]) -> Content:
    """`page` with the blocks of `current` that have these `texts`, each after the block that it followed."""
    places = {text: at for at, text in enumerate(page.texts())}
    after: dict[int, list[StoredBlock]] = defaultdict(list)
    place = -1
    for block in current.blocks:
        place = places.get(block.text, place)
        if block.text in texts:
            after[place].append(block)
    blocks = after[-1] + [each for at, block in enumerate(page.blocks) for each in (block, *after[at])]
    return replace(page, title=current.title if current.title in texts else page.title, blocks=blocks)


def shared(one: Content, other: Content) -> float:
    """How much of the shorter one's prose is in the longer, from 0 to 1."""
    (size, shorter), (_, longer) = sorted(
        [(_size(one), one), (_size(other), other)], key=lambda pair: pair[0]
    )
    return 1 - sum(len(block.text) for block in _lacking(longer, shorter)) / size if size else 0


def adds_prose(current: Content, later: Content) -> bool:
    return any(_lacking(current, later))


def is_same(one: Content, other: Content, stable: Stable) -> bool:
    """Whether they differ at most in roles, links and text that changes by itself."""
    if one is other or one.has_more != other.has_more:
        return one is other
    first, second = [one.title, *one.texts()], [other.title, *other.texts()]
    common = set(first) & set(second)

    def essence(texts: list[str]) -> Iterator[str]:
        return filter(None, (text if text in common else stable(text) for text in texts))

    return all(a == b for a, b in zip_longest(essence(first), essence(second)))


def new_comments(known: Sequence[str], found: Sequence[str], stable: Stable) -> list[str]:
    """The comments that are not known, even with another age or count of likes."""
    old, current = set(known), dict.fromkeys(found)
    unknown = [text for text in current if text not in old]
    if not known or not unknown:
        return unknown
    gone = {stable(text) for text in old.difference(current)} | {""}
    return [text for text in unknown if (essence := stable(text)) not in gone and essence not in old]


def _size(content: Content) -> int:
    return sum(map(len, content.texts(*PROSE_ROLES)))


def _lacking(content: Content, other: Content) -> Iterator[StoredBlock]:
    """The prose of `other` that is not in `content`, even as a part of a block or in the other script."""
    texts = content.texts()
    known = set(texts)
    blocks = [block for block in other.blocks if block.role in PROSE_ROLES and block.text not in known]
    if not blocks or len(whole := " ".join(texts)) > _MOST_SEARCHED:
        return iter(blocks)
    if content.title != other.title and fold(content.title) == fold(other.title):
        whole = fold(whole)
        return (block for block in blocks if fold(block.text) not in whole)
    return (block for block in blocks if block.text.rstrip(" .…[]()") not in whole)
