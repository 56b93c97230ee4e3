"""Usher's own account on a shop. It is a secret, so it is in no profile and no export."""

import json
from hashlib import sha256

from sqlalchemy import delete, insert, select

from policy.checkout.account import Account
from service.store.database import Database
from service.store.schema import secrets


class ShopAccount:
    def __init__(self, database: Database, site: str) -> None:
        self._database, self._name = database, f"shop account {sha256(site.encode()).hexdigest()[:32]}"

    def get(self) -> Account | None:
        with self._database.read() as connection:
            stored = connection.scalar(select(secrets.c.value).filter_by(name=self._name))
        return Account(*json.loads(stored)) if stored else None

    def set(self, account: Account | None) -> None:
        with self._database.write() as connection:
            connection.execute(delete(secrets).filter_by(name=self._name))
            if account:
                value = json.dumps([account.user, account.password])
                connection.execute(insert(secrets), {"name": self._name, "value": value})
