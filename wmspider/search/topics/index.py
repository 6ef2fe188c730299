"""Topics by the words that they require, so that an article meets only those that it can satisfy."""

from __future__ import annotations

from wmspider.fst.required import Required
from wmspider.search.article import ArticleKeys
from wmspider.search.topics.summaries import decode
from wmspider.text.keys import PREFIX


class TopicIndex:
    """Each topic stands under the keys of its rarest set. The others are read when one of those is met."""

    def __init__(self) -> None:
        self._by_key: dict[str, list[str]] = {}
        self._prefix_lengths: set[int] = set()
        self._always: list[str] = []
        self._encoded: dict[str, str] = {}
        self._required: dict[str, Required] = {}

    def add(self, name: str, encoded: str) -> None:
        self._encoded[name] = encoded
        rarest = encoded.partition("\t")[0]
        if not rarest:
            self._always.append(name)
            return
        for key in rarest.split(" "):
            self._by_key.setdefault(key, []).append(name)
        if PREFIX in rarest:
            self._prefix_lengths.update(len(key) for key in rarest.split(" ") if key[-1] == PREFIX)

    def candidates(self, keys: ArticleKeys) -> list[str]:
        present = [keys.whole.keys, *map(keys.whole.prefixes, self._prefix_lengths)]
        met = {name for each in present for key in each & self._by_key.keys() for name in self._by_key[key]}
        for name in met.difference(self._required):
            self._required[name] = decode(self._encoded[name])[1:]
        return [*self._always, *(name for name in met if keys.has(self._required[name]))]
