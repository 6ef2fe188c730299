"""A job's CSS selectors. They need a tree, so only jobs that have them pay for one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from lxml import etree

from wmspider.errors import WmspiderError
from wmspider.extract import limits
from wmspider.extract.block import Block
from wmspider.extract.formats.tags import tag_named
from wmspider.extract.formats.walker import Walker
from wmspider.extract.outline import Selected

# A tree would lose whatever follows these.
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)


def check_selector(selector: str) -> None:
    """Raise `WmspiderError` unless this is a CSS selector that can be applied."""
    _xpath(selector)


def narrowed(markup: str, select: Sequence[str], remove: Sequence[str]) -> list[Block] | None:
    """The blocks inside `select` and outside `remove`; None if the page is too deep or large for a tree."""
    if (root := _tree(markup)) is None:
        return None
    kept = {element for selector in select for element in root.xpath(_xpath(selector))} if select else {root}
    removed = {element for selector in remove for element in root.xpath(_xpath(selector))}
    return _blocks(root, kept, removed)


class PageTree:
    """A page's tree, which is built when a selector is first applied."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    @cached_property
    def _root(self) -> Any:
        return _tree(self._markup)

    def select(self, selectors: Sequence[str]) -> list[Selected]:
        """The outermost elements that any of `selectors` finds, in the page's order."""
        if not selectors or self._root is None:
            return []
        found = self._root.xpath(" | ".join(map(_xpath, selectors)))
        chosen = set(found)
        return [
            Selected(dict(element.attrib), [block.text for block in _blocks(element, {element}, set())])
            for element in found
            if chosen.isdisjoint(element.iterancestors())
        ]


def _tree(markup: str) -> Any:
    """The root element; None if the page is too deep or large for a tree."""
    if markup.count("<") > limits.MAX_TREE_TAGS:
        return None
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_PAGE_END.sub(b"", markup.encode(errors="replace")) or b" ", parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        return None
    return etree.Element("html") if root is None else root


def _blocks(root: Any, kept: set[Any], removed: set[Any]) -> list[Block]:
    walker = Walker()
    inside_kept = inside_removed = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        step = 1 if event == "start" else -1
        if element in kept:
            inside_kept += step
            if inside_kept == (step == 1):
                walker.flush()
        if element in removed:
            inside_removed += step
        if step == 1:
            walker.start(tag_named(element.tag), dict(element.attrib))
        else:
            walker.end(tag_named(element.tag))
        text = element.text if step == 1 else element.tail
        if text and inside_kept and not inside_removed:
            walker.text(text)
    walker.flush()
    return walker.blocks


@lru_cache(maxsize=256)
def _xpath(selector: str) -> str:
    from cssselect import HTMLTranslator, SelectorError, parse

    try:
        if any(part.pseudo_element for part in parse(selector)):
            raise SelectorError("a pseudo-element selects no element")
        path: str = HTMLTranslator().css_to_xpath(selector)
        etree.Element("html").xpath(path)
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise WmspiderError(f"{selector!r} is not a usable CSS selector: {error}") from None
    return path
