"""Browser libraries that only the tests need, fetched from npm once and kept in the user's cache."""

import os
import subprocess
import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.servers import require

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "usher-tests"


@cache
def npm_file(package, version, path):
    archive = CACHE / f"{package}-{version}.tgz"
    if not archive.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        command = [require("npm"), "pack", f"{package}@{version}", "--fetch-retries=0"]
        with TemporaryDirectory(dir=CACHE) as folder:  # or another test process could read half of it
            if subprocess.run(command, cwd=folder, capture_output=True, timeout=180).returncode:
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"npm could not fetch {package}")
            Path(folder, archive.name).replace(archive)
    with tarfile.open(archive) as files:
        return files.extractfile(f"package/{path}").read().decode()


def serious_faults(page):
    """What axe finds on a Playwright page."""
    page.evaluate(npm_file("axe-core", "4.14.1", "axe.min.js"))
    return [
        (fault["id"], [node["html"] for node in fault["nodes"]])
        for fault in page.evaluate("axe.run()")["violations"]
        if fault["impact"] in ("serious", "critical")
    ]
