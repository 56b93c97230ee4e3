"""Takes personal details out of a message, before any network, label or lesson can see them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import phonenumbers
from email_validator import EmailNotValidError, validate_email

from policy.language.grammar import everyday_words
from policy.language.meaning import Lexicon, Mention
from policy.language.names import exact_matches, fold
from policy.language.stock_messages import stock_acts
from policy.language.tagged import Span
from policy.language.words import WEEKDAYS, Words, listed, overlap
from policy.schema.slots import DETAILS, SLOT

PLACEHOLDER = re.compile(rf"\{{(bad )?({'|'.join(DETAILS)})\}}")
_NO_NAMES = Lexicon()
_EMAIL = re.compile(r"(?<![^\s<(\[,;:\"“])[^\s<>()\[\],;:\"“]{1,64}@[^\s<>()\[\],;:\"”]{0,250}(?<![.!?])")
_SPELLED_EMAIL = re.compile(r"(?<!\S)[\w.+-]{1,64} at [\w-]{1,60}(?:(?: dot |\.)[a-z]{2,20}){1,3}\b", re.I)
_ABOUT_EMAIL = re.compile(r"e-?mail(?: address)?\W{0,3}(?:is\W{1,3})?$", re.I)
_DIGITS = re.compile(r"(?<![\w:/.$£€-])\+?\(?\d(?:[ ().-]{0,2}\d){3,18}(?![\w:/])")
_ABOUT_PHONE = re.compile(
    r"\b(?:phone|mobile|cell|tel|telephone|my number|(?:call|text|reach|ring) me)\b[^\d,]{0,14}$", re.I
)
_PHONE_SHAPE = re.compile(r"\+.*|\d{10,12}|(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}|\(?0\d+\)?[ .-].{7,}")
_NOT_IN_NAMES = frozenset(
    listed(
        "and or but with for at on in to is it i im my me the a an email e mail phone mobile number tel "
        "please pls thanks thank not no yes instead tickets ticket seats book cancel change why what how "
        "actually wait want need you your that this of too as same today tonight tomorrow"
    )
)
_WORD = r"[^\W\d_](?:[^\W\d_]|['’-](?=\w))*(?:(?<=\b\w)\.|(?<=\b[DMJS]r)\.)?"
_WORDS = rf"({_WORD}(?: {_WORD}){{0,4}})"
_CAPITALS = (
    rf"((?!I\b)(?=[^\W\da-z]){_WORD}(?: (?:(?:de|van|von|der|da|di|la) )*(?=[^\W\da-z]){_WORD}){{1,3}})"
)
_NAMED = re.compile(
    r"(?:\b(?:under|in) the name(?: of)?|\bmy (?:full )?name(?: is|['’]?s)?|\bchange the name to"
    r"|(?:^|[,.;] ?|\band |\bwith )(?:the )?(?:full )?name(?: on the \w+)?(?: is|['’]s| should be)?"
    rf"|\b(?:put|book|reserve) (?:it|them) under)(?: ?[:=] ?| ){_WORDS}",
    re.I,
)
_UNDER = re.compile(rf"\b[Uu]nder {_CAPITALS}")
# Two capitalised words are a name where they stand by themselves, beside another detail.
_BESIDE = re.compile(
    rf"(?:^|[,.;:] ?|\b(?:I['’]?m|I am|[Tt]his is|[Ii]t['’]s|for) |\}} ){_CAPITALS}(?=$|[,.;]| [({{<]| and)"
)
_ANSWER = re.compile(
    rf"^\W*(?:(?:sure|ok|okay|yes|it['’]?s|it is|i['’]?m|i am|use|put|just|under)\b\W+)*{_WORDS}(?=$"
    rf"|[,.!;]| \{{)",
    re.I,
)


class Details(NamedTuple):
    text: str  # with a placeholder for each
    values: dict[str, str]  # the valid ones, as typed
    invalid: tuple[str, ...]


def take_details(text: str, asked: str = "", region: str = "", lexicon: Lexicon = _NO_NAMES) -> Details:
    """`region` is an ISO 3166 code, or empty for any. The lexicon keeps titles from being taken for names."""
    text = PLACEHOLDER.sub(lambda typed: f"({typed.group()[1:-1]})", text)
    values: dict[str, str] = {}
    invalid: list[str] = []
    for slot in ("email", "phone", "name"):
        found = {
            "email": _emails(text, asked),
            "phone": _phones(text, asked, region),
            "name": _names(text, asked, lexicon),
        }[slot]
        for start, end, value in sorted(found, reverse=True):
            text = text[:start] + (SLOT[slot].placeholder if value else f"{{bad {slot}}}") + text[end:]
            if value:
                values.setdefault(slot, value)
            else:
                invalid.append(slot)
    return Details(text, values, tuple(slot for slot in dict.fromkeys(invalid) if slot not in values))


def details_in(text: str) -> list[tuple[Mention, Span]]:
    """The mentions that a text's placeholders stand for. A valid one outranks an invalid one."""
    found = sorted(PLACEHOLDER.finditer(text), key=lambda match: not match[1])
    return list(
        {
            match[2]: (
                Mention(match[2], match[0], () if match[1] else (match[0],)),
                Span(match[2], *match.span()),
            )
            for match in found
        }.values()
    )


