"""How often the intervals cover the truth, and how often a verdict is clear, in seeded simulation.

python tests/benchmarks/simulation.py [RUNS]
"""

import math
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import signal, stats

from regscope.analysis.breakdown.stages import SEGMENTS
from regscope.analysis.uncertainty.comparison import COMPARISON
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.gaps import Contender, Duel
from regscope.analysis.uncertainty.grouping import groupings
from regscope.analysis.uncertainty.intervals import ESTIMATES, estimate
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.base.cache import Cache
from regscope.metrics.registry import METRICS
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.scoring import score
from regscope.project.overrides import build_spec
from regscope.study.run import run

KEYS = ("mae", "rmse", "medae", "r2")
MEASURED = [METRICS[key] for key in KEYS]
SPREAD = 3  # the standard deviation of the part of the actuals that models capture


def independent(random, rows, freedom=None):
    return random.normal(size=(2, rows)) if freedom is None else random.standard_t(freedom, (2, rows))


def correlated(random, rows):
    return math.sqrt(0.9) * random.normal(size=rows) + math.sqrt(0.1) * independent(random, rows)


def serial(random, rows, series=2, persistence=0.8):
    warm_up = 50
    shocks = random.normal(size=(series, rows + warm_up)) * math.sqrt(1 - persistence**2)
    return signal.lfilter([1], [1, -persistence], shocks)[:, warm_up:]


def spiky(random, rows):
    """On average two rows of each model miss by a hundred times the usual amount."""
    return independent(random, rows) * np.where(random.random((2, rows)) < 2 / rows, 100, 1)


def larger(random, rows, by):
    return independent(random, rows) * [[1], [by]]


def panel(random, rows, series, by_date=False, unevenness=0):
    """Each model has a bias of its own on each series, and AR(1) errors around it. The roles are left to be guessed."""
    length = rows // series
    errors = serial(random, length, 2 * series, 0.5) + random.normal(size=(2 * series, 1))
    errors *= np.tile(random.lognormal(0, unevenness, (series, 1)), (2, 1))
    actual = 50 + SPREAD * random.normal(size=series * length)
    frame = pd.DataFrame({"store_id": np.repeat(np.arange(series), length), "actual": actual})
    frame["pred_a"], frame["pred_b"] = actual - errors.reshape(2, -1)
    if by_date:
        frame["date"] = np.tile(pd.date_range("2020-01-01", periods=length), series)
        frame = frame.sort_values("date", kind="stable", ignore_index=True)
    return frame


def frame_of(actual, errors, **columns):
    return pd.DataFrame({**columns, "actual": actual, "pred_a": actual - errors[0], "pred_b": actual - errors[1]})


def subjects(random, rows, bias=1.0, columns=("who",)):
    """Each model has a bias of its own on each of 12 subjects, in no order. Several columns are crossed."""
    codes = {name: random.permutation(rows) % 12 for name in columns}
    errors = independent(random, rows) + sum(bias * random.normal(size=(2, 12))[:, own] for own in codes.values())
    labels = {name: [f"s{code}" for code in own] for name, own in codes.items()}
    return frame_of(50 + SPREAD * random.normal(size=rows), errors, **labels)


def repeats(random, rows, column=".row"):
    """Ten repeats of cross-validation, in each of which a row gets much the same error."""
    things = rows // 10
    actual = np.tile(50 + SPREAD * random.normal(size=things), 10)
    errors = np.tile(independent(random, things), 10) + 0.3 * independent(random, rows)
    labels = {"id": [f"Repeat{row // things}" for row in range(rows)], column: np.arange(rows) % things}
    return frame_of(actual, errors, **(labels if column else {})).sample(frac=1, random_state=random)


def labelled(random, rows):
    """One model is worse, beside a label that has no bearing on the errors."""
    labels = [f"s{code}" for code in random.integers(12, size=rows)]
    return frame_of(50 + SPREAD * random.normal(size=rows), larger(random, rows, 1.1), colour=labels)


SORTS = {
    "actual": lambda frame: frame.actual,
    "prediction": lambda frame: -frame.pred_b,
    "error": lambda frame: frame.actual - frame.pred_a,
    "absolute error": lambda frame: -(frame.actual - frame.pred_a).abs(),
    "percentage error": lambda frame: (1 - frame.pred_a / frame.actual).abs(),
}


