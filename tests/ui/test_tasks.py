import threading

import pytest
from PySide6.QtWidgets import QMessageBox, QWidget

from dermdesk.errors import InputError
from ui import tasks
from ui.tasks import TaskRunner


@pytest.fixture
def runner(qtbot):
    owner = QWidget()
    qtbot.addWidget(owner)
    yield TaskRunner(owner)
    tasks.finish_all()


def test_a_late_result_never_lands_on_the_next_request(qtbot, runner):
    release, seen = threading.Event(), []
    runner.start(lambda _: release.wait() and "first patient", seen.append)
    runner.start(lambda _: "second patient", seen.append)
    release.set()
    tasks.finish_all()
    qtbot.waitUntil(lambda: not runner.busy)
    qtbot.wait(1)
    assert seen == ["second patient"]


def test_partial_results_arrive_in_order_on_the_windows_thread(qtbot, runner):
    seen = []

    def work(progress, publish):
        publish(1)
        publish(2)
        return 3

    def note(value):
        seen.append((value, threading.current_thread() is threading.main_thread()))

    runner.stream(work, note, note)
    qtbot.waitUntil(lambda: not runner.busy)
    assert seen == [(1, True), (2, True), (3, True)]


def test_cancelling_stops_the_work_and_delivers_nothing(qtbot, runner):
    seen = []

    def endless(progress):
        while True:
            progress.report(0)
            threading.Event().wait(0.001)

    runner.start(endless, seen.append)
    runner.cancel()
    qtbot.waitUntil(tasks.is_idle)
    assert (seen, runner.busy) == ([], False)


def test_saves_run_in_order_and_cannot_be_cancelled(runner):
    saved = []
    for number in range(20):
        runner.save(lambda number=number: saved.append(number))
        runner.cancel()
    tasks.finish_all()
    assert saved == list(range(20))


def test_bad_input_is_one_plain_dialog(qtbot, runner):
    def refuse(_):
        raise InputError("<b>a.jpg</b> is empty.")

    runner.start(refuse, print)
    qtbot.waitUntil(lambda: not runner.busy)
    (box,) = runner.parent().findChildren(QMessageBox)
    assert (box.text(), box.textFormat().name) == ("<b>a.jpg</b> is empty.", "PlainText")


def test_any_other_error_is_raised_on_the_windows_thread(qtbot, runner):
    with qtbot.captureExceptions() as raised:
        runner.start(lambda _: 1 / 0, print)
        qtbot.waitUntil(lambda: bool(raised))
    assert raised[0][0] is ZeroDivisionError
