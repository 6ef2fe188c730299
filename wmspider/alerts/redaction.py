"""Keeping secrets out of logs, the store and error messages."""

from __future__ import annotations

import logging
import os
import re
import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.fields import Model

_MASK = "***"
_USER_INFO = re.compile(r"://([^:/]*):(.*)@", re.DOTALL)
_installed: set[str] = set()
_installing = threading.Lock()


def redact(text: str, job: Model | None, home: Home) -> str:
    return _pattern(_secrets(job, home)).sub(_MASK, text)


def install(job: Model | None, home: Home) -> None:
    """From now on every log record hides these secrets, and those installed before."""
    with _installing:
        _installed.update(_secrets(job, home))
        _Record.hidden = _pattern(_installed)
    logging.setLogRecordFactory(_Record)


class _Record(logging.LogRecord):
    """Masks when the message is formatted, so a record that no handler wants costs nothing more."""

    hidden: re.Pattern[str]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.exc_info:
            # Scrapy passes tuples whose traceback is not a real one.
            with suppress(AttributeError, TypeError):
                self.exc_text = self.hidden.sub(_MASK, logging.Formatter().formatException(self.exc_info))

    def getMessage(self) -> str:
        return self.hidden.sub(_MASK, super().getMessage())


def _pattern(secrets: Iterable[str]) -> re.Pattern[str]:
    """A short secret is hidden only as a whole word, and one of two characters not at all."""
    spellings = {
        spelling
        for secret in secrets
        if len(secret) > 2
        for spelling in (secret, *_encoded(secret.encode(errors="surrogateescape")), repr(secret)[1:-1])
    }
    choices = [
        re.escape(spelling) if len(spelling) >= 8 else rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])"
        for spelling in sorted(spellings, key=len, reverse=True)
    ]
    return re.compile("|".join(choices) or "(?!)")


def _encoded(secret: bytes) -> tuple[str, ...]:
    return quote(secret, safe=""), quote_plus(secret), repr(secret)[2:-1]


def _secrets(job: Model | None, home: Home) -> Iterator[str]:
    yield home.password or ""
    for url in (home.smtp_url, home.database_url):
        yield from _credentials(url or "")
    if job is None:
        return
    for field, secret in job.secrets():
        yield from (os.environ.get(name, "") for name in secret.variables)
        with suppress(WmspiderError):
            value = secret.reveal()
            yield value
            yield from _credentials(value)
            if field.removeprefix("alarm.") == "notify":
                yield from _tokens(value)
            elif field.startswith("headers."):
                yield from re.findall(r"^(?:Bearer|Basic|Token)\s+(\S+)", value, re.IGNORECASE)
    if auth := getattr(job, "auth", None):
        with suppress(WmspiderError):
            yield _basic(auth.user.reveal(), auth.password.reveal())


def _credentials(url: str) -> Iterator[str]:
    if found := _USER_INFO.search(url):
        yield from (found[2], unquote(found[2]), _basic(unquote(found[1]), unquote(found[2])))
    yield from re.findall(r"[?&]password=([^&]+)", url)


def _tokens(url: str) -> Iterator[str]:
    """Services keep tokens in any part of a URL, and Apprise moves them into URLs of its own."""
    for part in re.split(r"[/?&=@:#]", url.partition("://")[2]):
        if len(part) >= 8 and not re.fullmatch(r"[\d.]+|localhost|[a-z\d.-]+\.[a-z]+", part):
            yield from (part, unquote(part))


def _basic(user: str, password: str) -> str:
    return b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()
