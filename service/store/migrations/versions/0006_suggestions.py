"""Suggested lessons, and what jobs found in single conversations."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _conversation(primary_key: bool) -> sa.Column[str]:
    owner = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    return sa.Column(
        "conversation_id", sa.String(64), owner, primary_key=primary_key, nullable=False, index=True
    )


def upgrade() -> None:
    op.create_table(
        "suggestions",
        sa.Column("id", sa.String(32), primary_key=True),
        _conversation(primary_key=True),
        sa.Column("seq", sa.Integer(), primary_key=True, autoincrement=False),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("kind", "means", "said", "verdict", "decided_by")
        ),
        sa.Column("lesson", sa.JSON(), nullable=False),
    )
    op.create_table(
        "findings",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("job", sa.Integer(), sa.ForeignKey("jobs.id"), nullable=False, index=True),
        _conversation(primary_key=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("note", sa.JSON(), nullable=False),
    )
