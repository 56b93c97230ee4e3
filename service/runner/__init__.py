"""Advances conversations: the bot's turns, and what operators do in its place."""
