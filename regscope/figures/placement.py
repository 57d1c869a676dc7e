"""Laying a review's rows out along a horizontal axis."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.base.arrays import Floats, blocks
from regscope.base.quantiles import PROBE_ROWS
from regscope.data.build.dataset import Dataset
from regscope.figures.figure import Axis, span_of

# Places that are not columns. No column name starts with a NUL.
PREDICTED, FILE_ORDER, BY_PREDICTION = "\0predicted", "\0row", "\0rank"
PLACE_NAMES = {PREDICTED: "predicted", FILE_ORDER: "row number", BY_PREDICTION: "rank of prediction"}

MOST_NAMED_CATEGORIES = 40


@dataclass(frozen=True, eq=False)
class Placement:
    """An x for each kept row."""

    x: Floats
    axis: Axis


# Ranking ten million rows takes a second, and neither a slider nor an exclusion should pay for it again.
# Each entry holds the predictions that were last ranked, and their ranks.
_RANKS: WeakKeyDictionary[Dataset, tuple[Floats, Floats]] = WeakKeyDictionary()


def predicted_label(model: str) -> str:
    return model if "predict" in model.lower() else f"Predicted by {model}"


def default_place(cohort: Cohort) -> str:
    roles = cohort.dataset.roles
    numeric = [name for name in roles.features or () if cohort.dataset.column(name).kind != "text"]
    # Several series on one time axis would make one tangle.
    return numeric[0] if numeric else roles.order if roles.order and not roles.cluster else BY_PREDICTION


def placement(cohort: Cohort, model: str, place: str) -> Placement:
    if place == PREDICTED:
        predicted = cohort.whole[model].predicted
        return Placement(predicted, Axis(predicted_label(model), span_of(predicted)))
    if place == BY_PREDICTION:
        # Sorted by the actual instead, even a calibrated model would seem too high at one end and too low at the other.
        predicted, known = cohort.models[model].predicted, _RANKS.get(cohort.dataset)
        if known is None or known[0] is not predicted:
            known = _RANKS[cohort.dataset] = predicted, _ranks(predicted)
        x = cohort.of_kept(known[1])
        return Placement(x, Axis("Rows, sorted by prediction", span_of(x), "count"))
    return _place(cohort, place)


def _ranks(values: Floats) -> Floats:
    probe, ranks = values[:: len(values) // PROBE_ROWS + 1], np.empty(len(values))
    if len(np.unique(probe)) < 0.99 * len(probe):
        # Ties must not keep the file's order, which may be that of the actuals.
        shuffled = np.random.default_rng(0).permutation(len(values))
        order = shuffled[np.argsort(values[shuffled])]
    else:
        order = np.argsort(values)
    for span in blocks(len(order)):  # in one piece, this would hold the window up
        ranks[order[span]] = np.arange(span.start + 1.0, span.stop + 1.0)
    return ranks


def _place(cohort: Cohort, place: str) -> Placement:
    dataset, actuals = cohort.dataset, cohort.whole_actuals
    if place == FILE_ORDER:
        x = actuals.rows.astype(np.float64)
        return Placement(x, Axis("Row", span_of(x), "count"))
    kind = dataset.column(place).kind
    if kind != "text":
        view = dataset.view(place)
        x = cohort.of_kept(view.clock() if kind == "date" else dataset.numbers(place))
        return Placement(
            x, Axis(place, span_of(x), "date" if kind == "date" else "count" if view.is_calendar_part else "number")
        )
    codes, names = dataset.labels(place)
    # Spread each category's rows out, or they would hide each other on one line.
    x = cohort.of_kept(codes + np.random.default_rng(0).uniform(-0.25, 0.25, len(codes)))
    has_names = len(names) <= MOST_NAMED_CATEGORIES or dataset.view(place).is_calendar_part
    named = [name or "(blank)" for name in names] if has_names else ()
    return Placement(x, Axis(place if named else f"{place} (numbered)", (-0.6, len(names) - 0.4), "count", named))
