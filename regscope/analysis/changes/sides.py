"""Which rows are "now" and which are "before"."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring
from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.errors import InputError, UnusableBaseline
from regscope.base.formatting import counted, listing
from regscope.data.selection.conditions import spelled
from regscope.data.selection.matching import Observed, shared_rows
from regscope.data.tables.keys import agree, distinct_values
from regscope.metrics.sample import all_but

PERIODS_IN_A_YEAR = {"month": 12, "quarter": 4, "week": 52, "day": 364}  # so that weekdays match
FEWEST_LATEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Earlier:
    """A baseline, scored under today's settings."""

    name: str
    scoring: Scoring


@dataclass(frozen=True, eq=False)
class Sides:
    kind: Literal["latest", "new_rows", "paired", "samples"]
    now: Scoring
    before: Scoring
    now_name: str  # as in "in 2025-12", or "now"
    before_name: str
    models: Sequence[str]  # that both have
    remarks: Sequence[str]  # on what is compared, and what is left out
    periods: Mapping[str, Scoring]  # these two, and any others that are worth setting beside them


def _part(scoring: Scoring, chosen: Bools) -> Scoring:
    return replace(Scoring.of(scoring.cohort.only(chosen), scoring.shown), candidate=scoring.candidate)


def _times(cohort: Cohort) -> Floats:
    return cohort.of_scored(cohort.dataset.sort_key(cohort.dataset.roles.order or ""))


def _ascending(times: Floats) -> Floats:
    distinct = distinct_values(times)[1]
    return np.sort(distinct[np.isfinite(distinct)])


def period_name(cohort: Cohort) -> str:
    """From the first to the last time of the scored rows, as in "2025-10 to 2025-12". Empty where they have none."""
    dataset, order = cohort.dataset, cohort.dataset.roles.order
    if not order or not np.isfinite(times := _times(cohort)).any():
        return ""
    ends = dataset.rows.searchsorted(cohort.actuals.rows[[np.nanargmin(times), np.nanargmax(times)]])
    view = dataset.view(order)
    if view.field.cells.kind != "date" or view.field.cells.doubt:
        return f"{order} " + " to ".join(dict.fromkeys(text.strip() for text in dataset.cells(order, ends)))
    is_monthly = dataset.timeline is not None and dataset.timeline.steps.period == "month"
    return " to ".join(dict.fromkeys(text[:7] if is_monthly else text for text in spelled(view.clock()[ends], True)))


