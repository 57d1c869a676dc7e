"""Each metric against the size of the outliers, and against their share of the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.outliers.scenarios import Move, move_of, outcome
from regscope.analysis.outliers.settings import WhatIf
from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Bools, Floats
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.scoring import as_float, best_models

STEPS = 10
LARGEST_DEVIATIONS = 5.0
LARGEST_FACTOR = 6.0
LARGEST_SHARE = 0.5
GOLDEN = 0.6180339887498949


@dataclass(frozen=True, eq=False)
class Sweep:
    steps: Floats
    scores: Sequence[Mapping[str, Scores]]  # one per step; the first is the baseline

    def changes(self, model: str, metric: Metric) -> Floats:
        values = np.array([as_float(step[model][metric.key]) for step in self.scores])
        return np.asarray(metric.change(float(values[0]), values))

    def takeovers(self, metric: Metric) -> list[tuple[float, str]]:
        """The steps at which another model has the lead, and that model."""
        found, leaders = [], best_models(self.scores[0], metric)
        for step, scores in zip(self.steps.tolist(), self.scores, strict=True):
            best = best_models(scores, metric)
            if best and not set(best) & set(leaders):
                found.append((step, best[0]))
                leaders = best
        return found


@dataclass(frozen=True, eq=False)
class Sweeps:
    sign: int
    by_factor: bool
    size: Sweep  # in standard deviations of the actuals, or as a factor
    share: Sweep
    # Where the What if settings lie on the two axes.
    current_size: float
    current_share: float


def sweeps(scoring: Scoring, what_if: WhatIf, sweep_down: bool) -> Sweeps:
    cohort, baseline, metrics, sign = scoring.cohort, scoring.scores, scoring.shown, -1 if sweep_down else 1
    move = move_of(cohort, what_if)
    deviation = cohort.whole_actuals.deviation

    def sweep(steps: Floats, moves: Sequence[Move]) -> Sweep:
        found = (outcome(cohort, each, sign, what_if.refit, metrics).scores for each in moves)
        return Sweep(steps, [baseline, *found])

    if move.factor is None:
        current = move.shift / deviation if deviation else 0.0
        sizes = _through(np.linspace(0, max(LARGEST_DEVIATIONS, current), STEPS + 1), current)
        by_size = sweep(sizes, [replace(move, shift=size * deviation) for size in sizes[1:]])
    else:
        current = move.factor
        sizes = _through(np.linspace(1, max(LARGEST_FACTOR, current), STEPS + 1), current)
        by_size = sweep(sizes, [replace(move, factor=size) for size in sizes[1:]])

    scored = np.ones(len(move.moved), np.bool_) if cohort.held_out is None else cohort.held_out
    share, turns = float(move.moved[scored].mean()), _turns(move.moved, scored)
    shares = _through(np.linspace(0, max(LARGEST_SHARE, share), STEPS + 1), share)
    # Steps that would move the same rows, as among a few, are one.
    by_rows = {float(moved[scored].mean()): moved for moved in (turns <= step for step in shares[1:])}
    by_rows.pop(0.0, None)
    by_share = sweep(np.array([0, *by_rows]), [replace(move, moved=moved) for moved in by_rows.values()])
    return Sweeps(sign, move.factor is not None, by_size, by_share, current, share)


def _through(steps: Floats, current: float) -> Floats:
    """With the current setting in place of the step nearest to it, so that the sweep agrees with the scenario."""
    if current > steps[0]:
        steps[1 + np.abs(steps[1:] - current).argmin()] = current
    return steps


def _turns(moved: Bools, scored: Bools) -> Floats:
    """For each row, the share at which it starts to move. The scenario's rows come first, so the sets are nested."""
    turns, share = np.empty(len(moved)), moved[scored].mean()
    for among, low, high in ((moved, 0, share), (~moved, share, 1)):
        for part in (among & scored, among & ~scored):
            # Multiples of the golden ratio spread any share evenly over the rows.
            turns[part] = low + (high - low) * (np.arange(1, np.count_nonzero(part) + 1) * GOLDEN % 1)
    return turns


SWEEPS = Stage("Sweeping", sweeps, ("what_if", "sweep_down"))
