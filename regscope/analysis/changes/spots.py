"""The weak spots that are new, and those that are gone."""

from collections.abc import Iterator

import numpy as np

from regscope.analysis.stage import Scoring
from regscope.analysis.weak_spots.measure import Spot
from regscope.analysis.weak_spots.spots import weak_spots
from regscope.base.errors import InputError
from regscope.metrics.metric import Metric

FEWEST_ROWS, CLEAR = 10, 2.5  # the latter in standard errors


def spots_only_in(here: Scoring, there: Scoring, model: str, metric: Metric, independent: bool) -> Iterator[Spot]:
    """Not being found there is not enough: the same rows must clearly be less than half as bad there."""
    search = weak_spots(here, model, metric, independent)
    for spot in search.spots if search else ():
        ours, theirs = _severity(spot, here), _severity(spot, there)
        if ours and theirs and ours[0] - theirs[0] > max(ours[0] / 2, CLEAR * np.hypot(ours[1], theirs[1])):
            yield spot


def _severity(spot: Spot, scoring: Scoring) -> tuple[float, float] | None:
    """How far its errors exceed the others, or how far they lean, with the standard error. None with too few rows."""
    cohort, sample = scoring.cohort, scoring.cohort.scored[spot.model]
    try:
        inside = cohort.of_scored(np.logical_and.reduce([each.mask(cohort.dataset) for each in spot.conditions]))
    except InputError:
        return None  # the baseline has no such column
    if min(np.count_nonzero(inside), np.count_nonzero(~inside)) < FEWEST_ROWS:
        return None
    here, elsewhere = sample.take(inside), sample.take(~inside)
    with np.errstate(all="ignore"):
        values = here.errors() * (1 if spot.kind == "too_low" else -1)
        if spot.kind == "larger":
            values = here.absolute_errors() / elsewhere.actuals.mean_of(elsewhere.absolute_errors()) - 1
        mean = here.actuals.mean_of(values)
        return mean, float(np.linalg.norm(here.actuals.weighted(values - mean)) / here.actuals.total_weight)
