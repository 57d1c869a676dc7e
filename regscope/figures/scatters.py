"""Figures with a point for every row."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from regscope.analysis.outliers.band import Band
from regscope.analysis.outliers.flags import FLAGS, Flags, Level
from regscope.analysis.outliers.leverage import LEVERAGE
from regscope.analysis.outliers.scenarios import SCENARIOS, SIGNS
from regscope.analysis.uncertainty.comparison import (
    COMPARISON,
)
from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.formatting import brief
from regscope.base.quantiles import PROBE_ROWS
from regscope.data.plan import Use
from regscope.figures.density import MOST_POINTS
from regscope.figures.figure import Axis, Bars, Cloud, Curve, Figure, Layer, Ribbon, Rule, Span, extent, padded, span_of
from regscope.figures.inks import ink_of
from regscope.figures.placement import BY_PREDICTION, PREDICTED, Placement, default_place, placement, predicted_label
from regscope.figures.ribbons import ribbons
from regscope.figures.theme import Ink
from regscope.figures.trend import trend
from regscope.fits.line import Line
from regscope.metrics.registry import METRICS
from regscope.metrics.sample import Sample
from regscope.study.result import Result

ERROR_LABEL = "Error (above 0: predicted too low)"
LINE_STEPS = 200
SQUASHED, ONE_IN, FEWEST_ROWS_TO_ZOOM = 0.2, 50, 20
FEWEST_ROWS_AVERAGED = 80
# In a smooth series, neighbours differ by less than this share of what any two rows do.
SMOOTH_STEP = 0.75
SCENARIO_NAMES = ("baseline", *SIGNS)


def actual_vs_predicted(result: Result, model: str) -> Figure:
    sample = result.cohort.whole[model]
    x, y = sample.predicted, sample.actuals.values
    span = _near_span(result, model, x, y) or span_of(*_ends(sample))
    layers: list[Layer] = [Rule("diagonal", label="Perfect"), *_rows(result, model, x, y)]
    caption = "Points above the diagonal were predicted too low."
    name = sample.actuals.name
    axes = Axis(predicted_label(model), span), Axis(name if "actual" in name.lower() else f"Actual {name}", span)
    scores = _score_lines(result, model)
    return _noting_far_rows(
        Figure("Actual against predicted", *axes, layers, caption, can_log=True, square=True, scores=scores)
    )


def prediction_line(result: Result, model: str, place: str = "") -> Figure:
    cohort = result.cohort
    place = place or default_place(cohort)
    along, sample = placement(cohort, model, place), cohort.whole[model]
    lines = _fitted_curves(result, cohort.lines, place, along)
    predictions: list[Layer] = [*lines]
    if not cohort.models[model].is_fit or not lines:
        cloud = Cloud(along.x, sample.predicted, sample.actuals.rows, ink_of(result, model), "Predicted")
        predictions = [cloud, *lines, *_predicted_curve(result, model, place, along, sample.predicted, "")]
    actual = Cloud(along.x, sample.actuals.values, sample.actuals.rows, "points", "Actual")
    # A row has two heights here, and its mark belongs on the one that stands out.
    flagged = _flagged(
        result, model, along.x, lambda at: np.where(_is_wild(sample, at), sample.predicted[at], actual.y[at])
    )
    bands = [] if along.axis.names else _bands(result, sample, place, along)
    span = span_of(*_ends(sample), *(line.y for line in lines), *(end for b in bands for end in (b.low, b.high)))
    span = _near_span(result, model, sample.predicted, actual.y) or span
    caption = f"The actuals, and what {model} predicts for them."
    layers = [actual, *predictions, *bands, *flagged]
    return _noting_far_rows(
        Figure("Prediction line", along.axis, Axis(sample.actuals.name, span), layers, caption, can_log=True)
    )


def residuals(result: Result, model: str, place: str = PREDICTED) -> Figure:
    sample, along = result.cohort.whole[model], placement(result.cohort, model, place)
    errors = sample.errors()
    layers: list[Layer] = [Rule("horizontal", dashed=False), *_rows(result, model, along.x, errors)]
    flags = result[FLAGS][model] if result.has(FLAGS) else None
    limits = _limit_lines(flags, place, along) if flags is not None and len(flags.rows) else []
    layers += limits
    x, y = trend(along.x, errors, sample.actuals.weight)
    if len(x) > 2 and not along.axis.names:
        layers.append(Curve(x, y, "text", "Trend", width=1.6))
    caption = "A good model leaves a level band around zero."
    if flags is not None and isinstance(flags.limits, Band):
        caption = f"{flags.limits.reason}, so the limits vary."
    if limits:
        caption += " Rows beyond the dashed lines are flagged."
        if flags is not None and flags.judged < len(sample):
            caption = caption.replace("Rows beyond", "Test rows beyond")
    near = _near_span(result, model, errors)
    across = replace(along.axis, span=(place == PREDICTED and _near_span(result, model, along.x)) or along.axis.span)
    return _noting_far_rows(
        Figure("Residuals", across, Axis(ERROR_LABEL, span_of(near or errors, [0])), layers, caption)
    )


def error_histogram(result: Result, model: str) -> Figure:
    sample = result.cohort.whole[model]
    errors, weight = sample.errors(), sample.actuals.weight
    span = span_of(errors)
    counts, edges = np.histogram(errors, int(np.clip(2 * len(errors) ** (1 / 3) + 3, 5, 80)), span, weights=weight)
    floor = np.broadcast_to(0.0, len(errors))
    layers: list[Layer] = [
        Bars(edges[:-1], edges[1:], np.zeros(len(counts)), counts.astype(np.float64), ink_of(result, model)),
        Rule("vertical"),
        Cloud(errors, floor, sample.actuals.rows, "points", strip=True),
        *_flagged(result, model, errors, floor.__getitem__),
    ]
    height = Axis("Rows" if weight is None else "Weight", span_of(counts, [0]), "count" if weight is None else "number")
    return Figure("Residuals", Axis(ERROR_LABEL, span), height, layers, "How the errors are spread.")


def normal_quantiles(result: Result, model: str) -> Figure:
    from scipy.special import ndtri

    sample = result.cohort.whole[model]
    errors, actuals = sample.errors(), sample.actuals
    order = np.argsort(errors)
    mass = actuals.weighted(np.ones(len(errors)), order)
    expected = np.empty(len(errors))
    expected[order] = ndtri((np.cumsum(mass) - mass / 2) / mass.sum())
    ends = np.array(extent([expected]))
    quartiles = ndtri([0.25, 0.75])
    low, high = np.interp(quartiles, np.clip(expected[order], *ends), errors[order])
    normal = Curve(ends, low + (ends - quartiles[0]) * (high - low) / np.ptp(quartiles), "muted", "Normal", 1.2, True)
    axes = Axis("Normal quantile", span_of(ends)), Axis(ERROR_LABEL, span_of(errors))
    caption = "Normal errors follow the line. Ends that bend away from it are heavy tails."
    return Figure("Residuals", *axes, [normal, *_rows(result, model, expected, errors)], caption)


def scenario_figures(result: Result, model: str, place: str = "") -> list[Figure]:
    """Baseline, positive and negative, on shared axes."""
    scenarios, cohort = result[SCENARIOS], result.cohort
    place = place or default_place(cohort)
    along, sample, move = placement(cohort, model, place), cohort.whole[model], scenarios.move
    rows, moved, still = sample.actuals.rows, np.flatnonzero(move.moved), ~move.moved
    rest = Cloud(along.x[still], sample.actuals.values[still], rows[still], "points", "Actual")
    chosen = Cloud(along.x[moved], sample.actuals.values[moved], rows[moved], "muted", "To move", "d")

    def line_of(lines: Mapping[str, Line], predicted: Floats) -> list[Curve]:
        exact = _fitted_curves(result, {model: lines[model]}, place, along) if model in lines else []
        return exact or _predicted_curve(result, model, place, along, predicted, model)

    fixed = line_of(cohort.lines, sample.predicted)
    layers: list[list[Layer]] = [[rest, chosen, *fixed]]
    # The line is only the predictions' average, so a wild prediction needs a mark of its own.
    wild = [] if cohort.models[model].is_fit else _wild_predictions(result, model, along)
    titles = ["Baseline"]
    for name, sign in SIGNS.items():
        curves, lines = fixed, scenarios.outcomes[name].lines
        if scenarios.what_if.refit and model in lines:
            before = [Curve(curve.x, curve.y, "muted", "Before", 1.2, True) for curve in fixed]
            curves = [*before, *line_of(lines, lines[model].predict(cohort.features()))]
        values = move.displaced(chosen.y, sign)
        layers.append([rest, Cloud(chosen.x, values, chosen.rows, name, "Moved", "t1" if sign > 0 else "t"), *curves])
        size = brief(sign * move.shift, signed=True) if move.factor is None else "×÷"[sign < 0] + brief(move.factor)
        titles.append(f"{name.capitalize()} outliers ({size})")
    layers = [[*group, *wild] for group in layers]
    drawn = {id(layer): layer.y for group in layers for layer in group if isinstance(layer, Cloud | Curve)}
    height = Axis(sample.actuals.name, span_of(*drawn.values()))
    captions = ["The rows as they are.", "Some actuals moved up.", "The same ones moved down."]
    parts = zip(titles, layers, captions, strict=True)
    return [Figure(title, along.axis, height, group, caption) for title, group, caption in parts]


def error_against_error(result: Result, first: str, second: str) -> Figure:
    scored = result.cohort.scored
    x, y, actuals = scored[first].absolute_errors(), scored[second].absolute_errors(), result.cohort.actuals
    layers: list[Layer] = [Rule("diagonal", label="Equally good"), Cloud(x, y, actuals.rows, "points")]
    compared = result.get(COMPARISON)
    rival, deciding = compared.nearest if compared else (None, None)
    if deciding and (first, second) == (result.leader, rival):
        at = actuals.positions(deciding.rows)
        layers.append(Cloud(x[at], y[at], actuals.rows[at], ink_of(result, first), "Deciding rows", "d", len(at) < 50))
    span = span_of(x, y, [0])
    caption = f"Above the diagonal, {first} is closer than {second}."
    return Figure("Row by row", Axis(f"Miss of {first}", span), Axis(f"Miss of {second}", span), layers, caption)


def leverage_figure(result: Result) -> Figure:
    found = result[LEVERAGE]
    assert found is not None
    axes = Axis("Leverage", span_of(found.leverage, [0])), Axis("Cook's distance", span_of(found.cook, [0]))
    cloud = Cloud(found.leverage, found.cook, found.rows, ink_of(result, found.model))
    return Figure("Pull on least squares", *axes, [cloud], "Rows high up move the line most.")


def _score_lines(result: Result, model: str) -> list[str]:
    """Of the scored rows, which are fewer than those drawn where some are for training."""
    cohort, scores = result.cohort, result.scores[model]
    count = f"n = {len(cohort.scored[model]):,}"
    remarks = [("test rows", cohort.held_out is not None), ("weighted", cohort.actuals.weight is not None)]
    lines = [", ".join([count, *(remark for remark, holds in remarks if holds)])]
    for metric in dict.fromkeys([result.metric, *(METRICS[key] for key in ("rmse", "mae", "r2"))]):
        if metric.key in scores and (value := scores[metric.key].value) is not None:
            lines.append(f"{metric.label} = {metric.show(value)}")
    return lines


def _near_span(result: Result, model: str, *arrays: Floats) -> Span | None:
    """That of the unflagged rows, where a few flagged ones would squash them into a line."""
    flagged = result[FLAGS][model].positions if result.has(FLAGS) else ()
    if not 0 < len(flagged) <= max(1, len(arrays[0]) // ONE_IN) or len(arrays[0]) < FEWEST_ROWS_TO_ZOOM:
        return None
    probe = slice(None, None, len(arrays[0]) // PROBE_ROWS + 1)
    (least, most), (low, high) = (
        extent(values[flagged] for values in arrays),
        extent(np.quantile(values[probe], [0.25, 0.75]) for values in arrays),
    )
    if (max(most, high) - min(least, low)) * SQUASHED < high - low:  # which spares most files a pass
        return None
    low, high = extent(np.delete(values, flagged) for values in arrays)
    return padded(low, high) if 0 < high - low < SQUASHED * (max(most, high) - min(least, low)) else None


def _noting_far_rows(figure: Figure) -> Figure:
    """The chart marks them at its edge. The legend says how many there are."""
    layers = list(figure.layers)
    for at, cloud in enumerate(layers):
        if isinstance(cloud, Cloud) and cloud.emphasis:
            places = np.array([figure.x.to_unit(cloud.x), figure.y.to_unit(cloud.y)])
            if far := np.count_nonzero(((places < 0) | (places > 1)).any(axis=0)):
                layers[at] = replace(cloud, label=f"{cloud.label} ({far:,} off the chart)")
    return replace(figure, layers=layers)


def _ends(sample: Sample) -> list[Floats]:
    """Values that reach as far as the actuals and the predictions do, rows of no weight included."""
    if sample.actuals.live is None:
        return [np.array([*sample.actuals.extremes, *sample.extremes])]
    return [sample.actuals.values, sample.predicted]


def _test_rows(result: Result) -> Bools | None:
    """Where training rows are drawn too: those of a fit, or of a split whose parts are scored together."""
    cohort, dataset = result.cohort, result.dataset
    if cohort.held_out is not None or not dataset.roles.split or dataset.extent is None:
        return cohort.held_out
    if dataset.extent.scope.part in dataset.extent.parts:
        return None
    codes, labels = dataset.labels(dataset.roles.split)
    is_training = np.array([dataset.extent.parts.get(label) is Use.TRAINING for label in labels])[codes]
    is_test = ~is_training[dataset.rows.searchsorted(cohort.whole_actuals.rows)]
    return is_test if is_test.any() and not is_test.all() else None


def _rows(result: Result, model: str, x: Floats, y: Floats) -> list[Cloud]:
    """Every kept row, then the flagged ones again. Training rows are grey beside the held-out ones."""
    rows, held_out = result.cohort.whole_actuals.rows, _test_rows(result)
    colour = ink_of(result, model)
    if held_out is None:
        clouds = [Cloud(x, y, rows, colour)]
    else:
        parts: list[tuple[Ints, Ink, str]] = [
            (np.flatnonzero(~held_out), "points", "Training"),
            (np.flatnonzero(held_out), colour, "Test"),
        ]
        clouds = [Cloud(x[at], y[at], rows[at], part_ink, label) for at, part_ink, label in parts]
    return [*clouds, *_flagged(result, model, x, y.__getitem__)]


def _limit_lines(flags: Flags, place: str, along: Placement) -> list[Layer]:
    """Limits that follow the prediction form no line along any other axis."""
    limits = flags.limits
    if isinstance(limits, Level):
        return [Rule("horizontal", limits.centre + side * limits.limit) for side in (1, -1)]
    if place != PREDICTED:
        return []
    x = np.union1d(limits.predicted, extent([along.x]))
    return [Curve(x, y, "muted", width=1.2, dashed=True) for y in limits.at(x)]


def _is_wild(sample: Sample, at: Ints) -> Bools:
    """Whether the predictions of these rows lie beyond every actual."""
    (low, high), predicted = sample.actuals.extremes, sample.predicted[at]
    return (predicted < low) | (predicted > high)


def _wild_predictions(result: Result, model: str, along: Placement) -> list[Cloud]:
    sample = result.cohort.whole[model]
    at = result[FLAGS][model].positions if result.has(FLAGS) else np.empty(0, np.int64)
    at = at[_is_wild(sample, at)]
    cloud = Cloud(
        along.x[at], sample.predicted[at], sample.actuals.rows[at], ink_of(result, model), "Wild prediction", "s"
    )
    return [cloud] if len(at) else []


def _flagged(result: Result, model: str, x: Floats, height: Callable[[Ints], Floats]) -> list[Cloud]:
    if not result.has(FLAGS):
        return []
    flags = result[FLAGS][model]
    sides = [(flags.above, "positive", "Under-predicted", "t1"), (~flags.above, "negative", "Over-predicted", "t")]
    return [
        Cloud(x[at], height(at), flags.rows[side], ink, label, symbol, emphasis=True)
        for side, ink, label, symbol in sides
        if len(at := flags.positions[side])
    ]


def _fitted_curves(result: Result, lines: Mapping[str, Line], place: str, along: Placement) -> list[Curve]:
    """The exact curves of the fits whose only feature is on the axis."""
    x = np.linspace(*extent([along.x]), LINE_STEPS)
    return [
        Curve(x, line.predict({place: x}), ink_of(result, name), name)
        for name, line in lines.items()
        if line.basis.names == (place,)
    ]


def _predicted_curve(
    result: Result, model: str, place: str, along: Placement, predicted: Floats, label: str
) -> list[Curve]:
    """Predictions joined up where they form a smooth series, and otherwise their trend."""
    ink = ink_of(result, model)
    if along.axis.names:
        return []
    x, y = trend(along.x, predicted, result.cohort.whole_actuals.weight)
    if len(predicted) <= MOST_POINTS:
        order = np.argsort(along.x, kind="stable")
        is_series = place == BY_PREDICTION or (place == result.dataset.roles.order and not result.dataset.roles.cluster)
        # With too few rows for a trend, a line that stands alone is all that shows the predictions.
        if (is_series and _is_smooth(along.x[order], predicted[order])) or (label and len(x) < 2):
            return [Curve(along.x[order], predicted[order], ink, label, width=1 if len(order) > 200 else 1.6)]
    # Beside the predictions' own points, a line in their colour would be lost.
    curve = Curve(x, y, ink, "Mean prediction") if label else Curve(x, y, "text", "Averaged")
    return [curve] if len(x) > 1 else []


def _bands(result: Result, sample: Sample, place: str, along: Placement) -> list[Ribbon]:
    """Row by row for few rows or along one series, and otherwise averaged, as single rows' bounds would make a comb."""
    ink, timeline = ink_of(result, sample.name), result.dataset.forecast
    is_series = timeline is not None and timeline.count == 1 and place == result.dataset.roles.order
    if sample.ranges and (len(sample) < FEWEST_ROWS_AVERAGED or (is_series and not result.dataset.roles.origin)):
        order = np.argsort(along.x)[: np.count_nonzero(np.isfinite(along.x))]
        return ribbons(sample, ink, lambda values: (along.x[order], values[order]))
    weight = sample.actuals.weight
    return ribbons(
        sample, ink, lambda values: trend(np.where(np.isnan(values), np.nan, along.x), values, weight), ", averaged"
    )


def _is_smooth(x: Floats, y: Floats) -> bool:
    """`x` is in order. Rows that share a place are no series."""
    count = len(y)
    if count < 2 or (np.diff(x) == 0).mean() > 0.05:
        return False
    with np.errstate(all="ignore"):
        below = np.arange(1, count)
        between_any_two = 2 * (np.diff(np.sort(y)) * below * (count - below)).sum() / (count * (count - 1))
        return bool(np.abs(np.diff(y)).mean() <= SMOOTH_STEP * between_any_two)
