"""What is read from a tab's documents: a Page for the policy, and a scene to draw a picture from later."""

import json
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple, cast

from worker.dom import TEXT, Attributes
from worker.masking import mask_markup, masker
from worker.messages import Stored
from worker.reading import read_page

STRIDE = 1_000_000  # a position is its document's number times this, plus its place in that document
_SCENE_VERSION = "2"  # 1 had no frames
_MAX_SCENE_CHARACTERS = 3_000_000
_LONE_SURROGATE = re.compile(r"(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}")  # JSON.stringify escapes no pair


class Document(NamedTuple):
    """As scripts/reading.js gives it."""

    url: str
    base: str
    title: str
    status: int
    body: list[Any]
    frames: list[int]
    linked_data: list[str]
    storage: Stored
    html: str
    controls: list[Any]
    holder: int = -1  # the position of the frame element that shows it


def loads_whole(text: str) -> Any:
    """JSON, with half characters replaced: UTF-8 cannot hold them."""
    text = _LONE_SURROGATE.sub(r"\1\\ufffd", text) if "\\ud" in text else text
    return json.loads(text.encode(errors="replace"))


def parse_document(text: str) -> Document:
    return Document(**loads_whole(text))


class SnapshotNode:
    """A `dom.Node`, from a string or from `[tag, attributes, position, children]`."""

    __slots__ = ("_children", "attributes", "position", "tag", "text_content")
    tag: str
    attributes: Attributes
    position: int  # among the document's elements
    text_content: str | None
    _children: list[Any]

    def __init__(self, data: str | list[Any]) -> None:
        if isinstance(data, str):
            self.tag, self.text_content = TEXT, data
        else:
            self.tag, self.attributes, self.position, self._children = data

    def iter(self, include_text: bool = False, skip_empty: bool = False) -> Iterator["SnapshotNode"]:
        for child in self._children:
            if not isinstance(child, str) or (include_text and not (skip_empty and child.isspace())):
                yield SnapshotNode(child)


class Snapshot:
    def __init__(self, documents: Sequence[Document]) -> None:
        top, *inner = self._documents = documents
        if inner:
            _graft(top.body, {document.holder: document.body for document in inner})
        linked_data = [text for document in documents for text in document.linked_data]
        self.page, found = read_page(
            SnapshotNode(top.body), top.url, top.title, top.status, top.base.partition("#")[0], linked_data
        )
        self.nodes = cast(list[SnapshotNode], found)  # one for each of the page's elements
        self._packed: dict[frozenset[str], str] = {}  # by the secrets left out

    def scene(self, secrets: Collection[str], highlighted: int = -1) -> str:
        if sum(len(document.html) for document in self._documents) > _MAX_SCENE_CHARACTERS:
            return ""
        if (key := frozenset(secrets)) not in self._packed:
            self._packed[key] = self._pack(key)
        return f"{_SCENE_VERSION}:{highlighted}:{self._packed[key]}"

    def _pack(self, secrets: Collection[str]) -> str:
        mask, (top, *inner) = masker(secrets), self._documents

        def contents(html: str, controls: list[Any]) -> tuple[str, list[Any]]:
            values = [(position, mask(value), checked) for position, value, checked in controls]
            return mask_markup(html, mask) if secrets else html, values

        frames = [(each.holder, *contents(_with_base(each), each.controls)) for each in inner]
        positions = [node.position for node in self.nodes]
        scene = [mask(top.url), self.page.snapshot, *contents(top.html, top.controls), positions, frames]
        return b64encode(zlib.compress(json.dumps(scene).encode(), 3)).decode()


def _graft(node: list[Any], bodies: dict[int, list[Any]]) -> None:
    """Put each frame's body inside the element that shows it."""
    if body := bodies.pop(node[2], None):
        node[3].append(["div", *body[1:]])
    for child in node[3]:
        if bodies and not isinstance(child, str):
            _graft(child, bodies)


def _with_base(document: Document) -> str:
    """A frame is drawn at its page's address, so it is told its own. picture.js takes that out again."""
    return document.html.replace("<head>", f'<head><base data-usher href="{escape(document.base)}">', 1)


@dataclass(frozen=True, slots=True)
class Scene:
    highlighted: int  # an element of the page, or -1
    url: str
    snapshot: str
    html: str
    controls: list[Any]  # [position, value, checked]
    positions: list[int]  # in the document, of each of the page's elements
    frames: Sequence[Any] = ()  # [position, html, controls]

    @classmethod
    def unpack(cls, text: str) -> "Scene":
        version, _, rest = text.partition(":")
        if version not in ("1", _SCENE_VERSION):
            raise ValueError(f"a scene has format version {version[:9]!r}; this Usher draws {_SCENE_VERSION}")
        highlighted, _, packed = rest.partition(":")
        try:
            return cls(int(highlighted), *json.loads(zlib.decompress(b64decode(packed))))
        except (zlib.error, TypeError) as error:
            raise ValueError(f"a scene is damaged: {error}") from error
