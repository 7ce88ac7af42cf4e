"""What a benchmark is, and how it is timed."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class Megabytes(float):
    """A peak of memory, which a case gives in place of its seconds."""


@dataclass(frozen=True)
class Case:
    """A module's `cases(folder)` prepares its inputs in that scratch folder and yields these.

    Each case is timed as it is yielded, so the generator may clean up after it.
    """

    feature: str
    size: str
    # The work to time, or the figure that the module has measured itself.
    run: Callable[[], object] | float
    # The usual way of doing the same job, and its name.
    baseline: Callable[[], object] | None = None
    baseline_name: str = ""
    # A baseline that does only a part of the job, to save minutes, is multiplied by this.
    baseline_scale: float = 1
    target: float | None = None
    repeats: int = 3


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command(*arguments: str | Path) -> Callable[[], object]:
    """`dermdesk ARGUMENTS` from a cold start."""
    line = [sys.executable, ROOT / "main.py", *arguments]
    return lambda: subprocess.run(line, check=True, capture_output=True)
