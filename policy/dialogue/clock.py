"""Whose time it is: "today" and "too late" are the theatre's."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from policy.dialogue.state import State
from policy.language.meaning import Mention
from policy.pages.directory import Directory
from policy.schema.showing import Showing


def zone_for(state: State, directory: Directory, mentions: Sequence[Mention]) -> str:
    """The one zone of the theatres just named, else of those wished for, else of all; or nothing."""
    said = {each.slot: each.values for each in mentions if not each.negated}
    wished = {slot: state.wishes[slot].values for slot in ("theatre", "city")}
    for places in (said, wished, {"city": (state.home_city,)}, {"theatre": tuple(directory.theatres)}):
        zones = {
            facts.get("timezone", "")
            for name, facts in directory.theatres.items()
            if name in places.get("theatre", ()) or facts.get("city") in places.get("city", ())
        }
        if len(zones) == 1:
            return zones.pop()
    return ""


def still_ahead(state: State, showings: Iterable[Showing]) -> list[Showing]:
    """Each by its own theatre's clock."""
    clocks = {
        theatre: f"{_now_in(state, facts.get('timezone', '')):%FT%H:%M}"
        for theatre, facts in state.directory.theatres.items()
    }
    here = f"{state.now:%FT%H:%M}"
    return [each for each in showings if f"{each.date}T{each.time}" > clocks.get(each.theatre, here)]


def _now_in(state: State, zone: str) -> datetime:
    if not (zone and state.timezone):
        return state.now
    return state.now.replace(tzinfo=ZoneInfo(state.timezone)).astimezone(ZoneInfo(zone))
