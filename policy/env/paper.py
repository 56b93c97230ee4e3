"""Importing this registers `usher/Paper-v0`."""

import gymnasium

gymnasium.register("usher/Paper-v0", "policy.research.paper.env:PaperEnv")
