"""Turning a call such as `review(y_true, y_pred, features=X)` into one DataFrame and the options that read it."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from regscope.base.errors import InputError
from regscope.base.formatting import counted, listing
from regscope.data import limits
from regscope.data.vocabulary import fold

_ROW_OPTIONS = ("weight", "sample_weight", "by", "cluster", "order", "split")  # an array, or a feature's name
_TABLE_OPTIONS = ("actual", "predicted", "truth", "join", "fit", "fits", "model_column")
# Unless the caller says otherwise, no feature is guessed into a role that would change the scores.
_UNGUESSED = ("cluster", "order", "split", "target_column", "model_column", "series", "origin", "horizon")


def table_of(y_true: Any, y_pred: Any, options: Mapping[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Rows are in the order of `y_true`. pandas objects are matched on their index, and all else by position."""
    given = {name: value for name, value in options.items() if value is not None}
    if misplaced := given.keys() & _TABLE_OPTIONS:
        raise InputError(f"{min(misplaced)} goes with a table. With arrays, y_true and y_pred say what is scored.")
    if isinstance(y_pred, str):
        raise InputError("y_pred must hold the predictions themselves. To name a table's column, use predicted.")
    if {"weight", "sample_weight"} <= given.keys():
        raise InputError("weight and sample_weight mean the same. Give only one.")
    rows = _Rows()
    actual = _scored("y_true", rows.vector("y_true", y_true))
    if isinstance(y_pred, Mapping) or hasattr(y_pred, "columns"):
        models = [_scored(f"y_pred[{model.name!r}]", model) for model in rows.columns("y_pred", y_pred, "y_pred_")]
    else:
        models = [_scored("y_pred", rows.vector("y_pred", y_pred))]
    if not models:
        raise InputError("y_pred holds no models.")
    if len(models) == 1 and fold(str(models[0].name)) == fold(str(actual.name)):
        models = [models[0].rename("y_pred")]  # a prediction often inherits the name of its target

    columns: dict[str, Any] = {}
    roles: dict[str, Any] = dict.fromkeys(_UNGUESSED, "none") | {"guess_ranges": False, "reshape": False}
    roles["predicted"] = [_add(columns, model, "y_pred") for model in models]
    roles["actual"] = _add(columns, actual, "y_true")
    if (features := given.pop("features", given.pop("feature", None))) is not None:
        for feature in rows.columns("features", features, "x"):
            _add(columns, feature, "features", share=True)
    for level in rows.label_columns():
        name = _add(columns, level, "index", share=True)
        if isinstance(rows.labels, pd.DatetimeIndex | pd.PeriodIndex):
            roles["order"] = name
    for option in filter(given.__contains__, _ROW_OPTIONS):
        value = given.pop(option)
        name = value if isinstance(value, str) else _add(columns, rows.vector(option, value), option, share=True)
        roles[option.removeprefix("sample_")] = name
    return pd.DataFrame(columns, copy=False), roles | given


