"""The types of fields. Once validated, durations are seconds and paths are absolute."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationInfo

from wmspider.job import values
from wmspider.job.errors import Invalid
from wmspider.job.secrets import Secret


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise Invalid("must be text in quotes")
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", value):
        raise Invalid("holds a control character; to keep a backslash, use single quotes: '\\b…'")
    if not value.strip():
        raise Invalid("is empty")
    return value.replace("\u00a0", " ").strip()


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _several(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _text_or_texts(value: object) -> str | tuple[str, ...] | None:
    return (tuple(map(_text, value)) or None) if isinstance(value, list | tuple) else _text(value)


def _addresses(value: object) -> object:
    parts = re.split(r"[,;]", value) if isinstance(value, str) else value
    return [part for part in parts if str(part).strip()] if isinstance(parts, list | tuple) else [value]


def _count(value: object) -> object:
    if isinstance(value, bool):
        raise Invalid("must be a whole number")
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
        raise Invalid('keep the password out of the URL: write password = "{secret}"', secret="${NAME}")
    if parts.scheme != "imaps" or not parts.hostname or not parts.username or parts.port == 0:
        raise Invalid("write imaps://USER@HOST/FOLDER, or the path of an mbox or a Maildir")
    return text


def _secret(value: object) -> Secret:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise Invalid("must be text in quotes")
    if re.search(r"[\r\n\x00]", str(value)):
        raise Invalid("must be one line")
    return Secret(str(value))


def _revisit(value: object) -> object:
    return _word(value) if _word(value) in ("auto", "never") else values.duration(value)


def _retention(value: object) -> float | None:
    span = None if _word(value) == "forever" else values.duration(value)
    if span is not None and span < values.DAY:
        raise Invalid('must be at least "1d", or "forever"')
    return span


def _at_least_a_second(value: object) -> float:
    span = values.duration(value)
    if span < 1:
        raise Invalid("{value!r} is less than the shortest allowed, 1 second", value=value)
    return span


Several = BeforeValidator(_several)
Lowercase = BeforeValidator(_word)
Text = Annotated[str, BeforeValidator(_text)]
Count = Annotated[int, BeforeValidator(_count)]
Seconds = Annotated[float, BeforeValidator(values.seconds)]
Duration = Annotated[float, PlainValidator(values.duration)]
Encoding = Annotated[Text, AfterValidator(values.encoding)]
Period = Annotated[float, PlainValidator(_at_least_a_second)]
JobPath = Annotated[Path, PlainValidator(_job_path)]
WebUrl = Annotated[Text, AfterValidator(values.web_url)]
Hidden = Annotated[Secret, PlainValidator(_secret)]
HeaderName = Annotated[str, AfterValidator(values.header_name)]
Texts = Annotated[tuple[Text, ...], Several]
TextOrTexts = Annotated[str | tuple[str, ...], PlainValidator(_text_or_texts)]
JobPaths = Annotated[tuple[JobPath, ...], Several]
Patterns = Annotated[tuple[Annotated[Text, AfterValidator(values.pattern)], ...], Several]
Selectors = Annotated[tuple[Annotated[Text, AfterValidator(values.css_selector)], ...], Several]
Address = Annotated[Text, AfterValidator(values.mail_address)]
Addresses = Annotated[tuple[Address, ...], BeforeValidator(_addresses)]
HomePath = Annotated[Path, PlainValidator(_home_path)]
Mailbox = Annotated[str | Path, PlainValidator(_mailbox)]
Revisit = Annotated[Literal["auto", "never"] | float, PlainValidator(_revisit)]
Retention = Annotated[float | None, PlainValidator(_retention)]
Size = Annotated[int, BeforeValidator(values.size)]
Digest = Annotated[values.Digest | None, PlainValidator(values.digest)]
ReportTime = Annotated[values.ReportTime | None, PlainValidator(values.report_time)]
Hours = Annotated[values.Hours, PlainValidator(values.hours)]
TimeZone = Annotated[Text, AfterValidator(values.time_zone)]
