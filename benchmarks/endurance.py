"""Peak memory over a long batch, and over a long day in the window. It needs Linux."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.lesion_files import SIZES, write_pair
from benchmarks.timing import ROOT, Case, Megabytes
from dermdesk.tables.safe_csv import csv_file

_CASES = 200


def cases(folder: Path) -> Iterator[Case]:
    photos = write_pair(folder, SIZES["12 MP"])
    _, peak = _measure("-m", "benchmarks.clinic_day", _CASES, folder / "day", *photos)
    yield Case("Window: peak memory", f"{_CASES} cases of two 12 MP JPEGs", peak, target=900)

    names, table = [path.name for path in write_pair(folder, SIZES["768×512"])], folder / "list.csv"
    for count in 50, 5_000:
        table.write_bytes(csv_file(["dermoscopic", "clinical"], [names] * count))
        seconds, peak = _measure("main.py", "batch", table, "--out", folder / "results.csv")
        yield Case("`batch`: peak memory", f"{count:,} pairs of 768×512", peak)
    yield Case("`batch`, cold start", f"{count:,} pairs of 768×512", seconds, target=count / 4)


def _measure(*arguments: object) -> tuple[float, Megabytes]:
    line, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    process = subprocess.Popen(line, cwd=ROOT, stderr=subprocess.DEVNULL)
    peak = 0
    # The system's own account of a child's peak starts from this process's size.
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text().split()
        peak = int(status[status.index("VmHWM:") + 1]) if "VmHWM:" in status else peak
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    return time.perf_counter() - start, Megabytes(peak * 1024 / 1e6)
