"""Draws from a model's distribution, as one prediction with its quantiles."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.findings import Finding
from regscope.base.progress import checkpoint
from regscope.data.steps import PoolDraws
from regscope.data.tables.table import Table
from regscope.data.values.cells import Cells

LEVELS = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)


class Pooled(Cells):
    """A column of predictions that keeps their draws: a row for each cell, ascending, with any gaps last."""

    def __init__(self, points: Floats, draws: Floats) -> None:
        super().__init__(len(points), points, kind="number")
        self.draws = draws


def pooled(name: str, draws: Floats, points: Floats | None = None) -> Iterator[tuple[str, Cells]]:
    """The prediction, which is the draws' mean unless it is given, and then their quantiles."""
    checkpoint()
    draws = np.sort(np.where(np.isfinite(draws), draws, np.nan), axis=1)
    counts, rows = np.count_nonzero(~np.isnan(draws), axis=1), np.arange(len(draws))
    with np.errstate(all="ignore"):
        yield name, Pooled(np.nansum(draws, axis=1) / counts if points is None else points.copy(), draws)
    for level in LEVELS:
        place = level * np.maximum(counts - 1, 0)
        below, above = (draws[rows, whole(place).astype(np.int64)] for whole in (np.floor, np.ceil))
        yield f"{name} q{level}", Cells(len(draws), below + (above - below) * (place % 1), kind="number")


def pool_columns(table: Table, step: PoolDraws) -> Table:
    gone = {column for _, columns in step.models for column in columns}
    cells = {name: column for name, column in table.cells.items() if name not in gone}
    for name, columns in step.models:
        draws = np.column_stack([table.cells[column].values() for column in columns])
        cells |= pooled(name, draws, cells[name].values() if name in cells else None)
    headings = {name: table.headings.get(name, name) for name in cells}
    counts = "; ".join(f"{columns[0]} to {columns[-1]} are scored as {name}" for name, columns in step.models)
    finding = Finding("draws_pooled", f"Draws are one model: {counts}.", weight=45)
    return replace(table, cells=cells, headings=headings, findings=(*table.findings, finding))
