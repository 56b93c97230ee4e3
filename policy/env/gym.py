"""The Gymnasium environment, `Usher-v0`: a drawn site and a simulated customer around the bot."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from policy.assistant import Choice, InvalidChoiceError
from policy.cinema.decide import action_of
from policy.cinema.features import observe
from policy.cinema.weighing import NAMES
from policy.dialogue.replies.compose import LONGEST_REPLY
from policy.dialogue.state import REMEMBERED_TURNS
from policy.env.episode import Episode, World
from policy.schema.first_names import FIRST_NAMES

MOST_CONTROLS = 1000
END_OF_ACTS = len(FIRST_NAMES["acts"]) - 1
_FIRST_SITUATION_SIZE = 256
_PARTS = {"situation": "situation", "memory": "talk", "controls": "marks", "ways": "ways"}
Arrays = dict[str, Any]


class UsherEnv(gymnasium.Env[Arrays, Arrays]):
    """An action speaks `acts` if `speak` is 1, else makes `move`. One that is impossible costs a little.

    The acts are indexes in TOKENS, and the largest index ends them. Unless `current` is set, the spaces are
    those of the first release, whatever the bot has gained since.
    """

    def __init__(self, world: World | None = None, current: bool = False) -> None:
        self.world = world or World()
        self.episode: Episode | None = None
        self._names = names = NAMES if current else FIRST_NAMES
        self._columns = {
            part: [NAMES[key].index(name) for name in names[key]] for part, key in _PARTS.items()
        }
        self._padding = 0 if current else _FIRST_SITUATION_SIZE - len(names["situation"])
        self.observation_space = spaces.Dict(
            situation=spaces.MultiBinary(len(names["situation"]) + self._padding),
            memory=spaces.MultiBinary((REMEMBERED_TURNS, len(names["talk"]))),
            controls=spaces.Sequence(spaces.MultiBinary(len(names["marks"])), stack=True),
            ways=spaces.Sequence(spaces.MultiBinary(len(names["ways"])), stack=True),
        )
        self.action_space = spaces.Dict(
            speak=spaces.Discrete(2),
            acts=spaces.MultiDiscrete([len(names["acts"])] * LONGEST_REPLY),
            move=spaces.Discrete(len(names["leaving"]) + MOST_CONTROLS * len(names["ways"])),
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

    def _choice(self, episode: Episode, action: Arrays) -> Choice:
        tokens, leaving, move = self._names["acts"][1:], len(self._names["leaving"]), int(action["move"])
        if action["speak"]:
            acts = [*map(int, action["acts"]), len(tokens)]
            return Choice(tuple(tokens[index] for index in acts[: acts.index(len(tokens))]))
        if move >= leaving:
            row, way = divmod(move - leaving, len(self._names["ways"]))
            move = len(NAMES["leaving"]) + row * len(NAMES["ways"]) + self._columns["ways"][way]
        try:
            return Choice(action=action_of(episode.conversation, move))
        except InvalidChoiceError:
            return Choice()

    def _observe(self, episode: Episode) -> Arrays:
        seen = observe(episode.conversation)._asdict()
        arrays = {name: seen[name][..., columns].astype(np.int8) for name, columns in self._columns.items()}
        return arrays | {"situation": np.pad(arrays["situation"], (0, self._padding))}
