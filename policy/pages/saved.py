"""Reads a saved page. It has no computed styles, so only what its own markup plainly hides is left out."""

import gzip
import re
import zlib
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from worker.addresses import resolve
from worker.page import Page
from worker.reading import MAX_ELEMENTS, read_page

MOST_BYTES = 20_000_000
_DISPLAY = re.compile(r"(?i)(?<![\w-])display\s*:\s*([\w-]+)")
_COMMENT_OR_BRACE = re.compile(r"/\*.*?(?:\*/|\Z)|([{}])", re.DOTALL)
_HAS_MARKUP = re.compile(r"<[a-zA-Z!]")


class SavedPageError(ValueError):
    """The file cannot be read as a page; the message says why."""


def load_page(path: Path, url: str) -> Page:
    """The file is HTML, gzipped or not."""
    try:
        with path.open("rb") as file:
            is_zipped = file.peek(2)[:2] == b"\x1f\x8b"
            data = (gzip.GzipFile(fileobj=file) if is_zipped else file).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise SavedPageError(f"cannot read {path}: {error}") from error
    if len(data) > MOST_BYTES:
        raise SavedPageError(f"{path} holds more than {MOST_BYTES:,} bytes")
    html = _decoded(data)
    if not _HAS_MARKUP.search(html) or "\0" in html[:1000]:
        raise SavedPageError(f"{path} is not an HTML page")
    page = parse_page(html, url)
    if page.truncated:
        raise SavedPageError(f"{path} has more than {MAX_ELEMENTS:,} elements")
    return page


def _decoded(data: bytes) -> str:
    """A saved page is often re-encoded without a change to its own declaration, so that counts last."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = re.search(rb"(?i)charset=[\"']?([\w-]+)", data[:4096])
    try:
        return data.decode(declared[1].decode() if declared else "cp1252", "replace")
    except (LookupError, UnicodeError):
        return data.decode("cp1252", "replace")


def parse_page(html: str, url: str) -> Page:
    document = LexborHTMLParser(html)
    _mark_hidden(document)
    title, base = document.css_first("title"), document.css_first("base[href]")
    if document.body is None:
        raise SavedPageError("the page has no body, only frames")
    return read_page(
        *(document.body, url, title.text() if title else "", 200),
        base=resolve(url, base.attributes["href"] or "") if base else "",
        linked_data=[script.text() for script in document.css('script[type="application/ld+json"]')],
    ).page


def _mark_hidden(document: LexborHTMLParser) -> None:
    """Without the cascade, an element is hidden only if no rule of the page's would show it."""
    rules = [
        rule
        for style in document.css("style:not([media=print], noscript *)")
        for rule in _rules(style.text())
    ]
    hidden = {
        node.mem_id: node for selector, hides in rules if hides for node in _matching(document, selector)
    }
    for selector in {selector for selector, hides in rules if hidden and not hides}:
        for node in _matching(document, selector):
            hidden.pop(node.mem_id, None)
    for node in document.css("[style]"):
        if values := _DISPLAY.findall(node.attributes["style"] or ""):
            hidden.pop(node.mem_id, None)
            hidden |= {node.mem_id: node} if values[-1].lower() == "none" else {}
    for node in hidden.values():
        node.attrs["hidden"] = ""


def _rules(sheet: str) -> list[tuple[str, bool]]:
    """Each selector that sets `display`, and whether it hides at every size of window."""
    rules, opened, start = [], list[str](), 0
    for found in _COMMENT_OR_BRACE.finditer(sheet):
        text, start = sheet[start : found.start()], found.end()
        if found[1] == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif found[1] and opened:
            selector = opened.pop()
            if (values := _DISPLAY.findall(text)) and not (opened and values[-1].lower() == "none"):
                rules.append((selector, values[-1].lower() == "none"))
    return rules


def _matching(document: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return document.css(selector) if selector else []
    except SelectolaxError:
        return []