class _Rows:
    """Lines up each argument with the first one, and each index with the first index."""

    def __init__(self) -> None:
        self.labels: Any = None
        self._labels_owner = ""
        self._first: Any = None  # the actuals
        self._count: int | None = None

    def vector(self, argument: str, given: Any) -> Any:
        frame = self._aligned(argument, given)
        if frame.shape[1] != 1:
            advice = {
                "y_true": " Review one output at a time, as in review(y_true[:, 0], y_pred[:, 0]).",
                "y_pred": ' For several models, give a dictionary such as {"gbm": a, "glm": b}.',
            }.get(argument, "")
            raise InputError(f"{argument} has the shape {frame.shape}, and needs one value for each row.{advice}")
        name = frame.columns[0]
        return frame.iloc[:, 0].rename(name if isinstance(name, str) and name.strip() else argument)

    def columns(self, argument: str, given: Any, prefix: str) -> list[Any]:
        """Those that have only a number for a name get the prefix before it."""
        if isinstance(given, Mapping):
            return [self.vector(f"{argument}[{key!r}]", values).rename(str(key)) for key, values in given.items()]
        frame = self._aligned(argument, given)
        return [series.rename(f"{prefix}{key}" if isinstance(key, int) else str(key)) for key, series in frame.items()]

    def label_columns(self) -> list[Any]:
        """The index, unless it only counts the rows."""
        if self.labels is None or (self.labels.name is None and self.labels.equals(pd.RangeIndex(len(self.labels)))):
            return []
        levels = map(self.labels.get_level_values, range(self.labels.nlevels))
        return [pd.Series(level, name="index" if level.name is None else str(level.name)) for level in levels]

    def _aligned(self, argument: str, given: Any) -> Any:
        frame = _frame(argument, given)
        if isinstance(given, pd.Series | pd.DataFrame):
            if self.labels is None:
                self.labels, self._labels_owner = frame.index, argument
            elif not frame.index.equals(self.labels):
                self._check_labels(argument, frame.index)
                by_position, frame = frame, frame.reindex(self.labels)
                if argument.startswith("y_pred") and self._is_numbered_afresh(by_position, frame):
                    raise InputError(
                        f"{argument} fits y_true far better by position than by its index, so one of them may have "
                        f"been numbered afresh. To match by position, give {argument}.to_numpy()."
                    )
        self._count = self._count or len(frame)
        if len(frame) != self._count:
            shape = f" Its shape is {frame.shape}." if frame.shape[1] > 1 else ""
            raise InputError(f"y_true has {counted(self._count, 'row')} and {argument} has {len(frame):,}.{shape}")
        self._first = frame if self._first is None else self._first
        return frame.reset_index(drop=True)

    def _is_numbered_afresh(self, by_position: Any, by_label: Any) -> bool:
        """pd.Series(predictions) counts from 0, whatever shuffled labels the actuals have kept."""
        counter = pd.RangeIndex(len(by_label))
        if not (counter.equals(self.labels) or counter.equals(by_position.index)) or len(self._first) != len(counter):
            return False
        actual, *readings = (
            pd.to_numeric(frame.iloc[:, 0], errors="coerce").reset_index(drop=True)
            for frame in (self._first, by_position, by_label)
        )
        in_order, labelled = ((actual - predicted).abs().mean() for predicted in readings)
        return bool(in_order < 0.8 * labelled)

    def _check_labels(self, argument: str, labels: Any) -> None:
        owner, faults = self._labels_owner, []
        if len(labels) != len(self.labels):
            faults.append(f"{owner} has {counted(len(self.labels), 'row')} and {argument} has {len(labels):,}")
        first, second = self.labels.to_flat_index(), labels.to_flat_index()
        for name, index, other in ((owner, first, second), (argument, second, first)):
            if len(unmatched := index[~index.isin(other)]):
                faults.append(f"only {name} has {listing(map(repr, unmatched.tolist()), 4)}")
            elif index.has_duplicates:
                faults.append(f"{name} repeats {listing(map(repr, index[index.duplicated()].unique().tolist()), 4)}")
        if faults:
            by_position = f"To match by position, give {argument}.to_numpy()."
            advice = by_position if len(labels) == len(self.labels) else "For rows with no value, reindex it first."
            raise InputError(f"{owner} and {argument} cannot be matched on their index: {'; '.join(faults)}. {advice}")


def _frame(argument: str, given: Any) -> Any:
    wanted = f"{argument} must be an array, a list or a Series with a value for each row"
    if isinstance(given, str | Set | Mapping):
        raise InputError(f"{wanted}, not {type(given).__name__}.")
    if hasattr(given, "toarray"):  # a sparse matrix, as an encoder gives
        limits.check_memory(argument, 16 * np.prod(given.shape, dtype=float))
        given = given.toarray()
    try:
        frame = pd.DataFrame(given.to_pandas() if hasattr(given, "to_pandas") else given)
    except (TypeError, ValueError, RuntimeError):
        shape = f" of shape {tuple(given.shape)}" if hasattr(given, "shape") else ""
        raise InputError(f"{wanted}, not {type(given).__name__}{shape}.") from None
    if not len(frame):
        raise InputError(f"{argument} is empty.")
    limits.check_shape(argument, len(frame))
    return frame


def _scored(argument: str, series: Any) -> Any:
    if series.dtype.kind in "Mc" or pd.to_numeric(series, errors="coerce").isna().all():
        raise InputError(f"{argument} holds no numbers to score. Its first value is {series.head(1).tolist()[0]!r}.")
    return series


def _add(columns: dict[str, Any], series: Any, argument: str, share: bool = False) -> str:
    """Add the series under a name that no other has, and give that name. With `share`, an equal column stands in."""
    name = series.name.strip() or argument
    while name in columns:
        if share and columns[name].equals(series):
            return str(name)
        name = f"{name} ({argument})"
    columns[name] = series
    return str(name)
