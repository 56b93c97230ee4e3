"""What the bot understands, decides and says."""
