"""What a spot amounts to, on every scored row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regscope.analysis.coverage import honesty
from regscope.analysis.weak_spots.evidence import LEAST_EXCESS, Kind
from regscope.base.arrays import Bools, Floats, Ints, bin_codes
from regscope.base.formatting import brief, listing, percent
from regscope.data.selection.conditions import Beyond, Condition
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.range_rows import range_name
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import score

# What a ratio compares: mean errors, mean errors at the same size of prediction, median errors, or totals.
Basis = Literal["plain", "sized", "typical", "total"]

LEAST_RATIO_TOLD = 1.25
LEAST_LEAN_SHARE = 0.4  # of the spot's mean absolute error
ALL_LEAN = 0.9  # likewise: errors that are larger because they lean are told as a lean
WILD_SHARE = 0.15  # of a side's errors, held by one row


@dataclass(frozen=True, eq=False)
class Spot:
    model: str
    kind: Kind
    conditions: Sequence[Condition]
    rows: Ints
    scores: Scores  # the main metric there
    elsewhere: Scores
    amount: float  # a ratio of errors, or the size of the lean
    basis: Basis
    way: str = ""  # of larger errors: "too low" or "too high", where most lie on one side
    remark: str = ""  # on how the model's range does there

    @property
    def where(self) -> str:
        parts: list[str] = []
        for before, condition in zip([None, *self.conditions], self.conditions, strict=False):
            if isinstance(before, Beyond) and isinstance(condition, Beyond) and before.column == condition.column:
                low, name, high = before.limit, before.column, condition.limit
                parts[-1] = f"{before.words} to before {high}" if before.is_date else f"{low} ≤ {name} < {high}"
            else:
                parts.append(condition.words)
        return listing(parts)

    @property
    def finding(self) -> str:
        """What the model does there."""
        if self.basis == "total":
            more = "more" if self.kind == "too_low" else "less"
            return f"is {self.kind.replace('_', ' ')} (the actuals total {percent(self.amount)} {more})"
        if self.kind != "larger":
            lean = f"{brief(self.amount)} {self.kind.replace('_', ' ')}"
            return f"is typically {lean}" if self.basis == "typical" else f"is {lean} on average"
        if not self.amount < 1e6:
            return "makes nearly all its errors"
        times = "twice" if brief(self.amount, 2) == "2" else f"{brief(self.amount, 2)} times"
        beside = " as on other predictions of that size" if self.basis == "sized" else ""
        way = f", mostly {self.way}," if self.way else ""
        return f"{'typically errs' if self.basis == 'typical' else 'errs'} {times} as much{beside}{way}"

    @property
    def sentence(self) -> str:
        return f"{self.model} {self.finding} where {self.where}. {self.remark}".strip()


def _missed(here: Sample) -> str:
    """Where ranges fail in one spot, widening them everywhere is the wrong cure."""
    main = (ranges := honesty(here, ())) and ranges.main
    if not main or main.verdict != "too_narrow":
        return ""
    return f"There its {range_name(main.level)} holds only {percent(main.share)} of the actuals."


class Measurer:
    def __init__(self, sample: Sample, strata: Floats, by_totals: bool = False) -> None:
        self._sample, self._count, self._by_totals = sample, len(strata) + 1, by_totals
        self._sizes = sample.actuals.weighted(sample.absolute_errors())
        self._strata = bin_codes(sample.predicted, strata)
        self._totals = self._by_stratum(slice(None))

    def usual_errors(self, inside: Ints) -> Floats:
        """For each row, the mean absolute error outside the spot at that size of prediction."""
        return np.asarray(self._usual(self._by_stratum(inside))[self._strata])

    def spot(self, kind: Kind, conditions: Sequence[Condition], mask: Bools, metric: Metric) -> Spot | None:
        """None if the whole of the rows does not bear it out."""
        sample, inside = self._sample, np.flatnonzero(mask)
        here = sample.take(inside)
        if not 0 < here.actuals.total_weight < sample.actuals.total_weight:
            return None
        rest = sample.take(np.flatnonzero(~mask))
        scores, lean = (score(here, [metric]), score(rest, [metric])), here.actuals.mean_of(here.errors())
        sign = {"too_low": 1, "too_high": -1}
        if self._by_totals:
            excess = sign.get(kind, -1) * lean / here.mean if here.mean else 0
            spot = Spot(sample.name, kind, conditions, here.actuals.rows, *scores, excess, "total")
            return spot if excess >= LEAST_EXCESS else None
        sums = self._by_stratum(inside)
        (own, weight), (other, other_weight) = sums.sum(axis=1), (self._totals - sums).sum(axis=1)
        wild = len(inside) > 50 and self._sizes[inside].max() > WILD_SHARE * own
        basis: Basis = "plain"
        if kind == "larger" and not wild and abs(lean) > ALL_LEAN * own / weight:
            kind = "too_low" if lean > 0 else "too_high"
        if kind == "larger":
            amount, sized = (own / weight) / (other / other_weight), own / (sums[1] @ self._usual(sums))
            if not 0.8 < amount / sized < 1.25:
                amount, basis = sized, "sized"
            if wild or (len(rest) > 50 and self._sizes.max() > max(WILD_SHARE * other, self._sizes[inside].max())):
                amount, basis = np.divide(here.median_absolute_error, rest.median_absolute_error), "typical"
            holds = amount >= LEAST_RATIO_TOLD
        else:
            amount, size = lean, own / weight
            if wild:
                amount, size, basis = here.error_bracket(0.5, 0.5, True).median, here.median_absolute_error, "typical"
            amount *= sign[kind]
            holds = amount > LEAST_LEAN_SHARE * size
        way = "" if wild or abs(lean) <= LEAST_LEAN_SHARE * own / weight else "too low" if lean > 0 else "too high"
        spot = Spot(sample.name, kind, conditions, here.actuals.rows, *scores, float(amount), basis, way, _missed(here))
        return spot if holds else None

    def _by_stratum(self, rows: slice | Ints) -> Floats:
        """The sums of absolute errors, and of weights."""
        codes, weight = self._strata[rows].astype(np.intp), self._sample.actuals.weight
        layers = (self._sizes[rows], None if weight is None else weight[rows])
        return np.array([np.bincount(codes, layer, self._count) for layer in layers])

    def _usual(self, inside: Floats) -> Floats:
        """A stratum that the spot all but fills has nothing else to go by than itself."""
        outside = self._totals - inside
        sizes, weights = np.where(outside[1] > 0.02 * self._totals[1], outside, self._totals)
        return np.asarray(sizes / np.where(weights > 0, weights, 1))
