"""The rows that belong together: an actual with its forecasts."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Bools, Ints
from regscope.base.errors import InputError
from regscope.base.formatting import row_listing
from regscope.base.progress import checkpoint
from regscope.data.names import fold
from regscope.data.readers.non_data_rows import TOTALS
from regscope.data.readers.totals import SUM_WORDS
from regscope.data.steps import Unpivot
from regscope.data.tables.keys import dense, first_repeat
from regscope.data.tables.table import Table
from regscope.data.values import arrow
from regscope.data.values.cells import Cells

_TOTAL = re.compile(rf"(?:(.+?)[ :-]+)?(?:{SUM_WORDS}|ergebnis|result)(?:[ :-]+(.*))?")


@dataclass(frozen=True)
class Blocks:
    """Arrays have an entry for each block, and hold positions in the table."""

    rows: Mapping[str, Ints]  # of each kind; -1 where the block lacks it
    leading: Ints  # ascending: the actual's row, or else the first
    labels: Mapping[str, Ints]  # where each label is written
    set_aside: Mapping[str, Bools]
    derived: Mapping[str, int]  # how many rows each unscored kind has


class KindRows:
    """A table's rows with the kind of each, and the labels that they have or take from a row above."""

    def __init__(self, table: Table, column: str, only_kind: str) -> None:
        self._table = table
        self.rows = np.delete(np.arange(table.count), table.skipped)
        self.kinds, self.names = np.zeros(len(self.rows), np.int32), [only_kind]
        if column:
            self.kinds, self.names = _coded(table.cells[column], self.rows, any_case=True)

    def among(self, names: Collection[str]) -> Bools:
        """Which rows are of one of these kinds."""
        return np.array([name in names for name in self.names])[self.kinds]

    def written(self, label: str) -> tuple[Ints, list[str]]:
        """A code for what each row has written in that column, and the text of each code."""
        return _coded(self._table.cells[label], self.rows)

    def labelled(self, label: str, outer: Ints) -> tuple[Ints, list[str], Ints]:
        """The same with blanks filled from above within the `outer` groups, and the row that each is taken from."""
        codes, texts = self.written(label)
        places = _written_at(codes, texts, outer, self.kinds)
        return codes[places], texts, places


def within(outer: Ints, codes: Ints) -> Ints:
    """Dense codes of the groups that these codes make within the `outer` ones."""
    return dense(outer.astype(np.int64) * (int(codes.max(initial=0)) + 1) + codes)[0]


def find_blocks(table: Table, step: Unpivot) -> Blocks:
    sheet = KindRows(table, step.column, step.only_kind)
    rows, kinds, names = sheet.rows, sheet.kinds, sheet.names
    scored, actual = ~sheet.among(step.unscored_kinds), sheet.among(step.actual_kinds)
    reasons = list(dict.fromkeys(("", TOTALS, *table.set_aside)))
    aside = np.zeros(table.count, np.int32)
    for reason, positions in table.set_aside.items():
        aside[positions] = reasons.index(reason)
    aside = aside[rows]
    written = {}
    keys = products = np.zeros(len(rows), np.int32)
    for label in sorted(step.labels, key=step.lags.__contains__):
        checkpoint()
        codes, texts, places = sheet.labelled(label, keys)
        aside[_totals(texts)[codes] & (aside == 0)] = reasons.index(TOTALS)
        keys, written[label] = within(keys, codes), rows[places]
        products = products if label in step.lags else keys
    # Actuals that stand beside each lag's forecasts, and in no block of their own.
    lent = actual & (aside == 0) & np.isin(products, products[scored & ~actual & (aside == 0)]) & bool(step.lags)
    _refuse_repeats(table, rows[lent], within(products, kinds)[lent])
    used = np.flatnonzero(scored & ~lent)
    blocks, count = dense(within(keys, aside)[used])
    sound = aside[used] == 0
    _refuse_repeats(table, rows[used][sound], within(blocks, kinds[used])[sound])
    by_kind = {}
    for kind in np.unique(kinds[used][sound]).tolist():
        by_kind[names[kind]] = _places(count, blocks, used, kinds[used] == kind)
    leading = used[np.unique(blocks, return_index=True)[1]]
    if first := next(filter(by_kind.__contains__, step.actual_kinds), None):
        leading = np.where(by_kind[first] >= 0, by_kind[first], leading)
    for kind in np.unique(kinds[lent]).tolist():
        of_product = _places(products.max() + 1, products, np.arange(len(rows)), lent & (kinds == kind))
        by_kind = {names[kind]: np.maximum(by_kind.pop(names[kind], -1), of_product[products[leading]]), **by_kind}
    order = np.argsort(leading)
    leading, counts = leading[order], np.bincount(kinds[~scored], minlength=len(names))
    return Blocks(
        {name: np.where(places >= 0, rows[places], -1)[order] for name, places in by_kind.items()},
        rows[leading],
        {label: places[leading] for label, places in written.items()},
        {reason: aside[leading] == code for code, reason in enumerate(reasons[1:], 1)},
        {names[kind] or "no name": int(counts[kind]) for kind in np.flatnonzero(counts)},
    )


def _places(count: int, groups: Ints, places: Ints, chosen: Bools) -> Ints:
    """For each of `count` groups, the place of its chosen row, or -1."""
    of_group = np.full(count, -1)
    of_group[groups[chosen]] = places[chosen]
    return of_group


def _coded(cells: Cells, rows: Ints, any_case: bool = False) -> tuple[Ints, list[str]]:
    codes, distinct = arrow.encode(cells.text())
    spellings: dict[str, tuple[int, str]] = {}
    merged = [
        spellings.setdefault(fold(text).strip(".:*_\0") if any_case else text, (len(spellings), text))[0]
        for text in map(str.strip, distinct.to_pylist())
    ]
    return np.array(merged, np.int32)[codes[rows]], [text for _, text in spellings.values()]


def _written_at(codes: Ints, texts: Sequence[str], outer: Ints, kinds: Ints) -> Ints:
    """For each row, the row that holds its label. In a column that repeats its labels, a block may have none."""
    places = np.arange(len(codes))
    filled = np.array([bool(text) for text in texts])[codes]
    same_outer = outer[1:] == outer[:-1]
    own = filled | np.append(True, ~same_outer)
    if (filled[1:] & (codes[1:] == codes[:-1]) & same_outer).any():
        if (kinds[1:] == kinds[:-1]).any():  # the rows are not in blocks
            return places
        own |= kinds == kinds[0]
    return np.maximum.accumulate(np.where(own, places, 0))


def _totals(texts: Sequence[str]) -> Bools:
    """Total, and North Total beside North, but not a product called Total Care."""
    known = {text.casefold() for text in texts} | {"", "all", "overall"}
    found = (_TOTAL.fullmatch(text.casefold()) for text in texts)
    return np.array([match is not None and set(match.groups("")) <= known for match in found])


def _refuse_repeats(table: Table, rows: Ints, cells: Ints) -> None:
    if len(cells) and len(repeated := first_repeat(*dense(cells))):
        listed = row_listing(table.numbers(rows[repeated[:5]]).tolist(), len(repeated))
        raise InputError(
            f"In {table.source.name}, {listed} have the same labels, so actuals and forecasts cannot be paired.",
            "Add a column that tells them apart, or use --as-is to read the table as it stands.",
        )
