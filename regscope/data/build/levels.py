"""What each row of a forecast states: a quantile at some level, a point forecast, or something that is not scored."""

import re
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.data.tables.keys import dense
from regscope.data.tables.table import Table
from regscope.data.values import arrow, numerals
from regscope.data.values.cells import Cells

POINTS = ("point", "mean", "median")  # in order of preference
MOST_LEVELS = 1_001

_LEVEL = re.compile(r"(p|q|quantile|percentile)?[ _]?(-?\d*[.,]?\d+(?:e-?\d+)?) ?(%|th)?")


@dataclass(frozen=True)
class Statements:
    levels: list[float]  # ascending
    slots: Ints  # for each row, its place in POINTS followed by `levels`, or -1
    unplaced: dict[str, Ints]  # the rows that have no slot, by their reason in the ledger


def plain_numbers(cells: Cells) -> Floats | None:
    """The values, where they tell cells apart as well as the text does, which is slower to fetch."""
    if cells.kind != "number":
        return None
    values = cells.values()
    gaps = np.isnan(values)
    return None if (gaps.any() and (gaps & cells.filled()).any()) or (np.abs(values) >= 2**53).any() else values


def labels_of(cells: Cells) -> tuple[Ints, list[str]]:
    """A code for each row, and each code's label in lower case. More labels than MOST_LEVELS are not listed."""
    if (values := plain_numbers(cells)) is not None:
        codes, count = dense(values)
        distinct = np.empty(count)
        distinct[codes] = values
        texts = [repr(value) for value in distinct.tolist()] if count <= MOST_LEVELS else []
    else:
        codes, strings = arrow.encode(cells.text())
        texts = strings.to_pylist() if len(strings) <= MOST_LEVELS else []
    return codes, ["" if numerals.is_gap(text.strip()) else text.strip().casefold() for text in texts]


def find_statements(table: Table, column: str, kind_column: str) -> Statements:
    """`kind_column` says "quantile" or "mean", if there is one. With too many levels, no row states anything."""
    level_codes, written = labels_of(table.cells[column])
    kind_codes, kinds = labels_of(table.cells[kind_column]) if kind_column else (np.zeros(table.count, np.int32), [""])
    if not written:
        return Statements([], np.full(table.count, -1, np.int32), {})
    pairs, count = dense(kind_codes.astype(np.int64) * len(written) + level_codes)
    example = np.empty(count, np.int64)
    example[pairs] = np.arange(table.count)
    stated = [(kinds[kind_codes[row]], written[level_codes[row]]) for row in example]
    shares = _shares({text for kind, text in stated if kind in ("quantile", "")})
    levels = sorted({share for share in shares.values() if 0 <= share <= 1})
    slots = np.full(count, -1, np.int32)
    reasons: dict[str, list[int]] = {}
    for pair, (kind, text) in enumerate(stated):
        if (point := kind or text or ("" if kind_column else POINTS[0])) in POINTS:
            slots[pair] = POINTS.index(point)
        elif kind not in ("quantile", ""):
            reasons.setdefault(f'{kind_column} is "{kind}", which is not scored', []).append(pair)
        elif text not in shares:
            reasons.setdefault(f"{column} holds no quantile level", []).append(pair)
        elif shares[text] not in levels:
            reasons.setdefault("the quantile level is outside 0 to 1", []).append(pair)
        else:
            slots[pair] = len(POINTS) + levels.index(shares[text])
    unplaced = {reason: np.flatnonzero(np.isin(pairs, faulty)) for reason, faulty in reasons.items()}
    return Statements(levels, slots[pairs], unplaced)


def numbered_draws(table: Table, column: str) -> Statements:
    """Each label of the column stands where a level would."""
    cells = table.cells[column]
    codes = dense(cells.values())[0] if cells.kind == "number" else arrow.encode(cells.text())[0]
    unnumbered = np.isnan(cells.values()) if cells.kind == "number" else ~cells.filled()
    slots = np.where(unnumbered, -1, dense(np.where(unnumbered, codes[unnumbered.argmin()], codes))[0] + len(POINTS))
    levels = list(map(float, range(slots.max(initial=0) + 1 - len(POINTS))))
    return Statements(levels, slots.astype(np.int32), {f"{column} numbers no draw": np.flatnonzero(unnumbered)})


def _shares(texts: set[str]) -> dict[str, float]:
    """Each written level as a share. A stray 1.5 among shares does not make percentages of them."""
    found = {text: match for text in texts if (match := _LEVEL.fullmatch(text))}
    numbers = {text: float(match[2].replace(",", ".")) for text, match in found.items()}
    above = [number for number in numbers.values() if number > 1]
    # Groups that are numbered 1 to 5 or 1 to 10 are no percentages either.
    percent = 2 * len(above) > len(numbers) and max(above) > 10
    return {
        text: round(number / 100 if percent or found[text][3] else number, 7) + 0.0 for text, number in numbers.items()
    }
