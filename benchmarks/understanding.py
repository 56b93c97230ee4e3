"""CPU time to understand one message on one core, for the shipped tagger and the baseline.

Run it as `python -m benchmarks.understanding`. The target is 15 ms.
"""

import random
import statistics
import time
from dataclasses import replace

import click

from policy.language.encoder import Encoder
from policy.language.meaning import Context, Lexicon
from policy.language.speak import speak
from policy.language.stock_messages import tag_stock
from policy.language.tagger import Tagger
from policy.language.understand import BASELINE, Understander, interpret
from policy.model.storage import SHIPPED
from policy.training.tagger_text import made_up, random_meanings, title
from policy.training.tagger_titles import unheard_title


def hard_messages(count: int) -> list[tuple[str, Context]]:
    """Only those that need the network, on a site with 5,000 films and 300 theatres."""
    rng = random.Random(1)
    words = Encoder.load().whole_words()
    drawn = (title(rng) if rng.random() < 0.5 else unheard_title(words, rng) for _ in range(9000))
    films = tuple(dict.fromkeys(drawn))[:5000]
    site = Lexicon(films, {made_up("theatre", rng): made_up("city", rng) for _ in range(300)})
    spoken = (
        (speak(meaning, context, rng).text, replace(context, lexicon=site))
        for meaning, context in random_meanings(2 * count, rng)
    )
    return [message for message in spoken if tag_stock(*message) is None][:count]


@click.command()
@click.option("--messages", default=500, show_default=True)
def main(messages: int) -> None:
    sample = hard_messages(messages)
    for part in ("shipped", "baseline"):
        started = time.perf_counter()
        understander = (
            Understander.load() if part == "shipped" else Understander(Tagger.load(SHIPPED, BASELINE))
        )
        loading = time.perf_counter() - started
        times = []
        for text, context in sample:
            started = time.process_time()
            interpret(understander.tag(text, context), context)
            times.append(1000 * (time.process_time() - started))
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        click.echo(
            f"{part}: median {median:.1f} ms, 95th percentile {slow:.1f} ms, loaded in {loading:.2f} s"
        )


if __name__ == "__main__":
    main()
