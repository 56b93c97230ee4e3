"""What release 77315b9 stored. `77315b9/make.py` made it with that release's code."""

import json
import tarfile
from pathlib import Path

import pytest

RELEASE = Path(__file__).with_name("77315b9")


@pytest.fixture(scope="session")
def facts():
    return json.loads((RELEASE / "facts.json").read_text())


@pytest.fixture(scope="session")
def unpack(tmp_path_factory):
    """A fresh folder with an archive's files: `data`, `model` or `lines`."""

    def unpack(name):
        folder = tmp_path_factory.mktemp("released") / name
        folder.mkdir()
        with tarfile.open(RELEASE / f"{name}.tar.xz") as archive:
            for member in archive:
                (folder / member.name).write_bytes(archive.extractfile(member).read())
        return folder

    return unpack
