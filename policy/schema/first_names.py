"""The network's inputs and acts in the order of the first release, which knew them only by position."""

import json
from importlib.resources import files

FIRST_NAMES: dict[str, list[str]] = json.loads(files(__package__).joinpath("first_names.json").read_bytes())
