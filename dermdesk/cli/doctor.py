"""`dermdesk doctor`: is this installation sound, and what does it run on?"""

import argparse
import os
import platform

from dermdesk import __version__
from dermdesk.cli.console import add_models_option, load_analyzer

_LIBRARIES = (
    "onnxruntime-gpu", "onnxruntime", "PySide6-Essentials", "numpy", "pandas", "scikit-learn",
    "pillow", "pillow-heif", "pydicom", "reportlab", "sqlcipher3", "cryptography",
)  # fmt: skip


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    summary = "show versions and the device in use, and test the model"
    parser = subparsers.add_parser("doctor", help=summary, description=f"{summary.capitalize()}.")
    add_models_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from contextlib import suppress
    from importlib.metadata import PackageNotFoundError, version

    _show("DermDesk", __version__)
    _show("Python", platform.python_version())
    _show("System", f"{platform.platform()}, {os.cpu_count()} cores")
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            _show(library, version(library))

    analyzer = load_analyzer(args)
    model = analyzer.model
    _show("Model", f"{model.name} {model.version}" + (", a trial model" if model.trial else ""))
    _show("Model checksum", model.sha256)
    _show("Device", analyzer.device)
    if analyzer.device_note:
        _show("Why not the GPU", analyzer.device_note)
    _show("Self-test", analyzer.self_test())


def _show(name: str, value: str) -> None:
    print(f"{name + ':':<21}{value}", flush=True)
