"""How a field is declared. Its type and one `setting` call say all that the rest of the program needs."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, model_validator

from wmspider.job.errors import FieldError
from wmspider.job.secrets import Secret

Kind = Literal["line", "code", "lines", "number", "switch", "choice", "secret", "secrets", "pairs"]


class Section(Enum):
    """The folded parts of a form, in order."""

    MATCHING = auto()
    ALERTS = auto()
    SCHEDULE = auto()
    PAGES = auto()
    LIMITS = auto()
    ACCESS = auto()


@dataclass(frozen=True, slots=True)
class Setting:
    """A field's declaration. `label`, `help` and the values of `choices` are translated by the web."""

    default: Any  # as a file would spell it
    label: str = ""
    help: str = ""
    example: str = ""
    choices: dict[str, str] = field(default_factory=dict)
    kind: Kind | None = None  # the form's input, if the type does not imply it
    main: bool = False  # the form's template places it, outside the folded sections
    endings: tuple[str, ...] = ()  # of the files that may be uploaded for it
    option: bool = False  # a keyword argument of Matcher
    bundled: bool = False  # its files are sent to other nodes
    revision: int = 0  # its place in `Job.revision_parts`; a new field takes the next number
    # `settings` derives the rest.
    name: str = ""
    section: Section | None = None
    is_path: bool = False
    is_secret: bool = False

    @property
    def placeholder(self) -> str:
        """The default, where an empty input can show it."""
        return (
            ""
            if self.default in (None, (), ...) or self.kind not in ("line", "number")
            else str(self.default)
        )


def setting(
    default: Any, label: str = "", help: str = "", *, limits: dict[str, Any] | None = None, **details: Any
) -> Any:
    """Declare a field, with the arguments of `Setting`. `limits` are pydantic's, such as `ge` and `le`."""
    info = Field(default, validate_default=True, **limits or {})
    info.metadata.append(Setting(default, label, help, **details))
    return info


class Model(BaseModel):
    """A group of fields, which a form shows in `section`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)
    section: ClassVar[Section]

    def value(self, name: str) -> Any:
        """The value of a dotted field; None if its table is absent."""
        table, _, inner = name.partition(".")
        found = getattr(self, table)
        return found.value(inner) if inner and found else found

    def secrets(self) -> Iterator[tuple[str, Secret]]:
        """Every secret, with the dotted name of its field."""
        for name in (name for name, each in settings(type(self)).items() if each.is_secret):
            if isinstance(value := self.value(name), dict):
                yield from ((f"{name}.{key}", secret) for key, secret in value.items())
            else:
                yield from ((name, secret) for secret in listed(value))

    def with_bundled_paths(self, move: Callable[[Path], Path]) -> Self:
        """A copy in which the paths of `bundled` fields have gone through `move`."""
        changes: dict[str, object] = {}
        for name, each in declared(type(self)).items():
            if isinstance(value := getattr(self, name), Model):
                changes[name] = value.with_bundled_paths(move)
            elif each.bundled and value:
                changes[name] = tuple(map(move, value)) if isinstance(value, tuple) else move(value)
        return self.model_copy(update=changes)


class File(Model):
    """A whole file. `name` and `path` come from its name, not from its content."""

    one_of: ClassVar[tuple[tuple[str, ...], ...]] = ()  # exactly one field of each group must be given
    may_lack: ClassVar[tuple[str, ...]] = ()  # the first field of each group that may be left out

    name: str
    path: Path
    overrides: dict[str, str] = Field(default_factory=dict, repr=False, exclude=True)  # a run's -a arguments

    @model_validator(mode="after")
    def _require_one_of_each(self) -> Self:
        for first, *others in self.one_of:
            given = [name for name in (first, *others) if getattr(self, name)]
            # An empty list is a mistake even where the field may be left out.
            is_required = first not in self.may_lack or not self.model_fields_set.isdisjoint(others)
            if not given and is_required:
                raise FieldError(
                    first, "is required, or else {a} or {b}", a=", ".join(others[:-1]), b=others[-1]
                )
            if len(given) > 1:
                raise FieldError(given[1], "cannot go with {name}; keep one of them", name=given[0])
        return self


def listed(value: object) -> list[Any]:
    """A field's values: it may hold none, one, a list or a table."""
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _types(annotation: Any) -> list[Any]:
    """All that an annotation is made of: `tuple[Path, ...]` gives tuple and Path."""
    return [get_origin(annotation) or annotation, *(t for each in get_args(annotation) for t in _types(each))]


def declared(model: type[Model]) -> dict[str, Setting]:
    """The fields that a file may set at the model's own level, tables included."""
    fields = model.model_fields.items()
    return {name: each for name, info in fields for each in info.metadata if isinstance(each, Setting)}


@cache
def tables(model: type[Model]) -> dict[str, type[Model]]:
    """The model's fields that are tables of fields, such as `alarm`."""
    parts = ((name, part) for name, info in model.model_fields.items() for part in _types(info.annotation))
    return {name: part for name, part in parts if isinstance(part, type) and issubclass(part, Model)}


@cache
def settings(model: type[Model]) -> dict[str, Setting]:
    """Every field that holds a value, by dotted name, in the order of declaration."""
    found: list[Setting] = []
    for name, each in declared(model).items():
        if table := tables(model).get(name):
            found += (replace(inner, name=f"{name}.{inner.name}") for inner in settings(table).values())
            continue
        types = _types(model.model_fields[name].annotation)
        owner: Any = next(base for base in model.__mro__ if name in inspect.get_annotations(base))
        kind, section = each.kind or _kind(each, types), None if each.main else owner.section
        each = replace(each, is_path=Path in types, is_secret=Secret in types)
        found.append(replace(each, name=name, kind=kind, section=section))
    return {each.name: each for each in found}


def _kind(declaration: Setting, types: list[Any]) -> Kind:
    if Secret in types:
        return "pairs" if dict in types else "secrets" if tuple in types else "secret"
    if declaration.choices:
        return "choice"
    kinds: dict[type, Kind] = {bool: "switch", int: "number", float: "number", tuple: "lines"}
    return kinds.get(type(declaration.default), "line")
