import subprocess
import sys
from pathlib import Path

import pytest

import main
from ui import app


def imported_by(code):
    script = f"import contextlib, sys, main\n{code}\nprint(*sys.modules)"
    root = Path(main.__file__).parent
    return subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).split()


def test_the_command_line_never_imports_qt():
    modules = imported_by("with contextlib.suppress(SystemExit): main.main(['--help'])")
    assert "dermdesk.cli.app" in modules
    assert "PySide6" not in modules


def test_the_window_opens_before_any_heavy_library_is_imported():
    heavy = {"numpy", "pandas", "onnxruntime", "reportlab", "pyqtgraph", "cv2", "sqlcipher3"}
    assert heavy.isdisjoint(imported_by("import ui.app"))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {"demo": False, "models": None}),
        (["--demo"], {"demo": True, "models": None}),
        (["--models=m", "--demo"], {"demo": True, "models": Path("m")}),
    ],
)
def test_arguments_that_open_the_window(monkeypatch, arguments, expected):
    monkeypatch.setattr(app, "run", dict)
    assert main.main(arguments) == expected
