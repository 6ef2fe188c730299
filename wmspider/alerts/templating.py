"""Users' templates, rendered in Jinja2's sandbox."""

from __future__ import annotations

import time
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import (
    FunctionLoader,
    TemplateNotFound,
    TemplateSyntaxError,
    nodes,
)
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from wmspider.errors import WmspiderError
from wmspider.reports.rendering import OPTIONS

_MOST_CHARACTERS = 5_000_000


def files(folder: Path) -> dict[str, Path]:
    """A user's templates by their names in lower case. A link that leads out of the folder is none."""
    try:
        inside = [path for path in folder.iterdir() if path.resolve().is_relative_to(folder.resolve())]
        return {path.name.lower(): path for path in inside if path.is_file()}
    except OSError as error:
        raise WmspiderError(error.strerror or str(error), path=folder) from None


def render(folder: Path, name: str, context: Mapping[str, Any], seconds: float = 10) -> str:
    """Raises WmspiderError, with the template's file and line, whatever goes wrong."""
    known = files(folder)
    text, size = [], 0
    try:
        for piece in _Sandbox(known, seconds).get_template(name).generate(context):
            text.append(piece)
            if (size := size + len(piece)) > _MOST_CHARACTERS:
                raise SecurityError(f"the text is longer than {_MOST_CHARACTERS:,} characters")
    except TemplateSyntaxError as error:
        raise WmspiderError(error.message or "bad syntax", path=error.filename, line=error.lineno) from None
    except Exception as error:
        paths = {str(path) for path in known.values()}
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in paths]
        path, line = (frames[-1].filename, frames[-1].lineno) if frames else (str(folder / name), None)
        cause = f"no template {error} in this folder" if isinstance(error, TemplateNotFound) else str(error)
        raise WmspiderError(
            cause.replace("'dict object' has no attribute", "no value"), path=path, line=line
        ) from None
    return "".join(text)


class _Sandbox(ImmutableSandboxedEnvironment):
    """Good for one rendering: it also stops a template that runs away."""

    intercepted_binops = frozenset(("*", "**"))

    def __init__(self, known: Mapping[str, Path], seconds: float) -> None:
        super().__init__(loader=FunctionLoader(self._load), **OPTIONS)
        self._known, self._seconds = known, seconds
        self._deadline = time.thread_time() + seconds

    def _load(self, name: str) -> tuple[str, str, None] | None:
        from wmspider.text.decoding import decode_text

        path = self._known.get(name.lower())
        return None if path is None else (decode_text(path.read_bytes()), str(path), None)

    def _parse(self, source: str, name: str | None, filename: str | None) -> nodes.Template:
        """Each turn of a loop reads the clock, as a loop may make no call and write nothing."""
        tree = super()._parse(source, name, filename)
        for loop in list(tree.find_all(nodes.For)):
            look = nodes.ExprStmt(nodes.EnvironmentAttribute("in_time"))
            loop.body.insert(0, look.set_lineno(loop.lineno).set_environment(self))
        return tree

    @property
    def in_time(self) -> bool:
        if time.thread_time() > self._deadline:
            raise SecurityError(f"it takes longer than {self._seconds} seconds")
        return True

    def call(self, context: Context, callee: Any, /, *arguments: Any, **options: Any) -> Any:
        _ = self.in_time
        return super().call(context, callee, *arguments, **options)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        numbers = [abs(side) for side in (left, right) if isinstance(side, int | float)]
        if (operator == "**" or len(numbers) < 2) and max(numbers, default=0) > 1000:
            raise SecurityError(f"{operator} is limited to 1,000 here")
        return super().call_binop(context, operator, left, right)
