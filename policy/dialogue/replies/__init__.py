"""Turns the acts that the policy chose into a reply, with values from the notebook."""
