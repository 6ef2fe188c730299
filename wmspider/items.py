"""The values that travel from a page to the store."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mention:
    """A match in its sentence.

    `url` is where an alert points: the page, or the target of a headline or feed entry, whose
    title is then in `title`. `block` is the trimmed text that the keys were made from, and `span`
    is the match's half-open range in the folded sentence.
    """

    left: str
    match: str
    right: str
    sentence: str
    output: str | None
    url: str
    title: str | None
    block: str
    text_key: bytes
    page_key: bytes
    span: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Copy:
    """A page's bytes as they were served."""

    body: bytes
    media_type: str
    extension: str
    encoding: str | None = None
