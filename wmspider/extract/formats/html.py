"""HTML as a reader sees it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urljoin

from lxml import etree

from wmspider.extract import limits
from wmspider.extract.charset import to_utf8
from wmspider.extract.document import Block, Document, one_line
from wmspider.extract.formats.streaming import stream
from wmspider.extract.formats.walker import TEMPLATE_END, Walker

_CHUNK = 16 * 1024
_MAX_TITLE = 400
_TITLE_PARTS = re.compile(r" (?:[-–—|•·»«>/]|::) ")
_WORD = re.compile(r"[^\W\d_]{3,}")


def read_html(
    body: bytes, url: str, content_type: str | None, select: Sequence[str] = (), remove: Sequence[str] = ()
) -> Document:
    markup, encoding = to_utf8(body, content_type)
    walker = _walk(markup)
    title = one_line(walker.title or "")
    blocks, problems = walker.blocks, []
    if select or remove:
        from wmspider.extract.formats.selectors import narrowed

        if (kept := narrowed(markup, select, remove)) is None:
            problems.append(
                "too large or nested too deeply for select and remove, so all of the text was searched"
            )
        else:
            blocks = kept
    if not select and "title" not in remove:
        blocks += _unshown(title[:_MAX_TITLE], walker.blocks)
    return Document(
        kind="html",
        media_type="text/html",
        extension=".html",
        base=base_url(url, walker.base),
        encoding=encoding,
        title=title,
        blocks=blocks,
        links=[href for href in dict.fromkeys(walker.hrefs) if href],
        embedded=[href for href in dict.fromkeys(walker.embedded) if href],
        problems=problems,
    )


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
    return _walk(markup.encode(errors="replace")).blocks


def _walk(markup: bytes) -> Walker:
    limits.check_tags(markup)
    markup = markup.replace(b"</template>", f"<{TEMPLATE_END}/></template>".encode()) or b" "
    chunks = (markup[start : start + _CHUNK] for start in range(0, len(markup), _CHUNK))
    return stream(chunks, Walker(), limits.MarkupClock(), etree.HTMLParser, encoding="utf-8", huge_tree=True)


def base_url(url: str, href: str | None) -> str:
    """What links resolve against, on a page at `url` that names `href` as its base."""
    try:
        base = urljoin(url, href.strip()) if href else url
    except ValueError:
        return url
    return base if base.lower().startswith(("http://", "https://")) else url
