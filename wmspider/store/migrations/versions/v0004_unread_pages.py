"""Pages that are still to be read or watched, why a page was not read, and the health of seeds and sites."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        sa.Column("level", sa.Integer()),
        sa.Column("fault", sa.Text()),
        sa.Column("cause", sa.Text()),
        sa.Column("read_at", sa.Double()),
        sa.Column("watched_since", sa.Double()),
        sa.Column("in_baseline", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("is_trusted", sa.Boolean()),
    ):
        op.add_column("pages", column)
    # Levels were not stored, so these pages count as on the last one.
    op.execute(
        "UPDATE pages SET level = 1000, read_at = checked_at, "
        "fault = CASE WHEN failures > 0 THEN 'error' END, "
        "watched_since = (SELECT max(first_seen) FROM sightings WHERE page_id = pages.id)"
    )
    op.create_index("ix_pages_job_fault_changed_at", "pages", ["job", "fault", "changed_at"])
    op.create_index("ix_pages_job_watched_since", "pages", ["job", "watched_since"])
    numbers = ("first_seen", "usual_links", "usual_size", "last_new_at", "longest_gap", "usual_faults")
    op.create_table(
        "health",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("job", "subject", "detail")),
        *(sa.Column(name, sa.Double(), nullable=False) for name in numbers),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("runs", "arrivals")),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in ("is_told", "is_baselined")),
        sa.Column("symptom", sa.Text()),
        sa.Column("since", sa.Double()),
        sa.Column("recent", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_health"),
    )
    op.create_index("ix_health_job", "health", ["job"])
