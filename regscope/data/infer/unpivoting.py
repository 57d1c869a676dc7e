"""Which columns of a planner's sheet are labels, and what its kinds of row are."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from regscope.base.arrays import Bools, Ints
from regscope.data import vocabulary
from regscope.data.build.blocks import KindRows, within
from regscope.data.infer.determines import differing_rows
from regscope.data.infer.kinds import is_actual, is_derived, names_a_lag
from regscope.data.name_table import words_for
from regscope.data.steps import Across, Unpivot
from regscope.data.tables.table import Table

ACTUAL, FORECAST = "actual", "forecast"

_AMOUNTS = words_for("amount")


def beside(table: Table, across: Across) -> list[str]:
    periods = set(across.columns)
    return [name for name in table.cells if name not in periods]


def is_label(table: Table, name: str) -> bool:
    named = vocabulary.is_id(name) or vocabulary.names_a_unit(name) or vocabulary.names_a_period(name)
    return named or names_a_lag(name) or table.cells[name].kind != "number"


def has_a_role(table: Table, name: str) -> bool:
    return table.cells[name].kind == "number" and vocabulary.names_a_role(name)


def has_only_labels(table: Table, across: Across) -> bool:
    """A target or a prediction beside the periods makes them features."""
    labelled = all(is_label(table, name) for name in _before(table, across)[1:])
    return labelled and not any(has_a_role(table, name) for name in beside(table, across))


def columns_across(table: Table, layout: str, across: Across, kinds: str, amount: str) -> Unpivot | None:
    """`kinds` is the column that says what each row holds. With none, every row holds the `amount`."""
    before = _before(table, across)
    outer = before[: before.index(kinds)] if kinds in before else before[:1]
    # After the periods stand totals and comments, unless the labels are there too.
    after = beside(table, across)[len(before) :]
    scattered = kinds in after or before in ([], [kinds])
    later = [name for name in after if vocabulary.is_id(name) or (scattered and table.cells[name].kind == "text")]
    labels = [name for name in (*before, *later) if is_label(table, name) or (name in outer and not scattered)]
    return _with_kinds(table, Unpivot(layout, across, tuple(name for name in labels if name != kinds), kinds, amount))


def under_two_levels(table: Table, across: Across) -> Unpivot | None:
    amounts = {name for columns in (across.of_kinds or {}).values() for name in columns}
    before = list(takewhile(lambda name: name not in amounts, table.cells))
    if not before or any(has_a_role(table, name) for name in before):
        return None
    labels = tuple(name for name in before if name == before[0] or is_label(table, name))
    return Unpivot("paired", across, labels, only_kind=ACTUAL, actual_kinds=(ACTUAL,))


def amount_column(table: Table) -> str:
    """Of a long table whose rows hold actuals and forecasts by turns. Empty where it has not just one."""
    amounts = [name for name in table.cells if not is_label(table, name)]
    if len(amounts) > 1:
        has_roles = any(has_a_role(table, name) for name in amounts)
        amounts = [name for name in amounts if vocabulary.words(name) & _AMOUNTS and not has_roles]
    return amounts[0] if len(amounts) == 1 else ""


def kinds_in_rows(table: Table, kinds: str, amount: str) -> Unpivot | None:
    names = [name for name in table.cells if name not in (kinds, amount)]
    outer = list(takewhile(lambda name: name not in (kinds, amount), table.cells))
    labels = [name for name in names if name in outer or is_label(table, name)]
    labels = [name for name in labels if table.headings[name] and not vocabulary.is_row_counter(name)]
    carried = tuple(name for name in names if name not in labels and not is_label(table, name))
    return _with_kinds(table, Unpivot("kinds", amount, tuple(labels), kinds, carried=carried)) if labels else None


def _before(table: Table, across: Across) -> list[str]:
    return list(takewhile(lambda name: name != across.columns[0], table.cells))


def _with_kinds(table: Table, step: Unpivot) -> Unpivot | None:
    """The step with its kinds told apart, and only the labels that match their rows. None if nothing would pair."""
    sheet = KindRows(table, step.column, step.only_kind)
    actuals = sorted(filter(is_actual, sheet.names), key=vocabulary.actual_rank, reverse=True)
    unscored = [name for name in sheet.names if not name or (step.column and is_derived(name))]
    actual, scored = sheet.among(actuals), ~sheet.among(unscored)
    forecast = scored & ~actual
    lags = [
        label
        for label in step.labels
        if names_a_lag(label) and _only_forecasts_give(sheet.written(label)[0], actual, forecast)
    ]
    labels, blocks = _matching_labels(sheet, [label for label in step.labels if label not in lags], actual, forecast)
    labels, blocks = _without_remarks(sheet, labels, blocks, actual, forecast)
    if not scored.any() or (step.layout == "kinds" and not differing_rows(blocks[scored], sheet.kinds[scored])):
        return None
    kept = tuple(label for label in step.labels if label in (*labels, *lags))
    return replace(step, labels=kept, lags=tuple(lags), actual_kinds=tuple(actuals), unscored_kinds=tuple(unscored))


def _only_forecasts_give(codes: Ints, actual: Bools, forecast: Bools) -> bool:
    """As with a lag or a snapshot that the actuals' rows leave blank."""
    return len(np.unique(codes[actual])) == 1 and bool((codes[forecast] != codes[actual][0]).any())


def _without_remarks(
    sheet: KindRows, labels: list[str], blocks: Ints, actual: Bools, forecast: Bools
) -> tuple[list[str], Ints]:
    """A comment or a line's number parts forecasts from their actuals, and is not needed to tell the rows apart."""

    def unpaired(groups: Ints) -> int:
        return int(np.count_nonzero(~np.isin(groups[forecast], groups[actual])))

    both = actual | forecast
    for label in labels[::-1] if actual.any() else ():
        if not unpaired(blocks) or len(labels) == 1:
            break
        rest, groups = _matching_labels(sheet, [other for other in labels if other != label], actual, forecast)
        is_unique = len(np.unique(within(groups, sheet.kinds)[both])) == np.count_nonzero(both)
        # Two items that each lack the other's kind of row would pair too, but a label of theirs is nowhere blank.
        is_remark = "" in sheet.written(label)[1] or unpaired(blocks) == np.count_nonzero(forecast)
        if is_unique and is_remark and unpaired(groups) < unpaired(blocks):
            labels, blocks = rest, groups
    return labels, blocks


def _matching_labels(sheet: KindRows, labels: Sequence[str], actual: Bools, forecast: Bools) -> tuple[list[str], Ints]:
    """Those that an actual shares with its forecasts, and the blocks that they make."""
    kept, blocks, both = [], np.zeros(len(sheet.rows), np.int32), actual | forecast
    for label in labels:
        codes = sheet.labelled(label, blocks)[0]
        # An Owner column has one value for each kind, and so cannot match their rows.
        is_foreign = actual.any() and not np.isin(codes[forecast], codes[actual]).all()
        if not (is_foreign and not differing_rows(sheet.kinds[both], codes[both])):
            kept.append(label)
            blocks = within(blocks, codes)
    return kept, blocks
