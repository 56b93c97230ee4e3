"""The shipped assistant at a site with known listings, in one process."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product

from policy.assistant import Surroundings, Tools
from policy.cinema.assistant import CinemaAssistant
from policy.env.browser import InProcessBrowser
from policy.env.episode import MemoryLedger
from sitemirror.cinema import Cinema
from sitemirror.settings import SiteSettings
from tests.sitemirror.visitor import csv_of, read

NOW = datetime(2027, 9, 14, 14, 20, tzinfo=UTC)  # a Tuesday
HEADER = "movie,theatre,city,address,date,time,format,price,seats,genre,rating,runtime,director,released"
THEATRES = {
    "Orpheum 8": "Salem,12 Front Street",
    "Lakeside Cinema": "Salem,400 Shore Drive",
    "The Majestic": "Eugene,9 Oak Avenue",
}
FILMS = {
    "Paddington": "Family,PG,95,Paul King,2014",
    "Paddington 2": "Family,PG,103,Paul King,2017",
    "Alien": "Horror,R,117,Ridley Scott,1979",
    "Barbie": "Comedy,PG-13,114,Greta Gerwig,2023",
    "Gravity": "Science Fiction,PG-13,91,Alfonso Cuarón,2013",
    "Whiplash": "Drama,R,106,Damien Chazelle,2014",
    "Kill Bill: Volume 1": "Action,R,111,Quentin Tarantino,2003",
    "Kill Bill: Volume 2": "Action,R,137,Quentin Tarantino,2004",
    "Up": "Animation,PG,96,Pete Docter,2009",
    "Nope": "Horror,R,130,Jordan Peele,2022",
}
TIMES = ("10:00", "13:30", "16:45", "19:00", "22:00")


SMALL_HEADER = (
    "movie,theatre,city,postcode,date,time,price,child price,seats,access,"
    "genre,rating,runtime,score,director,address"
)
SMALL = [
    f"{film},{place},2027-09-{day},{time},{price},6.00,60,{access},{facts},1 Main Street"
    for day in (15, 16)
    for place in ("Orpheum 8,Salem,97301", "The Majestic,Eugene,97401")
    for film, facts in {
        "Up": "Animation,PG,96,8.3,Pete Docter",
        "Alien": "Horror,R,117,8.5,Ridley Scott",
        "Nope": "Horror,R,130,6.8,Jordan Peele",
    }.items()
    for time, price, access in (("14:00", "8.00", "captions"), ("20:00", "12.00", ""))
]


def listings(price="11.00"):
    """Everything everywhere for eight days, but for the few cases below."""
    rows = {
        (film, theatre, day, time, "standard"): (price, 80)
        for film, theatre, day, time in product(FILMS, THEATRES, range(8), TIMES)
        if (film != "Whiplash" or theatre == "The Majestic") and (film != "Nope" or day in (3, 4))
    }
    rows["Gravity", "Orpheum 8", 1, "19:00", "imax"] = ("18.00", 80)
    rows["Alien", "Orpheum 8", 1, "19:00", "standard"] = (price, 0)
    rows["Alien", "Orpheum 8", 2, "19:00", "standard"] = (price, 2)
    return [
        f"{film},{theatre},{THEATRES[theatre]},{NOW.date() + timedelta(day)},{time},{shown},{cost},{seats},"
        + FILMS[film]
        for (film, theatre, day, time, shown), (cost, seats) in rows.items()
    ]


class Desk:
    def __init__(
        self, folder, shipped, city="", rows=None, header=HEADER, now=NOW, layout="classic", **preferences
    ):
        self.header = header
        offset = (now - datetime.now(UTC)).total_seconds()
        self.cinema = Cinema(SiteSettings(f"sqlite:///{folder}/site.db", layout=layout, clock_offset=offset))
        self.cinema.prefer(preferences)
        self.sell(rows or listings())
        self.assistant = CinemaAssistant(*shipped, Surroundings(lambda: now, city))
        self.assistant.survey(InProcessBrowser(self))

    def sell(self, rows):
        self.cinema.publish(
            self.cinema.editions.stage(read(csv_of(*rows, header=self.header)), "listings.csv")
        )

    def handle(self, request):
        return self.cinema.site().handle(request)

    def orders(self):
        return self.cinema.site().orders()


@dataclass
class Answer:
    text: str
    acts: tuple
    choices: tuple

    @property
    def names(self):
        return [f"{act['act']}({act['slot']})" if "slot" in act else act["act"] for act in self.acts]

    @property
    def order(self):
        orders = [act["order"] for act in self.acts if "order" in act]
        assert orders, self.text
        return orders[-1]

    def values(self, slot):
        return next(act["values"] for act in self.acts if act["act"] == "offer" and act["slot"] == slot)


class Visit:
    """One conversation, stored and reopened before every step, as the service may do."""

    def __init__(self, assistant, site):
        self.assistant = assistant
        self.tools = Tools(InProcessBrowser(site), MemoryLedger())
        self.dialogue, self.greeting = assistant.start()
        self.steps = []

    def say(self, *messages, replies_seen=None):
        for message in messages:
            self.dialogue.hear(message, replies_seen)
            answer = self.finish_turn()
        return answer

    def finish_turn(self):
        while True:
            self.dialogue = self.assistant.open(self.dialogue.dump(), self.dialogue.details())
            self.steps.append(step := self.dialogue.step(self.tools))
            if step.reply:
                return Answer(step.reply.text, step.reply.acts, step.reply.choices)
