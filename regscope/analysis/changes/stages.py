"""Everything that has changed, and the findings among it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regscope.analysis.binning import Division, division_by
from regscope.analysis.breakdown.segments import Breakdown, Segments, costs_of
from regscope.analysis.breakdown.stages import break_down, has_several_series, leading_models, series_division
from regscope.analysis.breakdown.telling import describing_divisions
from regscope.analysis.changes.movers import Movers, movers
from regscope.analysis.changes.sides import Earlier, Sides, baseline_sides, latest_sides, usual_latest
from regscope.analysis.changes.spots import spots_only_in
from regscope.analysis.changes.verdicts import Change, Flip, flips, model_changes
from regscope.analysis.cohort import model_called
from regscope.analysis.requirements import Judgement
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.weak_spots.measure import Spot
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing, percent
from regscope.metrics.by_group import Groups
from regscope.metrics.families.sizes import MEAN_ERROR, TOTAL_ERROR
from regscope.metrics.metric import Metric

MOST_MOVER_SEGMENTS = 2_000


@dataclass(frozen=True, eq=False)
class Changes:
    sides: Sides
    metric: Metric
    models: Mapping[str, Change]
    subject: str  # the model that there is most to tell of
    lead_has_changed: bool
    model: str  # the one whose movers and weak spots these are
    movers: Movers | None
    flips: Sequence[Flip]
    new_spots: Sequence[Spot]
    gone_spots: Sequence[Spot]
    lacking: Sequence[str]  # the columns that describe today's rows, and that the baseline does not have

    @property
    def may_lack_the_cause(self) -> bool:
        """Whether a clear change has no cause among the shared columns, while some column could not be tried."""
        is_unexplained = self.movers is not None and not self.movers.causes
        return bool(self.lacking) and is_unexplained and self.models[self.model].verdict != "unclear"


def changes_of(
    scoring: Scoring,
    sides: Sides,
    metric: Metric,
    focus: str | None,
    by: str,
    watched_requirements: tuple[str, ...],
    steps: tuple[str, ...],
    independent: bool,
) -> Changes:
    metric = MEAN_ERROR if metric is TOTAL_ERROR else metric  # a total grows with the number of rows
    now, before, changes = sides.now, sides.before, model_changes(sides, metric, independent)
    leader, former_leader = (next(filter(changes.__contains__, side.ranked(metric))) for side in (now, before))
    # A model that gets worse loses the lead, and must not drop out of the story for that.
    in_use = [model_called(name, sides.models) for name in (*steps[-1:], former_leader)]
    declined = [name for name in in_use if name and changes[name].verdict == "worse"]
    subject = next(filter(changes.__contains__, (scoring.candidate, *declined, *scoring.ranked(metric))))
    model = focus if focus and focus in changes else subject
    return Changes(
        sides,
        metric,
        changes,
        subject,
        former_leader != leader,
        model,
        movers(sides, model, metric, _divisions(now, by)),
        list(flips(sides, watched_requirements)),
        list(spots_only_in(now, before, model, metric, independent)),
        list(spots_only_in(before, now, model, metric, independent)),
        [name for name in now.cohort.dataset.guessable_columns if _is_lacking(name, now, before)],
    )


def _is_lacking(name: str, now: Scoring, before: Scoring) -> bool:
    dataset, earlier = now.cohort.dataset, before.cohort.dataset
    is_known = name in earlier.views or earlier.catalog.find_or_none(name) is not None
    return not is_known and name != dataset.catalog.tables[0].file_column


def _divisions(now: Scoring, by: str) -> list[Division]:
    """The chosen column and every one that describes the rows, but for the time itself."""
    dataset = now.cohort.dataset
    timed = {*dataset.time_columns, dataset.roles.origin, dataset.catalog.tables[0].file_column}
    divisions = [*([division_by(now.cohort, by)] if by else ()), *describing_divisions(now.cohort)]

    def is_timed(division: Division) -> bool:
        return not division.is_worked_out and bool(
            timed & {f.name for f in dataset.view(division.column).field.sources}
        )

    return [each for each in divisions if not is_timed(each) and len(each.present) <= MOST_MOVER_SEGMENTS]


def _asked(scoring: Scoring, earlier: Earlier | None, latest: int, **settings: Any) -> Changes | None:
    if earlier is None and not latest:
        return None
    sides = baseline_sides(scoring, earlier) if earlier else latest_sides(scoring, latest)
    return changes_of(scoring, sides, focus=None, **settings)


def _shown(scoring: Scoring, asked: Changes | None, focus: str | None, **settings: Any) -> Changes | None:
    if asked is not None:
        return asked if focus in (None, asked.model) else changes_of(scoring, asked.sides, focus=focus, **settings)
    count = usual_latest(scoring.cohort)
    return changes_of(scoring, latest_sides(scoring, count), focus=focus, **settings) if count else None


def _costliest(scoring: Scoring, changes: Changes | None, metric: Metric, **settings: Any) -> Breakdown | None:
    """The exception list of the rows that are now."""
    if changes is None or not has_several_series((now := changes.sides.now).cohort):
        return None
    division, model = series_division(now.cohort), changes.model
    breakdown = break_down(now, division, leading_models(now, metric, model), metric, **settings)
    codes = breakdown.segments.tally.groups.codes
    with suppress(InputError):  # the baseline's series may go by other columns
        earlier, sample = division.applied_to(changes.sides.before.cohort), changes.sides.before.cohort.scored[model]
        groups, values = Groups(sample.actuals, earlier.codes), np.full(len(earlier.labels), np.nan)
        values[groups.codes] = groups.values(sample, [metric])[metric]
        breakdown = replace(breakdown, earlier=values[codes])
    if changes.sides.kind in ("latest", "new_rows"):
        # A run of periods on one side, or a standing lean, shows only in the whole history.
        whole = Segments.of(scoring.cohort, division.applied_to(scoring.cohort), [model], [])
        leans = costs_of(scoring.cohort, whole, metric, "", settings["independent"])[model].leans
        leans = leans.at(whole.tally.groups.codes.searchsorted(codes))
        breakdown = replace(breakdown, costs={**breakdown.costs, model: replace(breakdown.costs[model], leans=leans)})
    return breakdown


def cause_sentence(changes: Changes) -> str:
    """Empty unless the model has clearly changed, and some column describes the rows."""
    moved, verdict = changes.movers, changes.models[changes.model].verdict
    if moved is None or verdict == "unclear":
        return ""
    measure, column = moved.measure, moved.division.column
    if not moved.causes:
        if changes.may_lack_the_cause:
            lacking = listing(changes.lacking, 4, "or")
            return f"No column that both files have shows a cause. The baseline has no {lacking}."
        return f"No one segment of {column} or of any other column explains most of the change."
    share = "All" if moved.explained > 0.995 else percent(moved.explained)
    what = f"{share} of the change in the {measure.name} of {changes.model}"
    labels = [moved.division.label(code) for code in moved.causes]
    if moved.is_mix:
        grown, former = (percent(shares[moved.causes[0]]) for shares in moved.shares)
        return f"{what} comes from the mix of {column}: {labels[0]} went from {former} to {grown} of the whole."
    now, before = ([measure.show(values[code], 3) for code in moved.causes] for values in moved.values)
    if len(labels) == 1:
        return f"{what} comes from the rows where {column} is {labels[0]}. There it went from {before[0]} to {now[0]}."
    each = (f"{label} (from {was} to {value})" for label, was, value in zip(labels, before, now, strict=True))
    return f"{what} comes from the rows where {column} is {listing(each, joiner='or')}."


def flip_sentence(flip: Flip, sides: Sides) -> str:
    def value(judgement: Judgement) -> str:
        shown = "undefined" if judgement.value is None else flip.requirement.metric.show(judgement.value)
        return shown + (f" in {judgement.segment}" if judgement.segment else "")

    now, before = ("meets", "failed") if flip.now.passes else ("fails", "met")
    return (
        f"{flip.model} {now} {flip.requirement} {sides.now_name} ({value(flip.now)}), "
        f"which it {before} {sides.before_name} ({value(flip.before)})."
    )


def _findings(changes: Changes | None) -> Iterator[Finding]:
    if changes is None:
        return
    model = changes.model
    told = [
        ("requirement_flipped", flip_sentence(flip, changes.sides), 96, not flip.now.passes)
        for flip in changes.flips
        if flip.model == model
    ]
    told += [("change_cause", cause_sentence(changes), 95, changes.models[model].verdict == "worse")]
    told += [("weak_spot_new", f"A new weak spot: {spot.sentence}", 61, True) for spot in changes.new_spots[:1]]
    for code, text, weight, is_bad in told:
        if text:
            # Of no one model, so that it is told even where another model leads.
            yield Finding(
                code,
                text,
                "" if changes.lead_has_changed else model,
                None,
                weight,
                "check" if is_bad else "note",
                "Changes",
                "changes",
            )


SETTINGS = ("metric", "by", "watched_requirements", "steps", "independent")
CHANGES = Stage("Comparing now with before", _asked, ("earlier", "latest", *SETTINGS), findings=_findings)
# The window follows the model on show, and compares the latest period of forecasts unasked.
SHOWN_CHANGES = Stage("Comparing the latest period", _shown, ("focus", *SETTINGS), (CHANGES,))
COSTLIEST = Stage(
    "Listing what costs most", _costliest, ("metric", "price", "benchmark", "independent"), (SHOWN_CHANGES,)
)
