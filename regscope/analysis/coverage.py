"""Whether ranges hold as many actuals as they promise."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.grouping import NORMAL_CRITICAL_VALUE, Grouping
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates, Interval
from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import brief, counted, percent, row_listing
from regscope.base.parallel import for_spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import bracket
from regscope.metrics.families.ranges import interval_scores, pinball_losses
from regscope.metrics.range_rows import Level, range_name
from regscope.metrics.sample import Actuals, Sample

Verdict = Literal["too_narrow", "too_wide", "consistent"]
# To matter, coverage must be off by two points, or by a fifth of what may fall outside.
LEAST_SHORTFALL, LEAST_SHARE_OF_MISSES = 0.02, 0.2


@dataclass(frozen=True, eq=False)
class Bounded:
    """One range of one model in every scored row. A row with a gap is in none of the masks."""

    low: Floats
    high: Floats
    known: Bools
    covered: Bools

    @classmethod
    def of(cls, sample: Sample, level: Level) -> "Bounded":
        assert sample.ranges is not None
        checkpoint()
        actual, (low, high) = sample.actuals.values, sample.ranges.bounds(level, sample.predicted, slice(None))
        known = ~(np.isnan(low) | np.isnan(high))
        return cls(low, high, known, known & (low <= actual) & (actual <= high))

    @property
    def crossed(self) -> Bools:
        return self.known & (self.low > self.high)


@dataclass(frozen=True, eq=False)
class Coverage:
    level: Level
    count: int
    share: float
    interval: Interval
    below: float  # the shares of the actuals that lie under the low bound, and over the high one
    above: float
    width: float
    score: float | None
    crossed: Ints  # row numbers
    verdict: Verdict | None
    widening: float | None  # the factor on every width that would have given the promised coverage


@dataclass(frozen=True)
class QuantileScore:
    share: float  # of the actuals at or below it
    pinball: float


@dataclass(frozen=True, eq=False)
class Honesty:
    ranges: Mapping[Level, Coverage]
    quantiles: Mapping[float, QuantileScore]
    negative_sd: Ints  # row numbers
    wanted_level: float

    @property
    def main(self) -> Coverage | None:
        """The range that speaks for the model."""
        return min(self.ranges.values(), key=lambda own: abs((own.level or math.inf) - self.wanted_level), default=None)

    @property
    def at_fault(self) -> Coverage | None:
        """Of many levels, one may fail by chance. So it is the main one, or one of at least half that fail alike."""
        failing = [own for own in self.ranges.values() if own.verdict in ("too_narrow", "too_wide")]
        if self.main in failing:
            return self.main
        alike = [own for own in failing if own.verdict == failing[-1].verdict]
        return alike[-1] if alike and 2 * len(alike) >= len(self.ranges) else None


def coverage(sample: Sample, level: Level, groups: Sequence[Grouping]) -> Coverage | None:
    """None where no row has that range."""
    rows, actuals = Bounded.of(sample, level), sample.actuals
    actual, low, high, mean = actuals.values, rows.low, rows.high, _Mean(actuals, rows.known)
    if not mean.total:
        return None
    share = mean.share(rows.covered)
    interval = _interval(rows.covered, mean, groups)
    verdict: Verdict | None = None
    if level is not None:
        promised = level / 100
        least = min(LEAST_SHORTFALL, LEAST_SHARE_OF_MISSES * (1 - promised))
        verdict = "too_narrow" if interval[1] < promised and share <= promised - least else "consistent"
        if interval[0] > promised:
            # With counts, many actuals sit on a bound, and the next narrower range may hold far too few.
            inside = rows.known & (low < actual) & (actual < high)
            if mean.share(inside) >= promised + least and _interval(inside, mean, groups)[0] > promised:
                verdict = "too_wide"
    return Coverage(
        level,
        int(np.count_nonzero(rows.known)),
        share,
        interval,
        mean.share(actual < low),
        mean.share(actual > high),
        mean.of(np.subtract, high, low),
        None if level is None else mean.of(partial(interval_scores, level=level), actual, low, high),
        actuals.rows[rows.crossed],
        verdict,
        None if level is None else _widening(actual, rows, mean, level),
    )


class _Mean:
    """Over the rows that have a value."""

    def __init__(self, actuals: Actuals, known: Bools) -> None:
        self.known = None if known.all() else known
        self.weight = actuals.weight if self.known is None else actuals.weighted(known.astype(np.float64))
        self.total = float(len(known) if self.weight is None else self.weight.sum())

    def weighted(self, values: Floats | Bools, span: slice = slice(None)) -> Floats | Bools:
        return values if self.weight is None else np.where(self.weight[span] > 0, values, 0) * self.weight[span]

    def share(self, hits: Bools) -> float:
        return float((np.count_nonzero(hits) if self.weight is None else self.weighted(hits).sum()) / self.total)

    def of(self, formula: Callable[..., Floats], *columns: Floats) -> float:
        def total(span: slice) -> float:
            return float(self.weighted(formula(*(column[span] for column in columns)), span).sum())

        return sum(for_spans(total, len(columns[0]))) / self.total


def _interval(hits: Bools, mean: _Mean, groups: Sequence[Grouping]) -> Interval:
    """Wilson's, for as many independent rows as would tell as much as these."""
    share, weight = mean.share(hits), mean.weight
    rows = len(hits) if weight is None else 1 / float(np.square(weight / mean.total).sum())
    for group in groups:
        weights = group.weights if mean.known is None or weight is None else group.totals(weight)
        own = replace(group, part=weights / mean.total)
        half = own.half_width(group.totals(mean.weighted(hits)) / mean.total - share * own.shares)
        if 0 < share < 1 and half > 0:
            rows = min(rows, share * (1 - share) * (NORMAL_CRITICAL_VALUE / half) ** 2)
        elif group.clusters:  # all rows or none: nothing shows how alike those of a cluster are
            rows = min(rows, int(np.count_nonzero(weights)))
    pull = NORMAL_CRITICAL_VALUE**2 / rows
    centre, reach = (share + pull / 2) / (1 + pull), math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return min(max(centre - reach, 0), share), max(min(centre + reach, 1), share)


