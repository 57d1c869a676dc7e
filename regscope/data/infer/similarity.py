"""Whether a column's values could be predictions of another's."""

from typing import Literal

import numpy as np

from regscope.base.arrays import Floats

Similarity = Literal["follows", "tracks", "same_scale", "unlike"]
NEAR = ("follows", "tracks")
LITTLE_VARIATION = 0.2  # of the actuals' standard deviation


def similarity(actual: Floats, values: Floats) -> Similarity:
    """Values track the actual if they are plainly nearer to it than its own median is, and follow it if far nearer."""
    both = np.isfinite(actual) & np.isfinite(values)
    if not both.any():
        return "unlike"
    actual, values = actual[both], values[both]
    with np.errstate(all="ignore"):
        middle = _middle(actual)
        misses, spreads = np.abs(actual - values), np.abs(actual - middle)
        usual_miss, usual_spread = _middle(misses), _middle(spreads)
        mean_miss, mean_spread = misses.mean(), spreads.mean()
        if usual_miss <= 0.6 * usual_spread and mean_miss < 0.6 * mean_spread:
            return "follows"
        # Two skewed quantities are often close in most rows, so wild misses in the rest call for more proof.
        share = 0.5 if mean_miss > 5 * mean_spread else 0.75
        if usual_miss < share * usual_spread or mean_miss < 0.9 * mean_spread:
            return "tracks"
        near = usual_miss <= max(2 * mean_spread, 0.15 * abs(middle))
        # A weak model varies little, but it sits at the mean.
        centred = abs(values.mean() - actual.mean()) <= 0.5 * mean_spread
        return (
            "same_scale"
            if near and (centred or values.std() > LITTLE_VARIATION * actual.std() or values.std() == 0)
            else "unlike"
        )


def _middle(values: Floats) -> float:
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
