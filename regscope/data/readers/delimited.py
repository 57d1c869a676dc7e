"""Reading delimited text. A small file is kept as text; a large one goes straight to numbers, block by block."""

import csv
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.base.progress import announce
from regscope.data import limits, vocabulary
from regscope.data.readers.dialect import declared_separator, find_dialect
from regscope.data.readers.header import HEAD_ROWS, find_header
from regscope.data.readers.splitting import Split, Splitter
from regscope.data.readers.stream import BLOCK_BYTES, TextStream, row_blocks
from regscope.data.tables.table import MISFIT, RawTable, Version
from regscope.data.values import arrow, conventions, numerals
from regscope.data.values.arrow import Strings, Text
from regscope.data.values.cells import Cells

T = TypeVar("T")
Chunk = tuple[float, bytes]  # whole rows, after the share of the file that they complete

SMALL_BYTES = 2**22

_GLIMPSE_BYTES = 2**17
_WORKERS = min(4, os.cpu_count() or 1)


class DelimitedFile:
    def __init__(self, stream: TextStream, version: Version, head: bytes) -> None:
        self._stream, self._version = stream, version
        self._source = source = stream.source
        text = head.decode()
        dialect = find_dialect(text, source.reading.separator)
        records = list(islice(dialect.records(text), HEAD_ROWS + (source.reading.header_row or 0)))
        if declared_separator(text):
            records[0] = []
        limits.check_shape(source.name, columns=max(map(len, records), default=0))
        self._header = find_header(records, source.reading.header_row, source.name)
        self._splitter = Splitter(dialect, self._header, records[self._header.start :], text.startswith('"'))
        self._every = range(len(self._splitter.names))

    def read(self, glimpse: bool = False) -> RawTable:
        blocks = self._body()
        opening: list[Chunk] = []
        for block in blocks:
            opening.append(block)
            if _size(opening) > (_GLIMPSE_BYTES if glimpse else SMALL_BYTES):
                break
        large = not glimpse and _size(opening) > SMALL_BYTES
        builders = [_Builder() for _ in self._every]
        evidence = self._plan(opening[0][1], builders) if large else {}
        count, misfits = self._gather(opening if glimpse else chain(opening, blocks), builders, large)
        reading = replace(
            self._source.reading,
            sheet=None,
            header_row=self._header.row,
            separator=self._splitter.dialect.separator,
            encoding=(self._stream.encoding or "utf-8") if self._source.path else None,
        )
        cells = [builder.finish(count, partial(self._fetch, index)) for index, builder in enumerate(builders)]
        first_row = self._header.start + 1
        return RawTable(self._splitter.names, cells, reading, first_row, True, (), {MISFIT: misfits}, evidence)

    def _body(self) -> Iterator[Chunk]:
        """The blocks below the header."""
        dialect = self._splitter.dialect
        quoting = None if dialect.separator == " " else dialect.separator
        above = self._header.start
        # Each column has a cost in each block.
        size = BLOCK_BYTES * min(len(self._every) // 128 + 1, 8)
        for block in row_blocks(self._stream.chunks(size), self._source.name, quoting):
            if above:
                lines = iter(block.splitlines(keepends=True))
                decoded = (line.decode() for line in lines)
                rows = (
                    csv.reader(decoded, delimiter=quoting, skipinitialspace=dialect.padded_quotes) if quoting else lines
                )
                above -= sum(1 for _ in islice(rows, above))
                block = b"".join(lines)
            if block:
                yield self._stream.share, block

    def _plan(self, block: bytes, builders: list["_Builder"]) -> dict[int, conventions.Evidence]:
        """Decide from the first block which columns can be parsed at once, and whose text can wait."""
        split = self._splitter.texts(block, self._every)
        probes = {str(index): Cells(split.count, loose=arrow.chained([split.columns[index]])) for index in self._every}
        found = {key: conventions.gather(cells) for key, cells in probes.items() if cells.kind == "number"}
        separator = self._splitter.dialect.separator
        agreed, _ = conventions.settle_decimals(self._source, probes, found, separator)
        for (key, cells), name, builder in zip(probes.items(), self._splitter.names, builders, strict=True):
            if key in found and not cells.doubt and (agreed or found[key].mark or _is_plain(found[key], separator)):
                builder.mark = cells.mark
            elif cells.kind == "text" and not vocabulary.names_a_group(name):
                builder.waits = len(cells.loose.unique()) == split.count > 100
        return {int(key): evidence for key, evidence in found.items() if builders[int(key)].mark}

    def _gather(self, blocks: Iterable[Chunk], builders: list["_Builder"], large: bool) -> tuple[int, Ints]:
        name = self._source.name
        marks = [builder.mark for builder in builders]
        mark = max(".,", key=marks.count)
        numeric = {index for index in self._every if marks[index] == mark}

        def split_up(block: bytes) -> tuple[Split, dict[int, Floats]]:
            split = self._splitter.numbers(block, self._every, numeric, mark) if numeric else None
            split = split or self._splitter.texts(block, self._every)
            return split, {
                index: cells if isinstance(cells, np.ndarray) else numerals.parse_all(cells, own)
                for index, cells in split.columns.items()
                if (own := marks[index])
            }

        count, misfits = 0, []
        for turn, (share, (split, numbers)) in enumerate(self._in_order(split_up, blocks, large)):
            announce(f"Reading {name}", share)
            misfits.append(np.array(split.misfits, np.int32) + count)
            expected = max(count + split.count, int((count + split.count) / share)) if turn > 2 else count + split.count
            limits.check_shape(name, rows=max(count + split.count, 0.8 * expected))
            if turn % 32 == 3:
                held = sum(builder.size for builder in builders)
                limits.check_memory(name, held * expected / max(1, count), held)
            for index, builder in enumerate(builders):
                builder.add(count, split.columns[index], numbers.get(index), expected)
            count += split.count
        return count, np.concatenate(misfits) if misfits else np.zeros(0, np.int32)

    def _in_order(self, work: Callable[[bytes], T], blocks: Iterable[Chunk], large: bool) -> Iterator[tuple[float, T]]:
        """Each block's result, with the share of the file that it completes."""
        if not large:
            yield from ((1.0, work(block)) for _, block in blocks)
            return
        with ThreadPoolExecutor(_WORKERS) as pool:
            jobs: deque[tuple[float, Future[T]]] = deque()
            for share, block in blocks:
                jobs.append((share, pool.submit(copy_context().run, work, block)))
                if len(jobs) > 2 * _WORKERS:
                    reached, job = jobs.popleft()
                    yield reached, job.result()
            yield from ((share, job.result()) for share, job in jobs)

    def _fetch(self, index: int) -> Text:
        chunks = []
        self._version.check()
        try:
            for share, split in self._in_order(partial(self._splitter.texts, wanted=[index]), self._body(), True):
                announce(f"Reading the text of {self._source.name}", share)
                chunks.append(split.columns[index])
        except OSError as error:
            raise InputError(f"{self._source.name} cannot be read: {error.strerror}.") from None
        finally:
            self._version.check()
        return arrow.chained(chunks)


def _is_plain(evidence: conventions.Evidence, separator: str) -> bool:
    """With commas between the cells and none inside them, the rest of the file can hardly change the mark."""
    return separator == "," and "," not in evidence.example


def _spot_check(start: int, count: int) -> Ints:
    """One place in 64, scattered so that ids which repeat at any fixed distance are caught doing so."""
    firsts = np.arange(0, count - 63, 64)
    seeds = (firsts + start).astype(np.uint64)
    return firsts + (seeds * seeds * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(58)).astype(np.int64)


def _size(blocks: Iterable[Chunk]) -> int:
    return sum(len(block) for _, block in blocks)


class _Builder:
    """Collects one column: as numbers if it has a `mark`, as a spot check if it `waits`, else as text."""

    def __init__(self) -> None:
        self.mark = ""
        self.waits = False
        self.size = 0
        self._values = np.empty(0)
        self._texts: list[Strings] = []
        self._places: list[Ints] = []
        self._recent: deque[tuple[int, Strings]] = deque()

    def add(self, start: int, cells: Strings | Floats, numbers: Floats | None, expected: int) -> None:
        if numbers is not None:
            end = start + len(numbers)
            if end > len(self._values):
                # Pages that are never written cost nothing, so room to spare is cheaper than growing twice.
                grown = np.empty(max(expected + expected // 8, 2 * start))
                grown[:start] = self._values[:start]
                self._values = grown
            self._values[start:end] = numbers
            self.size += numbers.nbytes
            if not isinstance(cells, np.ndarray) and np.isnan(numbers).any():
                self._keep(start, cells, np.flatnonzero(np.isnan(numbers) & arrow.filled(cells)))
        elif self.waits and start:
            # The last rows are kept whole, because totals and footers stand there.
            self._recent.append((start, cells))
            if len(self._recent) > 2:
                start, cells = self._recent.popleft()
                self._keep(start, cells, _spot_check(start, len(cells)))
        else:
            self._keep(start, cells, None)

    def _keep(self, start: int, cells: Strings, places: Ints | None) -> None:
        self._texts.append(cells if places is None else arrow.picked(cells, places))
        self.size += self._texts[-1].nbytes
        if self.mark or self.waits:
            self._places.append(start + (np.arange(len(cells)) if places is None else places))

    def finish(self, count: int, fetch: Callable[[], Text]) -> Cells:
        for start, cells in self._recent:
            self._keep(start, cells, None)
        loose = arrow.chained(self._texts)
        if not (self.mark or self.waits):
            return Cells(count, loose=loose)
        places = np.concatenate([np.zeros(0, np.int32), *self._places], dtype=np.int32)
        if self.waits:
            loose = arrow.chained([loose.combine_chunks()])  # a search compiles its pattern anew for each chunk
            return Cells(count, None, loose, places, fetch, "text")
        return Cells(count, self._values[:count], loose, places, fetch, "number")