def _emails(text: str, asked: str) -> Iterator[tuple[int, int, str]]:
    for match in _EMAIL.finditer(text) if "@" in text else _SPELLED_EMAIL.finditer(text):
        address = re.sub(" dot ", ".", re.sub(" at ", "@", match[0], flags=re.I), flags=re.I)
        expected = asked == "email" or _ABOUT_EMAIL.search(text[: match.start()][-30:])
        if expected or re.search(r"@.*\.[^\W\d]{2}| dot ", match[0]):  # "Heat@7.30" is no address
            try:
                validate_email(address, check_deliverability=False, test_environment=True)
            except EmailNotValidError:
                address = ""
            yield *match.span(), address
    if asked == "email" and (lone := re.fullmatch(r"\s*([\w+-]+(?:\.[\w-]+)*\.[a-z]{2,})\s*", text)):
        yield *lone.span(1), ""


def _phones(text: str, asked: str, region: str) -> Iterator[tuple[int, int, str]]:
    for match in _DIGITS.finditer(text):
        number = match[0]
        expected = asked == "phone" or _ABOUT_PHONE.search(text[: match.start()][-40:])
        if not (expected or _PHONE_SHAPE.fullmatch(number)) or re.fullmatch(r"20\d\d-\d\d-\d\d", number):
            continue
        regions = (region,) if region else phonenumbers.SUPPORTED_REGIONS
        possible = sum(map(str.isdigit, number)) >= 7 and any(
            phonenumbers.is_possible_number_string(number, each) for each in regions
        )
        yield *match.span(), number if possible else ""


def _names(text: str, asked: str, lexicon: Lexicon) -> Iterator[tuple[int, int, str]]:
    patterns = [_NAMED, _UNDER]
    patterns += [_ANSWER] if asked == "name" and not stock_acts(text) else []
    patterns += [_BESIDE] if PLACEHOLDER.search(text) else []
    for pattern in patterns:
        for match in pattern.finditer(text):
            words = match[1].split()
            size = next((at for at, word in enumerate(words) if _ends_a_name(word)), len(words))
            name = " ".join(words[:size])
            span = Span("name", match.start(1), match.start(1) + len(name))
            is_titled = any(
                overlap(each, span) and (each.start < span.start or pattern not in (_NAMED, _ANSWER))
                for each in exact_matches(text, lexicon)
            )
            if name and not is_titled and (pattern is not _ANSWER or _answers(name, words[size:])):
                yield span.start, span.end, name
                return


def _ends_a_name(word: str) -> bool:
    plain = fold(word)
    is_initial = word[0].isupper() and word.endswith(".")
    return not is_initial and (plain in _NOT_IN_NAMES or plain.startswith("e mail") or plain in WEEKDAYS)


def _answers(name: str, rest: list[str]) -> bool:
    """Whether words that answer "what name?" are one, and no other wish."""
    is_usual = all(word in everyday_words() or word.isdigit() for word in Words(name).text.split())
    ends_there = not rest or fold(rest[0]) in ("please", "pls", "thanks", "thank", "and")
    return ends_there and (name.istitle() or not is_usual)
