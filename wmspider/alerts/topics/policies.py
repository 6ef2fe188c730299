"""What a topic does with its clips."""

from __future__ import annotations

from collections.abc import Sequence

from wmspider.alerts.channels import routes
from wmspider.alerts.topics.registry import register
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.topic import Topic, load_topic
from wmspider.store import Store
from wmspider.store.clips import reading
from wmspider.store.clips.actions import Action, Step
from wmspider.store.clips.reading import State
from wmspider.store.clips.review import decide, tell_stories, topics_with_reprints
from wmspider.store.clips.writing import Policy


def policy(topic: Topic) -> Policy:
    once_per_story, in_comments = topic.once_per == "story", "comments" in topic.within
    told = [route for route in routes(topic) if not (topic.alarm.report_only and route.channel == "email")]
    return Policy(topic.name, told, topic.review, topic.max_age, once_per_story, in_comments, topic.jobs)


def review(store: Store, home: Home, ids: Sequence[int], state: State, step: Step | None = None) -> int:
    """Put the clips in a state, and return how many were in another.

    Raises WmspiderError, and changes nothing, if there is no such clip, or if one is to be approved while
    its topic's file cannot say who is to hear of it.
    """
    register(store, home)
    clips = reading.by_id(store, ids)
    if unknown := sorted(set(ids) - {clip.id for clip in clips}):
        raise WmspiderError(f"no clip has the id {', '.join(map(str, unknown[:10]))}")
    policies = []
    for name in {clip.topic for clip in clips}:
        try:
            policies.append(policy(load_topic(home, name)))
        except WmspiderError:
            if state is State.APPROVED:
                raise
            policies.append(Policy(name))
    step = step or Step()
    return sum(
        decide(store, each, [c.id for c in clips if c.topic == each.topic], state, step) for each in policies
    )


def tell_parted(store: Store, home: Home, done: Sequence[Action]) -> None:
    """With `once_per = "story"`, a clip that these actions have shown to be no reprint is owed its alert."""
    stories = {story for each in done if each.field == "story_id" for story in (each.old, each.new)}
    if not stories:
        return
    register(store, home)
    for name in home.topic_files().keys() & topics_with_reprints(store, stories):
        tell_stories(store, policy(load_topic(home, name)), stories)
