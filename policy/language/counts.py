"""Numbers of tickets and places in a list, as people write them. The patterns read `Words` text."""

import re

from policy.language.meaning import Mention
from policy.language.words import phrase

_ONE = (
    "wife|husband|partner|girlfriend|boyfriend|gf|bf|fiancee?|spouse|date|friend|buddy|mate|pal|son|daughter"
    "|kid|child|mom|mum|mother|dad|father|brother|sister|cousin|niece|nephew|aunt|uncle|grandma|grandpa"
    "|grandmother|grandfather|grandson|granddaughter|roommate|colleague|coworker|neighbou?r|boy|girl|teen"
    "|teenager|adult|senior|student|guest|other|toddler|grandkid|sibling|parent"
)
_TWO = "parents|twins|folks|grandparents"
_MANY = rf"(?:{_ONE})s|children|grandchildren|buddies|family|people"
WHO = (
    rf"(?:me|myself|i|(?:(?:my|our|the|his|her|an?) )?(?:\d\d? (?:of my )?)?"
    rf"(?:best |little |older |younger )?(?:{_TWO}|{_MANY}|{_ONE})(?: tickets)?)"
)
_PARTY = rf"{WHO}(?: , {WHO}){{0,6}}(?:(?: ,)? (?:and|plus|\+) {WHO}){{1,6}}"
_MIXED = rf"\d\d? (?:adults?|seniors?)(?: ,)? \d\d? (?:{_MANY}|{_ONE})|(?:me|myself) (?:plus|\+) \d\d?"
_ALONE = (
    rf"(?:just|only)(?: for)? (?!{_PARTY}|{_MIXED})(?:me|myself)"
    r"|(?:by )?myself|just the 1|alone|solo|on my own"
)
_AMOUNT = (
    r"(?:a |1 )?hundred|(?:half a |a )?dozen|(?:a )?(?:couple|pair)|both|(?:a )?single"
    r"|(?<!\w )(?:- )\d{1,6}|(?:minus|negative) \d{1,6}|\d \. \d(?= tickets)|\d{1,9}(?: , 000)?"
)
_GAIN = (
    rf"(?:{_AMOUNT}|an?) (?:more|extra|additional)|add (?:another|{_AMOUNT}|an?)|another(?: \d\d?)?|plus \d"
)
_LOSS = rf"(?:{_AMOUNT})(?: tickets| seats?| people)? (?:less|fewer)|(?:remove|drop|take off) (?:{_AMOUNT}|a)"

PATTERN = phrase(rf"{_MIXED}|{_PARTY}|{_ALONE}|{_GAIN}|{_LOSS}|{_AMOUNT}|a(?= (?:movie )?(?:tickets|seat)\b)")
CHANGE = phrase("(?P<gain>add|another|more|extra|additional)|less|fewer|remove|drop|take off")
LOOSE = phrase("me|an?|to|too|for|tow|thre|fiv")
# A count is sure by what follows it.
COUNTED = re.compile(r"(?: movie| adult| more| of)? (?:tickets|seats?|people|adults?|of us)\b")
_NAMED = {"half a dozen": 6, "dozen": 12, "hundred": 100, "couple": 2, "pair": 2, "both": 2}
_SLIPS = {"to": 2, "too": 2, "tow": 2, "thre": 3, "for": 4, "fiv": 5}

PLACE = phrase(
    r"(?:2 th|2 nd|next) (?:to |from )?last|\d\d?(?: (?:th|st|nd|rd))?"
    r"|last|final|latter|former|top|bottom|middle"
)


def read(words: str) -> Mention:
    if re.match(r"-|minus|negative|\d \. ", words):
        return Mention("tickets")
    digits = re.search(r"\d+", words.replace(" , ", ""))
    named = next((count for name, count in _NAMED.items() if name in words), _SLIPS.get(words))
    count = named or (int(digits.group()) if digits else 1)
    if re.fullmatch(f"{_GAIN}|{_LOSS}", words):
        return Mention("tickets", shift=count if re.fullmatch(_GAIN, words) else -count)
    return Mention("tickets", values=(str(count),))


def read_place(words: str, offered: int) -> int | None:
    """An index into the list that was offered."""
    if words == "middle":
        return offered // 2 if offered % 2 else None
    if words.endswith(("last", "final", "latter", "bottom")):
        return -2 if " " in words else -1
    digits = re.match(r"\d+", words)
    return max(int(digits.group()) - 1, 0) if digits else 0
