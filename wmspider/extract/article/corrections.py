"""A job's selectors for one outlet, which outrank the general rules wherever they find something."""

from __future__ import annotations

from collections.abc import Sequence

from wmspider.extract.article.dates import read_date
from wmspider.extract.article.model import ArticleSelectors, Role
from wmspider.extract.article.names import names
from wmspider.extract.outline import Outline, Selected
from wmspider.text.normalize import normalize_text


class Corrections:
    """What the selectors find on one page. Selected text is matched to the page's blocks by its wording."""

    def __init__(self, outline: Outline, selectors: ArticleSelectors) -> None:
        self._outline, self._selectors = outline, selectors
        select = outline.select
        self.title = next(filter(None, map(_value, select(selectors.title))), "")
        self.title_block = min(self._blocks(selectors.title), default=None)
        dates = (each.attributes.get("datetime") or _value(each) for each in select(selectors.published))
        self.published = next(filter(None, map(read_date, dates)), None)
        self.authors = names(map(_value, select(selectors.authors)))
        self._body = self._blocks(selectors.body)
        self.has_body = bool(self._body)

    def apply(self, roles: list[Role]) -> None:
        selectors = self._selectors
        for role, blocks in (
            (Role.BODY, self._body),
            (Role.LEAD, self._blocks(selectors.lead)),
            (Role.COMMENT, self._blocks(selectors.comments)),
        ):
            if not blocks:
                continue
            for at, old in enumerate(roles):
                if at in blocks and not self._keeps(at, old, role):
                    roles[at] = role
                elif at not in blocks and old is role:
                    roles[at] = Role.BODY if role is Role.LEAD else Role.FURNITURE
        for at in self._blocks(selectors.furniture):
            roles[at] = Role.FURNITURE

    def _keeps(self, at: int, old: Role, new: Role) -> bool:
        """Inside a selected body there are still a title, a lead, captions and links to other articles."""
        is_link = old is Role.TEASER and bool(self._outline.blocks[at].links)
        return old is Role.TITLE or (new is Role.BODY and (old in (Role.LEAD, Role.CAPTION) or is_link))

    def _blocks(self, selectors: Sequence[str]) -> set[int]:
        """The blocks that the selected elements hold, or else lie in."""
        if not (texts := [text for each in self._outline.select(selectors) for text in each.texts]):
            return set()
        places: dict[str, list[int]] = {}
        for at, block in enumerate(self._outline.blocks):
            places.setdefault(block.text, []).append(at)
        for _, _, at, text in self._outline.inlines:
            if text not in places and at < len(self._outline.blocks):
                places[text] = [at]
        return {at for text in set(texts) for at in places.get(text, ())}


def _value(selected: Selected) -> str:
    return normalize_text(selected.attributes.get("content") or " ".join(selected.texts))[:400]
