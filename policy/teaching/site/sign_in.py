"""The part of a lesson that signs in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from policy.checkout.account import Account
from policy.pages.shown import name_of
from policy.teaching.site.demonstration import LessonError, Move

_SAYS_SO = re.compile(r"(log|sign) ?-? ?(in|on)|account")


@dataclass(frozen=True, slots=True)
class SignIn:
    user: Move
    button: Move
    account: Account
    link: str  # the name of what opened the form, if it is gone once signed in
    numbers: range  # of all its steps


def find_sign_in(moves: Sequence[Move]) -> SignIn | None:
    typed = [move for move in moves if move.action.verb == "type" and move.element]
    passwords = [move for move in typed if move.element and move.element.input_type == "password"]
    if not passwords:
        return None
    password = passwords[-1]
    if sum(each.input_type == "password" for each in password.before.elements) > 1:
        raise LessonError(
            f"{password} makes an account; make it beforehand, and only sign in during the lesson"
        )
    users = [move for move in typed if move not in passwords and _asks_for_a_password(move)]
    button = next(
        (
            move
            for move in moves
            if move.number > password.number and not _asks_for_a_password(move, after=True)
        ),
        None,
    )
    if not (users and button and button.element):
        raise LessonError(f"{password} types a password, but the lesson does not go on to sign in with it")
    first = min(users[0].number, passwords[0].number)
    opener = next(
        (move for move in reversed(moves) if move.number < first and not _asks_for_a_password(move)), None
    )
    link = name_of(opener.element) if opener and opener.element else ""
    is_gone = all(name_of(each) != link for each in button.after.elements if each.kind != "text")
    is_a_link = bool(opener and opener.element and link and is_gone and _SAYS_SO.search(link))
    numbers = range(opener.number if opener and is_a_link else first, button.number + 1)
    return SignIn(
        users[-1], button, Account(users[-1].action.text, password.action.text), link * is_a_link, numbers
    )


def _asks_for_a_password(move: Move, after: bool = False) -> bool:
    return any(each.input_type == "password" for each in (move.after if after else move.before).elements)
