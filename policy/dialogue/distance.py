"""Which theatre is nearest to a postcode."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache

from policy.pages.directory import Facts

_ZIP = re.compile(r"\b\d{5}\b")
_EARTH_MILES = 3959


@lru_cache(maxsize=4096)
def _position(text: str) -> tuple[float, float] | None:
    """Of the last US ZIP code in the text, in radians."""
    import zipcodes  # its table is loaded only once somebody asks

    known = (place for code in reversed(_ZIP.findall(text)) for place in zipcodes.matching(code))
    return next(
        ((math.radians(float(each["lat"])), math.radians(float(each["long"]))) for each in known), None
    )


def miles_to(near: str, theatres: Mapping[str, Facts]) -> dict[str, float]:
    """For the theatres whose distance is known. Outside the US, only an address that holds the place is."""
    here, found = _position(near), {}
    for name, facts in theatres.items():
        address = f"{facts.get('address', '')} {facts.get('city', '')}"
        if here and (there := _position(address)):
            across = (here[1] - there[1]) * math.cos(here[0])
            found[name] = _EARTH_MILES * math.hypot(here[0] - there[0], across)
        elif not here and re.search(rf"(?i)\b{re.escape(_district(near))}\b", f"{name} {address}"):
            found[name] = 0
    return found


def _district(near: str) -> str:
    """The outward half of a British or Canadian postcode, or else all of the words."""
    first, *rest = near.split() or [near]
    return first if rest and any(map(str.isdigit, first)) else near
