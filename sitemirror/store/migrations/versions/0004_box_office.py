"""What became of each order, the base of each edition, and staff sign-ins.

An order used to keep its first time when its showing moved, and nothing said that it was removed.
"""

import datetime as dt
import json

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

LISTED = sa.text(
    """SELECT count(*) FROM site_showings s
    JOIN site_films f ON f.edition = s.edition AND f.number = s.film
    JOIN site_theatres t ON t.edition = s.edition AND t.number = s.theatre
    WHERE s.edition = :edition AND f.id = :film AND t.id = :theatre
    AND s.day = :day AND s.minute = :minute AND s.format = :format"""
)


def upgrade() -> None:
    for name in ("removed", "paid", "to_tell"):
        op.add_column("site_orders", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    for name in ("admitted", "mail_due", "mailed"):
        op.add_column("site_orders", sa.Column(name, sa.DateTime))
    op.add_column("site_orders", sa.Column("was", sa.Text, nullable=False, server_default=""))
    op.create_index("site_orders_by_mail", "site_orders", ["mail_due"])
    op.add_column("site_editions", sa.Column("base", sa.Integer, nullable=False, server_default="0"))
    op.add_column("site_editions", sa.Column("warnings", sa.Text, nullable=False, server_default=""))
    op.create_table(
        "site_sign_ins",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("expires", sa.DateTime, nullable=False),
    )
    _follow_showings(op.get_bind())


def _follow_showings(connection: sa.Connection) -> None:
    orders = sa.Table("site_orders", sa.MetaData(), autoload_with=connection)
    offset = connection.scalar(sa.text("SELECT value FROM site_notes WHERE name = 'clock_offset'"))
    now = dt.datetime.now(dt.UTC).replace(tzinfo=None) + dt.timedelta(seconds=float(offset or 0))
    live = connection.scalar(
        sa.text("SELECT id FROM site_editions WHERE loaded AND published IS NOT NULL ORDER BY published DESC")
    )
    for order in connection.execute(orders.select().where(~orders.c.cancelled)).all():
        film, theatre, _, clock, format = order.showing.split(".", 4)
        format = order.format if order.screen else format
        time = dt.time(int(clock[:2]), int(clock[2:]))
        minute = 60 * time.hour + time.minute
        starts = order.starts + dt.timedelta(minutes=minute - 60 * order.time.hour - order.time.minute)
        place = {
            "film": film,
            "theatre": theatre,
            "day": order.day.toordinal(),
            "minute": minute,
            "format": format,
        }
        removed = bool(live and starts > now and not connection.scalar(LISTED, {"edition": live, **place}))
        if removed or (time, format) != (order.time, order.format):
            was = {name: getattr(order, name) for name in ("movie", "theatre", "city", "format", "screen")}
            was |= {
                "date": order.day.isoformat(),
                "time": f"{order.time:%H:%M}",
                "seats": order.seats.split(),
            }
            changes = {"time": time, "format": format, "starts": starts, "was": json.dumps(was)}
            update = orders.update().filter_by(id=order.id)
            connection.execute(update.values(**changes, removed=removed, to_tell=starts > now))
        if removed:
            uncount = sa.text("UPDATE site_sales SET sold = sold - :tickets WHERE showing = :showing")
            connection.execute(uncount, {"tickets": order.tickets, "showing": order.showing})
