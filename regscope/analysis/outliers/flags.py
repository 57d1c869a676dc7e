"""The rows whose errors stand out, and what the metrics are without them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from regscope.analysis.outliers.band import Band
from regscope.analysis.outliers.events import event_band
from regscope.analysis.outliers.growth import local_band
from regscope.analysis.outliers.spread import MEDIAN_TO_DEVIATION, robust_deviation, spread_of
from regscope.analysis.sparse import is_sparse
from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Bools, Ints, union
from regscope.base.lazy import lazy
from regscope.base.quantiles import largest
from regscope.metrics.metric import Scores
from regscope.metrics.revision import Revision
from regscope.metrics.sample import Actuals, Sample, all_but
from regscope.metrics.terms import Batch, squared, sum_terms

ROUNDING = 1e-13
WORST_FEW = 3


@dataclass(frozen=True, eq=False)
class Level:
    """One limit for every row: an error is flagged when it lies more than `limit` from `centre`."""

    centre: float
    limit: float


@dataclass(frozen=True, eq=False)
class Flags:
    rows: Ints  # ascending
    positions: Ints  # of those rows in the sample
    above: Bools
    limits: Level | Band  # a Band where errors grow with the prediction
    judged: int  # how many rows

    @property
    def local(self) -> bool:
        return isinstance(self.limits, Band)

    @lazy
    def positive(self) -> Ints:
        return self.rows[self.above]

    @lazy
    def negative(self) -> Ints:
        return self.rows[~self.above]


@dataclass(frozen=True, eq=False)
class Concentration:
    """The share of the squared error that the flagged rows hold or, where none is flagged, the worst few."""

    rows: Ints
    share: float
    flagged: bool
    total: float  # the weighted sum of squared errors
    # Rows that are flagged for their size may hold little. Then these are the worst few, if they hold more.
    heavier: "Concentration | None" = None


@dataclass(frozen=True, eq=False)
class Without:
    """Every model's scores without `rows`, which any of the models flagged."""

    rows: Ints
    scores: Mapping[str, Scores]


def flag(sample: Sample, cutoff: float) -> Flags:
    actuals, count = sample.actuals, len(sample)
    limits: Level | Band | None = (event_band if is_sparse(actuals) else local_band)(sample, cutoff)
    if isinstance(limits, Band):
        found = limits.candidates(sample)
    else:
        spread = spread_of(sample, cutoff * MEDIAN_TO_DEVIATION)
        limits = Level(spread.centre, cutoff * robust_deviation(spread.median, spread.mean))
        found = spread.far if spread.reach <= limits.limit else np.arange(count)
    probe = slice(None, None, count // 10_000 + 1)
    sizes = np.abs(actuals.values[probe])
    if actuals.live is not None:
        found, sizes = found[actuals.live[found]], sizes * actuals.live[probe]
    typical = float(sizes.mean())
    batch = Batch(sample, found)
    noise = ROUNDING * np.maximum(np.abs(batch.actual), typical)
    if isinstance(limits, Band):
        low, high = limits.at(sample.predicted[found])
        offsets, limit = batch.error - (low / 2 + high / 2), high / 2 - low / 2
    else:
        offsets, limit = batch.error - limits.centre, np.array(limits.limit)
    far = np.flatnonzero(np.abs(offsets) > np.maximum(limit, noise))
    return Flags(actuals.rows[found[far]], found[far], offsets[far] > 0, limits, count)


def concentration(sample: Sample, positions: Ints) -> Concentration:
    """`positions` are those of the flagged rows."""
    flagged = bool(len(positions))
    with np.errstate(all="ignore"):
        if not flagged:
            few = max(1, min(WORST_FEW, len(sample) // 4))
            positions = np.sort(largest(lambda span: Batch(sample, span).weighted(squared), len(sample), few))
        total = float(sum_terms(sample, [squared])[squared])
        held = float(Batch(sample, positions).weighted(squared).sum())
    return Concentration(
        sample.actuals.rows[positions], min(held / total, 1) if 0 < total < np.inf else 0.0, flagged, total
    )


def scored_without(scoring: Scoring, rows: Ints) -> Without:
    actuals, scores, metrics = scoring.cohort.actuals, scoring.scores, scoring.shown
    positions = actuals.positions(rows)
    if not len(positions):
        return Without(
            rows[:0], {name: {m.key: scores[name][m.key] for m in metrics} for name in scoring.cohort.scored}
        )

    @cache
    def remaining() -> tuple[Bools, Actuals]:
        kept = all_but(positions, len(actuals))
        return kept, actuals.take(kept)

    revision = Revision(actuals, positions, None, lambda sample: sample.take(*remaining()))
    return Without(actuals.rows[positions], scoring.by_model(lambda sample: revision.score(sample, metrics)))


def without_outliers(scoring: Scoring, flags: Mapping[str, Flags]) -> dict[str, Without]:
    """Scores without the "positive", the "negative" and "both" kinds of flagged row."""
    positive = scored_without(scoring, union([found.positive for found in flags.values()]))
    negative = scored_without(scoring, union([found.negative for found in flags.values()]))
    if len(positive.rows) and len(negative.rows):
        both = scored_without(scoring, union([positive.rows, negative.rows]))
    else:
        both = positive if len(positive.rows) else negative
    return {"positive": positive, "negative": negative, "both": both}


def _flag_all(scoring: Scoring, cutoff: float) -> dict[str, Flags]:
    cohort = scoring.cohort

    def of_model(sample: Sample) -> Flags:
        if cohort.held_out is None or cohort.models[sample.name].is_fit or not cohort.dataset.roles.split:
            return flag(cohort.whole[sample.name], cutoff)
        # The training part is here for a fit's sake, and a given model may have memorised it.
        found = flag(sample, cutoff)
        return replace(found, positions=cohort.whole_actuals.positions(found.rows))

    with np.errstate(all="ignore"):
        return scoring.by_model(of_model)


def _concentrations(scoring: Scoring, flags: Mapping[str, Flags]) -> dict[str, Concentration]:
    def of_model(sample: Sample) -> Concentration:
        own = flags[sample.name]
        held = concentration(sample, sample.actuals.positions(own.rows))
        if not (own.local and held.flagged):
            return held
        worst = concentration(sample, own.positions[:0])
        return replace(held, heavier=worst) if worst.share > 2 * held.share else held

    return scoring.by_model(of_model)


FLAGS = Stage("Flagging outliers", _flag_all, ("cutoff",))
CONCENTRATION = Stage("Weighing outliers", _concentrations, needs=(FLAGS,))
WITHOUT_FLAGGED = Stage("Scoring without the outliers", without_outliers, needs=(FLAGS,))
