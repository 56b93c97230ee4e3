"""Dialogue acts as a flat, sorted token sequence, and which sequences can truthfully be said in a state."""

from collections.abc import Iterable, Mapping, Sequence

from policy.assistant import InvalidChoiceError
from policy.research.multiwoz.database import Database, Venue, has_room
from policy.research.multiwoz.ontology import ANY, CONTACT, DETAILS, DOMAINS, FACTS, SEARCH, SLOTS
from policy.research.multiwoz.state import State

Tokens = tuple[str, ...]
Acts = Mapping[tuple[str, str], frozenset[str]]  # (group, act) to slots

# As in the corpus, `booking inform` offers to book and `nooffer` says that nothing matches.
VERBS = {
    "booking": ("book", "inform", "nobook", "request"),
    "general": ("bye", "greet", "reqmore", "welcome"),
    **dict.fromkeys(DOMAINS, ("inform", "nooffer", "recommend", "request", "select")),
}
ALL_VERBS = frozenset(verb for verbs in VERBS.values() for verb in verbs)
ACT_SLOTS = (*SLOTS, *CONTACT, "choice", "reference")
TOKENS = tuple(sorted({*VERBS, *ALL_VERBS, *ACT_SLOTS}))
NEED_A_SLOT = frozenset(
    {("booking", "request")} | {(d, verb) for d in DOMAINS for verb in ("inform", "request")}
)


def encode(acts: Acts) -> Tokens:
    """Sorted by group, then act, then slot: `hotel inform address price request parking`."""
    tokens: list[str] = []
    for group, verb in sorted(acts):
        tokens += [verb] if group in tokens else [group, verb]
        tokens += sorted(acts[group, verb])
    return tuple(tokens)


def decode(tokens: Iterable[str]) -> Acts:
    """Takes acts in any order, and joins those that come twice, as they do in a composed reply."""
    acts: dict[tuple[str, str], frozenset[str]] = {}
    group = verb = ""
    for token in tokens:
        if token in VERBS and (verb or not group):
            group, verb = token, ""
        elif token in VERBS.get(group, ()):
            verb = token
            acts.setdefault((group, verb), frozenset())
        elif token in ACT_SLOTS and verb:
            acts[group, verb] |= {token}
        else:
            raise InvalidChoiceError(f"{token!r} cannot stand here: a reply is a domain, an act, then slots")
    if not verb:
        raise InvalidChoiceError("a reply needs an act after each domain")
    return acts


class Options:
    """What can be said now. It rules out what is false or impossible, not what is merely unhelpful."""

    def __init__(self, state: State, database: Database) -> None:
        self.state = state
        self.domain = state.domain
        self.matches = state.matches(self.domain, database) if self.domain else []
        # The venue that a reply would speak of.
        self.venue: Venue | None = None
        self.slots: dict[tuple[str, str], frozenset[str]] = {
            ("general", verb): frozenset() for verb in VERBS["general"]
        }
        if self.domain:
            current = database.named(self.domain, state.topic.venue)
            self.venue = current or next(iter(self.matches), None)
            self.slots |= {act: frozenset(slots) for act, slots in self._domain_acts().items()}

    def _domain_acts(self) -> dict[tuple[str, str], Sequence[str]]:
        domain, state = self.domain, self.state
        search, details = ("name", *SEARCH[domain]), DETAILS[domain]
        acts: dict[tuple[str, str], Sequence[str]] = {(domain, "request"): search}
        if not self.venue:
            return acts | {(domain, "nooffer"): [slot for slot in search if self.wished(slot)]}
        facts = ("name", *FACTS[domain])
        acts[domain, "recommend"] = facts
        acts[domain, "inform"] = (*facts, "choice")
        acts["booking", "inform"] = ("name",)
        missing = [slot for slot in details if slot not in state.topic.wishes]
        full = not missing and not has_room(self.venue["name"], state.details(domain))
        if missing or full:
            acts["booking", "request"] = missing or details
        if len(self.matches) > 1:
            acts[domain, "select"] = [slot for slot in search if len(self.values(slot)) > 1]
        if state.booking(domain) or (state.go_ahead and state.topic.venue and not missing):
            acts["booking", "nobook" if full else "book"] = ("name", "reference", *details)
        return acts

    def wished(self, slot: str) -> bool:
        return self.state.topic.wishes.get(slot, ANY) != ANY

    def values(self, slot: str) -> list[str]:
        """The values that the matches have, the commonest first."""
        values = [venue[slot] for venue in self.matches]
        return sorted(dict.fromkeys(values), key=values.count, reverse=True)

    def names_venue(self, acts: Acts) -> bool:
        """Whether these acts put a venue forward."""
        named = acts.get((self.domain, "inform"), frozenset()) | acts.get(("booking", "inform"), frozenset())
        return "name" in named or (self.domain, "recommend") in acts

    def fault(self, acts: Acts) -> str:
        """Why these acts cannot be said, or nothing."""
        for act, slots in acts.items():
            if act not in self.slots:
                return f"{' '.join(act)} is not possible now"
            if extra := slots - self.slots[act]:
                return f"{' '.join(act)} cannot take {min(extra)} now"
            if not slots and act in NEED_A_SLOT:
                return f"{' '.join(act)} needs a slot"
        if self.venue and not self.state.topic.venue and not self.names_venue(acts):
            for slot in sorted(acts.get((self.domain, "inform"), frozenset()) - {"choice"}):
                if not self.wished(slot):
                    return f"there is no {slot} to tell before a {self.domain} is named"
        return ""

    def valid(self, tokens: Tokens) -> bool:
        """For the end of a sequence whose every prefix was `allowed`."""
        return bool(tokens) and tokens[-1] not in VERBS and not self.fault(decode(tokens))

    def allowed(self, prefix: Tokens) -> bool:
        """Whether the last token keeps the sequence sorted and within the options."""
        group = verb = slot = ""
        for token in prefix[:-1]:
            if token in VERBS:
                group, verb, slot = token, "", ""
            elif token in ALL_VERBS:
                verb, slot = token, ""
            else:
                slot = token
        last = prefix[-1]
        if last not in VERBS and last not in ALL_VERBS:
            return last > slot and last in self.slots.get((group, verb), ())
        if not slot and (group, verb) in NEED_A_SLOT:
            return False
        if last in ALL_VERBS:
            return last > verb and (group, last) in self.slots
        return last > group and bool(verb or not group) and any(last == known for known, _ in self.slots)

    def singles(self) -> dict[str, Tokens]:
        """Each valid act with one slot or none, by name."""
        singles = (
            {act: frozenset(slot)}
            for act, slots in self.slots.items()
            for slot in [(), *((s,) for s in slots)]
        )
        return {
            " ".join(tokens): tokens for tokens in sorted(encode(a) for a in singles if not self.fault(a))
        }
