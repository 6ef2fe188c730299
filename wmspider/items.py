"""The values that travel from a page to the store. The item for a page with text is `run.page.PageItem`."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Key(NamedTuple):
    """A hash of a sentence with its page or with its block, and the match's range in that sentence."""

    value: bytes
    span: tuple[int, int]
    is_of_page: bool


@dataclass(frozen=True, slots=True)
class Mention:
    """A match in its sentence.

    `url` is where an alert points: the page, or the target of a headline or feed entry, whose
    title is then in `title`. `block` is the trimmed text that the keys were made from, and `span`
    is the match's half-open range in the folded sentence. `aliases` are its keys in other spellings.
    `is_cut` says that the sentence is an excerpt's last, and goes on in the article. The store adds
    `outlet`, `published` and `authors`, which are those of the article at `url`.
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
    aliases: tuple[Key, ...] = ()
    is_cut: bool = False
    role: str | None = None
    outlet: str | None = None
    published: str | None = None
    authors: tuple[str, ...] = ()

    def all_keys(self) -> list[Key]:
        return [Key(self.page_key, self.span, True), Key(self.text_key, self.span, False), *self.aliases]


@dataclass(frozen=True, slots=True)
class Copy:
    """A page's bytes as they were served."""

    body: bytes
    media_type: str
    extension: str
    encoding: str | None = None


@dataclass(frozen=True, slots=True)
class NotModifiedItem:
    """The server says that the page is as it was stored."""

    url: str


class Fault(StrEnum):
    """Why a page's text was not searched, or may not be the page's own. The values are public."""

    NOT_REACHED = "not-reached"
    # The page failed, and is tried again.
    ERROR = "error"
    GONE = "gone"
    REFUSED = "refused"
    WALL = "wall"
    DAMAGED = "damaged"
    # It is left out.
    ROBOTS = "robots"
    OUT_OF_SCOPE = "out-of-scope"
    NOT_TEXT = "not-text"
    IGNORED = "ignored"
    # It was read.
    SHELL = "needs-render"
    UNSELECTED = "selector"
    NO_TEXT = "no-text"
    DOUBTFUL = "doubtful"


@dataclass(frozen=True, slots=True)
class RedirectItem:
    """The URL leads to `target`, where its chain of redirects ended. `inside`: from a private address."""

    url: str
    target: str
    inside: bool = False
    fault: Fault | None = None
    cause: str = ""


@dataclass(frozen=True, slots=True)
class FailureItem:
    """A page that was not read. `cause` is for people.

    One that `is_final` is remembered like a page. One that `is_echo` only redirects to the page that failed.
    """

    url: str
    fault: Fault
    cause: str
    is_seed: bool = False
    is_final: bool = False
    is_echo: bool = False
