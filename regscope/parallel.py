"""Long passes over the rows: cancellable between blocks, and run side by side for several models.

Threads pay because numpy releases the interpreter's lock.
"""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from regscope.arrays import BLOCK_ROWS, blocks
from regscope.progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

ROWS_WORTH_THREADS = 200_000
# Each thread holds temporary arrays, so more threads cost memory.
MOST_THREADS = 3
POOL = "regscope-model"

# It lasts, because starting a thread takes as long as half a pass over a million rows.
_helper = ThreadPoolExecutor(1, POOL)

# Held beside the job rather than passed down, because passes start from formulas and lazy attributes.
_job: ContextVar[Progress | None] = ContextVar("job", default=None)


@contextmanager
def cancellable(progress: Progress) -> Iterator[None]:
    """Within this, cancelling `progress` stops the thread at its next `checkpoint` or block of `spans`."""
    token = _job.set(progress)
    try:
        yield
    finally:
        _job.reset(token)


def checkpoint() -> None:
    if (progress := _job.get()) is not None:
        progress.check()


def spans(count: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    """Consecutive slices that cover `count` rows, with a checkpoint before each."""
    for span in blocks(count, size):
        checkpoint()
        yield span


def for_spans(work: Callable[[slice], Outcome], count: int, size: int = BLOCK_ROWS) -> list[Outcome]:
    """What `work` gives for each of `spans`. Two threads share them, unless `each` keeps the cores busy already."""
    waiting, found = iter(list(blocks(count, size))), {}

    def take_turns() -> None:
        for span in waiting:
            checkpoint()
            found[span.start] = work(span)

    if count < ROWS_WORTH_THREADS or threading.current_thread().name.startswith(POOL):
        take_turns()
    else:
        share = _helper.submit(copy_context().run, take_turns)
        take_turns()
        if not share.cancel():  # it never started if the helper was busy with another job's pass
            share.result()
    return [found[start] for start in sorted(found)]


def patiently(work: Callable[[], Outcome], progress: Progress | None = None) -> Outcome:
    """Run one long library call that cannot be interrupted. On a cancel it is left to finish unheard."""
    check = checkpoint if progress is None else progress.check
    pool = ThreadPoolExecutor(1)
    try:
        job = pool.submit(work)
        while not wait([job], 0.05).done:
            check()
        return job.result()
    finally:
        pool.shutdown(wait=False)


def each(
    work: Callable[[Item], Outcome], items: Mapping[str, Item], rows: int, progress: Progress
) -> dict[str, Outcome]:
    """`work` applied to every item, under the same names."""

    def unless_cancelled(item: Item) -> Outcome:
        progress.check()
        with cancellable(progress):
            return work(item)

    if rows < ROWS_WORTH_THREADS or len(items) < 2 or os.cpu_count() == 1:
        return {name: unless_cancelled(item) for name, item in items.items()}
    with ThreadPoolExecutor(MOST_THREADS, POOL) as pool:
        return dict(zip(items, pool.map(unless_cancelled, items.values()), strict=True))
