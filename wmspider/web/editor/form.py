"""The job form: a file's fields as text to edit, and edited text as changes to the file.

Only what differs from the text shown is changed, so all else stays as it was written.
"""

from __future__ import annotations

import posixpath
import re
import secrets
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from flask import request

from wmspider.errors import WmspiderError
from wmspider.job import JobError, Problem, editing, syntax
from wmspider.job.fields import Setting, listed
from wmspider.job.values import duration, format_duration
from wmspider.web.context import centre
from wmspider.web.editor import rules, source, uploads
from wmspider.web.editor.fields import FIELDS, QUERIES, SOURCES, UPLOADS
from wmspider.web.editor.source import MASK
from wmspider.web.i18n import _, cause

DEFAULT_LANGUAGE = "sr"
_TRUE = ("true", "1", "1.0", "on", "t", "y", "yes")
_PAIR = re.compile(r"([^:=]+?)\s*[:=]\s*(.*)")


class _Vault:
    """Secrets typed into a form that was sent back, so that it keeps them without showing them."""

    def __init__(self) -> None:
        self._held: dict[str, str] = {}
        self._lock = threading.Lock()

    def seal(self, secret: str) -> str:
        if MASK in secret:
            return secret
        token = f"{MASK}x{secrets.token_hex(6)}"
        with self._lock:
            self._held[token] = secret
            if len(self._held) > 500:
                del self._held[next(iter(self._held))]
        return token

    def open(self, token: str) -> str:
        return self._held.get(token, token)


_VAULT = _Vault()


class Form:
    """`original` is the text of a valid job, or empty. `values` are what the inputs hold."""

    def __init__(self, original: str = "") -> None:
        self.original = original
        self._written = source.written(original)
        self.shown = {name: _shown(field, self._written.get(name)) for name, field in FIELDS.items()}
        self.values = dict(self.shown)
        self.source = self._first_given(SOURCES)
        self.kind = self._first_given(QUERIES)
        self.errors: dict[str, list[str]] = {}

    def _first_given(self, names: tuple[str, ...]) -> str:
        return next((name for name in names if self.values[name]), names[0])

    def customised(self, names: Iterable[str]) -> int:
        """How many of these fields are not at their defaults."""
        return sum(self.values[name] != _shown(FIELDS[name], None) for name in names)

    def receive(self, names: Iterable[str] = FIELDS) -> None:
        """Take these fields, and their uploads, from the request. One that was not sent stays."""
        for name in names:
            if sent := request.form.getlist(name):
                self.values[name] = _sealed(FIELDS[name], _tidy(sent[-1]))
            if name in UPLOADS:
                self._receive_files(name)
        chosen = request.form.get("source"), request.form.get("kind")
        self.source = chosen[0] if chosen[0] in SOURCES else self._first_given(SOURCES)
        self.kind = chosen[1] if chosen[1] in QUERIES else self._first_given(QUERIES)

    def _receive_files(self, name: str) -> None:
        main, called, tree = (
            [file for file in request.files.getlist(f"{name}-{part}") if file.filename]
            for part in ("files", "subgraphs", "folder")
        )
        if (called or tree) and not main:
            # A folder brings its own copies of the subgraphs.
            main = uploads.earlier(centre().home, self.values[name])[: 1 if tree else None]
        try:
            if (called or tree) and not main:
                raise WmspiderError(_("Upload the main graph together with its subgraphs."))
            paths = uploads.keep(centre().home, name, main + called, tree) if main else []
        except WmspiderError as error:
            self.blame([Problem(name, str(error))])
            return
        if paths and FIELDS[name].kind == "lines":
            self.values[name] = "\n".join(dict.fromkeys([*_lines(self.values[name]), *paths]))
        elif paths:
            self.values[name] = paths[0]

    def rebase(self, shown_then: dict[str, Any]) -> None:
        """The file has changed since the form was shown: keep only what the user changed."""
        for name, value in self.values.items():
            if value == shown_then.get(name):
                self.values[name] = self.shown[name]

    def blame(self, problems: Iterable[Problem]) -> None:
        """Put each problem beside its field; one that has none goes under ""."""
        for field, text, _line in problems:
            near = (
                name for name in FIELDS if f"{field}.".startswith(f"{name}.") or name.startswith(f"{field}.")
            )
            name = "name" if field == "name" else next(near, "")
            self.errors.setdefault(name, []).append(
                cause(text) if name or not field else f"{field}: {cause(text)}"
            )

    def draft(self, path: Path) -> tuple[str, dict[str, Any]]:
        """The file's new text, and the secret fields that changed, with masks where values were kept."""
        changes, typed = {}, {}
        for name, text in self._settled().items():
            if text == self.shown[name]:
                continue
            field = FIELDS[name]
            if field.is_secret and text:
                typed[name] = _typed_secrets(field, text, path)
                changes[name] = _restored(field, typed[name], self._written.get(name), path)
            else:
                changes[name] = _parsed(field, text, self._written.get(name))
        return syntax.mend(editing.edited(self.original, path, changes)), typed

    def _settled(self) -> dict[str, str]:
        values = self.values | {
            name: "" for name in SOURCES + QUERIES if name not in (self.source, self.kind)
        }
        if self.kind == "phrases" and not values["language"]:
            values["language"] = DEFAULT_LANGUAGE
        if "://" not in values["mailbox"]:
            values["password"] = self.shown["password"] if values["mailbox"] == self.shown["mailbox"] else ""
        elif not values["password"] and (variable := rules.mailbox_variable(values["mailbox"])):
            values["password"] = f"${{{variable}}}"
        return values


