"""Taking back an analyst's last step."""

from __future__ import annotations

from wmspider.alerts.topics import review, tell_parted
from wmspider.home import Home
from wmspider.store import Store
from wmspider.store.clips import actions, editing, reading
from wmspider.store.clips.actions import Action, Step
from wmspider.store.clips.reading import State


def undo(store: Store, home: Home, actor: str, conflicts: list[Action]) -> list[Action]:
    """Returns the actions that were undone. The next call undoes the step before.

    What another person has changed since is left alone, and their actions are added to `conflicts`.
    """
    done = actions.last_step(store, actor)
    if not done:
        return []
    step = Step(actor, done[0].id, can_undo=False, conflicts=conflicts)
    alike: dict[str, list[Action]] = {}
    for action in done:
        alike.setdefault(repr((action.field, action.old, action.new)), []).append(action)
    for group in alike.values():
        _restore(store, home, group[0], [each.clip_id for each in group], step)
    actions.mark_undone(store, done[0].step)
    left = {(each.clip_id, each.field) for each in conflicts}
    undone = [each for each in done if (each.clip_id, each.field) not in left]
    tell_parted(store, home, undone)
    return undone


def _restore(store: Store, home: Home, action: Action, ids: list[int], step: Step) -> None:
    match name := action.field:
        case "state":
            review(store, home, ids, State(action.old), step)
        case "tags":
            lost = [tag for tag in action.old if tag not in action.new]
            editing.tag(store, ids, lost, set(action.new) - set(action.old), step)
        case "story_id":
            with store.read() as connection:
                free = actions.uncontested(connection, step, name, ids)
            if articles := sorted({clip.article_id for clip in reading.by_id(store, free)}):
                editing.put_back(store, articles, action.old, step)
        case "tone" | "title" | "published" | "authors":
            editing.put(store, ids, name, action.old, step)
