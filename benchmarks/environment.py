"""Steps a second of the in-process environment on one core, driven by the teacher, with no network.

python -m benchmarks.environment
"""

import time

import click

from policy.cinema.features import observe
from policy.env.episode import Episode, World
from policy.env.mix import TRAINED_LAYOUTS
from policy.env.teacher import teach

WARM_UP = 20


def play(seeds: range, world: World) -> int:
    steps = 0
    for seed in seeds:
        episode = Episode(seed, world)
        while not episode.done:
            observe(episode.conversation)
            episode.apply(teach(episode.conversation))
        steps += episode.steps
    return steps


@click.command(help=__doc__)
@click.option("--episodes", default=300)
def main(episodes: int) -> None:
    for name, layouts in (("trained layouts", TRAINED_LAYOUTS), ("random layouts", ("random",))):
        play(range(episodes, episodes + WARM_UP), World(layouts))
        started = time.perf_counter()
        steps = play(range(episodes), World(layouts))
        rate = steps / (time.perf_counter() - started)
        click.echo(f"{name}: {rate:.0f} steps a second, counting resets, observations and the teacher")


if __name__ == "__main__":
    main()