def usual_latest(cohort: Cohort) -> int:
    """How many periods to call the latest when nobody has said: one, or a fifth where one has few rows. 0 for none."""
    if cohort.dataset.forecast is None or len(distinct := _ascending(times := _times(cohort))) < 2:
        return 0
    return 1 if np.count_nonzero(times == distinct[-1]) >= FEWEST_LATEST_ROWS else max(len(distinct) // 5, 1)


def latest_sides(scoring: Scoring, count: int) -> Sides:
    cohort, order = scoring.cohort, scoring.cohort.dataset.roles.order
    if not order:
        raise InputError(
            "The latest periods need the time of each row, and no column was taken for that.", "Use --order."
        )
    distinct = _ascending(times := _times(cohort))
    if len(distinct) <= count:
        had = counted(len(distinct), "period")
        raise InputError(f"The scored rows have {had} by {order}, so none is left before the last {count:,}.")
    now, before = _part(scoring, times >= distinct[-count]), _part(scoring, times < distinct[-count])
    others = {
        label: _part(scoring, rows) for label, rows in _other_periods(cohort, times, distinct, count) if rows.any()
    }
    periods = {"Latest": now, **others, "All before": before}
    undated = int(np.count_nonzero(np.isnan(times)))
    remarks = [f"{counted(undated, 'row')} with no {order} cannot be placed, on either side."] * bool(undated)
    named = {f"{label} ({period_name(part.cohort)})": part for label, part in periods.items()}
    return Sides("latest", now, before, f"in {period_name(now.cohort)}", "before", list(scoring.scores), remarks, named)


def _other_periods(cohort: Cohort, times: Floats, distinct: Floats, count: int) -> Iterator[tuple[str, Bools]]:
    if len(distinct) > 2 * count:
        yield "Just before", (times >= distinct[-2 * count]) & (times < distinct[-count])
    if count == 1 and len(distinct) > 3:
        yield "Last three", times >= distinct[-3]
    timeline = cohort.dataset.timeline
    if timeline is not None and count <= (year := PERIODS_IN_A_YEAR.get(timeline.steps.period, 0)):
        steps = cohort.scored_of_whole(timeline.steps.of_row)
        yield "A year earlier", np.isin(steps + year, np.unique(steps[times >= distinct[-count]]))


def baseline_sides(scoring: Scoring, earlier: Earlier) -> Sides:
    ours, theirs, name = scoring.cohort, earlier.scoring.cohort, earlier.name
    if not (models := [model for model in ours.scored if model in theirs.scored]):
        lists = f"It has {listing(theirs.scored)}, and this review has {listing(ours.scored)}."
        raise UnusableBaseline(f"The baseline {name} shares no model with this review. {lists}")
    remarks = [
        f"{listing(left_out)} {'is' if len(left_out) == 1 else 'are'} scored only in {where}, and so not compared."
        for cohort, where in ((ours, "this review"), (theirs, name))
        if (left_out := [model for model in cohort.scored if model not in models])
    ]
    here, there = shared_rows(_observed(ours, models), _observed(theirs, models))
    fresh, changed = len(ours.actuals) - len(here), np.zeros(len(here), np.bool_)
    for model in models:
        changed |= ~agree(ours.scored[model].predicted[here], theirs.scored[model].predicted[there])
    restated = int(np.count_nonzero(~agree(ours.actuals.values[here], theirs.actuals.values[there])))
    if not len(here):
        remarks.append("They share no rows, so they are compared as two samples.")
        return _sides("samples", scoring, earlier.scoring, "now", name, models, remarks)
    if not fresh or (len(here) >= fresh and changed.mean() > 0.5):
        now, before = _paired(scoring, earlier.scoring, models, here, there)
        others = fresh + len(theirs.actuals) - len(there)
        remarks.append(f"They are compared row by row, on the {counted(len(here), 'row')} that both have.")
        remarks += [f"That leaves out {counted(others, 'row')} that only one has."] * bool(others)
        remarks += [f"The actual has changed in {counted(restated, 'row')}; both are scored on today's."] * bool(
            restated
        )
        return _sides("paired", now, before, "now", name, models, remarks)
    now, revised = _part(scoring, all_but(here, len(ours.actuals))), int(np.count_nonzero(changed))
    remarks.append(f"{counted(len(here), 'row is', 'rows are')} in {name} too, so only the new ones count as now.")
    remarks += [f"Of those earlier rows, {restated:,} have another actual today."] * bool(restated)
    remarks += [f"Of those earlier rows, {revised:,} have another prediction today."] * bool(revised)
    return _sides("new_rows", now, earlier.scoring, f"on the {counted(fresh, 'new row')}", name, models, remarks)


def _observed(cohort: Cohort, models: Sequence[str]) -> Observed:
    positions = cohort.of_scored(np.arange(len(cohort.dataset.rows)))
    return Observed(cohort.dataset, positions, [cohort.scored[model].predicted for model in models[:3]])


def _paired(
    scoring: Scoring, earlier: Scoring, models: Sequence[str], here: Ints, there: Ints
) -> tuple[Scoring, Scoring]:
    """Today's rows, with today's predictions and with the earlier ones. `here` ascends."""
    now = _part(scoring, ~all_but(here, len(scoring.cohort.actuals)))
    scored = {model: earlier.cohort.scored[model].take(there, now.cohort.actuals) for model in models}
    return now, Scoring.of(replace(now.cohort, lines={}, whole=scored, scored=scored), scoring.shown)


def _sides(
    kind: Literal["new_rows", "paired", "samples"],
    now: Scoring,
    before: Scoring,
    now_name: str,
    baseline: str,
    models: Sequence[str],
    remarks: Sequence[str],
) -> Sides:
    spans = [f" ({span})" if (span := period_name(side.cohort)) else "" for side in (now, before)]
    periods = {f"{'New rows' if kind == 'new_rows' else 'Now'}{spans[0]}": now, f"In {baseline}{spans[1]}": before}
    return Sides(kind, now, before, now_name, f"in {baseline}", models, remarks, periods)
