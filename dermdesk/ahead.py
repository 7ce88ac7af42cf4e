"""Work through many items on a few threads, in order and with little in memory."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from dermdesk.progress import Progress


def ahead[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress,
    doing: str,
    threads: int = 2,
) -> Generator[tuple[Item, Future[Result]]]:
    """Each item with its result, while the next few are already being worked on."""
    # After each small product, BLAS's own threads would spin on the cores that these need.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        started = deque(pool.submit(work, item) for item in items[:threads])
        for done, item in enumerate(items):
            progress.report(done / len(items), f"{doing} {done + 1:,} of {len(items):,}")
            if done + threads < len(items):
                started.append(pool.submit(work, items[done + threads]))
            yield item, started.popleft()
    progress.report(1)
