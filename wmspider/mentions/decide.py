"""Which of a page's mentions are new. Known keys and found mentions go in, and writes come out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wmspider.items import Mention
from wmspider.mentions import teasers


class Known(NamedTuple):
    """A stored key, its match's range in the folded sentence, and its mention's text until that expires."""

    key: bytes
    start: int
    end: int
    mention_id: int
    sentence: str | None = None


class Writes(NamedTuple):
    """`new` are numbered from -1 down, until the store gives them ids. `seen` are all that the page holds."""

    new: dict[int, Mention]
    keys: set[Known]
    seen: set[int]


def keys_to_look_up(found: Sequence[Mention], *, once_per_page: bool = False) -> set[bytes]:
    """The keys that `decide` must be told of. With `once_per_page`, a text key can have countless owners."""
    keys = {each.page_key for each in found} | {each.text_key for each in found if not once_per_page}
    return keys.union(*(opening[:2] for opening in map(teasers.opening, found) if opening))


def decide(found: Sequence[Mention], stored: Iterable[Known], *, once_per_page: bool = False) -> Writes:
    """A mention is new unless a stored key, or an earlier mention of this page, covers its match."""
    known: dict[bytes, list[Known]] = defaultdict(list)
    for each in stored:
        known[each.key].append(each)
    writes = Writes({}, set(), set())
    for mention in found:
        keys = [mention.page_key, mention.text_key]
        candidates = known[mention.page_key] + ([] if once_per_page else known[mention.text_key])
        owners = [each for each in candidates if _covers(each, mention, writes.new)]
        if not owners and (opening := teasers.opening(mention)):
            owners = [
                each for each in _other_cuts(mention, opening, known) if _covers(each, mention, writes.new)
            ]
            keys.append(opening.own)
        if not owners:
            owners = [Known(b"", *mention.span, -1 - len(writes.new), mention.sentence)]
            writes.new[owners[0].mention_id] = mention
        for owner in owners:
            for added in {Known(key, *mention.span, *owner[3:]) for key in keys} - writes.keys:
                writes.keys.add(added)
                if owner.mention_id < 0 or added.key not in keys[:2]:
                    known[added.key].append(added)
        writes.seen.update(owner.mention_id for owner in owners if owner.sentence is not None)
    return writes


def _covers(known: Known, mention: Mention, new: Mapping[int, Mention]) -> bool:
    if (first := new.get(known.mention_id)) and first.text_key == mention.text_key:
        # Overlapping matches of one sentence, or its several outputs, are all reported together.
        return (first.span, first.output) == (mention.span, mention.output)
    return known.start < mention.span[1] and mention.span[0] < known.end


def _other_cuts(
    mention: Mention, opening: teasers.Opening, known: Mapping[bytes, list[Known]]
) -> list[Known]:
    """The known mentions that differ from this one only in where a teaser was cut."""
    near = known[opening.teaser] + known[opening.whole]
    if not opening.is_teaser:
        # A teaser stands for one whole sentence, or it would hide later edits beyond its cut.
        whole = {each.mention_id for each in known[opening.whole]}
        near = [each for each in near if each.mention_id not in whole]
    return [
        each for each in near[-500:] if each.sentence and teasers.are_one(mention.sentence, each.sentence)
    ]
