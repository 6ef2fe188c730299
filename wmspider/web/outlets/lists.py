"""Lists of outlets, as people paste them and as feed readers export them."""

from __future__ import annotations

import re
from html.parser import HTMLParser
from typing import NamedTuple

from wmspider.text.decoding import decode_text
from wmspider.text.urls import canonical_url
from wmspider.web.editor.inputs import with_scheme

# A comma or a semicolon ends an address, as in a spreadsheet's row, unless it is in a query or a number.
_ADDRESS = re.compile(
    r"""(?<![\w@./:-])(?:(?:https?|feed)://[^\s"<>,;|/?]++
        | (?:[^\W_][\w-]{0,62}\.){1,9}(?:[^\W\d_]{2,24}|xn--\w++)(?::\d++)?(?![\w@-]|\.\w)
        | (?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d++)?)
    (?:/(?:[^\s"<>,;|?]|(?<=\d),(?=\d))*+)?
    (?:\?(?:[^\s"<>,;|]|[,;](?=[\w%]++(?:[=&]|(?<=\d))))*+)?""",
    re.VERBOSE | re.IGNORECASE,
)
_AROUND_NAME = " \"'„“”«»,;|:<>()[]*•-–—"
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_CONTROL = re.compile("[\0-\b]")  # of a file that is no text
_LONGEST_NAME = 100


class Entry(NamedTuple):
    """`url` is canonical. With `is_bare` it was written with no scheme, and https is a guess."""

    url: str
    name: str = ""
    is_bare: bool = False


def entries(text: str) -> tuple[list[Entry], list[tuple[int, str]]]:
    """Each address once, and the numbered lines that gave none. A line's other words are the name."""
    found: dict[str, Entry] = {}
    unread = []
    for number, line in enumerate(map(str.strip, text.replace("\ufeff", "").splitlines()), 1):
        if not line.strip(_AROUND_NAME + "\t") or line.startswith("#"):
            continue
        typed = [re.sub("(?i)^feed:", "http:", each).rstrip(".:)]'”“»") for each in _ADDRESS.findall(line)]
        urls = [(canonical_url(with_scheme(each)), "://" not in each) for each in typed]
        for url, is_bare in urls:
            if url:
                found.setdefault(url, Entry(url, _name(line) if len(urls) == 1 else "", is_bare))
        if not urls or not all(url for url, _ in urls):
            unread.append((number, line))
    return list(found.values()), unread


def _name(line: str) -> str:
    cells = re.split(r"[\t;,|]", _ADDRESS.sub("\t", re.sub(r"^\d+[.)]\s", "", line)))
    names = (" ".join(cell.split()).strip(_AROUND_NAME) for cell in cells)
    return next((name for name in names if re.search(r"[^\W\d]", name) and name.isprintable()), "")[
        :_LONGEST_NAME
    ]


def of_file(data: bytes) -> str:
    """The lines to paste for an OPML file, or for a list that was saved as text."""
    text = decode_text(data)
    if not re.search(r"(?i)<(?:opml|outline)\b", text):
        return "" if _CONTROL.search(text) else text.strip()
    lines = []
    for outline in tags(text, "outline"):
        if url := "".join(
            (outline.get("xmlurl") or outline.get("htmlurl") or outline.get("url", "")).split()
        ):
            name = _name(" ".join((outline.get("title") or outline.get("text", "")).split()))
            lines.append(f"{name.lstrip('#')} {url}".strip())
    return "\n".join(lines)


def tags(markup: str, *names: str) -> list[dict[str, str]]:
    """The attributes of each such start tag, by lower-case names. The markup need not be well-formed."""
    found = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            if tag in names:
                found.append({name: value or "" for name, value in attrs})

    # The parser would read "&region=" as "®ion=", and gives up at a "<![" that it does not know.
    Parser().feed(_BARE_AMPERSAND.sub("&amp;", markup).replace("<![", "<! ["))
    return found
