"""HTML as a reader sees it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import Any
from urllib.parse import urljoin

from wmspider.extract import limits
from wmspider.extract.block import Block
from wmspider.extract.document import Document
from wmspider.extract.formats.linked_data import read_objects, unshown_article
from wmspider.extract.formats.redirects import refresh_target, script_targets
from wmspider.extract.formats.script_state import scripted_article
from wmspider.extract.formats.selectors import PageTree, narrowed
from wmspider.extract.formats.tokenizer import walk
from wmspider.extract.formats.walker import Walker
from wmspider.extract.outline import Outline
from wmspider.text.decoding import decode
from wmspider.text.normalize import normalize_text

_MAX_TITLE = 400
# A page this short says no more than that it has moved.
_STUB_BLOCKS, _STUB_LENGTH = 10, 300
# A page with less text than this is only the frame that a script fills.
_SHELL_BLOCK, _SHELL_LENGTH = 150, 1500
_TITLE_PARTS = re.compile(r" (?:[-–—|•·»«>/]|::) ")
_WORD = re.compile(r"[^\W\d_]{3,}")


def read_html(
    body: bytes,
    url: str,
    content_type: str | None,
    select: Sequence[str] = (),
    remove: Sequence[str] = (),
    seconds: float = limits.MARKUP_SECONDS,
) -> Document:
    markup, encoding = decode(body, content_type)
    walker = walk(markup, seconds)
    title = normalize_text(walker.title or "")
    objects = read_objects(walker.linked_data)
    declared = _declared_text(objects, walker.blocks) or _scripted_text(walker)
    blocks, problems = walker.blocks, []
    if select or remove:
        if (kept := narrowed(markup, select, remove)) is None:
            problems.append(
                "too large or nested too deeply for select and remove, so all of the text was searched"
            )
        else:
            blocks = kept
    if not select:
        blocks = blocks + declared
        if "title" not in remove:
            blocks += _unshown(title[:_MAX_TITLE], walker.blocks + declared)
    moved_to, targets = _redirects(walker)
    outline = Outline(
        blocks=walker.blocks,
        tags=walker.tags,
        attributes=walker.attributes,
        starts=walker.starts,
        ends=walker.ends,
        inlines=walker.inlines,
        declarations=walker.declarations,
        linked_data=objects,
        unshown=declared,
        is_scripted=walker.has_scripts() and not walker.shows_frame,
        select=PageTree(markup).select,
    )
    return Document(
        kind="html",
        media_type="text/html",
        extension=".html",
        base=base_url(url, walker.base),
        encoding=encoding,
        title=title,
        blocks=blocks,
        links=[href for href in dict.fromkeys(walker.hrefs) if href],
        embedded=[href for href in dict.fromkeys(walker.embedded + targets) if href],
        problems=problems,
        moved_to=moved_to,
        outline=outline,
    )


def _redirects(walker: Walker) -> tuple[str | None, list[str]]:
    """Where a page with nothing else to read has moved to, and every address that it may send a reader to."""
    refreshes = [(refresh_target(content), in_noscript) for content, in_noscript in walker.refreshes]
    targets = [target for target, _ in refreshes]
    if len(walker.blocks) > _STUB_BLOCKS or sum(len(block.text) for block in walker.blocks) > _STUB_LENGTH:
        return None, targets
    scripted = list(script_targets(walker.scripts()))
    sure = [target for target, in_noscript in refreshes if target and not in_noscript] + scripted
    return next(iter(sure), None), targets + scripted


def _declared_text(objects: Sequence[Mapping[str, Any]], shown: Sequence[Block]) -> list[Block]:
    """The headline and paragraphs of an article that is in JSON-LD, less those that the page shows."""
    if not (article := unshown_article(objects, shown)):
        return []
    headline, body = (unescape(text) if "&lt;" in text else text for text in article)
    lines = [headline, *([body] if "</p>" in body else body.splitlines())]
    known = {block.text for block in shown}
    return [block for block in fragment_blocks("<p>".join(lines)) if block.text not in known]


def _scripted_text(walker: Walker) -> list[Block]:
    """The paragraphs that the script of a page with no running text holds."""
    if any(len(block.text) > _SHELL_BLOCK and not block.links for block in walker.blocks):
        return []
    if sum(len(block.text) for block in walker.blocks) > _SHELL_LENGTH:
        return []
    return fragment_blocks(scripted_article(walker.scripts()) or "")


def _unshown(title: str, blocks: Sequence[Block]) -> list[Block]:
    """The title, less the site's name, if it has a word that the page lacks. Most repeat the heading."""
    main = max(_TITLE_PARTS.split(title), key=len)
    if " " not in main or any(main in block.text for block in blocks):
        return []
    text = "\n".join([block.text for block in blocks])
    absent = [word for word in _WORD.findall(main) if word not in text]
    text = text.lower() if absent else ""
    return [Block(main)] if any(word.lower() not in text for word in absent) else []


def fragment_blocks(markup: str) -> list[Block]:
    """The blocks of a piece of HTML that is already decoded."""
    if "<" not in markup and "&" not in markup:
        return [Block(text)] if (text := markup.strip()) else []
    return walk(markup.encode(errors="replace").decode()).blocks  # JSON may hold half of an emoji


def base_url(url: str, href: str | None) -> str:
    """What links resolve against, on a page at `url` that names `href` as its base."""
    try:
        base = urljoin(url, href.strip()) if href else url
    except ValueError:
        return url
    return base if base.lower().startswith(("http://", "https://")) else url
