"""Laying a review's rows out along a horizontal axis, and following their trend there."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.arrays import Floats, blocks
from regscope.data.dataset import Dataset
from regscope.plots.figure import Axis, span_of

# Places that are not columns. No column name starts with a NUL.
PREDICTED, FILE_ORDER, BY_ACTUAL = "\0predicted", "\0row", "\0rank"
PLACE_NAMES = {PREDICTED: "predicted", FILE_ORDER: "row number", BY_ACTUAL: "rank of actual"}

MOST_NAMED_CATEGORIES = 40
MOST_TREND_BINS = 24
FEWEST_ROWS_IN_A_BIN = 8


@dataclass(frozen=True, eq=False)
class Placement:
    """An x for each kept row."""

    x: Floats
    axis: Axis


# Ranking ten million rows takes a second, and neither a slider nor an exclusion should pay for it again.
_RANKS: WeakKeyDictionary[Dataset, Floats] = WeakKeyDictionary()


def predicted_label(model: str) -> str:
    return model if "predict" in model.lower() else f"Predicted by {model}"


def default_place(cohort: Cohort) -> str:
    roles = cohort.dataset.roles
    numeric = [name for name in roles.features or () if cohort.dataset.column(name).kind != "text"]
    # Several series on one time axis would make one tangle.
    return numeric[0] if numeric else roles.order if roles.order and not roles.cluster else BY_ACTUAL


def placement(cohort: Cohort, model: str, place: str) -> Placement:
    if place == PREDICTED:
        predicted = cohort.whole[model].predicted
        return Placement(predicted, Axis(predicted_label(model), span_of(predicted)))
    return _place(cohort, place)


def trend(x: Floats, y: Floats, weight: Floats | None) -> tuple[Floats, Floats]:
    """The means of x and y in bins of about equal count. Every row counts; a probe only sets the bins' edges."""
    probe = x[:: len(x) // 20_000 + 1]
    probe = probe[np.isfinite(probe)]
    count = min(MOST_TREND_BINS, len(probe) // FEWEST_ROWS_IN_A_BIN, round(len(probe) ** 0.4))
    if count < 2:
        return np.empty(0), np.empty(0)
    edges = np.quantile(probe, np.linspace(0, 1, count + 1)[1:-1])
    sums = np.zeros((3, count))
    with np.errstate(all="ignore"):
        for span in blocks(len(x)):
            known = np.isfinite(x[span])
            # Counting the edges below each row is several times faster than a binary search among so few.
            bins = np.add.reduce(x[span] > edges[:, None], axis=0, dtype=np.uint8).astype(np.intp)
            mass = known * (1.0 if weight is None else weight[span])
            for total, values in zip(sums, (mass, np.where(known, x[span], 0) * mass, y[span] * mass), strict=True):
                total += np.bincount(bins, values, count)
        filled = sums[:, sums[0] > 0]
        return filled[1] / filled[0], filled[2] / filled[0]


def _place(cohort: Cohort, place: str) -> Placement:
    dataset, actuals = cohort.dataset, cohort.whole_actuals
    if place == FILE_ORDER:
        x = actuals.rows.astype(np.float64)
        return Placement(x, Axis("Row", span_of(x), "count"))
    if place == BY_ACTUAL:
        if dataset not in _RANKS:
            order, ranks = np.argsort(dataset.actual), np.empty(len(dataset.actual))
            for span in blocks(len(order)):  # in one piece, this would hold the window up
                ranks[order[span]] = np.arange(span.start + 1.0, span.stop + 1.0)
            _RANKS[dataset] = ranks
        x = cohort.of_kept(_RANKS[dataset])
        return Placement(x, Axis(f"Rows, sorted by {actuals.name}", span_of(x), "count"))
    kind = dataset.column(place).kind
    if kind != "text":
        x = cohort.of_kept(dataset.numbers(place))
        return Placement(x, Axis(place, span_of(x), "date" if kind == "date" else "number"))
    codes, names = dataset.labels(place)
    # Spread each category's rows out, or they would hide each other on one line.
    x = cohort.of_kept(codes + np.random.default_rng(0).uniform(-0.25, 0.25, len(codes)))
    named = [name or "(blank)" for name in names] if len(names) <= MOST_NAMED_CATEGORIES else ()
    return Placement(x, Axis(place if named else f"{place} (numbered)", (-0.6, len(names) - 0.4), "count", named))
