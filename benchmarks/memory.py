"""Memory: `python -m benchmarks.memory conversations|bookings`.

Memory is the proportional set size of all the instance's processes, so shared pages count once. Linux only.
"""

import os
import time
from contextlib import ExitStack, suppress

import click
import psutil

from benchmarks import scripted
from benchmarks.chatting import reach, running
from service.client import ChatClient
from tests.support import listings
from usher.launcher.processes import Identity, families
from usher.options import print_figures

WARM_UP = 3
SETTLE_S = 2


def megabytes(family: set[Identity]) -> float:
    total = 0
    for process in filter(None, (identity.find() for identity in family)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def settled(pid: int) -> set[Identity]:
    time.sleep(SETTLE_S)
    return families([pid])[pid]


@click.group()
def main() -> None:
    pass


@main.command()
@click.option("--count", default=40, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def conversations(count: int, as_json: bool) -> None:
    """Each is connected and at its summary. The baseline is a plain Playwright context on the home page."""
    with running() as instance, ExitStack() as stack:
        for number in range(-WARM_UP, count):
            if number == 0:
                before = megabytes(settled(instance.popen.pid))
            reach(stack.enter_context(ChatClient(instance.url)), listings.WISH, "confirm")
        each = (megabytes(settled(instance.popen.pid)) - before) / count

        chromium = stack.enter_context(scripted.plain_playwright())
        for number in range(-WARM_UP, count):
            if number == 0:
                plain_before = megabytes(settled(os.getpid()))
            scripted.new_page(chromium).goto(instance.site_url)
        plain_each = (megabytes(settled(os.getpid())) - plain_before) / count
    print_figures({"at_rest_mb": before, "conversation_mb": each, "plain_context_mb": plain_each}, as_json)


@main.command()
@click.option("--count", default=1000, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def bookings(count: int, as_json: bool) -> None:
    """One after another, sampled at every tenth of the way. The baseline is the first sample."""
    memory, processes, seen = [], [], set()
    with running() as instance:
        for number in range(1, count + 1):
            with ChatClient(instance.url) as chat:
                reach(chat, listings.WISH, "confirm")
                reach(chat, "Confirm", "booked")
            if number % max(1, count // 10) == 0:
                seen |= (family := settled(instance.popen.pid))
                memory.append(round(megabytes(family)))
                processes.append(len(family))
        orders = len(instance.orders())
    strays = {*instance.leftovers, *(identity for identity in seen if identity.find())}
    figures = {"orders": orders, "memory_mb": memory, "last_to_first": memory[-1] / memory[0]}
    print_figures({**figures, "processes": processes, "left_after_stop": len(strays)}, as_json)


if __name__ == "__main__":
    main()
