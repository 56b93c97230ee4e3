"""The Gymnasium environment, `Usher-v0`: a drawn site and a simulated customer around the bot."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from policy.assistant import Choice, InvalidChoiceError
from policy.cinema.decide import action_of
from policy.cinema.decider import NAMES
from policy.cinema.features import observe
from policy.cinema.network import FIRST_NAMES
from policy.dialogue.replies.compose import LONGEST_REPLY
from policy.dialogue.state import REMEMBERED_TURNS
from policy.env.episode import Episode, World

MOST_CONTROLS = 1000
# This id keeps the spaces that it was released with, whatever the network has gained since.
TOKENS, WAYS, LEAVING = FIRST_NAMES["acts"][1:], FIRST_NAMES["ways"], FIRST_NAMES["leaving"]
SITUATION_SIZE = 256
END_OF_ACTS = len(TOKENS)
_COLUMNS = {
    part: [NAMES[names].index(name) for name in FIRST_NAMES[names]]
    for part, names in (
        ("situation", "situation"),
        ("memory", "talk"),
        ("controls", "marks"),
        ("ways", "ways"),
    )
}
Arrays = dict[str, Any]


class UsherEnv(gymnasium.Env[Arrays, Arrays]):
    """An action speaks `acts` (indexes in TOKENS, up to END_OF_ACTS) if `speak` is 1, else makes `move`.

    One that cannot be carried out changes nothing and costs a little reward.
    """

    def __init__(self, world: World | None = None) -> None:
        self.world = world or World()
        self.episode: Episode | None = None
        self.observation_space = spaces.Dict(
            situation=spaces.MultiBinary(SITUATION_SIZE),
            memory=spaces.MultiBinary((REMEMBERED_TURNS, len(_COLUMNS["memory"]))),
            controls=spaces.Sequence(spaces.MultiBinary(len(_COLUMNS["controls"])), stack=True),
            ways=spaces.Sequence(spaces.MultiBinary(len(WAYS)), stack=True),
        )
        self.action_space = spaces.Dict(
            speak=spaces.Discrete(2),
            acts=spaces.MultiDiscrete([END_OF_ACTS + 1] * LONGEST_REPLY),
            move=spaces.Discrete(len(LEAVING) + MOST_CONTROLS * len(WAYS)),
        )

    def reset(self, *, seed: int | None = None, options: Arrays | None = None) -> tuple[Arrays, Arrays]:
        super().reset(seed=seed)
        self.close()
        self.episode = Episode(int(self.np_random.integers(2**31)), self.world)
        return self._observe(self.episode), {}

    def step(self, action: Arrays) -> tuple[Arrays, float, bool, bool, Arrays]:
        episode = self.episode
        if episode is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        _, reward = episode.apply(self._choice(episode, action))
        outcome = {"success": episode.success, "wrong_orders": episode.wrong_orders} if episode.done else {}
        return self._observe(episode), reward, episode.done, False, outcome

    def close(self) -> None:
        if self.episode:
            self.episode.close()

    @staticmethod
    def _choice(episode: Episode, action: Arrays) -> Choice:
        if action["speak"]:
            acts = [*map(int, action["acts"]), END_OF_ACTS]
            return Choice(tuple(TOKENS[index] for index in acts[: acts.index(END_OF_ACTS)]))
        move = int(action["move"])
        if move >= len(LEAVING):
            row, way = divmod(move - len(LEAVING), len(WAYS))
            move = len(NAMES["leaving"]) + row * len(NAMES["ways"]) + _COLUMNS["ways"][way]
        try:
            return Choice(action=action_of(episode.conversation, move))
        except InvalidChoiceError:
            return Choice()

    @staticmethod
    def _observe(episode: Episode) -> Arrays:
        seen = observe(episode.conversation)._asdict()
        arrays = {name: seen[name][..., columns].astype(np.int8) for name, columns in _COLUMNS.items()}
        return arrays | {
            "situation": np.pad(arrays["situation"], (0, SITUATION_SIZE - len(arrays["situation"])))
        }
