"""The steps that make observations of tables. Each is a plain value that says all that `data.build` needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from regscope.base.formatting import counted, listing


@dataclass(frozen=True)
class Across:
    """The columns that run across a table, and the period that each stands for."""

    columns: Sequence[str]
    labels: Sequence[str]
    kind: Literal["number", "date", "text"]
    name: str = "period"  # of the column that the labels go into
    of_kinds: Mapping[str, Sequence[str | None]] | None = None  # under headings of two levels, each period's column


@dataclass(frozen=True)
class Unpivot:
    """Makes a row of each block of rows and each period, and a column of each kind of row."""

    layout: str  # a key of LAYOUTS
    across: Across | str  # or the name of a long table's one column of amounts
    labels: tuple[str, ...]  # the columns that tell blocks apart
    column: str = ""  # says which kind each row is
    only_kind: str = ""  # what the amounts are called where no column does
    actual_kinds: tuple[str, ...] = ()  # the plainest first
    unscored_kinds: tuple[str, ...] = ()  # such as Error or Accuracy
    lags: tuple[str, ...] = ()  # the labels that only the forecasts' rows give
    carried: tuple[str, ...] = ()  # numbers that describe a block
    first_label_as: str = ""  # the name that the main file has for it

    def __str__(self) -> str:
        kinds = f"a column of each {self.column}" if self.column else ""
        if isinstance(self.across, str):
            return f"Pair the rows with the same {listing(self.labels)}, making {kinds}"
        ends = f"{self.across.columns[0]} to {self.across.columns[-1]}"
        return f"Unpivot {ends} into a row for each {self.across.name}" + (f", making {kinds}" if kinds else "")


@dataclass(frozen=True)
class PivotQuantiles:
    """Makes one row of each forecast's rows, with a column for each quantile level."""

    column: str  # holds the levels
    kind_column: str  # says "quantile" or "mean"; may be empty
    values: tuple[str, ...]
    actuals: tuple[str, ...]
    keys: tuple[str, ...]  # tell forecasts apart
    in_turns: bool = False  # forecasts with the same keys are told apart by their order
    model_column: str = ""
    # For each target such as "1 wk ahead inc death", its quantity and its horizon. Empty to leave targets whole.
    targets: tuple[tuple[str, str, str], ...] = ()
    layout: str = "quantiles"  # or "draws", where `column` numbers them

    def __str__(self) -> str:
        if self.layout == "draws":
            return f"Pool the draws of each forecast, one for each {self.column}, into their mean and quantiles"
        return f"Pivot the rows of each forecast into a column for each {self.column}"


@dataclass(frozen=True)
class PoolDraws:
    """Replaces each model's columns of draws with their quantiles and, unless the table has that column, their mean."""

    models: tuple[tuple[str, tuple[str, ...]], ...]
    layout = "draws"

    def __str__(self) -> str:
        return listing(f"Pool the draws {columns[0]} to {columns[-1]} into {name}" for name, columns in self.models)


@dataclass(frozen=True)
class SetAside:
    """Moves rows to the ledger: those with one of the `labels` in `column`, or else those for which `formula` holds."""

    layout: str
    reason: str
    column: str = ""
    labels: tuple[str, ...] = ()
    formula: str = ""

    def __str__(self) -> str:
        return f"Leave out the rows where {self.formula or f'{self.column} is ' + listing(self.labels, joiner='or')}"


Shape = Unpivot | PivotQuantiles | PoolDraws | SetAside


@dataclass(frozen=True)
class Append:
    """Stacks several files. `files_as` is a key of FILES_AS."""

    count: int
    file_column: str
    files_as: str = "separate"
    keys: tuple[str, ...] = ()  # by which a row is known in another file

    def __str__(self) -> str:
        files = counted(self.count, "file")
        if self.files_as == "models":
            return f"Take each of {files} as a model"
        once = f", each {listing(self.keys, 4)} once" if self.files_as == "rows" else ""
        return f"Append {files}{once}"


@dataclass(frozen=True)
class LookUp:
    """Adds a table's other columns to the rows of the source at `host`, many to one."""

    host: int
    keys: tuple[tuple[str, str], ...]  # each as the host and as the table call it. Empty to go by position

    def __str__(self) -> str:
        names = (ours if ours == theirs else f"{ours} = {theirs}" for ours, theirs in self.keys)
        return f"Look up its columns by {listing(names) or 'position'}"


@dataclass(frozen=True)
class JoinOn:
    """Matches the rows of further tables to those of the first."""

    keys: tuple[tuple[str, ...], ...] = ()  # each key's column in every table. Empty to go by position
    vantages: tuple[str, ...] = ()  # origins and horizons, whose forecasts share an actual
    repeats: tuple[str, ...] = ()  # folds and seeds, likewise
    model_columns: tuple[str, ...] = ()  # by position, each model's rows run through the other table

    def __str__(self) -> str:
        return f"Join on {listing(' = '.join(dict.fromkeys(key)) for key in self.keys) or 'position'}"


@dataclass(frozen=True)
class PivotModels:
    """Makes one observation of the rows that the models of a long table have for it."""

    columns: tuple[str, ...]  # together they name a row's model
    keys: tuple[str, ...] = ()  # empty where a join or the position gives them
    parameters: tuple[str, ...] = ()  # the columns whose value needs their name beside it, as in mtry=2
    in_turns: bool = False  # a model's repeats of a key go with another's in the file's order

    def __str__(self) -> str:
        matched = f", matching their rows on {listing(self.keys)}" if self.keys else ""
        return f"Pivot into a model for each {listing(self.columns)}{matched}"
