"""The rule-based tracker: folds each message's meaning into the wishes and the thread of the talk."""
