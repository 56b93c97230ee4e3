"""Lists of films: those that meet the wishes, ranked where they asked for that, each with its reason."""

from policy.dialogue.films import RANKINGS, Ranking
from policy.dialogue.query import FILMS_AT_ONCE, Query
from policy.dialogue.replies.choices import offer, page_of, with_more
from policy.dialogue.replies.part import Part, films_wished, inform, showtime_wished, when, where
from policy.dialogue.view import View
from policy.dialogue.wishes import NO_WISH, Wish
from policy.language import phrase
from policy.language.meaning import Intent
from policy.pages.labels import Label

RANKED_AT_ONCE = 3


def _ranking(query: Query) -> Ranking | None:
    return next((ranking for intent, ranking in RANKINGS.items() if intent in query.state.turn.intents), None)


def _listed(query: Query) -> tuple[dict[str, str], int, str]:
    """The titles in order, each as it is to be said; how many to say; and the heading."""
    state, ranking = query.state, _ranking(query)
    # With no film of the kind, others are offered, but they must still suit the child.
    suitable = Query(
        state, {**query.wishes, "genre": query.wishes["genre"].of_age_rating(), "person": NO_WISH}
    )
    titles = query.films or suitable.films_of_the_kind or list(state.directory.films)
    kind = films_wished(query.wishes) if query.films else ""
    is_dated = query.matches or any(m.slot is Label.MOVIE and m.place.date for m in state.notebook.menus)
    day = f" {when(query)}" if is_dated else ""
    place = where(query) + day if query.browses_listings and query.films_read else ""
    if ranking and (ranked := ranking.order(titles, state.directory.films)):
        said = {title: f"{title} ({state.directory.films[title][ranking.fact]})" for title in ranked}
        if Intent.SURPRISE in state.turn.intents:
            turn = state.talk.replies % min(len(ranked), RANKED_AT_ONCE)
            return {ranked[turn]: said[ranked[turn]]}, 1, f"My pick, from the {ranking.word}{place}"
        return said, RANKED_AT_ONCE, f"The {ranking.word} {kind or 'films'}{place}"
    if Intent.SOONEST in state.turn.intents and query.matches:
        first = {each.movie: each for each in sorted(query.matches, key=lambda each: each.key, reverse=True)}
        soonest = sorted(first.values(), key=lambda each: each.key)
        return (
            {each.movie: f"{each.movie} ({phrase.clock(each.time)})" for each in soonest},
            RANKED_AT_ONCE,
            f"Starting soonest{place}",
        )
    wants_cheap = Intent.CHEAPEST in state.turn.intents
    if wants_cheap and (said := _by_price(query)):
        return said, RANKED_AT_ONCE, f"The lowest prices that I've seen{place}"
    word = ranking.word if ranking else "cheapest" * wants_cheap
    lacks = f"The site doesn't let me tell which is the {word}. " if word else ""
    return {title: title for title in titles}, FILMS_AT_ONCE, lacks + _heading(query, kind, place)


def _by_price(query: Query) -> dict[str, str]:
    """Each film with its cheapest showing, cheapest first."""
    said: dict[str, str] = {}
    priced = ((each.price, each) for each in query.matches if each.price)
    for price, each in sorted(priced, key=lambda pair: (pair[0], pair[1].key)):
        said.setdefault(each.movie, f"{each.movie} ({price} at {phrase.clock(each.time)})")
    return said


def _heading(query: Query, kind: str, place: str) -> str:
    kind = phrase.sentence_case(kind)
    if not place:
        looked = query.browses_listings and query.state.turn.browsing and not query.browsed_everything
        preface = "I couldn't check every theatre for that. " * bool(looked and query.films)
        return preface + (f"{kind} now playing" if kind else "Now playing")
    playing = f"{kind} playing" if kind else "Playing"
    if not query.matches:  # only the titles were read, and not their times or formats
        return playing + place
    formats = phrase.listed([phrase.screen_format(name) for name in query.wishes["format"].values], "or")
    partly = "I couldn't read the whole programme, so there may be more. " * (not query.browsed_everything)
    return f"{partly}{playing}{f' in {formats}' * bool(formats)}{place}{showtime_wished(query)}"


def offer_films(view: View) -> Part | None:
    state, wish = view.state, view.state.wishes["movie"]
    if len(wish.values) > 1:
        alike = wish.values[:FILMS_AT_ONCE]
        return offer(view, "movie", alike, f"Do you mean {phrase.listed(alike, 'or')}?")
    query = Query(state, state.wishes | {"movie": Wish(excluded=wish.values)}) if wish.values else view.order
    said, count, heading = _listed(query)
    titles, preface, more = page_of(view, "movie", list(said), count)
    if not titles:
        return None
    goes_on = state.turn.more and state.talk.asked == "movie" and not preface
    question = "Shall we go with that?" if len(titles) == 1 else "Which one would you like to see?"
    others = ", among others" * (more and count == FILMS_AT_ONCE)
    opening = "There's also" if goes_on else f"{heading}:"
    text = f"{preface}{opening} {phrase.listed([said[title] for title in titles])}{others}. {question}"
    return with_more(offer(view, "movie", titles, text), more)


def inform_films(view: View) -> Part | None:
    """Beside an order that is under way."""
    side = view.side
    said, count, heading = _listed(side)
    titles = [title for title in said if title != view.order.movie or len(said) == 1 or count < FILMS_AT_ONCE]
    if side.movie or not titles:
        return None
    preface = "" if side.films else "I don't see any of that kind. "
    others = ", among others" * (len(titles) > count == FILMS_AT_ONCE)
    return inform(
        "movie",
        titles[:count],
        f"{preface}{heading}: {phrase.listed([said[title] for title in titles[:count]])}{others}.",
    )


def compare(view: View) -> Part | None:
    side, films = view.side, view.state.directory.films
    titles, question = list(side.wishes["movie"].values), view.state.turn.question
    if not (question and "compare" in question.kinds):
        return None
    by_fact = (each for each in RANKINGS.values() if each.fact in question.kinds)
    ranking = _ranking(side) or next(by_fact, RANKINGS[Intent.BEST])
    ranked = ranking.order(titles, films)
    if len(ranked) < 2 or {Intent.CHEAPEST, Intent.NEAR_ME} & set(view.state.turn.intents):
        return inform("compare", None, "The site doesn't give me enough to compare those.")
    named = phrase.listed([f"{title} ({films[title][ranking.fact]})" for title in ranked])
    return inform("compare", ranked[0], f"{ranked[0]} is the {ranking.word}: {named}.")
