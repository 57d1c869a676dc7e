"""Rows of totals, subtotals and averages. Scored as data, one of them would outweigh all the others."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from regscope.base.arrays import Bools
from regscope.base.progress import checkpoint
from regscope.data.values import arrow
from regscope.data.values.cells import Cells, row_at

SUM_WORDS = (
    r"(?:grand |sub-? ?)?totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt(?:summe|ergebnis)?|合計|合计|итого"
)
_SCORE = r"r?mse|[sw]?mape|wape|medae|rmsle|kge|pbias|correlation|r[- ]?squared?|std\.? ?(?:dev)?|stdev"
# These may as well be a rating, a segment or a person, so they need something to back them.
_WORD = (
    r"overall|all(?: \w+)?|ytd|full year|average|avg|mean|median|mittelwert|moyenne|sd|variance|min|max|minimum"
    r"|maximum|count|mae|r\^?2|r²|bias|nse|corr"
)
_PLAIN_LABEL, _LABEL = (
    re.compile(rf"\W*(?:{words})(?:\W*|\s*\(.*\))", re.IGNORECASE)
    for words in (f"{SUM_WORDS}|{_SCORE}", f"{SUM_WORDS}|{_SCORE}|{_WORD}")
)
_MENTION = rf"\b(?:{SUM_WORDS}|ergebnis|result)\b|合計|合计|итого"
_LONGER_PERIOD = r"^\s*(?:q[1-4]|h[12]|fy|ytd)\b"  # among months
_DESCRIBED = ["count", "mean", "std", "min", "25%", "50%", "75%", "max"]
_LAST_ROWS = 60
_MOST_SUBTOTALS = 2000
_SHEET_ROWS = 1_048_576  # subtotals come from spreadsheets, which hold no more


class Totals:
    """`measures` are the columns that a total would add up. `skipped` marks blank rows and notes."""

    def __init__(self, columns: Sequence[Cells], measures: Sequence[Cells], skipped: Bools) -> None:
        self._columns, self._measures, self._skipped = columns, measures[:20], skipped
        self._needed = min(2, len(measures))

    def find(self) -> list[int]:
        if not self._measures:
            return []
        near = max(0, len(self._skipped) - _LAST_ROWS)
        last = (near + np.flatnonzero(~self._skipped[near:])).tolist()
        totals = {*self._labelled(last), *self._opening(), *self._described(last)}
        for mention, most in ((_MENTION, _SHEET_ROWS), (_LONGER_PERIOD, _MOST_SUBTOTALS)):
            totals.update(self._subtotals(mention) if len(self._skipped) <= most else ())
        last = [position for position in last if position not in totals]
        if len(last) > 2 and self._is_bare(last[-1], last[-2]):
            totals.add(last[-1])
        return sorted(totals)

    def _opening(self) -> Iterator[int]:
        """Summaries above the data, whose labels stand in a column of dates or numbers."""
        for position in np.flatnonzero(~self._skipped[:_LAST_ROWS]).tolist():
            label = self._columns[0].texts_at(np.array([position]))[0].strip()
            if self._columns[0].kind == "text" or not _LABEL.fullmatch(label):
                return
            yield position

    def _described(self, last: Sequence[int]) -> Sequence[int]:
        """The block of pandas' `describe`. A label such as 25% means nothing outside it."""
        block = last[-len(_DESCRIBED) :]
        labels = self._columns[0].texts_at(np.array(block, np.int64))
        return block if labels == _DESCRIBED else []

    def _label(self, position: int, above: Sequence[int]) -> tuple[int, str] | None:
        """The column and the word by which a row calls itself a summary, unless rows above have that name too."""
        for index, cell in enumerate(row_at(self._columns, position)):
            if _LABEL.fullmatch(cell):
                cells = self._columns[index]
                earlier = cells.texts_at(np.array(above)) + cells.sample()[:-_LAST_ROWS]
                if cells.kind != "text" or cell not in map(str.strip, earlier):
                    return index, cell
        return None

    def _labelled(self, last: Sequence[int]) -> Sequence[int]:
        """The summaries that end the table."""
        start, labels = len(last), []
        while start > 1 and (label := self._label(last[start - 1], last[: start - 1])):
            labels.append(label)
            start -= 1
        # The uppermost may be a row of data whose name happens to be such a word.
        for offset, (index, word) in enumerate(reversed(labels)):
            position = last[start + offset]
            leads = not any(row_at(self._columns, position)[:index])
            if (
                self._columns[index].kind != "text"
                or (leads and (_PLAIN_LABEL.fullmatch(word) or word == "MAE" or len(labels) - offset > 2))
                or self._is_set_apart(position)
                or self._agreeing(position, slice(0, position), 1e-3, rounded=True) >= self._needed
            ):
                return last[start + offset :]
        return []

    def _is_set_apart(self, position: int) -> bool:
        """Whether a blank row stands above, in a file that does not have one between all its rows."""
        return position > 2 and bool(self._skipped[position - 1]) and not self._skipped[position - 3]

    def _is_bare(self, position: int, above: int) -> bool:
        """A last row that adds up, though no known word says so."""
        row, before = (row_at(self._columns, place) for place in (position, above))
        odd = any(
            earlier and (not cell or (cells.kind != "text" and cell[0].isalpha() and not earlier[0].isalpha()))
            for cells, cell, earlier in zip(self._columns, row, before, strict=True)
        )
        if odd:
            return self._agreeing(position, slice(0, position), 1e-4) >= self._needed
        if position > _SHEET_ROWS or len(self._measures) < 2:
            return False
        # With no other sign, every column must add up exactly, and not just by holding zeros.
        fewest = 3 if self._is_set_apart(position) else 5
        return all(
            math.isclose(
                values[position], np.sum(values[:position], where=np.isfinite(values[:position])), rel_tol=1e-9
            )
            and np.count_nonzero(np.abs(values[:position]) > 0) >= fewest
            for values in (cells.values() for cells in self._measures)
        )

    def _agreeing(
        self, position: int, rows: slice, tolerance: float, without: Sequence[int] = (), rounded: bool = False
    ) -> int:
        """In how many columns the row holds the sum or the mean of `rows`."""
        agreeing = 0
        for cells in self._measures:
            checkpoint()
            values = cells.values()
            part = np.delete(values[rows], without) if without else values[rows]
            part, value = part[np.isfinite(part)], float(values[position])
            if len(part):
                total, spread = float(part.sum()), float(part.max()) - float(part.min())
                is_sum = total != 0 and math.isclose(value, total, rel_tol=tolerance)
                slack = max(3 * tolerance * spread, 0.5 if rounded and spread >= 10 and value.is_integer() else 0)
                agreeing += is_sum or (len(part) > 2 and abs(value - total / len(part)) < slack)
        return agreeing

    def _subtotals(self, mention: str) -> list[int]:
        """Rows anywhere that mention a total and add up: a group's rows above them, or all the others."""
        mentions: set[int] = set()
        for cells in self._columns:
            if cells.kind == "number" and not (len(cells.loose) and np.isnan(cells.values()).any()):
                continue
            for place, strings in arrow.joined_pieces(cells.loose):
                if not _may_mention(strings, mention):
                    continue
                slots = place.start + np.flatnonzero(arrow.matches(strings, mention, ignore_case=True))
                mentions.update((slots if cells.places is None else cells.places[slots]).tolist())
        end = len(self._skipped)
        candidates = sorted(position for position in mentions if position < end and not self._skipped[position])
        totals, start = [], 0
        for position in candidates if len(candidates) <= _MOST_SUBTOTALS else ():
            outermost = position in (candidates[0], candidates[-1])
            if self._agreeing(position, slice(start, position), 1e-3) >= self._needed or (
                outermost and self._agreeing(position, slice(0, end), 1e-3, candidates) >= self._needed
            ):
                totals.append(position)
            start = position + 1
        # In a hierarchy "Total" is a series like any other, and its forecasts add up only now and then.
        return totals if 2 * len(totals) >= len(candidates) else []


def _may_mention(strings: arrow.Strings, mention: str) -> bool:
    """One search through the cells run together, where words have no edges, is quicker than one in each."""
    offsets, content = arrow.bytes_of(strings)
    if np.frombuffer(content, np.uint8).max(initial=0) < ord("A"):  # as in most dates
        return False
    anywhere = mention.replace(r"\b", "").removeprefix("^")
    return bool(arrow.matches(arrow.from_bytes(offsets[[0, -1]], content), anywhere, ignore_case=True)[0])
