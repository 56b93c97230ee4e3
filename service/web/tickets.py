"""A booked order as a calendar file and as a QR code."""

import io
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import segno
from babel.numbers import format_currency
from icalendar import Calendar, Event

from policy.assistant import Json

USUAL_MINUTES = 120  # where the site gives no running time


def qr_code(url: str) -> bytes:
    """As SVG."""
    drawing = io.BytesIO()
    segno.make_qr(url, error="m").save(drawing, kind="svg", scale=4, border=3, light="white")
    return drawing.getvalue()


def calendar(act: Json, booked_at: float) -> bytes:
    """With no `timezone`, the start is the time on the theatre's own clock, wherever the customer is."""
    order = act["order"]
    local = datetime.fromisoformat(f"{order['date']}T{order['time']}")
    start = local.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC) if (zone := act.get("timezone")) else local
    tickets = f"{order['tickets']} ticket{'s' * (order['tickets'] != 1)}"
    seats = f" ({', '.join(order['seats'])})" if order.get("seats") else ""
    total = format_currency(order["total"], order.get("currency", "USD"), locale="en_US")
    event = Event.new(
        uid=f"{order['code']}@usher",
        stamp=datetime.fromtimestamp(booked_at, UTC),
        start=start,
        end=start + timedelta(minutes=act.get("minutes") or USUAL_MINUTES),
        summary=order["movie"],
        location=", ".join(filter(None, (order.get("theatre"), order.get("city")))),
        description=f"Order {order['code']}: {tickets}{seats}, {total}. {act.get('url', '')}".strip(),
    )
    return bytes(Calendar.new(prodid="-//Usher//Tickets//EN", uid=event.uid, subcomponents=[event]).to_ical())
