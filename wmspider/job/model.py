"""The fields of a job. Durations are seconds and paths are absolute once validated."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from wmspider.job import values
from wmspider.job.secrets import Secret


class FieldError(ValueError):
    """A fault between fields, blamed on one of them."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", value):
        raise ValueError("holds a control character; to keep a backslash, use single quotes: '\\b…'")
    if not value.strip():
        raise ValueError("is empty")
    return value.replace("\u00a0", " ").strip()


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _several(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _addresses(value: object) -> object:
    parts = re.split(r"[,;]", value) if isinstance(value, str) else value
    return [part for part in parts if str(part).strip()] if isinstance(parts, list) else [value]


def _count(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a whole number")
    return value


def _path_from(base: str, value: object, info: ValidationInfo) -> Path:
    # A job file moves between Windows and other systems, so both separators work on both.
    written = os.path.expanduser(_text(value).replace("\\", "/"))
    return Path(os.path.normpath(Path((info.context or {})[base], written)))


def _job_path(value: object, info: ValidationInfo) -> Path:
    return _path_from("folder", value, info)


def _home_path(value: object, info: ValidationInfo) -> Path:
    return _path_from("home", value, info)


def _mailbox(value: object, info: ValidationInfo) -> str | Path:
    text = _text(value)
    if "://" not in text:
        return _job_path(text, info)
    parts = urlsplit(text)
    if parts.password:
        raise ValueError('keep the password out of the URL: write password = "${NAME}"')
    if parts.scheme != "imaps" or not parts.hostname or not parts.username or parts.port == 0:
        raise ValueError("write imaps://USER@HOST/FOLDER, or the path of an mbox or a Maildir")
    return text


def _secret(value: object) -> Secret:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("must be text in quotes")
    if re.search(r"[\r\n\x00]", str(value)):
        raise ValueError("must be one line")
    return Secret(str(value))


def _revisit(value: object) -> object:
    return _word(value) if _word(value) in ("auto", "never") else values.duration(value)


def _retention(value: object) -> float | None:
    span = None if _word(value) == "forever" else values.duration(value)
    if span is not None and span < values.DAY:
        raise ValueError('must be at least "1d", or "forever"')
    return span


def _at_least_a_second(value: object) -> float:
    span = values.duration(value)
    if span < 1:
        raise ValueError(f"{value!r} is less than the shortest allowed, 1 second")
    return span


_Several = BeforeValidator(_several)
_Word = BeforeValidator(_word)
Text = Annotated[str, BeforeValidator(_text)]
Count = Annotated[int, BeforeValidator(_count)]
Seconds = Annotated[float, BeforeValidator(values.seconds)]
Period = Annotated[float, PlainValidator(_at_least_a_second)]
JobPath = Annotated[Path, PlainValidator(_job_path)]
WebUrl = Annotated[Text, AfterValidator(values.web_url)]
Hidden = Annotated[Secret, PlainValidator(_secret)]
HeaderName = Annotated[str, AfterValidator(values.header_name)]
Texts = Annotated[tuple[Text, ...], _Several]
JobPaths = Annotated[tuple[JobPath, ...], _Several]
Patterns = Annotated[tuple[Annotated[Text, AfterValidator(values.pattern)], ...], _Several]
Selectors = Annotated[tuple[Annotated[Text, AfterValidator(values.css_selector)], ...], _Several]
Address = Annotated[Text, AfterValidator(values.mail_address)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)


class Alarm(_Table):
    email: Annotated[tuple[Address, ...], BeforeValidator(_addresses)] = ()
    location: Annotated[Path, PlainValidator(_home_path)] | None = None
    notify: Annotated[tuple[Hidden, ...], _Several] = ()
    digest: Annotated[values.Digest | None, PlainValidator(values.digest)] = None
    templates: JobPath | None = None
    after_failures: Count = Field(3, ge=0, le=10_000)


class Auth(_Table):
    user: Hidden
    password: Hidden


class Login(_Table):
    url: WebUrl
    fields: dict[str, Hidden]


class Job(_Table):
    """A validated job. `name` and `path` come from its file's name, not from its content."""

    name: str
    path: Path

    url: Annotated[tuple[WebUrl, ...], _Several] = ()
    folder: JobPath | None = None
    mailbox: Annotated[str | Path, PlainValidator(_mailbox)] | None = None
    password: Hidden | None = None
    include: Texts = ()
    exclude: Texts = ()

    graph: JobPath | None = None
    query: Text | None = None
    phrases: Texts = ()
    unless: Text | None = None
    language: Annotated[Text, _Word] | None = None
    unaccented: bool = True
    dictionaries: JobPaths = ()
    morpho_dictionaries: JobPaths = ()
    alphabet: JobPath | None = None
    unitex_folder: JobPath | None = None
    repository: JobPath | None = None
    policy: Annotated[Literal["longest", "shortest", "all"], _Word] = "longest"
    outputs: Annotated[Literal["ignore", "merge", "replace"], _Word] = "ignore"

    interval: Period = 1800.0
    paused: bool = False
    active_hours: Annotated[values.Hours, PlainValidator(values.hours)] | None = None
    timezone: Annotated[Text, AfterValidator(values.time_zone)] | None = None

    levels: Count = Field(2, ge=1, le=1000)
    scope: Annotated[Literal["site", "any"], _Word] = "site"
    allow: Patterns = ()
    deny: Patterns = ()
    select: Selectors = ()
    remove: Selectors = ()
    revisit: Annotated[Literal["auto", "never"] | float, PlainValidator(_revisit)] = "auto"
    delay: Seconds = Field(0.5, ge=0, le=3600)
    max_pages: Count = Field(1000, ge=1, le=10_000_000)
    max_time: Period = 1200.0
    max_size: Annotated[int, BeforeValidator(values.size)] = Field(20_000_000, ge=1000, le=10**9)
    timeout: Seconds = Field(60.0, gt=0, le=3600)
    retries: Count = Field(3, ge=0, le=100)

    verify_tls: bool = True
    render: bool = False
    headers: dict[HeaderName, Hidden] = Field(default_factory=dict)
    cookies: dict[HeaderName, Hidden] = Field(default_factory=dict)
    auth: Auth | None = None
    login: Login | None = None
    proxy: Hidden | None = None

    once_per: Annotated[Literal["job", "page"], _Word] = "job"
    ignore: Patterns = ()
    baseline: bool = False
    retention: Annotated[float | None, PlainValidator(_retention)] = None
    keep_runs: Count = Field(100, ge=1, le=1_000_000)
    alarm: Alarm = Field(default_factory=Alarm)

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        self._require_one_of("url", "folder", "mailbox")
        self._require_one_of("query", "graph", "phrases")
        if self.phrases and not self.language:
            raise FieldError("language", 'is required with phrases, such as language = "sr"')
        if isinstance(self.mailbox, str) and not self.password:
            raise FieldError("password", 'is required for IMAP, such as password = "${MAIL_PASSWORD}"')
        return self

    def _require_one_of(self, *names: str) -> None:
        given = [name for name in names if getattr(self, name)]
        if not given:
            raise FieldError(names[0], f"is required, or else {' or '.join(names[1:])}")
        if len(given) > 1:
            raise FieldError(given[1], f"cannot go with {given[0]}; keep one of them")

    @property
    def zone(self) -> tzinfo:
        """The time zone of active hours, digests and times in alerts; by default the machine's."""
        from zoneinfo import ZoneInfo

        if self.timezone:
            return ZoneInfo(self.timezone)
        from tzlocal import get_localzone

        return get_localzone()

    def secrets(self) -> Iterator[tuple[str, Secret]]:
        """Every secret, with the name of its field."""
        for name in ("password", "proxy"):
            if secret := getattr(self, name):
                yield name, secret
        tables = {
            "headers": self.headers,
            "cookies": self.cookies,
            "auth": dict(self.auth or ()),
            "login.fields": self.login.fields if self.login else {},
        }
        for table, entries in tables.items():
            yield from ((f"{table}.{key}", secret) for key, secret in entries.items())
        yield from (("alarm.notify", secret) for secret in self.alarm.notify)


TABLES: dict[str, type[BaseModel]] = {"alarm": Alarm, "auth": Auth, "login": Login}
FIELDS = tuple(name for name in Job.model_fields if name not in ("name", "path"))
