"""How often a pocket of claims and a recent step in one family are found, with no option but the weight.

python tests/benchmarks/simulate_findings.py [RUNS]
"""

import sys

import numpy as np
import pandas as pd

from regscope.analysis.forecasts.drift import DRIFT
from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.project.overrides import build_spec
from regscope.study.run import run


def policies(random, factor, rows=40_000):
    """Claims per year, at a mean of 9%. The pocket is 6% of the policies."""
    age, region = random.integers(18, 78, rows), random.choice(list("NESW"), rows)
    power, exposure = random.integers(40, 200, rows), random.uniform(0.1, 1, rows).round(2)
    predicted = 0.09 * np.exp((power - 120) / 150 - (age - 48) / 80) / 1.07
    claims = random.poisson(predicted * exposure * np.where((age < 32) & (region == "N"), factor, 1))
    described = {"age": age, "region": region, "power": power, "fuel": random.choice(["petrol", "diesel"], rows)}
    return pd.DataFrame({**described, "exposure": exposure, "actual": claims / exposure, "predicted": predicted})


def families(random, factor):
    """Six families of ten items over 24 months. F2 is forecast `factor` times too high in the last four."""
    family, item, month = (codes.ravel() for codes in np.indices((6, 10, 24)))
    level = random.lognormal(4, 0.6, (6, 10))[family, item]
    actual = level * (1 + random.normal(0, 0.04, (6, 24))[family, month]) * random.lognormal(0, 0.1, len(item))
    labels = {"sku": [f"K{f}{i}" for f, i in zip(family, item, strict=True)], "family": [f"F{f}" for f in family]}
    months = pd.date_range("2024-01-01", periods=24, freq="MS").strftime("%Y-%m-%d")[month]
    forecast = level * np.where((family == 2) & (month >= 20), factor, 1)
    return pd.DataFrame({**labels, "month": months, "actual": actual, "forecast": forecast})


def share(runs, draw, factor, stage, **options):
    random = np.random.default_rng(3)
    reviews = (run(build_spec(draw(random, factor), options), [stage]) for _ in range(runs))
    return np.mean([any(finding.code in ("weak_spot", "drift") for finding in review.findings) for review in reviews])


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    for times in (2, 1):
        print(
            f"A pocket with {times} times the rate: {share(count, policies, times, WEAK_SPOTS, weight='exposure'):.1%}"
        )
    for times in (1.25, 1):
        print(f"A family forecast {times} times as high: {share(count, families, times, DRIFT):.1%}")
