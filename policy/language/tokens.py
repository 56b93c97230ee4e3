"""Splits a message into runs of letters, runs of digits and single marks."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# Variation selectors, joiners and skin tones only restyle the emoji before them.
_TOKEN = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+|\d+|[^\s\ufe0f\u200b-\u200d\U0001f3fb-\U0001f3ff]")
_PLAIN = str.maketrans(
    {**dict.fromkeys("‘’`´", "'"), **dict.fromkeys("“”«»", '"'), **dict.fromkeys("–—‑", "-")}
    | {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i", "¿": "?"}
)


class Token(NamedTuple):
    text: str  # as typed
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    return [Token(found.group(), found.start(), found.end()) for found in _TOKEN.finditer(text)]


@lru_cache(maxsize=65536)
def plain(word: str) -> str:
    """In lower case, with no accents or typographic marks."""
    parts = unicodedata.normalize("NFKD", word.casefold().translate(_PLAIN))
    return "".join(part for part in parts if not unicodedata.combining(part)).lower().replace(" ", "") or word
