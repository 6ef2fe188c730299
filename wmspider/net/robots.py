"""Reading robots.txt, as RFC 9309 has it."""

from __future__ import annotations

import re

from protego import Protego

from wmspider.net.identity import PRODUCT
from wmspider.text.decoding import decode_text

_READ = 512 * 1024  # bytes
_AGENT = re.compile(r"^([ \t]*user[ -]?agent[ \t]*:?[ \t]*)([^#\r\n]*)", re.IGNORECASE | re.MULTILINE)
_OUR_NAME = re.compile(
    rf"{PRODUCT}(?![\w-])", re.IGNORECASE
)  # site owners copy it from logs, version and all


def parse_rules(text: str) -> Protego:
    """Protego takes a group to be ours if its name is any part of ours, so the others are renamed first."""

    def renamed(line: re.Match[str]) -> str:
        name = line[2].strip()
        return line[1] + (PRODUCT if _OUR_NAME.match(name) else "*" if name.startswith("*") else "other")

    return Protego.parse(_AGENT.sub(renamed, text.replace("\r", "\n")))


def read_rules(body: bytes, content_type: str | None) -> Protego:
    body = body[:_READ]
    if len(body) == _READ:
        body = body.rpartition(b"\n")[0]  # half a path would close more than the whole one
    return parse_rules(decode_text(body, content_type) if body else "")


def closes_host(status: int) -> bool:
    """Any other failure means that there are no rules."""
    return status >= 500 or status == 429
