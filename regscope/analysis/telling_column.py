"""Choosing the column whose segments say most about a model's errors."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from regscope.analysis.binning import Division, division_by
from regscope.analysis.cohort import Cohort
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.analysis.weak_spots.leaks import is_an_outcome, named_as_a_leak
from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.base.progress import checkpoint
from regscope.metrics.ranks import mid_ranks

MOST_COLUMNS, MOST_ROWS, MOST_CATEGORIES = 20, 50_000, 60


def telling_division(cohort: Cohort, model: str) -> tuple[Division | None, int]:
    """That division, and how many were tried. With no column to spare, the rows are divided by the prediction."""
    dataset, sample = cohort.dataset, cohort.scored[model]
    glanced = np.random.default_rng(0).choice(len(sample), min(len(sample), MOST_ROWS), replace=False)
    ranks = mid_ranks(sample.absolute_errors(glanced), None) - 0.5
    # Columns of labels come first, as they are what people know their data by.
    describing = [name for name in dataset.spare_columns if not named_as_a_leak(name, dataset.actual_name)]
    spare = sorted(describing, key=lambda name: dataset.column(name).kind == "number")
    for names in (spare, [model] if model in dataset.views else []):
        divisions = list(islice(_readable(cohort, names), MOST_COLUMNS))
        if divisions:
            return max(divisions, key=lambda found: _unevenness(found.codes[glanced], ranks)), len(divisions)
    return None, 0


def _readable(cohort: Cohort, names: Iterable[str]) -> Iterator[Division]:
    """The divisions into a few segments, of which two or more can be ranked."""
    dataset = cohort.dataset
    for name in names:
        checkpoint()
        view = dataset.view(name)
        if (view.field.is_id or dataset.column(name).kind == "text") and not view.may_hold_categories(MOST_CATEGORIES):
            continue
        try:
            division = division_by(cohort, name)
        except InputError:
            continue  # a column whose values are in doubt is asked about only once the user picks it
        counts = np.bincount(division.codes)
        if np.count_nonzero(counts) <= MOST_CATEGORIES and np.count_nonzero(counts >= FEWEST_ROWS_FOR_A_VERDICT) > 1:
            yield from () if name not in cohort.scored and is_an_outcome(cohort, division.codes) else [division]


def _unevenness(codes: Ints, ranks: Floats) -> float:
    """The Kruskal-Wallis statistic, in standard deviations above what chance gives so many groups."""
    counts = np.bincount(codes)
    freedom = max(1, int(np.count_nonzero(counts)) - 1)
    statistic = 12 * float((np.square(np.bincount(codes, ranks)) / np.maximum(counts, 1)).sum())
    return (statistic - freedom) / math.sqrt(2 * freedom)
