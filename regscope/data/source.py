"""Where the data is and how to read it. Plain values: importing this loads neither numpy nor pandas."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Reading:
    """Overrides for reading one file. None leaves the choice to the reader."""

    sheet: str | None = None
    header_row: int | None = None  # as a spreadsheet numbers it; 0 means that there is no header
    separator: str | None = None  # " " means aligned spaces
    decimal: str | None = None
    encoding: str | None = None
    missing: tuple[str, ...] | None = None  # replaces the default codes; () clears them
    day_first: bool | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    """A DataFrame compared by identity, so that a Source stays hashable."""

    data: pd.DataFrame


@dataclass(frozen=True)
class Source:
    """One table: a file, text that was pasted, or a frame from Python."""

    name: str
    path: Path | None = None
    text: str | None = None
    frame: Frame | None = None
    reading: Reading = Reading()

    @classmethod
    def of_file(cls, path: str | Path, reading: Reading | None = None) -> Source:
        return cls(Path(path).name, Path(path).absolute(), reading=reading or Reading())


@dataclass(frozen=True)
class Inputs:
    """Every table of one review. Rows are numbered by `main`."""

    main: Source
    truth: Source | None = None  # holds the actuals, when `main` does not
    others: tuple[Source, ...] = ()  # further predictions

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.main, *([self.truth] if self.truth else []), *self.others)

    def with_sources(self, sources: Iterable[Source | None]) -> Inputs:
        """These in place of `sources`, one for one. None removes a joined file."""
        main, *rest = sources
        assert main is not None
        truth = rest.pop(0) if self.truth else None
        return Inputs(main, truth, tuple(filter(None, rest)))


@dataclass(frozen=True)
class Roles:
    """What each column is for. None asks for a guess; an empty value says that there is none."""

    actual: str | None = None
    predicted: tuple[str, ...] | None = None
    features: tuple[str, ...] | None = None
    weight: str = ""  # never guessed: a column named Weight is usually a feature
    cluster: str | None = None
    order: str | None = None
    model_column: str | None = None
    keys: tuple[str, ...] | None = None
    by_position: bool = False
    hidden_models: tuple[str, ...] = ()  # models of a long layout that are not to be scored
