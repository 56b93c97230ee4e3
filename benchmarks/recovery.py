"""How soon a purchase goes on after a crash: `python -m benchmarks.recovery`.

Each fault strikes at the summary, just before Confirm. The baseline is the same turn with no fault.
"""

import signal
from collections.abc import Callable
from contextlib import suppress

import click
import psutil

from benchmarks.chatting import reach, running
from service.client import ChatClient
from tests.support import listings
from tests.support.instance import Instance
from usher.options import print_figures


def kill_chromium(instance: Instance) -> None:
    for process in psutil.Process(instance.pids("worker")[0]).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "chrom" in process.name() or "headless" in process.name():
                process.kill()


def kill_service(instance: Instance) -> None:
    """With its worker, which could otherwise finish the turn as an orphan."""
    master = psutil.Process(instance.pids("service")[0])
    for process in (master, *master.children()):
        process.kill()


FAULTS: dict[str, Callable[[Instance], object]] = {
    "no_fault": lambda _: None,
    "worker_killed": lambda instance: instance.signal("worker"),
    "chromium_killed": kill_chromium,
    "service_killed": kill_service,
    "site_killed": lambda instance: instance.signal("site"),
    "redis_killed": lambda instance: instance.signal("redis"),
    "worker_frozen": lambda instance: instance.signal("worker", signal.SIGSTOP),
}


@click.command()
@click.option("--repeats", default=2, show_default=True, help="The slowest is reported.")
@click.option("--json", "as_json", is_flag=True)
def main(repeats: int, as_json: bool) -> None:
    figures = dict.fromkeys((f"{name}_s" for name in FAULTS), 0.0)
    with running() as instance:
        for name, strike in [*FAULTS.items()] * repeats:
            instance.wait_until_ready()
            with ChatClient(instance.url) as chat:
                reach(chat, listings.WISH, "confirm")
                strike(instance)
                seconds = reach(chat, "Confirm", "booked").answered_s
            figures[f"{name}_s"] = max(figures[f"{name}_s"], seconds)
        figures["orders_a_consent"] = len(instance.orders()) / (repeats * len(FAULTS))
    print_figures(figures, as_json)


if __name__ == "__main__":
    main()
