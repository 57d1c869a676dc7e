"""RegScope as a process of its own, which may set what a library must leave alone."""

import gc
import os
import sys

from regscope.cli.commands import main

OBJECTS_BETWEEN_COLLECTIONS = 100_000


def program() -> int:
    # OpenBLAS's idle threads spin for 2**28 cycles after loading and after each call, on a core that has work to do.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    if sys.platform == "linux":  # with an allocator of its own, Arrow holds on to memory that numpy could use
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.argv[1:2] in (["score"], ["report"], ["columns"]):  # the window collects garbage by itself
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()  # spares the exit a search for garbage, which takes a tenth of a usual review's time
    return status
