"""The form of a job or a topic: a file's fields as text to edit, and edited text as changes to the file.

Only what differs from the text shown is changed, so all else stays as it was written.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Self

from flask import request

from wmspider.errors import WmspiderError
from wmspider.job import Job, JobError, Problem, editing, syntax
from wmspider.job.fields import settings
from wmspider.job.query import Query
from wmspider.web.arguments import refuse
from wmspider.web.editor import files, inputs, rules, source
from wmspider.web.editor.fields import QUERIES, RECIPIENTS, SOURCES, UPLOADS, sections
from wmspider.web.i18n import cause

DEFAULT_LANGUAGE = "sr"


class Form:
    """`original` is the text of a valid file of the model, or empty. `values` are what the inputs hold.

    `source` and `kind` are the chosen ones of `sources` and `queries`. A topic has no source.
    """

    def __init__(self, original: str = "", model: type[Query] = Job) -> None:
        self.original, self.model, self.fields = original, model, settings(model)
        self.sections = sections(model)
        self.sources = [name for name in SOURCES if name in self.fields]
        self.queries = [name for name in QUERIES if name in self.fields]
        self._folder = "jobs" if model is Job else "jobs/topics"
        self._written = source.written(original, model)
        self.shown = {
            name: inputs.shown(field, self._written.get(name), self._folder)
            for name, field in self.fields.items()
        }
        self.values = self.shown | ({} if original else {"language": DEFAULT_LANGUAGE})
        self.source = self._chosen(self.sources)
        self.kind = self._chosen(self.queries)
        self.errors: dict[str, list[str]] = {}

    def _chosen(self, names: list[str], wanted: str | None = None) -> str:
        given = [name for name in names if name == wanted] + [name for name in names if self.values[name]]
        return next(iter(given + names), "")

    def copied(self) -> Self:
        """The form of a new file like this one. It has no recipients, since it may be for another client."""
        return type(self)(editing.edited(self.original, Path(), dict.fromkeys(RECIPIENTS)), self.model)

    def only(self, names: Collection[str]) -> Self:
        """A form in which only these fields are changed."""
        form = type(self)(self.original, self.model)
        form.values |= {name: self.values[name] for name in names}
        form.kind = self.kind
        return form

    def customised(self, names: Iterable[str]) -> int:
        """How many of these fields are not at their defaults."""
        return sum(self.values[name] != inputs.shown(self.fields[name], None, self._folder) for name in names)

    def files(self, name: str) -> list[files.Row]:
        return list(files.rows(name, inputs.lines(self.values[name])))

    def is_hidden(self, name: str) -> bool:
        """Whether the field is in a tab that is not chosen."""
        tab = {"levels": "url", "password": "mailbox"}.get(name, name)
        return tab in (*self.sources, *self.queries) and tab not in (self.source, self.kind)

    def receive(self) -> None:
        """Take the fields, and their uploads, from the request. One that the user did not change stays."""
        then = _shown_then()
        for name, field in self.fields.items():
            if sent := request.form.getlist(name):
                # The file may have been changed elsewhere since the form was shown.
                text = inputs.received(field, sent)
                self.values[name] = self.shown[name] if text == then.get(name) else text
            try:
                if name in UPLOADS:
                    self.values[name] = "\n".join(files.received(name, inputs.lines(self.values[name])))
            except WmspiderError as error:
                self.blame([Problem(name, str(error))])
        self.source = self._chosen(self.sources, request.form.get("source"))
        self.kind = self._chosen(self.queries, request.form.get("kind"))

    def blame(self, problems: Iterable[Problem]) -> None:
        """Put each problem beside its field; one that has none goes under ""."""
        for field, text, _line in problems:
            near = (
                name
                for name in self.fields
                if f"{field}.".startswith(f"{name}.") or name.startswith(f"{field}.")
            )
            name = "name" if field == "name" else next(near, "")
            self.errors.setdefault(name, []).append(
                cause(text) if name or not field else f"{field}: {cause(text)}"
            )

    def draft(self, path: Path) -> tuple[str, dict[str, Any]]:
        """The file's new text, and the secret fields that changed, with masks where values were kept."""
        changes, typed, problems = {}, {}, []
        for name, text in self._settled().items():
            if text == self.shown[name]:
                continue
            field, stored = self.fields[name], self._written.get(name)
            try:
                if field.is_secret and text:
                    typed[name] = inputs.typed_secrets(field, text)
                    changes[name] = inputs.restored(field, typed[name], stored)
                else:
                    changes[name] = inputs.parsed(field, text, stored, self._folder)
            except ValueError as error:
                problems.append(Problem(name, str(error)))
        if problems:
            raise JobError(path, problems)
        return syntax.mend(editing.edited(self.original, path, changes)), typed

    def _settled(self) -> dict[str, str]:
        unchosen = {*self.sources, *self.queries} - {self.source, self.kind}
        values = self.values | dict.fromkeys(unchosen, "")
        if self.kind in ("phrases", "boolean") and not values["language"]:
            values["language"] = DEFAULT_LANGUAGE
        if "mailbox" not in values:
            return values
        if "://" not in values["mailbox"]:
            values["password"] = self.shown["password"] if values["mailbox"] == self.shown["mailbox"] else ""
        elif not values["password"] and (variable := rules.mailbox_variable(values["mailbox"])):
            values["password"] = f"${{{variable}}}"
        return values


def _shown_then() -> dict[str, object]:
    try:
        return dict(json.loads(request.form.get("shown", "{}")))
    except (ValueError, TypeError, RecursionError):
        refuse("shown")
