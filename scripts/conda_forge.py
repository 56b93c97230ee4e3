"""Installs one package from conda-forge where there is no conda: `conda_forge.py FOLDER PACKAGE`."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(folder: str, package: str) -> None:
    records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
