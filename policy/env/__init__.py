"""The simulated world in which a policy is trained and measured. Importing it registers its ids."""

import gymnasium

gymnasium.register("Usher-v0", "policy.env.gym:UsherEnv")
gymnasium.register("Usher-v1", "policy.env.gym:UsherEnv", kwargs={"current": True})
