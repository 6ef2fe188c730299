"""An analyst's commands: read from a form, carried out, and answered in a sentence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

from flask import request

from wmspider.alerts.topics import review, tell_parted
from wmspider.errors import WmspiderError
from wmspider.run.topics.undoing import undo
from wmspider.store.archive.stories import StoryError
from wmspider.store.clips import actions, editing, reading
from wmspider.store.clips.actions import Step
from wmspider.store.clips.editing import LONGEST_COMMENT, LONGEST_TAG, MOST_TAGS, Field, TooManyTagsError
from wmspider.store.clips.reading import Clip, State, Tone
from wmspider.store.clips.review import sent_already
from wmspider.store.tables.base import MAX_SHORT_TEXT
from wmspider.web.arguments import refuse, whole_number
from wmspider.web.context import centre
from wmspider.web.desk.choosing import FIRST_DAY, LAST_DAY
from wmspider.web.i18n import _, _n
from wmspider.web.i18n.formatting import local, zone

_TITLE_SHOWN = 60  # characters


class Done(NamedTuple):
    """`ids` are the clips to return to. `kind` is "warning" or "error" if the analyst must take note."""

    message: str
    ids: Sequence[int] = ()
    kind: str = ""

    def warning(self, note: str) -> Done:
        return self._replace(message=f"{self.message} {note}", kind=self.kind or "warning")


def perform(command: str, clips: Sequence[Clip], step: Step) -> Done:
    """`command` is a name, and for some a value after a colon. Raises WmspiderError for the analyst."""
    name, _colon, value = command.partition(":")
    if name == "undo":
        return _undo(step)
    if name not in _COMMANDS:
        refuse("do")
    if not clips:
        raise WmspiderError(_("Choose a clip first."))
    try:
        return _COMMANDS[name](clips, value, step)
    except TooManyTagsError:
        raise WmspiderError(_("A clip takes at most {n} tags.", n=MOST_TAGS)) from None
    except StoryError:
        raise WmspiderError(_("A private job's articles can only be in a story with each other.")) from None


def _ids(clips: Sequence[Clip]) -> list[int]:
    return [clip.id for clip in clips]


def _typed(name: str) -> str:
    return " ".join(request.form.get(name, "").replace("\0", "").split())


def _listed(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _changed(count: int) -> Done:
    return Done(_n("Changed {n} clip.", "Changed {n} clips.", count) if count else _("Nothing was changed."))


def _state(clips: Sequence[Clip], value: str, step: Step) -> Done:
    state = State(value) if value in list(State) else refuse("do")
    if state is State.APPROVED and (
        gone := {clip.topic for clip in clips} - centre().home.topic_files().keys()
    ):
        raise WmspiderError(
            _("The topic {name} is deleted, so its clips cannot be approved.", name=min(gone))
        )
    spared = _spared(clips, state)
    clips = [clip for clip in clips if clip.id not in spared]
    count = review(centre().store, centre().home, _ids(clips), state, step)
    messages = {
        State.APPROVED: _n("Approved {n} clip.", "Approved {n} clips.", count),
        State.REJECTED: _n("Rejected {n} clip.", "Rejected {n} clips.", count),
        State.HELD: _n("Put {n} clip on hold.", "Put {n} clips on hold.", count),
    }
    message = messages[state] if count else _changed(0).message
    if spared:
        message += " " + _n("{n} clip keeps its decision.", "{n} clips keep their decisions.", len(spared))
    return _with_sent(Done(message), [clip.id for clip in clips if clip.state == State.APPROVED])


def _spared(clips: Sequence[Clip], state: State) -> set[int]:
    """Decided clips stay in a list. Selecting it all to decide the rest must not reverse them.

    The form's `listed` are the states that the list is of.
    """
    listed = request.form.getlist("listed")
    if state is State.HELD or not listed or len({clip.state for clip in clips}) == 1:
        return set()
    return {clip.id for clip in clips if clip.state not in (*listed, state)}


def _with_sent(done: Done, withdrawn: Sequence[int]) -> Done:
    """An analyst who takes back an approval must not believe that the client never got the clip."""
    count = sent_already(centre().store, withdrawn)
    note = _n("{n} clip had been sent already.", "{n} clips had been sent already.", count)
    return done.warning(note) if count else done


def _tone(clips: Sequence[Clip], value: str, step: Step) -> Done:
    if value not in ("", *Tone):
        refuse("do")
    return _changed(editing.put(centre().store, _ids(clips), "tone", value or None, step))


def _tag(clips: Sequence[Clip], _value: str, step: Step) -> Done:
    """A tag after a minus sign is taken off."""
    tags = _listed(_typed("text"))
    if any(len(tag) > LONGEST_TAG for tag in tags):
        raise WmspiderError(_("A tag may have {n} characters at most.", n=LONGEST_TAG))
    added, removed = [t for t in tags if t[0] != "-"], [t[1:].strip() for t in tags if t[0] == "-"]
    return _changed(editing.tag(centre().store, _ids(clips), added, removed, step))


def _untag(clips: Sequence[Clip], value: str, step: Step) -> Done:
    return _changed(editing.tag(centre().store, _ids(clips), (), [value], step))


def _comment(clips: Sequence[Clip], _value: str, step: Step) -> Done:
    text = request.form.get("text", "").replace("\0", "").replace("\r\n", "\n").strip()
    if len(text) > LONGEST_COMMENT:
        raise WmspiderError(_("A comment may have {n} characters at most.", n=LONGEST_COMMENT))
    return _changed(editing.comment(centre().store, _ids(clips), text, step) if text else 0)


def as_typed(clip: Clip) -> dict[str, str]:
    """What the form of corrections starts with."""
    day, clock = clip.published or "", ""
    if clip.has_time:
        day, clock = f"{local(clip.dated_at):%Y-%m-%d %H:%M}".split()
    return {"title": clip.title, "day": day, "time": clock, "authors": ", ".join(clip.authors)}


def _published() -> str | None:
    try:
        day = date.fromisoformat(_typed("day")) if _typed("day") else None
        clock = time.fromisoformat(_typed("time")) if _typed("time") else None
    except ValueError:
        raise WmspiderError(_("That is not a valid date and time.")) from None
    if (day and not FIRST_DAY <= day <= LAST_DAY) or (clock and not day):
        raise WmspiderError(_("That is not a valid date and time."))
    if day and clock:
        return f"{datetime.combine(day, clock, zone()).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return day.isoformat() if day else None


def _correct(clips: Sequence[Clip], _value: str, step: Step) -> Done:
    """Only what was edited in the form is written, to the article's clips in every topic."""
    if not _typed("title") or max(len(_typed("title")), len(_typed("authors"))) > MAX_SHORT_TEXT:
        raise WmspiderError(_("Give a title. It and the authors may have {n} characters.", n=MAX_SHORT_TEXT))
    values: list[tuple[Field, Any, list[str]]] = [
        ("title", _typed("title"), ["title"]),
        ("published", _published(), ["day", "time"]),
        ("authors", _listed(_typed("authors")), ["authors"]),
    ]
    ids = list(editing.of_article(centre().store, clips[0].article_id).values())
    counts = [
        editing.put(centre().store, ids, name, value, step)
        for name, value, inputs in values
        if any(_typed(each) != _typed(f"was-{each}") for each in inputs)
    ]
    return _changed(max(counts, default=0))


