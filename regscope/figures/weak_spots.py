"""A heat map of the errors over a weak spot's columns, with the spot outlined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regscope.analysis.weak_spots.limits import round_limits
from regscope.analysis.weak_spots.measure import Measurer, Spot
from regscope.analysis.weak_spots.spots import WeakSpots
from regscope.base.arrays import Floats, Ints, bin_codes
from regscope.base.formatting import brief, percent
from regscope.data.selection.conditions import BLANK, Among, Beyond, Condition, spelled
from regscope.data.tables.column_view import natural_key
from regscope.figures.figure import Axis, Bars, Curve, Figure, Layer
from regscope.study.result import Result

BINS, MOST_LABELS, FEWEST_ROWS_IN_A_CELL = 6, 9, 5
RATIOS = (0.8, 1.25, 1.6, 2.5)
RATIO_SHADES = (("points", 30), ("points", 75), ("positive", 85), ("positive", 165), ("positive", 255))
LEAN_SHADES = (("negative", 230), ("negative", 110), ("points", 55), ("positive", 110), ("positive", 230))


@dataclass(frozen=True, eq=False)
class _Side:
    label: str
    names: Sequence[str]
    codes: Ints
    outlined: tuple[int, int]  # the first and the last cell of the spot

    @property
    def axis(self) -> Axis:
        return Axis(self.label, (-0.55, len(self.names) - 0.45), names=self.names)


def heat_map(result: Result, found: WeakSpots, spot: Spot) -> Figure:
    sample = result.cohort.scored[spot.model]
    actuals, columns = sample.actuals, list(dict.fromkeys(condition.column for condition in spot.conditions))
    with np.errstate(all="ignore"):
        sides = [_side(result, [own for own in spot.conditions if own.column == name]) for name in columns]
        across, up = sides[-1], sides[0] if len(sides) > 1 else _Side("", [" "], np.zeros(len(sample), np.intp), (0, 0))
        cells = up.codes * len(across.names) + across.codes

        def total(values: Floats) -> Floats:
            return np.asarray(np.bincount(cells, actuals.weighted(values)), np.float64)

        if spot.kind == "larger":
            usual = Measurer(sample, found.strata).usual_errors(actuals.positions(spot.rows))
            values = total(sample.absolute_errors()) / total(usual)
            steps, shades = np.array(RATIOS), RATIO_SHADES
            labels = [f"under {RATIOS[0]}×", *(f"{a}–{b}×" for a, b in pairwise(RATIOS)), f"over {RATIOS[-1]}×"]
            title = "Mean absolute error, against other predictions of that size"
        else:
            is_total = spot.basis == "total"
            values = total(sample.errors()) / total(sample.predicted if is_total else np.ones(len(sample)))
            shown: Callable[[float], str] = percent if is_total else brief
            near, far = (float(f"{spot.amount * share:.2g}") for share in (0.3, 0.7))
            steps, shades = np.array([-far, -near, near, far]), LEAN_SHADES
            some, much = f"{shown(near)}–{shown(far)}", f"over {shown(far)}"
            within = f"within {shown(near)}"
            labels = [f"{much} too high", f"{some} too high", within, f"{some} too low", f"{much} too low"]
            title = "Total actual against total predicted" if is_total else "Mean error"
    drawn = (np.bincount(cells) >= FEWEST_ROWS_IN_A_CELL) & ~np.isnan(values)
    layers: list[Layer] = []
    for level, ((ink, opacity), label) in enumerate(zip(shades, labels, strict=True)):
        y, x = np.divmod(np.flatnonzero(drawn & (np.searchsorted(steps, values) == level)), len(across.names))
        layers.append(Bars(x - 0.5, x + 0.5, y - 0.5, y + 0.5, ink, label, opacity))
    (left, right), (bottom, top) = (np.add(side.outlined, (-0.5, 0.5)) for side in (across, up))
    corners = np.array([left, right, right, left, left]), np.array([bottom, bottom, top, top, bottom])
    layers.append(Curve(*corners, "text", "Weak spot", 2.5))
    caption = f"{spot.sentence} Cells with fewer than {FEWEST_ROWS_IN_A_CELL} rows are left empty."
    return Figure(title, across.axis, up.axis, layers, caption)


def _side(result: Result, conditions: Sequence[Condition]) -> _Side:
    dataset, cohort, first = result.dataset, result.cohort, conditions[0]
    name, kind = first.column, dataset.column(first.column).kind
    if isinstance(first, Among) and (kind == "text" or dataset.view(name).may_hold_categories(MOST_LABELS * 4)):
        return _labelled(result, first)
    dated, view = kind == "date", dataset.view(name)
    values = cohort.of_scored(view.clock() if dated else view.field.cells.shown(dataset.numbers(name)))
    inside = cohort.of_scored(np.logical_and.reduce([own.mask(dataset) for own in conditions]))
    if isinstance(first, Among) and not np.isnan(values[inside]).all():
        return _labelled(result, first)
    ends = [
        float(np.datetime64(own.limit, "s").astype(np.int64)) if dated else float(own.limit)
        for own in conditions
        if isinstance(own, Beyond)
    ]
    limits, known = round_limits(values, BINS, dated)[0], values[~np.isnan(values)]
    for end in (-np.inf, *ends, np.inf):  # a limit right beside one of these would leave a sliver
        between = [np.mean((known >= min(end, limit)) & (known < max(end, limit))) for limit in limits]
        limits = limits[np.array(between) > 0.06]
    limits = np.union1d(limits, ends)
    codes, texts = bin_codes(values, limits), spelled(limits, dated)
    names = ["any"]
    if texts:
        middle = [f"from {low}" if dated else f"{low} to <{high}" for low, high in pairwise(texts)]
        names = [f"{'before' if dated else '<'} {texts[0]}", *middle, f"{'from' if dated else '≥'} {texts[-1]}"]
    if np.isnan(values).any():
        names.append(BLANK)
    return _Side(name, names, codes.astype(np.intp), (int(codes[inside].min()), int(codes[inside].max())))


def _labelled(result: Result, condition: Among) -> _Side:
    """The spot's labels stand together, before the commonest of the others."""
    codes, labels = result.dataset.labels(condition.column)
    codes = result.cohort.of_scored(codes)
    counts = np.bincount(codes, minlength=len(labels))
    own = np.unique(codes[result.cohort.of_scored(condition.mask(result.dataset))]).tolist()
    others = [code for code in np.argsort(-counts)[: np.count_nonzero(counts)].tolist() if code not in own]
    shown = [*own, *sorted(others[: max(0, MOST_LABELS - len(own))], key=lambda code: natural_key(labels[code]))]
    if len(own) == 1:
        shown.sort(key=lambda code: natural_key(labels[code]))
    places = np.full(len(labels), len(shown))
    places[shown] = np.arange(len(shown))
    names = [labels[code] or BLANK for code in shown] + (["(others)"] if len(shown) < len(own) + len(others) else [])
    return _Side(condition.column, names, places[codes], (int(places[own].min()), int(places[own].max())))
