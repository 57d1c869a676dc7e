"""Recognising a table with a row for each quantile, as the forecast hubs write it."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from regscope.base.arrays import Floats
from regscope.data import vocabulary
from regscope.data.build.levels import POINTS, labels_of
from regscope.data.build.quantile_rows import AHEAD, TARGET, QuantileRows
from regscope.data.infer.determines import determines
from regscope.data.infer.settings import HORIZON
from regscope.data.names import letters
from regscope.data.steps import PivotQuantiles, SetAside
from regscope.data.tables.keys import combined, dense, group_count
from regscope.data.tables.table import Table
from regscope.data.values import arrow

_LEVEL_COLUMN = re.compile(r"(quantile|percentile)s?(levels?)?|(output)?typeid|tau|q")
_KIND_COLUMN = re.compile(r"(output|forecast|prediction)?type")


def level_column(table: Table) -> str:
    return next((name for name in table.cells if _LEVEL_COLUMN.fullmatch(letters(name))), "")


def probability_outcomes(table: Table) -> SetAside | None:
    """A hub's file of actuals also holds the 0 or 1 against which each probability is scored."""
    if {"oracle_value", "output_type"} <= set(table.cells) and "value" not in table.cells:
        return SetAside(
            "quantiles", "the row holds the outcome of a probability forecast", "output_type", ("pmf", "cdf")
        )
    return None


def quantile_pivot(
    table: Table, column: str, rows_of: Callable[[str], QuantileRows], others: Sequence[Table], insisted: bool
) -> PivotQuantiles | None:
    """`column` may hold levels. `rows_of` gives the rows that state one, under a column of kinds or none."""
    numeric = [name for name, cells in table.cells.items() if cells.kind == "number" and name != column]
    if not (values := _value_columns(numeric)):
        return None
    kind_column = _kind_column(table)
    stated, is_sure = rows_of(kind_column), insisted or bool(kind_column)
    rest = [name for name in table.cells if name not in (*values, column, kind_column)]
    actuals = _actual_columns(table, [name for name in rest if name in numeric], values)
    # A level that the file of actuals has too describes the observation.
    is_a_label = not actuals and all(column in other.cells for other in others)
    has_levels = any(0 < level < 1 for level in stated.statements.levels)
    if not len(stated.rows) or not (is_sure or (has_levels and not is_a_label)):
        return None
    keys = _keys(stated, rest, actuals, bool(kind_column))
    in_turns = bool(actuals) and not any(map(_names_a_key, keys)) and _are_in_turns(stated, keys)
    if not is_sure and not _are_forecasts(stated, keys, in_turns, actuals):
        return None
    models = next((name for name in table.cells if vocabulary.model_column_rank(name) == 2), "")
    return PivotQuantiles(
        column, kind_column, tuple(values), tuple(actuals), keys, in_turns, models, _targets(table, others)
    )


def draw_pivot(stated: QuantileRows, column: str, others: Sequence[Table], fewest: int) -> PivotQuantiles | None:
    """`column` may number the draws. Nearly every forecast must have them all, and one actual."""
    table, count = stated.table, len(stated.statements.levels)
    numeric = [name for name, cells in table.cells.items() if cells.kind == "number" and name != column]
    if not (values := _value_columns(numeric)) or not fewest <= count <= len(stated.rows) / 2:
        return None
    rest = [name for name in table.cells if name not in (*values, column)]
    actuals = _actual_columns(table, [name for name in rest if name in numeric], values)
    if not actuals and all(column in other.cells for other in others):
        return None
    keys = _keys(stated, rest, actuals, False)
    if group_count(stated.forecasts(keys)) * count > 2 * len(stated.rows):
        return None
    step = PivotQuantiles(column, "", tuple(values), tuple(actuals), keys, layout="draws")
    return step if _are_forecasts(stated, keys, False, actuals) else None


