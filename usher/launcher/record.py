"""What `usher up` keeps in the data folder about its processes, for `usher status` and for its next run."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from click import ClickException

from usher.launcher.processes import Identity

FORMAT_VERSION = 1
FILE_NAME = "processes.json"


@dataclass
class Member:
    role: str
    process: Identity
    family: list[Identity]  # itself and its descendants, which may outlive it


@dataclass
class Record:
    version: int = FORMAT_VERSION
    url: str = ""
    site_url: str = ""
    redis_url: str = ""
    site_port: int = 0  # taken again by the next run if it is free, so that links on tickets go on working
    scratch: Path | None = None
    members: list[Member] = field(default_factory=list)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Record":
        members = [
            Member(each["role"], _identity(*each["process"]), [_identity(*one) for one in each["family"]])
            for each in data.get("members", ())
        ]
        url, site_url, redis_url = (str(data.get(name, "")) for name in ("url", "site_url", "redis_url"))
        scratch = Path(data["scratch"]) if data.get("scratch") else None
        return cls(FORMAT_VERSION, url, site_url, redis_url, int(data.get("site_port", 0)), scratch, members)

    @classmethod
    def read(cls, data_dir: Path) -> "Record":
        """A missing or damaged record is an empty one: it holds nothing that cannot be rebuilt."""
        try:
            data = json.loads((data_dir / FILE_NAME).read_bytes())
            if data["version"] > FORMAT_VERSION:
                raise ClickException(f"{data_dir} was last used by a newer Usher. Upgrade this one.")
            return cls.from_json(data)
        except PermissionError as error:
            raise ClickException(f"Cannot read {error.filename}: it belongs to another user.") from error
        except (OSError, ValueError, LookupError, TypeError):
            return cls()

    def write(self, data_dir: Path) -> None:
        write_private(data_dir / FILE_NAME, json.dumps(asdict(self), default=str))


def _identity(pid: Any, started: Any) -> Identity:
    return Identity(int(pid), float(started))


def write_private(path: Path, text: str) -> None:
    """Readable by its owner only, and never seen half written."""
    draft = path.with_suffix(".new")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
    draft.replace(path)


def make_data_dir(data_dir: Path) -> Path:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ClickException(f"Cannot make the data folder {data_dir}: {error.strerror}.") from error
    if not os.access(data_dir, os.W_OK):
        raise ClickException(f"Cannot write to the data folder {data_dir}.")
    return data_dir.resolve()


@contextmanager
def sole_use(data_dir: Path) -> Iterator[None]:
    """The lock goes with the process, so a killed launcher leaves none behind."""
    with (data_dir / "up.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ClickException(
                f"Another `usher up` is using {data_dir}. Stop it, or give another --data-dir."
            ) from None
        os.set_inheritable(lock.fileno(), True)  # across `exec`; the roles are started without it
        yield
