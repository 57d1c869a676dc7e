"""The fewest rows whose removal from both models erases the lead."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from regscope.analysis.influence import leave_one_out, offers_influence
from regscope.arrays import Floats, Ints
from regscope.metrics.agreement import ADJUSTED_R2
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample, all_but
from regscope.metrics.scoring import is_tie, value_of
from regscope.metrics.terms import Block, Term, absolute, squared
from regscope.parallel import checkpoint, spans
from regscope.progress import Progress

# Losses this close are equal but for rounding.
ROW_TIE = 1e-9
SUM_TIE = 1e-11
# Each try of a search scores both models afresh, so the search is the coarser the more rows there are.
MOST_ROWS_TRIED_IN_TURN = 200
MOST_ROWS_SEARCHED_FINELY = 100_000
COARSE_PRECISION = 1.02
COARSE_RANKS = 256


@dataclass(frozen=True, eq=False)
class Deciding:
    rows: Ints
    exact: bool  # otherwise these rows suffice, but fewer might


def deciding_rows(leader: Sample, rival: Sample, metric: Metric, progress: Progress) -> Deciding | None:
    """None when no removal erases the lead, or for an inexact metric when none was found."""
    loss = squared if metric is ADJUSTED_R2 and leader.predictors == rival.predictors else metric.loss
    with np.errstate(all="ignore"):
        if loss is None:
            positions = _search(leader, rival, metric, progress)
        else:
            positions = _by_sorting(_advantage(leader, rival, loss))
    if positions is None:
        return None
    return Deciding(leader.actuals.rows[positions], loss is not None)


def _advantage(leader: Sample, rival: Sample, loss: Term) -> Floats:
    """How much each row adds to the lead. NaN for a row of no weight, which can neither help nor be what remains."""
    advantage = np.empty(len(leader))
    for span in spans(len(leader)):
        ours, theirs = Block(leader, span).weighted(loss), Block(rival, span).weighted(loss)
        gain = np.subtract(theirs, ours, out=advantage[span])
        gain[np.abs(gain) <= ROW_TIE * ours] = 0
    if leader.actuals.live is not None:
        advantage[~leader.actuals.live] = np.nan
    return advantage


def _by_sorting(advantage: Floats) -> Ints | None:
    ascending = advantage.copy()
    checkpoint()
    ascending.sort()
    checkpoint()
    against, end = np.searchsorted(ascending, [0, np.inf], side="right")
    if against == 0:
        return None
    # Keep as many of the smallest gains as the losses cancel.
    budget = -ascending[:against].sum() * (1 + SUM_TIE)
    kept = against
    for span in spans(end - against):
        running = np.cumsum(ascending[against:][span])
        kept += np.searchsorted(running, budget, side="right")
        budget -= running[-1]
        if budget < 0:
            break
    if kept == end:
        return np.empty(0, dtype=np.int64)
    chosen = np.flatnonzero(advantage >= ascending[kept])
    # Of the rows that gain just as much as the last one needed, the earliest are taken.
    spare = np.flatnonzero(advantage[chosen] == ascending[kept])[::-1][: len(chosen) - (end - kept)]
    return np.delete(chosen, spare)


def _search(leader: Sample, rival: Sample, metric: Metric, progress: Progress) -> Ints | None:
    """Remove the rows that help the leader most, and verify the smallest such set that can be found."""
    count = len(leader)

    def erased(positions: Ints) -> bool:
        progress.check()
        kept = all_but(positions, count)
        rest = leader.actuals.take(kept)
        ours, theirs = (metric.badness(value_of(sample.take(kept, rest), metric)) for sample in (leader, rival))
        return bool(ours >= theirs) or is_tie(ours, theirs)

    narrow = _narrow_finely if count <= MOST_ROWS_SEARCHED_FINELY else _narrow_coarsely
    for order in _orders(leader, rival, metric):
        if (positions := narrow(order, erased)) is not None:
            return np.sort(positions)
    return None


def _orders(leader: Sample, rival: Sample, metric: Metric) -> Iterator[Ints]:
    """The rows that carry weight, by how much the lead shrinks without each and then by the gain in absolute error."""
    advantage = _advantage(leader, rival, absolute)
    by_gain = _nearly_sorted(np.flatnonzero(~np.isnan(advantage)), np.negative(advantage, out=advantage))
    if offers_influence(metric, len(leader)):
        lead = metric.badness(leave_one_out(rival, metric))
        lead -= metric.badness(leave_one_out(leader, metric))
        yield _nearly_sorted(by_gain, lead)
    yield by_gain


def _nearly_sorted(positions: Ints, keys: Floats) -> Ints:
    """A stable sort of `positions` by their keys. With many rows, only its head is exact."""
    head = MOST_ROWS_SEARCHED_FINELY
    if len(positions) > head:
        probe = np.sort(keys[positions[:: len(positions) // head]])
        edges = np.unique(probe[:: len(probe) // COARSE_RANKS])
        # Sixteen-bit codes sort in linear time.
        ranks = [edges.searchsorted(keys[positions[span]]).astype(np.int16) for span in spans(len(positions))]
        order = np.argsort(np.concatenate(ranks), kind="stable")
        checkpoint()
        for span in spans(len(order)):
            order[span] = positions[order[span]]
        positions = order
    checkpoint()
    return np.concatenate([positions[:head][np.argsort(keys[positions[:head]], kind="stable")], positions[head:]])


def _narrow_finely(order: Ints, erased: Callable[[Ints], bool]) -> Ints | None:
    count = len(order)
    # Erasing is not monotonic in the count, so small samples try each count in turn.
    sizes = range(count) if count <= MOST_ROWS_TRIED_IN_TURN else np.unique(np.geomspace(1, count - 1, 24).astype(int))
    failed = -1
    for size in map(int, sizes):
        if erased(order[:size]):
            while size - failed > 1:
                middle = (size + failed) // 2
                failed, size = (failed, middle) if erased(order[:middle]) else (middle, size)
            return order[:size]
        failed = size
    return None


def _narrow_coarsely(order: Ints, erased: Callable[[Ints], bool]) -> Ints | None:
    failed, size = 0, len(order)
    while size > max(failed + 1, failed * COARSE_PRECISION):
        middle = max(failed + 1, int(math.sqrt(max(failed, 1) * size)))
        failed, size = (failed, middle) if erased(order[:middle]) else (middle, size)
    if size == len(order):
        return order[:-1] if erased(order[:-1]) else None
    return order[:size]