def _split(clips: Sequence[Clip], _value: str, step: Step) -> Done:
    editing.split(centre().store, sorted({clip.article_id for clip in clips}), step)
    tell_parted(centre().store, centre().home, actions.of_step(centre().store, step.key))
    return Done(_("Split off as a story of its own."))


def _join(clips: Sequence[Clip], _value: str, step: Step) -> Done:
    if (other := whole_number("other")) is not None:
        if not (found := reading.by_id(centre().store, [other])):
            raise WmspiderError(_("There is no clip {n}.", n=other))
        clips = [*clips, *found]
    if len({clip.story_id for clip in clips}) < 2:
        raise WmspiderError(_("Select clips of two or more stories to join."))
    editing.join(centre().store, sorted({clip.article_id for clip in clips}), step)
    return Done(_("Joined into one story."))


def _undo(step: Step) -> Done:
    undone = undo(centre().store, centre().home, step.actor, step.conflicts)
    if not undone:
        return Done(_("Nothing was changed.") if step.conflicts else _("There is nothing to undo."))
    ids = sorted({action.clip_id for action in undone})
    # The command may be an old one, on clips that the page does not show.
    (first,) = reading.by_id(centre().store, ids[:1])
    title = (first.title or _("Untitled"))[:_TITLE_SHOWN]
    title += "…" if len(ids) > 1 or len(first.title) > _TITLE_SHOWN else "."
    message = _n("Undone for {n} clip: {title}", "Undone for {n} clips: {title}", len(ids), title=title)
    approved = [each.clip_id for each in undone if (each.field, each.new) == ("state", State.APPROVED)]
    return _with_sent(Done(message, ids), approved)


_COMMANDS: dict[str, Callable[[Sequence[Clip], str, Step], Done]] = {
    "state": _state,
    "tone": _tone,
    "tag": _tag,
    "untag": _untag,
    "comment": _comment,
    "correct": _correct,
    "split": _split,
    "join": _join,
}
