"""Drives Chromium: one isolated, confined context for each conversation."""

from importlib.resources import files


def script(*names: str) -> str:
    folder = files(__name__) / "scripts"
    return "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in names)
