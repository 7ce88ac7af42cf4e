"""`python -m benchmarks [NAME...]` prints a Markdown table of timings."""

import argparse
import os
import pkgutil
import platform
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Case, Megabytes, median_seconds
from dermdesk import __version__

COLUMNS = ("Feature", "Size", "Result", "Target", "Baseline", "Its time", "Speed-up")
_SUPPORT = ("__main__", "clinic_day", "large_clinic", "timing")
# These take half an hour, and run only when they are named.
_SLOW = ("endurance",)


def _seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.1f} s"


def _row(case: Case) -> list[str]:
    took = case.run if isinstance(case.run, float) else median_seconds(case.run, case.repeats)
    target, written = "", "{:,.0f} MB".format if isinstance(took, Megabytes) else _seconds
    if case.target:
        target = written(case.target) + (" (missed)" if took > case.target else "")
    cells = [case.feature, case.size, written(took), target]
    if not case.baseline:
        return [*cells, "", "", ""]
    usual = median_seconds(case.baseline, case.repeats) * case.baseline_scale
    scaled = "" if case.baseline_scale == 1 else f" (1/{case.baseline_scale:.3g} run, scaled)"
    return [*cells, case.baseline_name, _seconds(usual) + scaled, f"{usual / took:.1f}×"]


def main() -> None:
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name for module in found if module.name not in _SUPPORT]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or [name for name in known if name not in _SLOW]
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark is called {', '.join(unknown)}")

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"DermDesk {__version__}, Python {platform.python_version()}, {machine}\n")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            for case in import_module(f"benchmarks.{name}").cases(Path(folder)):
                print(f"| {' | '.join(_row(case))} |", flush=True)


main()
