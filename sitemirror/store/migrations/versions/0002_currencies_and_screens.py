"""Currencies, prices by ticket type, screens, access and postcodes.

Old rows get an empty currency. They were sold under their layout's sign, which only the site knows.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = ("edition", "film", "day", "theatre", "minute")


def upgrade() -> None:
    op.add_column("site_theatres", sa.Column("postcode", sa.Text, nullable=False, server_default=""))
    for name in ("currency", "screen"):
        op.add_column("site_orders", sa.Column(name, sa.Text, nullable=False, server_default=""))

    # The screen joins the key, which SQLite cannot alter.
    op.create_table(
        "site_screened",
        *[sa.Column(name, sa.Integer, primary_key=True, autoincrement=False) for name in KEY],
        *[sa.Column(name, sa.Text, primary_key=True) for name in ("format", "screen")],
        *[sa.Column(name, sa.Integer, nullable=False) for name in ("cents", "seats")],
        *[sa.Column(f"{kind}_cents", sa.Integer) for kind in ("child", "senior", "student")],
        *[sa.Column(name, sa.Text, nullable=False) for name in ("access", "currency")],
        sqlite_with_rowid=False,
    )
    op.execute(
        f"INSERT INTO site_screened SELECT {', '.join(KEY)}, format, '', cents, seats, "
        "NULL, NULL, NULL, '', '' FROM site_showings"
    )
    op.drop_table("site_showings")
    op.rename_table("site_screened", "site_showings")
    op.create_index("site_showings_by_theatre", "site_showings", ["edition", "theatre", "day", "film"])
