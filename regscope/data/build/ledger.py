"""The observations that were read but not scored, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regscope.base.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class LedgerEntry:
    reason: str
    rows: Ints
    source: str = ""  # names the file, where the rows are not the main file's
    # An unusable row lacks what scoring needs. One that is aside belongs to another part or target.
    kind: Literal["unusable", "filtered", "aside", "excluded"] = "unusable"
    note: str = ""  # the user's own reason

    @property
    def count(self) -> int:
        return len(self.rows)


class Screen:
    """Takes observations out, each under the first reason that applies to it."""

    def __init__(self, rows: Ints) -> None:
        self.rows = rows
        self.usable = np.ones(len(rows), np.bool_)
        self.entries: list[LedgerEntry] = []

    def drop(self, reason: str, faulty: Bools) -> bool:
        """Whether any observation was taken out."""
        dropped = np.flatnonzero(faulty & self.usable)
        if len(dropped):
            self.usable[dropped] = False
            self.entries.append(LedgerEntry(reason, self.rows[dropped]))
        return bool(len(dropped))

    def fork(self) -> "Screen":
        """One that starts from the observations that are still in, and takes none out of this one."""
        screen = Screen(self.rows)
        screen.usable = self.usable.copy()
        return screen

    def drop_among(self, entries: Iterable[LedgerEntry], chosen: Bools) -> None:
        """Take out those of the entries' rows that are `chosen`, under the entries' reasons."""
        for entry in entries:
            faulty = np.zeros(len(self.rows), np.bool_)
            faulty[self.rows.searchsorted(entry.rows)] = True
            self.drop(entry.reason, faulty & chosen)

    def take_out(self, positions: Ints) -> Ints:
        """Take these out with no entry, passing over any -1. Gives the ascending rows that were still in."""
        positions = positions[positions >= 0]
        fresh = np.unique(positions[self.usable[positions]])
        self.usable[fresh] = False
        return self.rows[fresh]
