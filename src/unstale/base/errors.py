"""The failures that a user can act on. Each carries the exit status that reports it."""


class UnstaleError(Exception):
    """A message that says what happened, where, and what to do next."""

    status = 3


class Refused(UnstaleError):
    """The request was understood, and doing it would be wrong."""

    status = 1


class BadInput(UnstaleError):
    """An argument or a file cannot be used as it is."""

    status = 2


class Unfinished(UnstaleError):
    """The machine or a registry stood in the way; the same request may work later."""

    status = 3


NOT_CACHED = "not in the cache"
"""In the message of whatever failed only because nothing may be fetched."""

SETBACK = "a later run may succeed"
"""In the message of an install that a download, the disk or a signal stopped, and not the release."""

UNREACHABLE = "Cannot reach the registry"
"""In the message of whatever failed for want of a network."""