def _kind_column(table: Table) -> str:
    for name, cells in table.cells.items():
        if cells.kind == "text" and _KIND_COLUMN.fullmatch(letters(name)):
            kinds = labels_of(cells)[1]
            if "quantile" in kinds or (letters(name) == "outputtype" and set(kinds) & set(POINTS)):
                return name
    return ""


def _value_columns(numeric: Sequence[str]) -> list[str]:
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


def _keys(stated: QuantileRows, rest: Sequence[str], actuals: Sequence[str], declared: bool) -> tuple[str, ...]:
    """The columns that tell forecasts apart: the labels, and then as many numbers as it takes."""
    table, count = stated.table, len(stated.rows)
    slots = dense(stated.statements.slots[stated.rows])[0]
    labels = [name for name in rest if table.cells[name].kind != "number" or _names_a_key(name)]
    keys = [name for name in labels if not _belongs_to_the_row(stated, name, declared)]
    groups = stated.forecasts(keys)
    # Other numbers may be features, which tell forecasts apart, or each row's own loss, which does not.
    spare = [name for name in rest if name not in (*labels, *actuals) and not vocabulary.is_by_product(name)]
    for name in (*spare, *actuals):
        if count - group_count(combined([groups, slots])) <= (count // 4 if name in actuals else 0):
            break
        finer = combined([groups, stated.codes(name)])
        if name in actuals or 4 * group_count(finer) <= 3 * count:
            keys, groups = [*keys, name], finer
    return tuple(keys)


def _belongs_to_the_row(stated: QuantileRows, name: str, declared: bool) -> bool:
    """Whether a column of labels numbers the rows or names their levels, and so differs within a forecast."""
    codes, (slots, width) = stated.codes(name), dense(stated.statements.slots[stated.rows])
    may_count = (
        vocabulary.is_row_counter(name) or not stated.table.headings[name] or (declared and vocabulary.is_id(name))
    )
    if width > 1 and may_count and np.bincount(codes).max() == 1:
        return True
    return not _names_a_key(name) and group_count(combined([slots, codes])) == width < len(codes) / 2


def _are_in_turns(stated: QuantileRows, keys: Sequence[str]) -> bool:
    """With no id, forecasts may have the same actual. If each has every level, their order tells them apart."""
    width, forecasts = (
        dense(stated.statements.slots[stated.rows])[1],
        group_count(stated.forecasts(keys, in_turns=True)),
    )
    return forecasts > group_count(stated.forecasts(keys)) and forecasts * width == len(stated.rows)


def _are_forecasts(stated: QuantileRows, keys: Sequence[str], in_turns: bool, actuals: Sequence[str]) -> bool:
    """Whether most rows share their labels, and their actual, with rows of other levels and none of their own."""
    forecasts, rows = stated.forecasts(keys, in_turns), stated.rows
    statements = group_count(combined([forecasts, stated.statements.slots[rows]]))
    if 4 * group_count(forecasts) > 3 * statements or 5 * statements < 4 * len(rows):
        return False
    columns = [stated.table.cells[name].values()[rows] for name in actuals]
    known = [~np.isnan(values) for values in columns]
    return not actuals or any(
        determines(forecasts[at], values[at], 0.5) for values, at in zip(columns, known, strict=True)
    )


def _targets(table: Table, others: Sequence[Table]) -> tuple[tuple[str, str, str], ...]:
    """The hubs' "1 wk ahead inc death" names a horizon and a quantity. They are parted if any file has several."""
    if TARGET not in table.cells or table.cells[TARGET].kind != "text" or AHEAD in table.cells:
        return ()
    parts = tuple(
        (label, HORIZON.sub("", label).strip(), match[0] if (match := HORIZON.search(label)) else "")
        for label in arrow.encode(table.cells[TARGET].text())[1].to_pylist()
    )
    _, quantities, horizons = zip(*parts, strict=True)
    theirs = (cells.sample() for other in others for name, cells in other.cells.items() if TARGET in name)
    known = {*quantities, *(label for labels in theirs if set(quantities) & set(labels) for label in labels)}
    return parts if any(horizons) and len(known - {""}) > 1 else ()
