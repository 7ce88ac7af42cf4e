"""Runs work off the window's thread and hands the results back on it.

A task is a plain function that takes a `Progress`. It must not touch a widget.
"""

import threading
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from dermdesk.errors import InputError
from dermdesk.progress import Cancelled, Progress
from ui.widgets import dialogs

OnError = Callable[[InputError], object]

_unfinished: set[Progress] = set()
_unfinished_changed = threading.Condition()
_pool = ThreadPoolExecutor(8, "task")
_in_order = ThreadPoolExecutor(1, "save")


class _Courier(QObject):
    """Carries a call to the window's thread. It outlives every runner, so sending is safe."""

    send = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.send.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], object]) -> None:
        call()


_courier = cache(_Courier)


class TaskRunner(QObject):
    """One line of work for one widget. Only the newest request's results are ever delivered.

    An `InputError` goes to `on_error`, or else to a dialog. Any other error is raised on the
    window's thread, where it reaches the unexpected-error dialog.
    """

    busy_changed = Signal(bool)
    progressed = Signal(float, str)

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self._current: Progress | None = None
        self._send = _courier().send.emit
        # Work for a widget that is gone, as after a lock, stops at its next report.
        self._running = running = weakref.WeakSet[Progress]()
        self.destroyed.connect(lambda: _cancel(running))

    @property
    def busy(self) -> bool:
        return self._current is not None

    def start[Result](
        self,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        on_error: OnError | None = None,
    ) -> None:
        """Cancel the request before this one, and run `work`."""
        self._submit(_pool, self._supersede(), work, on_done, on_error)

    def stream[Result, Part](
        self,
        work: Callable[[Progress, Callable[[Part], None]], Result],
        on_partial: Callable[[Part], object],
        on_done: Callable[[Result], object],
        on_error: OnError | None = None,
    ) -> None:
        """Like `start`, but `work` is also given a function that publishes partial results."""
        progress = self._supersede()

        def publish(part: Part) -> None:
            self._send(partial(self._if_current, progress, on_partial, part))

        self._submit(_pool, progress, lambda p: work(p, publish), on_done, on_error)

    def save[Result](
        self,
        change: Callable[[], Result],
        on_done: Callable[[Result], object] | None = None,
        after_failure: Callable[[], object] | None = None,
    ) -> None:
        """Run a change that must not be lost: never cancelled, in order across the whole window.

        Its failure is always shown, even when the screen has moved on.
        """

        def run() -> None:
            try:
                result = change()
            except Exception as error:
                self._send(partial(self._if_alive, after_failure))
                self._send(partial(self._fail, None, error))
            else:
                self._send(partial(self._if_alive, on_done, result))

        _run_in(_in_order, Progress(), run)

    def cancel(self) -> None:
        """Nothing more of the running request is delivered."""
        if self._current:
            self._current.cancel()
            self._current = None
            self.busy_changed.emit(False)

    def _supersede(self) -> Progress:
        def report(fraction: float, message: str) -> None:
            self._send(partial(self._if_current, progress, self._show_progress, fraction, message))

        previous, progress = self._current, Progress(report)
        self._current = progress
        self._running.add(progress)
        if previous:
            previous.cancel()
        else:
            self.busy_changed.emit(True)
        return progress

    def _show_progress(self, fraction: float, message: str) -> None:
        self.progressed.emit(fraction, message)

    def _submit[Result](
        self,
        pool: ThreadPoolExecutor,
        progress: Progress,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        on_error: OnError | None,
    ) -> None:
        def run() -> None:
            outcome: Callable[[], object]
            try:
                outcome = partial(on_done, work(progress))
            except Cancelled:
                outcome = _nothing
            except Exception as error:
                outcome = partial(self._fail, on_error, error)
            self._send(partial(self._if_current, progress, self._finish, outcome))

        _run_in(pool, progress, run)

    def _if_current(self, progress: Progress, call: Callable[..., object], *values: Any) -> None:
        if self._current is progress and isValid(self):
            call(*values)

    def _if_alive(self, call: Callable[..., object] | None, *values: Any) -> None:
        if call and isValid(self):
            call(*values)

    def _finish(self, outcome: Callable[[], object]) -> None:
        self._current = None
        self.busy_changed.emit(False)
        outcome()

    def _fail(self, on_error: OnError | None, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        if on_error:
            on_error(error)
        else:
            dialogs.show_error(self._owner if isValid(self._owner) else None, str(error))


def _cancel(requests: Iterable[Progress]) -> None:
    for progress in requests:
        progress.cancel()


def _nothing() -> None:
    """The outcome of a task that stopped because it was cancelled."""


def _run_in(pool: ThreadPoolExecutor, progress: Progress, run: Callable[[], None]) -> None:
    def tracked() -> None:
        try:
            run()
        finally:
            with _unfinished_changed:
                _unfinished.discard(progress)
                _unfinished_changed.notify_all()

    with _unfinished_changed:
        _unfinished.add(progress)
    pool.submit(tracked)


def is_idle() -> bool:
    """No task is running, though results may still be on their way to the window."""
    return not _unfinished


def finish_all() -> None:
    """Cancel every request and wait for every save, before the program ends."""
    with _unfinished_changed:
        _cancel(_unfinished)
        _unfinished_changed.wait_for(is_idle)
