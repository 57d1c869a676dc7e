"""From a row for each quantile, as the forecast hubs write them, to a row for each forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing
from regscope.base.progress import checkpoint
from regscope.data.build.draws import pooled
from regscope.data.build.levels import POINTS, find_statements, numbered_draws, plain_numbers
from regscope.data.build.unpivot import Amounts, taken
from regscope.data.steps import PivotQuantiles
from regscope.data.tables.keys import combined, data_rows, dense, group_count, occurrences
from regscope.data.tables.table import Numbering, Table, column_names
from regscope.data.values import arrow
from regscope.data.values.cells import Cells

TARGET, AHEAD = "target", "ahead"
_SOURCES = ("the point row", "the mean", "the median row", "the 0.5 quantile")
_BOTH_VALUES = "the forecast gives one level twice, with different values"


class QuantileRows:
    """The rows that state a quantile or a point forecast. It remembers their codes, which inferring needs first."""

    def __init__(self, table: Table, column: str, kind_column: str, are_draws: bool) -> None:
        self.table, self.are_draws = table, are_draws
        self.statements = numbered_draws(table, column) if are_draws else find_statements(table, column, kind_column)
        rows = data_rows(table)
        self.rows = rows[self.statements.slots[rows] >= 0]
        self._codes: dict[str, Ints] = {}

    def codes(self, name: str) -> Ints:
        if name not in self._codes:
            checkpoint()
            cells = self.table.cells[name]
            values = plain_numbers(cells)
            self._codes[name] = (
                arrow.encode(cells.text())[0][self.rows] if values is None else dense(values[self.rows])[0]
            )
        return self._codes[name]

    def forecasts(self, keys: Sequence[str], in_turns: bool = False) -> Ints:
        """Dense codes of the forecast that each of the rows belongs to."""
        groups = combined([np.zeros(len(self.rows), np.int32), *map(self.codes, keys)])
        if in_turns:
            return combined([groups, occurrences(combined([groups, self.statements.slots[self.rows]]))])
        return groups


def pivot_quantiles(stated: QuantileRows, step: PivotQuantiles) -> Table:
    rest = [name for name in stated.table.cells if name not in (*step.values, step.column, step.kind_column)]
    table = _Gatherer(stated, step).gathered(step.values, rest, step.actuals)
    if not step.targets:
        return table
    codes, written = arrow.encode(table.cells[TARGET].text())
    parts = {target: (quantity, horizon) for target, quantity, horizon in step.targets}
    quantities, horizons = (
        Cells(len(codes), loose=arrow.chained([arrow.picked(arrow.from_texts(labels), codes)]), kind="text")
        for labels in zip(*(parts[target] for target in written.to_pylist()), strict=True)
    )
    cells = {**table.cells, TARGET: quantities, AHEAD: horizons}
    return replace(table, cells=cells, headings={**table.headings, AHEAD: AHEAD})


def _differing(values: Floats, groups: Ints) -> tuple[Ints, Bools]:
    """For each group, the first place that has a value, and whether another place has a different one."""
    known = np.flatnonzero(~np.isnan(values))
    source = np.empty(group_count(groups), np.int64)
    source[groups[::-1]] = np.arange(len(groups))[::-1]
    source[groups[known][::-1]] = known[::-1]
    differs = np.zeros(len(source), np.bool_)
    differs[groups[known][~np.isclose(values[known], values[source[groups[known]]], rtol=1e-6, atol=0)]] = True
    return source, differs


class _Gatherer:
    """A row that cannot be placed stays a row of its own, so that the ledger can name it."""

    def __init__(self, stated: QuantileRows, step: PivotQuantiles) -> None:
        table, statements = stated.table, stated.statements
        self._table, self._statements, self._rows = table, statements, stated.rows
        self._forecasts, self._model_column = stated.forecasts(step.keys, step.in_turns), step.model_column
        self._aside, self._are_draws = dict(table.set_aside), stated.are_draws
        for reason, own in statements.unplaced.items():
            self._aside[reason] = np.intersect1d(own, data_rows(table))

    def gathered(self, values: Sequence[str], rest: Sequence[str], actuals: Sequence[str]) -> Table:
        table, levels = self._table, self._statements.levels
        kept = self._screened(values, actuals)
        rows, forecasts = self._rows[kept], self._forecasts[kept]
        first = np.full(group_count(self._forecasts), -1, np.int64)
        first[forecasts[::-1]] = rows[::-1]
        leading = np.sort(np.concatenate([first[first >= 0], *self._aside.values()]))
        place = np.searchsorted(leading, first)
        grid = np.full((len(POINTS) + len(levels), len(leading)), -1, np.int32)
        grid[self._statements.slots[rows], place[forecasts]] = rows
        made: list[tuple[str, Cells]] = []
        varying = []
        for name in rest:
            checkpoint()
            source = leading.copy()
            if table.cells[name].kind == "number":
                known, differs = _differing(table.cells[name].values()[self._rows], self._forecasts)
                if name not in actuals and differs.any():
                    varying.append(name)
                    continue
                source[place[first >= 0]] = self._rows[known][first >= 0]
            made.append((name, taken(table.cells[name], source)))
        findings = [*table.findings, Finding("reshaped", self._summary(int((first >= 0).sum())), weight=20)]
        if varying:
            text = f"Not used, because they differ between a forecast's rows: {listing(varying, 8)}."
            findings.append(Finding("reshaped_without", text, weight=30))
        for name in values:
            if self._are_draws:
                made += pooled(name, np.append(table.cells[name].values(), np.nan)[grid[len(POINTS) :].T])
                continue
            amounts, column = Amounts(table, [name]), np.zeros(len(leading), np.int32)
            points, sources, several = self._points(name, grid)
            made.append((name, amounts.cells(points, column)))
            for level, own in zip(levels, grid[len(POINTS) :], strict=True):
                if 0 < level < 1:  # the least and the greatest value bound no range that could be tested
                    made.append((f"{name} q{np.format_float_positional(level, trim='-')}", amounts.cells(own, column)))
            if several:
                text = f"The point forecast in {name} is {'; '.join(self._told(sources, leading))}."
                findings.append(Finding("point_forecast", text, weight=30))
        names = column_names([name for name, _ in made])
        of_kinds = [np.where(own >= 0, table.numbers(own), -1) for own in grid]
        return replace(
            table,
            cells={name: cells for name, (_, cells) in zip(names, made, strict=True)},
            headings={name: table.headings.get(name, name) for name in names},
            count=len(leading),
            skipped=np.zeros(0, np.int32),
            set_aside={why: np.searchsorted(leading, own) for why, own in self._aside.items() if len(own)},
            assumed={name: example for name, example in table.assumed.items() if name in names},
            hidden=table.hidden & set(names),
            numbering=Numbering(table.numbers(leading).astype(np.int32), of_kinds, 1),
            findings=tuple(findings),
        )

    def _screened(self, values: Sequence[str], actuals: Sequence[str]) -> Bools:
        """Sets aside copies, and every row of a forecast that contradicts itself. Tells which rows are left."""
        rows, forecasts, cells = self._rows, self._forecasts, self._table.cells
        kept = np.ones(len(rows), np.bool_)

        def screen(reason: str, faulty: Bools) -> None:
            self._aside[reason] = np.union1d(self._aside.get(reason, rows[:0]), rows[faulty & kept])
            kept[faulty] = False

        stated = combined([forecasts, self._statements.slots[rows]])
        for name in values if group_count(stated) < len(rows) else ():
            source, differs = _differing(cells[name].values()[rows], stated)
            screen(_BOTH_VALUES, np.isin(forecasts, forecasts[differs[stated]]))
        for name in actuals:
            differs = _differing(cells[name].values()[rows], forecasts)[1]
            screen(f"{name} differs between the forecast's rows", differs[forecasts])
        if group_count(stated) < len(rows):
            screen("another row gives the same level of the forecast", source[stated] != np.arange(len(rows)))
        return kept

    def _points(self, name: str, grid: Ints) -> tuple[Ints, Ints, bool]:
        """The row of each point forecast, its place in _SOURCES or -1, and whether the file offers several."""
        levels = self._statements.levels
        offered = grid[[*range(len(POINTS)), *([len(POINTS) + levels.index(0.5)] if 0.5 in levels else [])]]
        if (grid >= 0).any() and not (offered >= 0).any():
            raise InputError(
                f"{self._table.source.name} has the quantiles {listing(map(str, levels), 6)} but no point forecast. "
                "Add a point, mean or median row, or the 0.5 quantile, to each forecast."
            )
        filled = (offered >= 0) & ~np.isnan(self._table.cells[name].values()[offered])
        best = np.where(filled.any(axis=0), filled.argmax(axis=0), (offered >= 0).argmax(axis=0))
        sources = np.where(filled.any(axis=0), best, -1)
        return offered[best, np.arange(len(best))], sources, bool(filled.any(axis=1).sum() > 1)

    def _told(self, sources: Ints, leading: Ints) -> Iterator[str]:
        models = self._table.cells.get(self._model_column)
        used = np.unique(sources[sources >= 0])
        for source in used:
            text, own = _SOURCES[source], leading[sources == source]
            if len(used) > 1:
                text += f" for {counted(len(own), 'forecast')}"
                if models is not None:
                    text += f" of {listing(arrow.encode(taken(models, own).text())[1].to_pylist(), 4)}"
            yield text

    def _summary(self, count: int) -> str:
        rows = "draws" if self._are_draws else "quantile rows"
        return (
            f"The {rows} of {self._table.source.name} make {counted(count, 'forecast')}. "
            "Each has the number of its first row."
        )
