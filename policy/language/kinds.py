"""Formats and genres: small sets of values that go by many words. The patterns read `Words` text."""

import re
from functools import lru_cache

from policy.language.age_ratings import ratings_in
from policy.language.meaning import Lexicon
from policy.language.words import Words, phrase

FORMAT_WORDS = {
    "imax 3d": "imax (?:in )?3 (?:- )?d|3 (?:- )?d imax",
    "imax": "imax|i (?:- )?max|imx|iamx|imaz",
    "3d": "(?:real ?d )?3 (?:- )?d|3 (?:- )?dimensional",
    "dolby": "dolby(?: cinema| atmos| vision)?",
    "4dx": "4 dx?",
    "70mm": "70 mm",
    "standard": "standard|regular|normal|ordinary|2 (?:- )?d|digital|basic|plain|traditional|conventional",
}
FORMAT = phrase("|".join(FORMAT_WORDS.values()))
SURE_FORMAT = re.compile("imax|[23] (?:- )?d$|dolby|4 dx|standard|regular")

# Each genre's words, and the genres to fall back on at a site that doesn't list it.
GENRE_WORDS = {
    "romantic comedy": (
        "romantic comed(?:y|ies)|rom (?:- )?coms?|romcoms?|chick flicks?",
        "romance|romantic",
    ),
    "science fiction": ("science (?:- )?fiction|sci (?:- )?fi|scifi|space|futuristic", "sci fi|scifi"),
    "comedy": ("comed(?:y|ies|ic)|funny|comic|humou?rous|hilarious|laughs?|lighthearted", ""),
    "horror": ("horrors?|scary|spooky|creepy|frightening|ghost|slasher|zombie|terrifying", ""),
    "action": ("actions?|fight|fighting|martial arts|violent|explosions", ""),
    "adventure": ("adventures?|adventurous", ""),
    "drama": ("dramas?|dramatic|serious|tearjerker|sad", ""),
    "thriller": ("thrillers?|suspense|suspenseful|thrilling|tense|spy", "suspense"),
    "romance": ("romances?|romantic|love stor(?:y|ies)", "romantic"),
    "family": (
        "(?:family|kids?|child)(?: -)? friendly|family|kids?|childrens?|rated (?:- )?g|g (?:- )?rated",
        "animation|animated|kids|children|childrens",
    ),
    "animation": ("animation|animated|cartoons?|anime|pixar|disney", "animated|family"),
    "documentary": ("documentar(?:y|ies)|non (?:- )?fiction|nonfiction", ""),
    "fantasy": ("fantasy|fantasies|magical", ""),
    "musical": ("musicals?|music", "music"),
    "western": ("westerns?|cowboy", ""),
    "crime": ("crime|gangster|mafia|heist|mob", ""),
    "mystery": ("myster(?:y|ies)|detective|whodunn?it", ""),
    "war": ("war|military", ""),
    "biography": ("biograph(?:y|ies|ical)|biopics?|life history|true story", "biopic|biographical"),
    "history": ("historical|history|period", "historical"),
    "superhero": ("super ?hero(?:es)?|marvel|comic book", "action"),
    "sport": ("sports?", "sports"),
}
GENRE = phrase("comic book|" + "|".join(words for words, _ in GENRE_WORDS.values()))


@lru_cache(maxsize=4096)
def format_named(text: str) -> str | None:
    """The canonical format in a page's or a customer's text."""
    words = Words(text).text
    return next((name for name, pattern in FORMAT_WORDS.items() if phrase(pattern).search(words)), None)


def formats_for(text: str, lexicon: Lexicon) -> tuple[str, ...]:
    listed = [name.lower() for name in lexicon.formats]
    if same := [name for name in listed if _squashed(name) == _squashed(text)]:
        return (same[0],)
    named = format_named(text)
    if named is None:
        return ()
    return (named,) if named in listed else tuple(n for n in listed if format_named(n) == named) or (named,)


def genres_for(text: str, lexicon: Lexicon) -> tuple[str, ...]:
    """In the site's spelling where it has the genre, and in the usual one where it doesn't."""
    if ratings := ratings_in(text):
        return ratings
    listed = list(dict.fromkeys(name.lower() for name in lexicon.genres))
    if same := [name for name in listed if _squashed(name) == _squashed(text)]:
        return (same[0],)
    found: list[str] = []
    for match in GENRE.finditer(Words(text).text):
        genre = next(name for name, (words, _) in GENRE_WORDS.items() if re.fullmatch(words, match.group()))
        fallback = GENRE_WORDS[genre][1]
        holding = _holding(f"{genre}|{fallback}" if genre == "family" else genre, listed)
        if genre in listed and genre != "family":
            holding = [genre]
        found += holding or (fallback and _holding(fallback, listed)) or [genre]
    return tuple(dict.fromkeys(found))


def _holding(pattern: str, genres: list[str]) -> list[str]:
    return [genre for genre in genres if phrase(pattern).search(" ".join(re.findall(r"\w+", genre)))]


def _squashed(text: str) -> str:
    return re.sub(r"\W", "", text.lower())
