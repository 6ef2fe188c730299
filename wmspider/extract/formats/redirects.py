"""The ways in which a page itself says that it has moved: meta refresh, and a script that sets `location`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_REFRESH = re.compile(
    r"""[\s'"]*+(?:-?[\d.]*\d)?[\s;,:]*+(?:ur[li]\s*+[=:]\s*+)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S
)
# A string that is the whole address: nothing is added to it but the page's own query or fragment.
_STRING = (
    r"""\\?(?:"([^"\s]+?)\\?"|'([^'\s]+?)\\?'|`([^`\s$]+)`)"""
    r"(?!\s*\+(?!\s*(?:window\.)?location\.(?:search|hash)))"
)
_LOCATION = re.compile(
    r"""\blocation(?:(?:\.href|\[["']href["']\])?\s*=(?!=)|\.(?:replace|assign)\s*\()\s*+"""
    rf"(?:(?:window\.)?location\.origin\s*\+\s*)?(?:{_STRING}|([A-Za-z_$][\w$]*+)\s*(?:[;)}}\n]|$))"
)
# A longer script is an application, which goes to many places.
_MAX_SCRIPT = 2000
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")


def refresh_target(content: str) -> str:
    """The raw address in the content of a meta refresh; empty if it only reloads the page."""
    parts = _REFRESH.match(content)
    return "".join(parts.groups("")).strip().rstrip(";") if parts else ""


def script_targets(scripts: Iterable[str]) -> Iterator[str]:
    """The raw addresses that scripts go to, where they are written out or stand in one variable."""
    for script in (script for script in scripts if len(script) <= _MAX_SCRIPT):
        for found in _LOCATION.finditer(script):
            literal: re.Match[str] | None = found
            if name := found[4]:
                literal = re.search(rf"(?<![\w$.]){re.escape(name)}\s*=\s*{_STRING}", script)
            if literal:
                yield _ESCAPE.sub(_unescaped, "".join(literal.groups("")[:3]))


def _unescaped(escape: re.Match[str]) -> str:
    return escape[3] or chr(int(escape[1] or escape[2], 16)).encode(errors="replace").decode()
