"""Errors whose message is written for the person who will read it."""


class InputError(Exception):
    """The input cannot be used. The message names the cause and the way out."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class OverLimit(InputError):
    """Ends a whole reading, where other input errors end one file."""


class NotShared(InputError):
    """The question can be answered only with passages, which the asker may not read."""


class Diverged(InputError):
    def __init__(self, field: str, rate: float) -> None:
        super().__init__(
            f"Training diverged (the loss grew instead of falling), so nothing was kept; "
            f"lower the learning rate from {rate:g} to {rate / 10:g} or less and train again.",
            field,
        )


class Stopped(Exception):
    """Raised by a progress listener to end the work that reported to it."""
