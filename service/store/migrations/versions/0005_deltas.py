"""Primers, packed payloads, and fewer index entries. Stored rows keep their format, which is still read."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "primers",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Column("made_at", sa.Double(), nullable=False),
    )
    op.execute("ALTER TABLE leases ADD COLUMN primer VARCHAR(32) REFERENCES primers (id)")
    op.drop_index("leases_by_owner")

    op.drop_index("events_by_message")
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "ALTER TABLE events ALTER COLUMN payload TYPE bytea USING convert_to(payload::text, 'UTF8')"
        )
    messages = sa.text("message_id IS NOT NULL")
    op.create_index(
        "events_by_message",
        "events",
        ["conversation_id", "message_id"],
        unique=True,
        sqlite_where=messages,
        postgresql_where=messages,
    )
