"""Ranges that keep their promise overall, and clearly break it in some group."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regscope.analysis.coverage import COVERAGES, Bounded, Honesty
from regscope.analysis.label_columns import label_columns
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.gaps import level_among
from regscope.analysis.uncertainty.grouping import critical_value, groupings
from regscope.base.draws import scattered
from regscope.base.findings import Finding
from regscope.base.formatting import percent
from regscope.data.selection.conditions import Among
from regscope.metrics.metric import Metric
from regscope.metrics.range_rows import range_name

MOST_ROWS, FEWEST_ROWS, LEAST_SHORTFALL = 40_000, 20, 0.1


def _uneven(scoring: Scoring, honesties: Mapping[str, Honesty], metric: Metric, independent: bool) -> list[Finding]:
    """Of the best model that has ranges, in the group that falls shortest."""
    cohort, model = scoring.cohort, next((name for name in scoring.ranked(metric) if name in honesties), None)
    if model is None or (main := honesties[model].main) is None or not main.level or main.verdict == "too_narrow":
        return []
    positions, promised = scattered(len(cohort.actuals), MOST_ROWS), main.level / 100
    sample = cohort.scored[model].take(positions)
    with np.errstate(all="ignore"):
        rows = Bounded.of(sample, main.level)
    weight, thirds = (
        sample.actuals.weighted(rows.known.astype(np.float64)),
        np.quantile(sample.predicted, [1 / 3, 2 / 3]),
    )
    groups = {
        "in the lowest third of the predictions": sample.predicted < thirds[0],
        "in the highest third of the predictions": sample.predicted > thirds[1],
    }
    for column in label_columns(cohort, positions):
        groups |= {
            f"where {Among(column.name, (label,)).words}": column.codes == at for at, label in enumerate(column.labels)
        }
    shares = {
        where: weight * inside / (weight @ inside)
        for where, inside in groups.items()
        if (weight * inside > 0).sum() >= FEWEST_ROWS
    }
    held, level = {where: float(share @ rows.covered) for where, share in shares.items()}, level_among(2 * len(shares))
    for where in sorted(held, key=held.__getitem__)[:3]:
        share, shortfall = shares[where], promised - held[where]
        by_chance = critical_value(1e6, level) * np.sqrt(promised * (1 - promised) * (share @ share))
        halves = (
            replace(group, part=group.totals(share)).half_width(
                group.totals(share * (rows.covered - held[where])), level
            )
            for group in groupings(sample.actuals, independent)
        )
        # A group that is one cluster has no interval over clusters, and is judged by its own rows.
        if shortfall >= LEAST_SHORTFALL and shortfall > np.nanmax([by_chance, *halves]):
            text = (
                f"The {range_name(main.level)} of {model} holds only {percent(held[where])} of the actuals {where}, "
                f"though {percent(main.share)} overall."
            )
            return [Finding("uneven_coverage", text, model, None, 68, "check", "Ranges", "ranges")]
    return []


UNEVEN: Stage[list[Finding]] = Stage("Checking the ranges", _uneven, ("metric", "independent"), (COVERAGES,), list)
