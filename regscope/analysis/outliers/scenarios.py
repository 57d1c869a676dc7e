"""What the metrics would be if some actuals were outliers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.outliers.settings import DEFAULT_FACTOR, WhatIf
from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Bools, Floats
from regscope.base.parallel import each
from regscope.fits.line import Line
from regscope.metrics.families.sizes import RMSLE
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.revision import Revision
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.scoring import score

SIGNS = {"positive": 1, "negative": -1}


@dataclass(frozen=True, eq=False)
class Move:
    """Which of the kept rows move, and by how much: by `factor` where there is one, otherwise by `shift`."""

    moved: Bools
    shift: float
    factor: float | None

    def apply(self, actual: Floats, sign: int) -> Floats:
        positions, values = np.flatnonzero(self.moved), actual.copy()
        values[positions] = self.displaced(actual[positions], sign)
        return values

    def displaced(self, chosen: Floats, sign: int) -> Floats:
        """Where these actuals land when they are moved."""
        with np.errstate(all="ignore"):
            if self.factor is None:
                return chosen + sign * self.shift
            return chosen * self.factor if sign > 0 else chosen / self.factor


@dataclass(frozen=True, eq=False)
class Outcome:
    scores: Mapping[str, Scores]
    lines: Mapping[str, Line]  # the fits, refitted where that was asked for


@dataclass(frozen=True, eq=False)
class Scenarios:
    what_if: WhatIf
    move: Move
    moved_scored: int
    outcomes: Mapping[str, Outcome]  # "positive" and "negative"
    # Where the shift alone leaves RMSLE undefined: the same scenarios under the default factor.
    rmsle_by_factor: Mapping[str, Outcome] | None


def scenarios(scoring: Scoring, what_if: WhatIf, focus: str | None) -> Scenarios:
    """Of the model in `focus`, or of every model."""
    cohort = scoring.cohort if focus is None else scoring.cohort.scoring_only(focus)
    baseline, metrics = scoring.scores, scoring.shown
    move = move_of(cohort, what_if)
    outcomes = {name: outcome(cohort, move, sign, what_if.refit, metrics) for name, sign in SIGNS.items()}
    by_factor = None
    if move.factor is None and any(
        baseline[model][RMSLE.key].value is not None and scores[RMSLE.key].value is None
        for found in outcomes.values()
        for model, scores in found.scores.items()
    ):
        scaled = replace(move, factor=DEFAULT_FACTOR)
        by_factor = {name: outcome(cohort, scaled, sign, what_if.refit, [RMSLE]) for name, sign in SIGNS.items()}
    moved_scored = move.moved if cohort.held_out is None else move.moved[cohort.held_out]
    return Scenarios(what_if, move, int(np.count_nonzero(moved_scored)), outcomes, by_factor)


def move_of(cohort: Cohort, what_if: WhatIf) -> Move:
    moved = np.zeros(len(cohort.dataset.actual), dtype=np.bool_)
    moved[:: what_if.every] = True
    shift = what_if.deviations * cohort.whole_actuals.deviation if what_if.shift is None else what_if.shift
    return Move(moved if cohort.kept is None else moved[cohort.kept], shift, what_if.factor)


def outcome(cohort: Cohort, move: Move, sign: int, refit: bool, metrics: Sequence[Metric]) -> Outcome:
    actuals, lines = cohort.actuals, cohort.lines
    positions = np.flatnonzero(move.moved if cohort.held_out is None else move.moved[cohort.held_out])
    displaced = move.displaced(actuals.values[positions], sign)
    if refit and lines:
        values = move.apply(cohort.whole_actuals.values, sign)
        lines = {name: cohort.fit(cohort.models[name].method, values) for name in lines}

    @cache
    def moved() -> Actuals:
        values = actuals.values.copy()
        values[positions] = displaced
        return replace(actuals, name=f"{actuals.name}, once moved,", values=values)

    revision = Revision(actuals, positions, displaced, lambda sample: sample.against(moved()))

    def rescore(sample: Sample) -> Scores:
        if refit and sample.name in lines:
            predicted = lines[sample.name].predict(cohort.features(cohort.held_out))
            return score(replace(sample, actuals=moved(), predicted=predicted), metrics)
        return revision.score(sample, metrics)

    return Outcome(each(rescore, cohort.scored, len(actuals)), lines)


SCENARIOS = Stage("Adding outliers", scenarios, ("what_if", "focus"))
