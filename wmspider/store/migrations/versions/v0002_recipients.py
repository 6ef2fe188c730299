"""Each job's recipients, a batch's progress, a notice's title, and a state for orphaned batches."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "audiences",
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("job", name="pk_audiences"),
    )
    op.add_column("batches", sa.Column("title", sa.Text()))
    op.add_column("batches", sa.Column("progress", sa.Text()))
    op.add_column(
        "batches", sa.Column("partly_sent", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute(
        "UPDATE batches SET state = 'orphaned' WHERE state = 'failed' "
        "AND error = 'no longer in the job; add a recipient of this kind and the alerts go there'"
    )
