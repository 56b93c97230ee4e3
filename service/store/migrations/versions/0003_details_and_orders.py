"""Personal details, watched orders, the ids of erased conversations, and links as an outcome."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _conversation() -> sa.Column[str]:
    target = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    return sa.Column("conversation_id", sa.String(64), target, primary_key=True)


def upgrade() -> None:
    op.create_table("details", _conversation(), sa.Column("history", sa.JSON(), nullable=False))
    op.create_table(
        "watched_orders",
        _conversation(),
        sa.Column("code", sa.Text(), primary_key=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("told", sa.JSON(), nullable=False),
        sa.Column("checked_at", sa.Double(), nullable=False, index=True),
    )
    op.create_table("erasures", sa.Column("conversation", sa.String(64), primary_key=True))
    op.create_table(
        "write_checks",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("filler", sa.LargeBinary(), nullable=False),
    )
    op.execute("INSERT INTO write_checks VALUES (1, '')")

    (index,) = sa.inspect(op.get_bind()).get_indexes("digests")
    op.drop_index("digests_by_group")
    op.add_column("digests", sa.Column("linked", sa.Integer(), nullable=False, server_default="0"))
    op.create_index("digests_by_group", "digests", [*filter(None, index["column_names"]), "linked"])
