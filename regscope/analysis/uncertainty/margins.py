"""A gap as a share of the other model's distance from perfect, and whether it is large enough to matter."""

from dataclasses import dataclass
from typing import Literal

from regscope.analysis.uncertainty.gaps import Gap
from regscope.analysis.uncertainty.intervals import Interval
from regscope.metrics.metric import Metric

Standing = Literal["better", "no_worse", "worse", "undecided"]


@dataclass(frozen=True)
class Weighed:
    gap: Gap
    distance: float  # of the other model's value from a perfect one
    margin: float  # as a share of that. 0 where none is given

    @classmethod
    def of(cls, gap: Gap, metric: Metric, other: float, margin_in_percent: float) -> "Weighed":
        return cls(gap, metric.distance(other), margin_in_percent / 100)

    @property
    def share(self) -> float | None:
        """None where the other model is perfect."""
        return self.gap.value / self.distance if self.distance else None

    @property
    def share_interval(self) -> Interval | None:
        if self.gap.interval is None or not self.distance:
            return None
        return self.gap.interval[0] / self.distance, min(self.gap.interval[1] / self.distance, 1)

    @property
    def matters(self) -> Literal["yes", "no", "unknown"] | None:
        """None without a margin."""
        if not self.margin:
            return None
        if self.gap.interval is None:
            return "unknown"
        (low, high), least = self.gap.interval, self.margin * self.distance
        return "yes" if low > least else "no" if -least <= low <= high <= least else "unknown"

    @property
    def standing(self) -> Standing:
        if self.gap.interval is None:
            return "undecided"
        (low, high), least = self.gap.interval, -self.margin * self.distance
        return "better" if low > 0 else "worse" if high < least else "no_worse" if low >= least else "undecided"
