"""The gap between two models, and what makes it clear when many are compared."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.uncertainty.deciding import row_gains
from regscope.analysis.uncertainty.grouping import LEVEL, Grouping
from regscope.analysis.uncertainty.intervals import Estimate, Interval, estimate, paired_gap
from regscope.base.lazy import lazy
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import median
from regscope.metrics.families.sizes import MAE
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.ranks import mid_ranks
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import score

# A lead of more than this share of the error is never put down to rounding.
MOST_ROUNDING = 1e-4
# Between equal models, one wins this many independent rows out of as many about twice in a million.
FEWEST_ROWS_FOR_A_SWEEP = 20
# Errors whose ranks follow one another more closely than this can win row after row by chance.
MOST_PERSISTENCE = 0.4
ROWS_TO_JUDGE_PERSISTENCE = 10_000


@dataclass(frozen=True)
class Gap:
    """Positive where the first model, usually the leader, is the better one."""

    value: float
    interval: Interval | None

    @property
    def is_lead(self) -> bool:
        return self.interval is not None and self.interval[0] > 0

    @property
    def is_deficit(self) -> bool:
        return self.interval is not None and self.interval[1] < 0

    def beyond(self, noise: float) -> "Gap":
        """A lead no larger than `noise` is a tie."""
        if not 0 < self.value <= noise:
            return self
        return Gap(0.0, self.interval and (min(self.interval[0], -noise), max(self.interval[1], noise)))

    def reversed(self) -> "Gap":
        return Gap(0.0 - self.value, self.interval and (-self.interval[1], -self.interval[0]))


@dataclass(frozen=True, eq=False)
class Contender:
    """One model on some rows, with its Estimate of the metric on which it is compared."""

    sample: Sample
    scores: Scores
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Duel:
    metric: Metric
    better: Contender
    worse: Contender

    def gap(self, level: float = LEVEL) -> Gap:
        gap = Gap(*paired_gap(self.metric, self.better.estimate, self.worse.estimate, level))
        if gap.value > 0 and gap.interval is not None and not gap.is_lead and self._swept_share:
            gap = Gap(gap.value, (gap.value * self._swept_share, gap.interval[1]))
        return gap.beyond(self._rounding)

    @lazy
    def _rounding(self) -> float:
        """How far the metric can move through the rounding of the values to binary, which grows with the actuals."""
        sample, mae = self.better.sample, self.better.scores[MAE.key].value
        if not mae:
            return 0.0
        typical = median(np.abs(sample.actuals.values[:: len(sample) // 1_000 + 1]))
        share = min(2 * sys.float_info.epsilon * typical / mae, MOST_ROUNDING)
        return abs(self.better.estimate.value - self.metric.perfect) * share

    @lazy
    def _swept_share(self) -> float:
        """Where the better model never loses a row: the share of its lead left if each win were its smallest. Or 0.

        One huge win widens a symmetric interval past zero, although it only adds to the evidence.
        """
        ours, theirs = self.better.sample, self.worse.sample
        loss = self.metric.loss or self.metric.sweep_loss
        groupings = [grouping for grouping, _ in self.better.estimate.effects]
        if loss is None or any(0 < grouping.clusters < FEWEST_ROWS_FOR_A_SWEEP for grouping in groupings):
            return 0.0
        wins, least, total = 0, np.inf, 0.0
        with np.errstate(all="ignore"):
            for span in spans(len(ours)):
                gains = row_gains(ours, theirs, loss, span)
                if not (gains >= 0).all():
                    return 0.0
                won = gains[gains > 0]
                wins, least, total = wins + len(won), won.min(initial=least), total + won.sum()
            serial = any(grouping.serial for grouping in groupings)
            if wins < FEWEST_ROWS_FOR_A_SWEEP or (serial and _persists(ours) and _persists(theirs)):
                return 0.0
            return float(least / total * wins)


def level_among(tests: int) -> float:
    """The level at which each of so many intervals must hold, for all to hold together in 95% of cases."""
    return LEVEL if tests <= 1 else 1 - (1 - LEVEL) / tests


def pairs_among(count: int) -> int:
    return count * (count - 1) // 2


def stepped_down(duels: Mapping[str, Duel], tests: Callable[[int], int]) -> dict[str, Gap]:
    """The gaps, with intervals that allow for the `tests` among so many undecided duels.

    Each duel that is decided eases the level for the rest, so hopeless models cost no power. All intervals are given
    at the last level, so that exactly those of the decided duels lie above zero.
    """
    undecided = list(duels)
    while True:
        checkpoint()
        level = level_among(tests(len(undecided)))
        gaps = {name: duels[name].gap(level) for name in undecided}
        left = [name for name in undecided if not gaps[name].is_lead]
        if len(left) == len(undecided):
            return {name: gaps.get(name) or duel.gap(level) for name, duel in duels.items()}
        undecided = left


def contender(sample: Sample, metric: Metric, groups: Sequence[Grouping]) -> Contender | None:
    """On other rows than the review's own. None where the metric is undefined."""
    scores = score(sample, [metric, MAE])
    found = estimate(sample, scores, [metric], groups).get(metric.key)
    return None if found is None else Contender(sample, scores, found)


def gaps_over(benchmark: Contender, others: Mapping[str, Contender], metric: Metric) -> dict[str, Gap]:
    """Positive where the other is better. The intervals allow for how many others there are."""
    limit = metric.badness(benchmark.estimate.value)
    ahead = {name for name, own in others.items() if metric.badness(own.estimate.value) < limit}
    duels = {
        name: Duel(metric, *((own, benchmark) if name in ahead else (benchmark, own))) for name, own in others.items()
    }
    gaps = stepped_down(duels, lambda undecided: undecided)
    return {name: gap if name in ahead else gap.reversed() for name, gap in gaps.items()}


def _persists(sample: Sample) -> bool:
    sequence, first = sample.actuals.sequence, slice(ROWS_TO_JUDGE_PERSISTENCE)
    ranks = mid_ranks(sample.errors(first if sequence is None else np.argsort(sequence)[first]), None) - 0.5
    return bool(ranks[1:] @ ranks[:-1] > MOST_PERSISTENCE * (ranks @ ranks))
