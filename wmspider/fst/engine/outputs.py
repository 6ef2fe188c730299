"""Outputs and what a path remembers for them: variables, tests and its weight."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from wmspider.errors import Message
from wmspider.fst.dela.lines import Entry
from wmspider.fst.errors import Exhausted, Malformed

MAX_OUTPUT = 100_000  # characters
_WEIGHT = re.compile(r"\{([0-9]{1,9})\}")
_COMMAND = re.compile(
    r"(\w+)(?:\.(?:((?:UN)?EQUAL(?:cC)?=|(?:NOT_)?SUBSTR\.|EQ=|CODE\.ATTR=)(.+)|([A-Z_.]+)))?",
    re.ASCII | re.DOTALL,
)


class Command(NamedTuple):
    variable: str
    action: str = ""
    argument: str = ""


class Span(NamedTuple):
    """An input variable. Either end is -1 until it is set."""

    start: int = -1
    end: int = -1


class Capture(NamedTuple):
    """An output variable."""

    text: str = ""
    open: bool = False


Output = tuple[str | int | Command, ...]  # text, weights and commands
Value = Span | Capture | Entry


class OutputState(NamedTuple):
    """What a path has gathered. It is immutable, so that paths can share it and be compared."""

    start: int
    result: str = ""
    weight: int = -1
    variables: tuple[tuple[str, Value], ...] = ()

    def get(self, name: str) -> Value | None:
        return dict(self.variables).get(name)

    def set(self, name: str, value: Value) -> OutputState:
        variables = dict(self.variables)
        variables[name] = value
        return OutputState(self.start, self.result, self.weight, tuple(sorted(variables.items())))

    def copy(self, text: str) -> OutputState:
        return OutputState(self.start, _joined(self.result, text), self.weight, self.variables)

    def emit(self, text: str) -> OutputState:
        """Add `text` to the open output variables or, if there is none, to the result."""
        written = self
        for name, value in self.variables:
            if isinstance(value, Capture) and value.open:
                written = written.set(name, Capture(_joined(value.text, text), True))
        return self.copy(text) if written is self else written


def _joined(first: str, second: str) -> str:
    if len(first) + len(second) > MAX_OUTPUT:
        raise Exhausted
    return first + second


_CASES: dict[str, Callable[[str], str]] = {
    "": str,
    "TO_UPPER": str.upper,
    "TO_LOWER": str.lower,
    "TO_FIRSTUPPER": str.capitalize,
}
_FIELDS: dict[str, Callable[[Entry], str]] = {
    "INFLECTED": lambda entry: entry.form,
    "LEMMA": lambda entry: entry.lemma,
    "CODE": lambda entry: ":".join(["+".join(entry.codes), *entry.inflections]),
    "CODE.GRAM": lambda entry: "".join(entry.codes[:1]),
    "CODE.SEM": lambda entry: "+".join(entry.codes[1:]),
    "CODE.FLEX": lambda entry: ":".join(entry.inflections),
}
_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "EQUAL=": operator.eq,
    "UNEQUAL=": operator.ne,
    "EQUALcC=": lambda one, other: one.casefold() == other.casefold(),
    "UNEQUALcC=": lambda one, other: one.casefold() != other.casefold(),
    "SUBSTR.": operator.contains,
    "NOT_SUBSTR.": lambda one, other: other not in one,
}
_ACTIONS = {*_CASES, *_FIELDS, "SET", "UNSET"}


def parse_output(text: str) -> Output:
    parts = text.split("$")
    if len(parts) % 2 == 0:
        raise Malformed(Message("the output {text} has a lone $; write $$ for a dollar sign", text=text[:60]))
    pieces = (_command(part) if index % 2 else part for index, part in enumerate(parts))
    return tuple(piece for piece in pieces if piece != "")


def _command(text: str) -> str | int | Command:
    if not text:
        return "$"
    if weight := _WEIGHT.fullmatch(text):
        return int(weight[1])
    found = _COMMAND.fullmatch(text)
    if not found or (found[4] and found[4] not in _ACTIONS):
        raise Malformed(
            Message(
                "${text}$ is not a variable, a test or a weight; write $$ for a dollar sign", text=text[:60]
            )
        )
    return Command(found[1], found[2] or found[4] or "", found[3] or "")


def apply_output(output: Output, written: OutputState, text: str) -> OutputState | None:
    """The state after `output`, or None if one of its tests fails."""
    for piece in output:
        if isinstance(piece, int):
            written = written._replace(weight=piece)
            continue
        value = piece if isinstance(piece, str) else _run(piece, written, text)
        if value is False:
            return None
        if value is not True:
            written = written.emit(value)
    return written


def _run(command: Command, written: OutputState, text: str) -> str | bool:
    """The text of a command, or the verdict of a test."""
    name, action, argument = command
    variable = written.get(name)
    value = _text_of(variable, text)
    if action in ("SET", "UNSET"):
        return bool(value) == (action == "SET")
    if action in _COMPARISONS:
        other = argument[1:] if argument[0] == "#" else _text_of(written.get(argument), text)
        return value is not None and other is not None and _COMPARISONS[action](value, other)
    if action in _CASES:
        return "" if isinstance(variable, Entry) else _CASES[action](value or "")
    if not isinstance(variable, Entry):
        return False if action == "EQ=" else ""
    if action == "EQ=":
        return argument in variable.codes
    if action == "CODE.ATTR=":
        return next(
            (code[len(argument) + 1 :] for code in variable.codes if code.startswith(argument + "=")), ""
        )
    return _FIELDS[action](variable)


def _text_of(value: Value | None, text: str) -> str | None:
    if isinstance(value, Span):
        return text[value.start : value.end] if min(value) >= 0 else None
    if isinstance(value, Capture):
        return value.text
    return None if value is None else value.form
