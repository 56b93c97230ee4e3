"""The two domains and their slots."""

HOTEL = "hotel"
RESTAURANT = "restaurant"
DOMAINS = (HOTEL, RESTAURANT)

# What a search can be narrowed by, besides a name.
SEARCH = {
    HOTEL: ("area", "internet", "parking", "price", "stars", "type"),
    RESTAURANT: ("area", "food", "price"),
}
DETAILS = {HOTEL: ("day", "people", "stay"), RESTAURANT: ("day", "people", "time")}
CONTACT = ("address", "phone", "postcode")
FACTS = {domain: (*CONTACT, *SEARCH[domain]) for domain in DOMAINS}
WISHES = {domain: ("name", *SEARCH[domain], *DETAILS[domain]) for domain in DOMAINS}
SLOTS = tuple(sorted({slot for slots in WISHES.values() for slot in slots}))

ANY = "any"  # the value of a slot that the customer does not care about
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def other_domain(domain: str) -> str:
    return RESTAURANT if domain == HOTEL else HOTEL
