"""From a row for each quantile, as the forecast hubs write them, to a row for each forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.reshaping.hub_targets import with_horizons_apart
from regscope.data.reshaping.levels import (
    POINTS,
    Statements,
    find_statements,
    labels_of,
    letters,
    level_column,
    plain_numbers,
)
from regscope.data.reshaping.unfold import Amounts, taken
from regscope.data.tables.keys import combined, data_rows, dense, occurrences
from regscope.data.tables.table import Numbering, Table, column_names
from regscope.data.values import arrow
from regscope.data.values.cells import Cells

_SOURCES = ("the point row", "the mean", "the median row", "the 0.5 quantile")
_BOTH_VALUES = "the forecast gives one level twice, with different values"


def gather_quantiles(table: Table, others: Sequence[Table]) -> Table:
    """Any other table is handed back untouched. `others` are the further tables of the review."""
    column = level_column(table)
    if column is None:
        return table
    numeric = [name for name, cells in table.cells.items() if cells.kind == "number" and name != column]
    if "oracle_value" in numeric and "value" not in numeric:
        return _without_probabilities(table)
    values = _value_columns(table, numeric)
    if not values or not (statements := find_statements(table, column)):
        return table
    rest = [name for name in table.cells if name not in (*values, *statements.columns)]
    actuals = _actual_columns(table, [name for name in rest if name in numeric], values)
    # A level that the file of actuals has too describes the observation.
    if not statements.declared and not actuals and all(column in other.cells for other in others):
        return table
    rows = data_rows(table)
    rows = rows[statements.slots[rows] >= 0]
    if not len(rows):
        return table
    forecasts = _forecasts(table, statements, rows, rest, actuals)
    if not statements.declared and not _are_forecasts(table, statements.slots[rows], rows, forecasts, actuals):
        return table
    return with_horizons_apart(_Gatherer(table, statements, rows, forecasts).gathered(values, rest, actuals))


def _without_probabilities(table: Table) -> Table:
    """A hub's file of actuals also holds the 0 or 1 against which each probability is scored."""
    if "output_type" not in table.cells:
        return table
    codes, kinds = labels_of(table.cells["output_type"])
    rows = data_rows(table)
    rows = rows[np.isin(codes[rows], [code for code, kind in enumerate(kinds) if kind in ("pmf", "cdf")])]
    reason = "the row holds the outcome of a probability forecast"
    return replace(table, set_aside={**table.set_aside, reason: rows}) if len(rows) else table


def _value_columns(table: Table, numeric: Sequence[str]) -> list[str]:
    plain = [name for name in numeric if not vocabulary.is_id(name) and not vocabulary.is_by_product(name)]
    named = [
        name
        for name in plain
        if (vocabulary.says_predicted(name) or vocabulary.is_only_a_model(name))
        and not (vocabulary.describes_a_prediction(name, "") or vocabulary.model_column_rank(name))
    ]
    return named or [name for name in plain if letters(name) == "value" or vocabulary.hints_predicted(name)]


def _actual_columns(table: Table, numeric: Sequence[str], values: Sequence[str]) -> list[str]:
    """Those named most plainly so. Failing that, the amounts that follow the forecasts."""
    best = max(map(vocabulary.actual_rank, numeric), default=0)
    if best > 1:
        return [name for name in numeric if vocabulary.actual_rank(name) == best]
    if letters(values[0]) == "value":
        return []
    amounts = [name for name in numeric if not _names_a_key(name) and not vocabulary.is_by_product(name)]
    forecast = table.cells[values[0]].values()
    likeness = {name: _distance(table.cells[name].values(), forecast) for name in amounts}
    return sorted((name for name in amounts if likeness[name] < 0.5), key=likeness.__getitem__)[:1]


def _distance(ours: Floats, theirs: Floats) -> float:
    both = np.isfinite(ours) & np.isfinite(theirs)
    size = np.abs(ours[both]).sum() + np.abs(theirs[both]).sum()
    return float(np.abs(ours[both] - theirs[both]).sum() / size) if size else 1.0


def _names_a_key(name: str) -> bool:
    tests = (vocabulary.is_id, vocabulary.names_a_unit, vocabulary.names_a_period, vocabulary.names_a_horizon)
    return any(test(name) for test in tests) or letters(name) == "location" or bool(vocabulary.model_column_rank(name))


def _codes(cells: Cells, rows: Ints) -> Ints:
    checkpoint()
    values = plain_numbers(cells)
    return arrow.encode(cells.text())[0][rows] if values is None else dense(values[rows])[0]


