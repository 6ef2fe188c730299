"""Who wrote an article and when, as its text and microdata say near the title or under the last paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from wmspider.extract.article import marks
from wmspider.extract.article.dates import read_date
from wmspider.extract.article.layout import Layout
from wmspider.extract.article.names import BETWEEN, LABEL, WEEKDAY, names
from wmspider.extract.article.phrases import serbian
from wmspider.extract.block import LINE_BREAK
from wmspider.extract.outline import Attributes, Inline

_CHANGED = re.compile(
    serbian("ažurira|izmen|izmjen|dopunjen") + "|updat|modif|aktualisiert|actualiza|mis à jour", re.I
)
_CREATED = re.compile(serbian("objavljen|kreiran|postavljen") + "|published|posted|created", re.I)
# The day on which a forum's member joined.
_JOINED = re.compile(
    serbian("pridruži|registrovan|učlanjen|član od|datum registracije") + "|join(?:ed| date)|registered",
    re.I,
)
# A date after one of these words is a part of a sentence, or a deadline.
_IN_SENTENCE = re.compile(
    rf"\b(?:{serbian('je|su|do|od|za|će')}|is|was|until|from|since|of|bis|seit) \d"
    rf"|\b(?i:{serbian('rok(?::| za )')}|deadline)\D*\d"
)
_PUBLISHED = re.compile("data-(?!.*(?:modif|updat))(?:pub|date|time|created)")
_AUTHORS_PAGE = re.compile(r"/(?:author|autor|(?:authors|autori|kolumnisti?|novinari?)(?=/\w))/")
_SIGNATURE = re.compile(r"(?:[^\W\d]{1,2}\. ?){1,2}[^\W\d]{3,}(?:-\w+)?|[^\W\d]{1,2}\. ?[^\W\d]{1,2}\.")
# With no label, only the surname tells a person from a town or a section.
_NAME_AND_DATE = re.compile(r"(\w+ [\w-]+(?:ić|ић))\W*\d")
_FIGURES = re.compile(r"\d\d")
_WORD = re.compile(r"[^\W\d]{3,}")
_MAX_LABEL = 20
_MAX_DATE_WORDS = 2  # a month, and a weekday or a town
_MAX_LINE, _MAX_SMALL_WORDS = 160, 4


def is_byline(text: str) -> bool:
    """Whether a line does no more than name the author or the date."""
    if len(text) > _MAX_LINE or _is_sentence(text):
        return False
    label = LABEL.match(text)
    return bool((label and (":" in label[0] or text[label.end() :].istitle())) or _is_date_line(text))


def is_dated_entry(text: str) -> bool:
    """Whether a line with a date also names something, and is not labelled as the article's own."""
    if len(text) > _MAX_LINE or not _is_date_line(text):
        return False
    is_labelled = LABEL.search(text) or _CHANGED.search(text) or _CREATED.search(text)
    return not is_labelled and len(_WORD.findall(text)) > _MAX_DATE_WORDS


def is_todays_date(text: str) -> bool:
    """Whether a line may be the day's date that a site shows above every page."""
    return bool(WEEKDAY.match(text)) and ":" not in text


def _is_date_line(text: str) -> bool:
    return bool(_FIGURES.search(text)) and len(text.split()) < 9 and bool(read_date(text))


def _is_sentence(text: str) -> bool:
    small = sum(word.isalpha() and word.islower() for word in text.split())
    return small > _MAX_SMALL_WORDS or bool(_IN_SENTENCE.search(text))


