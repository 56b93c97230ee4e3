"""An earlier Usher to measure beside this one."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.support.servers import ROOT

baseline_option = click.option(
    "--baseline", default="77315b9", show_default=True, help="A Git revision to measure too; empty for none."
)


@contextmanager
def checkouts(baseline: str) -> Iterator[dict[str, Path]]:
    """The folders to put on PYTHONPATH, by the prefix of their figures."""
    with TemporaryDirectory() as folder:
        if baseline:
            archive = subprocess.run(["git", "archive", baseline], cwd=ROOT, capture_output=True)
            if archive.returncode:
                raise click.ClickException(f"cannot check out {baseline}: {archive.stderr.decode().strip()}")
            subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield {"": ROOT} | ({"baseline_": Path(folder)} if baseline else {})
