"""The schema's version. Alembic is loaded only when there is something to migrate."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from wmspider.errors import WmspiderError
from wmspider.store.tables import metadata

if TYPE_CHECKING:
    from alembic.config import Config

HEAD = "0012"
_MIGRATION_LOCK = 0x776D7370
_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


class VersionError(WmspiderError):
    """The database is not one that this release may touch."""


def _stored(connection: Connection, name: str) -> str | None:
    """The stored version, or None for a database that is still empty."""
    tables = set(inspect(connection).get_table_names())
    version: str | None = connection.scalar(select(_version)) if _version.name in tables else None
    if version is None and not tables - {_version.name}:
        return None
    if version is None or not (version.isdecimal() and len(version) == len(HEAD)):
        raise VersionError("this is not a wmspider database; it was left untouched", path=name)
    if version > HEAD:
        raise VersionError(
            f"a newer wmspider wrote this database (format {version}; this one reads up to {HEAD}). "
            "It was left untouched: upgrade wmspider",
            path=name,
        )
    if version == HEAD and (lost := metadata.tables.keys() - tables):
        raise VersionError(
            f"the database is damaged: it has no table {min(lost)}; restore a backup", path=name
        )
    return version


def is_current(connection: Connection, name: str) -> bool:
    return _stored(connection, name) == HEAD


def upgrade(connection: Connection, name: str) -> None:
    """Bring the schema to HEAD within the caller's transaction."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    version = _stored(connection, name)
    if version is None:
        # A test holds this equal to running every migration.
        metadata.create_all(connection, checkfirst=False)
        _version.create(connection, checkfirst=True)
        connection.execute(_version.insert().values(version_num=HEAD))
    elif version != HEAD:
        from alembic import command

        command.upgrade(alembic_config(connection), HEAD)


def alembic_config(connection: Connection) -> Config:
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "wmspider.store:migrations")
    return config
