"""What a conversation remembers, what it is trying to do, and what it can say."""
