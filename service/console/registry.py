"""Versions of the model, kept in SQL so that every instance has them, and which one is live."""

import hashlib
import io
import re
import tempfile
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, insert, select, update

from service.console.errors import ConsoleError
from service.console.tables import models, releases
from service.settings import Settings
from service.store.database import Database

DEFAULT = "default"  # the model that Usher ships, or the one that USHER_MODEL names
MODEL_FILES = (".json", ".safetensors")
MAX_MODEL_BYTES = 200 * 2**20


@dataclass(frozen=True, slots=True)
class Version:
    name: str
    note: str
    created_by: str = ""
    created_at: float | None = None


@dataclass(frozen=True, slots=True)
class Release:
    id: int
    model: str
    promoted_by: str
    promoted_at: float
    rolled_back_by: str | None
    rolled_back_at: float | None


class Registry:
    """The versions of the assistant that the settings name."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._mine = {"assistant": settings.assistant}
        self._standing = (
            select(releases.c.id, releases.c.model)
            .filter_by(**self._mine, rolled_back_at=None)
            .order_by(releases.c.id.desc())
        )

    def versions(self) -> list[Version]:
        """Newest first."""
        query = select(models.c.number, models.c.note, models.c.created_by, models.c.created_at)
        with self._database.read() as connection:
            rows = connection.execute(query.filter_by(**self._mine).order_by(models.c.number.desc()))
            stored = [Version(f"v{number}", *rest) for number, *rest in rows]
        return [*stored, Version(DEFAULT, "The model that this deployment starts with")]

    def require(self, name: str) -> str:
        names = [version.name for version in self.versions()]
        if name not in names:
            raise ConsoleError(f"There is no model named {name!r}. The models are: {', '.join(names)}.")
        return name

    def add(self, folder: Path, note: str, by: str) -> str:
        row = {"archive": _zipped(folder), "note": note, "created_by": by, "created_at": time.time()}
        with self._database.write() as connection:
            return f"v{connection.scalar(insert(models).returning(models.c.number), row | self._mine)}"

    def folder(self, name: str) -> Path | None:
        """A copy on this machine's disk, which may be deleted at any stop. None is the shipped model."""
        if name == DEFAULT:
            return self._settings.model
        number = re.fullmatch(r"v(\d{1,9})", name)
        query = select(models.c.archive).filter_by(number=int(number[1]) if number else 0, **self._mine)
        with self._database.read() as connection:
            archive = connection.scalar(query)
        if archive is None:
            raise ConsoleError(f"There is no model named {name!r}.")
        folder = self._settings.data_dir / "cache" / f"{name}-{hashlib.sha256(archive).hexdigest()[:12]}"
        if not folder.exists():
            _unzip(archive, folder)
        return folder

    def live(self) -> str:
        with self._database.read() as connection:
            return self._live(connection)

    def _live(self, connection: Connection) -> str:
        release = connection.execute(self._standing.limit(1)).first()
        return str(release.model) if release else DEFAULT

    def rivals(self, candidate: str) -> dict[str, str]:
        """The two sides of a comparison."""
        if self.require(candidate) == (live := self.live()):
            raise ConsoleError(f"{candidate} is the live model. Name another to compare with it.")
        return {"live": live, "candidate": candidate}

    def promote(self, name: str, by: str, replacing: str) -> None:
        """`replacing` is the model that it was replayed against."""
        row = {"model": self.require(name), "promoted_by": by, "promoted_at": time.time()}
        with self._database.write() as connection:
            if (live := self._live(connection)) == name:
                raise ConsoleError(f"{name} is already live.")
            if live != replacing:
                raise ConsoleError(
                    f"{name} was replayed against {replacing}, but {live} is live now. Start again."
                )
            connection.execute(insert(releases), row | self._mine)

    def roll_back(self, by: str, expected: str | None = None) -> str:
        """Undo the last promotion, if it was that of `expected`. Returns the model that is live again."""
        with self._database.write() as connection:
            release = connection.execute(self._standing.limit(1).with_for_update()).first()
            if release is None:
                raise ConsoleError("There is no promotion to roll back.")
            if expected not in (None, release.model):
                raise ConsoleError(f"{expected} is no longer live; {release.model} is.")
            undone = {"rolled_back_by": by, "rolled_back_at": time.time()}
            connection.execute(update(releases).filter_by(id=release.id).values(undone))
            return self._live(connection)

    def history(self) -> list[Release]:
        """Newest first."""
        query = select(*(releases.c[name] for name in Release.__slots__)).filter_by(**self._mine)
        with self._database.read() as connection:
            return [Release(*row) for row in connection.execute(query.order_by(releases.c.id.desc()))]


def _zipped(folder: Path) -> bytes:
    files = sorted(path for path in folder.iterdir() if path.suffix in MODEL_FILES and path.is_file())
    if not any(path.suffix == ".safetensors" for path in files):
        raise ConsoleError(f"{folder} is not a model folder: it has no .safetensors file.")
    if sum(path.stat().st_size for path in files) > MAX_MODEL_BYTES:
        raise ConsoleError(f"The model in {folder} is larger than {MAX_MODEL_BYTES >> 20} MB.")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as zipped:
        for path in files:
            zipped.write(path, path.name)
    return archive.getvalue()


def _unzip(archive: bytes, folder: Path) -> None:
    """The folder appears whole or not at all, as another process may be unpacking it too."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        unpacked = Path(scratch, "model")
        zipfile.ZipFile(io.BytesIO(archive)).extractall(unpacked)
        with suppress(OSError):
            unpacked.rename(folder)
