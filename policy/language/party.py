"""Who the tickets are for, as people write it. The patterns read `Words` text."""

import re
from functools import lru_cache

from policy.language.meaning import Guest
from policy.language.words import Words, phrase

_KINDS = {
    "adult": r"adults?|grown (?:- )?ups?|full (?:- )?price|standards?|regulars?|general(?: admissions?)?",
    "child": r"childs?|childrens?|kids?|kiddos?|toddlers?|bab(?:y|ies)|infants?|grandkids?|grandchildren"
    r"|little (?:1|ones)",
    "senior": r"seniors?(?: citizens?)?|pensioners?|oaps?|retire(?:es?|d)|grann?y?s?|nan|nanas?|grand[mp]as?"
    r"|grandd?ad"
    r"|grand(?:mother|father|parent)s?",
    "student": r"students?",
}
_OTHER_KINDS = r"concessions?|juniors?|youths?|military|members?|teen(?:ager)?s?|reduced|veterans?"
_COMPANIONS = (
    r"(?:wife|husband|partner|girlfriend|boyfriend|gf|bf|fiancee?|spouse|date|friend|buddy|mate|pal|son"
    r"|daughter"
    r"|mom|mum|mother|dad|father|brother|sister|cousin|niece|nephew|aunt|uncle|grandson|granddaughter"
    r"|roommate"
    r"|flatmate|colleague|coworker|neighbou?r|boy|girl|other|sibling|parent|twin|carer|companion)s?"
    r"(?: (?:- )?in (?:- )?laws?)?|buddies|folks|boss|family"
)
_ONLY_ADULTS = r"(?:tickets )?, (?=adults?(?:$| [.!]| please| only))"
# As a shop writes them after a type's name. They are nobody's age.
_LIMITS = r" \( (?=[^)]*\d)(?=[^)]*(?:\d - \d|\bto\b|under|over|\+|older|younger))[^)]{1,24}\)"
_PAIRS = phrase("(?:grand)?parents|twins|folks")
_PLURAL = re.compile(r"(?:[^s]s|children|family)$")
_YEARS = r"(?:- )?(?:(?:year|yr)s? (?:- )?olds?|yo|y / o)"
_ME = phrase("me|myself|i")
# "One of them is a student" and "a seat for my niece" come down to a count and a noun.
_REWRITES = tuple(
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\b(?:(?:a|our|my) )?family of (?=\d)", ""),
        (r"\b(\d) couples\b", lambda found: f"{2 * int(found[1])} others"),
        (r"(?:\w+ are|theyre) (\d\d?) and (\d\d?)$", r"\1 yo and \2 yo"),
        (r"\b(?:i have|ive got) an? (?=\w+ (?:card|id)\b)", "1 "),
        (rf"\b(is|are|hes|shes|im|i am)(?: only| just)? (\d\d?)(?! \w*[a-z])(?: {_YEARS})?", r"\1 \2 yo"),
        (r"\b(?:were|we are|theyre|they are) (?=both|all)", ""),
        (r"\b(?:im|i am|hes|shes|(?:my \w+|the other) is)(?: an?)?\b", "1"),
        (r"\bboth\b|\b(?:a )?(?:couple|pair)(?: of)?\b", "2"),
        (r"\b(?:1|an?)(?: more)?(?: tickets| seat)? for (?=me\b|myself|my |an? )", ""),
        (r"\b(me|myself) (?:plus|\+) (\d\d?)$", r"\1 and \2 others"),
        (
            r"\b(\d\d?|all)(?: of (?:them|us|those|the \w+(?= is| are)))?(?: tickets)?"
            r"(?: is| are| (?:will|needs to|must|should) be| to| into)?(?: for| at the)?(?: an?)?\b",
            r"\1",
        ),
    )
)


@lru_cache(maxsize=64)
def _guest(types: tuple[str, ...]) -> str:
    own = (
        f"{re.escape(Words(name).text)}s?" for name in sorted(types, key=len, reverse=True) if name.strip()
    )
    noun = "|".join((*own, *_KINDS.values(), _OTHER_KINDS, _COMPANIONS))
    return (
        r"(?:(?:my|our|the|his|her) )?"
        rf"(?:(?P<count>\d\d?|an?|all) (?:x |more |extra |{_ONLY_ADULTS})?(?:of )?)?"
        r"(?:(?:my|our|the|his|her|best|little|older|younger) )*"
        rf"(?:(?P<age>\d\d?) {_YEARS}(?: (?:{noun}))?"
        rf"|(?:(?:{noun}|people) )?(?P<limit>under|over) (?:- )?(?P<edge>\d\d?)(?: s)?"
        rf"|(?P<noun>{noun})(?P<rate> (?:rate|price)s?)?(?:{_LIMITS})?"
        r"(?: (?:, |\( )?(?:aged|ages?|who are|\(|,(?= \d\d? and \d\d? ,)) "
        r"(?P<ages>\d\d?(?: (?:,|and) \d\d?(?! (?:adult|senior|student|tickets)))*)(?: \))?)?)"
    )


@lru_cache(maxsize=64)
def pattern(types: tuple[str, ...]) -> re.Pattern[str]:
    """One or more guests. It leaves out "me", which as often belongs to the verb."""
    guest = re.sub(r"\?P<\w+>", "?:", _guest(types))
    return phrase(rf"{guest}(?:(?: tickets)?(?: ,)?(?: and| plus| \+)? (?=\d|an? |my |our ){guest}){{0,8}}")


def read(words: str, types: tuple[str, ...] = ()) -> list[Guest]:
    """Nothing for a plain count, such as "4 people"."""
    for rewrite, plain in _REWRITES:
        words = rewrite.sub(plain, words)
    guests = [Guest()] if _ME.search(words) else []
    for match in phrase(_guest(types)).finditer(words):
        noun, said = match["noun"] or "", match["count"] or ""
        is_several = (
            match["limit"]
            or match["rate"]
            or (_PLURAL.search(noun) and not re.match("childs|.*s tickets", noun))
        )
        count = int(said) if said.isdigit() else 1
        if said in ("", "all"):
            count = 2 if _PAIRS.fullmatch(noun) else 0 if said or is_several else 1
        if match["ages"]:
            ages = [int(age) for age in re.findall(r"\d+", match["ages"])]
            guests += [Guest(1 if len(ages) > 1 else count or 1, age=age) for age in ages]
        elif match["limit"]:
            guests.append(Guest(count, age=int(match["edge"]) - (match["limit"] == "under")))
        else:
            guests.append(Guest(count, _kind(noun, types), int(match["age"]) if match["age"] else None))
    return guests


def _kind(noun: str, types: tuple[str, ...]) -> str:
    usual = next((kind for kind, words in _KINDS.items() if re.fullmatch(words, noun)), "")
    own = next((name for name in types if Words(name).text in (noun, noun.removesuffix("s"))), "")
    return usual or own or (noun.removesuffix("s") if re.fullmatch(_OTHER_KINDS, noun) else "")
