"""Finds the encoding in which a spreadsheet saved a text file."""

import codecs
import re

from charset_normalizer import from_bytes

from sitemirror.listings.faults import refusal

MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
WESTERN = "cp1252"
OTHER_CODE_PAGES = [
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp932",
    "gb18030",
    "cp949",
    "cp950",
]
LEAST_COHERENCE = 0.3
SAMPLE_BYTES = 2**22
# What other encodings look like when read as Western: a run of odd characters, an odd one against a
# letter, or a capital or a quotation mark in mid-word.
GARBLED = re.compile(
    r"[^\x00-\x7f\xa0]{4}|[ÂÃ][^\x00-\x7fÀ-ÿ]|[a-z][À-ÞŠŽŸŒ]|[^\W\d_][£¥¡¿«»“”§©®°±²³¹¼½¾][^\W\d_]"
    r"|£[^\W\d_]|[ƒ„†‡ˆ‰‹›˜¤¦¨¬¯¸‚]"
)
ADVICE = "Save the file as “CSV UTF-8” or as xlsx."


def encoding_of(data: bytes) -> str:
    marked = next((name for mark, name in MARKS if data.startswith(mark)), "") or _unmarked_utf16(data)
    try:
        data.decode(marked or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if marked:
            raise refusal(
                f"The text is not valid {marked.removesuffix('-sig').upper()}. {ADVICE}", line
            ) from None
        if code_page := _code_page(data, error.start):
            return code_page
        raise refusal(
            f"The text is not UTF-8, and its encoding cannot be told for sure. {ADVICE}", line
        ) from None
    return marked or "utf-8"


def _unmarked_utf16(data: bytes) -> str:
    head = data[:200]
    for name, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if high_bytes.count(0) > len(head) // 3:
            return name
    return ""


def _code_page(data: bytes, first_odd_byte: int) -> str:
    sample = data[max(first_odd_byte - 50, 0) : first_odd_byte + SAMPLE_BYTES]
    words = b" ".join(dict.fromkeys(word for word in re.split(rb'[\s,;"]+', sample) if not word.isascii()))
    if _decodes(data, WESTERN) and not GARBLED.search(words.decode(WESTERN)):
        return WESTERN
    best = from_bytes(words, cp_isolation=OTHER_CODE_PAGES).best()
    return (
        best.encoding if best and best.coherence >= LEAST_COHERENCE and _decodes(data, best.encoding) else ""
    )


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
