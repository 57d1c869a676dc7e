"""The core in memory: the metrics, an interval, a live edit, and how long a cancel or the window would wait.

python tests/benchmarks/bench_metrics.py [metrics | interval | edits | pauses | cliffs]...
"""

import sys
import tempfile
import threading
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics as sk

from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.analysis.outliers.settings import WhatIf
from regscope.analysis.uncertainty.grouping import groupings
from regscope.analysis.uncertainty.intervals import estimate
from regscope.base.cache import Cache
from regscope.base.progress import Job
from regscope.chapters.contents import ANSWER_STAGES, PAGE_STAGES
from regscope.metrics.registry import METRICS
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.scoring import score
from regscope.project.overrides import build_spec
from regscope.study.run import run
from regscope.study.spec import Exclusion

THEIRS = {
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "medae": sk.median_absolute_error,
    "rmsle": sk.root_mean_squared_log_error,
    "r2": sk.r2_score,
}


def table(rows):
    random = np.random.default_rng(0)
    actual = random.lognormal(5, 0.5, rows)
    noise = {"linear": 0.12, "forest": 0.10, "boosted": 0.11}
    models = {name: actual * random.lognormal(0, size, rows) for name, size in noise.items()}
    return pd.DataFrame({"id": np.arange(rows), "actual": actual, **models}).round(4)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(label, ours, theirs, turns):
    mine, other = map(min, zip(*((seconds(ours), seconds(theirs)) for _ in range(turns)), strict=True))
    print(f"{label}: {other / mine:.1f} times faster ({mine:.4f} s against {other:.3f} s)")


def fresh_sample(frame):
    """A sample keeps what it has computed, so each turn needs a new one."""
    actuals = Actuals("actual", frame["actual"].to_numpy(), frame["id"].to_numpy())
    return Sample(actuals, "forest", frame["forest"].to_numpy())


def metrics():
    for rows in (1_000_000, 10_000_000):
        frame = table(rows)
        pair = frame["actual"].to_numpy(), frame["forest"].to_numpy()
        race(
            f"Six metrics at {rows:,} rows, against scikit-learn",
            lambda frame=frame: score(fresh_sample(frame), [METRICS[key] for key in THEIRS]),
            lambda pair=pair: [function(*pair) for function in THEIRS.values()],
            turns=5,
        )


def interval():
    frame, mae = table(100_000), [METRICS["mae"]]

    def ours():
        sample = fresh_sample(frame)
        estimate(sample, score(sample, mae), mae, groupings(sample.actuals, False))

    def theirs():
        # The default method would add a jackknife over all rows, and take far longer still.
        stats.bootstrap(
            [fresh_sample(frame).absolute_errors()], np.mean, n_resamples=1000, batch=50, method="percentile"
        )

    race("Interval of MAE at 100,000 rows, against scipy's bootstrap", ours, theirs, turns=3)


def edits():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions.csv")
        table(1_000_000).to_csv(path, index=False)
        spec = build_spec(path, {})
        changes = {
            "Excluding a row": (ANSWER_STAGES, {"exclusions": (Exclusion((777,)),)}),
            "Moving the shift": ([SCENARIOS], {"what_if": WhatIf(deviations=3)}),
            "Moving the factor": ([SCENARIOS], {"what_if": WhatIf(factor=4)}),
            "Moving the share": ([SCENARIOS], {"what_if": WhatIf(every=5)}),
        }
        for label, (stage, change) in changes.items():
            first, again = map(min, zip(*(_edit(spec, replace(spec, **change), stage) for _ in range(5)), strict=True))
            print(f"{label} at a million rows: {again / first:.2f} of the first run ({again:.3f} s of {first:.3f} s)")


def _edit(spec, changed, stage):
    """The first run reads the file and reaches the headline as well as the stage in view."""
    cache = Cache()
    first = seconds(lambda: run(spec, stages=[*ANSWER_STAGES, *stage], cache=cache))
    return first, seconds(lambda: run(changed, stages=stage, cache=cache))


def cliffs():
    """Each ratio of one row more should be near 1, and each of ten times the rows at most 12."""

    def cost(frame, **options):
        spec = build_spec(frame, {"actual": "actual", **options})
        return min(seconds(lambda: run(spec, PAGE_STAGES)) for _ in range(3))

    def report(label, frame, pairs, **options):
        for fewer, more in pairs:
            ratio = cost(frame[:more], **options) / cost(frame[:fewer], **options)
            print(f"{label}, {more:,} rows against {fewer:,}: {ratio:.2f}")

    frame, models = table(1_000_000), ["linear", "forest", "boosted"]
    pairs = [
        *((rows, rows + 1) for rows in (200, 1_000, 5_000, 20_000, 40_000, 100_000, 499_999)),
        (100_000, 1_000_000),
    ]
    for key in ("spearman", "d2_absolute_error", "d2_tweedie", "medae"):
        report(key, frame, pairs, predicted=models, metric=key, factor=3)
    frame["shop"], frame["day"] = frame["id"] % 50, frame["id"] // 50
    report("rmsse", frame, pairs, predicted=models, metric="rmsse", order="day", series="shop", factor=3)
    frame = frame[:40_000].assign(shop=lambda rows: "shop " + (rows["id"] % 2_000).astype(str))
    ratio = cost(frame, predicted=models, by="shop", metric="spearman") / cost(frame, predicted=models, by="shop")
    print(f"Spearman against RMSE over 2,000 segments: {ratio:.2f}")
    random = np.random.default_rng(0)
    for width, degree in ((200, 1), (5, 15)):
        frame = pd.DataFrame(random.normal(size=(100_001, width))).add_prefix("x")
        options = {"predicted": [], "feature": list(frame), "degree": degree}
        frame["actual"] = frame.sum(axis=1) + random.normal(size=len(frame))
        report(f"A fit of {width} features to degree {degree}", frame, [(100_000, 100_001)], **options)


class Stopwatch(Job):
    def __init__(self):
        super().__init__()
        self.checks = []

    def check(self):
        self.checks.append(time.perf_counter())


def pauses():
    frame = table(10_000_000)
    random = np.random.default_rng(1)
    frame["size"], frame["shop"] = random.uniform(0, 2, len(frame)), random.integers(0, 50_000, len(frame))
    models = {"actual": "actual", "predicted": ["linear", "forest", "boosted"], "factor": 3}
    for label, options in {
        "defaults": models,
        "weights, clusters and segments": models | {"weight": "size", "cluster": "shop", "by": "size"},
        "MedAE as the main metric": models | {"metric": "medae"},
        "a fit": {"actual": "actual", "predicted": [], "feature": "forest"},
    }.items():
        gap, stall = _longest_pauses(build_spec(frame, options))
        print(f"Ten million rows, {label}: {gap:.2f} s between checks, another thread held up for {stall:.2f} s")


def _longest_pauses(spec):
    watch, ticks = Stopwatch(), []
    worker = threading.Thread(target=watch.running()(run), args=(spec, PAGE_STAGES))
    worker.start()
    while worker.is_alive():
        ticks.append(time.perf_counter())
        time.sleep(0.005)
    return (max(later - earlier for earlier, later in pairwise(sorted(times))) for times in (watch.checks, ticks))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (metrics, interval, edits, pauses, cliffs)}
    for name in sys.argv[1:] or parts:
        parts[name]()
