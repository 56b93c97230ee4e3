"""Operators, their passwords and their sessions."""

import hashlib
import re
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from sqlalchemy import Connection, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError
from werkzeug.security import check_password_hash, generate_password_hash

from service.console.errors import ConsoleError
from service.console.tables import login_attempts, operator_sessions, operators, setup_links
from service.store.database import Database
from service.store.schema import conversations

NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")
PASSWORD_LENGTHS = range(10, 201)
SESSION_SECONDS = 12 * 3600
PRESENT_SECONDS = 25  # an open socket marks its session every 10
ATTEMPT_WINDOW_SECONDS = 15 * 60
# The tightest limit is on the pair, so that a stranger's guesses do not lock an operator out.
MAX_ATTEMPTS_BY_PAIR, MAX_ATTEMPTS_BY_ADDRESS, MAX_ATTEMPTS_BY_NAME = 5, 30, 100


class TooManyAttemptsError(ConsoleError):
    status = 429


@dataclass(frozen=True, slots=True)
class Operator:
    name: str
    disabled: bool
    created_at: float


@dataclass(frozen=True, slots=True)
class Session:
    token_hash: str
    operator: str
    csrf: str


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _checked_name(name: str) -> str:
    if not NAME.fullmatch(name := name.strip().lower()):
        raise ConsoleError("A name has 1 to 40 letters (a-z), digits, dots, dashes or underscores.")
    return name


def _password_hash(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise ConsoleError(f"A password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters.")
    return generate_password_hash(password)


@cache
def _decoy_hash() -> str:
    """Checked for unknown names, so that they take as long to refuse as wrong passwords."""
    return generate_password_hash(secrets.token_urlsafe())


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Operator]:
        query = select(operators.c.name, operators.c.disabled, operators.c.created_at).order_by("name")
        with self._database.read() as connection:
            return [Operator(*row) for row in connection.execute(query)]

    def add(self, name: str, password: str, setup_token: str | None = None) -> str:
        """The name as stored. Any new operator ends the set-up links."""
        name = _checked_name(name)
        row = {"name": name, "password_hash": _password_hash(password), "created_at": time.time()}
        try:
            with self._database.write() as connection:
                links = connection.scalars(delete(setup_links).returning(setup_links.c.token_hash)).all()
                if setup_token is not None and _hash(setup_token) not in links:
                    raise ConsoleError("This set-up link has been used.")
                connection.execute(insert(operators), row)
        except IntegrityError:
            raise ConsoleError(f"There is already an operator named {name}.") from None
        return name

    def reset(self, name: str, password: str) -> None:
        """Also enables the account, and lifts a lock from failed attempts."""
        self._change(name, password_hash=_password_hash(password), disabled=False)

    def disable(self, name: str) -> None:
        self._change(name, disabled=True)

    def _change(self, name: str, **values: object) -> None:
        name = _checked_name(name)
        with self._database.write() as connection:
            if not connection.execute(update(operators).filter_by(name=name).values(values)).rowcount:
                raise ConsoleError(f"There is no operator named {name}.")
            connection.execute(delete(operator_sessions).filter_by(operator=name))
            connection.execute(delete(login_attempts).filter_by(name=name))
            held = update(conversations).filter_by(holder=name).where(conversations.c.held_until > 0)
            connection.execute(held.values(held_until=time.time()))

    def setup_path(self) -> str | None:
        """A fresh link that makes the first operator, or None once there is one."""
        token = secrets.token_urlsafe(24)
        with self._database.write() as connection:
            if connection.scalar(select(operators.c.name).limit(1)):
                return None
            connection.execute(insert(setup_links), {"token_hash": _hash(token)})
        return f"/console/setup/{token}"

    def is_setup_token(self, token: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(setup_links).filter_by(token_hash=_hash(token))) is not None

    def sign_in(self, name: str, password: str, address: str) -> str:
        """The token of a new session."""
        name = name.strip().lower()
        name = name if NAME.fullmatch(name) else ""
        with self._database.write() as connection:
            # Counted before the check, so that guesses sent at once cannot outrun the limit.
            _count_attempt(connection, name, address)
            known = select(operators.c.password_hash).filter_by(name=name, disabled=False)
            stored = connection.scalar(known)
        if not check_password_hash(stored or _decoy_hash(), password[: PASSWORD_LENGTHS.stop]):
            raise ConsoleError("The name or the password is wrong.")
        token, now = secrets.token_urlsafe(32), time.time()
        row = {"token_hash": _hash(token), "operator": name, "csrf": secrets.token_urlsafe(24)}
        with self._database.write() as connection:
            if connection.scalar(known.with_for_update()) != stored:
                raise ConsoleError("The account has just been changed. Try again.")
            connection.execute(delete(login_attempts).filter_by(name=name, address=address))
            connection.execute(delete(operator_sessions).where(operator_sessions.c.expires_at < now))
            connection.execute(insert(operator_sessions), {**row, "expires_at": now + SESSION_SECONDS})
        return token

    def sign_out(self, session: Session) -> None:
        with self._database.write() as connection:
            connection.execute(delete(operator_sessions).filter_by(token_hash=session.token_hash))

    def session(self, token: str) -> Session | None:
        return next(iter(self.live_sessions([_hash(token)])), None)

    def live_sessions(self, token_hashes: Collection[str]) -> list[Session]:
        stored = operator_sessions.c
        query = select(stored.token_hash, stored.operator, stored.csrf).where(
            stored.token_hash.in_(token_hashes), stored.expires_at > time.time()
        )
        with self._database.read() as connection:
            return [Session(*row) for row in connection.execute(query)]

    def mark_present(self, session: Session) -> None:
        mine = update(operator_sessions).filter_by(token_hash=session.token_hash)
        with self._database.write() as connection:
            connection.execute(mine.values(seen_at=time.time()))

    def anyone_present(self, name: str = "") -> bool:
        recent = operator_sessions.c.seen_at > time.time() - PRESENT_SECONDS
        if name:
            recent &= operator_sessions.c.operator == name
        with self._database.read() as connection:
            return connection.scalar(select(operator_sessions.c.operator).where(recent).limit(1)) is not None


def _count_attempt(connection: Connection, name: str, address: str) -> None:
    now, attempts = time.time(), login_attempts.c
    connection.execute(delete(login_attempts).where(attempts.at < now - ATTEMPT_WINDOW_SECONDS))
    for limit, same in (
        (MAX_ATTEMPTS_BY_PAIR, (attempts.name == name) & (attempts.address == address)),
        (MAX_ATTEMPTS_BY_ADDRESS, attempts.address == address),
        (MAX_ATTEMPTS_BY_NAME, attempts.name == name),
    ):
        if connection.execute(select(func.count()).where(same)).scalar_one() >= limit:
            raise TooManyAttemptsError("Too many failed attempts. Try again in 15 minutes.")
    connection.execute(insert(login_attempts), {"name": name, "address": address, "at": now})
