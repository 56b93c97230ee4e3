"""Finds and reads MultiWOZ 2.1 in a folder: zipped or not, as one `data.json` or as split files."""

import json
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError, field_validator

from policy.research.multiwoz.database import Database, Venue
from policy.research.multiwoz.ontology import DOMAINS, FACTS, SEARCH

Split = Literal["train", "val", "test"]
Shape = TypeVar("Shape")

WHAT_TO_GET = (
    "Get MultiWOZ 2.1 with dialogue acts (github.com/budzianowski/multiwoz, or ConvLab's copy) and put "
    "hotel_db.json, restaurant_db.json and either data.json with its two list files, or any of train.json, "
    "val.json and test.json, in that folder, zipped or not."
)
DEEPEST_FOLDER = 3


class CorpusError(ValueError):
    """The corpus is missing or malformed; the message says what to get."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}. {WHAT_TO_GET}")


class Belief(BaseModel):
    semi: dict[str, str] = {}
    book: dict[str, Any] = {}


class Utterance(BaseModel):
    text: str
    dialog_act: dict[str, list[tuple[str, str]]] = {}
    span_info: list[tuple[str, str, str, int, int]] = []  # act, slot, value, first word, last word
    metadata: dict[str, Belief] = {}

    @field_validator("metadata", mode="before")
    @classmethod
    def _our_domains(cls, beliefs: object) -> object:
        if isinstance(beliefs, dict):
            return {domain: beliefs[domain] for domain in DOMAINS if domain in beliefs}
        return beliefs


class Conversation(BaseModel):
    log: list[Utterance]  # the customer's turns and the clerk's, alternating


class Corpus:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise CorpusError(f"{folder} is not a folder")
        self.folder = folder
        self._files: dict[str, Callable[[], bytes]] = {}
        for name, read in _files_under(folder):
            self._files.setdefault(name.lower(), read)

    @cached_property
    def database(self) -> Database:
        return Database({domain: self._venues(domain) for domain in DOMAINS})

    def has(self, split: Split) -> bool:
        if f"{split}.json" in self._files:
            return True
        return "data.json" in self._files and (split == "train" or bool(self._listed(split)))

    @property
    def training_split(self) -> Split:
        """The training split, or the validation split where that is all there is."""
        if not (self.has("train") or self.has("val")):
            raise CorpusError(f"{self.folder} holds no training or validation dialogues")
        return "train" if self.has("train") else "val"

    def conversations(self, split: Split) -> list[Conversation]:
        if not self.has(split):
            raise CorpusError(f"{self.folder} holds no {split} dialogues")
        name = f"{split}.json" if f"{split}.json" in self._files else "data.json"
        stored = _checked(name, dict[str, Any], self._json(name))
        if name == "data.json":
            listed = self._listed("val") | self._listed("test") if split == "train" else self._listed(split)
            stored = {key: row for key, row in stored.items() if (_id(key) in listed) != (split == "train")}
        conversations = list(_checked(name, dict[str, Conversation], stored).values())
        if not any(turn.dialog_act for conversation in conversations for turn in conversation.log[::2]):
            raise CorpusError(f"{name} has no dialogue acts on its customers' turns")
        return conversations

    def _venues(self, domain: str) -> list[Venue]:
        name = f"{domain}_db.json"
        venues: list[Venue] = []
        for number, row in enumerate(_checked(name, list[dict[str, Any]], self._json(name)), start=1):
            row["price"] = row.get("pricerange")
            cells = {slot: row.get(slot) for slot in ("name", *FACTS[domain])}
            facts = {slot: _plain(cell) for slot, cell in cells.items() if cell is not None}
            for slot in ("name", *SEARCH[domain]):
                if not facts.get(slot):
                    column = "pricerange" if slot == "price" else slot
                    raise CorpusError(f"entry {number} of {name} has no {column}")
            venues.append({slot: fact for slot, fact in facts.items() if fact})
        if not venues:
            raise CorpusError(f"{name} is empty")
        return venues

    def _listed(self, split: Split) -> set[str]:
        names = [name for name in self._files if name.startswith(f"{split}listfile")]
        return {_id(line) for name in names for line in self._text(name).split()}

    def _json(self, name: str) -> object:
        try:
            return json.loads(self._text(name))
        except json.JSONDecodeError as error:
            raise CorpusError(f"{name} is not valid JSON: {error}") from error

    def _text(self, name: str) -> str:
        if name not in self._files:
            raise CorpusError(f"{self.folder} holds no {name}")
        try:
            content = self._files[name]()
            return content.decode(json.detect_encoding(content))
        except UnicodeDecodeError as error:
            raise CorpusError(f"{name} is not Unicode text: save it as UTF-8") from error
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise CorpusError(f"cannot read {name}: {error}") from error


def _plain(cell: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(cell)).lower().split()).removesuffix(".")


def _id(name: str) -> str:
    return name.lower().removesuffix(".json")


def _checked(name: str, shape: type[Shape], stored: object) -> Shape:
    try:
        return TypeAdapter(shape).validate_python(stored)
    except ValidationError as error:
        first = error.errors()[0]
        place = "/".join(map(str, first["loc"])) or "its top level"
        raise CorpusError(f"{name} is not in MultiWOZ 2.1's format at {place}: {first['msg']}") from error


def _files_under(folder: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Each file's name and how to read it: plain files, the shallowest first, then archives' members."""
    levels = (sorted(folder.glob("*/" * depth + "*")) for depth in range(DEEPEST_FOLDER + 1))
    paths = [path for level in levels for path in level if path.is_file() and not path.name.startswith(".")]
    archives = [path for path in paths if path.suffix.lower() == ".zip"]
    yield from ((path.name, path.read_bytes) for path in paths)
    for path in archives:
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.namelist()
        except (OSError, zipfile.BadZipFile) as error:
            raise CorpusError(f"cannot open {path}: {error}") from error
        yield from ((PurePosixPath(member).name, partial(_unzip, path, member)) for member in members)


def _unzip(path: Path, member: str) -> bytes:
    with zipfile.ZipFile(path) as archive:
        return archive.read(member)
