"""A conversation's log, arranged for reading and for replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from policy.assistant import Json
from service.store.records import Event

STEPS = ("heard", "decision")  # the events that change the dialogue, each stored with the state before it


@dataclass(frozen=True, slots=True)
class Line:
    kind: Literal["user", "bot", "operator", "move", "remark"]
    at: float
    text: str
    step: Event | None = None  # how a message was heard, or the decision behind a reply or a move
    by: str = ""

    @property
    def probability(self) -> float | None:
        """What the policy gave to the choice, where it was the one to choose."""
        decision = self.step.payload if self.step and self.step.type == "decision" else {"candidates": ()}
        taken = (each for each in decision["candidates"] if each["choice"] == decision["choice"])
        return next((float(each["probability"]) for each in taken), None)

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """The text in runs, each with the slot that it was tagged as, or none."""
        spans = self.step.payload["spans"] if self.step and self.kind == "user" else ()
        pieces, done = [], 0
        for span in sorted(spans, key=lambda span: span["start"]):
            if span["start"] >= done:
                pieces += [
                    (self.text[done : span["start"]], ""),
                    (self.text[span["start"] : span["end"]], span["slot"]),
                ]
                done = span["end"]
        return [*pieces, (self.text[done:], "")]


@dataclass(frozen=True, slots=True)
class Moment:
    """How things stood just after one step."""

    seq: int  # 0 before the first
    number: int
    count: int
    first: int | None
    previous: int | None
    next: int | None
    heard: Event | None
    decision: Event | None  # the last since that message
    page: Event | None
    wishes: Json


def lines(log: Sequence[Event]) -> list[Line]:
    heard = {event.payload["message_id"]: event for event in log if event.type == "heard"}
    first_heard = {event.payload["message_id"]: event for event in reversed(log) if event.type == "heard"}
    result: list[Line] = []
    decision = None
    for event in log:
        payload = event.payload
        if event.type == "user":
            result.append(Line("user", event.at, payload["text"], heard.get(payload["id"])))
        elif event.type == "heard" and event is not first_heard[payload["message_id"]]:
            result.append(Line("remark", event.at, "The labels were corrected, and the turn starts again."))
        elif event.type == "decision":
            decision = event if payload["choice"].get("tokens") else None
            if payload["refusal"] or not decision:
                said = f"Refused: {payload['refusal']}" if payload["refusal"] else payload["did"]
                result.append(Line("move", event.at, said, event, payload["by"]))
        elif event.type == "bot":
            result.append(
                Line("bot", event.at, payload["text"], decision, decision.payload["by"] if decision else "")
            )
            decision = None
        elif event.type == "operator":
            result.append(Line("operator", event.at, payload["text"], by=payload["name"]))
        elif event.type == "notice":
            result.append(Line("remark", event.at, payload["text"]))
        elif event.type == "wish":
            change = (
                f"set the {payload['slot']} to “{payload['text']}”"
                if payload["text"]
                else f"dropped the {payload['slot']}"
            )
            result.append(Line("remark", event.at, f"{payload['by']} {change}."))
        elif event.type == "rating":
            result.append(Line("remark", event.at, f"The customer rated this chat {payload['stars']} of 5."))
    return result


def moment(log: Sequence[Event], seq: int | None = None) -> Moment:
    """At the step with this number, or else at the last."""
    steps = [event for event in log if event.type in STEPS]
    seq = _heard_at(log, seq)
    done = [event for event in steps if seq is None or event.seq <= seq]
    upcoming = steps[len(done)].seq if len(done) < len(steps) else None
    pages = [event for event in log if event.type == "page" and (upcoming is None or event.seq < upcoming)]
    last = done[-1] if done else None
    return Moment(
        seq=last.seq if last else 0,
        number=len(done),
        count=len(steps),
        first=steps[0].seq if steps else None,
        previous=done[-2].seq if len(done) > 1 else None,
        next=upcoming,
        heard=next((event for event in reversed(done) if event.type == "heard"), None),
        decision=last if last and last.type == "decision" else None,
        page=pages[-1] if pages else None,
        wishes=last.payload["wishes"] if last else {},
    )


def typed_at(log: Sequence[Event], heard: Event) -> int:
    """The number of the `user` event that this is a hearing of."""
    typed = (
        each for each in log if each.type == "user" and each.payload["id"] == heard.payload["message_id"]
    )
    return next(typed, heard).seq


def _heard_at(log: Sequence[Event], seq: int | None) -> int | None:
    """The number of a `user` event stands for the step in which it was heard."""
    typed = {each.payload["id"] for each in log if (each.seq, each.type) == (seq, "user")}
    return next(
        (each.seq for each in log if each.type == "heard" and each.payload["message_id"] in typed), seq
    )
