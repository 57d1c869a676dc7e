"""The gap between two models, and what makes it clear when many are compared."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.uncertainty.deciding import row_gains
from regscope.analysis.uncertainty.flips import MOST_BLOCKS, Blocks, in_blocks, inflation, persistence
from regscope.analysis.uncertainty.grouping import LEVEL, Grouping, joined
from regscope.analysis.uncertainty.intervals import Estimate, Interval, estimate, paired_gap
from regscope.base.arrays import Floats
from regscope.base.lazy import lazy
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import median
from regscope.metrics.families.sizes import MAE
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import score
from regscope.metrics.terms import error

# A lead of more than this share of the error is never put down to rounding.
MOST_ROUNDING = 1e-4
# A second try at the same question is held to a level so many times stricter.
SECOND_TRY = 10
LARGEST_GAIN = 1e150  # beyond it, the search for a bound could overflow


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

    @property
    def persistence(self) -> float:
        """Of its errors from one block to the next, in the order of the rows."""
        if not self.estimate.effects:
            return 0.0
        grouping, known = self.estimate.effects[-1][0], self.sample.known.persistence
        if grouping not in known:
            live = grouping.shares > 0
            count = min(int(np.count_nonzero(live)), MOST_BLOCKS)
            with np.errstate(all="ignore"):
                sums = grouping.sums(self.sample, [error])[error]
                known[grouping] = persistence(in_blocks(sums[live], count) / in_blocks(grouping.weights[live], count))
        return known[grouping]


@dataclass(frozen=True, eq=False)
class Duel:
    metric: Metric
    better: Contender
    worse: Contender
    field: Sequence[Contender] = ()  # all the models that are being compared

    def gap(self, level: float = LEVEL) -> Gap:
        value, interval = paired_gap(self.metric, self.better.estimate, self.worse.estimate, level)
        if interval is not None:
            low, high = self._flipped(value, interval, level) if value > 0 else interval
            # The other model cannot do better than perfect.
            interval = max(low, -self.metric.distance(self.better.estimate.value)), high
        return Gap(value, interval).beyond(self._rounding)

    def is_lead(self, level: float = LEVEL) -> bool:
        """What `gap` would say. Where one test settles it, the interval's ends are not sought."""
        tail = (1 - level) / 2
        if self.better.estimate.losses and any(way.rules_out_a_lead(level) for way in self._ways):
            return False
        if len(self._ways) == 1 and (blocks := self._ways[0].exact_blocks(tail)) and self._value > self._rounding:
            return blocks.exceeds(0, tail) and self.better.estimate.interval is not None
        return self.gap(level).is_lead

    def _flipped(self, value: float, interval: Interval, level: float) -> Interval:
        """The interval from swapping signs, where that serves better than Student's."""
        is_paired = bool(self.better.estimate.losses)
        if not (is_paired or interval[0] <= 0) or not self._ways:
            return interval
        below, above = zip(*(way.reaches(value, level) for way in self._ways), strict=True)
        low, high = (
            joined([(way.grouping, at) for way, at in zip(self._ways, end, strict=True)]) for end in (below, above)
        )
        if not math.isfinite(low + high):
            return interval
        return (value - low, value + high) if is_paired else (max(value - low, interval[0]), interval[1])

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
    def _value(self) -> float:
        return paired_gap(self.metric, self.better.estimate, self.worse.estimate)[0]

    @lazy
    def _ways(self) -> list["_Gains"]:
        """Empty for a metric that is no sum of losses, unless one model is ahead in every row."""
        ours, theirs = self.better.estimate, self.worse.estimate
        with np.errstate(all="ignore"):
            pairs = zip(ours.losses, theirs.losses, strict=False)
            sums = [(grouping, other - first) for (grouping, first), (_, other) in pairs]
            if not sums and (swept := self._swept_gains()) is not None:
                sums = [(grouping, grouping.totals(swept)) for grouping, _ in ours.effects]
            return [_Gains(way, gains / gains.sum() * self._value, self, not ours.losses) for way, gains in sums]

    def _swept_gains(self) -> Floats | None:
        """Each row's, where the better model loses none."""
        ours, theirs, loss = self.better.sample, self.worse.sample, self.metric.sweep_loss
        if loss is None or not all((row_gains(ours, theirs, loss, span) >= 0).all() for span in spans(len(ours))):
            return None
        return row_gains(ours, theirs, loss, slice(None))


@dataclass(frozen=True, eq=False)
class _Gains:
    """What each group adds to a lead."""

    grouping: Grouping
    gains: Floats
    duel: Duel
    is_sweep: bool = False

    def exact_blocks(self, tail: float) -> Blocks | None:
        """Where the groups are few, and yet enough to tell."""
        blocks = self._blocks if self.grouping.count <= MOST_BLOCKS and not self.is_sweep else None
        return blocks if blocks and blocks.can_tell(tail) else None

    def rules_out_a_lead(self, level: float) -> bool:
        """Whether both tests fail even among independent blocks, which spares measuring how they depend."""
        if (blocks := self._independent_blocks) is None or blocks.exceeds(0, (1 - level) / 2):
            return False
        return bool(self.grouping.half_width(self.gains, level) >= self.gains.sum())

    def reaches(self, gap: float, level: float) -> tuple[float, float]:
        """How far the interval reaches below the gap, and above it."""
        tail = (1 - level) / 2
        if blocks := self.exact_blocks(tail):
            return gap - blocks.lowest(tail), blocks.highest(tail) - gap
        half = math.inf if self.is_sweep else self.grouping.half_width(self.gains, level)
        # Many groups make Student's interval good, unless a few huge wins have widened it.
        if not half < gap and (blocks := self._blocks) and blocks.exceeds(0, tail / SECOND_TRY):
            return gap - blocks.lowest(tail / SECOND_TRY), 0 if self.is_sweep else half
        return half, half

    @lazy
    def _independent_blocks(self) -> Blocks | None:
        grouping = self.grouping
        live = grouping.shares > 0
        if not (np.abs(self.gains) < LARGEST_GAIN).all() or grouping.shares[live].min() < 1 / LARGEST_GAIN:
            return None
        count = min(int(np.count_nonzero(live)), MOST_BLOCKS)
        return Blocks(in_blocks(self.gains[live], count), in_blocks(grouping.shares[live], count))

    @lazy
    def _blocks(self) -> Blocks | None:
        grouping, duel, blocks = self.grouping, self.duel, self._independent_blocks
        if blocks is None or not grouping.serial:
            return blocks
        of_errors = (duel.better.persistence + duel.worse.persistence) / 2
        if duel.field and grouping.count <= MOST_BLOCKS:  # few rows show it poorly, and the other models show it too
            of_errors = (of_errors + sum(model.persistence for model in duel.field) / len(duel.field)) / 2
        inflated = inflation(of_errors, blocks.gains / blocks.shares)
        return None if inflated is None else replace(blocks, inflation=inflated)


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
        left = [name for name in undecided if not duels[name].is_lead(level)]
        if len(left) == len(undecided):
            return {name: duel.gap(level) for name, duel in duels.items()}
        undecided = left


def gap_between(first: Contender, second: Contender, metric: Metric) -> Gap:
    """Positive where the first is the better one."""
    return gaps_over(second, {"": first}, metric)[""]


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
