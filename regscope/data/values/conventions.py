"""What the whole file says about its decimal mark and about the order of day and month."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from regscope.data.source import Source
from regscope.data.values import arrow, dates, numerals
from regscope.data.values.cells import Cells, Doubt

_EITHER = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,]*$"  # 1,250 and 1.250
_WITNESSES = 60


@dataclass
class Evidence:
    """What one column's cells say about the decimal mark."""

    votes: Counter[str] = field(default_factory=Counter)
    doubtful: int = 0
    example: str = ""

    @property
    def mark(self) -> str | None:
        dots, commas = self.votes["."], self.votes[","]
        return None if dots == commas else "." if dots > commas else ","

    @property
    def is_conclusive(self) -> bool:
        """Whether enough cells are clear about the mark to speak for those that fit both."""
        return self.doubtful <= (3 * self.votes[self.mark] if self.mark else 0)


def gather(cells: Cells) -> Evidence:
    evidence = Evidence()
    for _, strings in arrow.pieces(cells.loose):
        marked = arrow.picked(strings, np.flatnonzero(arrow.matches(strings, r"[.,．，]\d")))
        either = arrow.matches(marked, _EITHER)
        doubtful = arrow.picked(marked, np.flatnonzero(either)[:_WITNESSES]).to_pylist()
        doubtful = [cell.strip() for cell in doubtful if numerals.is_number(cell)]
        if doubtful:
            evidence.doubtful += int(either.sum())
            evidence.example = evidence.example or doubtful[0]
        clear = np.flatnonzero(~either)
        if len(clear) and numerals.parse_plain(marked) is not None:
            evidence.votes["."] += len(clear)
            break
        step = max(1, len(clear) // _WITNESSES)
        for cell in arrow.picked(marked, clear[::step]).to_pylist():
            fitting = [mark for mark in ".," if not math.isnan(numerals.parse(cell, mark))]
            if len(fitting) == 1:
                evidence.votes[fitting[0]] += step
        if evidence.votes:
            break
    return evidence


def settle_decimals(
    source: Source,
    columns: Mapping[str, Cells],
    evidence: Mapping[str, Evidence],
    separator: str | None,
) -> tuple[str | None, dict[str, str]]:
    """Give each column its mark or its doubt.

    Returns the file's mark, if the file or the user tells it, and an example from each column that rests on custom.
    """
    chosen = source.reading.decimal
    marks = {evidence[name].mark for name in evidence if columns[name].kind == "number"} - {None}
    agreed = chosen or (next(iter(marks)) if len(marks) == 1 else None)
    assumed = {}
    for name, cells in columns.items():
        clues = evidence.get(name, Evidence())
        cells.mark = clues.mark or agreed or "."
        if chosen and (clues.doubtful or clues.votes[chosen]):
            cells.mark = chosen
        if chosen or clues.is_conclusive:
            continue
        if agreed and (clues.votes or not _looks_grouped(cells, clues.example, agreed, separator)):
            continue
        if not marks and not clues.votes and _point_is_customary(cells, clues.example, separator):
            assumed[name] = clues.example
            continue
        point, comma = (numerals.spell(numerals.parse(clues.example, mark)) for mark in ".,")
        cells.doubt = Doubt(
            f"{name} in {source.name} holds {clues.example}, which is {point} with a decimal point and {comma} with "
            "a decimal comma, and the file does not tell which. Which is its decimal mark?",
            "decimal",
            source.name,
        )
    return agreed, assumed


def _looks_grouped(cells: Cells, example: str, mark: str, separator: str | None) -> bool:
    """950 beside 1.250 speaks against a mark that other columns suggest, which may hold codes such as 1.2."""
    if mark not in example or (separator, mark) == (",", "."):
        return False
    return any(re.fullmatch(r"\D*[1-9]\d\d\D*", cell) for cell in cells.sample())


def _point_is_customary(cells: Cells, example: str, separator: str | None) -> bool:
    if separator == "," or ("," in example and re.search("[$£¥₹]", example)):
        return True
    if "," in example or separator == ";" or "€" in example:
        return False
    # A program that prints three decimals prints them always: 980 beside 1.250 looks like thousands.
    return all("." in cell for cell in cells.sample() if numerals.is_number(cell))


def settle_dates(source: Source, columns: Mapping[str, Cells]) -> bool | None:
    """Give each date column its order or its doubt. Returns whether the day is first, if that is known."""
    chosen = source.reading.day_first
    found = {
        name: told_by
        for name, cells in columns.items()
        if cells.kind == "date" and (told_by := _date_orders(cells)) is not None
    }
    told = set().union(*(orders for _, orders in found.values()))
    agreed = chosen if chosen is not None else next(iter(told)) if len(told) == 1 else None
    for name, (example, orders) in found.items():
        order = next(iter(orders)) if len(orders) == 1 else agreed
        if order is not None:
            columns[name].day_first = order
            continue
        columns[name].doubt = Doubt(
            f"{name} in {source.name} holds dates such as {example}, and the file does not tell whether the day or "
            "the month comes first. Which is it?",
            "day_first",
            source.name,
        )
    return agreed


def _date_orders(cells: Cells) -> tuple[str, set[bool]] | None:
    """For a column with the year last: an example, and the values of "day first" that its cells demand."""
    example = next((cell for cell in cells.sample() if re.match(dates.EITHER_WAY, cell)), None)
    if example is None:
        return None
    orders = set()
    for _, strings in arrow.joined_pieces(cells.loose):
        for day_first, pattern in ((True, dates.DAY_FIRST), (False, dates.MONTH_FIRST)):
            if day_first not in orders and arrow.matches(strings, pattern).any():
                orders.add(day_first)
    return example.strip(), orders
