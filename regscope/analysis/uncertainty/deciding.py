"""The fewest rows whose removal from both models erases the lead."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import each, for_spans, spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import PROBE_ROWS
from regscope.metrics.left_out import is_estimated, leave_one_out
from regscope.metrics.metric import Metric
from regscope.metrics.ranks import looked_up, rough_order
from regscope.metrics.sample import Sample, all_but
from regscope.metrics.scoring import TIE, is_tie, value_of
from regscope.metrics.terms import Batch, Term, absolute

# Losses this close are equal but for rounding.
ROW_TIE = 1e-9
PROBE_MARGIN = 0.03  # as a share of the rows
# Each try of a search scores both models afresh, so the search is the coarser the more rows there are.
MOST_ROWS_TRIED_IN_TURN = 200
MOST_STEPS = 24
ROWS_SCORED_IN_STEPS = 240_000
MOST_ROWS_SEARCHED_FINELY = 100_000
COARSE_PRECISION = 1.02


@dataclass(frozen=True, eq=False)
class Deciding:
    rows: Ints
    exact: bool  # otherwise these rows suffice, but fewer might


def deciding_rows(leader: Sample, rival: Sample, metric: Metric) -> Deciding | None:
    """None when no removal erases the lead, or for an inexact metric when none was found."""
    loss = metric.loss or (metric.loss_at_equal_predictors if leader.predictors == rival.predictors else None)
    with np.errstate(all="ignore"):
        positions = _search(leader, rival, metric) if loss is None else _largest_gains(leader, rival, loss)
    if positions is None:
        return None
    return Deciding(leader.actuals.rows[positions], loss is not None)


def row_gains(leader: Sample, rival: Sample, loss: Term, span: slice) -> Floats:
    """How much each row adds to the lead."""
    ours = Batch(leader, span).weighted(loss)
    gains = Batch(rival, span).weighted(loss) - ours
    gains[np.abs(gains) <= ROW_TIE * ours] = 0
    return gains


def _largest_gains(leader: Sample, rival: Sample, loss: Term) -> Ints | None:
    """The rows that are left once the leader's losses have cancelled as many of its smallest gains as they can."""
    read, count, live = partial(row_gains, leader, rival, loss), len(leader), leader.actuals.live
    # A row of no weight cannot be what remains.
    if not any(((read(span) <= 0) & (True if live is None else live[span])).any() for span in spans(count)):
        return None
    budget, positions, gains = _gains_above(read, count, _likely_cancelled(read, count))
    if budget < 0:
        budget, positions, gains = _gains_above(read, count, 0)
    ascending = np.sort(gains)
    checkpoint()
    kept = np.searchsorted(np.cumsum(ascending), budget, side="right")
    if kept == len(gains):
        return positions[:0]
    chosen = np.flatnonzero(gains >= ascending[kept])
    # Of the rows that gain just as much as the last one needed, the earliest are taken.
    spare = np.flatnonzero(gains[chosen] == ascending[kept])[::-1][: len(chosen) - (len(gains) - kept)]
    return positions[np.delete(chosen, spare)]


def _likely_cancelled(read: Callable[[slice], Floats], count: int) -> float:
    """A size of gain that, to judge by a probe, the losses cancel with room to spare. Smaller ones need no sorting."""
    probe = np.sort(read(slice(None, None, count // PROBE_ROWS + 1)))
    cancelled = np.count_nonzero(np.cumsum(probe) <= 0)
    return max(float(probe[max(0, int(cancelled - PROBE_MARGIN * len(probe)))]), 0)


def _gains_above(read: Callable[[slice], Floats], count: int, floor: float) -> tuple[float, Ints, Floats]:
    """What is left of the losses once they have cancelled all gains up to `floor`, and the rows that gain more."""

    def split(span: slice) -> tuple[float, Ints, Floats]:
        gains = read(span)
        above = np.flatnonzero(gains > floor)
        large = gains[above]
        gains[above] = 0
        return -gains.sum() - TIE * np.minimum(gains, 0).sum(), above + span.start, large

    budgets, positions, gains = zip(*for_spans(split, count), strict=True)
    return math.fsum(budgets), np.concatenate(positions), np.concatenate(gains)


def _search(leader: Sample, rival: Sample, metric: Metric) -> Ints | None:
    """Remove the rows that help the leader most, and verify the smallest such set that can be found."""
    count = len(leader)

    def erased(positions: Ints) -> bool:
        checkpoint()
        kept = all_but(positions, count)
        rest = leader.actuals.take(kept)
        pair = {"leader": leader, "rival": rival}
        ours, theirs = each(lambda side: metric.badness(value_of(side.take(kept, rest), metric)), pair, count).values()
        return bool(ours >= theirs) or is_tie(ours, theirs)

    heads = (_narrow(order, erased) for order in _orders(leader, rival, metric))
    verified = (np.sort(head) for head in heads if head is not None)
    # An order that rests on estimates may be the worse one.
    return min(verified, key=len, default=None) if is_estimated(leader, metric) else next(verified, None)


def _orders(leader: Sample, rival: Sample, metric: Metric) -> Iterator[Ints]:
    """The rows that carry weight, by how much the lead shrinks without each and then by the gain in absolute error."""
    live, count = leader.actuals.live, len(leader)
    setbacks = np.concatenate([-row_gains(leader, rival, absolute, span) for span in spans(count)])
    by_gain = _nearly_sorted(np.arange(count) if live is None else np.flatnonzero(live), setbacks)
    if count > 1:
        lead = metric.badness(leave_one_out(rival, metric))
        lead -= metric.badness(leave_one_out(leader, metric))
        yield _nearly_sorted(by_gain, lead)
    yield by_gain


def _nearly_sorted(positions: Ints, keys: Floats) -> Ints:
    """A stable sort of `positions` by their keys. With many rows, keys that nearly agree count as equal."""
    keys = looked_up(keys, positions)
    if len(positions) <= MOST_ROWS_SEARCHED_FINELY:
        return positions[np.argsort(keys, kind="stable")]
    keys -= np.median(np.nan_to_num(keys[:: len(keys) // PROBE_ROWS]))  # they may differ only in their later digits
    return looked_up(positions, rough_order(keys))


def _narrow(order: Ints, erased: Callable[[Ints], bool]) -> Ints | None:
    """Step up to a head of `order` that erases the lead, then bisect. Both grow coarser by degrees with the rows."""
    count = len(order)
    # Erasing is not monotonic in the count, so small samples try each count in turn.
    if count <= MOST_ROWS_TRIED_IN_TURN:
        return next((order[:size] for size in range(count) if erased(order[:size])), None)
    steps = np.geomspace(1, count - 1, min(MOST_STEPS, ROWS_SCORED_IN_STEPS // count))
    failed, size = 0, count
    for step in np.unique(steps.astype(int)).tolist():
        if erased(order[:step]):
            size = step
            break
        if step < count - 1:
            failed = step
    precision = 1 + (COARSE_PRECISION - 1) * min(count / MOST_ROWS_SEARCHED_FINELY, 1) ** 4
    while size > max(failed + 1, failed * precision):
        middle = (failed + size) // 2 if size < 2 * failed else max(failed + 1, int(math.sqrt(max(failed, 1) * size)))
        failed, size = (failed, middle) if erased(order[:middle]) else (middle, size)
    if size == count:
        return order[:-1] if erased(order[:-1]) else None
    return order[:size]
