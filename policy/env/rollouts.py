"""Runs many simulated episodes side by side, so that the network takes their steps as one batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from policy.env.episode import Episode

SIDE_BY_SIDE = 32


def play(
    episodes: Iterable[Episode], advance: Callable[[Sequence[Episode]], None], width: int = SIDE_BY_SIDE
) -> Iterator[Episode]:
    """Yield each episode once it is over. `advance` takes one step in each of those under way."""
    waiting = iter(episodes)
    running = list(islice(waiting, width))
    while running:
        advance(running)
        finished = [episode for episode in running if episode.done]
        yield from finished
        running = [episode for episode in running if not episode.done] + list(islice(waiting, len(finished)))
