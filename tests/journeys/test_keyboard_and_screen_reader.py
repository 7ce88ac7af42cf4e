from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QMenuBar, QTabBar, QToolButton, QWidget


def screens(doctor):
    """Shows each page and tab of the example in turn."""
    doctor.press("Try the example")
    yield
    doctor.menu("View", "Patients")
    yield
    doctor.choose_patient(doctor.desk.session.workspace.patients.search()[0].patient.code)
    for page in "Patients", "Registry", "Models":
        doctor.menu("View", page)
        tabs = doctor.visible(QTabBar)[0]
        for index in range(tabs.count()):
            tabs.setCurrentIndex(index)
            doctor.wait()
            yield


def entries(menu):
    for entry in menu.actions():
        yield from entries(entry.menu()) if entry.menu() else [entry]


def is_named(widget):
    """A field or tab bar inside a named control goes by that control's name."""
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return bool(text or widget.accessibleName() or widget.parent().accessibleName())


def test_every_control_has_a_name_and_every_shortcut_one_meaning(doctor):
    for _ in screens(doctor):
        reached = [w for w in doctor.visible(QWidget) if w.focusPolicy() & Qt.FocusPolicy.TabFocus]
        assert [widget for widget in reached if not is_named(widget)] == []

        in_menus = list(entries(doctor.window.findChild(QMenuBar)))
        keys = Counter(key.toString() for entry in set(in_menus) for key in entry.shortcuts())
        assert keys.most_common(1)[0][1] == 1, keys
        tools = [button.defaultAction() for button in doctor.visible(QToolButton) if button.text()]
        assert [entry.text() for entry in tools if entry and entry not in in_menus] == []
