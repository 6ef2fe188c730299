"""An article's text, as queries over whole articles search it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wmspider.fst import Match
from wmspider.fst.required import Required, WordKeys
from wmspider.search.piecewise import without_tags
from wmspider.text.keys import KeySet, text_keys
from wmspider.text.normalize import normalize_text

ROLES = {"article": ("title", "lead", "body"), "comments": ("comment",), "captions": ("caption",)}
_SEARCHED = frozenset(role for roles in ROLES.values() for role in roles)
_QUOTED = ("left", "match", "right", "sentence", "output")


class ArticleText:
    """`blocks` start with a normalized text and a role, as the archive's do.

    Matches are given by an index into `texts` and `roles`: the blocks as they came, then the comments,
    then the title if no block is one. Every query that searches the article shares its keys.
    """

    def __init__(self, title: str, blocks: Iterable[Sequence[Any]], comments: Iterable[str] = ()) -> None:
        pairs = [(block[0], str(block[1])) for block in blocks] + [(text, "comment") for text in comments]
        if title and all(role != "title" for _, role in pairs):
            pairs.append((normalize_text(title), "title"))
        self.texts: list[str] = [text for text, _ in pairs]
        self.roles: list[str] = [role for _, role in pairs]
        self._keys: dict[WordKeys | None, ArticleKeys] = {}

    def keys(self, rules: WordKeys | None = None) -> ArticleKeys:
        """By the rules of a query's dictionaries, or else as the words are spelt."""
        rules = None if rules is None or rules.is_plain else rules
        if rules not in self._keys:
            read = rules.of_text if rules else text_keys
            searched = (at for at, role in enumerate(self.roles) if role in _SEARCHED)
            self._keys[rules] = ArticleKeys({at: read(without_tags(self.texts[at])) for at in searched})
        return self._keys[rules]


class ArticleKeys:
    """The word keys of the blocks that can be searched."""

    def __init__(self, blocks: dict[int, set[str]]) -> None:
        self.whole = KeySet(set[str]().union(*blocks.values()))
        self._blocks = {at: KeySet(keys) for at, keys in blocks.items()}

    def has(self, required: Required) -> bool:
        return all(map(self.whole.has_any, required))

    def blocks_with(self, required: Required) -> list[int]:
        if not self.has(required):
            return []
        return [at for at, keys in self._blocks.items() if all(map(keys.has_any, required))]


def quotes(article: ArticleText, matches: Mapping[int, Sequence[Match]]) -> list[dict[str, Any]]:
    """Each match with its context, its sentence and the role of its block. Those of the title come first."""
    from wmspider.extract import Block
    from wmspider.mentions import find_mentions

    return [
        {name: getattr(mention, name) for name in _QUOTED} | {"role": article.roles[at]}
        for at in sorted(matches, key=lambda at: (article.roles[at] != "title", at))
        for mention in find_mentions("", Block(article.texts[at]), matches[at], base="")
    ]
