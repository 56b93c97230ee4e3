"""The simulated world in which a policy is trained and measured. Importing it registers `Usher-v0`."""

import gymnasium

gymnasium.register("Usher-v0", "policy.env.gym:UsherEnv")
