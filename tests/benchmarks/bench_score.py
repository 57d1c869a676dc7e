"""`regscope score --format json`, as a whole process, against a notebook that computes the metrics alone.

python tests/benchmarks/bench_score.py [ROWS]...
"""

import compileall
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 3

# An id, a positive actual and three models. It is written by another process, so that this one stays small.
WRITE = """
import sys
import numpy as np, pyarrow as pa, pyarrow.csv
rows, random = int(sys.argv[2]), np.random.default_rng(0)
actual = random.lognormal(5, 0.5, rows)
noise = {"linear": 0.12, "forest": 0.10, "boosted": 0.11}
columns = {"actual": actual, **{name: actual * random.lognormal(0, size, rows) for name, size in noise.items()}}
table = pa.table({"id": np.arange(rows), **{name: values.round(4) for name, values in columns.items()}})
pyarrow.csv.write_csv(table, sys.argv[1], pyarrow.csv.WriteOptions(quoting_style="none"))
"""
NOTEBOOK = """
import sys
import pandas as pd
from sklearn import metrics
frame = pd.read_csv(sys.argv[1])
for factor in (1, 3, 1 / 3):
    actual = frame["actual"].to_numpy().copy()
    actual[::15] *= factor
    for model in ("linear", "forest", "boosted"):
        for name in ("mean_absolute_error", "mean_squared_error", "root_mean_squared_error", "median_absolute_error",
                     "root_mean_squared_log_error", "r2_score"):
            print(getattr(metrics, name)(actual, frame[model].to_numpy()))
"""


def measure(*arguments):
    """Seconds and peak memory in MB of one Python process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"A measured process ended with status {process.returncode}.")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    for package in ("regscope", "numpy", "pandas", "pyarrow", "scipy", "sklearn"):
        compileall.compile_dir(Path(importlib.util.find_spec(package).origin).parent, quiet=2)
    print(f"RegScope against the notebook, best of {REPEATS} turns each")
    print(f"{'rows':>12} {'time':>6} {'memory':>7} {'seconds':>16} {'peak MB':>14} {'growth':>7}")
    previous = None
    for rows in [int(argument) for argument in sys.argv[1:]] or [1_000_000, 10_000_000]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "predictions.csv")
            measure("-c", WRITE, path, rows)
            sides = [("-m", "regscope", "score", path, "--factor", 3, "--format", "json"), ("-c", NOTEBOOK, path)]
            turns = [[measure(*side) for side in sides] for _ in range(REPEATS)]
        (seconds, memory), (their_seconds, their_memory) = (
            map(min, zip(*side, strict=True)) for side in zip(*turns, strict=True)
        )
        growth = f"{seconds / previous:.1f}" if previous else ""
        print(
            f"{rows:>12,} {seconds / their_seconds:>6.2f} {memory / their_memory:>7.2f} "
            f"{seconds:>7.2f} /{their_seconds:>7.2f} {memory:>6.0f} /{their_memory:>6.0f} {growth:>7}"
        )
        previous = seconds


if __name__ == "__main__":
    main()
