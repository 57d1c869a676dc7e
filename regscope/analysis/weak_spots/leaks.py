"""Columns that give the answer away. A spot on one of them would be true, and would explain nothing."""

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.base.arrays import Floats, Ints
from regscope.base.progress import checkpoint
from regscope.data import vocabulary

PROBED_ROWS = 1_000
MOST_MODELS_PROBED = 30
# Rank correlations. An honest feature may follow the actual closely, but hardly an error.
LIKE_A_VALUE, LIKE_AN_ERROR = 0.999, 0.97
LIKE_A_SIGN = 0.85
MOST_BANDS, MOST_SUSPECTS = 30, 40
_OUTPUTS = frozenset({"outlier", "outliers", "anomaly", "accuracy", "overpredicted", "underpredicted", "prob", "proba"})


def named_as_a_leak(name: str, actual: str) -> bool:
    """A prediction, an error, a bound, or something named after the actual, as log_price is. A lag is known before."""
    words, own = vocabulary.words(name), vocabulary.words(actual)
    if vocabulary.names_a_lag(name):
        return False
    if vocabulary.names_an_error(name, actual) or words & _OUTPUTS or vocabulary.actual_rank(name) > 2:
        return True
    if own and own <= words:
        return True
    describes = vocabulary.names_a_period(name) or "var" in words or vocabulary.time_rank(name) == 0
    return not (describes or vocabulary.may_be_a_target(name))


class Leaks:
    """Tells by their values which columns follow from the actual, a prediction or an error."""

    def __init__(self, cohort: Cohort, positions: Ints) -> None:
        self._step = len(positions) // PROBED_ROWS + 1
        probed = positions[:: self._step]
        self._actual = actual = cohort.actuals.values[probed]
        keys, bars = [actual, np.abs(actual)], [LIKE_A_VALUE] * 2
        for sample in list(cohort.scored.values())[:MOST_MODELS_PROBED]:
            predicted = sample.predicted[probed]
            error = actual - predicted
            signed = [error, error / actual, error / predicted, error / (np.abs(actual) + np.abs(predicted))]
            keys += [predicted, *signed, *map(np.abs, signed)]
            bars += [LIKE_A_VALUE] + [LIKE_AN_ERROR] * 8
        table = np.nan_to_num(np.array(keys), posinf=0, neginf=0)
        self._bars, self._signs = np.array(bars), np.sign(table[3::9])
        self._ranks = np.array([_standard_ranks(key) for key in table])
        # A band of a prediction is left in: a category with a level of its own looks just the same.
        table = np.delete(table, np.s_[2::9], axis=0)
        table = table[np.ptp(table, axis=1) > 0]
        self._orders = np.argsort(table, axis=1)
        ascending = np.take_along_axis(table, self._orders, axis=1)
        spread = ascending[:, 3 * len(probed) // 4] - ascending[:, len(probed) // 4]
        self._leaps = np.diff(ascending, axis=1) > 1.5 * np.where(spread > 0, spread, np.inf)[:, None]

    def follows(self, values: Floats) -> bool:
        """Whether the numbers rise or fall with one of them."""
        values = values[:: self._step]
        known = ~np.isnan(values)
        if np.count_nonzero(known) < 20 or len(np.unique(values[known])) <= 2:
            return False
        # A weighted residual ranks the rows otherwise than the error does, but has its sign.
        if abs(self._signs[:, known] @ np.sign(values[known])).max() > LIKE_A_SIGN * known.sum() and _straddles(values):
            return True
        ranks = self._ranks
        if not known.all():
            ranks = ranks[:, known] - ranks[:, known].mean(axis=1, keepdims=True)
            ranks /= np.linalg.norm(ranks, axis=1, keepdims=True)
        return bool((np.abs(ranks @ _standard_ranks(values[known])) >= self._bars).any())

    def is_banded(self, values: Floats) -> bool:
        """Whether each value takes one stretch of an actual or an error. Groups that lie far apart are no bands."""
        distinct, codes = np.unique(values[:: self._step], return_inverse=True)
        if not 2 <= len(distinct) <= MOST_BANDS:
            return False
        changes = np.diff(codes[self._orders], axis=1) != 0
        counts, by_chance = changes.sum(axis=1), len(codes) - np.square(np.bincount(codes)).sum() / len(codes)
        few = counts <= min(2 * len(distinct) + 0.02 * by_chance, by_chance / 4)
        return bool((few & ~(changes & self._leaps).any(axis=1)).any())

    def made_with_the_actual(self, columns: dict[str, Floats]) -> set[str]:
        """Those that are the actual times, over, plus or minus another column, as revenue is units times price."""
        names, some = list(columns), slice(None, None, len(self._actual) // 25 + 1)
        table = np.array([columns[name][:: self._step] for name in names]).reshape(len(names), len(self._actual))
        actual, few, found = self._actual[some], table[:, some], set()
        slack = 0.005 * np.minimum(np.abs(few), np.std(few, axis=1, keepdims=True))
        ties = np.array([abs(_standard_ranks(values) @ self._ranks[0]) for values in table])
        # Every pair would be too many in a wide file, and one that was worked out follows the actual.
        for at in np.argsort(-ties)[:MOST_SUSPECTS].tolist():
            checkpoint()
            own = few[at]
            made = np.array([own * actual, own / actual, actual / own, own + actual, own - actual, actual - own])
            # Beside a column of far larger numbers, adding the actual changes nothing.
            close = (np.abs(made[:, None] - few) < slack) & (np.abs(own - few) > slack)
            for other in np.flatnonzero((close.mean(axis=2) > 0.8).any(axis=0)).tolist():
                # The equation holds both ways round. The one that was worked out is the one that follows the actual.
                found.add(names[at if ties[at] >= ties[other] else other])
        return found


def is_an_outcome(cohort: Cohort, codes: Ints) -> bool:
    """Whether the labels of the scored rows say on which side of a prediction the actual fell."""
    for sample in list(cohort.scored.values())[:MOST_MODELS_PROBED]:
        signs = np.sign(cohort.actuals.values - sample.predicted)
        balance = np.bincount(codes, signs)
        if np.abs(balance).sum() > LIKE_A_SIGN * np.count_nonzero(signs) and balance.min() < 0 < balance.max():
            return True
    return False


def _straddles(values: Floats) -> bool:
    return bool(min((values > 0).mean(), (values < 0).mean()) > 0.15)


def _standard_ranks(values: Floats) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[codes] - len(values) / 2
    return np.asarray(ranks / (np.linalg.norm(ranks) or 1.0))
