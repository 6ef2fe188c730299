"""A document to its article."""

from __future__ import annotations

import re

from wmspider.extract.article.model import Article, ArticleSelectors, Obstacle, Role
from wmspider.extract.document import Document, Metadata
from wmspider.text.urls import canonical_url

_LISTS = ("feed", "sitemap")
_OBSTACLES = {
    Obstacle.MAINTENANCE: re.compile("održavanj|одржавањ|maintenance", re.I),
    Obstacle.CONSENT: re.compile("kolačić|колачић|cookies", re.I),
    Obstacle.SCRIPT_CHECK: re.compile("javascript", re.I),
}


def read_article(
    document: Document, url: str, hint: Metadata | None = None, selectors: ArticleSelectors | None = None
) -> Article:
    """Understand the document that was read at `url`. `hint` is what a feed or sitemap said of it."""
    hint, own = hint or Metadata(), document.metadata
    roles, targets = [], {}
    for index, block in enumerate(document.blocks):
        href = block.entry[0] if block.entry else None
        if block.links and block.links[0][1] == block.text:
            href = block.links[0][0]
        if href and (target := canonical_url(href, document.base)):
            targets[index] = target
            roles.append(Role.TEASER)
        else:
            roles.append(Role.TITLE if block.text == document.title else Role.BODY)
    text = " ".join(b.text for b, role in zip(document.blocks, roles, strict=True) if role is Role.BODY)
    obstacle = None
    if document.kind == "html" and len(text) < 200 and not targets:
        obstacle = next((kind for kind, words in _OBSTACLES.items() if words.search(text)), None)
    return Article(
        is_article=bool(text) and not obstacle and document.kind not in _LISTS,
        url=url,
        title=own.title or hint.title or document.title,
        published=own.published or hint.published,
        authors=own.authors or hint.authors,
        blocks=document.blocks,
        roles=roles,
        targets=targets,
        obstacle=obstacle,
    )
