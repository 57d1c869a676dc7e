"""Signs that a file is not what it seems. Each is a notice, with its remedy where there is one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.corrections import RESCALINGS, SHIFTS, corrected
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT, earlier_twins, predict_alike
from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import brief
from regscope.base.progress import checkpoint
from regscope.fits.least_squares import least_squares
from regscope.fits.robust import MOST_ROUNDS, huber_weights
from regscope.metrics.families.agreement import R2
from regscope.metrics.families.sizes import RMSE
from regscope.metrics.metric import Scores
from regscope.metrics.sample import Sample

# A wrong scale or a shifted column shows in any few thousand rows.
PROBE_ROWS = 5_000
FAR_BETTER = 1 / 3
WEAKLY_BETTER = 0.85
# A robust line has settled once a round moves it by this share of the distance that would be reported.
SETTLED = 0.02


def checks(scoring: Scoring) -> list[Finding]:
    cohort, scores = scoring.cohort, scoring.scores
    found = cohort.unseen_categories()
    given = [sample for name, sample in cohort.whole.items() if not cohort.models[name].is_fit]
    with np.errstate(all="ignore"):
        for sample, twin in zip(given, earlier_twins(given), strict=True):
            checkpoint()
            drop = Remedy(f"Leave {sample.name} out", "drop_model") if len(cohort.whole) > 1 else None
            found += _degenerate(sample, drop)
            found += _wrong_scale(sample) or _misaligned(sample)
            if twin is not None:
                text = f"{sample.name} predicts exactly the same as {twin.name}."
                found.append(Finding("duplicate_models", text, sample.name, drop, severity="check"))
        found += _tilted(cohort, scores)
    for name, own in scores.items():
        r2 = own[R2.key].value
        if r2 is not None and r2 < -1e-9:
            text = f"{name} has a larger squared error than always predicting the mean (R² {R2.show(r2)})."
            found.append(Finding("worse_than_mean", text, name, severity="check"))
    return found


def _degenerate(sample: Sample, drop: Remedy | None) -> Iterator[Finding]:
    name, actuals = sample.name, sample.actuals
    if len(sample) > 1 and predict_alike(sample, replace(sample, predicted=actuals.values)):
        text = f"{name} equals {actuals.name} in every row. It is probably a copy of it, or the target has leaked."
        yield Finding("prediction_equals_actual", text, name, drop, severity="stop")
    if len(sample) > 1 and sample.extremes[0] == sample.extremes[1]:
        text = f"{name} is {brief(sample.extremes[0], 6)} in every row."
        yield Finding("constant_prediction", text, name, drop, severity="check")


def _typical_miss(actual: Floats, predicted: Floats) -> float:
    return float(np.median(np.nan_to_num(np.abs(actual - predicted), nan=np.inf)))


def _wrong_scale(sample: Sample) -> list[Finding]:
    probe = slice(None, None, len(sample) // PROBE_ROWS + 1)
    actual, predicted = sample.actuals.values[probe], sample.predicted[probe]
    every_actual, every_predicted = actual, predicted
    # Shrinking any prediction to nothing would fit the zeros.
    actual, predicted = actual[actual != 0], predicted[actual != 0]
    if len(actual) < 3 or sample.extremes[0] == sample.extremes[1]:
        return []
    size, miss = float(np.median(np.abs(actual))), _typical_miss(actual, predicted)
    if not miss > size / 2:
        return []
    misses = {kind: _typical_miss(actual, rescaling.apply(predicted)) for kind, rescaling in RESCALINGS.items()}
    kind = min(misses, key=lambda name: misses[name])
    rescaling = RESCALINGS[kind]
    # No sound model is out by a factor of 100, so a weak one that this helps at all is telling enough.
    enough = WEAKLY_BETTER * min(miss, size) if rescaling.is_factor else min(miss * FAR_BETTER, size / 2)
    if not misses[kind] < enough:
        return []
    # Where most actuals are 0, as with claims, a sound model rightly predicts a small share of those that are not.
    rescaled = rescaling.apply(every_predicted)
    if len(actual) < len(every_actual) / 2 and not (
        abs(rescaled.mean() - every_actual.mean()) < abs(every_predicted.mean() - every_actual.mean())
    ):
        return []
    text = (
        f"{sample.name} seems to be {rescaling.symptom}: {rescaling.remedy}, "
        f"its typical miss falls from {brief(miss)} to {brief(misses[kind])}."
    )
    return [Finding("scale_mismatch", text, sample.name, Remedy("Rescale it", "correct", kind), severity="stop")]


def _misaligned(sample: Sample) -> list[Finding]:
    actuals = sample.actuals
    actual, predicted, rows = actuals.values[:PROBE_ROWS], sample.predicted[:PROBE_ROWS], actuals.rows[:PROBE_ROWS]
    for kind, moved_text in SHIFTS.items():
        moved = corrected(predicted, rows, kind)
        paired = np.isfinite(moved)
        if paired.sum() < FEWEST_ROWS_FOR_A_VERDICT - 1:
            return []
        errors = np.abs(actual - moved)[paired]
        miss, moved_miss = float(np.abs(actual - predicted)[paired].mean()), float(errors.mean())
        if not moved_miss < miss * FAR_BETTER:
            continue
        # A naive forecast repeats the previous actual, which is the row below where the newest row comes first.
        newest_first = actuals.sequence is not None and actuals.sequence[0] > actuals.sequence[-1]
        naive = kind == ("down" if newest_first else "up") and _repeats(moved[paired], actual[paired])
        spread = float(np.abs(actual - np.median(actual)).mean())
        # Where the actuals climb steadily, a shift only mimics a constant offset.
        offset_miss = float(np.abs((actual - predicted) - np.median(actual - predicted)).mean())
        if moved_miss < min(offset_miss, spread * 2) * FAR_BETTER and not naive:
            text = (
                f"{sample.name} may be off by one row, or may only echo a neighbouring actual: {moved_text}, "
                f"its average miss falls from {brief(miss)} to {brief(moved_miss)}."
            )
            remedy = Remedy(f"Move it {kind} a row", "correct", kind)
            return [Finding("rows_misaligned", text, sample.name, remedy, severity="stop")]
    return []


def _repeats(predicted: Floats, actual: Floats) -> bool:
    """Whether most predictions are the actuals, perhaps rounded. In a panel, the first of each series is not."""
    copies = (actual, *(actual.round(places) for places in range(7)))
    # Predicting no sale on a day with none is not copying.
    telling = (actual != 0) | (predicted != 0)
    matches = (np.isclose(predicted, copy, rtol=1e-6, atol=0) & telling for copy in copies)
    return any(match.sum() >= 0.75 * telling.sum() for match in matches)


def _tilted(cohort: Cohort, scores: Mapping[str, Scores]) -> list[Finding]:
    """A cluster of outliers drags least squares towards itself, and so escapes the flags. A robust line shows it."""
    rows, name = len(cohort.whole_actuals), cohort.least_squares
    if name is None or len(cohort.lines) > 1 or rows < FEWEST_ROWS_FOR_A_VERDICT:
        return []
    if (rmse := scores[name][RMSE.key].value) is None:
        return []
    far = max(rmse / 2, 1e-9 * cohort.whole_actuals.deviation)
    method = "theil-sen" if cohort.lines[name].basis.predictors == 1 else "huber"
    try:
        if method == "huber":
            robust = _rough_huber(cohort, name, far * SETTLED)
        else:
            robust = cohort.fit(method, cohort.whole_actuals.values).predict(cohort.features())
    except InputError:
        return []
    if not _apart(robust, cohort.whole[name].predicted) > far:
        return []
    text = "Outliers that come in a group can escape the flags. A robust line shows where the other rows lie."
    return [
        Finding("robust_line_differs", text, name, Remedy("Add the robust line", "add_fit", method), severity="check")
    ]


def _rough_huber(cohort: Cohort, name: str, precision: float) -> Floats:
    """Its predictions, from least squares onward until a round moves them by less than `precision`."""
    predicted, actuals, features = cohort.whole[name].predicted, cohort.whole_actuals, cohort.features()
    # No weight for the held-out rows, which is cheaper than copying the others out of every feature.
    weight = None if actuals.weight is None else actuals.weight / actuals.weight.max()
    if cohort.held_out is not None:
        weight = np.where(cohort.held_out, 0.0, 1.0 if weight is None else weight)
    step = 0.0
    for _ in range(MOST_ROUNDS):
        if (found := huber_weights(actuals.values, predicted, weight)) is None:
            break
        line = least_squares(cohort.lines[name].basis, features, actuals.values, found[0])
        previous, predicted = predicted, line.predict(features)
        last, step = step, _apart(predicted, previous)
        # A line that is held by a group of far rows starts slowly, so the steps must be shrinking fast as well.
        if not step > precision * (1 if step < last / 3 else 0.01):
            break
    return predicted


def _apart(first: Floats, second: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(first - second))))


CHECKS: Stage[list[Finding]] = Stage("Checking the file", checks, findings=lambda found: found)
