"""Runs migrations on the connection that the store hands over, inside its transaction."""

from alembic import context
from sqlalchemy import Table, event

from wmspider.errors import WmspiderError
from wmspider.store.tables import metadata

connection = context.config.attributes["connection"]
# The metadata lends its naming convention, so that a script need not name its constraints.
context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
sql = connection.exec_driver_sql


def keep_options(table: Table, *_: object, **__: object) -> None:
    """Give a rebuilt table what Alembic does not copy. Without its counter, ids of deleted rows return."""
    old = table.name.removeprefix("_alembic_tmp_")
    if created := sql("SELECT sql FROM sqlite_master WHERE name = ?", (old,)).scalar():
        options = table.dialect_options["sqlite"]
        options.update(autoincrement="AUTOINCREMENT" in created, with_rowid="WITHOUT ROWID" not in created)
        sql(
            "INSERT INTO sqlite_sequence SELECT ?, seq FROM sqlite_sequence WHERE name = ?", (table.name, old)
        )


if connection.dialect.name == "sqlite":
    event.listen(Table, "before_create", keep_options)
    try:
        context.run_migrations()
    finally:
        event.remove(Table, "before_create", keep_options)
    if broken := sql("PRAGMA foreign_key_check").first():
        raise WmspiderError(f"the database was not migrated: {broken[0]} refers to missing {broken[2]}")
else:
    context.run_migrations()
