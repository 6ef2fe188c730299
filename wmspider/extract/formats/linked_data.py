"""JSON-LD: the objects that a page declares, and the text of an article that only they hold."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wmspider.extract.block import Block

_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_PHRASE = re.compile(r"\w[\w ]{13}\w")
_PROBES = 12


def read_objects(scripts: Iterable[str]) -> list[Mapping[str, Any]]:
    """The objects at the top of each script, of its `@graph` and of its `mainEntity`, in order."""
    objects: list[Mapping[str, Any]] = []
    for script in scripts:
        waiting = [_parsed(script)]
        while waiting:
            value = waiting.pop()
            if isinstance(value, list):
                waiting += reversed(value)
            elif isinstance(value, dict):
                objects.append(value)
                waiting += (value.get("mainEntity"), value.get("@graph"))
    return objects


def _parsed(script: str) -> object:
    """Templates leave comment marks around the JSON, raw line breaks in it, and commas at its ends."""
    start = min((at for mark in ("{", "[{") if (at := script.find(mark)) >= 0), default=0)
    text = script.strip() if script.lstrip().startswith("[") else script[start:]
    decode = json.JSONDecoder(strict=False).raw_decode
    try:
        try:
            return decode(text)[0]
        except ValueError:
            return decode(_TRAILING_COMMA.sub("", text))[0]
    except (ValueError, RecursionError):
        return None


def unshown_article(objects: Iterable[Mapping[str, Any]], blocks: Sequence[Block]) -> tuple[str, str] | None:
    """The headline and the body, as plain text or HTML, of a declared article that the page hardly shows."""
    for data in objects:
        body, headline = data.get("articleBody"), data.get("headline")
        if isinstance(body, list):
            body = "\n".join(part for part in body if isinstance(part, str))
        if isinstance(body, str) and body.strip():
            if _is_shown(body, blocks):
                return None
            return headline if isinstance(headline, str) else "", body
    return None


def _is_shown(body: str, blocks: Sequence[Block]) -> bool:
    shown = " ".join([block.text for block in blocks])
    offsets = range(0, len(body), len(body) // _PROBES + 1)
    probes = [found[0] for at in offsets if (found := _PHRASE.search(body, at, at + 200))] or [body.strip()]
    return sum(probe in shown for probe in probes) * 3 >= len(probes)
