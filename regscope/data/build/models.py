"""A model: its predictions, the rows that it covers, its ranges, and how it was made."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from regscope.base.arrays import Floats
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import counted, listing, percent
from regscope.base.ranges import ModelRanges
from regscope.data.build.ledger import LedgerEntry
from regscope.data.tables.column_view import ColumnView

# Shares of the best-covered model's rows. With less than the second left, a model is scored apart from the others.
TOLERATED_LOSS, LEAST_IN_COMMON = 0.05, 0.75


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    name: str
    predicted: Floats  # for each observation of the dataset that holds it; not finite in its gaps
    method: str = ""  # by which RegScope fitted it. Empty where a column or a formula gives it
    in_sample: bool = False  # a fit that is scored on the rows that it was fitted to
    coverage: float = 1.0  # the share of the files' actuals that it predicts
    # These three are of the whole dataset, before any filter.
    gaps: tuple[LedgerEntry, ...] = ()  # the observations that only other models predict, by the reason
    view: ColumnView | None = None
    ranges: ModelRanges | None = None

    @property
    def is_fit(self) -> bool:
        return bool(self.method)


def rows_lost(counts: Mapping[str, int], common: int) -> list[Finding]:
    """What to say where models that predict so many rows each are scored on the `common` ones alone."""
    best, sparsest = max(counts.values()), min(counts, key=counts.__getitem__)
    if common >= (1 - TOLERATED_LOSS) * best:
        return []
    gaps = listing((f"{name} has {count:,}" for name, count in sorted(counts.items(), key=lambda item: item[1])), 3)
    text = (
        f"Only the {counted(common, 'row')} that every model predicts are scored, which leaves out "
        f"{percent(1 - common / best)} of {best:,}: {gaps}."
    )
    remedy, is_grave = Remedy(f"Leave {sparsest} out", "drop_model"), common < LEAST_IN_COMMON * best
    return [Finding("rows_lost", text, sparsest, remedy, 95 if is_grave else 70, "stop" if is_grave else "check")]