def widening(runs, rows, by):
    """The largest ratio of an interval's width in a sorted file, written with two decimals, to that when shuffled."""
    random, ratios = np.random.default_rng(3), []
    for _ in range(runs):
        errors = independent(random, rows)
        frame = frame_of(50 + SPREAD * random.normal(size=rows) + errors[0], errors)
        widths = []
        for arranged in (frame.iloc[np.argsort(SORTS[by](frame))], frame):
            found = run(build_spec(arranged.round(2).reset_index(drop=True), {}), [ESTIMATES])[ESTIMATES]
            widths.append([np.ptp(found.interval("pred_a", metric)) for metric in MEASURED])
        ratios.append(np.divide(*widths))
    return dict(zip(KEYS, np.max(ratios, axis=0).tolist(), strict=True))


def estimates(actuals, predicted, groups):
    sample = Sample(actuals, "", predicted)
    return estimate(sample, score(sample, MEASURED), MEASURED, groups)


def coverage(runs, rows, freedom=None):
    """The share of runs in which each metric's interval holds its true value."""
    errors = stats.norm() if freedom is None else stats.t(freedom)
    variance = errors.var()
    truth = [errors.expect(abs), math.sqrt(variance), errors.ppf(0.75), 1 - variance / (SPREAD**2 + variance)]
    random, hits = np.random.default_rng(1), []
    for _ in range(runs):
        predicted = 50 + SPREAD * random.normal(size=rows)
        actuals = Actuals("y", predicted + independent(random, rows, freedom)[0], np.arange(rows))
        found = estimates(actuals, predicted, groupings(actuals, False))
        hits.append([found[k].interval[0] <= true <= found[k].interval[1] for k, true in zip(KEYS, truth, strict=True)])
    return dict(zip(KEYS, np.mean(hits, axis=0).tolist(), strict=True))


def clear_share(runs, rows, draw):
    """The share of runs in which the leader's paired interval excludes zero, with each metric as the main one."""
    random, verdicts = np.random.default_rng(2), []
    for _ in range(runs):
        drawn = draw(random, rows)
        if isinstance(drawn, pd.DataFrame):
            cohort = run(build_spec(drawn, {}), stages=()).cohort
            actuals, predictions = cohort.actuals, [model.predicted for model in cohort.models.values()]
            places = unsorted_places(cohort, False)
        else:
            actuals = Actuals("y", 50 + SPREAD * random.normal(size=rows), np.arange(rows))
            predictions = actuals.values - drawn
            places = None
        groups = groupings(actuals, False, places)
        samples = [Sample(actuals, "", predicted) for predicted in predictions]
        both = [(sample, score(sample, MEASURED), estimates(actuals, sample.predicted, groups)) for sample in samples]
        verdicts.append([_is_clear(metric, both) for metric in MEASURED])
    return dict(zip(KEYS, np.mean(verdicts, axis=0).tolist(), strict=True))


def _is_clear(metric, both):
    pair = [Contender(sample, scores, found[metric.key]) for sample, scores, found in both]
    return Duel(metric, *sorted(pair, key=lambda own: metric.badness(own.estimate.value))).is_lead()


def models(random, rows, sizes, freedom=None, persistence=0):
    """One model for each size of error."""
    shape = (len(sizes), rows)
    errors = serial(random, rows, len(sizes), persistence) if freedom is None else random.standard_t(freedom, shape)
    return errors * np.reshape(sizes, (-1, 1))


def finding_share(runs, rows, draw, stage, holds, keys=KEYS[:2], **options):
    """The share of runs in which `holds` is true of a stage's value. The column `part` has 20 labels, at random."""
    random, found = np.random.default_rng(4), []
    for _ in range(runs):
        actual = 50 + SPREAD * random.normal(size=rows)
        predictions = {f"pred_{at}": actual - errors for at, errors in enumerate(draw(random, rows))}
        frame = pd.DataFrame({"actual": actual, **predictions, "part": random.permutation(rows) % 20})
        spec, cache = build_spec(frame, {"cluster": "none", "predicted": list(predictions), **options}), Cache()
        found.append([holds(run(replace(spec, metric=key), [stage], cache)[stage]) for key in keys])
    return dict(zip(keys, np.mean(found, axis=0).tolist(), strict=True))


def some_behind(compared):
    return len(compared.level_with_leader) < len(compared.gaps)


def is_clear(compared):
    return compared.verdict == "clear"


def some_differ(versus):
    return any(gap.is_lead or gap.is_deficit for gap in versus.gaps.values())


