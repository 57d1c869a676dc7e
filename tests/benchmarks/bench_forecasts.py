"""MASE and RMSSE beside utilsforecast, and stepping through series beside opening the file.

    pip install --no-deps --target /some/folder utilsforecast narwhals
    python tests/benchmarks/bench_forecasts.py /some/folder

utilsforecast is no dependency of RegScope. Both sides start from the same two DataFrames.
"""

import sys
import timeit

import numpy as np
import pandas as pd

from regscope.analysis.breakdown.stages import BY_SERIES
from regscope.analysis.cohort import assemble
from regscope.chapters.contents import ANSWER_STAGES
from regscope.figures.density import with_bins
from regscope.figures.time import time_figure
from regscope.fits.settings import Fitting
from regscope.metrics.families.scaled import MASE, RMSSE
from regscope.metrics.parameters import Parameters
from regscope.metrics.scoring import score
from regscope.project.overrides import build_spec
from regscope.study.run import run

SERIES, SCORED, EARLIER = 5_000, 200, 200


def frames():
    random, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=EARLIER + SCORED)
    values = random.lognormal(2, 1, (SERIES, 1)) * (50 + random.normal(size=(SERIES, len(days))).cumsum(axis=1))
    frame = pd.DataFrame({"unique_id": np.repeat([f"S{n:04}" for n in range(SERIES)], len(days)), "y": values.ravel()})
    frame["ds"] = np.tile(days, SERIES)
    scored, history = (
        frame[own].reset_index(drop=True) for own in (frame.ds >= days[EARLIER], frame.ds < days[EARLIER])
    )
    return scored.assign(forecast=scored.y * random.normal(1, 0.05, len(scored))), history


def best(work):
    return min(timeit.repeat(work, number=1, repeat=3))


def main():
    sys.path.append(sys.argv[1])
    from utilsforecast import losses

    scored, history = frames()
    spec = build_spec(scored, {"history": history, "also": ["mase", "rmsse"]})

    def ours():
        scores = run(spec, ()).scores["forecast"]
        return [scores[metric.key].value for metric in (MASE, RMSSE)]

    def theirs():
        return [loss(scored, ["forecast"], 1, history).forecast.mean() for loss in (losses.mase, losses.rmsse)]

    np.testing.assert_allclose(ours(), theirs())
    print(f"From the frames, with the series guessed and every default metric: {best(ours) / best(theirs):.2f}")
    dataset = run(spec, ()).dataset

    def once_open():
        return score(assemble(dataset, Fitting(), (), Parameters(), (), []).scored["forecast"], [MASE, RMSSE])

    print(f"Scales and both metrics, once the file is open: {best(once_open) / best(theirs):.2f}")
    result, opening = run(spec, [BY_SERIES]), best(lambda: run(spec, ANSWER_STAGES))
    step = best(lambda: with_bins([time_figure(result, "forecast", 7, "", None)]))
    print(f"The next series' figure, against opening: {step / opening:.3f}")


if __name__ == "__main__":
    main()
