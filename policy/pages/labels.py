"""What an element can show or do. The network predicts these; an element may have several or none."""

from enum import StrEnum


class Label(StrEnum):
    # On a text, link, button, choice or select: it shows such a value, or chooses among them.
    MOVIE = "movie"
    THEATRE = "theatre"
    CITY = "city"
    DATE = "date"
    TIME = "time"
    FORMAT = "format"
    PRICE = "price"  # of one ticket
    SOLD_OUT = "sold_out"
    SEATS = "seats"  # how many are left
    LIMIT = "limit"  # the most tickets in one order
    GENRE = "genre"
    RATING = "rating"
    RUNTIME = "runtime"
    DIRECTOR = "director"
    CAST = "cast"
    RELEASED = "released"
    SCORE = "score"
    SYNOPSIS = "synopsis"
    ADDRESS = "address"
    TICKETS = "tickets"  # the count, as text: in a stepper, a summary or an order
    TOTAL = "total"
    CODE = "code"
    ERROR = "error"  # why the site refused
    # Controls.
    SEARCH = "search"  # the field
    FILM_LIST = "film_list"
    THEATRE_LIST = "theatre_list"
    NEXT = "next"  # the next page of a list, or later dates
    OPEN = "open"  # "Details", "Showtimes": opens the film or theatre beside it without naming it
    BOOK = "book"  # starts buying one showing; a showtime link is TIME and BOOK
    COUNT = "count"  # the select or field for the number of tickets
    PLUS = "plus"
    MINUS = "minus"
    APPLY = "apply"  # sends a search, a filter or a date select
    PROCEED = "proceed"  # from the count to the checkout
    PURCHASE = "purchase"
    DISMISS = "dismiss"  # closes a cookie banner or a pop-up
    # A checkout's other steps, and a receipt.
    TICKET_TYPE = "ticket_type"  # the name of one, such as "Child"
    SEAT = "seat"  # one seat of a plan, to pick
    SEAT_LIST = "seat_list"  # an order's seats, as text
    NAME = "name"  # the field for the customer's; likewise the next two
    EMAIL = "email"
    PHONE = "phone"
    TERMS = "terms"  # the box to tick
    TERMS_LINK = "terms_link"
    FEE = "fee"
    RELEASE = "release"  # gives up the cart
    CANCEL = "cancel"  # cancels a placed order
    CANCELLED = "cancelled"  # says that it is
