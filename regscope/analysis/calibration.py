"""Whether predictions mean what they say: the line of actual on predicted, and the same in bins of the prediction.

Nothing here is sorted or binned by the actual, which would make a calibrated model look biased.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.analysis.uncertainty.grouping import Grouping
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates, Interval
from regscope.base.arrays import Floats, bin_codes
from regscope.base.draws import scattered
from regscope.base.findings import Finding
from regscope.base.formatting import brief, percent
from regscope.metrics.families.agreement import (
    error_centred,
    error_squares,
    predicted_centred,
    predicted_squares,
)
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, Sums, Term, actual_value, code_sums, one, predicted_value

LEAST_GAIN = 0.03
FOLDS = 10
FEWEST_ROWS_FOR_A_BEND, BEND_LEVEL = 50, 0.998
MOST_BINS, ROWS_PER_BIN = 10, 10
ROWS_THAT_SET_THE_EDGES, MOST_GROUPS_FOR_A_BIN = 20_000, 512


@dataclass(frozen=True)
class Offset:
    """The better of adding a constant to every prediction and multiplying each by one."""

    amount: float  # what is added, or the factor less 1
    is_factor: bool
    rmse: float  # afterwards


@dataclass(frozen=True)
class Calibration:
    """actual ≈ intercept + slope × predicted. Each is None where the rows do not define it."""

    slope: float | None = None
    interval: Interval | None = None
    intercept: float | None = None
    ratio: float | None = None  # total actual over total predicted
    rmse: float | None = None
    corrected: float | None = None  # the RMSE after that line, on rows that it was not fitted to
    can_judge: bool = False  # not on a handful of rows, nor on those that the model was fitted to
    offset: Offset | None = None  # where the errors clearly lean
    bend: float = 0.0  # where there clearly is one, the share of the line's RMSE that a curve would save

    @property
    def gain(self) -> float:
        return 1 - self.corrected / self.rmse if self.rmse and self.corrected is not None else 0.0

    @property
    def is_clearly_off(self) -> bool:
        return self.can_judge and self.interval is not None and not self.interval[0] <= 1 <= self.interval[1]

    @property
    def is_offset(self) -> bool:
        return self.can_judge and self.offset is not None and self.offset.rmse <= (1 - LEAST_GAIN) * (self.rmse or 0)

    @property
    def is_tilted(self) -> bool:
        """Whether a slope gains enough beyond what a constant shift or factor does."""
        simpler = min(self.rmse or 0, self.offset.rmse if self.offset else math.inf)
        return self.is_clearly_off and self.corrected is not None and self.corrected <= (1 - LEAST_GAIN) * simpler

    @property
    def is_miscalibrated(self) -> bool:
        return self.is_tilted or (self.can_judge and self.bend >= LEAST_GAIN)


@dataclass(frozen=True, eq=False)
class Bin:
    low: float  # the least prediction in it
    high: float
    count: int
    predicted: float  # means
    actual: float
    interval: Interval | None  # of the mean actual, given the predictions
    spread: float  # the standard deviation of the errors


def error_by_prediction(batch: Batch) -> Floats:
    return error_centred(batch) * batch.predicted_centred


TERMS = (error_centred, error_squares, predicted_centred, predicted_squares, error_by_prediction)


def calibration(sample: Sample, groups: Sequence[Grouping], in_sample: bool = False) -> Calibration:
    """The line is fitted to the errors, whose slope is that of the actuals less 1, so that little cancels."""
    with np.errstate(all="ignore"):
        ratio = _known(np.float64(sample.actuals.mean) / sample.mean)
        grouped = [{**group.sums(sample, TERMS), one: group.weights} for group in groups]
        total = Sums(sample, len(sample), {term: sums.sum() for term, sums in grouped[0].items()})
        tilt, offset = _line(total)
        if sample.extremes[0] == sample.extremes[1] or not np.isfinite([tilt, offset]).all():
            return Calibration(ratio=ratio)
        # Each group is left out in turn: unlike the usual formula, that gives a far-out prediction its full due.
        half = np.max(
            [
                group.half_width((tilt - _line(_without(total, sums))[0]) * np.sqrt(1 - group.shares))
                for group, sums in zip(groups, grouped, strict=True)
            ]
        )
        slope, bias = 1 + float(tilt), sample.actuals.mean - sample.mean
        return Calibration(
            slope,
            _around(slope, half),
            _known(bias + offset - tilt * sample.mean),
            ratio,
            _known(np.sqrt(total.mean(error_squares) + np.square(bias))),
            _known(_corrected_rmse(total, grouped[0])),
            not in_sample and sample.actuals.effective_rows >= FEWEST_ROWS_FOR_A_VERDICT,
            _offset(
                sample,
                total,
                max(g.half_width(s[error_centred] / total[one]) for g, s in zip(groups, grouped, strict=True)),
            ),
            _bend(sample, groups),
        )


def _offset(sample: Sample, total: Sums, half_width: float) -> Offset | None:
    bias, rows = sample.actuals.mean - sample.mean, sample.actuals.effective_rows
    if not abs(bias) > half_width or rows < 3:
        return None
    spread, more = total.covariation(error_squares, error_centred, error_centred), np.divide(bias, sample.mean)
    along = total.covariation(error_by_prediction, error_centred, predicted_centred)
    scaled = (
        spread - 2 * more * along + more**2 * total.covariation(predicted_squares, predicted_centred, predicted_centred)
    )
    is_factor = bool(sample.extremes[0] >= 0 and more > -1 and scaled < spread)
    left = np.maximum(scaled if is_factor else spread, 0) / total[one] * (rows + 1) / (rows - 1)
    return Offset(float(more if is_factor else bias), is_factor, float(np.sqrt(left)))


def _bend(sample: Sample, groups: Sequence[Grouping]) -> float:
    """What a square and a cube of the prediction save beyond a line, counting only one that is clear."""
    at = scattered(len(sample), ROWS_THAT_SET_THE_EDGES)
    low, high = np.quantile(sample.predicted[at], [0.02, 0.98])
    at = at[np.abs(sample.predicted[at] - low / 2 - high / 2) <= high - low]
    actuals, predicted, errors = sample.actuals.take(at), sample.predicted[at], sample.errors(at)
    if len(at) < FEWEST_ROWS_FOR_A_BEND or len(np.unique(predicted)) < 5 or not 0 < high - low < math.inf:
        return 0.0
    # Far predictions are left out, and the curve goes straight on beyond the usual ones, so that few make no bend.
    x, root = 2 * (predicted - low) / (high - low) - 1, np.sqrt(actuals.weighted(np.ones(len(at))))
    inner = np.clip(x, -1, 1)
    basis = np.linalg.qr(np.column_stack([np.ones_like(x), x, inner**2, inner**2 * inner]) * root[:, None])[0]
    errors = errors * root / (np.abs(errors).max() or 1.0)
    amounts = errors @ basis
    left, saved = errors - basis @ amounts, 0.0
    among = [
        Grouping(actuals, g.count, at // g.run_length if g.codes is None else g.codes[at], 1, g.serial) for g in groups
    ]
    for term, amount in zip(basis.T[2:], amounts[2:], strict=True):
        if all(abs(amount) > group.half_width(group.totals(term * left), BEND_LEVEL) for group in among):
            saved += amount**2
    unexplained = left @ left + amounts[2:] @ amounts[2:]
    return float(1 - np.sqrt(1 - saved / unexplained)) if unexplained > 1e-20 * (errors @ errors) else 0.0


def _line(sums: Sums) -> tuple[Floats, Floats]:
    """The slope and the offset of the centred error on the centred prediction."""
    variation = sums.covariation(predicted_squares, predicted_centred, predicted_centred)
    # Where the rows that are left all have one prediction, only rounding is left of its variation.
    variation = np.where(variation > 1e-12 * sums[predicted_squares], variation, np.nan)
    tilt = sums.covariation(error_by_prediction, error_centred, predicted_centred) / variation
    return tilt, sums.mean(error_centred) - tilt * sums.mean(predicted_centred)


def _without(total: Sums, parts: Mapping[Term, Floats]) -> Sums:
    return Sums(total.sample, total.count, {term: total[term] - sums for term, sums in parts.items()})


def _corrected_rmse(total: Sums, grouped: Mapping[Term, Floats]) -> float:
    """Folds are stretches of neighbouring rows or whole clusters, so that no row is corrected by its own kin."""
    count = len(grouped[one])
    folds = np.arange(count) * min(FOLDS, count) // count
    own = {term: np.asarray(np.bincount(folds, sums), np.float64) for term, sums in grouped.items()}
    tilt, offset = _line(_without(total, own))
    left = (
        own[error_squares]
        - 2 * (offset * own[error_centred] + tilt * own[error_by_prediction])
        + offset * (offset * own[one] + 2 * tilt * own[predicted_centred])
        + tilt**2 * own[predicted_squares]
    )
    return float(np.sqrt(np.maximum(left.sum(), 0) / total[one]))


def bins(sample: Sample, groups: Sequence[Grouping]) -> list[Bin]:
    """Of about equal count, with equal predictions kept together."""
    actuals, starts = sample.actuals, bin_starts(sample)
    count, groups = len(starts), [group.coarser(MOST_GROUPS_FOR_A_BIN) for group in groups]
    codes = bin_codes(sample.predicted, starts[1:])

    def by_bin_and_group(group: Grouping, *terms: Term) -> list[Floats]:
        sums = code_sums(sample, terms, lambda span: group.codes_of(span) * count + codes[span], group.count * count)
        return [sums[term].reshape(-1, count).T for term in terms]

    with np.errstate(all="ignore"):
        # The means are not centred, or that of a bin of zeros would be rounding, and its ratio enormous.
        first = by_bin_and_group(groups[0], one, error_centred, error_squares, predicted_value, actual_value)
        split = [first[:2], *(by_bin_and_group(group, one, error_centred) for group in groups[1:])]
        weights, totals, squares, predicted, observed = np.sum(first, axis=2)
        rows = weights if actuals.weight is None else np.bincount(codes, minlength=count)
        found, ends = [], [*starts[1:].tolist(), sample.extremes[1]]
        for at in np.flatnonzero(weights).tolist():
            lean, mean, actual = (float(sums[at] / weights[at]) for sums in (totals, predicted, observed))
            half = np.max(
                [
                    replace(group, part=shares[at] / weights[at]).half_width(errors[at] / weights[at])
                    for group, (shares, errors) in zip(groups, split, strict=True)
                ]
            )
            spread = float(np.sqrt(np.maximum(squares[at] / weights[at] - np.square(lean), 0)))
            if math.isfinite(actual + spread + mean):
                found.append(
                    Bin(float(starts[at]), ends[at], int(rows[at]), mean, actual, _around(actual, half), spread)
                )
    return found


def bin_starts(sample: Sample) -> Floats:
    values = sample.predicted if sample.actuals.live is None else sample.predicted[sample.actuals.live]
    count = min(max(len(values) // ROWS_PER_BIN, 1), MOST_BINS)
    ascending = np.sort(values.take(scattered(len(values), ROWS_THAT_SET_THE_EDGES)))
    return np.unique([sample.extremes[0], *ascending[np.arange(1, count) * len(ascending) // count]])


def _around(value: float, half: float) -> Interval | None:
    return (value - float(half), value + float(half)) if math.isfinite(value + half) else None


def _known(value: float | Floats) -> float | None:
    return float(value) if np.isfinite(value) else None


def symptom(found: Calibration) -> str:
    """What a slope off 1 or a bend means, to follow a model's name."""
    assert found.slope is not None and found.interval is not None
    if not found.is_tilted:
        return "errs one way in some stretches of its predictions, and the other way in others"
    if found.interval[1] < 0:
        return "predicts high where the actual is low"
    if found.slope <= 0:
        return "varies in ways that the actual does not follow"
    return f"spreads its predictions too {'narrowly' if found.slope > 1 else 'widely'}"


