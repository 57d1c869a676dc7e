"""Rows below the header that are not observations: blank rows, notes, footers, repeated headers and totals."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from regscope.arrays import Floats, Ints
from regscope.data import arrow, vocabulary
from regscope.data.cells import Cells
from regscope.data.dates import is_date
from regscope.data.numerals import is_gap, is_number
from regscope.progress import Progress

TOTALS = "the row holds totals or a summary"
SECOND_TABLE = "the row belongs to another table further down"

_SUM = r"(?:grand |sub-? ?)?totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt(?:summe|ergebnis)?|合計|合计|итого"
_STATISTIC = (
    r"overall|all|average|avg|mean|median|mittelwert|moyenne|std\.? ?(?:dev)?|stdev|sd|min|max|minimum|maximum|count"
    r"|r?mse|mae|mape|medae|rmsle|r2|r²|bias"
)
_LABEL = re.compile(rf"\W*(?:{_SUM}|{_STATISTIC})(?:\W*|\s*\(.*\))", re.IGNORECASE)
_MENTION = rf"(?:^|[^\pL])(?:{_SUM}|ergebnis|result)(?:$|[^\pL])"
_PROSE = re.compile(r"^\s*(?:#|//|\*|```|===|©|\(|\[)|:(?:\s|$)|(?:\S+\s+){3}|\x1a")
_MOST_EXAMINED = 2000
_FOOTER_ROWS = 60
_SHEET_ROWS = 1_048_576  # subtotals come from spreadsheets, which hold no more


class Sifter:
    def __init__(self, columns: Mapping[str, Cells], headings: Sequence[str], count: int, progress: Progress) -> None:
        self._cells = list(columns.values())
        self._headings = [vocabulary.fold(heading) for heading in headings]
        self._numeric = [index for index, cells in enumerate(self._cells) if cells.kind == "number"]
        self._measures = [
            cells for name, cells in columns.items() if cells.kind == "number" and not vocabulary.is_id(name)
        ] or [self._cells[index] for index in self._numeric]
        self._count, self._progress = count, progress
        self._skipped = np.zeros(count, np.bool_)

    def sift(self) -> tuple[Ints, dict[str, Ints]]:
        """The positions to pass over, and by reason those that go to the ledger."""
        bare = self._without_numbers()
        self._skipped[self._blank_among(bare)] = True
        worded = bare[~self._skipped[bare]]
        if len(worded) > _MOST_EXAMINED:
            worded = np.concatenate((worded[: _MOST_EXAMINED // 2], worded[-_MOST_EXAMINED // 2 :]))
        end = self._count
        notes = []
        for position in worded.tolist():
            row = self._row(position)
            if self._starts_a_table(position, row):
                end = min(end, position)
            if position == end or self._is_note(row):
                notes.append(position)
        self._skip_footer()
        self._skipped[notes] = True
        second = end + np.flatnonzero(~self._skipped[end:])
        return np.flatnonzero(self._skipped), {SECOND_TABLE: second, TOTALS: self._totals(end)}

    def _row(self, position: int) -> list[str]:
        self._progress.check()
        return [cells.texts_at(np.array([position]))[0].strip() for cells in self._cells]

    def _without_numbers(self) -> Ints:
        positions: Ints | None = None
        for index in self._numeric:
            values = self._cells[index].values(self._progress)
            positions = (
                np.flatnonzero(np.isnan(values)) if positions is None else positions[np.isnan(values[positions])]
            )
            if not len(positions):
                break
        return np.arange(self._count) if positions is None else positions

    def _blank_among(self, positions: Ints) -> Ints:
        for cells in self._cells:
            if len(positions) > _FOOTER_ROWS:
                positions = positions[~cells.filled(self._progress)[positions]]
            else:
                positions = positions[np.array([not text.strip() for text in cells.texts_at(positions)], np.bool_)]
        return positions

    def _words_for_numbers(self, row: Sequence[str]) -> list[str]:
        return [row[index] for index in self._numeric if not is_gap(row[index]) and not is_number(row[index])]

    def _is_note(self, row: Sequence[str]) -> bool:
        filled = [index for index, cell in enumerate(row) if cell]
        if [vocabulary.fold(cell) for cell in row] == self._headings:
            return True
        if all(re.fullmatch(r"[-=_:+ ]{3,}", row[index]) for index in filled):
            return True
        first = row[filled[0]]
        if is_gap(first) or is_number(first) or is_date(first) or len(row) == 1:
            return first.startswith("```")
        if len(filled) == 1 and filled[0] == 0 and self._cells[0].kind != "text":
            return True
        return bool(_PROSE.search(first)) and (len(filled) < len(row) or self._cells[0].kind != "text")

    def _starts_a_table(self, position: int, row: Sequence[str]) -> bool:
        names = [vocabulary.fold(cell) for cell in row]
        if names == self._headings or position == 0:
            return False
        if sorted(names) == sorted(self._headings):
            return True
        words = set(self._words_for_numbers(row))
        above = self._skipped[max(0, position - 2) : position].any() and not self._skipped[:position].all()
        return bool(above) and len(words) >= max(2, len(self._numeric) - 1) and not _PROSE.search(row[0])

    def _skip_footer(self) -> None:
        """Whatever follows the last blank row or rows, as long as none of it looks like data."""
        if not self._numeric or not self._skipped[-_FOOTER_ROWS:].any():
            return
        start = self._count
        for position in range(self._count - 1, max(0, self._count - _FOOTER_ROWS), -1):
            if self._skipped[position]:
                start = position
                continue
            row = self._row(position)
            numbers = sum(not math.isnan(cells.values(self._progress)[position]) for cells in self._measures)
            if numbers == len(self._measures) or not (self._words_for_numbers(row) or not any(row[1:])):
                break
            if is_number(row[0]) or is_date(row[0]):
                break
        self._skipped[start:] = True

    def _totals(self, end: int) -> Ints:
        if not self._measures:
            return np.zeros(0, np.int32)
        near = max(0, end - _FOOTER_ROWS)
        last_rows = (near + np.flatnonzero(~self._skipped[near:end])).tolist()
        totals = self._subtotals(end) if self._count <= _SHEET_ROWS else []
        while len(last_rows) > 1 and (last_rows[-1] in totals or self._is_labelled(last_rows[-1], last_rows[:-1])):
            totals.append(last_rows.pop())
        if len(last_rows) > 2 and not totals and self._is_bare_total(last_rows[-1], last_rows[:-1]):
            totals.append(last_rows[-1])
        return np.unique(np.array(totals, np.int32))

    def _is_labelled(self, position: int, above: Sequence[int]) -> bool:
        """Whether a row at the end calls itself a total, in a column where that is not just another name."""
        for cells, cell in zip(self._cells, self._row(position), strict=True):
            if _LABEL.fullmatch(cell) and not any(cells is measure for measure in self._measures[1:]):
                if cells.kind != "text":
                    return True
                earlier = [text.strip() for text in cells.texts_at(np.array(above))] + cells.sample()[:-1]
                if cell in earlier:
                    continue
                # Max may be a person, and All a segment: such a word needs the numbers or a blank row to back it.
                if re.search(_SUM, cell, re.IGNORECASE) or not re.fullmatch(r"(?i)max|min|all|sd|mae", cell):
                    return True
                if (
                    self._skipped[position - 1]
                    or (cell.isupper() and len(cell) > 2)
                    or _LABEL.fullmatch(earlier[len(above) - 1])
                ):
                    return True
                return self._summarises(position, slice(0, position), 1e-3) > 0
        return False

    def _is_bare_total(self, position: int, above: Sequence[int]) -> bool:
        row, before = self._row(position), self._row(above[-1])
        labels = [index for index, cells in enumerate(self._cells) if not any(cells is m for m in self._measures)]
        odd = any(
            before[index] and (not row[index] or (self._cells[index].kind != "text" and row[index][0].isalpha()))
            for index in labels
        )
        if odd or self._skipped[position - 1]:
            return self._summarises(position, slice(0, position), 1e-4) >= min(2, len(self._measures))
        if position < 5 or position > _SHEET_ROWS or len(self._measures) < 2:
            return False
        # With no other sign, every column must add up exactly, and not just by holding zeros.
        return all(
            _is_close(values[position], _sum(values[:position]), 1e-9) and np.count_nonzero(values[:position]) >= 5
            for values in (cells.values(self._progress) for cells in self._measures)
        )

    def _summarises(self, position: int, rows: slice, tolerance: float, without: Sequence[int] = ()) -> int:
        """In how many columns the row holds the sum or the mean of `rows`."""
        agreeing = 0
        for cells in self._measures[:20]:
            values = cells.values(self._progress)
            part = np.delete(values[rows], [place - rows.start for place in without]) if without else values[rows]
            total, count = _sum(part), max(1, int(np.count_nonzero(np.isfinite(part))))
            agreeing += any(_is_close(values[position], total / by, tolerance) for by in (1, count))
        return agreeing

    def _subtotals(self, end: int) -> list[int]:
        """Rows anywhere that mention a total and add up: a group's rows above them, or all the others."""
        mentions: set[int] = set()
        for cells in self._cells:
            if cells.kind == "date" and cells.settled is not None:
                continue
            for place, strings in arrow.pieces(cells.loose, self._progress):
                slots = place.start + np.flatnonzero(arrow.matches(strings, _MENTION, ignore_case=True))
                mentions.update((slots if cells.places is None else cells.places[slots]).tolist())
        candidates = sorted(position for position in mentions if position < end and not self._skipped[position])
        totals, start = [], 0
        needed = min(2, len(self._measures))
        for position in candidates if len(candidates) <= _MOST_EXAMINED else ():
            outermost = position in (candidates[0], candidates[-1])
            if self._summarises(position, slice(start, position), 1e-3) >= needed or (
                outermost and self._summarises(position, slice(0, end), 1e-3, candidates) >= needed
            ):
                totals.append(position)
            start = position + 1
        # In a hierarchy "Total" is a series like any other, and its forecasts add up only now and then.
        return totals if 2 * len(totals) >= len(candidates) else []


def _sum(values: Floats) -> float:
    with np.errstate(over="ignore"):
        return float(np.sum(values, where=np.isfinite(values)))


def _is_close(value: float, expected: float, tolerance: float) -> bool:
    return expected != 0 and math.isclose(value, expected, rel_tol=tolerance)
