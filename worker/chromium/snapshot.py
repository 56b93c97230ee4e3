"""What tab.js reads from a document: a Page for the policy, and a scene to draw a picture from later."""

import json
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from worker.dom import TEXT, Attributes
from worker.page import Page
from worker.reading import read_page

_SCENE_VERSION = "1"
_MAX_SCENE_CHARACTERS = 1_000_000
_LONE_SURROGATE = re.compile(r"\\ud[89a-f][0-9a-f]{2}")  # JSON.stringify escapes no paired ones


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


@dataclass(frozen=True, slots=True)
class Snapshot:
    page: Page
    nodes: list[SnapshotNode]  # one for each of the page's elements
    packed: str

    @classmethod
    def parse(cls, text: str) -> "Snapshot":
        data = json.loads(_LONE_SURROGATE.sub(r"\\ufffd", text))
        url, base = data["url"].partition("#")[0], data["base"].partition("#")[0]
        page, found = read_page(SnapshotNode(data["body"]), url, data["title"], data["status"], base)
        nodes = cast(list[SnapshotNode], found)
        if len(data["html"]) > _MAX_SCENE_CHARACTERS:
            return cls(page, nodes, "")
        scene = [url, page.snapshot, data["html"], data["controls"], [node.position for node in nodes]]
        return cls(page, nodes, b64encode(zlib.compress(json.dumps(scene).encode(), 3)).decode())

    def scene(self, highlighted: int = -1) -> str:
        return f"{_SCENE_VERSION}:{highlighted}:{self.packed}" if self.packed else ""


@dataclass(frozen=True, slots=True)
class Scene:
    highlighted: int  # an element of the page, or -1
    url: str
    snapshot: str
    html: str
    controls: list[Any]  # [position, value, checked]
    positions: list[int]  # in the document, of each of the page's elements

    @classmethod
    def unpack(cls, text: str) -> "Scene":
        version, _, rest = text.partition(":")
        if version != _SCENE_VERSION:
            raise ValueError(f"a scene has format version {version[:9]!r}; this Usher draws {_SCENE_VERSION}")
        highlighted, _, packed = rest.partition(":")
        try:
            return cls(int(highlighted), *json.loads(zlib.decompress(b64decode(packed))))
        except (zlib.error, TypeError) as error:
            raise ValueError(f"a scene is damaged: {error}") from error
