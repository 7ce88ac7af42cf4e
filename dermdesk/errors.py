"""The one kind of error that is the user's to fix."""


class InputError(Exception):
    """Bad input. The message is complete and plain: it is shown as it is, with no traceback."""
