"""DermDesk's entry point: the window, or else the command line."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

WINDOW_OPTIONS = ("--demo", "--models")


def main(argv: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        import multiprocessing

        # The study's worker processes start this same program.
        multiprocessing.freeze_support()
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments and arguments[0].partition("=")[0] not in WINDOW_OPTIONS:
        from dermdesk.cli.app import main as run_command

        return run_command(arguments)
    return _open_window(arguments)


def _open_window(arguments: list[str]) -> int:
    import argparse

    import dermdesk  # noqa: F401  (switches telemetry off before ONNX Runtime is imported)

    parser = argparse.ArgumentParser(prog="dermdesk", description="Open the DermDesk window.")
    parser.add_argument("--demo", action="store_true", help="open a throw-away example workspace")
    parser.add_argument("--models", type=Path, metavar="DIR", help="use this model bundle alone")
    options = parser.parse_args(arguments)

    if os.name == "nt":
        # Its DLLs fail to load once Qt's copy of the C++ runtime is in the process.
        import onnxruntime  # noqa: F401

    from ui.app import run

    return run(demo=options.demo, models=options.models)


if __name__ == "__main__":
    sys.exit(main())
