"""An installed Usher runs outside its checkout. Its dependencies are borrowed from this environment."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import requests

from tests.support import listings
from tests.support.chat import Chat
from tests.support.instance import Instance
from tests.support.servers import ROOT

PACKAGED = ("usher", "service", "policy", "worker", "sitemirror")


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as Git would hold it."""
    folder = tmp_path_factory.mktemp("repository")
    for name in PACKAGED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Test"]):
        run(*git, *arguments)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_usher_books_a_ticket(repository, tmp_path, source):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        [requirement] = tmp_path.glob("usher-*.whl")
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    # A folder added this way brings its packages, but not its editable link to the checkout.
    [packages] = (tmp_path / "venv").glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert Path(run(python, "-c", "import policy; print(policy.__file__)", cwd=tmp_path)).is_relative_to(
        packages
    )

    flags = ("--listings", listings.write_listings(tmp_path / "listings.csv"), "--now", listings.NOW)
    with Instance(tmp_path, *flags, program=[python.with_name("usher")]) as up, Chat(up.url) as chat:
        assert [listings.book(chat)["code"]] == [order["code"] for order in up.orders()]
        for url in (up.url, f"{up.url}/console", up.site_url):
            assert requests.get(url, timeout=60).ok
