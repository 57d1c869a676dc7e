"""The verdict's power and false alarms on few rows, seeds and panels. Beside `arch`, where that is installed.

python tests/benchmarks/simulate_verdicts.py [RUNS]
"""

import importlib.util
import sys

import numpy as np
import pandas as pd
from scipy import signal

from regscope.analysis.uncertainty.comparison import COMPARISON
from regscope.project.overrides import build_spec
from regscope.study.run import run


def wide(random, errors, **columns):
    actual = 50 + 3 * random.normal(size=errors.shape[1])
    return pd.DataFrame({**columns, "actual": actual, **{f"pred_{at}": actual - row for at, row in enumerate(errors)}})


def unequal(random):
    return wide(random, random.standard_t(5, (10, 22)) * np.linspace(1, 7, 10)[:, None])


def equal(random):
    return wide(random, random.standard_t(5, (10, 22)))


def persistent(random):
    return wide(random, signal.lfilter([0.6], [1, -0.8], random.normal(size=(20, 72)))[:, 50:])


def seeds(random, shared=True):
    actual = 50 + 3 * random.normal(size=200)
    runs = [
        {"method": method, "seed": seed + (0 if shared else 10 * at), "id": np.arange(200), "actual": actual}
        | {"pred": actual + random.normal(0, random.lognormal(0, 0.15), 200)}
        for at, method in enumerate("ab")
        for seed in range(5)
    ]
    return pd.concat(map(pd.DataFrame, runs), ignore_index=True)


def panel(random, series=40, times=24):
    item, month = np.divmod(np.arange(series * times), times)
    errors = random.normal(size=(2, series))[:, item] + random.normal(size=(2, times))[:, month]
    months = pd.date_range("2024-01-01", periods=times, freq="MS")[month]
    return wide(random, errors + random.normal(size=errors.shape), sku=[f"K{at}" for at in item], month=months)


def behind_by_regscope(frame):
    compared = run(build_spec(frame, {}), [COMPARISON])[COMPARISON]
    return set(compared.gaps) - set(compared.level_with_leader)


def behind_by_arch(frame):
    from arch.bootstrap import MCS

    confidence_set = MCS(losses(frame), size=0.05, reps=1_000, seed=0)
    confidence_set.compute()
    return set(confidence_set.excluded)


def losses(frame):
    return frame.filter(like="pred_").sub(frame.actual, axis=0) ** 2


def share_found(runs, behind):
    """Of the models with three times the leader's RMSE."""
    random, outcomes = np.random.default_rng(5), []
    for frame in (unequal(random) for _ in range(runs)):
        mse, dropped = losses(frame).mean(), behind(frame)
        outcomes += [name in dropped for name in mse.index[mse >= 9 * mse.min()]]
    return np.mean(outcomes)


def false_alarms(runs, draw, behind=behind_by_regscope):
    random = np.random.default_rng(6)
    return np.mean([bool(behind(draw(random))) for _ in range(runs)])


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    methods = [behind_by_regscope, *([behind_by_arch] if importlib.util.find_spec("arch") else [])]
    print("Three times the leader's RMSE:", *(f"{share_found(count, method):.1%}" for method in methods), flush=True)
    for situation in (equal, persistent, panel):
        print(situation.__name__, *(f"{false_alarms(count, situation, method):.1%}" for method in methods), flush=True)
    print(f"seeds {false_alarms(count, seeds):.1%}")
    print(f"seeds of each method's own {false_alarms(count, lambda random: seeds(random, False)):.1%}")
