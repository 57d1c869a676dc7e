"""Long passes over the rows: cancellable between blocks, and run side by side for several models.

Threads pay because numpy releases the interpreter's lock.
"""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from regscope.base.arrays import BLOCK_ROWS, blocks
from regscope.base.progress import checkpoint

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# With fewer, threads spend what they gain on handing over the interpreter's lock, however many the models.
ROWS_WORTH_THREADS = 500_000
# Each thread holds temporary arrays, so more threads cost memory.
MOST_THREADS = 3
POOL = "regscope-model"

# It lasts, because starting a thread takes as long as half a pass over a million rows.
_helper = ThreadPoolExecutor(1, POOL)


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


def abandon_on_cancel(work: Callable[[], Outcome]) -> Outcome:
    """Run one long library call that cannot be interrupted. On a cancel it is left to finish in the background."""
    pool = ThreadPoolExecutor(1)
    try:
        call = pool.submit(copy_context().run, work)
        while not wait([call], 0.05).done:
            checkpoint()
        return call.result()
    finally:
        pool.shutdown(wait=False)


def each(work: Callable[[Item], Outcome], items: Mapping[str, Item], rows: int) -> dict[str, Outcome]:
    """`work` applied to every item, under the same names."""

    def unless_cancelled(item: Item) -> Outcome:
        checkpoint()
        return work(item)

    if rows < ROWS_WORTH_THREADS or len(items) < 2 or os.cpu_count() == 1:
        return {name: unless_cancelled(item) for name, item in items.items()}
    # A thread more than the cores evens out a few items. With many, it only fights for the interpreter's lock.
    threads = MOST_THREADS if len(items) <= MOST_THREADS else min(MOST_THREADS, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads, POOL) as pool:
        calls = {name: pool.submit(copy_context().run, unless_cancelled, item) for name, item in items.items()}
        return {name: call.result() for name, call in calls.items()}