def _widening(actual: Floats, rows: Bounded, mean: _Mean, level: float) -> float | None:
    """About each range's middle. No factor helps a range that is crossed, or that misses with no width."""

    def needed(span: slice | Ints) -> Floats:
        half = (rows.high[span] - rows.low[span]) / 2
        factors = np.abs(actual[span] - rows.low[span] - half) / half
        closed = np.flatnonzero(~((half > 0) & (half < np.inf)))
        factors[closed] = np.where(rows.covered[span][closed], 0, np.inf)
        return factors

    share = level / 100
    factor = float(bracket(needed, len(actual), mean.weight, share, share).reaching(share * mean.total))
    return factor if 0 < factor < math.inf else None


def _quantile_score(sample: Sample, at: float) -> QuantileScore | None:
    assert sample.ranges is not None
    checkpoint()
    actual, values = sample.actuals.values, sample.ranges.quantile(at, sample.predicted, slice(None))
    mean = _Mean(sample.actuals, np.isfinite(values))
    if not mean.total:
        return None
    return QuantileScore(mean.share(actual <= values), mean.of(partial(pinball_losses, at=at), actual, values))


def honesty(sample: Sample, groups: Sequence[Grouping]) -> Honesty | None:
    if (ranges := sample.ranges) is None:
        return None
    stated, rows = ranges.stated, sample.actuals.rows
    with np.errstate(all="ignore"):
        found = {level: own for level in stated.levels if (own := coverage(sample, level, groups))}
        quantiles = {at: score for at in stated.quantile_levels if (score := _quantile_score(sample, at))}
    negative = rows[:0] if stated.given.sd is None else rows[ranges.read(stated.given.sd.values, slice(None)) < 0]
    return Honesty(found, quantiles, negative, sample.parameters.range_level)


def coverage_sentence(model: str, found: Coverage) -> str:
    whose, share = f"The {range_name(found.level)} of {model}", percent(found.share)
    if found.level is None:
        return f"{whose} holds {share} of the actuals, but its level is not known."
    if found.verdict == "consistent":
        ties = found.interval[0] > found.level / 100 + LEAST_SHORTFALL
        remark = "counting those on a bound" if ties else "in line with its promise"
        return f"{whose} holds {share} of the actuals, {remark}."
    remedy = f" It would have to be {brief(found.widening, 2)} times as wide." if found.widening else ""
    if found.verdict == "too_narrow":
        return f"{whose} is too narrow: it holds {f'only {share}' if found.share else 'none'} of the actuals.{remedy}"
    return f"{whose} is too wide: it holds {share} of the actuals.{remedy.replace('would have to', 'need only')}"


def _findings(found: Mapping[str, Honesty]) -> Iterator[Finding]:
    fault_of_ranges = partial(Finding, severity="check", page="Ranges", chapter="ranges")
    for model, own in found.items():
        if (fault := own.at_fault) is not None:
            weight = 85 if fault.verdict == "too_narrow" else 42
            yield fault_of_ranges(f"ranges_{fault.verdict}", coverage_sentence(model, fault), model, weight=weight)
        worst = max(own.ranges.values(), key=lambda one: len(one.crossed), default=None)
        if worst is not None and (count := len(worst.crossed)):
            text = (
                f"The {range_name(worst.level)} of {model} has its low bound above its high one in "
                f"{counted(count, 'row')} ({percent(count / worst.count)}), which count as misses."
            )
            weight = 84 if count > 0.01 * worst.count else 25
            yield fault_of_ranges("ranges_crossed", text, model, weight=weight, rows=worst.crossed)
        if None in own.ranges:
            text = coverage_sentence(model, own.ranges[None])
            yield Finding("range_level_unknown", text, model, Remedy("Give the level", "show_page", "Ranges"), 48)
        if len(rows := own.negative_sd):
            where = row_listing(rows[:5].tolist(), len(rows))
            text = f"The standard deviation of {model} is negative in {where}. Such a row has no range."
            yield fault_of_ranges("negative_sd", text, model, weight=65, rows=rows)


def _honesties(scoring: Scoring, estimates: Estimates) -> dict[str, Honesty]:
    found = scoring.by_model(lambda sample: honesty(sample, estimates.groupings))
    return {name: own for name, own in found.items() if own is not None}


COVERAGES = Stage("Checking the ranges", _honesties, (), (ESTIMATES,), _findings)
