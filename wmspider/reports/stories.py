"""Clips as templates see them: plain values, grouped by story."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import tzinfo
from typing import Any

from wmspider.reports import view
from wmspider.store.clips.reading import Clip
from wmspider.store.findings.mentions import StoredMention

MOST_SENTENCES = 50  # of a clip, in a message


def as_mentions(clip: Clip) -> list[StoredMention]:
    """The clip's mentions, as those of a job with the topic's name."""
    page = (clip.id, clip.topic, clip.run_id, clip.found_at, False, clip.url, clip.title, clip.url, clip.copy)
    return [StoredMention(*page, *each, clip.outlet, clip.published, clip.authors) for each in clip.mentions]


def stories(clips: Iterable[Clip], zone: tzinfo, language: str) -> list[list[dict[str, Any]]]:
    """Each story's clips, the earliest first. The latest story comes first.

    A clip has what a page has. `title_pieces` marks its title, and `quoted` are those of its other
    sentences that no earlier clip of the story has; `more` counts the ones that were left out.
    """
    grouped: dict[int, list[dict[str, Any]]] = {}
    for clip in sorted(clips, key=lambda clip: clip.cursor):
        story = grouped.setdefault(clip.story_id, [])
        page = next(view.pages(as_mentions(clip), zone, language, in_words=True))
        titles = [each for each in page["sentences"] if each["text"] == clip.title and not each["outputs"]]
        told = {each["text"] for earlier in story for each in earlier["quoted"]}
        quoted = [each for each in page["sentences"] if each not in titles and each["text"] not in told]
        page |= {"id": clip.id, "story": clip.story_id, "partial": clip.partial}
        page |= {"title_pieces": titles[0]["pieces"] if titles else [page["title"]]}
        story.append(page | {"quoted": quoted[:MOST_SENTENCES], "more": len(quoted[MOST_SENTENCES:])})
    return list(reversed(grouped.values()))
