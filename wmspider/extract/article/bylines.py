"""Who wrote an article and when, as its text and microdata say near the title or under the last paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from wmspider.extract.article import marks
from wmspider.extract.article.dates import read_date
from wmspider.extract.article.layout import Layout
from wmspider.extract.article.phrases import serbian
from wmspider.extract.outline import Attributes
from wmspider.text.normalize import normalize_text

_WRITES = serbian(r"pišu|piše|napisal[aei]|napisao|(?:pri(?:premi|redi)|razgovara|izveštava)(?:l[ai]|o)?")
_AUTHOR = serbian(r"autor(?:ka|ica|i|ke)?(?: teksta)?|novinar(?:ka)?|tekst(?: i foto)?")
_BY = "(?:written|posted|words|story|reporting) by|by|von|par|por"
_LABEL = re.compile(
    rf"(?:^|(?<=[\W\d]))(?:(?:{_WRITES}|{_AUTHOR}|authors?|text)\s*:|(?:{_WRITES}|{_AUTHOR}|{_BY})\s)\s*",
    re.I,
)
_SOURCE = serbian("foto|izvor|objavljeno|ažurirano|datum|komentar[ai]?|vreme čitanja")
_END = re.compile(
    rf"\s[|•·–—-]\s|[|•·(@]|(?<!\w)\d|\b(?:{_SOURCE}|photo|updated|published|posted|on|in|am)\b", re.I
)
_BETWEEN = re.compile(r"\s*[,;/]\s*|\s+(?:i|и|and|und|et|y|&)\s+")
_CHANGED = re.compile(
    serbian("ažurira|izmen|izmjen|dopunjen") + "|updat|modif|aktualisiert|actualiza|mis à jour", re.I
)
_NO_NAME = re.compile(r"https?:|www\.|^\(|^\W*$|^[\d\W]+$|^(?:admin\w*|unknown|null|none|n/a)$", re.I)
_FIGURES = re.compile(r"\d\d")
_MAX_LINE, _MAX_NAME_WORDS, _MAX_AUTHORS = 160, 5, 20


def names(bylines: Iterable[str]) -> tuple[str, ...]:
    """The distinct names in bylines such as "Piše: Ana Lipić i Petar Javorović | Foto: Beta"."""
    found: dict[str, str] = {}
    for byline in bylines:
        text = normalize_text(byline)
        if label := _LABEL.match(text):
            text = text[label.end() :]
        if _NO_NAME.search(text):
            continue
        end = _END.search(text, 1)
        for part in _BETWEEN.split(text[: end.start()] if end else text):
            name = part.strip(" :-–|")
            if not _NO_NAME.search(name) and name.count(" ") < _MAX_NAME_WORDS:
                found.setdefault(name.casefold(), name)
    return tuple(found.values())[:_MAX_AUTHORS]


class Bylines:
    """Reads the blocks `near`, which are in the order of how likely each is to be the byline."""

    def __init__(self, layout: Layout, near: Sequence[int]) -> None:
        self._layout = layout
        self._lines = [at for at in near if layout.sizes[at] <= _MAX_LINE]
        rank = {at: number for number, at in enumerate(near)}
        self._inlines = sorted(
            (each for each in layout.inlines if each[2] in rank), key=lambda each: rank[each[2]]
        )

    def labelled_authors(self) -> tuple[str, ...]:
        """The names after a word such as "Piše:"."""
        blocks = self._layout.blocks
        for at in self._lines:
            text = normalize_text(blocks[at].text + " ") + " "
            label = _LABEL.search(text)
            if not label or (":" not in label[0] and label.start()):
                continue
            rest = text[label.end() :].strip()
            if not rest and at + 1 < len(blocks):
                rest = blocks[at + 1].text[:_MAX_LINE]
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
                for tag, attributes, block, text in self._inlines
                if block == at
                and (marks.marks_of(tag, attributes) & marks.BYLINE or _links_author(attributes))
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

    def published(self) -> str | None:
        return next(filter(None, map(read_date, self._date_texts())), None)

    def _date_texts(self) -> Iterator[str]:
        for _, attributes, _, text in self._inlines:
            if "datePublished" in attributes.get("itemprop", "") or "pubdate" in attributes:
                yield attributes.get("datetime") or attributes.get("content") or text
        changed = []
        for at in self._lines:
            text = self._layout.blocks[at].text
            texts = [
                attributes.get("datetime") or attributes.get("title", "")
                for tag, attributes, block, _ in self._inlines
                if block == at and tag in ("time", "abbr", "relative-time")
            ]
            if _FIGURES.search(text) and self._layout.weights[at] < 50:
                texts.append(text)
            if texts and (word := _CHANGED.search(text)) and not read_date(text[: word.start()]):
                changed += texts
            else:
                yield from texts
        yield from changed


def _links_author(attributes: Attributes) -> bool:
    href = attributes.get("href", "")
    return "author" in attributes.get("rel", "") or "/author/" in href or "/autor/" in href


def _is_proper(name: str) -> bool:
    words = name.split()
    return not words[0][0].islower() and not words[-1][0].islower() and not _LABEL.match(name + " ")
