"""Carts, and what an order keeps of one."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("lines", "seats", "name", "email", "phone"):
        op.add_column("site_orders", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("site_orders", sa.Column("fee_cents", sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "site_carts",
        *[sa.Column(name, sa.Text, primary_key=True) for name in ("showing", "visitor")],
        *[
            sa.Column(name, sa.Text, nullable=False)
            for name in ("key", "counts", "seats", "name", "email", "phone")
        ],
        sa.Column("held", sa.Integer, nullable=False),
        sa.Column("accepted", sa.Boolean, nullable=False),
        sa.Column("expires", sa.DateTime, nullable=False),
    )
    op.create_index("site_carts_by_visitor", "site_carts", ["visitor"])
    op.create_index("site_carts_by_expiry", "site_carts", ["expires"])
