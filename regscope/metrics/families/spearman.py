"""The sums behind Spearman's correlation, and its value without a row or a group of rows."""

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.parallel import for_spans, spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import largest
from regscope.metrics.metric import LISTED_ROWS
from regscope.metrics.ranks import below_less_above, looked_up, sums_by_place
from regscope.metrics.sample import Sample, inverse
from regscope.metrics.terms import DOMINANT_SHARE

PAIRS_COMPARED = 1_000_000
MOST_CELLS = 100_000


def rank_products(sample: Sample) -> Floats:
    """The mean product of the actuals' and the predictions' ranks, and the mean square of each."""
    actuals = sample.actuals
    predicted = sample.ranks  # first, as another model may be ranking the actuals
    ranks = (actuals.ranks, predicted)

    def products_in(span: slice) -> list[float]:
        ours, theirs = (column[span].astype(np.float64) for column in ranks)
        pairs = ((ours, theirs), (ours, ours), (theirs, theirs))
        return [actuals.weighted(first * second, span).sum() for first, second in pairs]

    return np.asarray(np.sum(for_spans(products_in, len(sample)), axis=0) / actuals.total_weight)


def without_rows(sample: Sample) -> tuple[Floats, Bools]:
    """Without a row, each centred rank moves towards that row's by half of its weight.

    One term of the result, of the order of 1/n², needs the row compared with every other. That is done for all rows
    of a small sample, and in a large one for those that matter most, which are all that get listed.
    """
    count, actuals, weight = len(sample), sample.actuals, sample.actuals.weight
    shares = np.broadcast_to(1 / count, count) if weight is None else weight / actuals.total_weight
    columns, unit = (actuals, sample), 1 / (2 * count if weight is None else 2)  # which takes the ranks to within ±½
    joint, *variations = rank_products(sample) * unit**2
    tied = [looked_up(sums_by_place(column.places, weight), column.places) for column in columns]
    pull = below_less_above(actuals.places, sample.ranks * shares)
    pull += below_less_above(sample.places, actuals.ranks * shares)

    def without(rows: slice | Ints, alike: Floats | None = None) -> tuple[Floats, Bools]:
        share, (ours, theirs) = shares[rows], (column.ranks[rows] * unit for column in columns)
        ties = [weights[rows] / actuals.total_weight for weights in tied]
        # How much the ranks vary depends only on how many are tied.
        left = [whole - share * (1 - tie) * (1 + tie - share) / 4 for whole, tie in zip(variations, ties, strict=True)]
        alike = 1 - ties[1] - 2 * np.abs(ours - theirs) if alike is None else alike
        products = joint + share * (pull[rows] * (unit / 2) - ours * theirs + share * alike / 4)
        swamps = np.minimum(left[0] / variations[0], left[1] / variations[1]) < 1 - DOMINANT_SHARE
        return products / np.sqrt(left[0]) / np.sqrt(left[1]), swamps | (share > DOMINANT_SHARE)

    values, doubtful = np.empty(count), np.empty(count, np.bool_)
    for span in spans(count):
        values[span], doubtful[span] = without(span)
    value, most = joint / np.sqrt(variations).prod(), min(count, max(2 * LISTED_ROWS, PAIRS_COMPARED // count))
    chosen = largest(lambda span: np.where(doubtful[span], 0, np.fmax(np.abs(values[span] - value), 0)), count, most)
    alike = np.zeros(most)
    for span in spans(count, max(1, PAIRS_COMPARED // most // 4)):
        across, up = (_signs(column.places[span], column.places[chosen, None]) for column in columns)
        across *= up
        alike += across.sum(axis=1, dtype=np.int32) / count if weight is None else across @ shares[span]
    exact = without(chosen, alike)[0]
    if most < count:
        # No estimate may displace an exact value from the list.
        least = np.sort(np.nan_to_num(np.abs(exact - value)))[-LISTED_ROWS] * (1 - 1e-6)
        np.clip(values, value - least, value + least, out=values)
    values[chosen] = exact
    return np.clip(values, -1, 1, out=values), doubtful


def _signs(first: Ints, second: Ints) -> Ints:
    return np.asarray((first > second).view(np.int8) - (first < second).view(np.int8))


def without_groups(sample: Sample, codes: Ints, count: int) -> Floats:
    """The correlation without each group. A rank is the running weight of the rows left, so one sort serves all."""
    weight = sample.actuals.weight
    first, second = (_Order(places, codes, weight) for places in (sample.actuals.places, sample.places))
    across, values = inverse(second.rows).take(first.rows).astype(np.intp), np.empty(count)
    for span in spans(count, max(1, MOST_CELLS // len(sample))):
        groups = np.arange(span.start, span.stop, dtype=np.int16)[:, None]
        ours, weighted = first.centred_ranks(groups)
        our_squares = np.einsum("gr,gr->g", ours, weighted)
        theirs, others = second.centred_ranks(groups)
        both = np.einsum("gr,gr->g", weighted, theirs.take(across, axis=1))
        values[span] = both / np.sqrt(our_squares * np.einsum("gr,gr->g", theirs, others))
    return np.clip(values, -1, 1)


class _Order:
    """The rows in the order of one column."""

    def __init__(self, places: Ints, codes: Ints, weight: Floats | None) -> None:
        checkpoint()
        self._sizes = np.bincount(places)
        self._sizes = self._sizes[self._sizes > 0]
        self._starts = np.cumsum(self._sizes) - self._sizes
        # With the row number in its low bits, a plain sort gives the order several times sooner than argsort.
        self.rows = np.sort(places.astype(np.int64) << 32 | np.arange(len(places))) & (2**32 - 1)
        checkpoint()
        self._codes = codes.astype(np.int16).take(self.rows)
        self._weight = None if weight is None else weight.take(self.rows) / weight.max()

    def centred_ranks(self, groups: Ints) -> tuple[Floats, Floats]:
        """Without each of these groups: the ranks, and the same times the weights."""
        checkpoint()
        weights = (self._codes != groups).astype(np.float64)
        if self._weight is not None:
            weights *= self._weight
        tied = len(self._sizes) < len(self.rows)
        sizes = np.add.reduceat(weights, self._starts, axis=1) if tied else weights
        ranks = np.cumsum(sizes, axis=1)
        ranks -= (sizes + ranks[:, -1:]) / 2
        if tied:
            ranks = np.repeat(ranks, self._sizes, axis=1)
        return ranks, np.multiply(weights, ranks, out=weights)