def _forecasts(table: Table, statements: Statements, rows: Ints, rest: Sequence[str], actuals: Sequence[str]) -> Ints:
    """Dense codes of the forecast that each of the rows belongs to."""
    slots, width = dense(statements.slots[rows])
    keys = [name for name in rest if table.cells[name].kind != "number" or _names_a_key(name)]
    groups = np.zeros(len(rows), np.int32)
    for name in keys:
        codes = _codes(table.cells[name], rows)
        counter = vocabulary.is_row_counter(name) or not table.headings[name]
        may_count = width > 1 and (counter or (statements.declared and vocabulary.is_id(name)))
        numbers_rows = may_count and np.bincount(codes).max() == 1
        names_levels = not _names_a_key(name) and _count(combined([slots, codes])) == width < len(rows) / 2
        if not numbers_rows and not names_levels:
            groups = combined([groups, codes])
    # Other numbers may be features, which tell forecasts apart, or each row's own loss, which does not.
    spare = [name for name in rest if name not in (*keys, *actuals) and not vocabulary.is_by_product(name)]
    for names in (spare, actuals):
        for name in names:
            repeats = len(rows) - _count(combined([groups, slots]))
            if repeats <= (len(rows) // 4 if name in actuals else 0):
                break
            finer = combined([groups, _codes(table.cells[name], rows)])
            if name in actuals or 4 * _count(finer) <= 3 * len(rows):
                groups = finer
    if actuals and not any(map(_names_a_key, keys)) and _count(stated := combined([groups, slots])) < len(rows):
        # With no id, forecasts may have the same actual. If each has every level, they are told apart by their order.
        turns = combined([groups, occurrences(stated)])
        return turns if _count(turns) * width == len(rows) else groups
    return groups


def _count(codes: Ints) -> int:
    return int(codes.max()) + 1


def _are_forecasts(table: Table, slots: Ints, rows: Ints, forecasts: Ints, actuals: Sequence[str]) -> bool:
    """Whether most rows share their labels, and their actual, with rows of other levels and none of their own."""
    stated = _count(combined([forecasts, slots]))
    if 4 * _count(forecasts) > 3 * stated or 5 * stated < 4 * len(rows):
        return False
    differing = [_differing(table.cells[name].values()[rows], forecasts)[1].mean() for name in actuals]
    return bool(min(differing, default=0) <= 0.5)


def _differing(values: Floats, groups: Ints) -> tuple[Ints, Bools]:
    """For each group, the first place that has a value, and whether another place has a different one."""
    known = np.flatnonzero(~np.isnan(values))
    source = np.empty(_count(groups), np.int64)
    source[groups[::-1]] = np.arange(len(groups))[::-1]
    source[groups[known][::-1]] = known[::-1]
    differs = np.zeros(len(source), np.bool_)
    differs[groups[known][~np.isclose(values[known], values[source[groups[known]]], rtol=1e-6, atol=0)]] = True
    return source, differs


class _Gatherer:
    """A row that cannot be placed stays a row of its own, so that the ledger can name it."""

    def __init__(self, table: Table, statements: Statements, rows: Ints, forecasts: Ints) -> None:
        self._table, self._statements, self._rows, self._forecasts = table, statements, rows, forecasts
        self._aside = dict(table.set_aside)
        for reason, own in statements.unplaced.items():
            self._aside[reason] = np.intersect1d(own, data_rows(table))

    def gathered(self, values: Sequence[str], rest: Sequence[str], actuals: Sequence[str]) -> Table:
        table, levels = self._table, self._statements.levels
        kept = self._screened(values, actuals)
        rows, forecasts = self._rows[kept], self._forecasts[kept]
        first = np.full(_count(self._forecasts), -1, np.int64)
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
            amounts, column = Amounts(table, [name]), np.zeros(len(leading), np.int32)
            points, sources, several = self._points(name, grid)
            made.append((name, amounts.cells(points, column)))
            for level, own in zip(levels, grid[len(POINTS) :], strict=True):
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

        def set_aside(reason: str, faulty: Bools) -> None:
            self._aside[reason] = np.union1d(self._aside.get(reason, rows[:0]), rows[faulty & kept])
            kept[faulty] = False

        stated = combined([forecasts, self._statements.slots[rows]])
        for name in values if _count(stated) < len(rows) else ():
            source, differs = _differing(cells[name].values()[rows], stated)
            set_aside(_BOTH_VALUES, np.isin(forecasts, forecasts[differs[stated]]))
        for name in actuals:
            differs = _differing(cells[name].values()[rows], forecasts)[1]
            set_aside(f"{name} differs between the forecast's rows", differs[forecasts])
        if _count(stated) < len(rows):
            set_aside("another row gives the same level of the forecast", source[stated] != np.arange(len(rows)))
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
        cells = self._table.cells
        models = next((cells[name] for name in cells if vocabulary.model_column_rank(name) == 2), None)
        used = np.unique(sources[sources >= 0])
        for source in used:
            text, own = _SOURCES[source], leading[sources == source]
            if len(used) > 1:
                text += f" for {counted(len(own), 'forecast')}"
                if models is not None:
                    text += f" of {listing(arrow.encode(taken(models, own).text())[1].to_pylist(), 4)}"
            yield text

    def _summary(self, count: int) -> str:
        return (
            f"The quantile rows of {self._table.source.name} make {counted(count, 'forecast')}. "
            "Each has the number of its first row."
        )
