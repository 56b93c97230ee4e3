"""Reads the phrasings in data/.

A file has sections, headed `[name]`, of one template a line. In a template, `(a|b|)` is a choice,
`<name>` stands for the line `<name> = ...`, and `{name}` is left for the speaker to fill.
"""

import math
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

PLACEHOLDER = re.compile(r"\{(\w+)\}")
WRITTEN = ("orders", "choosing", "loose", "spoken", "reasons")  # whole messages, which label their own words
_DATA = Path(__file__).parent / "data"

_Sequence = tuple["str | list[_Sequence]", ...]


@dataclass(frozen=True, eq=False)
class Template:
    parts: _Sequence
    placeholders: frozenset[str]

    def sample(self, rng: random.Random) -> str:
        return _sample(self.parts, rng)

    def wordings(self) -> Iterator[str]:
        return _wordings(self.parts)

    def size(self) -> int:
        """How many wordings it has, counting repeats."""
        return _size(self.parts)


@cache
def sections(*files: str, macros_from: str = "") -> Mapping[str, tuple[str, ...]]:
    """Each section's templates, with the `<name>`s written out."""
    macros: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    current: list[str] = []
    for file in filter(None, (macros_from, *files)):
        for line in (_DATA / f"{file}.txt").read_text(encoding="utf-8").splitlines():
            name, defined, body = line.partition(" = ")
            text = re.sub(r"<\w+>", lambda macro: macros[macro.group()], body if defined else line)
            if defined:
                macros[name] = text
            elif line.startswith("["):
                current = found.setdefault(line.strip("[]"), []) if file in files else []
            elif line and not line.startswith("#"):
                current.append(text)
    return {name: tuple(lines) for name, lines in found.items()}


@cache
def phrasings() -> Mapping[str, tuple[str, ...]]:
    """What `speak` may say: the lines that label no words themselves, and name each wish once."""
    return {
        name: tuple(
            line for line in lines if not re.search(r"\{\w+:|(\{(?!rest|it|tix|films?)\w+\}).*\1", line)
        )
        if name in sections(*WRITTEN, macros_from="wishes")
        else lines
        for name, lines in sections("wishes", "intents", "talk", "clerk", *WRITTEN).items()
        if "asked:" not in name and name != "remark"
    }


@cache
def everyday_words() -> frozenset[str]:
    """Those of the plainest phrasings, which are as likely part of a sentence as of a name."""
    lines = " ".join(line for section in sections("wishes", "intents", "talk").values() for line in section)
    return frozenset(re.findall("[a-z]+", lines.replace("'", "")))


@cache
def template(line: str) -> Template:
    stack: list[list[list[str | list[_Sequence]]]] = [[[]]]
    for piece in re.findall(r"[(|)]|[^(|)]+", line):
        if piece == "(":
            stack.append([[]])
        elif piece == "|":
            stack[-1].append([])
        elif piece == ")":
            choices = [tuple(choice) for choice in stack.pop()]
            stack[-1][-1].append(choices)
        else:
            stack[-1][-1].append(piece)
    ((parts,),) = stack
    return Template(tuple(parts), frozenset(PLACEHOLDER.findall(line)))


def _sample(parts: _Sequence, rng: random.Random) -> str:
    return "".join([part if isinstance(part, str) else _sample(rng.choice(part), rng) for part in parts])


def _wordings(parts: _Sequence) -> Iterator[str]:
    options = [
        [part] if isinstance(part, str) else dict.fromkeys(each for one in part for each in _wordings(one))
        for part in parts
    ]
    return map("".join, product(*options))


def _size(parts: _Sequence) -> int:
    return math.prod(1 if isinstance(part, str) else sum(map(_size, part)) for part in parts)
