"""Carrying what is known of a large sample over to the same sample less a few rows, in place of a pass over it.

The results are those of a fresh pass, but for rounding in the last few digits. Whatever cannot be carried over that
well is left unknown, and so is computed afresh.
"""

import math
from collections.abc import Collection

import numpy as np

from regscope.arrays import Floats, Ints
from regscope.metrics.sample import Origin, Sample
from regscope.metrics.terms import Block, Term, run_length
from regscope.quantiles import MOST_ROWS_SORTED

# Of a run's length. Each dropped row moves every later run by one, so beyond this a fresh pass is as quick.
LARGEST_SHIFT = 0.25
# What is subtracted from a sum may be this many times what is left, which costs three digits of sixteen.
MOST_CANCELLED = 1_000
PROBE_STEP = 250


def carry_over(before: Sample, after: Sample, dropped: Ints) -> None:
    """Tell `after` what `before` knows. It must be `before` without the rows at the ascending positions `dropped`."""
    if len(after) <= MOST_ROWS_SORTED or after.actuals.weight is not None:
        return
    length, after.known.origin = run_length(len(after)), Origin(before, dropped)
    with np.errstate(all="ignore"):
        errors = before.errors(dropped)
        after.actuals.take_survey_from(before.actuals, before.actuals.values[dropped], len(after))
        after.take_survey_from(before, before.predicted[dropped], len(after))
        if (largest := before.known.largest) is not None and (np.abs(errors) < largest).all():
            after.known.largest = largest
        for signed, found in before.known.brackets.copy().items():
            after.known.keep(found.without(errors if signed else np.abs(errors)), signed)
        same_runs = length == run_length(len(before)) and len(dropped) <= LARGEST_SHIFT * length
        if before.known.sums and same_runs and _has_same_centre(before.centre, after):
            after.known.centre = before.centre
            after.known.sums = _shifted_sums(before, after, dropped)


def _has_same_centre(centre: Sample, sample: Sample) -> bool:
    """Whether the means have moved so little, beside the spread about them, that the old ones serve as well."""
    probe = Block(sample, slice(None, None, PROBE_STEP))
    actual_shift, predicted_shift = centre.actuals.mean - sample.actuals.mean, centre.mean - sample.mean
    # The squares of some rows are a lower bound for those of all.
    return all(
        len(sample) * np.square(shift) <= MOST_CANCELLED * np.square(centred).sum() < math.inf
        for shift, centred in (
            (actual_shift, probe.actual_centred),
            (predicted_shift, probe.predicted_centred),
            (actual_shift - predicted_shift, probe.actual_centred - probe.predicted_centred),
        )
    )


def _shifted_sums(before: Sample, after: Sample, dropped: Ints) -> dict[Term, Floats]:
    """As rows close up behind the dropped ones, each run passes its first few rows to the run before it."""
    known, length = before.known.sums.copy(), run_length(len(after))
    count = math.ceil(len(after) / length)
    marks = np.arange(count + 1) * length
    edges, old_edges = np.minimum(marks, len(after)), np.minimum(marks, len(before))
    passed = _sums_between(after, old_edges - dropped.searchsorted(old_edges), edges, known)
    sums = np.array([runs[:count] for runs in known.values()]) - passed[:, :-1] + passed[:, 1:]
    sure = np.isfinite(sums) & (np.abs(passed[:, :-1]) <= MOST_CANCELLED * np.abs(sums))
    unsure = np.asarray(~sure.all(axis=0))
    # A dropped row is never subtracted: it may be so large that it has swallowed its neighbours' digits.
    unsure[dropped[dropped < count * length] // length] = True
    sums[:, unsure] = _sums_between(after, edges[:-1][unsure], edges[1:][unsure], known)
    return dict(zip(known, sums, strict=True))


def _sums_between(sample: Sample, starts: Ints, stops: Ints, terms: Collection[Term]) -> Floats:
    """A row for each term, with its sum in each of these ranges of positions."""
    sizes = stops - starts
    filled, firsts = sizes > 0, np.cumsum(sizes) - sizes
    block = Block(sample, np.arange(sizes.sum()) + np.repeat(starts - firsts, sizes))
    sums = np.zeros((len(terms), len(sizes)))
    sums[:, filled] = np.add.reduceat([term(block) for term in terms], firsts[filled], axis=1)
    return sums