class Bylines:
    """Reads the blocks `near`, which are in the order of how likely each is to be the byline."""

    def __init__(self, layout: Layout, near: Sequence[int]) -> None:
        self._layout, self._near = layout, near
        self._lines = [at for at in near if layout.sizes[at] <= _MAX_LINE]

    def _inlines(self, at: int) -> Sequence[Inline]:
        return self._layout.inlines_in(range(at, at + 1))[:_MAX_LINE]

    def labelled_authors(self) -> tuple[str, ...]:
        """The names after a word such as "Piše:"."""
        blocks = self._layout.blocks
        for at in self._lines:
            text = " ".join(blocks[at].text.split()) + " "
            label = LABEL.search(text)
            if not label or (
                ":" not in label[0] and label.start() and not _FIGURES.search(text, 0, label.start())
            ):
                continue
            rest = text[label.end() :].strip()
            if not rest and at + 1 < len(blocks):
                rest = blocks[at + 1].text[:_MAX_LINE]
            for _, _, _, inner in self._inlines(at):
                # A name in an element of its own ends with it.
                if " " in inner and rest.startswith(inner) and not BETWEEN.match(rest, len(inner)):
                    rest = inner
            found = names([rest])
            if found and (":" in label[0] or all(map(_is_proper, found))):
                return found
        return ()

    def marked_authors(self) -> tuple[str, ...]:
        """The names in the first line whose markup says that it holds the author."""
        layout = self._layout
        for at in self._lines:
            inside = [
                text
                for tag, attributes, _, text in self._inlines(at)
                if text and _holds_author(tag, attributes)
            ]
            owner = layout.owners[at]
            if not inside and (layout.marks(owner) | layout.marks(layout.parents[owner])) & marks.BYLINE:
                inside = [layout.blocks[at].text]
            innermost = [
                text for text in inside if not any(other != text and other in text for other in inside)
            ]
            if found := tuple(filter(_is_proper, names(innermost))):
                return found
        return ()

    def unlabelled_authors(self, last: int | None) -> tuple[str, ...]:
        """A name before the date, or a signature such as "M. Petrović" in the text's `last` block."""
        blocks = self._layout.blocks
        for at in self._lines:
            text = blocks[at].text
            if (name := _NAME_AND_DATE.match(text)) and name[1].istitle() and is_byline(text):
                return names([name[1]])
        text = "" if last is None else blocks[last].text
        return names([text]) if _SIGNATURE.fullmatch(text) and text.istitle() else ()

    def published(self) -> str | None:
        return next(filter(None, map(read_date, self._date_texts())), None)

    def _date_texts(self) -> Iterator[str]:
        """Microdata comes first, and the date of a later change last."""
        for _, attributes, _, text in (inline for at in self._near for inline in self._inlines(at)):
            if "datePublished" in attributes.get("itemprop", "") or "pubdate" in attributes:
                yield attributes.get("datetime") or attributes.get("content") or text
        changed = []
        for at in self._lines:
            text = self._layout.blocks[at].text
            texts = [
                attributes[name]
                for tag, attributes, _, _ in self._inlines(at)
                if tag in ("time", "abbr", "relative-time")
                for name in ("datetime", "title", *filter(_PUBLISHED.match, attributes))
                if name in attributes
            ]
            texts += self._written_dates(at)
            if texts and (word := _CHANGED.search(text)) and not read_date(text[: word.start()]):
                if created := _CREATED.search(text, word.end()):
                    yield text[created.end() :]
                changed += texts
            else:
                yield from texts
        yield from changed

    def _written_dates(self, at: int) -> list[str]:
        """The texts in a line that may hold the date of publication."""
        blocks = self._layout.blocks
        text = blocks[at].text
        if len(text) < 3 and text.isdecimal():
            # A calendar leaf has the day, the month and the year in a block each.
            parts = [block.text for block in blocks[at : at + 3]]
            return [" ".join(parts)] if len(parts[-1]) < 6 else []
        if not _FIGURES.search(text) or _JOINED.match(text):
            return []
        label = blocks[at - 1].text
        if len(label) <= _MAX_LABEL and _JOINED.match(label) and not _FIGURES.search(label):
            return []
        if not _is_sentence(text):
            return [text]
        first = text.partition(LINE_BREAK)[0]
        return [] if _WORD.search(first) else [first]


def _holds_author(tag: str, attributes: Attributes) -> bool:
    href = attributes.get("href", "")
    is_link = "author" in attributes.get("rel", "") or bool(_AUTHORS_PAGE.search(href))
    return is_link or bool(marks.marks_of(tag, attributes) & marks.BYLINE)


def _is_proper(name: str) -> bool:
    words = name.split()
    return not words[0][0].islower() and not words[-1][0].islower() and not LABEL.match(name + " ")
