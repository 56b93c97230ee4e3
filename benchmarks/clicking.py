"""One step, and one sentence to its summary, each beside plain Playwright: `python -m benchmarks.clicking`.

Both sides take turns, on the same site and with the same clicks. With a programme the bot opens the
showing's page by its address, so `step` is only the click on Continue. Without one it also follows links,
which is `browsing_step`.
"""

import time
from collections import defaultdict
from datetime import datetime
from statistics import median

import click
from playwright.sync_api import Browser

from benchmarks import scripted
from benchmarks.chatting import running, timed_turn
from policy.assistant import Surroundings
from policy.domains import load_assistant
from service.client import ChatClient
from tests.support import listings
from usher.options import print_figures
from worker.client import BrowserPool

WARM_UP_ROUNDS = 2
REST_S = 0.7  # lets each side finish closing and opening contexts before the other is timed


def _plain_clicks(chromium: Browser, home: str, moves: list[scripted.Move]) -> list[float]:
    seconds = []
    with scripted.new_page(chromium) as page:
        page.goto(home)
        for move in moves:
            started = time.perf_counter()
            scripted.perform(page, move)
            scripted.snapshot(page)
            if move.action.verb == "click":
                seconds.append(time.perf_counter() - started)
    return seconds


@click.command()
@click.option("--rounds", default=20, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def main(rounds: int, as_json: bool) -> None:
    now = datetime.fromisoformat(listings.NOW).astimezone()
    assistants = {
        name: load_assistant("cinema", None, Surroundings(lambda: now)) for name in ("browsing_step", "step")
    }
    seconds: dict[str, list[float]] = defaultdict(list)
    with running() as instance, scripted.plain_playwright() as chromium:
        pool, home = BrowserPool(instance.redis_url), instance.site_url
        assistants["step"].survey(pool.browser("survey", 1))
        for number in range(-WARM_UP_ROUNDS, rounds):
            if number == 0:
                seconds.clear()
            for name, assistant in assistants.items():
                time.sleep(REST_S)
                moves = scripted.policy_moves(assistant, pool.browser(f"{name} {number}", 1), listings.WISH)
                pool.release(f"{name} {number}")
                seconds[name] += [move.seconds for move in moves if move.action.verb == "click"]
                time.sleep(REST_S)
                seconds[f"plain_{name}"] += _plain_clicks(chromium, home, moves)

            with ChatClient(instance.url) as chat:
                time.sleep(REST_S)
                seconds["sentence"].append(timed_turn(chat, listings.WISH).answered_s)

            # The script is given its context ready made, as the bot is, and takes no snapshots.
            with scripted.new_page(chromium) as page:
                time.sleep(REST_S)
                started = time.perf_counter()
                page.goto(home)
                for move in moves:
                    scripted.perform(page, move)
                seconds["plain_sentence"].append(time.perf_counter() - started)

    figures: dict[str, float] = {f"{name}_ms": median(values) * 1000 for name, values in seconds.items()}
    for name in (*assistants, "sentence"):
        figures[f"{name}_ratio"] = figures[f"{name}_ms"] / figures[f"plain_{name}_ms"]
    print_figures({"actions_a_sentence": len(moves), **figures}, as_json)


if __name__ == "__main__":
    main()
