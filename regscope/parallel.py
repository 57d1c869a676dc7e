"""Running models side by side, which pays because numpy releases the interpreter's lock."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from regscope.progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

ROWS_WORTH_THREADS = 200_000
# Each thread holds temporary arrays, so more threads cost memory.
MOST_THREADS = 3


def each(
    work: Callable[[Item], Outcome], items: Mapping[str, Item], rows: int, progress: Progress
) -> dict[str, Outcome]:
    """`work` applied to every item, under the same names."""

    def unless_cancelled(item: Item) -> Outcome:
        progress.check()
        return work(item)

    if rows < ROWS_WORTH_THREADS or len(items) < 2 or os.cpu_count() == 1:
        return {name: unless_cancelled(item) for name, item in items.items()}
    with ThreadPoolExecutor(MOST_THREADS) as pool:
        return dict(zip(items, pool.map(unless_cancelled, items.values()), strict=True))
