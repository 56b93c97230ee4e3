"""Scripted customers booking at once, alone and then beside idle connections: `python -m benchmarks.load`."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from statistics import median, quantiles

import click
import psutil

from benchmarks.chatting import TimedTurn, running, timed_turn
from service.client import ChatClient
from tests.support import listings
from usher.options import print_figures


def book(url: str, seed: int, think_s: float) -> list[TimedTurn]:
    rng = random.Random(seed)
    film, theatre = rng.choice(list(listings.FILMS)), rng.choice(list(listings.THEATRES))
    script = (f"I'd like to see {film}", f"At {theatre}", "Tomorrow at 8:15 pm", "Two tickets", "Yes, please")
    turns = []
    with ChatClient(url) as chat:
        for text in script:
            time.sleep(rng.uniform(0, 2 * think_s))
            turns.append(timed_turn(chat, text))
    return turns


def crowd(url: str, customers: int, bookings: int, think_s: float, prefix: str) -> dict[str, float]:
    with ThreadPoolExecutor(customers) as pool:
        visits = list(pool.map(lambda seed: book(url, seed, think_s), range(bookings)))
    seconds = [turn.answered_s for visit in visits for turn in visit]
    return {
        f"{prefix}_booked": sum("booked" in visit[-1].acts for visit in visits) / bookings,
        f"{prefix}_turn_median_s": median(seconds),
        f"{prefix}_turn_p95_s": quantiles(seconds, n=20)[-1],
    }


@click.command()
@click.option("--customers", default=50, show_default=True, help="At once.")
@click.option("--bookings", default=100, show_default=True, help="In each of the two rounds.")
@click.option("--idle", default=500, show_default=True)
@click.option("--think", default=10.0, show_default=True, help="Mean seconds before each message.")
@click.option("--json", "as_json", is_flag=True)
def main(customers: int, bookings: int, idle: int, think: float, as_json: bool) -> None:
    with running("--workers", 2) as instance, ExitStack() as stack:
        (service,) = psutil.Process(instance.pids("service")[0]).children()
        figures = crowd(instance.url, customers, bookings, think, "baseline")
        before = service.memory_info().rss
        waiting = [stack.enter_context(ChatClient(instance.url)) for _ in range(idle)]
        figures["idle_connection_kb"] = (service.memory_info().rss - before) / 1024 / max(idle, 1)
        figures |= crowd(instance.url, customers, bookings, think, "beside_idle")
        figures["idle_still_served"] = sum(bool(chat.say("Hello")) for chat in waiting)
    print_figures(figures, as_json)


if __name__ == "__main__":
    main()
