"""Statements that run for every page. SQLAlchemy's own work on a call costs several times SQLite's."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DBAPIError

from wmspider.store.database import inserting_new, per_dialect

_Convert = Callable[[Any], Any] | None


class _Compiled(NamedTuple):
    sql: str
    parameters: list[tuple[str, Any, _Convert]]  # each one's name, its value unless given, and its converter
    columns: list[_Convert]


class Prepared:
    """A statement that is compiled once, and on SQLite is handed straight to the driver.

    It takes the same parameters each time, and none of them can be a list.
    """

    def __init__(self, statement: Any) -> None:
        """`statement` may be a function that builds it for a connection."""
        self._statement = per_dialect(statement if callable(statement) else lambda _: statement)
        self._compiled: _Compiled | None = None

    @classmethod
    def insert_new(cls, table: Table) -> Self:
        """Inserts a row unless the table has it."""
        return cls(lambda connection: inserting_new(connection, table))

    def __call__(self, connection: Connection, values: Mapping[str, Any]) -> Sequence[Sequence[Any]]:
        """The rows that it gives, as tuples."""
        if connection.dialect.name != "sqlite":
            result = connection.execute(self._statement(connection), values)
            return [tuple(row) for row in result] if result.returns_rows else []
        sql, parameters, columns = self._compiled = self._compiled or self._compile(connection, list(values))
        given = [
            convert(values.get(name, fixed)) if convert else values.get(name, fixed)
            for name, fixed, convert in parameters
        ]
        try:
            rows = connection.connection.dbapi_connection.execute(sql, given).fetchall()  # type: ignore[union-attr]
        except sqlite3.Error as error:
            raise DBAPIError(sql, None, error) from error
        return [
            tuple([convert(value) if convert else value for convert, value in zip(columns, row, strict=True)])
            for row in rows
        ]

    def each(self, connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
        """Run it once for every row."""
        if connection.dialect.name == "sqlite":
            for row in rows:
                self(connection, row)
        elif rows:
            connection.execute(self._statement(connection), rows)

    def _compile(self, connection: Connection, names: list[str]) -> _Compiled:
        statement, dialect = self._statement(connection), connection.dialect
        compiled = statement.compile(dialect=dialect, column_keys=names)
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
        defaults = {column.key: column.default.arg for column in compiled.insert_prefetch}
        parameters = [
            (name, defaults.get(name, bind.value), bind.type.dialect_impl(dialect).bind_processor(dialect))
            for name, bind in binds
        ]
        types = [column.type.dialect_impl(dialect) for column in statement.exported_columns]
        return _Compiled(str(compiled), parameters, [each.result_processor(dialect, None) for each in types])
