"""The failures that belay expects, and tells the user about without a traceback."""


class BelayError(Exception):
    """Says what failed, what state that leaves and what to do next. *details* join the JSON reply."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details


class UsageError(BelayError):
    """The request itself is malformed."""
