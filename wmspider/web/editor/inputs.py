"""A field's value as the text of its input, and back. `folder` is the file's own, from the home.

Text that cannot be read raises ValueError.
"""

from __future__ import annotations

import posixpath
import re
import secrets
from typing import Any

from wmspider.job.fields import Setting, listed
from wmspider.job.values import duration, format_duration
from wmspider.web.drafts import Recent
from wmspider.web.editor import queries, source
from wmspider.web.editor.source import MASK
from wmspider.web.i18n import _

_TRUE = ("true", "1", "1.0", "on", "t", "y", "yes")
_PAIR = re.compile(r"([^:=]+?)\s*[:=]\s*(.*)")
# Secrets typed into a form that was sent back, so that it keeps them without showing them.
_VAULT = Recent[str](500)


def _seal(secret: str) -> str:
    if MASK in secret:
        return secret
    _VAULT.keep(token := f"{MASK}x{secrets.token_hex(6)}", secret)
    return token


def _open(token: str) -> str:
    return _VAULT.get(token) or token


def takes_several(field: Setting) -> bool:
    """Whether it is a choice of which more than one can be ticked."""
    return field.kind == "choice" and isinstance(field.default, tuple)


def received(field: Setting, sent: list[str]) -> str:
    """The text of the input, from all that a request sent under its name."""
    return _sealed(field, _tidy("\n".join(sent) if takes_several(field) else sent[-1]))


def _tidy(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def with_scheme(address: str) -> str:
    """People leave out "https://". A colon that is not a port's marks some other scheme."""
    return f"https://{address}" if re.match(r"[^:/]+(:\d+)?([/?#]|$)", address) else address


def shown(field: Setting, value: Any, folder: str) -> str:
    if takes_several(field):
        return "\n".join(map(str.lower, listed(value or field.default)))
    if field.kind == "switch":
        on = field.default if value is None else str(value).lower() in _TRUE
        return "on" if on else ""
    if field.kind == "pairs":
        return "\n".join(f"{name}: {MASK}" for name in value or ())
    if field.kind == "secrets":
        return "\n".join(_masked_items(value))
    if field.kind == "secret":
        return "" if value is None else MASK
    text = _tidy(("\n" if field.kind in ("lines", "code") else ", ").join(_readable(field, value, folder)))
    if field.kind == "choice":
        return "" if text.lower() == field.default else text.lower()
    return text


def _is_from_folder(field: Setting, text: str) -> bool:
    """Whether the file counts this path from its own folder. The form counts every path from the home."""
    return field.is_path and field.name != "alarm.location" and not re.match(r"[/\\~]|\w+:", text)


def _readable(field: Setting, value: Any, folder: str) -> list[str]:
    """Each of the field's values, as the form spells it."""
    texts = [str(each).strip() for each in listed(value)]
    if field.name == "interval" and texts:
        return [format_duration(duration(value)) if texts[0].endswith("ms") else texts[0]]
    return [
        posixpath.normpath(f"{folder}/" + text.replace("\\", "/")) if _is_from_folder(field, text) else text
        for text in texts
    ]


def _spelt(field: Setting, text: str, stored: Any, folder: str) -> Any:
    """The reverse of `_readable`. A value that the file holds already keeps its spelling."""
    known = dict(zip(_readable(field, stored, folder), listed(stored), strict=True))
    if text in known or not _is_from_folder(field, text):
        return known.get(text, text)
    path = posixpath.normpath(text.replace("\\", "/"))
    return "../" * len(folder.split("/")) + path if path.startswith("..") else _relative(path, folder)


def _relative(path: str, folder: str) -> str:
    """With a dot before a name such as "~a", which would mean a user's home."""
    return re.sub(r"^(?![\w.])", "./", posixpath.relpath(f"/{path}", f"/{folder}"))


def _masked_items(value: Any) -> dict[str, Any]:
    """Each Apprise URL under its mask, which shows the service."""
    services = [(re.match(r"([a-z]{1,20}://)?", str(each)), each) for each in listed(value)]
    return {f"{found[0] if found else ''}{MASK}{at}": each for at, (found, each) in enumerate(services, 1)}


def _sealed(field: Setting, text: str) -> str:
    if not (field.is_secret and text):
        return text
    if field.kind == "secret":
        return _seal(text)
    pairs = [(_PAIR.fullmatch(line) if field.kind == "pairs" else None, line) for line in lines(text)]
    return "\n".join(f"{pair[1]}: {_seal(pair[2])}" if pair else _seal(line) for pair, line in pairs)


def typed_secrets(field: Setting, text: str) -> Any:
    if field.kind == "secret":
        return _open(text)
    if field.kind == "secrets":
        return [_open(line) for line in lines(text)]
    pairs = [_PAIR.fullmatch(line) for line in lines(text)]
    if not all(pairs):
        raise ValueError(_("One on each line, as name: value."))
    return {pair[1]: _open(pair[2]) for pair in pairs if pair}


def restored(field: Setting, typed: Any, stored: Any) -> Any:
    def checked(value: Any) -> Any:
        if MASK[:3] in str(value):
            raise ValueError(source.moved_secret())
        return value

    if field.kind == "pairs":
        kept = stored or {}
        return {
            name: checked(kept.get(name, MASK) if value == MASK else value) for name, value in typed.items()
        }
    if field.kind == "secrets":
        return [checked(_masked_items(stored).get(value, value)) for value in typed]
    return checked(typed)


def parsed(field: Setting, text: str, stored: Any, folder: str) -> object:
    """The value to write; None unsets the field."""
    if field.kind == "switch":
        return None if bool(text) == field.default else bool(text)
    if not text:
        return None
    if field.name == "url":
        urls = list(map(with_scheme, lines(text)))
        return urls[0] if len(urls) == 1 else urls
    if field.name in ("phrases", "query", "unless"):
        return query(field.name, text, stored)
    if field.kind == "lines" or takes_several(field):
        return [_spelt(field, line, stored, folder) for line in lines(text)]
    if field.kind == "number" and re.fullmatch(r"\d{1,12}([.,]\d\d?)?", text):
        return int(text) if text.isdecimal() else float(text.replace(",", "."))
    return _spelt(field, text, stored, folder)


def query(name: str, text: str, stored: Any = None) -> str | list[str]:
    """An expression, or a list of phrases. `unless` can be either."""
    known = listed(stored) if name == "phrases" or isinstance(stored, list) else []
    if name == "query" or (name == "unless" and queries.is_expression(lines(text), known)):
        return queries.expression(text)
    return queries.phrases(lines(text), known)
