"""What is understood of a page, cut to what the workbench shows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from wmspider.extract.article import Article, Role
from wmspider.text.normalize import normalize_text

MOST_BLOCKS, LONGEST_BLOCK = 2000, 2000
_OUTSIDE = (Role.TEASER, Role.FURNITURE)


class Line(NamedTuple):
    role: Role
    text: str
    target: str | None


@dataclass(frozen=True, slots=True)
class Understanding:
    """`article` is without its blocks. Each of `runs` is lines that are all outside the article, or none."""

    article: Article
    runs: list[tuple[bool, list[Line]]]
    is_cut: bool


def understanding(article: Article) -> Understanding:
    lines = [
        Line(article.roles[at], text, article.targets.get(at))
        for at, block in enumerate(article.blocks[:MOST_BLOCKS])
        if (text := normalize_text(block.text[:LONGEST_BLOCK]))
    ]
    runs = [(is_outside, list(run)) for is_outside, run in groupby(lines, lambda line: line.role in _OUTSIDE)]
    bare = replace(article, blocks=(), roles=(), targets={})
    return Understanding(bare, runs, len(article.blocks) > MOST_BLOCKS)
