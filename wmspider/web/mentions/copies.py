"""Saved pages, made harmless: as text, or as markup that can neither run nor load anything."""

from __future__ import annotations

import re

import nh3

from wmspider.items import Copy
from wmspider.web import bounded

# The second line of defence, after the lists below.
POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
_SECONDS = 30
_FEW_TAGS = 20_000
_KEPT = nh3.ALLOWED_TAGS - {"img", "area", "map"} | {
    "address",
    "font",
    "label",
    "main",
    "section",
    "style",
    "tfoot",
}
_DROPPED = {
    "script",
    "noscript",
    "title",
    "svg",
    "math",
    "iframe",
    "object",
    "select",
    "textarea",
    "noframes",
}
_ATTRIBUTES = {"class", "id", "style", "lang", "dir", "colspan", "rowspan", "align", "hidden"}
_LOADS = re.compile(r"(?i)@import|url\(|image-set\(|src\(|\\")
_BASE_STYLE = "body{font:17px/1.55 Georgia,serif;margin:1.5rem;overflow-wrap:break-word}a{color:#1f5f8b}"


def _content_type(copy: Copy) -> str:
    return f"{copy.media_type}; charset={copy.encoding}" if copy.encoding else copy.media_type


def _blocks(copy: Copy, url: str) -> list[str]:
    from wmspider.extract import extract, normalized

    document = extract(copy.body, url=url, content_type=_content_type(copy))
    return [text for block in document.blocks if (text := normalized(block).text)]


def texts(copy: Copy) -> list[str]:
    """The paragraphs of a document of any kind. Raises WmspiderError."""
    from wmspider.extract import may_take_long

    name = f"copy{copy.extension}"
    return bounded.call(_SECONDS, _blocks, copy, name) if may_take_long(copy.body) else _blocks(copy, name)


def _css(text: str) -> str:
    return _LOADS.sub(" removed(", text)


def has_layout(copy: Copy) -> bool:
    return copy.media_type in ("text/html", "application/xhtml+xml")


def layout(copy: Copy) -> str:
    """An HTML page with its own structure and inline styles. Serve it under `POLICY`."""
    from wmspider.text.decoding import decode_text

    page = decode_text(copy.body, _content_type(copy)).encode(errors="replace").decode()
    # Parsing deeply nested markup takes quadratic time.
    return bounded.call(_SECONDS, _cleaned, page) if page.count("<") > _FEW_TAGS else _cleaned(page)


def _cleaned(page: str) -> str:
    """Only the listed tags and attributes. No address survives, not even a link's or one in a style."""
    cleaned = nh3.clean(
        page,
        tags=_KEPT,
        clean_content_tags=_DROPPED,
        attributes={"*": _ATTRIBUTES},
        attribute_filter=lambda _tag, name, value: _css(value) if name == "style" else value,
        link_rel=None,
    )
    cleaned = re.sub(r"(?s)<style\b.*?</style>", lambda found: _css(found[0]), cleaned)
    return f'<!doctype html><meta charset="utf-8"><style>{_BASE_STYLE}</style>{cleaned}'
