"""What each HTML tag means for a page's text, and how it nests.

The nesting is libxml2's, since a job's selectors are applied to lxml's tree of the same page.
"""

from __future__ import annotations

from typing import Final

from wmspider.extract.formats.spacing import BOXES, TIMES

# Kinds of elements. `Final` lets the compiler put the values in their place.
BLOCK: Final = 0
LINK: Final = 1
LABEL: Final = 2
TIME: Final = 3
INLINE: Final = 4
BREAK: Final = 5
HIDDEN: Final = 6
POINTER: Final = 7
TEMPLATE: Final = 8
OTHER: Final = 9
_NAMES: Final = {
    OTHER: "head basefont col colgroup frameset isindex param path picture source use",
    INLINE: "abbr big code data del dfn ins kbd mark nobr s strike sub tspan tt u " + " ".join(BOXES),
    BLOCK: """address article aside blockquote body button caption center dd details dialog dir div dl dt
        fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main
        marquee menu nav ol optgroup option p plaintext pre search section select summary table tbody td text
        textarea tfoot th thead tr ul xmp""",
    LINK: "a",
    LABEL: "span small em i b strong sup label font cite",
    TIME: " ".join(TIMES),
    BREAK: "br",
    HIDDEN: "script style title desc metadata iframe noframes noembed datalist rt rp annotation",
    POINTER: "base meta link frame area embed object svg img input noscript",
    TEMPLATE: "template",
}
_VOID: Final = "area base basefont br col frame hr img input isindex link meta param"
_RAW: Final = "iframe noembed noframes plaintext script style textarea title xmp"
# Open elements, and the start tags that close them.
_CLOSED_BY: Final = {
    "p": """address blockquote body caption center col colgroup dd dir div dl dt fieldset form frameset h1 h2
        h3 h4 h5 h6 head hr li listing menu ol p pre table tbody td tfoot th title tr ul xmp""",
    "head": """a abbr acronym address b bdo big blockquote body br center cite code dd dfn dir div dl dt em
        fieldset font form frameset h1 h2 h3 h4 h5 h6 hr i iframe img kbd li listing map menu ol p pre q s
        samp small span strike strong sub sup table tt u ul var xmp""",
    "h1 h2 h3 h4 h5 h6": "fieldset form li p table",
    "pre listing": "dd dl dt fieldset form li table ul",
    "address": "dd dl dt form li ul",
    "a": "a fieldset table td th",
    "b i": "center p td th",
    "u": "p td th",
    "font": "center td th",
    "span": "td th",
    "big s small strike tt": "p",
    "ul": "address form menu pre",
    "ol form": "form",
    "dir menu": "dd dl dt form ul",
    "li": "li",
    "dl": "form li",
    "dt": "dd dl",
    "dd": "dt",
    "caption": "col colgroup tbody tfoot thead tr",
    "colgroup": "colgroup tbody tfoot thead tr",
    "thead tbody": "tbody tfoot",
    "tfoot": "tbody",
    "tr": "tbody tfoot tr",
    "td th": "tbody td tfoot th tr",
    "legend": "fieldset",
    "option": "optgroup option",
}
_RANKED: Final = ["div", "td th", "tr", "thead tbody tfoot", "table", "head body", "html"]
PAGE_RANK: Final = 6  # and above: of `head`, `body` and `html`


class Tag:
    """An element that `is_void` has no content, and one that `is_raw` has text but no tags.

    An end tag is ignored while an element of a higher `rank` is open inside its own.
    """

    def __init__(self, name: str, kind: int) -> None:
        self.name, self.kind = name, kind
        self.is_void = self.is_raw = False
        self.closed_by: frozenset[str] = frozenset()
        self.rank = 0


def _known_tags() -> dict[str, Tag]:
    tags = {name: Tag(name, kind) for kind, names in _NAMES.items() for name in names.split()}
    for name in _VOID.split():
        tags[name].is_void = True
    for name in _RAW.split():
        tags[name].is_raw = True
    for names, closers in _CLOSED_BY.items():
        for name in names.split():
            tags[name].closed_by = frozenset(closers.split())
    for rank, names in enumerate(_RANKED, 1):
        for name in names.split():
            tags[name].rank = rank
    return tags


_KNOWN: Final = _known_tags()


def tag_named(name: str) -> Tag:
    """The tag of that name, in any case. One with a dash is a site's own, and is shown inline."""
    return _KNOWN.get(name) or _KNOWN.get(name := name.lower()) or Tag(name, INLINE if "-" in name else OTHER)
