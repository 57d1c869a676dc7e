"""Whether the rows of a group are one thing repeated, or err alike. Rows come in a random order, as dense codes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import for_spans
from regscope.data.infer.determines import chance_of_agreeing, determines
from regscope.data.tables.keys import group_count

_BY_CHANCE = 1e-4
_FEWEST_REPEATED_VALUES = 20
_MOST_MODELS = 5
_MOST_TIED = 0.9
_SMOOTH_SHARE = 0.3  # of the groups' differences beyond chance that is left between neighbours


def agree(codes: Ints, values: Ints) -> bool:
    """Whether rows of one group have the same value, far more often than zeros or a short scale would explain."""
    repeats = len(codes) - group_count(codes)
    return chance_of_agreeing(values) ** repeats < _BY_CHANCE and determines(codes, values)


def repeated_evenly(actual: Floats) -> bool:
    """Whether each value comes equally often. Counts, ratings and rounded values repeat too, but unevenly."""
    probes = actual[np.random.default_rng(0).integers(len(actual), size=12)]
    if len(actual) > 50_000:  # spare a large file the sort
        seen = np.sum(for_spans(lambda span: [np.count_nonzero(actual[span] == at) for at in probes], len(actual)), 0)
        least = np.sort(seen)[2]
        if least < 2 or np.count_nonzero(seen % least == 0) < 9:
            return False
    values, counts = np.unique(actual, return_counts=True)
    usual = int(np.bincount(counts).argmax())
    if usual < 2 or len(values) < _FEWEST_REPEATED_VALUES:
        return False
    steps = np.diff(values)
    on_a_scale = np.isclose(steps, steps.min(), atol=0).mean() > 0.8  # as ranks, or the levels of a design
    return bool(not on_a_scale and (counts == usual).mean() >= 0.5 and (counts % usual == 0).mean() >= 0.9)


@dataclass(frozen=True)
class Likeness:
    chance: float  # that groups drawn at random would be as alike, allowing for the number of measures
    inflation: float  # the largest factor by which the groups raise the variance of a measure's mean
    width: float  # of the interval that decides the verdict, if these groups are the clusters; in no unit


class Errors:
    """The best models' signed errors, their sizes, and the gaps between their losses, as ranks."""

    def __init__(self, errors: Sequence[Floats], rows: int) -> None:
        """`errors` are those of a sample, drawn from this many rows."""
        best = sorted(errors, key=lambda error: float(np.abs(error).mean()))[:_MOST_MODELS]
        sizes = [np.abs(error) for error in best]
        gaps = _ranked([size - sizes[0] for size in sizes[1:]])
        ranked_sizes = _ranked(sizes)
        self._measures = [*gaps, *ranked_sizes, *_ranked(best)]
        self._deciding = len(gaps) or len(ranked_sizes) or len(self._measures)
        self._scale = rows / len(best[0])

    def likeness(self, codes: Ints) -> Likeness:
        """A one-way analysis of variance of each measure."""
        from scipy.special import fdtrc, stdtrit  # slow to import, and most files have no column to try

        sizes = np.bincount(codes)
        between, within = len(sizes) - 1, len(codes) - len(sizes)
        if not (between and within and self._measures):
            return Likeness(1.0, 1.0, 0.0)
        explained = np.array([(np.bincount(codes, measure) ** 2 / sizes).sum() for measure in self._measures])
        ratios = explained / between / (np.maximum(1 - explained, 1e-12) / within)
        chance = float(fdtrc(between, within, ratios.max())) * len(ratios)
        inflations = 1 + np.maximum(explained / between * (len(codes) - 1) - 1, 0) * self._scale
        width = float(stdtrit(between, 0.975)) * math.sqrt(inflations[: self._deciding].max())
        return Likeness(chance, float(inflations.max()), width)

    def are_smooth(self, codes: Ints) -> bool:
        """Whether groups with neighbouring codes err alike, as along a measurement. Subjects each go their own way."""
        sizes = np.bincount(codes)
        measure = max(self._measures, key=lambda values: (np.bincount(codes, values) ** 2 / sizes).sum())
        means = np.bincount(codes, measure) / sizes
        noise = np.square(measure - means[codes]).sum() / max(len(codes) - len(sizes), 1) / sizes
        roughness = np.mean(np.square(np.diff(means, 2)) / np.convolve(noise, [1, 4, 1], "valid"))
        return bool(roughness < _SMOOTH_SHARE * np.mean(means**2 / noise) + 1 - _SMOOTH_SHARE)


def _ranked(measures: Sequence[Floats]) -> list[Floats]:
    """Centred mid-ranks whose squares sum to 1. A measure that hardly varies is left out."""
    found = []
    for measure in measures:
        _, codes, counts = np.unique(measure, return_inverse=True, return_counts=True)
        if counts.max() <= _MOST_TIED * len(measure):
            ranks = (np.cumsum(counts) - counts / 2)[codes] - len(measure) / 2
            found.append(ranks / math.sqrt(np.square(ranks).sum()))
    return found
