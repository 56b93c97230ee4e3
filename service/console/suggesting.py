"""Reads the logs for what they suggest: conversations that ended in an order, and take-overs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from policy.language.meaning import Lexicon
from policy.teaching.replay import context_of
from policy.teaching.suggesting import suggest
from policy.teaching.suggesting.logs import Logged, Message, Settled, settled_by_operator, settled_by_order
from service.console.labels import as_heard
from service.console.masking import mask_contacts
from service.console.replay import latest_conversations
from service.console.suggestions import ASSISTANT, Suggestions
from service.store import Store
from service.store.records import Event
from service.store.schema import conversations

MAX_CONVERSATIONS = 2000


def look_through(store: Store, on_progress: Callable[[int, int], None]) -> dict[str, int]:
    telling = (conversations.c.booked | conversations.c.helped) & (conversations.c.source != "teaching")
    ids, logs = latest_conversations(store, ASSISTANT, MAX_CONVERSATIONS, telling), []
    lexicons: dict[str, Lexicon] = {}
    for done, conversation_id in enumerate(ids):
        on_progress(done, len(ids))
        with suppress(ValueError):  # an imported one may be damaged
            logs.append(_logged(store, conversation_id, lexicons))
    said = {(logged.id, each.seq): each.heard.text for logged in logs for each in logged.messages}
    return {"conversations": len(logs), "suggestions": Suggestions(store).renew(suggest(logs), said)}


def _logged(store: Store, conversation_id: str, lexicons: dict[str, Lexicon]) -> Logged:
    log, messages = store.log.events(conversation_id), []
    for event in log:
        if event.type == "heard" and (before := store.log.snapshot(conversation_id, before=event.seq)):
            heard = as_heard(event)
            heard = replace(heard, text=mask_contacts(heard.text))
            messages.append(Message(event.seq, heard, context_of(before.dialogue)))
    # A large site's state holds only the films that have come up, so the last one knows most.
    # Equal lexicons are shared, as each gets an index of its own.
    if messages:
        last = messages[-1].context.lexicon
        names = lexicons.setdefault(repr(last), last)
        messages = [replace(each, context=replace(each.context, lexicon=names)) for each in messages]
    take_overs = [each.seq for each in log if each.type == "notice" and each.payload["kind"] == "joined"]
    return Logged(conversation_id, messages, list(_settled(log, messages)), take_overs)


def _settled(log: Sequence[Event], messages: Sequence[Message]) -> Iterator[Settled]:
    for event in log:
        payload, earlier = event.payload, [each for each in messages if each.seq < event.seq]
        if event.type == "wish" and earlier:
            yield from settled_by_operator(event.seq, payload["slot"], payload["text"], earlier[-1].context)
        for act in payload["acts"] if event.type == "bot" else ():
            if act.get("act") == "booked":
                yield from settled_by_order(event.seq, act.get("order", {}))
