"""Takes personal details out of text and markup, however a page has spelled them since they were typed."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from html import escape
from urllib.parse import quote

MASK = "••••••"
_FEWEST_DIGITS = 7
_PIECE = re.compile(
    r'(?P<script><script\b(?:[^">]|"[^"]*+")*+>).*?</script>|(?P<style><style\b.*?</style>)'
    r'|(?P<tag></?[a-z!](?:[^">]|"[^"]*+")*+>)|[^<]+',
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r'(\s[^\s"=]+=")([^"]*)')
_SHAPES_THE_PAGE = (' class="', ' style="', ' type="', ' rel="', ' shadowrootmode="')


def masker(secrets: Iterable[str]) -> Callable[[str], str]:
    pattern = _pattern(frozenset(secrets))
    return (lambda text: pattern.sub(MASK, text)) if pattern else str


def mask_markup(html: str, mask: Callable[[str], str]) -> str:
    """For HTML as a browser writes it out. Its tags stay as they are, and its scripts are emptied."""

    def attribute(found: re.Match[str]) -> str:
        return found[0] if found[1] in _SHAPES_THE_PAGE else found[1] + mask(found[2])

    def piece(found: re.Match[str]) -> str:
        if found["script"]:
            return "<script></script>"
        return found["style"] or (_ATTRIBUTE.sub(attribute, found[0]) if found["tag"] else mask(found[0]))

    return _PIECE.sub(piece, html)


@lru_cache(maxsize=256)
def _pattern(secrets: frozenset[str]) -> re.Pattern[str] | None:
    spellings = []
    for secret in sorted(filter(str.strip, secrets), key=len, reverse=True):
        digits = re.sub(r"\D", "", secret)
        if len(digits) >= _FEWEST_DIGITS and re.fullmatch(r"[\d\s()+./-]+", secret):
            # A site regroups a telephone number, and adds or drops its prefix.
            gap = r"(?:[\s()./+-]|&nbsp;|%2[0B]){0,3}"
            spellings.append(rf"[+(]?(?:\d{gap}){{0,8}}" + gap.join(digits[-_FEWEST_DIGITS:]))
            continue
        # A site greets by one name, or puts the last first.
        for word in (secret.strip(), *(word for word in secret.split() if len(word) > 1)):
            written = {word, escape(word, quote=False), escape(word).replace("&#x27;", "'"), quote(word, "")}
            either = "|".join(map(re.escape, sorted(written, key=len, reverse=True)))
            spellings.append(either if "@" in word else rf"(?:(?<![^\W_])|(?<=%20))(?:{either})(?![^\W_])")
    return re.compile("|".join(spellings), re.IGNORECASE) if spellings else None
