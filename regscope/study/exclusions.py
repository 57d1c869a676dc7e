"""Exclusions follow their rows: where each stands now, and what to say of those that have changed or gone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import brief, counted
from regscope.data.build.dataset import Dataset
from regscope.data.selection.identity import find_rows, marks_of
from regscope.data.tables.keys import agree
from regscope.study.spec import Exclusion, numbering_stamp

_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Placed:
    """An exclusion in the data as it is now. The arrays have an entry for each of its rows."""

    exclusion: Exclusion
    rows: Ints  # the number of its observation; 0 for a row that is not among the usable ones
    actuals: Floats | None = None  # where it has marks
    is_waiting: bool = False  # its numbers are those of files that have changed since

    @property
    def present(self) -> tuple[int, ...]:
        return tuple(self.rows[self.rows > 0].tolist())

    @property
    def missing(self) -> list[int]:
        """The places of the rows that could not be found."""
        return np.flatnonzero(self.rows == 0).tolist() if self.exclusion.marks or self.is_waiting else []

    @property
    def changes(self) -> list[tuple[int, float, float]]:
        """The place of each row whose actual is another now, with what it was and what it is."""
        if self.actuals is None or self.exclusion.marks is None:
            return []
        before = np.array(self.exclusion.marks.actuals)
        turns = np.flatnonzero(np.isfinite(self.actuals) & ~agree(before, self.actuals)).tolist()
        return [(turn, float(before[turn]), float(self.actuals[turn])) for turn in turns]

    def name(self, turn: int) -> str:
        """As in "K7, 2025-03-01", or "former row 43 (price 512)" for a row with no keys."""
        marks, number = self.exclusion.marks, self.exclusion.rows[turn]
        if marks is None:
            return f"former row {number}"
        row = (
            f"row {self.rows[turn]}"
            if self.rows[turn]
            else f"former row {number} ({marks.actual_column} {brief(marks.actuals[turn], 6)})"
        )
        return ", ".join(filter(None, marks.keys[turn])) or row


def place(whole: Dataset, exclusion: Exclusion) -> Placed:
    numbers = np.array([row if 0 <= row < 2**31 else -1 for row in exclusion.rows], np.int64)
    if exclusion.marks is not None and len(numbers):
        positions, actuals = find_rows(whole, exclusion.marks, numbers)
        return Placed(exclusion, np.where(positions < 0, 0, whole.rows[positions]), actuals)
    if exclusion.numbered_in and exclusion.numbered_in != _stamp(whole):
        return Placed(exclusion, np.zeros(len(numbers), np.int64), is_waiting=True)
    positions = whole.observations(exclusion.rows)
    return Placed(exclusion, np.where(positions < 0, 0, whole.rows[positions]))


def identified(whole: Dataset, exclusions: Sequence[Exclusion]) -> tuple[Exclusion, ...]:
    """The same exclusions in a form that holds for any later state of the files.

    A row that is not usable now has no identity, and keeps its number with the stamp of these files.
    """
    lasting = []
    for exclusion in exclusions:
        if exclusion.marks is not None or (placed := place(whole, exclusion)).is_waiting:
            lasting.append(exclusion)
            continue
        if rows := tuple(dict.fromkeys(placed.present)):
            lasting.append(Exclusion(rows, exclusion.reason, marks_of(whole, whole.rows.searchsorted(rows))))
        if unusable := np.flatnonzero(placed.rows == 0).tolist():
            lasting.append(replace(exclusion.of(unusable), numbered_in=_stamp(whole)))
    return tuple(lasting)


def without_rows(whole: Dataset, exclusions: Sequence[Exclusion], restored: Ints) -> tuple[Exclusion, ...]:
    """The exclusions that are left once the observations with these numbers are back in."""
    left = (one.of(np.flatnonzero(~np.isin(place(whole, one).rows, restored)).tolist()) for one in exclusions)
    return tuple(exclusion for exclusion in left if exclusion.rows)


def _stamp(whole: Dataset) -> str:
    try:
        return numbering_stamp(whole.plan.choices.inputs, [files.version.digest() for files in whole.files])
    except InputError:
        return "unknown"  # a file changed before it could be hashed


def exclusion_findings(placements: Sequence[Placed]) -> Iterator[Finding]:
    if waiting := sum(len(placed.rows) for placed in placements if placed.is_waiting):
        text = (
            f"{counted(waiting, 'excluded row is', 'excluded rows are')} known only by number, and the file has "
            "changed since, so the scores may include them. They are kept, to be matched with the earlier file."
        )
        yield Finding("exclusions_unmatched", text, weight=92, severity="stop")
    if gone := [(placed, turn) for placed in placements if not placed.is_waiting for turn in placed.missing]:
        names = [placed.name(turn) for placed, turn in gone[:_MOST_NAMED]]
        subject = counted(len(gone), "excluded row is", "excluded rows are")
        text = (
            f"{subject} not in this data: {_some(names, len(gone))}. "
            f"{'It is' if len(gone) == 1 else 'They are'} kept, to be left out again on returning."
        )
        yield Finding("exclusions_missing", text, weight=72, severity="check")
    if changes := [(placed, *change) for placed in placements for change in placed.changes]:
        names = [
            f"{placed.name(turn)} from {brief(was, 6)} to {brief(now, 6)}"
            for placed, turn, was, now in changes[:_MOST_NAMED]
        ]
        text = (
            f"The actual has changed in {counted(len(changes), 'excluded row')}: {_some(names, len(changes))}. "
            f"If that has mended {'it, restore it' if len(changes) == 1 else 'them, restore them'}."
        )
        rows = np.sort([placed.rows[turn] for placed, turn, *_ in changes])
        yield Finding("excluded_actual_changed", text, weight=78, severity="check", rows=rows)


def _some(names: Sequence[str], count: int) -> str:
    return "; ".join([*names, *([f"and {count - len(names):,} more"] if count > len(names) else [])])
