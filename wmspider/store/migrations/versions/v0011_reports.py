"""Topics' schedules of reports, and the reports that were mailed."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("batches", sa.Column("report_id", _ID))
    op.create_table(
        "report_plans",
        sa.Column("topic", sa.Text(), primary_key=True),
        sa.Column("schedule", sa.Text(), nullable=False),
        *(
            sa.Column(name, sa.Double(), nullable=False)
            for name in ("set_at", "began", "check_at", "checked_at")
        ),
    )
    op.create_table(
        "reports",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("topic", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("since", "until", "made_at")),
        sa.Column("period", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("clips", sa.Integer(), nullable=False),
        sa.Index(None, "topic", "until"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "report_files",
        sa.Column("report_id", _ID, sa.ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("ending", sa.Text(), primary_key=True),
        sa.Column("is_attached", sa.Boolean(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "reported_clips",
        sa.Column("clip_id", _ID, sa.ForeignKey("clips.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "report_id", _ID, sa.ForeignKey("reports.id", ondelete="CASCADE"), nullable=False, index=True
        ),
    )
