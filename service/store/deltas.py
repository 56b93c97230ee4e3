"""Stores a series of like texts, each as what it adds to the one before.

A record is its format version, its depth and a Zstandard frame whose dictionary is the previous text. A
record of depth 0 begins a chain afresh, from the series' primer. Format 1 is a whole text in a zlib stream.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import zstandard

from service.store.records import StoreError

VERSION = 2
LONGEST_CHAIN = 32  # records that are read to open one
LEVEL = 7  # a quarter of a millisecond a record; higher ones cost far more and save little
_ZLIB = 0x78  # the first byte of every zlib stream, and so no version's number


@dataclass(frozen=True, slots=True)
class Link:
    """One record, opened."""

    packed: bytes
    text: bytes
    depth: int
    base: bytes  # the text that it was packed against
    primer: bytes

    @classmethod
    def first(cls, text: bytes, primer: bytes = b"") -> "Link":
        return _packed(text, 0, primer, primer)

    def followed_by(self, text: bytes) -> "Link":
        """The next record. It can be opened only if this one is stored before it."""
        if self.depth + 1 == LONGEST_CHAIN:
            return Link.first(text, self.primer)
        return _packed(text, self.depth + 1, self.text, self.primer)

    def replaced_by(self, text: bytes) -> "Link":
        """A record to store in this one's place."""
        return _packed(text, self.depth, self.base, self.primer)


def depth_of(packed: bytes) -> int:
    if packed[0] not in (_ZLIB, VERSION):
        raise StoreError(f"a record has format version {packed[0]}; this Usher reads up to {VERSION}")
    return packed[1] if packed[0] == VERSION else 0


def opened(packed: bytes, previous: Link | None, primer: bytes = b"") -> Link:
    depth = depth_of(packed)
    if depth and (previous is None or previous.depth != depth - 1):
        raise StoreError("a record is damaged: the one before it is missing")
    base = previous.text if previous and depth else primer
    try:
        if packed[0] == _ZLIB:
            text = zlib.decompress(packed)
        else:
            text = zstandard.ZstdDecompressor(_dictionary(base)).decompress(packed[2:])
    except (zlib.error, zstandard.ZstdError) as error:
        raise StoreError(f"a record is damaged: {error}") from error
    return Link(packed, text, depth, base, primer)


def newest(newest_first: Iterable[bytes], primer: bytes = b"") -> Link | None:
    """Opens the first of these records, through as many of the others as it needs."""
    chain, link = [], None
    for packed in newest_first:
        chain.append(packed)
        if not depth_of(packed):
            break
    for packed in reversed(chain):
        link = opened(packed, link, primer)
    return link


def _packed(text: bytes, depth: int, base: bytes, primer: bytes) -> Link:
    frame = zstandard.ZstdCompressor(LEVEL, _dictionary(base), write_checksum=True).compress(text)
    return Link(bytes((VERSION, depth)) + frame, text, depth, base, primer)


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT) if base else None
