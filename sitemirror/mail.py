"""E-mails each order's ticket, and again whenever it changes. The order's row is its place in the queue."""

import datetime as dt
import io
import logging
import smtplib
import ssl
import threading
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import unquote, urlsplit

import segno

from sitemirror import addresses
from sitemirror.cinema import Cinema
from sitemirror.layouts import Layout
from sitemirror.layouts.words import Words
from sitemirror.orders import Order
from sitemirror.settings import SMTP_PORTS
from sitemirror.store.schema import orders

log = logging.getLogger(__name__)
POLL = 5  # seconds
TIMEOUT = 20
RETRY = dt.timedelta(minutes=5)
SUBJECTS = {
    "booked": "Your tickets for {movie}",
    "moved": "Your showing of {movie} has changed",
    "removed": "Your showing of {movie} is off",
    "cancelled": "Your order for {movie} is cancelled",
}


class Mailer:
    def __init__(self, cinema: Cinema) -> None:
        self.cinema = cinema
        self.stopping = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="mailer", daemon=True).start()

    def send_due(self, now: dt.datetime) -> None:
        """Any number of processes may. One that fails, or dies, leaves the order to be tried again."""
        for order in self.cinema.ledger.where(orders.c.mail_due <= now):
            retry = now + RETRY
            if not self._reschedule(order, order.mail_due, mail_due=retry):
                continue
            if order.starts < self.cinema.settings.now():
                self._reschedule(order, retry, mail_due=None)
                continue
            try:
                self._send(self._message(order))
            except OSError as error:
                log.warning("Order %s was not e-mailed: %s", order.code, _cause(error))
                if _is_final(error):
                    self._reschedule(order, retry, mail_due=None)
            else:
                self._reschedule(order, retry, mail_due=None, mailed=self.cinema.settings.now())

    def _run(self) -> None:
        while not self.stopping.wait(POLL):
            try:
                self.send_due(dt.datetime.now(dt.UTC))
            except Exception:  # the thread must outlive a lost database, or one odd order
                log.exception("E-mail is held up")

    def _reschedule(self, order: Order, due: dt.datetime | None, **values: dt.datetime | None) -> bool:
        """False if another process, or a further change to the order, came first."""
        update = orders.update().filter_by(token=order.token, mail_due=due).values(values)
        with self.cinema.database.write() as connection:
            return bool(connection.execute(update).rowcount)

    def _message(self, order: Order) -> EmailMessage:
        settings, words = self.cinema.settings, Words(Layout())
        link = settings.public_url and f"{settings.public_url}{addresses.order(order.token)}"
        values = words.order(order)
        lines = [f"{line.tickets} × {line.name}" for line in order.bill.lines] if order.bill else []
        paragraphs = [
            ["This order is cancelled." if order.cancelled else words.news(order)],
            [
                f"{order.movie} ({values['format']})",
                f"{order.theatre}, {order.city}",
                f"{values['date']} at {values['time']}",
                words.notes(order),
                ", ".join(lines) or values["tickets"],
                f"Seats: {', '.join(order.seats)}" if order.seats else "",
                f"Total: {values['total']}",
            ],
            [
                f"Order code: {order.code}",
                words.say("collect").words if order.stands and not order.paid else "",
            ],
            [link and f"Your order, for your eyes only: {link}"],
            [self.cinema.site().house.name],
        ]
        message = EmailMessage()
        message["From"], message["To"] = settings.mail_from, order.contact.email
        message["Subject"] = " ".join(
            f"{SUBJECTS[order.state].format(movie=order.movie)} ({order.code})".split()
        )
        message["Date"] = formatdate()
        message["Message-ID"] = make_msgid(domain=message["From"].addresses[0].domain)
        message.set_content("\n\n".join("\n".join(filter(None, some)) for some in paragraphs if any(some)))
        if order.stands:
            segno.make_qr(link or order.code, error="m").save(picture := io.BytesIO(), kind="png", scale=8)
            message.add_attachment(picture.getvalue(), "image", "png", filename=f"{order.code}.png")
        return message

    def _send(self, message: EmailMessage) -> None:
        url, context = urlsplit(self.cinema.settings.smtp_url), ssl.create_default_context()
        host, port = url.hostname or "", url.port or SMTP_PORTS[url.scheme]
        if url.scheme == "smtps":
            server: smtplib.SMTP = smtplib.SMTP_SSL(host, port, timeout=TIMEOUT, context=context)
        else:
            server = smtplib.SMTP(host, port, timeout=TIMEOUT)
        with server:
            if url.username:
                if url.scheme == "smtp":  # a password never travels in the clear
                    server.starttls(context=context)
                server.login(unquote(url.username), unquote(url.password or ""))
            server.send_message(message)


def _is_final(error: OSError) -> bool:
    refused = error.recipients.values() if isinstance(error, smtplib.SMTPRecipientsRefused) else ()
    return any(code >= 500 for code, _ in refused)


def _cause(error: OSError) -> str:
    """Without the customer's address, which a server's reply may quote."""
    if isinstance(error, smtplib.SMTPResponseException):
        return f"the server answered {error.smtp_code}"
    return "its address was refused" if isinstance(error, smtplib.SMTPRecipientsRefused) else str(error)
