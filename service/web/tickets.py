"""A booked order as a calendar file and as a QR code."""

import io
from datetime import UTC, datetime

import segno

from policy.assistant import Json

LINE_OCTETS = 75


def qr_code(url: str) -> bytes:
    """As SVG."""
    drawing = io.BytesIO()
    segno.make_qr(url, error="m").save(drawing, kind="svg", scale=4, border=3, light="white")
    return drawing.getvalue()


def calendar(order: Json, url: str, booked_at: float) -> str:
    """The start has no zone: it is the time on the theatre's own clock, wherever the customer is now."""
    start = datetime.fromisoformat(f"{order['date']}T{order['time']}")
    tickets = f"{order['tickets']} ticket{'s' * (order['tickets'] != 1)}"
    details = f"Order {order['code']}: {tickets}, ${order['total']}. Show the code at the box office."
    lines = [
        "BEGIN:VCALENDAR",
        "VERSION:2.0",
        "PRODID:-//Usher//Tickets//EN",
        "BEGIN:VEVENT",
        f"UID:{_escaped(order['code'])}-{start:%Y%m%dT%H%M}@usher",
        f"DTSTAMP:{datetime.fromtimestamp(booked_at, UTC):%Y%m%dT%H%M%SZ}",
        f"DTSTART:{start:%Y%m%dT%H%M%S}",
        "DURATION:PT2H",
        f"SUMMARY:{_escaped(order['movie'])}",
        f"LOCATION:{_escaped(', '.join(filter(None, (order['theatre'], order.get('city')))))}",
        f"DESCRIPTION:{_escaped(f'{details} {url}'.strip())}",
        "END:VEVENT",
        "END:VCALENDAR",
    ]
    return "".join(f"{_folded(line)}\r\n" for line in lines)


def _escaped(text: str) -> str:
    for special in "\\;,":
        text = text.replace(special, f"\\{special}")
    return "\\n".join(text.splitlines())


def _folded(line: str) -> str:
    parts = [""]
    for character in line:
        if len((parts[-1] + character).encode()) > LINE_OCTETS:
            parts.append(" ")
        parts[-1] += character
    return "\r\n".join(parts)
