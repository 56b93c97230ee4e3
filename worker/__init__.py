"""Browsers that carry out the bot's actions."""
