"""A turn that needs no click, from `say` to `idle`: `python -m benchmarks.turn`.

The baseline is the same message's acknowledgement, which costs a round trip and one write.
"""

from statistics import median, quantiles

import click

from benchmarks.chatting import running, timed_turn
from service.client import ChatClient
from tests.support import listings
from usher.options import print_figures

QUESTIONS = ("How much is a ticket?", "hold on a second", "What genre is it?", "thanks", "How do I pay?")


@click.command()
@click.option("--conversations", default=40, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def main(conversations: int, as_json: bool) -> None:
    turns = []
    with running() as instance:
        for _ in range(conversations):
            with ChatClient(instance.url) as chat:
                chat.say(listings.WISH)
                turns += [timed_turn(chat, question) for question in QUESTIONS]
    quiet = [turn for turn in turns if not turn.clicked]
    figures = {
        "turns": len(quiet),
        "left_out_for_a_click": len(turns) - len(quiet),
        "baseline_stored_median_ms": 1000 * median(turn.stored_s for turn in quiet),
        "answered_median_ms": 1000 * median(turn.answered_s for turn in quiet),
        "answered_p95_ms": 1000 * quantiles((turn.answered_s for turn in quiet), n=20)[-1],
    }
    print_figures(figures, as_json)


if __name__ == "__main__":
    main()
