"""The pages that a conversation has shown, each stored as what it adds to the one before."""

import json
import re
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress

from sqlalchemy import Connection, bindparam, insert, select

from service.store import deltas
from service.store.deltas import Link
from service.store.records import Scenes, to_text
from service.store.schema import frames

LONGEST_CHAIN = 12  # pages can be large
_NEWEST = (
    select(frames.c.seq, frames.c.scenes)
    .where(frames.c.conversation_id == bindparam("of"), frames.c.seq <= bindparam("until"))
    .order_by(frames.c.seq.desc())
    .limit(LONGEST_CHAIN)
)
_ADD = insert(frames)
_SCENE = re.compile(r"(\d+:-?\d+:)(.+)")


def add_frame(connection: Connection, conversation_id: str, seq: int, scenes: Scenes) -> None:
    """It must be the conversation's last, and the conversation locked."""
    text = b"\n".join([to_text(scenes.page), _unwrapped(scenes.used), _unwrapped(scenes.after)])
    rows = connection.execute(_NEWEST, {"of": conversation_id, "until": seq}).all()
    last = deltas.newest(row.scenes for row in rows)
    link = last.followed_by(text) if last and last.depth + 1 < LONGEST_CHAIN else Link.first(text)
    connection.execute(_ADD, {"conversation_id": conversation_id, "seq": seq, "scenes": link.packed})


def read_frame(connection: Connection, conversation_id: str, seq: int) -> Scenes | None:
    rows = connection.execute(_NEWEST, {"of": conversation_id, "until": seq}).all()
    if not (rows and rows[0].seq == seq and (link := deltas.newest(row.scenes for row in rows))):
        return None
    if b"\n" not in link.text:  # format 1
        whole = json.loads(link.text)
        return Scenes(whole["page"], whole["after"], whole["used"])
    page, used, after = link.text.split(b"\n")
    return Scenes(json.loads(page), _wrapped(after), _wrapped(used))


def _unwrapped(scene: str) -> bytes:
    """A worker compresses each scene by itself, which hides how alike they are. Other text stays whole."""
    if parts := _SCENE.fullmatch(scene):
        with suppress(ValueError, zlib.error):
            if b"\n" not in (content := zlib.decompress(b64decode(parts[2], validate=True))):
                return parts[1].encode() + content
    return to_text(scene)


def _wrapped(line: bytes) -> str:
    if line.startswith(b'"'):
        return str(json.loads(line))
    version, highlighted, content = line.split(b":", 2)
    return b":".join([version, highlighted, b64encode(zlib.compress(content, 3))]).decode()
