"""A layout is a set of independent choices about how the site is arranged and worded."""

from dataclasses import dataclass, field
from typing import Literal

from sitemirror.layouts.checkout import CheckoutStyle
from sitemirror.money import DOLLARS, MoneyFormat

FactStyle = Literal["definitions", "table", "captioned", "inline", "joined", "bare"]


@dataclass(frozen=True, slots=True)
class Layout:
    """The defaults are the "classic" layout."""

    name: str = "classic"
    own_templates: bool = False  # in templated/<name>/; then only routes, sizes and formats apply
    brand: str = ""  # what those templates call the site

    # Which pages there are, and where they lead. "drill" goes on to a page for one film at one theatre.
    home: Literal["films", "theatres", "both", "menu", "schedule"] = "films"
    film_page: Literal["schedule", "theatres", "drill", "none"] = "schedule"
    theatre_page: Literal["schedule", "drill", "none"] = "schedule"
    nav: bool = True
    switcher: bool = False  # a theatre's page has a select of all theatres
    search: Literal["none", "home", "everywhere"] = "everywhere"
    suggest: bool = True
    search_button: bool = True
    city_filter: Literal["none", "links", "select"] = "links"
    list_size: int = 18  # films or theatres a page; 0 for no paging
    schedule_size: int = 12  # the same, where each comes with its showtimes

    # Choosing a day.
    dates: Literal["tabs", "select", "pages", "all", "grid"] = "tabs"
    days_shown: int = 14
    empty_days: bool = False  # offer days without showings too
    day_heading: bool = False  # repeat the chosen day above its showtimes
    plain_current: bool = False  # the chosen tab is text rather than a link with aria-current

    # Lists of films and theatres.
    lists: Literal["cards", "items", "flat", "table"] = "cards"
    names: Literal["link", "card", "details"] = "link"
    film_facts: tuple[str, ...] = ("genre", "rating", "released")  # beside a title
    place: Literal["beside", "bracket", "comma", "heading"] = "beside"  # a theatre's city
    addresses: bool = True  # beside a theatre's name
    join_facts: bool = False  # facts beside a name share one text node

    # Showtimes.
    schedule: Literal["cards", "lists", "flat", "definitions", "table"] = "cards"
    date_first: bool = False  # group by day, then by film or theatre
    inlined: int = 0  # how many of the innermost groupings each showtime states itself
    formats: Literal["heading", "beside", "text"] = "heading"
    hide_standard: bool = False
    showtime: Literal["link", "button", "book_link", "book_button"] = "link"
    picker: Literal["none", "select", "radios"] = "none"  # showtimes are picked in a form and then sent
    picker_count: bool = False  # that form asks for the count too
    rows: bool = False  # one showing a row
    join_showing: bool = False  # a showing's values share one text node
    prices: bool = False
    seats: bool = False
    sold_out: Literal["text", "beside", "disabled"] = "text"
    linked_headings: bool = True

    # Buying.
    count: Literal["select", "typed", "stepper", "stepper_links"] = "select"
    first_count: int = 1
    count_units: bool = False  # "2 tickets" rather than "2"
    count_method: Literal["get", "post"] = "get"
    recount: bool = False  # the count can be changed at the checkout
    limit: int = 10
    details: FactStyle = "definitions"  # of a film or a theatre
    summary: FactStyle = "definitions"
    sentences: Literal["none", "some", "all"] = "none"  # how much of a summary is prose
    checkout: CheckoutStyle = field(default_factory=CheckoutStyle)  # where a showing needs a cart

    # Wording.
    wording: int = 0  # 0 takes the first of each phrase; any other number is a seed
    date_format: str = "{weekday}, {month} {d}, {yyyy}"
    tab_format: str = "{wd} {mon} {d}"
    relative_days: Literal["none", "beside", "instead"] = "none"  # "Today" and "Tomorrow" in tabs
    time_format: str = "{h}:{mm} {pm}"
    money_format: MoneyFormat = "sign"
    currency: str = DOLLARS  # of made-up showings; listings name their own
    runtime_format: str = "{hours} hr {minutes} min"
    separator: str = " · "

    # Distractions.
    cookies: Literal["none", "top", "bottom", "modal"] = "none"
    cookie_method: Literal["link", "post"] = "post"
    promotions: int = 0
    newsletter: bool = False
    footer_lines: int = 0
    related: bool = False
    breadcrumbs: bool = False

    # Markup.
    classes: Literal["styled", "random", "none"] = "styled"
    markup_seed: int = 0  # 0 takes the usual tags
    landmarks: bool = True
    headings: bool = True  # groups are titled by h2-h6
    input_buttons: bool = False
    theme: str = "classic"
    posters: bool = True

    @property
    def shows_all_days(self) -> bool:
        return self.dates in ("all", "grid")
