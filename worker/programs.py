"""Finds other programs."""

import os
import shutil
import sys
from pathlib import Path


def find_program(name: str) -> str | None:
    """On PATH, or beside Python, where the set-up script links those that it installs without root."""
    return shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)]))
