"""The one error that the console shows to people as it is."""


class ConsoleError(ValueError):
    """What was asked cannot be done; the message says why."""

    status = 422
