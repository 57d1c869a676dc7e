"""How far a model's errors lie from their median, which sets the limit for flagging outliers."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from regscope.arrays import Floats, Ints, closed_up
from regscope.metrics.carrying import MOST_CANCELLED
from regscope.metrics.sample import Known, Sample
from regscope.parallel import for_spans
from regscope.quantiles import Bracket, Sieve


@dataclass(frozen=True, eq=False)
class Spread:
    """Of the distances of the errors from `centre`, their median."""

    centre: float
    median: float
    mean: float
    reach: float
    far: Ints  # positions that include every row further than `reach`


@dataclass(frozen=True, eq=False)
class _Ring:
    """The rows whose distances lie from `low` to `high`, around the median one. Only they can become the median."""

    low: float
    high: float
    positions: Ints
    inner: int  # how many rows lie nearer


_MEASURED: WeakKeyDictionary[Known, tuple[Spread, _Ring]] = WeakKeyDictionary()


def spread_of(sample: Sample, medians: float) -> Spread:
    """Its `reach` is nearly always less than this many median distances."""
    middle, origin = sample.error_bracket(0.5, 0.5, signed=True), sample.known.origin
    measured = None if origin is None else _MEASURED.get(origin.sample.known)
    carried = None if measured is None else _carried(sample, middle, *measured)
    if carried is not None and carried.reach <= medians * carried.median:
        return carried
    return _measured(sample, middle.median, medians)


def _distances(sample: Sample, centre: float, span: slice | Ints) -> Floats:
    errors = sample.errors(span)
    errors -= centre
    return np.abs(errors, out=errors)


def _measured(sample: Sample, centre: float, medians: float) -> Spread:
    actuals = sample.actuals
    sieve = Sieve(lambda span: _distances(sample, centre, span), len(sample), actuals.weight, 0.5, 0.5)
    reach = medians * sieve.low

    def sift(span: slice) -> tuple[float, Ints, Ints]:
        distances = _distances(sample, centre, span)
        total, far = float(actuals.weighted(distances, span).sum()), np.flatnonzero(distances > reach)
        return total, far + span.start, sieve.add(span, distances) + span.start

    totals, far, around = zip(*for_spans(sift, len(sample)), strict=True)
    middle = sieve.bracket()
    spread = Spread(centre, middle.median, sum(totals) / actuals.total_weight, reach, np.concatenate(far))
    # Where most distances are equal, these would hold most of the rows.
    if not middle.whole and len(middle.ascending) + len(spread.far) < len(sample) / 4:
        _MEASURED[sample.known] = spread, _Ring(sieve.low, sieve.high, np.concatenate(around), int(middle.below))
    return spread


def _carried(sample: Sample, errors: Bracket, old: Spread, ring: _Ring) -> Spread | None:
    """From what was measured before a few rows were dropped. None where that does not tell."""
    assert sample.known.origin is not None
    larger, dropped = sample.known.origin
    count, centre, near = len(sample), errors.median, errors.ascending
    gone = _distances(larger, old.centre, dropped)
    total = old.mean * len(larger) - gone.sum()
    if not (near[0] <= old.centre <= near[-1] and gone.sum() <= MOST_CANCELLED * total < np.inf):
        return None
    # As the centre moves, each error outside the bracket comes just that much nearer or further.
    move, above = centre - old.centre, count - errors.below - len(near)
    total += move * (errors.below - above) + (np.abs(near - centre) - np.abs(near - old.centre)).sum()

    # No distance changes by more than the move and its own rounding.
    drift = abs(move) + 4 * np.spacing(max(ring.high, old.reach))
    around = np.sort(_distances(sample, centre, closed_up(ring.positions, dropped)))
    first, last = around.searchsorted([ring.low + drift, ring.high - drift])
    middle = Bracket(around[first:last], None, ring.inner - np.count_nonzero(gone < ring.low) + first, count, count)
    if not middle.covers(0.5, 0.5):
        return None
    return Spread(centre, middle.median, float(total / count), old.reach + drift, closed_up(old.far, dropped))
