"""Queries as people type them into a form. What would quietly mean something else is asked about."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from wmspider.web.i18n import _

_OPERATOR = re.compile(r'[<>{}*\\]|[^+]\+\s*[\w("]|^[(:]')
_SEPARATOR = re.compile(r"(?<!\d)[,;|]|[,;|](?!\d)|\s(?:OR|ILI|ИЛИ)\s")
_QUOTED = re.compile(r'["„“”«»]([^"„“”«»]+)["„“”«»]')
_BARE_LINE_BREAK = re.compile(r"[^\s+.(]\s*\n\s*[^\s+.)*]")


def is_expression(lines: Sequence[str], stored: Collection[str]) -> bool:
    """Whether the lines have an operator or a mask. `stored` are known to be phrases."""
    return bool(_OPERATOR.search("\n".join(line for line in lines if line not in stored)))


def phrases(lines: Sequence[str], stored: Collection[str]) -> list[str]:
    """A phrase for each line. Raises ValueError for a new line that may be meant as several."""
    found = []
    for line in lines:
        if line not in stored and _SEPARATOR.search(line):
            if not (quoted := _QUOTED.fullmatch(line)):
                question = _(
                    "Is “{line}” one phrase or several? Give each a line of its own, "
                    "or put the whole line in quotation marks.",
                    line=line[:100],
                )
                raise ValueError(question)
            line = quoted[1]
        found.append(line)
    return found


def expression(text: str) -> str:
    """Raises ValueError for lines that look like alternatives, since they would have to follow each other."""
    if _BARE_LINE_BREAK.search(text):
        raise ValueError(_("In an expression a new line does not mean “or”. Put + or . between the lines."))
    return text
