"""What is wrong with a job, field by field."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wmspider.errors import Message, WmspiderError

_MOST_SHOWN = 6


class Problem(NamedTuple):
    """`field` is dotted, as in `alarm.email`, and empty for a fault of the whole file."""

    field: str
    cause: str
    line: int | None = None


class Invalid(ValueError):
    """A value cannot be read. The arguments are those of `Message`."""

    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(Message(code, **values))


class FieldError(Invalid):
    """A fault between fields, which a model's validator blames on one of them."""

    def __init__(self, field: str, code: str, /, **values: object) -> None:
        super().__init__(code, **values)
        self.field = field


class JobError(WmspiderError):
    def __init__(self, path: Path, problems: Sequence[Problem]) -> None:
        super().__init__(problems[0].cause, path=path, line=problems[0].line)
        self.problems = list(problems)

    def __str__(self) -> str:
        lines: dict[str, str] = {}
        for field, cause, line in self.problems[:_MOST_SHOWN]:
            named = Message("{field}: {cause}", field=field, cause=cause) if field else cause
            lines[f"cause{len(lines)}"] = str(WmspiderError(named, path=self.path, line=line))
        if len(self.problems) > _MOST_SHOWN:
            lines["more"] = f"and {len(self.problems) - _MOST_SHOWN} more"
        return Message("\n".join(f"{{{name}}}" for name in lines), **lines)
