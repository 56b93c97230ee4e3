"""Links and GET forms that may do something, though they are only fetched."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile
from urllib.parse import unquote, urlsplit

from worker.page import Element
from worker.site_rules import SiteRules

# Whole words in English, and the starts of words in other languages.
_ACTS = re.compile(
    r"(?i)(?<![^\W\d_])(?:(?:buy|purchase|pay|order|book|reserve|confirm|complete|finish|finali[sz]e|checkout"
    r"|check out|claim|grab|secure|rsvp|register|subscribe|donate|add|hold|cancel|refund|delete|remove|reset"
    r"|clear|unsubscribe|(?:log|sign).?(?:out|off)|(?:get|take) (?:it|mine|my|this|one|tickets?|seats?))"
    r"(?![^\W\d_])|(?:buy|order|book|pay)now"
    r"|kauf|bestell|buchen|reserv[aeiée]|zahl|bezahl|stornier|achet|command|payer|paiement|ann?ul|valider"
    r"|compra|pagar|paga\b|pedir|confirm[aeo]|cancela|acquist|prenot|ordina|conferma|kopen|koop|betaal|boek"
    r"|köp|kjøp|køb|boka|bestil|betal|osta|varaa|kup|zam[oó]w|rezerw|rezerv|koupit|objedn|vásárl|satın|beli\b"
    r"|купи|заказ|оплат|брониров|αγορ|شراء|احجز|קנה|खरीद|ซื้อ|mua\b|đặt)"
    r"|取り?消|キャンセル|취소|отмен|購入|注文|予約|购买|購買|订|訂|支付|구매|예매|결제"
)
_BETWEEN_WORDS = r"(?:[^\w|]|_)+"
_OF_A_BUTTON = re.compile(
    r"(?i)place|submit|send|make|start|quick|fast|instant|express|click|tap|go|proceed|continue|pre|re|one"
    r"|to|and|an?|the|my|your|this|it|now|here|online|new|please|yes|tickets?|seats?|\d+"
)


def looks_like_buying(
    link: Element | str, rules: SiteRules, action: str = "", titles: Iterable[str] = ()
) -> bool:
    """Whether fetching this control's or this bare address might order, cancel or sign out.

    The site's rules settle it where they speak. `action` is the address of a button's form.
    A word that is only part of one of the films' `titles` says nothing.
    """
    url, words = (link, "") if isinstance(link, str) else (link.href or action, f"{link.text} {link.label}")
    if effect := rules.effect_of("GET", url):
        return effect in ("purchase", "cancellation")
    parts = urlsplit(url)
    words = f"{words} | {unquote(parts.path)} | {unquote(parts.query)}"
    for title in filter(None, map(_harmless, titles)) if _ACTS.search(words) else ():
        words = title.sub(" ", words)
    return bool(_ACTS.search(words))


@lru_cache(maxsize=8192)
def _harmless(title: str) -> re.Pattern[str] | None:
    """For a title such as "Green Book". One that could be a button's words may be a misread button."""
    words = re.findall(r"[^\W_]+", title)
    commands = _ACTS.match(" ".join(dropwhile(_OF_A_BUTTON.fullmatch, words)))
    if commands or not _ACTS.search(title):
        return None
    return re.compile(rf"(?i)(?<![^\W_]){_BETWEEN_WORDS.join(words)}(?![^\W_])")
