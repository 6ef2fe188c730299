"""Clips as the list and the reading pane show them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from wmspider.store.archive import articles
from wmspider.store.clips import actions, changes, reading
from wmspider.store.clips.actions import Action
from wmspider.store.clips.reading import Clip, ClipMention, State
from wmspider.web.auth.access import viewer
from wmspider.web.context import centre

Pieces = list[tuple[str, bool]]  # text, and whether it is a match
_MOST_REPRINTS = 50


@dataclass(frozen=True, slots=True)
class Row:
    """A client's has no `history`."""

    clip: Clip
    history: Sequence[Action]

    @property
    def stamp(self) -> str:
        """It changes whenever the clip would be shown otherwise."""
        return f"{self.history[-1].id if self.history else 0}-{self.clip.status}-{self.clip.version_id}"

    @property
    def decision(self) -> Action | None:
        return next((each for each in reversed(self.history) if each.field == "state"), None)

    @property
    def comments(self) -> list[Action]:
        return [each for each in self.history if each.field == "comment"]

    @property
    def title(self) -> Pieces:
        return marked(self.clip.title, [each for each in self.clip.mentions if each.role == "title"])

    @property
    def quote(self) -> ClipMention | None:
        return next((each for each in self.clip.mentions if each.role != "title"), None)


class Paragraph(NamedTuple):
    role: str
    pieces: Pieces


def rows(clips: Sequence[Clip]) -> list[Row]:
    history: dict[int, list[Action]] = {clip.id: [] for clip in clips}
    for action in actions.of_clips(centre().store, list(history)) if viewer().is_staff else ():
        history[action.clip_id].append(action)
    return [Row(clip, history[clip.id]) for clip in clips]


def by_story(clips: Sequence[Clip]) -> list[list[Row]]:
    """Each topic's stories, in the order of their first clips in the list."""
    stories: dict[tuple[str, int], list[Row]] = {}
    for row in rows(clips):
        stories.setdefault((row.clip.topic, row.clip.story_id), []).append(row)
    return list(stories.values())


def _places(text: str, mention: ClipMention) -> Iterator[tuple[int, int]]:
    left, right, start = mention.left.strip(), mention.right.strip(), -1
    while mention.match and (start := text.find(mention.match, start + 1)) >= 0:
        end = start + len(mention.match)
        before, after = text[max(start - len(left) - 2, 0) : start], text[end : end + len(right) + 2]
        # No context means the edge of a block.
        if (before.rstrip().endswith(left) if left else not before.strip()) and (
            after.lstrip().startswith(right) if right else not after.strip()
        ):
            yield start, end


def marked(text: str, mentions: Sequence[ClipMention]) -> Pieces:
    """A match is marked only in the context that it was found in."""
    pieces, at = [], 0
    for start, end in sorted(place for each in mentions for place in _places(text, each)):
        if end > at:
            pieces += [(text[at:start], False), (text[max(at, start) : end], True)]
            at = end
    return [piece for piece in (*pieces, (text[at:], False)) if piece[0]]


def _paragraphs(clip: Clip) -> Iterator[Paragraph]:
    """The text that the clip was made from, and those readers' comments that matched."""
    with centre().store.read() as connection:
        content = articles.version(connection, clip.version_id).content
    for block, role, *_ in content.blocks:
        if role not in ("title", "furniture"):
            yield Paragraph(role, marked(block, [each for each in clip.mentions if each.role == role]))
    comments = [each for each in clip.mentions if each.role == "comment"]
    for sentence in dict.fromkeys(each.sentence for each in comments):
        words = [each.match for each in comments if each.sentence == sentence and each.match in sentence]
        parts = [sentence.partition(word) for word in words]
        yield Paragraph("comment", marked(sentence, [ClipMention(*each, "", None, "") for each in parts]))


def story_of(clip: Clip) -> list[Clip]:
    """The story's clips in the same topic, newest first. A rejected one is in no story but its own page's."""
    its = reading.Filter([clip.topic], (State.HELD, State.APPROVED), story_id=clip.story_id)
    found = reading.page_of(centre().store, its.within(viewer().clips), _MOST_REPRINTS)
    return found if any(each.id == clip.id for each in found) else [clip, *found]


def pane(clip: Clip) -> dict[str, Any]:
    store = centre().store
    return {
        "row": rows([clip])[0],
        "paragraphs": list(_paragraphs(clip)),
        "reprints": [each for each in story_of(clip) if each.id != clip.id],
        "changes": changes.of_clip(store, clip.id),
        "copies": reading.copies_of(store, clip),
    }
