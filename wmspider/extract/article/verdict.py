"""Whether a page is an article, the beginning of one, a listing, or a notice in another page's place."""

from __future__ import annotations

from collections.abc import Sequence

from wmspider.extract.article import marks, phrases
from wmspider.extract.article.layout import Layout
from wmspider.extract.article.model import Obstacle, Role
from wmspider.extract.article.roles import Roles

# Each notice, and the most characters that it has.
_NOTICES = (
    (Obstacle.SCRIPT_CHECK, phrases.SCRIPT_CHECK, 600),
    (Obstacle.MAINTENANCE, phrases.MAINTENANCE, 400),
    (Obstacle.CONSENT, phrases.CONSENT, 400),
)
_MAX_CONSENT_FORM = 3000
_MAX_PLACEHOLDER = 40
_MAX_EXCERPT, _MAX_PAID_EXCERPT = 1500, 900
# A shorter title is the name of a section or a site.
MIN_HEADLINE = 25
_MIN_TEASERS, _MANY_TEASERS = 3, 8
_MAX_STRAY_TEXT, _BRIEF = 2000, 300


def is_headline(layout: Layout, title: int | None) -> bool:
    return title is not None and layout.sizes[title] > MIN_HEADLINE


class Verdict:
    """Judges a page by its roles. `text` are the blocks of its lead and body.

    A page `is_signed` if it has a date or an author, which tells news of an outage from an outage.
    """

    def __init__(
        self, layout: Layout, roles: Roles, title: int | None, text: Sequence[int], *, is_signed: bool
    ) -> None:
        self._layout, self._roles, self._title, self._text = layout, roles, title, text
        self._is_signed = is_signed
        self._size = sum([layout.sizes[at] for at in text])
        self.is_short = self._size < _MAX_STRAY_TEXT
        self.has_headline = is_headline(layout, title)

    def is_listing(self, *, is_expected: bool, is_declared_article: bool) -> bool:
        """A listing `is_expected` at a front page's address, or where the page declares one."""
        hrefs, size = self._roles.hrefs, self._size
        count, teased = len(set(hrefs.values())), sum([self._layout.sizes[at] for at in hrefs])
        if is_expected:
            return teased > size
        if is_declared_article:
            return not self.has_headline and not size and count >= _MIN_TEASERS
        if not size:
            return count > 0 and not (self.has_headline and self._is_signed)
        if self._follows_title():
            is_named = self.has_headline or self._is_signed or size > _BRIEF
            is_swamped = (
                count >= _MANY_TEASERS and teased > 10 * size and not self._is_signed and size < _BRIEF
            )
            return is_swamped or (not is_named and count >= _MIN_TEASERS and teased > 3 * size)
        return count >= _MIN_TEASERS and self.is_short and teased > 3 * size

    def _follows_title(self) -> bool:
        """Whether the text begins under the title, with no excerpt of another page in between."""
        title, first = self._title, self._text[0]
        if title is None or title > first:
            return self._size > 2 * _BRIEF
        is_slight = self._size < _BRIEF and not self.has_headline
        if is_slight and sum(title < at < first for at in self._roles.hrefs) >= _MANY_TEASERS:
            return False
        excerpts = (
            at for at in self._roles.hrefs if title < at < first and self._layout.weights[at] > MIN_HEADLINE
        )
        return len(list(excerpts)) < 2 or self._size > 2 * _BRIEF * (1 if self.has_headline else 3)

    def is_not_found(self, title: str) -> bool:
        """Whether the page says that there is none at its address, whatever its status."""
        return self._size <= 2 * _BRIEF and phrases.NOT_FOUND.match(title)

    def obstacle(self, title: str, *, is_scripted: bool) -> Obstacle | None:
        size, blocks = self._size, self._layout.blocks
        if size > _MAX_CONSENT_FORM or (self._is_signed and size):
            return None
        text = [blocks[at].text for at in self._text]
        said = " ".join(" ".join([title, *text]).split())
        for obstacle, phrase, longest in _NOTICES:
            if size <= longest and phrase.search(said):
                return obstacle
        if phrases.CONSENT.search(" ".join([title, *text[:1]])) and any(
            len(block.text) < _MAX_PLACEHOLDER and phrases.ACCEPT.match(block.text) for block in blocks
        ):
            return Obstacle.CONSENT
        is_empty = size < _MAX_PLACEHOLDER and (not size or phrases.LOADING.search(said))
        is_shell = is_scripted and is_empty and not self.has_headline and Role.COMMENT not in self._roles.of
        return Obstacle.SHELL if is_shell else None

    def is_partial(self, *, is_paid: bool) -> bool:
        """Whether the text is only the article's beginning. One that `is_paid` may well be sent whole."""
        layout, body, text = self._layout, self._roles.body, self._text
        if self._size > _MAX_EXCERPT:
            return False
        if not body or not text or (is_paid and self._size < _MAX_PAID_EXCERPT):
            return True
        for at in range(text[-1], min(text[-1] + 5, len(layout.blocks))):
            inside = set(layout.lineage(layout.owners[at])) - body.trusted
            if any(layout.tags[element] in ("footer", "nav") for element in inside):
                break
            if at != text[-1] and any(layout.marks(element) & marks.PAYWALL for element in inside):
                return True
            if layout.sizes[at] < _BRIEF and phrases.PAYWALL.search(layout.blocks[at].text):
                return True
        return is_paid and layout.blocks[text[-1]].text.endswith(("…", "...", "…]"))
