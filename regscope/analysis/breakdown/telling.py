"""Choosing the columns whose segments say most about a model's errors."""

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


def telling_divisions(cohort: Cohort, model: str, bins: int = 0) -> list[Division]:
    """Those in which the errors differ most come first. With no column to spare, the prediction divides the rows."""
    sample = cohort.scored[model]
    glanced = np.random.default_rng(0).choice(len(sample), min(len(sample), MOST_ROWS), replace=False)
    ranks = [mid_ranks(errors, None) - 0.5 for errors in (sample.absolute_errors(glanced), sample.errors(glanced))]
    divisions = describing_divisions(cohort, bins) or list(_readable(cohort, [model], bins))
    return sorted(divisions, key=lambda division: -max(_unevenness(division.codes[glanced], of) for of in ranks))


def describing_divisions(cohort: Cohort, bins: int = 0) -> list[Division]:
    """By each column that describes the rows. Columns of labels come first: people know their data by those."""
    dataset = cohort.dataset
    describing = [name for name in dataset.spare_columns if not named_as_a_leak(name, dataset.actual_name)]
    describing.sort(key=lambda name: dataset.column(name).kind == "number")

    def has_few_values(name: str) -> bool:
        view = dataset.view(name)
        return not (view.field.is_id or view.field.cells.kind == "text") or view.may_hold_categories(MOST_CATEGORIES)

    return list(islice(_readable(cohort, filter(has_few_values, describing), bins), MOST_COLUMNS))


def _readable(cohort: Cohort, names: Iterable[str], bins: int) -> Iterator[Division]:
    """The divisions into a few segments, of which two or more can be ranked."""
    for name in names:
        checkpoint()
        try:
            division = division_by(cohort, name, bins)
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
