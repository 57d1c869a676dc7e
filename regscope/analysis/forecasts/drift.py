"""Whether the lean or the size of the errors clearly changes over time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.forecasts.recent import MOST_PERIODS, recent_step
from regscope.analysis.label_columns import label_columns
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.grouping import Grouping
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates
from regscope.base.arrays import Floats, Ints
from regscope.base.findings import Finding
from regscope.base.formatting import brief, percent
from regscope.data.selection.conditions import Among
from regscope.data.tables.keys import combined
from regscope.metrics.sample import Sample
from regscope.metrics.terms import MOST_RUNS

FEWEST_TIMES, FEWEST_ROWS, MOST_ROWS = 12, 30, 20_000
LEVEL = 0.99  # two things are tested, on errors that may wander by themselves
CAP = 4  # in mean absolute errors
# From the first time to the last, in mean absolute errors.
LEAST_LEAN, LEAST_GROWTH = 0.5, 0.35


@dataclass(frozen=True)
class Drift:
    kind: Literal["lean", "size"]
    # The mean error, or the mean absolute error, in the first and the last third of the time.
    early: float
    late: float
    # For a lean that has set in lately, those are before it and since, and may be shares of the actuals.
    since: str = ""
    where: str = ""
    is_share: bool = False


@dataclass(frozen=True, eq=False)
class Drifts:
    column: str  # empty for the order of the file
    by_model: Mapping[str, Drift | None]
    has_page: bool


class Trends:
    """Each row is set against the others of its series and horizon, so that a changing mix of those is no drift."""

    def __init__(self, cohort: Cohort, positions: Ints, times: Floats, independent: bool) -> None:
        self._positions, self._actuals = positions, cohort.actuals.take(positions)
        timeline, series = cohort.dataset.forecast, self._actuals.series
        self._series = self._strata = None if timeline is None or series is None else combined([series])
        if timeline is not None and timeline.ahead is not None and self._series is not None:
            ahead = cohort.scored_of_whole(timeline.ahead)[positions]
            self._strata = combined([self._series, np.unique(ahead, return_inverse=True)[1]])
        distinct, turns = np.unique(times, return_inverse=True)
        count = min(len(distinct), MOST_RUNS)
        self._groups = Grouping(self._actuals, count, turns * count // len(distinct), serial=not independent)
        self._time = turns / max(len(distinct) - 1, 1)
        self._along = self._centred(self._time, self._strata)
        self.can_tell = count >= FEWEST_TIMES and bool(np.abs(self._along).max() > 1e-9)

    def drift(self, sample: Sample) -> Drift | None:
        errors = sample.errors(self._positions)
        usual = np.abs(errors) - self._centred(np.abs(errors), self._series)
        scaled = np.clip(np.divide(errors, usual, out=np.zeros(len(errors)), where=usual > 0), -CAP, CAP)
        if usual.max() <= 1e-12 * np.abs(self._actuals.values).max():
            return None
        if change := self._change(scaled, LEAST_LEAN):
            return self._told("lean", errors, change)
        change = self._change(np.abs(scaled), LEAST_GROWTH)
        return self._told("size", np.abs(errors), change) if change else None

    def _centred(self, values: Floats, codes: Ints | None) -> Floats:
        if codes is None:
            return values - self._actuals.mean_of(values)
        means = np.bincount(codes, self._actuals.weighted(values)) / np.bincount(codes, self._actuals.weight)
        return np.asarray(values - np.nan_to_num(means)[codes])

    def _change(self, values: Floats, least: float) -> float:
        """Over the whole time, by least squares. 0 unless it is clear and large."""
        pull = self._actuals.weighted(self._along)
        pull = pull / (pull * self._along).sum()
        slope = float((pull * values).sum())
        if not abs(slope) >= least:
            return 0.0
        effects = self._groups.totals(pull * (self._centred(values, self._strata) - slope * self._along))
        return slope if abs(slope) > self._groups.half_width(effects, LEVEL) else 0.0

    def _told(self, kind: Literal["lean", "size"], values: Floats, change: float) -> Drift | None:
        """Plain means must tell the same story, or the sentence would contradict itself."""
        thirds = (self._time <= 1 / 3, self._time >= 2 / 3)
        early, late = (self._actuals.take(own).mean_of(values[own]) for own in thirds)
        return Drift(kind, early, late) if (late - early) * change > 0 else None


def drifts(scoring: Scoring, estimates: Estimates, independent: bool) -> Drifts | None:
    cohort, dataset = scoring.cohort, scoring.cohort.dataset
    actuals, column = cohort.actuals, dataset.roles.order or ""
    # The order of the file stands for time only where it is no sort, and no run of one subject after another.
    if len(actuals) < FEWEST_ROWS or not (column or (estimates.groupings[-1].serial and actuals.clusters is None)):
        return None
    positions: Ints = np.arange(min(len(actuals), MOST_ROWS))
    if len(actuals) > MOST_ROWS:
        positions = np.unique(np.random.default_rng(0).integers(len(actuals), size=MOST_ROWS))
    times = cohort.of_scored(dataset.sort_key(column))[positions] if column else positions.astype(np.float64)
    positions, times = positions[np.isfinite(times)], times[np.isfinite(times)]
    with np.errstate(all="ignore"):
        if len(positions) < FEWEST_ROWS or not (trends := Trends(cohort, positions, times, independent)).can_tell:
            return None
        lately = _Lately(cohort, positions, times) if column else None

        def drift(sample: Sample) -> Drift | None:
            if cohort.models[sample.name].in_sample:
                return None
            return (lately and lately.drift(sample)) or trends.drift(sample)

        return Drifts(column, scoring.by_model(drift), dataset.forecast is not None)


class _Lately:
    def __init__(self, cohort: Cohort, positions: Ints, times: Floats) -> None:
        self._cohort, self._positions, self._times = cohort, positions, times
        distinct, turns = np.unique(times, return_inverse=True)
        self._periods = turns * min(len(distinct), MOST_PERIODS) // len(distinct)
        self._groups = [("", np.ones(len(positions), np.bool_))]
        for column in label_columns(cohort, positions):
            labelled = enumerate(column.labels)
            self._groups += [(Among(column.name, (label,)).words, column.codes == code) for code, label in labelled]

    def drift(self, sample: Sample) -> Drift | None:
        if (step := recent_step(sample.take(self._positions), self._periods, self._groups)) is None:
            return None
        first = self._positions[np.where(self._periods >= step.start, self._times, np.inf).argmin()]
        dataset = self._cohort.dataset
        observation = dataset.rows.searchsorted(self._cohort.actuals.rows[[first]])
        since = dataset.cells(dataset.roles.order or "", observation)[0].strip().removesuffix(" 00:00:00")
        return Drift("lean", step.before, step.since, since, step.where, step.is_share)


def drift_sentence(model: str, drift: Drift, column: str) -> str:
    when = "over time" if column else "down the file"
    if drift.since:
        before, since = (
            f"{percent(abs(lean)) if drift.is_share else brief(abs(lean), 2)} too {'low' if lean > 0 else 'high'}"
            for lean in (drift.early, drift.late)
        )
        where = f" where {drift.where}" if drift.where else ""
        return f"Since {column} {drift.since}, {model} has run {since}{where}. Before, it was {before}."
    if drift.kind == "size":
        way = "grow" if drift.late > drift.early else "shrink"
        return (
            f"The errors of {model} {way} {when}: {brief(drift.early)} on average in the first third, "
            f"and {brief(drift.late)} in the last."
        )
    early, late = (f"{brief(abs(own), 2)} too {'low' if own > 0 else 'high'}" for own in (drift.early, drift.late))
    return f"The bias of {model} drifts {when}: {early} in the first third, and {late} in the last."


def _findings(found: Drifts | None) -> Iterator[Finding]:
    for model, drift in found.by_model.items() if found else ():
        if found and drift is not None:
            page = "Over time" if found.has_page else ""
            text = drift_sentence(model, drift, found.column)
            yield Finding(
                "drift", text, model, weight=76 if drift.since else 55, severity="check", page=page, chapter="time"
            )


DRIFT = Stage("Looking for drift", drifts, ("independent",), (ESTIMATES,), _findings)
