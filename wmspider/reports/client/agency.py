"""Who makes the reports: `agency.toml` in the home."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.reports.client import typesetting

FIELDS = ("name", "contact", "logo")
LONGEST_TEXT = 200
LARGEST_LOGO = 1_000_000  # bytes
_KINDS = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg"}  # those that all three formats can show


class Logo(NamedTuple):
    """`kind` is png or jpeg."""

    kind: str
    body: bytes


class Agency(NamedTuple):
    name: str = ""
    contact: str = ""
    logo: Logo | None = None


def file_of(home: Home) -> Path:
    return home.path / "agency.toml"


def load(home: Home) -> Agency:
    """Empty if there is no file. Raises WmspiderError."""
    path, fields = file_of(home), written(home)
    logo = None
    if fields["logo"]:
        try:
            with (home.path / fields["logo"].replace("\\", "/")).open("rb") as file:
                logo = logo_of(file.read(LARGEST_LOGO + 1))
        except (OSError, ValueError, WmspiderError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise _fault(path, "logo", cause) from None
    return Agency(fields["name"], fields["contact"], logo)


def written(home: Home) -> dict[str, str]:
    """Each field's text. Raises WmspiderError."""
    path, fields = file_of(home), dict.fromkeys(FIELDS, "")
    for key, value in syntax.parse(syntax.read_text(path), path).items() if path.exists() else ():
        if (name := syntax.field_name(key)) not in fields:
            raise _fault(path, key, Message("no such field"))
        if not isinstance(value, str):
            raise _fault(path, key, Message("must be text in quotes"))
        if len(value) > LONGEST_TEXT:
            raise _fault(path, key, Message("must be at most {le:,.0f} characters", le=LONGEST_TEXT))
        fields[name] = value.strip() if name == "logo" else " ".join(value.split())
    return fields


def logo_of(body: bytes) -> Logo:
    """Raises WmspiderError unless a report can show it."""
    kind = next((kind for start, kind in _KINDS.items() if body.startswith(start)), None)
    if kind is None or len(body) > LARGEST_LOGO or not typesetting.can_show(body):
        raise WmspiderError(Message("a logo must be a PNG or JPEG picture of at most 1 MB"))
    return Logo(kind, body)


def _fault(path: Path, field: str, cause: str) -> WmspiderError:
    line = syntax.line_of(syntax.read_text(path), field)
    return WmspiderError(Message("{field}: {cause}", field=field, cause=cause), path=path, line=line)
