"""The fewest rows whose removal from both models erases the lead."""

from dataclasses import dataclass

import numpy as np

from regscope.analysis.influence import MOST_ROWS_RECOMPUTED, leave_one_out, offers_influence
from regscope.arrays import Floats, Ints, blocks
from regscope.metrics.agreement import ADJUSTED_R2
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample, all_but
from regscope.metrics.scoring import is_tie, value_of
from regscope.metrics.terms import Block, Term, absolute, squared
from regscope.progress import Progress

# Losses this close are equal but for rounding.
ROW_TIE = 1e-9
SUM_TIE = 1e-11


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
    return Deciding(leader.actuals.rows[np.sort(positions)], loss is not None)


def _advantage(leader: Sample, rival: Sample, loss: Term) -> Floats:
    """How much each row adds to the lead. NaN for a row of no weight, which can neither help nor be what remains."""
    advantage = np.empty(len(leader))
    for span in blocks(len(leader)):
        ours, theirs = Block(leader, span).weighted(loss), Block(rival, span).weighted(loss)
        gain = np.subtract(theirs, ours, out=advantage[span])
        gain[np.abs(gain) <= ROW_TIE * ours] = 0
    if leader.actuals.live is not None:
        advantage[~leader.actuals.live] = np.nan
    return advantage


def _by_sorting(advantage: Floats) -> Ints | None:
    ascending = np.sort(advantage)
    against, end = np.searchsorted(ascending, [0, np.inf], side="right")
    if against == 0:
        return None
    # Keep as many of the smallest gains as the losses cancel.
    budget = -ascending[:against].sum() * (1 + SUM_TIE)
    kept = against
    for span in blocks(end - against):
        running = np.cumsum(ascending[against:][span])
        kept += np.searchsorted(running, budget, side="right")
        budget -= running[-1]
        if budget < 0:
            break
    if kept == end:
        return np.empty(0, dtype=np.int64)
    above, level = np.flatnonzero(advantage > ascending[kept]), np.flatnonzero(advantage == ascending[kept])
    return np.concatenate([above, level[: end - kept - len(above)]])


def _search(leader: Sample, rival: Sample, metric: Metric, progress: Progress) -> Ints | None:
    """Remove the rows that help the leader most, and verify the smallest such set that can be found."""
    count = len(leader)
    advantage = np.nan_to_num(_advantage(leader, rival, absolute))

    def erased(positions: Ints) -> bool:
        progress.check()
        kept = all_but(positions, count)
        rest = leader.actuals.take(kept)
        ours, theirs = (metric.badness(value_of(sample.take(kept, rest), metric)) for sample in (leader, rival))
        return bool(ours >= theirs) or is_tie(ours, theirs)

    orders = [np.argsort(-advantage, kind="stable")]
    if offers_influence(metric, count):
        lead = metric.badness(leave_one_out(rival, metric)) - metric.badness(leave_one_out(leader, metric))
        orders.insert(0, orders[0][np.argsort(lead[orders[0]], kind="stable")])
    # Erasing is not monotonic in the count, so small samples try each count in turn.
    sizes = (
        range(count) if count <= MOST_ROWS_RECOMPUTED // 5 else np.unique(np.geomspace(1, count - 1, 24).astype(int))
    )
    for order in orders:
        failed = -1
        for size in map(int, sizes):
            if erased(order[:size]):
                while size - failed > 1:
                    middle = (size + failed) // 2
                    failed, size = (failed, middle) if erased(order[:middle]) else (middle, size)
                return order[:size]
            failed = size
    return None
