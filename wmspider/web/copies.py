"""Saved pages, made harmless: as text, or as markup that can neither run nor load anything."""

from __future__ import annotations

import re
from html import escape
from typing import NamedTuple

from wmspider.errors import WmspiderError
from wmspider.items import Copy
from wmspider.store.findings.mentions import StoredMention
from wmspider.web import bounded

# The second line of defence, after the lists below.
POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
_SECONDS = 30
_KEPT = frozenset(
    "a abbr address article aside b blockquote body caption center cite code dd del details div dl dt "  # noqa: SIM905
    "em figcaption figure font footer h1 h2 h3 h4 h5 h6 header i ins label li main mark nav ol p pre q s "
    "section small span strong sub summary sup table tbody td tfoot th thead time tr u ul br hr".split()
)
_DROPPED = (
    "script",
    "title",
    "template",
    "svg",
    "math",
    "iframe",
    "object",
    "select",
    "textarea",
    "noframes",
)
_ATTRIBUTES = ("class", "id", "style", "lang", "dir", "colspan", "rowspan", "align", "hidden")
_LOADS = re.compile(r"(?i)@import|url\(|image-set\(|src\(|\\|<")
_BASE_STYLE = "body{font:17px/1.55 Georgia,serif;margin:1.5rem;overflow-wrap:break-word}a{color:#1f5f8b}"


class Paragraph(NamedTuple):
    """`match` is empty in all but the paragraph that holds the mention."""

    before: str
    match: str = ""
    after: str = ""


def _content_type(copy: Copy) -> str:
    return f"{copy.media_type}; charset={copy.encoding}" if copy.encoding else copy.media_type


def _blocks(copy: Copy, url: str) -> list[str]:
    from wmspider.extract import extract, normalized

    document = extract(copy.body, url=url, content_type=_content_type(copy))
    return [text for block in document.blocks if (text := normalized(block).text)]


def paragraphs(copy: Copy, mention: StoredMention) -> list[Paragraph]:
    """The text of a document of any kind. Raises WmspiderError."""
    from wmspider.extract import may_take_long

    name = f"copy{copy.extension}"
    blocks = bounded.call(_SECONDS, _blocks, copy, name) if may_take_long(copy.body) else _blocks(copy, name)
    found = [Paragraph(block) for block in blocks]
    for left, right in ((mention.left, mention.right), ("", "")):
        for at, block in enumerate(blocks):
            if (start := block.find(left + mention.match + right)) >= 0:
                start += len(left)
                found[at] = Paragraph(block[:start], mention.match, block[start + len(mention.match) :])
                return found
    return found


def _css(text: str) -> str:
    return _LOADS.sub(" removed(", text)


class _Inert:
    """A parser target that writes out only what is listed. No address survives, not even a link's."""

    def __init__(self) -> None:
        self._parts = [f'<!doctype html><meta charset="utf-8"><style>{_BASE_STYLE}</style>']
        self._dropping = 0
        self._style: list[str] | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._dropping or self._style is not None or tag in _DROPPED:
            self._dropping += 1
        elif tag == "style":
            self._style = []
        elif tag in _KEPT:
            kept = {name: value for name, value in attributes.items() if name in _ATTRIBUTES}
            if "style" in kept:
                kept["style"] = _css(kept["style"])
            self._parts += [f"<{tag}", *(f' {name}="{escape(value)}"' for name, value in kept.items()), ">"]

    def end(self, tag: str) -> None:
        if self._dropping:
            self._dropping -= 1
        elif self._style is not None:
            self._parts.append(f"<style>{_css(''.join(self._style))}</style>")
            self._style = None
        elif tag in _KEPT and tag not in ("br", "hr"):
            self._parts.append(f"</{tag}>")

    def data(self, text: str) -> None:
        if self._dropping:
            return
        if self._style is None:
            self._parts.append(escape(text))
        else:
            self._style.append(text)

    def close(self) -> str:
        return "".join(self._parts)


def has_layout(copy: Copy) -> bool:
    return copy.media_type in ("text/html", "application/xhtml+xml")


def layout(copy: Copy) -> str:
    """An HTML page with its own structure and inline styles. Serve it under `POLICY`."""
    from lxml import etree

    from wmspider.extract import decode_text

    parser = etree.HTMLParser(target=_Inert(), encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    try:
        parser.feed(decode_text(copy.body, _content_type(copy)).encode(errors="replace"))
        return str(parser.close())
    except etree.LxmlError as error:
        raise WmspiderError(f"the page cannot be laid out: {error}") from None
