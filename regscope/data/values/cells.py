"""The content of one column, readable as numbers, as dates or as the text that was written."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Bools, Floats, Ints, blocks
from regscope.base.errors import Question
from regscope.base.lazy import lazy
from regscope.base.progress import checkpoint
from regscope.data.values import arrow, dates, numerals
from regscope.data.values.arrow import Text

Kind = Literal["number", "date", "text"]

_SAMPLE_CELLS, _LONG_CHUNK = 300, 100_000
# As a number it would lose its leading zeros or its last digits. Programs write an exponent with a sign or a point.
_CODE = r"^\s*(?:0\d+|\d{16,19}|\d\d+E\d+)\s*$"
_TRUTH_VALUES = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Doubt:
    """A question that is put to the user only if the column is used."""

    message: str
    topic: Literal["decimal", "day_first"]
    source: str

    def question(self) -> Question:
        if self.topic == "decimal":
            return Question(self.message, "Use --decimal . or --decimal ,", "decimal", (".", ","), self.source)
        return Question(self.message, "Use --day-first or --month-first.", "day_first", ("day", "month"), self.source)


class Cells:
    """`settled` holds the cells that are known to be numbers, and NaN elsewhere. `loose` holds text: of every cell,
    or of those at `places`. `fetch` gets the whole column's text where the reader did not keep it.
    """

    def __init__(
        self,
        count: int,
        settled: Floats | None = None,
        loose: Text | None = None,
        places: Ints | None = None,
        fetch: Callable[[], Text] | None = None,
        kind: Kind | None = None,
    ) -> None:
        self.count = count
        self.settled = settled
        self.loose = arrow.chained([]) if loose is None else loose
        self.places = np.zeros(0, np.int32) if loose is None else places
        self.mark = "."
        self.day_first = True
        self.doubt: Doubt | None = None
        self._fetch = fetch
        self._text = loose if self.places is None else None
        self._values: Floats | None = None
        self._lock = threading.RLock()
        self.kind: Kind = kind or self._classify()

    @classmethod
    def of_values(cls, values: Sequence[object]) -> Cells:
        """From a sheet, JSON or a frame, where a number is a number whatever the decimal mark."""
        settled = np.full(len(values), np.nan)
        places: list[int] = []
        chunks = []
        for block in blocks(len(values)):
            checkpoint()
            texts = []
            for place, value in enumerate(values[block], block.start):
                if isinstance(value, float) or (type(value) is int and abs(value) <= 2**53):
                    settled[place] = value
                elif value is not None and (text := str(value)):
                    places.append(place)
                    texts.append(text)
            chunks.append(arrow.from_texts(texts))
        if len(places) == len(values):
            return cls(len(values), loose=arrow.chained(chunks))
        return cls(len(values), settled, arrow.chained(chunks), np.array(places, np.int32))

    @property
    def has_text(self) -> bool:
        """Whether `text` is at hand."""
        return self._text is not None

    def text(self) -> Text:
        with self._lock:
            if self._text is None:
                self._text = self._fetch() if self._fetch else self._spelled()
            return self._text

    def texts_at(self, positions: Ints) -> list[str]:
        if self._text is not None:
            return arrow.texts_at(self._text, positions)
        assert self.places is not None
        slots = np.searchsorted(self.places, positions.astype(self.places.dtype)).tolist()
        numbers = None if self.settled is None else self.shown(self.settled[positions])
        texts = []
        for turn, (position, slot) in enumerate(zip(positions.tolist(), slots, strict=True)):
            if slot < len(self.places) and self.places[slot] == position:
                texts.append(self.loose[slot].as_py())
            elif numbers is None:
                texts.append(self.text()[position].as_py())
            else:
                texts.append(numerals.spell(numbers[turn]))
        return texts

    def shown(self, values: Floats) -> Floats:
        """Some of this column's values, as they are to be spelled."""
        return values

    def typed_clock(self) -> Floats | None:
        """Seconds on the local clock, where the column's type tells them without its text."""
        return None

    def filled(self) -> Bools:
        """Which cells hold anything."""
        text = self.text() if self.settled is None else self.loose
        written: Bools = arrow.each(text, arrow.filled, np.bool_)
        if self.settled is None:
            return written
        result = ~np.isnan(self.settled)
        result[self.places] |= written
        return result

    def is_empty(self) -> bool:
        return self.kind == "text" and not self.sample()

    def values(self) -> Floats:
        """Numbers, or seconds for dates, under the likelier reading where there is a doubt."""
        with self._lock:
            if self._values is None:
                self._values = self._parse()
                self._values.flags.writeable = False
            return self._values

    def sample(self) -> list[str]:
        """Text cells that are not blank, from all parts of the column."""
        return list(self._sample)

    @lazy
    def _sample(self) -> list[str]:
        texts: list[str] = []
        chunks = self.loose.chunks
        for chunk in chunks[:: max(1, len(chunks) // 16)]:
            places = _filled_places(chunk)
            step = max(1, len(places) * min(16, len(chunks)) // _SAMPLE_CELLS)
            texts += arrow.picked(chunk, places[::step]).to_pylist()
        return texts

    def _classify(self) -> Kind:
        if self.settled is None and len(self.loose):
            first = next(arrow.pieces(self.loose))[1] if arrow.is_coded(self.loose) else self.loose.chunk(0)
            plain = numerals.parse_plain(first)
            if plain is not None:
                return "text" if (plain == np.floor(plain)).all() and arrow.matches(first, _CODE).any() else "number"
        known = 0 if self.settled is None else self.count - int(np.isnan(self.settled).sum())
        if known >= len(self.loose):
            return "number" if known else "text"
        cells = list(filterfalse(numerals.is_gap, self.sample()))
        numbers = list(filter(numerals.is_number, cells))
        others = Counter(cells) - Counter(numbers)
        days = sum(count for cell, count in others.items() if dates.is_date(cell))
        if 2 * days > len(cells) + min(known, _SAMPLE_CELLS):
            return "date"
        are_digits = all(cell.replace("E", "", 1).isdigit() for cell in numbers)
        if numbers and are_digits and arrow.matches(arrow.from_texts(numbers), _CODE).any():
            return "text"
        # A word counts once however often it stands there, so that "failed" cannot outvote the numbers.
        return "number" if max(1, len(others)) <= len(numbers) + min(known, _SAMPLE_CELLS) else "text"

    def _parse(self) -> Floats:
        if self.kind == "date":
            return dates.parse_all(self.text(), self.day_first)
        text = self.text() if self.settled is None else self.loose
        if self.kind == "text" and {cell.lower() for cell in self.sample()} == set(_TRUTH_VALUES):
            codes, texts = arrow.encode(self.text())
            return np.array([_TRUTH_VALUES.get(cell.lower(), np.nan) for cell in texts.to_pylist()])[codes]
        parsed: Floats = arrow.each(text, lambda strings: numerals.parse_all(strings, self.mark))
        if self.settled is None:
            return parsed
        if np.isnan(parsed).all():
            return self.settled
        values = self.settled.copy()
        values[self.places] = parsed
        return values

    def _spelled(self) -> Text:
        assert self.settled is not None and self.places is not None
        chunks = []
        for block in blocks(self.count):
            checkpoint()
            part = self.settled[block]
            if (np.abs(part) <= 2**53).all() and (part == np.floor(part)).all():
                chunks.append(pc.cast(arrow.from_numbers(part.astype(np.int64)), pa.string()))
                continue
            texts = list(map(numerals.spell, self.shown(part).tolist()))
            first, last = np.searchsorted(self.places, (block.start, block.stop)).tolist()
            for place, text in zip(self.places[first:last].tolist(), self.loose[first:last].to_pylist(), strict=True):
                texts[place - block.start] = text
            chunks.append(arrow.from_texts(texts))
        return arrow.chained(chunks)


def row_at(columns: Sequence[Cells], position: int) -> list[str]:
    checkpoint()
    return [cells.texts_at(np.array([position]))[0].strip() for cells in columns]


def _filled_places(chunk: arrow.Strings) -> Ints:
    """A DataFrame's column is one long chunk, of which a few cells will do unless most are blank."""
    if len(chunk) > _LONG_CHUNK:
        probe = np.linspace(0, len(chunk) - 1, 8 * _SAMPLE_CELLS).astype(np.int64)
        if len(found := probe[arrow.filled(arrow.picked(chunk, probe))]) >= _SAMPLE_CELLS:
            return found
    return np.flatnonzero(arrow.filled(chunk))
