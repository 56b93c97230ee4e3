"""Says a meaning as a customer might type it, with true labels: the reverse of `interpret`."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from policy.language import consent
from policy.language.acts import ADD, AGREE, ANY, REMOVE
from policy.language.grammar import PLACEHOLDER, phrasings, template
from policy.language.meaning import Context, Intent, Meaning, Mention
from policy.language.tagged import Span, Tagged
from policy.language.times import PARTS
from policy.language.wording import Phrase, mistype, people, place, word
from policy.language.words import Words
from policy.schema.slots import DETAILS

Piece = tuple[str, str]  # text, and its slot if it has one

_LEADS = ("greet", AGREE, "affirm", "deny", "hesitate")
_CLOSERS = ("thanks", "bye")
_TERSE = frozenset({*_LEADS, "small_talk", "repeat"})  # said without padding
_OPTIONAL = frozenset({"rest", "it", "tix", "film", "films"})
_BARE = frozenset(
    {"movie", "theatre", "city", "date", "day", "time", "window", "tickets", "party", "format", "genre"}
)
_QUESTION = re.compile(r"(?:wh|how|is |are |do |does |did |can |could |will |would |may |any )")
_TRIES = 60


def speak(meaning: Meaning, context: Context, rng: random.Random) -> Tagged:
    """Two mentions of one wish are said as a self-repair, of which the second stands."""
    for _ in range(_TRIES):
        tagged = _Speech(meaning, context, rng).tagged()
        words = Words(tagged.text, tagged.spans).text if meaning.agrees else ""
        if not words or (consent.unconditional(words) and consent.is_real_yes(words) != meaning.acknowledges):
            break
    if meaning.then is None:
        return tagged
    joint, second = rng.choice(("and also", "and then", "plus")), speak(meaning.then, context, rng)
    start = f"{tagged.text.rstrip('.!?')}, "
    end = len(start) + len(joint)
    later = (Span(span.slot, span.start + end + 1, span.end + end + 1) for span in second.spans)
    return Tagged(
        f"{start}{joint} {second.text}", (*tagged.spans, Span("then", len(start), end), *later), tagged.acts
    )


def further_wishes(mentions: Sequence[Mention], context: Context, rng: random.Random) -> list[Piece]:
    """As they might follow a clause."""
    return _Speech(Meaning(tuple(mentions)), context, rng).rest()


def acts_of(section: str) -> tuple[str, ...]:
    acts = section.split()
    return (*acts, Intent.AFFIRM.value) if AGREE in acts else tuple(acts)


@cache
def _sections_within(acts: frozenset[str]) -> list[str]:
    """The sections that say most of these acts and no others."""
    fitting = [name for name in phrasings() if acts >= set(name.split())]
    most = max((len(name.split()) for name in fitting), default=0)
    return [name for name in fitting if len(name.split()) == most]


class _Speech:
    """One message being put together. Acts and phrases are struck off as they are said."""

    def __init__(self, meaning: Meaning, context: Context, rng: random.Random) -> None:
        self.rng = rng
        self.context = context
        self.careful = meaning.agrees or any(mention.negated for mention in meaning.mentions)
        self.acts = {intent.value for intent in meaning.intents} | {f"ask_{fact}" for fact in meaning.asks}
        if meaning.agrees:
            self.acts = self.acts - {"affirm"} | {AGREE}
        self.asks = bool(meaning.asks)
        self.wanted: list[Phrase] = []
        self.refused: list[Phrase] = []
        self.retracted: dict[Phrase, Phrase] = {}
        self._take(meaning)
        changes = {said.kind for said in self.wanted} & {ADD, REMOVE}
        self.labels = tuple(sorted({act for name in self.acts for act in acts_of(name)} | changes))

    def _take(self, meaning: Meaning) -> None:
        last: dict[str, Phrase] = {}
        mentions = self._with_party([*meaning.replaced, *meaning.mentions], meaning)
        for mention in self._with_tonight(mentions):
            if mention.anything:
                bare = mention.slot == self.context.asked and len(meaning.mentions) == 1
                known = f"any_{mention.slot}" in phrasings()
                self.acts.add(
                    ANY if not known or (bare and self.rng.random() < 0.7) else f"any_{mention.slot}"
                )
            elif mention.negated and not (mention.values or mention.between or mention.text):
                self.acts.add(f"other_{mention.slot}")
            else:
                said = word(mention, self.context, self.rng)
                (self.refused if mention.negated else self.wanted).append(said)
                if mention.values and not mention.negated:
                    if old := last.get(mention.slot):
                        self.wanted.remove(old)
                        self.retracted[said] = old
                    last[mention.slot] = said
        if meaning.ordinal is not None:
            self.wanted.append(place(meaning.ordinal, self.rng))

    def _with_party(self, mentions: list[Mention], meaning: Meaning) -> list[Mention]:
        """The mentions that are left once the party has been said."""
        if not meaning.party:
            return mentions
        said, size = people(meaning.party, self.rng), sum(guest.count for guest in meaning.party)
        count = next((each for each in mentions if each.slot == "tickets"), None)
        if count and (count.shift or count.values == (str(size),)):
            kind = "party" if not count.shift else ADD if count.shift > 0 else REMOVE
            self.wanted.append(Phrase(kind, "tickets", said))
            return [each for each in mentions if each is not count]
        self.wanted.append(Phrase("priced" if "price" in meaning.asks else "some", "party", said))
        return mentions

    def _with_tonight(self, mentions: Sequence[Mention]) -> Sequence[Mention]:
        days = [each for each in mentions if each.slot == "date"]
        hours = [each for each in mentions if each.slot == "time"]
        if len(days) != 1 or len(hours) != 1 or days[0].negated or hours[0].negated or not days[0].values:
            return mentions
        today = days[0].values == (self.context.now.date().isoformat(),)
        evening = hours[0].between == PARTS["evening"]
        if today and (evening or min(hours[0].values, default="") >= "17:00") and self.rng.random() < 0.7:
            self.wanted.append(
                Phrase("day", "date", self.rng.choice((*["tonight"] * 6, "this evening", "tonite")))
            )
            return [
                each for each in mentions if each.slot != "date" and not (evening and each.slot == "time")
            ]
        if evening and len(days[0].values) == 1 and not today and self.rng.random() < 0.7:
            day = word(days[0], self.context, self.rng)
            self.wanted.append(replace(day, part=self.rng.choice(("night", "evening"))))
            return [each for each in mentions if each.slot not in ("date", "time")]
        return mentions

    def tagged(self) -> Tagged:
        rng = self.rng
        closers = [act for act in _CLOSERS if act in self.acts]
        self.acts -= set(closers)
        wordy = bool(self.wanted or self.acts - _TERSE) and not self.careful
        pieces = self._leads()
        if wordy and not pieces and rng.random() < 0.1:
            pieces += self._say("filler")
        clauses = self._clauses()
        if wordy and clauses and rng.random() < 0.06:
            clauses[-1] += self._say("trailer")
        if "thanks" in closers and clauses and not pieces and rng.random() < 0.4:
            pieces += self._say(f"lead:{closers.pop(0)}")
        clauses += [self._say(act) for act in closers]
        for number, clause in enumerate(clauses or [self._say("nonsense")], 1):
            last = number >= len(clauses)
            asks_on = not (last or closers) and self.asks and rng.random() < 0.5
            pieces += [*clause, (" and" if asks_on else self._stop(clause, last), "")]
        return typed(pieces, self.labels, self.careful, rng)

    def _leads(self) -> list[Piece]:
        pieces: list[Piece] = []
        for act in _LEADS:
            joint = any(
                act in name.split() and " " in name for name in _sections_within(frozenset(self.acts))
            )
            if act in self.acts and not joint and (self.wanted or self.refused or len(self.acts) > 1):
                self.acts.remove(act)
                # Before a question, "ok" needs no "but" to fall short of consent.
                aside = (
                    act == "affirm" and self.acts - {"book", "that_one", "there"} and self.rng.random() < 0.75
                )
                pieces += self._say(f"{'aside' if aside else 'lead'}:{act}")
        return pieces

    def _clauses(self) -> list[list[Piece]]:
        clauses = []
        while self.acts:
            hosts = frozenset(
                act for act in self.acts if f"with:{act}" not in phrasings() or "compare" in self.acts
            )
            names = _sections_within(hosts or frozenset(self.acts))
            name = self.rng.choice(names) if names else min(self.acts)
            self.acts -= set(name.split())
            clauses.append(self._say(name))
        changing = self.context.asked in ("confirm", "change") and AGREE not in self.labels
        while self.wanted:
            self.rng.shuffle(self.wanted)
            first = self.wanted[0]
            style = (
                "fix" if self.rng.random() < (0.5 if changing else 0.04) and first.kind in _BARE else "say"
            )
            names = [name for name in (style, f"{style}:{first.kind}") if name in phrasings()]
            if first in self.retracted and self.rng.random() < 0.3:
                names = ["move"]
            clauses.append(self._say(self.rng.choice(names if first.kind in _BARE else names[-1:]), first))
        for said in self.refused:
            self.wanted = [said]
            if clauses and clauses[-1][-1][1] == said.slot and self.rng.random() < 0.8:
                clauses[-1] += self._say("instead", said)
            else:
                names = [name for name in ("not", f"not:{said.kind}") if name in phrasings()]
                clauses.insert(self.rng.choice((0, len(clauses))), self._say(self.rng.choice(names), said))
        return clauses

    def _say(self, section: str, focus: Phrase | None = None) -> list[Piece]:
        """One of the section's templates, filled. Those that use more of the message are likelier."""
        kinds = {said.kind for said in self.wanted} | _OPTIONAL | {"old"}
        kinds |= {"x"} if focus or kinds & _BARE else set()
        kinds |= (
            {"audience"}
            if any(said.text in ("kids", "children", "family") for said in self.wanted)
            else set()
        )
        templates = [
            each for each in map(template, phrasings().get(section, ())) if each.placeholders <= kinds
        ]
        if not templates:
            return []
        busy = bool(self.wanted) and ":" not in section
        useful = kinds - _OPTIONAL | {"rest"} | ({"it"} if "movie" in kinds else set())
        useful |= {"it"} if "ordinal" in kinds and section.startswith("ask_") else set()
        useful |= {"film", "films"} if "genre" in kinds else set()
        weights = [0.05 + len(each.placeholders & useful) if busy else 1 for each in templates]
        parts = PLACEHOLDER.split(self.rng.choices(templates, weights)[0].sample(self.rng))
        names = parts[1::2]
        # What is named outright is claimed first, and {rest} gets what is left.
        order = sorted(
            range(len(names)), key=lambda at: (names[at] == "rest", names[at] in _OPTIONAL, names[at] == "x")
        )
        filled = {at: self._fill(names[at], focus) for at in order}
        pieces: list[Piece] = [(" " + parts[0], "")]
        for at, text in enumerate(parts[2::2]):
            pieces += [*filled[at], (text, "")]
        while pieces and not pieces[-1][0].strip():
            pieces.pop()
        return pieces

    def _fill(self, name: str, focus: Phrase | None) -> list[Piece]:
        rng = self.rng
        if name == "rest":
            return self.rest()
        if name == "old" and focus:
            return self._pieces(self.retracted.pop(focus))
        if name == "it":
            if self.asks and (nth := self._use("ordinal")):
                return [("the ", ""), *nth, (rng.choice((" one", " one", " film", " movie")), "")]
            return self._use("movie") or [(template(rng.choice(phrasings()["it"])).sample(rng), "")]
        if name == "tix":
            count = self._use("tickets")
            one = bool(count) and count[-1][0] in ("1", "one")
            noun = rng.choice(("ticket", "ticket", "ticket", "ticket", "seat", "movie ticket"))
            if one and AGREE not in self.labels and len(count) == 2 and rng.random() < 0.35:
                count = [("a", "tickets")]
            return [*count, (f" {noun}{'' if one else 's'}", "")]
        if name in ("film", "films"):
            kind = self._use("genre") or (self._use("format") if rng.random() < 0.6 else [])
            noun = rng.choice(("movie", "movie", "film", "flick")) + name[4:]
            silent = bool(kind) and kind[-1][1] == "genre" and rng.random() < 0.25
            return [("a " if name == "film" else "", ""), *kind, ("" if silent else f" {noun}", "")]
        if name == "x":
            return self._use((focus or next(said for said in self.wanted if said.kind in _BARE)).kind)
        return self._use("genre" if name == "audience" else name)

    def rest(self) -> list[Piece]:
        names = [said.kind for said in self.wanted] + sorted(self.acts)
        self.rng.shuffle(names)
        if self.rng.random() < 0.6:
            names.sort(key=lambda name: (name != "movie", name != "theatre", name != "city"))
        pieces: list[Piece] = []
        for name in names:
            if f"with:{name}" in phrasings() and (name in self.acts or self.rng.random() < 0.93):
                self.acts.discard(name)
                pieces += self._say(f"with:{name}")
        return pieces

    def _use(self, kind: str) -> list[Piece]:
        said = next((each for each in self.wanted if each.kind == kind), None)
        if said is None:
            return []
        if said in self.retracted:
            old = self._pieces(self.retracted.pop(said))
            self.wanted.remove(said)
            return [*old, *self._say("repair"), (" ", ""), *self._pieces(said)]
        self.wanted.remove(said)
        return self._pieces(said)

    @staticmethod
    def _pieces(said: Phrase) -> list[Piece]:
        pieces = [(said.before, ""), (said.text, said.slot)]
        for other in said.others:
            pieces += [(" or ", ""), (other, said.slot)]
        return [*pieces, (" ", ""), (said.part, "time")] if said.part else pieces

    def _stop(self, clause: Sequence[Piece], last: bool) -> str:
        text = "".join(text for text, _ in clause).strip()
        if not text or text[-1] in "?.!":
            return ""
        if _QUESTION.match(text) and AGREE not in self.labels and self.rng.random() < 0.6:
            return "?"
        return self.rng.choice(("", "", "", ".", ".", "!") if last else (".", ".", ","))


