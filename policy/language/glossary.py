"""Wordings that lessons have explained, such as "the morrow" for "tomorrow".

The tagger only finds where a value stands. What it is, the parsers say, and they learn nothing. So a taught
wording is swapped for its plain meaning before either sees it, which leaves all other messages as they were.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from policy.language.meaning import Lexicon
from policy.language.names import exact_matches
from policy.language.review_values import holds
from policy.language.tagged import Gloss
from policy.language.words import Words, overlap, phrase
from policy.model.storage import FORMAT_VERSION, ModelError, load_config

PART = "glossary"


@dataclass(frozen=True, slots=True)
class Entry:
    slot: str
    means: str


class Glossary:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = {key: entry for words, entry in entries.items() if (key := Words(words).text)}
        self._pattern = phrase("|".join(map(re.escape, sorted(self.entries, key=len, reverse=True))))

    @classmethod
    def load(cls, folder: Path) -> "Glossary":
        """A model that was taught no wordings has no such part."""
        if not (folder / f"{PART}.json").exists():
            return cls({})
        try:
            return cls(
                TypeAdapter(dict[str, Entry]).validate_python(load_config(folder, PART).get("entries"))
            )
        except ValidationError as error:
            raise ModelError(f"{folder / PART}.json needs `entries`, each with `slot` and `means`") from error

    def save(self, folder: Path) -> None:
        entries = {words: asdict(entry) for words, entry in self.entries.items()}
        text = json.dumps({"format_version": FORMAT_VERSION, "entries": entries}, indent=1)
        (folder / f"{PART}.json").write_text(text + "\n", encoding="utf-8")

    def find(self, text: str, lexicon: Lexicon) -> tuple[Gloss, ...]:
        """A name that the site shows outranks a wording that is part of it."""
        found = list(Words(text).find(self._pattern, "")) if self.entries else []
        names = exact_matches(text, lexicon) if found else []
        return tuple(
            Gloss(replace(at, slot=self.entries[match[0]].slot), self.entries[match[0]].means)
            for match, at in found
            if not any(overlap(name, at) and (holds(name, at) or not holds(at, name)) for name in names)
        )
