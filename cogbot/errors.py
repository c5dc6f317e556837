"""The error that users can fix."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and, where it can, what would work."""
