"""An article's title, and the block that shows it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from wmspider.extract.article import marks
from wmspider.extract.article.layout import HEADINGS, Layout

_SEPARATOR = re.compile(r" (?:[-–—|•·»«>/]|::) | ?[|｜] ?")
_WORD = re.compile(r"\w+")
_MAX_TITLE = 400
_SECTION_NAME = 30
_MAX_HEADINGS = 100
# The highest score of a block that is no `h1`.
_BEST_BUT_H1 = 1.5


def title_block(layout: Layout, declared: Sequence[str], sites: Sequence[str]) -> int | None:
    """The block that best agrees with a declared title, else the heading over the text."""
    site_words = [_words(site) for site in sites]
    wanted = [words for title in set(declared) if (words := _words(bare_title(title, sites)))]
    mains = map(layout.span, layout.main_headings[:_MAX_HEADINGS])
    scores = {
        at: _score(layout, at, wanted, site_words)
        for span in mains
        for at in span[:3]
        if layout.sizes[at] <= _MAX_TITLE
    }
    if declared and max(scores.values(), default=0) < _BEST_BUT_H1:
        joined, shortest = "\n".join(declared).casefold(), min(map(len, declared)) / 3
        for at, size in enumerate(layout.sizes):
            if shortest < size <= _MAX_TITLE and _ending(layout.blocks[at].text) in joined:
                scores[at] = _score(layout, at, wanted, site_words)
    best = max(sorted(scores), key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] > 0 else None


def _score(layout: Layout, at: int, wanted: list[set[str]], site_words: list[set[str]]) -> float:
    words, tag = _words(layout.blocks[at].text), layout.tag_of(at)
    tag = "h1" if layout.tags[layout.parents[layout.owners[at]]] == "h1" else tag
    if not words or words in site_words:
        return 0
    agreement = max((len(words & other) / max(len(words), len(other)) for other in wanted), default=0)
    if tag != "h1" and agreement < 0.6:
        return 0
    has_text = layout.paragraphs(at + 1, min(at + 25, len(layout.blocks))) > 0
    rank = 0.7 if tag == "h1" else 0.2 if tag in HEADINGS else 0
    return agreement + rank + 0.3 * has_text - 0.3 * layout.linked[at] - 0.4 * (len(words) < 3)


def _ending(text: str) -> str:
    """Blogs put a no-break space before a heading's last word."""
    return text[-12:].replace("\xa0", " ").casefold()


def heading_over(layout: Layout, first: int) -> int | None:
    """The nearest heading above the text's first block, for a page whose titles name only the site."""
    for at in range(first - 1, max(first - 8, -1), -1):
        is_title = layout.tag_of(at) in HEADINGS or layout.marks(layout.owners[at]) & marks.TITLE
        if is_title and not layout.linked[at] and layout.sizes[at] <= _MAX_TITLE:
            return at
    return None


def best_title(shown: str, declared: Sequence[str], sites: Sequence[str]) -> str:
    """The title as the page shows it, less a kicker or label that some declared title lacks."""
    bare = bare_title(declared[0], sites)[:_MAX_TITLE] if declared else ""
    if not shown or (
        len(declared) > 1
        and len(bare) > _SECTION_NAME
        and _words(shown).isdisjoint(_words(" ".join(declared)))
    ):
        return bare
    forms = [next((form for form in _forms(title, sites) if form in shown), "") for title in declared]
    return min(
        (form for form in forms if shown.endswith(form) and 2 * len(form) > len(shown)),
        key=len,
        default=shown,
    )


def bare_title(title: str, sites: Sequence[str]) -> str:
    """The title without the name of the site or section at either end."""
    *_, bare = _forms(title, sites)
    return bare


def _forms(title: str, sites: Sequence[str]) -> Iterator[str]:
    """The title, and what is left of it as each name is cut off."""
    yield title
    while cuts := list(_SEPARATOR.finditer(title)):
        head, tail = title[: cuts[0].start()], title[cuts[-1].end() :]
        is_dash = cuts[0][0].strip() in "-–—"
        if tail in sites or (len(tail) < min(_SECTION_NAME, cuts[-1].start()) and tail.count(" ") < 3):
            title = title[: cuts[-1].start()]
        elif head in sites or (not is_dash and len(head) < min(_SECTION_NAME, len(title) / 3)):
            title = title[cuts[0].end() :]
        else:
            break
        yield title


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.replace("\xad", "").casefold()))
