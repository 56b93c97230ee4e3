"""The Gymnasium environment, `Usher-v0`: a drawn site and a simulated customer around the bot."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from policy.assistant import Choice, InvalidChoiceError
from policy.cinema.decide import action_of
from policy.cinema.decider import FIRST_CONTROL_MOVE
from policy.cinema.features import CONTROL_SIZE, SITUATION_SIZE, TALK_TOKENS, observe
from policy.cinema.moves import WAYS
from policy.dialogue.replies.compose import LONGEST_REPLY, TOKENS
from policy.dialogue.state import REMEMBERED_TURNS
from policy.env.episode import Episode, World

MOST_CONTROLS = 1000
END_OF_ACTS = len(TOKENS)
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
            memory=spaces.MultiBinary((REMEMBERED_TURNS, len(TALK_TOKENS))),
            controls=spaces.Sequence(spaces.MultiBinary(CONTROL_SIZE), stack=True),
            ways=spaces.Sequence(spaces.MultiBinary(len(WAYS)), stack=True),
        )
        self.action_space = spaces.Dict(
            speak=spaces.Discrete(2),
            acts=spaces.MultiDiscrete([END_OF_ACTS + 1] * LONGEST_REPLY),
            move=spaces.Discrete(FIRST_CONTROL_MOVE + MOST_CONTROLS * len(WAYS)),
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
        try:
            return Choice(action=action_of(episode.conversation, int(action["move"])))
        except InvalidChoiceError:
            return Choice()

    @staticmethod
    def _observe(episode: Episode) -> Arrays:
        return {name: part.astype(np.int8) for name, part in observe(episode.conversation)._asdict().items()}
