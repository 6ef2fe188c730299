"""The article that a script would put into an empty page, where the script holds it as a string of HTML."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

_PARAGRAPH_END = re.compile(r"(?:<|\\u003[cC])(?:\\?/|\\u002[fF])p(?:>|\\u003[eE])")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_MIN_PARAGRAPHS = 2


def scripted_article(scripts: Iterable[str]) -> str | None:
    """The one string with paragraphs that is far longer than any other. A listing's state has several."""
    found: dict[str, str] = {}
    for script in filter(_PARAGRAPH_END.search, scripts):
        for literal in _STRING.findall(script):
            if len(_PARAGRAPH_END.findall(literal)) >= _MIN_PARAGRAPHS and (markup := _markup(literal)):
                # Frameworks send the same text more than once.
                found[markup[-200:]] = markup
    longest, *others = sorted(found.values(), key=len, reverse=True) or [""]
    return longest if longest and (not others or len(longest) > 3 * len(others[0])) else None


def _markup(literal: str) -> str:
    try:
        text: str = json.loads(literal, strict=False)
    except ValueError:
        return ""
    return text if text.lstrip().startswith("<") else ""