def _calibrations(scoring: Scoring, estimates: Estimates) -> dict[str, Calibration]:
    fitted = [name for name, model in scoring.cohort.models.items() if model.in_sample]
    return scoring.by_model(lambda sample: calibration(sample, estimates.groupings, sample.name in fitted))


def fault(model: str, calibration: Calibration) -> str:
    """The simplest true one, with what mending it would gain. Empty where there is none."""
    if calibration.is_tilted:
        gain = f"A straight-line correction would cut its RMSE by {percent(calibration.gain)}."
        return f"{model} {symptom(calibration)} (calibration slope {brief(calibration.slope)}). {gain}"
    if calibration.is_miscalibrated:
        gain = f"A curve would cut its RMSE by {percent(calibration.bend)} more than a line."
        return f"{model} {symptom(calibration)}. {gain}"
    return _offset_words(model, calibration) if calibration.is_offset else ""


def _offset_words(model: str, calibration: Calibration) -> str:
    offset = calibration.offset
    assert offset is not None and calibration.rmse
    way, gain = "too low" if offset.amount > 0 else "too high", percent(1 - offset.rmse / calibration.rmse)
    if offset.is_factor:
        size, remedy = percent(abs(1 / (1 + offset.amount) - 1)), f"Multiplying it by {brief(1 + offset.amount)}"
    else:
        size, remedy = brief(abs(offset.amount)), "Adding that" if offset.amount > 0 else "Taking that off"
    return f"{model} is {size} {way} overall. {remedy} would cut its RMSE by {gain}."


def _findings(calibrations: Mapping[str, Calibration]) -> Iterator[Finding]:
    for name, calibration in calibrations.items():
        if text := fault(name, calibration):
            code = "miscalibrated" if calibration.is_miscalibrated else "offset"
            yield Finding(code, text, name, weight=45, severity="check", page="Calibration", chapter="calibration")


def _bins(scoring: Scoring, estimates: Estimates, focus: str | None) -> dict[str, list[Bin]]:
    if focus is not None:
        return {focus: bins(scoring.cohort.scored[focus], estimates.groupings)}
    return scoring.by_model(lambda sample: bins(sample, estimates.groupings))


CALIBRATION = Stage("Checking calibration", _calibrations, (), (ESTIMATES,), _findings)
CALIBRATION_BINS = Stage("Checking calibration", _bins, ("focus",), (ESTIMATES,))