def _tidy(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def with_scheme(address: str) -> str:
    """People leave out "https://". A colon that is not a port's marks some other scheme."""
    return f"https://{address}" if re.match(r"[^:/]+(:\d+)?([/?#]|$)", address) else address


def _shown(field: Setting, value: Any) -> str:
    if field.kind == "switch":
        on = field.default if value is None else str(value).lower() in _TRUE
        return "on" if on else ""
    if field.kind == "pairs":
        return "\n".join(f"{name}: {MASK}" for name in value or ())
    if field.kind == "secrets":
        return "\n".join(_masked_items(value))
    if field.kind == "secret":
        return "" if value is None else MASK
    text = _tidy(("\n" if field.kind == "lines" else ", ").join(_readable(field, value)))
    if field.kind == "choice":
        return "" if text.lower() == field.default else text.lower()
    return text


def _is_from_jobs(field: Setting, text: str) -> bool:
    """Whether the file counts this path from `jobs/`. The form counts every path from the home."""
    return field.is_path and field.name != "alarm.location" and not re.match(r"[/\\~]|\w+:", text)


def _readable(field: Setting, value: Any) -> list[str]:
    """Each of the field's values, as the form spells it."""
    texts = [str(each).strip() for each in listed(value)]
    if field.name == "interval" and texts:
        return [format_duration(duration(value)) if texts[0].endswith("ms") else texts[0]]
    return [
        posixpath.normpath("jobs/" + text.replace("\\", "/")) if _is_from_jobs(field, text) else text
        for text in texts
    ]


def _spelt(field: Setting, text: str, stored: Any) -> Any:
    """The reverse of `_readable`. A value that the file holds already keeps its spelling."""
    known = dict(zip(_readable(field, stored), listed(stored), strict=True))
    if text in known or not _is_from_jobs(field, text):
        return known.get(text, text)
    path = posixpath.normpath(text.replace("\\", "/"))
    return path.removeprefix("jobs/") if re.match(r"jobs/\w", path) else f"../{path}"


def _masked_items(value: Any) -> dict[str, Any]:
    """Each Apprise URL under its mask, which shows the service."""
    services = [(re.match(r"([a-z]{1,20}://)?", str(each)), each) for each in listed(value)]
    return {f"{found[0] if found else ''}{MASK}{at}": each for at, (found, each) in enumerate(services, 1)}


def _sealed(field: Setting, text: str) -> str:
    if not (field.is_secret and text):
        return text
    if field.kind == "secret":
        return _VAULT.seal(text)
    pairs = [(_PAIR.fullmatch(line) if field.kind == "pairs" else None, line) for line in _lines(text)]
    return "\n".join(
        f"{pair[1]}: {_VAULT.seal(pair[2])}" if pair else _VAULT.seal(line) for pair, line in pairs
    )


def _typed_secrets(field: Setting, text: str, path: Path) -> Any:
    if field.kind == "secret":
        return _VAULT.open(text)
    if field.kind == "secrets":
        return [_VAULT.open(line) for line in _lines(text)]
    pairs = [_PAIR.fullmatch(line) for line in _lines(text)]
    if not all(pairs):
        raise JobError(path, [Problem(field.name, _("One on each line, as name: value."))])
    return {pair[1]: _VAULT.open(pair[2]) for pair in pairs if pair}


def _restored(field: Setting, typed: Any, stored: Any, path: Path) -> Any:
    def checked(value: Any) -> Any:
        if MASK[:3] in str(value):
            raise JobError(path, [Problem(field.name, source.moved_secret())])
        return value

    if field.kind == "pairs":
        kept = stored or {}
        return {
            name: checked(kept.get(name, MASK) if value == MASK else value) for name, value in typed.items()
        }
    if field.kind == "secrets":
        return [checked(_masked_items(stored).get(value, value)) for value in typed]
    return checked(typed)


def _parsed(field: Setting, text: str, stored: Any) -> object:
    """The value to write; None unsets the field."""
    if field.kind == "switch":
        return None if bool(text) == field.default else bool(text)
    if not text:
        return None
    if field.name == "url":
        urls = list(map(with_scheme, _lines(text)))
        return urls[0] if len(urls) == 1 else urls
    if field.kind == "lines":
        return [_spelt(field, line, stored) for line in _lines(text)]
    if field.kind == "number" and re.fullmatch(r"\d{1,12}([.,]\d\d?)?", text):
        return int(text) if text.isdecimal() else float(text.replace(",", "."))
    return _spelt(field, text, stored)
