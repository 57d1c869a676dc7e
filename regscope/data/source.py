"""Where the data is and how to read it. Plain values: importing this loads neither numpy nor pandas."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from regscope.base.options import column_or_none, one_of, option, whole

if TYPE_CHECKING:
    import pandas as pd

    Data = str | os.PathLike[str] | pd.DataFrame


SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": " ", "comma": ",", "semicolon": ";", "pipe": "|"}

LAYOUTS = {
    "none": "As it stands",
    "periods": "Periods across the columns",
    "horizons": "Horizons across the columns",
    "paired": "Periods over actual and forecast",
    "kinds": "Actuals and forecasts in rows",
    "quantiles": "A row for each quantile",
    "draws": "Draws, across or in rows",
    "series": "Series across the columns",
    "events": "Observations among other rows",
    "earlier": "Any that version 2.0 knew",
}
FILES_AS = {
    "rows": "Rows, each once",
    "separate": "Rows, with repeats",
    "models": "A model in each file",
}
BY_POSITION = "(position)"

Purpose = Literal["rows", "actuals", "predictions", "lookup", "history"]


def _separator(given: object) -> str:
    return SEPARATORS.get(str(given).lower(), str(given))


def _code(given: object) -> str | None:
    return None if str(given).lower() == "none" else str(given)


@dataclass(frozen=True)
class Reading:
    """Overrides for reading one file. None leaves the choice to the reader."""

    sheet: str | None = option(None, "Sheet", "of a workbook", "NAME")
    header_row: int | None = option(None, "Header row", "as a spreadsheet numbers it; 0 for no header", "N", whole)
    # " " means aligned spaces.
    separator: str | None = option(None, "Separator", "a character, tab or space", "CHAR", _separator)
    decimal: str | None = option(None, "Decimal mark", "a point or a comma", "MARK")
    encoding: str | None = option(None, "Encoding", "such as cp1252", "NAME")
    missing: tuple[str, ...] | None = option(
        None,
        "Missing values",
        "replaces the default codes for a missing value; none clears them",
        "CODE",
        _code,
        repeated=True,
    )
    day_first: bool | None = option(None, "Dates", "01/02/2024 is 1 February", read=bool, opposite="month_first")
    visible_rows: bool = option(
        False, "Only visible rows", "leave out the rows that a sheet hides", read=bool, opposite="all_rows", since=2
    )
    reshape: bool | None = option(
        None,
        "Reshaping",
        "make an observation of each period across the columns, or of each actual and its forecasts' rows",
        read=bool,
        opposite="as_is",
        since=2,
    )
    layout: str | None = option(None, "Layout", ", ".join(LAYOUTS), "KIND", one_of(LAYOUTS), since=3)
    layout_column: str | None = option(
        None, "Layout column", "holds each row's kind or quantile level, or none", "COL", column_or_none, since=3
    )


# These belong to the main files. The other reading options hold for every file.
OWN_READING = ("sheet", "header_row", "separator", "layout", "layout_column")
TRUTH_READING = (*OWN_READING, "decimal", "encoding")


@dataclass(frozen=True, eq=False)
class HeldFrame:
    """A DataFrame compared by identity, so that a Source stays hashable."""

    data: pd.DataFrame


@dataclass(frozen=True)
class Source:
    """A file, a folder, text that was pasted, or a frame from Python."""

    name: str
    path: Path | None = None
    text: str | None = None
    frame: HeldFrame | None = None
    reading: Reading = Reading()

    @classmethod
    def of_file(cls, path: str | Path, reading: Reading | None = None) -> Source:
        return cls(Path(os.path.abspath(path)).name, Path(path).absolute(), reading=reading or Reading())  # noqa: PTH100

    @classmethod
    def of_data(cls, data: Data, name: str) -> Source:
        """From a path, or from a DataFrame that is to be called `name`."""
        if isinstance(data, str | os.PathLike):
            return cls.of_file(Path(data))
        if not hasattr(data, "iloc"):
            raise TypeError(f"{name} must be a path or a pandas DataFrame, not {type(data).__name__}")
        return cls(name, frame=HeldFrame(data))


@dataclass(frozen=True)
class Inputs:
    """Every table of one review. Rows are numbered by `main`."""

    main: Source
    truth: Source | None = option(
        None, "Source of the actuals", "the file that holds the actuals", "FILE", partial(Source.of_data, name="truth")
    )
    others: tuple[Source, ...] = option(
        (),
        "Source of further predictions",
        "a further file of predictions",
        "FILE",
        partial(Source.of_data, name="predictions"),
        keyword="join",
        repeated=True,
    )

    history: Source | None = option(
        None,
        "Source of the history",
        "a file of earlier actuals, under the same column names",
        "FILE",
        partial(Source.of_data, name="history"),
    )

    more: tuple[Source, ...] = option(
        (),
        "Further source",
        "a further file with the same columns, as a second FILE is",
        "FILE",
        partial(Source.of_data, name="data"),
        keyword="append",
        repeated=True,
    )
    lookups: tuple[Source, ...] = option(
        (),
        "Lookup table",
        "a table of further columns, matched many to one",
        "FILE",
        partial(Source.of_data, name="lookup"),
        keyword="lookup",
        repeated=True,
    )

    @classmethod
    def of(cls, entries: Iterable[tuple[Purpose, Source]]) -> Inputs:
        """The reverse of `entries`."""
        serving: dict[Purpose, list[Source]] = defaultdict(list)
        for purpose, source in entries:
            serving[purpose].append(source)
        main, *more = serving["rows"]
        truth, history = (next(reversed(sources), None) for sources in (serving["actuals"], serving["history"]))
        return cls(main, truth, tuple(serving["predictions"]), history, tuple(more), tuple(serving["lookup"]))

    @property
    def entries(self) -> list[tuple[Purpose, Source]]:
        serving: dict[Purpose, Iterable[Source | None]] = {
            "rows": (self.main, *self.more),
            "actuals": [self.truth],
            "predictions": self.others,
            "lookup": self.lookups,
            "history": [self.history],
        }
        return [(purpose, source) for purpose, sources in serving.items() for source in sources if source]

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(source for _, source in self.entries)

    @property
    def paths(self) -> list[Path | None]:
        return [source.path for source in self.sources]

    def with_sources(self, sources: Iterable[Source | None]) -> Inputs:
        """These in place of `sources`, one for one. None removes one."""
        pairs = zip(self.entries, sources, strict=True)
        return Inputs.of((purpose, source) for (purpose, _), source in pairs if source)


def _formula(given: object) -> tuple[str, str]:
    name, formula = given if isinstance(given, tuple) else str(given).partition("=")[::2]
    if not (str(name).strip() and str(formula).strip()):
        raise ValueError("a name and a formula, as in blend=(a+b)/2")
    return str(name).strip().strip("`"), str(formula).strip()


_column = partial(option, metavar="COL", names="columns")


@dataclass(frozen=True)
class Roles:
    """What each column is for. None asks for a guess; an empty value says that there is none."""

    actual: str | None = _column(None, "Actual", "the true values", once=True)
    predicted: tuple[str, ...] | None = _column(None, "Predictions", "a model's predictions", repeated=True)
    features: tuple[str, ...] | None = _column(
        None, "Features", "a feature; with no predictions, least squares is fitted", keyword="feature", repeated=True
    )
    # A column named Weight is usually a feature.
    weight: str = _column("", "Weight", "row weights; never guessed")
    cluster: str | None = _column(None, "Cluster", "the subject that rows repeat, or none", read=column_or_none)
    order: str | None = _column(None, "Order", "the time or order of the rows, or none", read=column_or_none)
    model_column: str | None = _column(
        None, "Model column", "names the model of each row, or none", read=column_or_none
    )
    keys: tuple[str, ...] | None = _column(
        None, "Rows matched on", "what identifies an observation", keyword="key", repeated=True
    )
    by_position: bool = option(
        False,
        "Rows matched by position",
        "join files row by row instead of on a key",
        read=bool,
        names="columns",
    )
    hidden_models: tuple[str, ...] = _column((), "Models not scored")  # of a long layout
    split: str | None = _column(
        None, "Split", "marks the training and the held-out rows, or none", read=column_or_none, since=2
    )
    target_column: str | None = _column(
        None, "Target column", "names the quantity of each row, or none", read=column_or_none, since=2
    )
    model_settings: tuple[str, ...] | None = _column(
        None,
        "Model settings",
        "a further column that tells models apart, such as a tuning parameter, or none",
        read=_code,
        keyword="model_setting",
        repeated=True,
        since=2,
    )
    series: tuple[str, ...] | None = _column(
        None, "Series", "a column that tells series apart, or none", read=_code, repeated=True, since=2
    )
    origin: str | None = _column(None, "Origin", "when each forecast was made, or none", read=column_or_none, since=2)
    horizon: str | None = _column(
        None, "Horizon", "how many steps ahead each forecast is, or none", read=column_or_none, since=2
    )
    files_as: str | None = option(
        None,
        "Several files",
        f"what they hold: {', '.join(FILES_AS)}",
        "KIND",
        one_of(FILES_AS),
        names="columns",
        since=3,
    )
    lookup_keys: tuple[str, ...] | None = _column(
        None,
        "Looked up by",
        f"matches rows to a lookup table, as COL, COL=OTHER or {BY_POSITION}",
        keyword="lookup_key",
        repeated=True,
        since=3,
    )
    derived: tuple[tuple[str, str], ...] = option(
        (),
        "New columns",
        "a new column, with no role until it is given one",
        "NAME=FORMULA",
        _formula,
        keyword="derive",
        repeated=True,
        show=lambda formulas: "; ".join(f"{name} = {formula}" for name, formula in formulas),
        names="columns",
        since=3,
    )
    ignored: tuple[str, ...] = _column(
        (), "Ignored", "give it no role, and never search it", keyword="ignore", repeated=True, since=3
    )
    # The fields above that hold an earlier guess. They keep their values, and the guess still gives its warnings.
    guessed: tuple[str, ...] = option((), "Guessed", show=None, names="columns", since=3)

    def choosing(self, **values: Any) -> Roles:
        """With these fields as the user's own choice."""
        return replace(self, **values, guessed=tuple(role for role in self.guessed if role not in values))

    def without_guesses(self, but: Iterable[str] = ()) -> Roles:
        """With every earlier guess to be made again, `but` for those of these fields."""
        defaults, kept = Roles(), set(but)
        return self.choosing(**{role: getattr(defaults, role) for role in self.guessed if role not in kept})

    def with_guesses(self, resolved: Roles) -> Roles:
        """The `resolved` roles, except that a search that found nothing is made again after the next change."""
        roles = ("cluster", "split", "target_column", "series", "origin", "horizon")
        return resolved.choosing(
            **{role: None for role in roles if getattr(self, role) is None and not getattr(resolved, role)}
        )


ALL_PARTS = "all"


@dataclass(frozen=True)
class Scope:
    """Which of the usable rows the review speaks of."""

    where: tuple[str, ...] = option(
        (),
        "Filter",
        'keep the rows that meet it, as in "store=York|Leeds" or "age>=70"',
        "COND",
        repeated=True,
        names="columns",
        since=2,
    )
    # None: the most held-out one.
    part: str | None = option(None, "Part", "the part of the split to score, or all", "VALUE", names="columns", since=2)
    target: str | None = option(
        None, "Target", "the one of the stacked targets to review", "NAME", names="columns", since=2
    )
    common_rows: bool = option(
        False,
        "Only rows that every model predicts",
        "score every model on the rows that all of them predict, however few",
        read=bool,
        opposite="own_rows",
        since=3,
    )
