"""Layouts that headings give away: draws, horizons or series across, and rows that are no observations."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from regscope.base.arrays import Floats
from regscope.data import vocabulary
from regscope.data.formulas import as_written
from regscope.data.infer.profile import sample_of
from regscope.data.infer.range_names import core
from regscope.data.infer.unpivoting import is_label
from regscope.data.name_table import words_for
from regscope.data.names import fold, letters
from regscope.data.steps import Across, PoolDraws, SetAside, Unpivot
from regscope.data.tables.keys import data_rows
from regscope.data.tables.table import Table

_PLAINLY, _PERHAPS = words_for("draw"), words_for("perhaps draw")
# Darts writes sales_s0, and weather services p01.
_DRAW = re.compile(
    rf"(?:(.*?)[ _.-]+)?(?:{'|'.join(sorted(_PLAINLY | _PERHAPS))}|y_rep|(?<=_)s|p(?=\d\d))[ _.\[-]?\d+\]?"
)
_FEWEST_ACROSS = 10
_MARKERS = words_for("no observation")


def draw_column(table: Table) -> tuple[str, int]:
    """The column that may number draws, and the fewest that it takes: a sample is more often a specimen."""
    for name in table.cells:
        word = re.sub(r"^ensemble(?=.)|(id|no|nr|num|number|index|idx)$", "", letters(name)) or letters(name)
        if word in _PLAINLY | _PERHAPS:
            return name, 3 if word in _PLAINLY else 20
    return "", 0


def draws_across(table: Table, named: Collection[str], insisted: bool) -> PoolDraws | None:
    """A column that the user has `named` for a role is no draw."""
    families: dict[str, list[str]] = defaultdict(list)
    for name, cells in table.cells.items():
        if cells.kind == "number" and (match := _DRAW.fullmatch(fold(name))):
            families[name[: len(match[1] or "")]].append(name)
    models = [
        (_point_name(table, owner, columns, len(families) == 1), tuple(columns))
        for owner, columns in families.items()
        if insisted
        or (len(columns) >= _FEWEST_ACROSS and not {*map(fold, columns)} & {*named} and _are_alike(table, columns))
    ]
    return PoolDraws(tuple(models)) if models else None


def _sampled(table: Table, columns: Sequence[str]) -> np.ndarray:
    rows = sample_of(data_rows(table))[:300]
    return np.ma.masked_invalid([table.cells[name].values()[rows] for name in columns])


def _are_alike(table: Table, columns: Sequence[str]) -> bool:
    """Whether each strays about as far from the mean of them all, as draws do and rival models do not."""
    draws = _sampled(table, columns)
    straying = np.abs(draws - draws.mean(axis=0)).mean(axis=1)
    low, high = np.quantile(np.ma.filled(straying, np.inf), [0.1, 0.9], method="nearest")
    return bool(0 < high <= (2 + 30 / draws.shape[1]) * low)


def _point_name(table: Table, owner: str, columns: Sequence[str], is_alone: bool) -> str:
    """The table's own point forecast, which is named for it and lies amid the draws, or else a name for their mean."""
    draws = _sampled(table, columns)
    for name in (name for name, cells in table.cells.items() if cells.kind == "number" and name not in columns):
        is_point = vocabulary.says_predicted(name) or bool(vocabulary.words(name) & {"mean", "median"})
        if (is_point and is_alone) or (is_point and core(name) >= core(owner)):
            offsets = np.abs(_sampled(table, [name])[0] - draws.mean(axis=0))
            if (offsets <= 0.5 * draws.std(axis=0)).mean() >= 0.8:
                return name
    name = owner if vocabulary.says_predicted(owner) else f"{owner} predicted".strip()
    return f"{name} (mean of draws)" if name in table.cells else name


def horizon_predictions(table: Table, named: Collection[str]) -> Unpivot | None:
    """NeuralProphet's yhat2 predicts the row's y from two steps before."""
    columns = [name for name in table.cells if re.fullmatch(r"yhat\d+", name)]
    is_counted = columns == [f"yhat{step}" for step in range(1, len(columns) + 1)]
    if len(columns) < 2 or not is_counted or "ds" not in table.cells or {*columns} & {*named}:
        return None
    across = Across(columns, [name.removeprefix("yhat") for name in columns], "number", "horizon")
    labels = tuple(name for name, cells in table.cells.items() if is_label(table, name) and not cells.is_empty())
    return Unpivot("horizons", across, labels, only_kind="yhat", carried=("y",) if "y" in table.cells else ())


def other_events(table: Table) -> SetAside | None:
    """NONMEM lists doses among the observations. Excel's Forecast Sheet copies the last actual to join its lines."""
    numeric = {fold(name): as_written(name) for name, cells in table.cells.items() if cells.kind == "number"}

    def values(name: str) -> Floats:
        return table.cells[numeric[name].strip("`")].values()

    observed = next((name for heading, name in numeric.items() if "dv" in vocabulary.words(heading)), "")
    if observed and (markers := [numeric[name] for name in sorted(_MARKERS & numeric.keys())]):
        formula = " + ".join(f"({marker} != 0)" for marker in markers) if markers[1:] else f"{markers[0]} != 0"
        return SetAside("events", "the row is marked as no observation", formula=formula)
    for dose, level in product(numeric.keys() & words_for("dose"), numeric.keys() & words_for("concentration")):
        doses, levels = values(dose), values(level)
        if 0 < np.count_nonzero(doses > 0) < len(doses) and not np.nan_to_num(levels[doses > 0]).any():
            return SetAside("events", "the row is a dose, with no observation", formula=f"{numeric[dose]} > 0")
    if observed and "res" in numeric:
        formula = f"abs({observed}) + abs({numeric['res']}) == 0"
        return SetAside("events", "the row has neither an observation nor a residual, like a dose", formula=formula)
    for name in numeric.keys() & {name[9:-1] for name in numeric if re.fullmatch(r"forecast\(.+\)", name)}:
        actual, forecast = values(name), values(f"forecast({name})")
        copies = np.flatnonzero(actual == forecast)
        if len(copies) == 1 and np.isnan(forecast[: copies[0]]).all():
            formula = f"{numeric[f'forecast({name})']} == {numeric[name]}"
            return SetAside("events", "the forecast only copies the last actual", formula=formula)
    return None


def series_across(table: Table, others: Sequence[Table], amount: str) -> Unpivot | None:
    """Where the headings are the labels of one of another file's columns."""
    amounts = {name for name, cells in table.cells.items() if cells.kind == "number"}
    for name, cells in (entry for other in others for entry in other.cells.items()):
        labels = set(cells.sample()) if cells.kind == "text" and name not in table.cells else set()
        if len(labels & amounts) > max(1, len(labels) / 2):
            columns = [
                column
                for column in table.cells
                if column in amounts and (column in labels or not is_label(table, column))
            ]
            rest = tuple(column for column in table.cells if column not in columns)
            return Unpivot("series", Across(columns, columns, "text", name), rest, only_kind=amount) if rest else None
    return None
