"""A message respelled for matching by pattern, with a way back to the text as typed.

"Tmrw at Seven-thirty, I'd say" reads `tomorrow at 7 - 30 , id say`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from rapidfuzz import process
from rapidfuzz.distance import OSA

from policy.language.tagged import Span
from policy.language.tokens import Token, plain, tokenize


def listed(words: str) -> tuple[str, ...]:
    return tuple(words.split())


WEEKDAYS = listed("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = listed("january february march april may june july august september october november december")
CARDINALS = listed(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
ORDINALS = listed(
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
NUMBERS = {word: str(value) for value, word in enumerate(CARDINALS)} | {
    word: f"{tens}0" for tens, word in enumerate(listed("thirty forty fifty sixty seventy eighty ninety"), 3)
}
BLANK = "§"

_SPELLINGS = {
    **NUMBERS,
    **{word: f"{value} th" for value, word in enumerate(ORDINALS)},
    **dict.fromkeys(listed("tmrw tmr tmw tmrow tomo tomm tomoz tomoro tommorow tomorro"), "tomorrow"),
    **dict.fromkeys(listed("tonite tnite tonght"), "tonight"),
    **dict.fromkeys(listed("tix tkts tkt tickts ticket tiket tics"), "tickets"),
    **dict.fromkeys(listed("ppl persons person pax"), "people"),
    **dict.fromkeys(listed("wendsday wensday wednsday"), "wednesday"),
    **{"thirtieth": "30 th", "fourty": "40", "nite": "night", "tdy": "today", "wknd": "weekend"},
    **{"nxt": "next", "wk": "week", "&": "and", "@": "at", "u": "you", "pls": "please", "plz": "please"},
}
_KEYWORDS = (
    *WEEKDAYS,
    *listed("january february march april september october november december tomorrow tonight today"),
    *listed("weekend morning afternoon evening earliest earlier latest quarter tickets people standard"),
    *listed("regular midnight between"),
)
_NOT_SLIPS = frozenset(listed("match marsh marc marco mourning moaning sundae frida latent weekday quartet"))
_CONTRACTIONS = frozenset(listed("s t d m ll ve re clock"))


@lru_cache(maxsize=65536)
def _respell(word: str) -> str:
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    if len(word) < 5 or word in _NOT_SLIPS:
        return word
    near = process.extractOne(word, _KEYWORDS, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2)
    return near[0] if near and near[0][0] == word[0] else word


def _joined(before: list[Token], token: Token, raw: str) -> Token | None:
    """The one token that this makes with the last ones, which are then taken off the list."""
    if len(before) > 1 and before[-1].text in "'\"" and raw in _CONTRACTIONS and before[-2].text.isalpha():
        before.pop()
        first = before.pop()
        return Token(first.text + raw, first.start, token.end)
    back = 2 if before and before[-1].text == "-" else 1
    spelled_unit = raw.isalpha() and re.fullmatch(r"[1-9]( th)?", token.text)
    if spelled_unit and len(before) >= back and re.fullmatch("[2-9]0", before[-back].text):
        tens = before[-back]
        if tens.end - tens.start > 2:  # spelled out too: "twenty-one", but not "7:30 one"
            del before[-back:]
            return Token(tens.text[0] + token.text, tens.start, token.end)
    return None


class Words:
    def __init__(self, text: str, hidden: Iterable[Span] = ()) -> None:
        """Each hidden span reads as one BLANK."""
        for span in hidden:
            text = text[: span.start] + BLANK.ljust(span.end - span.start) + text[span.end :]
        self._tokens: list[Token] = []
        for typed in tokenize(text):
            raw = plain(typed.text)
            token = Token(_respell(raw), typed.start, typed.end)
            self._tokens.append(_joined(self._tokens, token, raw) or token)
        self.text = " ".join(token.text for token in self._tokens)
        self._starts = [0, *accumulate(len(token.text) + 1 for token in self._tokens)]

    def find(self, pattern: re.Pattern[str], slot: str) -> Iterator[tuple[re.Match[str], Span]]:
        """Each match, with its place in the text as typed."""
        for match in pattern.finditer(self.text):
            first = self._tokens[bisect_right(self._starts, match.start()) - 1]
            last = self._tokens[bisect_left(self._starts, match.end()) - 1]
            yield match, Span(slot, first.start, last.end)


def phrase(pattern: str) -> re.Pattern[str]:
    """A pattern that matches only whole words."""
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


def overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end