def some_win(found):
    return bool(found.contrasts.winners or found.contrasts.upsets)


def some_worst(found):
    return "pred_0" in found.contrasts.pairs


def equal(count, **kind):
    return partial(models, sizes=[1] * count, **kind)


BY_PART = {"by": "part"}
AMONG_MANY = [
    ("20 equal models: one is clearly behind", 22, equal(20), COMPARISON, some_behind, {}),
    ("20 equal models: one is clearly behind", 500, equal(20), COMPARISON, some_behind, {}),
    ("The same with t(3) errors", 200, equal(20, freedom=3), COMPARISON, some_behind, {}),
    ("The same with AR(1) 0.8 errors", 22, equal(20, persistence=0.8), COMPARISON, some_behind, {}),
    ("The same with AR(1) 0.8 errors", 200, equal(20, persistence=0.8), COMPARISON, some_behind, {}),
    (
        "Errors 10% larger, beside ten hopeless models: clear",
        2000,
        partial(models, sizes=[1, 1.1, *[3] * 10]),
        COMPARISON,
        is_clear,
        {},
    ),
    ("10 equal models: one differs from the incumbent", 200, equal(10), VERSUS, some_differ, {"versus": "pred_0"}),
    ("3 equal models, 20 segments: one wins somewhere", 1000, equal(3), SEGMENTS, some_win, BY_PART),
    ("20 equal segments: one is called worse", 1000, equal(1), SEGMENTS, some_worst, BY_PART),
    ("The same with t(3) errors", 1000, equal(1, freedom=3), SEGMENTS, some_worst, BY_PART),
]

SITUATIONS = [
    ("Equal models, independent rows", independent, (20, 22, 50, 200, 2000)),
    ("Equal models, errors correlated 0.9", correlated, (22, 200)),
    ("Equal models, t(3) errors", partial(independent, freedom=3), (22, 200)),
    ("Equal models, a few huge misses", spiky, (200,)),
    ("Equal models, AR(1) 0.8 errors", serial, (22, 50, 200, 2000)),
    ("Equal models, panel of 10 series", partial(panel, series=10), (200, 2000)),
    ("Equal models, panel of 10 series of very unequal scale", partial(panel, series=10, unevenness=1), (500,)),
    ("Equal models, panel of 4 series", partial(panel, series=4), (400,)),
    ("Equal models, panel of 100 series sorted by date", partial(panel, series=100, by_date=True), (500,)),
    ("Equal models, 12 subjects", subjects, (600,)),
    ("Equal models, 12 subjects with slight biases", partial(subjects, bias=0.3), (600,)),
    ("Equal models, two crossed sets of 12 subjects", partial(subjects, columns=("who", "where")), (600,)),
    ("Equal models, 100 rows in 10 repeats", repeats, (1000,)),
    ("Equal models, 100 rows in 10 repeats, with no id", partial(repeats, column=""), (1000,)),
    ("One model's errors 10% larger, beside an irrelevant label", labelled, (2000,)),
    ("One model's errors 10% larger", partial(larger, by=1.1), (2000,)),
    ("One model's errors 3 times as large", partial(larger, by=3), (22,)),
]


def main():
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000

    def table(title, metrics=MEASURED):
        labels = " | ".join(metric.label for metric in metrics)
        print(f"\n| {title} | Rows | {labels} |\n|{'---|' * (len(metrics) + 2)}")

    def line(label, rows, shares):
        print(f"| {label} | {rows:,} | {' | '.join(f'{share:.1%}' for share in shares.values())} |", flush=True)

    table("Interval covers the truth")
    for label, freedom in (("Normal errors", None), ("t(5) errors", 5)):
        for rows in (22, 200, 1000):
            line(label, rows, coverage(runs, rows, freedom))
    table("Verdict is clear")
    for label, draw, sizes in SITUATIONS:
        for rows in sizes:
            line(label, rows, clear_share(runs, rows, draw))
    table("Among many", MEASURED[:2])
    for label, rows, draw, stage, holds, options in AMONG_MANY:
        line(label, rows, finding_share(max(1, runs // 5), rows, draw, stage, holds, **options))
    table("Widest interval when sorted, against shuffled")
    for by in SORTS:
        for rows in (200, 5000):
            line(f"By {by}", rows, widening(max(1, runs // 50), rows, by))


if __name__ == "__main__":
    main()
