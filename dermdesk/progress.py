"""How long work reports its progress and learns that it is no longer wanted."""

import threading
from collections.abc import Callable


class Cancelled(Exception):
    """Raised inside a task whose result nobody waits for any more."""


class Progress:
    """Passed to a long task. `Progress()` reports to nobody."""

    def __init__(self, listener: Callable[[float, str], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = threading.Event()

    def report(self, fraction: float, message: str = "") -> None:
        """Say how much is done, from 0 to 1. Raises `Cancelled` once `cancel` has been called."""
        if self._cancelled.is_set():
            raise Cancelled
        if self._listener:
            self._listener(fraction, message)

    def cancel(self) -> None:
        self._cancelled.set()
