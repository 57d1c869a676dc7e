"""A metric worked out on the rows, as one would by hand."""

import numpy as np

from regscope.base.formatting import DASH, brief, counted
from regscope.base.quantiles import largest
from regscope.chapters.blocks import Cell, Grid
from regscope.metrics.families import agreement, relative, sizes
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.terms import (
    Batch,
    Term,
    absolute,
    actual_centred,
    actual_squares,
    actual_value,
    error,
    one,
    squared,
    sum_terms,
)

MOST_ROWS, DIGITS = 200, 7
TERM_NAMES: dict[Term, str] = {
    error: "Error",
    absolute: "|Error|",
    squared: "Error²",
    sizes.squared_log: "Log error²",
    actual_squares: "Deviation²",
    relative.actual_size: "|Actual|",
    relative.share_of_actual: "|Error| / |actual|",
    relative.within: "Within",
}
# Each number in braces is the total of one of the metric's terms, and n is the number of rows, or their weight.
STEPS = {
    sizes.RMSE: "√({0} / {n})",
    sizes.RMSLE: "√({0} / {n})",
    sizes.TOTAL_ERROR: "{0}",
    relative.WAPE: "{0} / {1}",
    relative.PERCENT_BIAS: "{0} / {1}",
    relative.ACCURACY: "1 − {0} / {1}",
    agreement.R2: "1 − {0} / {1}",
}


def _shown_terms(metric: Metric) -> list[Term]:
    """Those that have a column: the ones with a name, or else the metric's only one."""
    terms = [term for term in (*metric.terms, metric.median_of) if term and term not in (actual_centred, actual_value)]
    return terms if len(terms) == 1 else [term for term in terms if term in TERM_NAMES]


def worked_formula(sample: Sample, metric: Metric, value: float | None) -> str:
    """As in "√(14,400 / 5) = 53.66563145999495"."""
    if value is None:
        return ""
    with np.errstate(all="ignore"):
        sums = sum_terms(sample, terms := _shown_terms(metric) if metric.combine else [])
    is_a_mean = len(metric.terms) == len(terms) == 1 and sums.mean(terms[0]) == value
    totals, count = [brief(float(sums[term]), DIGITS) for term in terms], brief(float(sums[one]), DIGITS)
    steps = STEPS.get(metric, "{0} / {n}" if is_a_mean else "").format(*totals, n=count)
    if metric.median_of and sample.actuals.weight is None:
        steps = (
            f"the middle of the {len(sample):,} values"
            if len(sample) % 2
            else f"halfway between the middle two of the {len(sample):,} values"
        )
    return " = ".join(filter(None, (metric.label, steps, repr(value).removesuffix(".0"))))


def worked_rows(sample: Sample, metric: Metric, is_defined: bool) -> Grid:
    """Of many rows, those with the largest errors. The totals are always those of all."""
    actuals, needed = sample.actuals, _shown_terms(metric) * is_defined
    terms = (
        [error, absolute, squared] if {*needed} <= {error, absolute, squared} else [*dict.fromkeys([error, *needed])]
    )
    with np.errstate(all="ignore"):
        is_whole = len(sample) <= MOST_ROWS
        shown = np.arange(len(sample)) if is_whole else largest(sample.absolute_errors, len(sample), MOST_ROWS)
        batch, sums = Batch(sample, shown), sum_terms(sample, terms)
        columns = {"Actual": batch.actual, "Predicted": batch.predicted}
        columns |= {} if actuals.weight is None else {"Weight": actuals.weight[shown]}
        totals = [Cell("")] * len(columns) + [_cell(float(sums[term]), True) for term in terms]
        columns |= {TERM_NAMES.get(term, "Its term"): term(batch) for term in terms}
    lines = [
        [Cell(str(row)), *map(_cell, values)]
        for row, *values in zip(actuals.rows[shown].tolist(), *(v.tolist() for v in columns.values()), strict=True)
    ]
    caption = "Error = actual − predicted. " + "Deviation = actual − mean actual. " * (actual_squares in terms)
    caption += "The totals are weighted. " * (actuals.weight is not None)
    caption += (
        ""
        if is_whole
        else f"These are the {MOST_ROWS} largest errors; the totals are of all {counted(len(sample), 'row')}."
    )
    sources = [actuals.rows[:0], *actuals.rows[shown, None]]
    return Grid(
        "Row by row", [Cell("Row"), *map(Cell, columns)], [[Cell("Total"), *totals], *lines], caption.strip(), sources
    )


def _cell(value: float, is_total: bool = False) -> Cell:
    return Cell(brief(value, DIGITS if is_total else 6), value) if np.isfinite(value) else Cell(DASH)
