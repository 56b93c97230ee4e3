"""A small corpus in MultiWOZ 2.1's format, with invented venues, and a model trained on it."""

import itertools
import json
import re

from policy.research.multiwoz.corpus import Corpus
from policy.research.multiwoz.training import train

HOTELS = [
    ("alder house", "north", "cheap", "3", "guesthouse", "yes", "yes"),
    ("birch lodge", "north", "moderate", "4", "guesthouse", "no", "yes"),
    ("the cedar hotel", "centre", "expensive", "4", "hotel", "yes", "yes"),
    ("damson rooms", "east", "cheap", "2", "hotel", "yes", "no"),
    ("elm view", "south", "moderate", "4", "guesthouse", "yes", "yes"),
    ("fern cottage", "north", "cheap", "4", "guesthouse", "yes", "yes"),
]
RESTAURANTS = [
    ("luna rossa", "centre", "cheap", "italian"),
    ("the jade bowl", "north", "moderate", "chinese"),
    ("tamarind tree", "centre", "expensive", "indian"),
    ("porto fino", "centre", "expensive", "italian"),
    ("lime leaf", "west", "cheap", "thai"),
    ("chez margot", "south", "expensive", "french"),
]
# Each pair is a customer's message, with {slot} for a value and ?slot for a request, and the clerk's acts.
SCRIPTS = [
    [
        ("I am after a {price} {noun} in the {area} .", "D-Recommend:Name Booking-Inform"),
        ("Yes , book it please .", "Booking-Request:Day,People,{last}"),
        ("{people} people on {day} {when} .", "Booking-Book:Ref general-reqmore"),
        ("Thanks , that is all .", "general-bye"),
    ],
    [
        ("Help me find a {noun} .", "D-Inform:Choice D-Request:Area"),
        ("The {area} , please .", "D-Recommend:Name Booking-Inform"),
        ("Give me the ?address and ?phone .", "D-Inform:Addr,Phone general-reqmore"),
        ("Reserve it for {people} people on {day} {when} .", "Booking-NoBook"),
        ("Then try {day} .", "Booking-Book:Ref general-reqmore"),
    ],
    [
        ("Any {noun} in the nowhere district ?", "D-NoOffer"),
        ("I heard of {name} .", "D-Inform:Name,Area,Price Booking-Inform"),
        ("And its ?postcode ?", "D-Inform:Post general-reqmore"),
        ("Reserve it for {people} people .", "Booking-Request:Day,{last}"),
        ("On {day} {when} .", "Booking-Book:Ref general-reqmore"),
    ],
]
# A chat in which the small model books Alder House, then Luna Rossa.
BOOKS_BOTH = (
    "I am after a cheap hotel in the north",
    "Yes, please book it",
    "2 people on Friday for 3 nights",
    "I am after a cheap restaurant in the centre",
    "Yes, please book it",
    "2 people on Friday at 18:30",
)
REQUESTS = {"address": "Addr", "phone": "Phone", "postcode": "Post"}


def _database(rows, columns):
    return [
        dict(zip(columns, row, strict=True))
        | {"address": f"{number} mill lane", "phone": f"0163296000{number}", "postcode": f"zz1{number}ab"}
        for number, row in enumerate(rows, start=1)
    ]


def _customer(script, domain, values):
    words, acts, spans = [], {}, []
    for word in script.split():
        if slot := re.fullmatch(r"\{(\w+)\}", word):
            value = values[slot[1]]
            last = len(words) + len(value.split()) - 1
            acts.setdefault(f"{domain}-Inform", []).append([slot[1].capitalize(), value])
            spans.append([f"{domain}-Inform", slot[1].capitalize(), value, len(words), last])
            words += value.split()
        elif word[1:] in REQUESTS:
            acts.setdefault(f"{domain}-Request", []).append([REQUESTS[word[1:]], "?"])
            words.append(word[1:])
        else:
            words.append(word)
    return {"text": " ".join(words), "dialog_act": acts, "span_info": spans, "metadata": {}}


def _clerk(script, domain, name):
    acts = {}
    for act in script.replace("D-", f"{domain}-").split():
        verb, _, slots = act.partition(":")
        acts[verb] = [[slot, name if slot == "Name" else "none"] for slot in (slots or "none").split(",")]
    return {"text": "...", "dialog_act": acts, "span_info": [], "metadata": {}}


def dialogues(days):
    venues = [("Hotel", row) for row in HOTELS] + [("Restaurant", row) for row in RESTAURANTS]
    made = {}
    for number, ((domain, row), script) in enumerate(itertools.product(venues, SCRIPTS)):
        values = {"name": row[0], "area": row[1], "price": row[2], "day": days[number % len(days)]}
        values |= {
            "people": str(number % 6 + 1),
            "stay": str(number % 4 + 2),
            "time": f"{number % 8 + 12}:30",
        }
        when, last = ("for {stay} nights", "Stay") if domain == "Hotel" else ("at {time}", "Time")
        log = []
        for message, reply in script:
            message = message.replace("{noun}", domain.lower()).replace("{when}", when)
            log += [_customer(message, domain, values), _clerk(reply.replace("{last}", last), domain, row[0])]
        made[f"{days[0].upper()}{number}"] = {"goal": {}, "log": log}
    return made


def write_corpus(folder):
    files = {
        "hotel_db.json": _database(
            HOTELS, ("name", "area", "pricerange", "stars", "type", "parking", "internet")
        ),
        "restaurant_db.json": _database(RESTAURANTS, ("name", "area", "pricerange", "food")),
        "val.json": dialogues(("monday", "friday", "saturday", "tuesday")),
        "test.json": dialogues(("wednesday", "thursday", "sunday")),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def small_model(tmp_path_factory):
    """The corpus's folder and a model's, made once for all tests. Copy the model before changing it."""
    folder = tmp_path_factory.getbasetemp() / "multiwoz"
    if not (folder / "model" / "policy.json").exists():
        train(Corpus(write_corpus(folder / "corpus")), folder / "model", seed=0, dialogues=0)
    return folder / "corpus", folder / "model"
