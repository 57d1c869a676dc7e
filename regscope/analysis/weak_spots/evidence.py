"""The searched rows: their errors on a common scale, their two halves, and the test that a spot must pass."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.sparse import is_sparse
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.grouping import critical_value
from regscope.base.arrays import Bools, Floats, Ints, bin_codes
from regscope.data import vocabulary
from regscope.metrics.sample import Sample

Kind = Literal["larger", "too_low", "too_high"]

MOST_ROWS_SEARCHED = 40_000
CAP = 4.0  # in usual errors, so that a few wild rows make no spot
FEWEST_CLUSTERS_TO_SPLIT = 20
MOST_RUNS = 200
CHANCE = 0.003  # with which one candidate may pass by luck
# What is large enough to matter: a ratio of errors, and a lean in usual errors.
LEAST_RATIO, LEAST_LEAN = 1.3, 0.5
LEAST_EXCESS = 0.2  # of a total over its prediction
_SUBJECTS = frozenset({"subject", "patient", "participant", "person", "user", "customer", "cluster"})


@dataclass(frozen=True, eq=False)
class Evidence:
    positions: Ints  # among the scored rows
    weight: Floats
    size: Floats  # each error's size over the usual one at that prediction
    lean: Floats  # likewise, with its sign
    finding: Bools  # the half that proposes spots. The other one confirms them
    groupings: list[tuple[Ints, float]]  # of rows that may depend on each other, each with the chance allowed
    strata: Floats  # the limits between sizes of prediction
    has_subjects: bool  # whether the clusters are such, so that no spot may single some out
    expected: Floats | None = None  # for sparse actuals, whose totals are tested: each prediction over their mean

    def signal(self, kind: Kind) -> Floats:
        return self.size if kind == "larger" else self.lean if kind == "too_low" else -self.lean

    def confirms(self, kind: Kind, inside: Bools, free: Bools) -> bool:
        """Whether the `free` rows of the other half show it too: clearly, and by enough to matter."""
        rows = np.flatnonzero(free & ~self.finding)
        inside, signal, weight = inside[rows], self.signal(kind)[rows], self.weight[rows]
        if min(np.count_nonzero(inside), np.count_nonzero(~inside)) < 8:
            return False
        shares = [weight * side / (weight @ side) for side in (inside, ~inside)]
        here, elsewhere = (float(share @ signal) for share in shares)
        least = LEAST_LEAN if self.expected is None else LEAST_EXCESS * float(shares[0] @ self.expected[rows])
        if here <= (LEAST_RATIO * elsewhere if kind == "larger" else max(elsewhere, 0) + least):
            return False
        effects = shares[0] * (signal - here) - shares[1] * (signal - elsewhere)
        for codes, chance in [(np.arange(len(self.size)), CHANCE), *self.groupings]:
            # The side with fewer groups decides how well the scatter is known.
            groups = min(1 / float(np.square(np.bincount(codes[rows], share)).sum()) for share in shares)
            if groups < 2:
                return False
            deviation = math.sqrt(np.square(np.bincount(codes[rows], effects)).sum() * groups / (groups - 1))
            if here - elsewhere <= critical_value(groups - 1, 1 - 2 * chance) * deviation:
                return False
        return True


def gather(cohort: Cohort, sample: Sample, independent: bool) -> Evidence | None:
    """None where the errors are nothing but rounding, or too large for arithmetic."""
    actuals, random = sample.actuals, np.random.default_rng(0)
    positions = np.arange(len(sample)) if actuals.live is None else np.flatnonzero(actuals.live)
    if len(positions) > MOST_ROWS_SEARCHED:
        bounds = np.linspace(0, len(positions), MOST_ROWS_SEARCHED + 1).astype(np.intp)
        positions = positions[random.integers(bounds[:-1], bounds[1:])]
    errors, count = sample.errors(positions), len(positions)
    if not 1e-11 * np.abs(actuals.values[positions]).mean() < np.abs(errors).mean() < math.inf:
        return None
    weight = np.ones(count) if actuals.weight is None else actuals.weight[positions] / actuals.weight[positions].mean()
    usual, strata = _usual_errors(sample.predicted[positions], np.abs(errors))
    lean = np.clip(errors / usual, -CAP, CAP)
    size, expected = np.abs(lean), None
    if is_sparse(actuals) and sample.extremes[0] >= 0 < sample.mean:
        lean, expected = _excesses(actuals.values[positions], sample.predicted[positions], weight)
        size = np.zeros(count)  # more events are larger errors too, and would say the same less plainly
    clusters = None if actuals.clusters is None else np.unique(actuals.clusters[positions], return_inverse=True)[1]
    if clusters is not None and not names_subjects(cohort) and _mostly_alike(clusters, lean, size):
        clusters = None
    has_subjects = clusters is not None
    if clusters is not None and clusters.max() + 1 < FEWEST_CLUSTERS_TO_SPLIT:
        if clusters.max() > 0:
            # Too few to tell a cluster's own bias from a spot, so only what differs within clusters counts.
            totals = np.bincount(clusters, weight)
            lean = lean - (np.bincount(clusters, weight * lean) / totals)[clusters]
            size = size / np.maximum(np.bincount(clusters, weight * size) / totals, 1e-9)[clusters]
        clusters = None
    runs = random.permutation(count) if independent else _runs(cohort, positions, lean, size)
    if clusters is None:
        # One of each two neighbouring runs, drawn by lot so that no rhythm in the file lines up with the halves.
        finding = (runs + random.integers(2, size=count)[runs // 2]) % 2 == 0
        return Evidence(positions, weight, size, lean, finding, [(runs, CHANCE)], strata, has_subjects, expected)
    # Both halves live through the same times, so chance in time must be ruled out more firmly.
    finding = random.permutation(int(clusters.max()) + 1)[clusters] % 2 == 0
    in_time = [] if actuals.sequence is None else [(runs, CHANCE / 20)]
    return Evidence(
        positions, weight, size, lean, finding, [(clusters, CHANCE), *in_time], strata, has_subjects, expected
    )


def _excesses(actual: Floats, predicted: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Each actual's excess over its prediction, and that prediction, in mean predictions. Huge events are capped."""
    capped = np.minimum(actual, np.quantile(actual[actual > 0], 0.99)) if actual.any() else actual
    expected = predicted / (weight @ predicted / len(weight))
    return capped / (weight @ capped / len(weight) or 1.0) - expected, expected


