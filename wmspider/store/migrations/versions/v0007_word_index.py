"""The archive's word index. It starts empty, and is filled outside the migration."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE version_words USING fts5(words, content='', detail=none, tokenize=ascii)"
        )
    else:
        op.execute(
            "CREATE TABLE version_words "
            "(rowid bigint PRIMARY KEY REFERENCES versions ON DELETE CASCADE, words tsvector NOT NULL)"
        )
        op.execute("CREATE INDEX ix_version_words_words ON version_words USING gin (words)")
