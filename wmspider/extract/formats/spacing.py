"""Where an inline element touches its neighbour, whether a reader sees one word there or two."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from wmspider.extract.outline import Attributes

# Elements that are drawn as a box, or with marks of their own.
BOXES = frozenset(
    {"img", "input", "svg", "video", "audio", "canvas", "iframe", "object", "embed", "meter", "progress"}
    | {"q", "output", "math"}
)
TIMES = frozenset({"time", "relative-time", "time-ago"})
_STRUCK = frozenset({"del", "s", "strike"})
_APART_CLASS = re.compile(
    r"""sr-only|screen-?reader|visually-?hidden|visuallyhidden|invisible|offscreen|a11y|assistive|show-for-sr
    |(?<![^\s:])(?:(?:d-|u-|is-)?(?:block|flex|grid|hidden|none)|hide|badge|pill|chip|btn|button|tooltip
        |(?:float|pull)-\w+|[mp][lrsex]-[1-9]\S*|kicker|overline|nadnaslov|material-(?:icons|symbols)\S*)(?!\S)""",
    re.I | re.X,
)
_APART_STYLE = re.compile(
    r"""display\s*:\s*(?:block|flex|grid|none|table|list-item)|position\s*:\s*(?:absolute|fixed)
    |float\s*:\s*(?:left|right)|(?:margin|padding)-(?:left|right|inline\S*)\s*:\s*(?:[1-9]|0?\.\d)""",
    re.I | re.X,
)
_ROW_CLASS = re.compile(r"(?<![^\s:])(?:d-)?(?:inline-)?(?:flex|grid)(?!\S)")
_ROW_STYLE = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)", re.I)
_ICON = re.compile(r"icon|(?<!\S)(?:fa|bi|ico|sep|separator|divider|dot|bullet|spacer)(?![a-z])", re.I)
_DIGIT = re.compile(r"\d").search
_MAX_AGE = 32
_search_short = lru_cache(maxsize=2048)(re.Pattern.search)  # a site has few classes and styles


class Edge(NamedTuple):
    """The start or the end of an inline element. `parent` holds the attributes of the element around it."""

    tag: str
    attributes: Attributes
    parent: Attributes
    is_start: bool


def drawn_apart(before: str, after: str, edges: Sequence[Edge]) -> bool:
    """Whether the markup itself says that there is room between two texts that meet at `edges`."""
    if not (before[-1].isalpha() and after[0].isalpha()):
        return False
    if any(edge.tag in BOXES for edge in edges):
        return True
    # A drop cap, or one of a row of animated letters.
    if len(before.strip()) == 1 or len(after.strip()) == 1:
        return False
    if any(map(_has_room, edges)):
        return True
    first, last = edges[0], edges[-1]
    if first.is_start and not last.is_start:
        return bool(_ICON.search(first.attributes.get("class", "")))
    if first.is_start or not last.is_start:
        return False
    if first.tag in _STRUCK and last.tag not in _STRUCK:
        return True
    if first.tag == last.tag == "label" or ("-" in first.tag and "-" in last.tag):
        return True
    differ = first.attributes.get("class") != last.attributes.get("class")
    return differ and min(len(before), len(after)) > 3 and (before[-4:] + after[:4]).isupper()


def _has_room(edge: Edge) -> bool:
    own, parent = edge.attributes, edge.parent
    return bool(
        "hidden" in own
        or (edge.tag == "tspan" and ("x" in own or "dy" in own))
        or _says(_APART_CLASS, own.get("class"))
        or _says(_APART_STYLE, own.get("style"))
        or _says(_ROW_CLASS, parent.get("class"))
        or _says(_ROW_STYLE, parent.get("style"))
    )


def _says(pattern: re.Pattern[str], value: str | None) -> bool:
    return bool(value and (_search_short(pattern, value) if len(value) < 300 else pattern.search(value)))


def read_apart(before: str, after: str, edges: Sequence[Edge]) -> bool:
    """Style sheets part "Politika" from "Tadić" and "Tadić" from "pre 5 minuta"; the markup does not."""
    ended = None
    for edge in edges:
        if not edge.is_start:
            ended = edge
        elif ended and (edge.tag in TIMES or ended.tag in TIMES or _are_two_links(ended, edge)):
            return True
    case_changes = before[-3:].islower() or (before[-3:].isupper() and after[1:3].islower())
    if len(before) > 3 and after[0].isupper() and case_changes:
        return True
    is_age = len(after) <= _MAX_AGE and after.startswith(("pre ", "пре ")) and bool(_DIGIT(after))
    return is_age and any(edge.is_start for edge in edges)


def _are_two_links(first: Edge, second: Edge) -> bool:
    if not (first.tag == second.tag == "a" and "href" in second.attributes):
        return False
    return first.attributes.get("href", "").strip() != second.attributes["href"].strip()