def names_subjects(cohort: Cohort) -> bool:
    """Whether the cluster column is an id by its name. Others, such as age, may be clusters only through a spot."""
    name = cohort.dataset.roles.cluster or ""
    return vocabulary.is_id(name) or bool(vocabulary.words(name) & _SUBJECTS)


def _mostly_alike(clusters: Ints, *signals: Floats) -> bool:
    """Whether the groups are large, and all but a minority of them differ by no more than chance."""
    counts = np.bincount(clusters)
    if counts.max() > len(clusters) / 2:
        return True  # one usual value, and some exceptions
    means = ((np.bincount(clusters, signal) / counts, signal.std()) for signal in signals)
    return bool(np.median(counts) >= 20) and all(
        np.median(np.abs(own - np.median(own)) * np.sqrt(counts)) < 1.2 * deviation for own, deviation in means
    )


def _usual_errors(predicted: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """The size of error to expect at each prediction, and the limits of the strata that it was measured in."""
    count = len(sizes)
    bins = min(max(count // 60, 2), 16)
    tails = [share for share in (0.003, 0.01, 0.03) if share * count >= 30 and share < 0.5 / bins]
    shares = np.sort([*np.arange(1, bins) / bins, *tails, *(1 - share for share in tails)])
    strata = np.unique(np.sort(predicted)[(shares * count).astype(np.intp)])
    codes = bin_codes(predicted, strata)
    centres, levels = [], []
    for rows in (np.flatnonzero(codes == code) for code in range(len(strata) + 1)):
        if len(rows):
            own = sizes[rows]
            centres.append(np.median(predicted[rows]))
            levels.append(np.minimum(own, 3 * np.quantile(own, 0.9) or math.inf).mean())
    usual = np.interp(predicted, centres, levels)
    if len(centres) > 1 and levels[-1] > levels[-2]:  # errors that grow go on growing past the last centre
        usual += np.maximum(predicted - centres[-1], 0) * (levels[-1] - levels[-2]) / (centres[-1] - centres[-2])
    return np.maximum(usual, 1e-6 * max(levels)), strata


def _runs(cohort: Cohort, positions: Ints, lean: Floats, size: Floats) -> Ints:
    """Each row's run of neighbours. Runs outlast the errors' memory, and keep the rows of one time together."""
    places, count, dataset = unsorted_places(cohort, False), len(positions), cohort.dataset
    places = cohort.actuals.sequence if places is None else places
    order = np.arange(count) if places is None else np.argsort(places[positions])
    memory = 0.0
    for signal in (lean[order] - lean.mean(), size[order] - size.mean()):
        memory = max(memory, float(signal[1:] @ signal[:-1] / (signal @ signal or 1.0)))
    length = 4 * (1 + memory) / max(1 - memory, 1e-3) if memory > 2 / math.sqrt(count) else 1
    ranks = np.arange(count)
    if dataset.order is not None and dataset.roles.order:
        times = cohort.of_scored(dataset.sort_key(dataset.roles.order))[positions[order]]
        fresh = np.append(True, times[1:] != times[:-1])
        if np.count_nonzero(fresh) >= FEWEST_CLUSTERS_TO_SPLIT:
            ranks = np.maximum.accumulate(ranks * fresh)
    runs = np.empty(count, np.intp)
    runs[order] = np.unique(ranks // max(math.ceil(length), count // MOST_RUNS), return_inverse=True)[1]
    return runs