def typed(pieces: Sequence[Piece], acts: tuple[str, ...], careful: bool, rng: random.Random) -> Tagged:
    """Joins the pieces with a typist's habits: letter case, slips, missing marks."""
    case = rng.choices((str, str.lower, str.upper, str.title), (52, 44, 3, 1))[0]
    sloppy = not careful and "deny" not in acts and rng.random() < 0.2
    slip = rng.randrange(len(pieces)) if not careful and rng.random() < 0.2 else -1
    text, spans = "", []
    for at, (piece, slot) in enumerate(pieces):
        if slot and slot not in DETAILS:
            spans.append(Span(slot, len(text), len(text) + len(case(piece))))
        elif not slot:
            piece = re.sub(r"\s+(?=[,.?!]|'s)", "", re.sub(r"\s+", " ", piece))
            piece = mistype(piece, rng) if at == slip and " or " not in piece else piece
            piece = piece.replace("'", "").rstrip("?") if sloppy and piece.strip() != "?" else piece
            piece = re.sub(r"\bi\b", "I", piece)
            if piece[:1] in (" ", ",", ".", "?", "!"):
                text = text.rstrip()
            if case is str and text[-1:] in ("", ".", "?", "!"):
                piece = re.sub(r"^ ?[a-z]", lambda first: first.group().upper(), piece)
            piece = piece if text else piece.lstrip()
        text += piece if slot in DETAILS else case(piece)
    return Tagged(text.rstrip(), tuple(spans), acts)
