"""The simulated world in which a policy is trained and measured."""
