"""The column type of an event's payload: JSON, deflated where it is long."""

import json
import zlib
from collections.abc import Callable
from typing import Any

from sqlalchemy import Dialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.types import UserDefinedType

from policy.assistant import Json
from service.store.records import StoreError, to_text

VERSION = 1
LONGEST_PLAIN = 120
_WINDOW = -13  # bits; negative for a stream with no header
# What payloads have in common. Stored ones need exactly these bytes, so a change takes a new VERSION.
_COMMON = b"""\
 Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday, January February March April May June July \
August September October November December\
{"text":"Hi! I can tell you what's playing and book your tickets. What would you like to see?","acts":[\
{"act":"greet"}],"choices":["2 tickets for  tomorrow at ","What's playing?"],"reply_to":null}\
{"text":"Which theatre would you like? What time? How many tickets?","acts":[\
{"act":"request","slot":"tickets"},\
{"act":"inform","slot":"","value":""},{"act":"offer","slot":"time","values":[""]},{"act":"booked",\
{"act":"confirm","order":{"movie":"","theatre":"","city":"","date":"20","time":"","format":"standard",\
"tickets":2,"total":".00","seats":[""],"code":""},"url":"https://"}],\
"choices":["Confirm","Change something"],\
{"url":"http://127.0.0.1:/movies/checkout?showing=","title":"","snapshot":"","action":"Opened ",\
"frame":"/conversations//frames/","used_frame":"/conversations//used"}\
{"message_id":"","text":"","spans":[{"slot":"movie","start":0,"end":1},{"slot":"theatre","start":\
}],"acts":["book"],"wishes":{}}\
{"by":"","reply_to":"","choice":{"tokens":["confirm"],"action":null},"candidates":[{"choice":{"tokens":[\
"request(","offer(","inform("],"action":null},"text":"","probability":0.99999},{"choice":{"tokens":[],"action":\
{"verb":"home","snapshot":"","element":-1,"text":""}},"text":"Opened the home page","probability":1.0},\
{"choice":{"tokens":[],"action":{"verb":"back","snapshot":"","element":-1,"text":""}},"text":"Went back",\
"probability":0.0},{"choice":{"tokens":[],"action":{"verb":"click","snapshot":"","element":1,"text":""}},\
"text":"Clicked \xe2\x80\x9c\xe2\x80\x9d","probability":e-0}],"did":"","overridden":false,"refusal":"",\
"needs_help":"","stage":"summary",\
"wishes":{"movie":"","theatre":"","date":"day, ","time":" pm","tickets":"2"}}"""


def pack_payload(payload: Json) -> bytes:
    if len(text := to_text(payload)) <= LONGEST_PLAIN:
        return text
    deflater = zlib.compressobj(6, zlib.DEFLATED, _WINDOW, 5, zdict=_COMMON)
    return bytes([VERSION]) + deflater.compress(text) + deflater.flush()


def unpack_payload(stored: bytes | str | None) -> Any:
    if stored is None:  # from an outer join
        return None
    if isinstance(stored, bytes) and not stored.startswith(b"{"):
        if stored[0] != VERSION:
            raise StoreError(f"an event has format version {stored[0]}; this Usher reads version {VERSION}")
        stored = zlib.decompressobj(_WINDOW, _COMMON).decompress(stored[1:])
    return json.loads(stored)


class Payload(UserDefinedType[Json]):
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], bytes]:
        return pack_payload

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any]:
        return unpack_payload


@compiles(Payload)
def _column(kind: Payload, compiler: Any, **options: Any) -> str:
    """SQLite keeps bytes in a column of any type, so its table did not have to be rewritten."""
    return "JSON" if compiler.dialect.name == "sqlite" else "BYTEA"
