"""The segments that explain a change, with a change of their errors told apart from a change of their mix."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.binning import Division
from regscope.analysis.changes.sides import Sides
from regscope.analysis.uncertainty.grouping import critical_value
from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.metrics.by_group import Groups
from regscope.metrics.families.relative import PERCENT_BIAS, actual_size
from regscope.metrics.families.scaled import has_scale
from regscope.metrics.families.sizes import MAE, MEAN_ERROR, RMSE
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import value_of
from regscope.metrics.terms import Batch, one, squared

CHANCE = 0.01  # of naming a segment for nothing, among all that were tried
LEAST_EXPLAINED, MOST_NAMED, FEWEST_ROWS = 0.4, 3, 10


@dataclass(frozen=True, eq=False)
class Movers:
    """Arrays have an entry for each code of the division. The two parts of all segments add up to the change."""

    division: Division
    measure: Metric  # the main metric or, where that is no ratio of sums, one that is
    counts: tuple[Ints, Ints]  # of rows: now, and before
    shares: tuple[Floats, Floats]  # of the volume
    values: tuple[Floats, Floats]  # of the measure
    from_error: Floats
    from_mix: Floats
    surprise: Floats  # in standard errors: how much more it has changed than the other rows
    shift: Floats  # likewise for its share of the volume
    causes: Sequence[int] = ()  # the segments that clearly explain much of the change
    is_mix: bool = False  # whether they do so by their share

    @property
    def change(self) -> float:
        return float(self.from_error.sum() + self.from_mix.sum())

    @property
    def order(self) -> Ints:
        """The segments that have rows. Those that add most to the change come first."""
        order = np.argsort(-(self.from_error + self.from_mix) * (self.change or 1), kind="stable")
        return order[(self.counts[0] + self.counts[1])[order] > 0]

    @property
    def explained(self) -> float:
        """The share of the change that the causes explain."""
        return float((self.from_mix if self.is_mix else self.from_error[list(self.causes)]).sum() / self.change)


def measure_for(metric: Metric) -> Metric:
    is_ratio = metric.terms[:1] == (metric.loss,) and {*metric.terms[1:]} <= {actual_size, has_scale}
    if (is_ratio and metric.combine and not metric.reads_extremes) or metric in (MEAN_ERROR, PERCENT_BIAS):
        return metric
    return RMSE if metric.loss is squared else MAE


def movers(sides: Sides, model: str, metric: Metric, divisions: Sequence[Division]) -> Movers | None:
    """By whichever of the divisions of today's rows explains the change best."""
    with np.errstate(all="ignore"):
        candidates = list(_candidates(sides, model, measure_for(metric), divisions))
        limit = critical_value(math.inf, 1 - CHANCE / max(sum(len(each.order) for each in candidates), 1))
        judged = [_with_causes(candidate, limit) for candidate in candidates]
    return max(judged, key=lambda each: (bool(each.causes), _strength(each)), default=None)


def _strength(movers: Movers) -> float:
    if movers.causes:
        return min(movers.explained, 1) - (0 if movers.is_mix else movers.shares[0][list(movers.causes)].sum() / 2)
    return float(movers.surprise.max())


def _with_causes(movers: Movers, limit: float) -> Movers:
    order, change = movers.order, movers.change
    standing_out = [
        code
        for code in order[:MOST_NAMED].tolist()
        if movers.surprise[code] > limit and movers.from_error[code] * change > 0
    ]
    grown = [code for code in np.argsort(-movers.from_mix * change)[:1].tolist() if abs(movers.shift[code]) > limit]
    explanations = [replace(movers, causes=standing_out), replace(movers, causes=grown, is_mix=True)]
    likely = [each for each in explanations if change and each.causes and each.explained >= LEAST_EXPLAINED]
    return max(likely, key=lambda each: each.explained, default=movers)


def _candidates(sides: Sides, model: str, measure: Metric, divisions: Sequence[Division]) -> Iterator[Movers]:
    samples = sides.now.cohort.scored[model], sides.before.cohort.scored[model]
    if not math.isfinite(change := value_of(samples[0], measure) - value_of(samples[1], measure)):
        return
    for division in divisions:
        try:
            earlier = division.applied_to(sides.before.cohort)
        except InputError:
            continue  # the baseline has no such column
        size = len(earlier.labels)
        now, before = (
            _Side(sample, codes, size, measure)
            for sample, codes in zip(samples, (division.codes, earlier.codes), strict=True)
        )
        # A segment that is new has no earlier error, so all that it adds is a change of mix.
        usual = np.where(before.shares > 0, before.rates, now.rates)
        from_error = np.nan_to_num(now.shares * (now.rates - usual))
        from_mix = np.nan_to_num((now.shares - before.shares) * (usual - before.rate))
        scale = change / (now.rate - before.rate) if now.rate != before.rate else 0.0
        way = np.sign(now.rate - before.rate)
        surprise = way * (now.contrast - before.contrast) / np.sqrt(now.variance + before.variance)
        is_judged = np.minimum(now.counts, before.counts) >= FEWEST_ROWS
        shift = (now.shares - before.shares) / np.sqrt(now.share_variance + before.share_variance)
        yield Movers(
            replace(division, labels=earlier.labels),
            measure,
            (now.counts, before.counts),
            (now.shares, before.shares),
            (now.values, before.values),
            from_error * scale,
            from_mix * scale,
            np.nan_to_num(np.where(is_judged, surprise, 0)),
            np.nan_to_num(shift),
        )


class _Side:
    """A measure as a rate: the sum of its loss over the sum of its base, which is the weight or the volume."""

    def __init__(self, sample: Sample, codes: Ints, size: int, measure: Metric) -> None:
        def by_code(values: Floats) -> Floats:
            return np.asarray(np.bincount(codes, values, size))

        batch, groups = Batch(sample, slice(None)), Groups(sample.actuals, codes)
        losses, bases = batch.weighted(measure.terms[0]), batch.weighted((*measure.terms, one)[1])
        loss, base = by_code(losses), by_code(bases)
        self.counts, self.shares = np.bincount(codes, minlength=size), base / base.sum()
        self.rates, self.rate = loss / base, float(loss.sum() / base.sum())
        self.values = np.full(size, np.nan)
        self.values[groups.codes] = groups.values(sample, [measure])[measure]
        # Each segment against all other rows, with the delta method's variance.
        others, scatter = (
            (loss.sum() - loss) / (base.sum() - base),
            by_code(np.square(losses - self.rates[codes] * bases)),
        )
        scatter = np.nan_to_num(scatter)
        inside, outside = scatter / np.square(base), (scatter.sum() - scatter) / np.square(base.sum() - base)
        if measure.direction == "zero":
            self.contrast, self.variance = self.rates - others, inside + outside
        else:  # as a ratio, or the segment with the largest errors would stand out when all grow alike
            self.contrast, self.variance = np.log(self.rates / others), inside / self.rates**2 + outside / others**2
        squares = by_code(np.square(bases / base.sum()))
        self.share_variance = squares * (1 - self.shares) ** 2 + (squares.sum() - squares) * self.shares**2
