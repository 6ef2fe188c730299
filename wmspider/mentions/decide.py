"""Which of a page's mentions are new. Known keys and found mentions go in, and writes come out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wmspider.items import Key, Mention
from wmspider.mentions import teasers


class Known(NamedTuple):
    """A stored key, its match's range in the folded sentence, and its mention's text until that expires."""

    key: bytes
    start: int
    end: int
    mention_id: int
    sentence: str | None = None


class Writes(NamedTuple):
    """`new` are numbered from -1 down, until the store gives them ids.

    `seen` has, for each mention that the page holds, new or not, the places where it does.
    """

    new: dict[int, Mention]
    keys: set[Known]
    seen: dict[int, list[Mention]]


def keys_to_look_up(found: Sequence[Mention], *, once_per_page: bool = False) -> set[bytes]:
    """The keys that `decide` must be told of. With `once_per_page`, a text key can have countless owners."""
    keys = {key.value for each in found for key in each.all_keys() if key.is_of_page or not once_per_page}
    return keys.union(*(cut + whole for cut, whole in map(teasers.opening, found)))


def decide(found: Sequence[Mention], stored: Iterable[Known], *, once_per_page: bool = False) -> Writes:
    """A mention is new unless a stored key, or an earlier mention of this page, covers its match."""
    known: dict[bytes, list[Known]] = defaultdict(list)
    for each in stored:
        known[each.key].append(each)
    writes = Writes({}, set(), {})
    for mention in found:
        keys, opening = mention.all_keys(), teasers.opening(mention)
        deciding = [key for key in keys if key.is_of_page or not once_per_page]
        pairs = [(each, key.span) for key in deciding for each in known[key.value]]
        owners = _covering(pairs, mention, writes.new)
        if not owners:
            pairs = [(each, mention.span) for each in _other_cuts(mention, opening, known)]
            owners = _covering(pairs, mention, writes.new)
        if not owners:
            number = -1 - len(writes.new)
            writes.new[number], owners = mention, {number: mention.sentence}
        keys += [Key(each, mention.span, True) for each in (opening.cut if mention.is_cut else opening.whole)]
        for owner, sentence in owners.items():
            for added in {Known(key.value, *key.span, owner, sentence) for key in keys} - writes.keys:
                writes.keys.add(added)
                known[added.key].append(added)
            if sentence is not None:
                writes.seen.setdefault(owner, []).append(mention)
    return writes


def _covering(
    pairs: Iterable[tuple[Known, tuple[int, int]]], mention: Mention, new: Mapping[int, Mention]
) -> dict[int, str | None]:
    """The id and sentence of each known mention whose match overlaps the range beside it."""
    owners = {}
    for known, (start, end) in pairs:
        if (first := new.get(known.mention_id)) and first.text_key == mention.text_key:
            # Overlapping matches of one sentence, or its several outputs, are all reported together.
            covers = (first.span, first.output) == (mention.span, mention.output)
        else:
            covers = known.start < end and start < known.end
        if covers:
            owners[known.mention_id] = known.sentence
    return owners


def _other_cuts(
    mention: Mention, opening: teasers.Opening, known: Mapping[bytes, list[Known]]
) -> list[Known]:
    """The known mentions that differ from this one only in where an excerpt was cut."""
    cut, whole = ([each for key in keys for each in known[key][-500:] if each.sentence] for keys in opening)
    if not mention.is_cut:
        # An excerpt stands for one whole sentence, or it would hide later edits beyond its cut.
        completed = {each.mention_id for each in whole}
        cut = [each for each in cut if each.mention_id not in completed]
    shorter = [each for each in cut if teasers.begins(each.sentence or "", mention.sentence)]
    longer = cut + whole if mention.is_cut else []
    return shorter + [each for each in longer if teasers.begins(mention.sentence, each.sentence or "")]
