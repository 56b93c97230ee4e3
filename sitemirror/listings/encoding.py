"""Finds the encoding in which a spreadsheet saved a text file."""

from charset_normalizer import from_bytes

from sitemirror.listings.faults import refusal

# By preference: valid UTF-8 is valid Windows-1252 too, and the library's own ranking can swap the two.
ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be"]


def encoding_of(data: bytes) -> str:
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False)
    if not matches:
        raise refusal("The text is not UTF-8, UTF-16 or Windows-1252. Save it as “CSV UTF-8” or as xlsx.")
    return min((match.encoding for match in matches), key=ENCODINGS.index)
