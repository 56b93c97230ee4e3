"""Words that point at a domain or a slot. The tracker reads them, and they complete the corpus's labels."""

import re

from policy.research.multiwoz.ontology import HOTEL, RESTAURANT


def pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


DOMAIN_WORDS = {
    HOTEL: pattern(r"hotels?|guest ?houses?|to (?:stay|sleep)|rooms?|lodging|accomm?odations?|b&b"),
    RESTAURANT: pattern(r"rest[au]+r[au]+nts?|table|food|eat|dine|dining|dinner|lunch|cuisine|hungry"),
}
SLOT_WORDS = {
    "address": pattern("address|addresses"),
    "phone": pattern("phone|telephone"),
    "postcode": pattern("post(?:al)? ?codes?|zip ?code"),
    "area": pattern("area|location|(?:part|side) of (?:the )?(?:town|city)|anywhere|where"),
    "price": pattern("prices?|pricing|pricerange|cost|money"),
    "food": pattern("food|cuisine"),
    "stars": pattern("stars?|rating"),
    "type": pattern("type(?! of (?:food|cuisine))"),
    "parking": pattern("parking"),
    "internet": pattern("wi ?-? ?fi|internet"),
    "people": pattern("people|persons?|guests?|adults?|of us|party"),
    "stay": pattern("nights?|days?|weeks?"),
    "time": pattern(r"at|[ap]\.?m|o'?clock|\d+:\d\d"),
}
NEGATION = pattern(r"not|never|cancel|wait|hold on|\w+n['’]t|dont")
OTHER_DOMAINS = pattern(
    "taxi|cab|trains?|museums?|colleges?|attractions?|hospital|police|nightclubs?|entertainment|tickets?"
    "|places? to (?:go|visit)|entrance|depart\\w*|theat(?:re|er)s?|architecture|car"
)
