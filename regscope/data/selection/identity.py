"""A row's identity: its keys, or else a fingerprint of its cells. Its number is only how it is shown."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow.compute as pc

from regscope.base.arrays import Floats, Ints, locate
from regscope.base.errors import InputError
from regscope.base.progress import checkpoint
from regscope.data.build.dataset import Dataset
from regscope.data.marks import Marks
from regscope.data.selection.conditions import spelled
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.keys import combined, group_count
from regscope.data.values import arrow, dates, numerals

_MOST_WITNESSES, _MOST_CELLS = 3, 50
_KEY_COLUMNS: WeakKeyDictionary[Dataset, tuple[str, ...]] = WeakKeyDictionary()  # they take a look at every row


def marks_of(whole: Dataset, positions: Ints) -> Marks:
    """Of these observations of a dataset before any filter."""
    roles, keys = whole.roles, key_columns(whole)
    scored = [name for name in (*whole.models, *whole.features) if name in whole.views]
    described = [name for name, view in whole.guessable_columns.items() if not view.field.counts_rows]
    others = scored[:_MOST_WITNESSES] if keys else list(dict.fromkeys((*scored, *described)))[:_MOST_CELLS]
    # What a formula gives changes with the formula, and which file a row is in, with the folder.
    others = (
        [field.name for name in others for field in whole.views[name].field.inputs]
        if whole.leading_row is None
        else others
    )
    others = [name for name in dict.fromkeys(others) if name not in (roles.actual, whole.catalog.tables[0].file_column)]
    texts = [_key_texts(whole.view(name), positions) for name in keys]
    return Marks(
        keys,
        roles.order in keys and roles.order != roles.horizon and not whole.view(roles.order or "").field.counts_rows,
        roles.actual or "",
        tuple(others),
        tuple(zip(*texts, strict=True)) if keys else ((),) * len(positions),
        tuple(whole.actual[positions].tolist()),
        tuple(_fingerprints([whole.view(name) for name in others], positions).tolist()),
    )


def key_columns(whole: Dataset) -> tuple[str, ...]:
    """The first of these that tells all rows apart, with any time and target: the keys, an id, or the series."""
    if whole not in _KEY_COLUMNS:
        roles, file = whole.roles, whole.catalog.tables[0].file_column
        when = [name for name in (roles.order, roles.origin or roles.horizon, roles.target_column) if name]
        keys = [name for name in roles.keys or () if (view := _view(whole, name)) and not view.field.counts_rows]
        named = [
            *filter(None, [keys]),
            *([name] for name in whole.row_labels[:3]),
            *([roles.series] if whole.timeline else []),
        ]
        attempts = [(*(names or ()), *when, *more) for more in ([], [file])[: 1 + bool(file)] for names in named]
        unique = (names for names in attempts if _are_unique(whole, names))
        _KEY_COLUMNS[whole] = tuple(dict.fromkeys(next(unique, ())))
    return _KEY_COLUMNS[whole]


def _are_unique(whole: Dataset, names: Sequence[str]) -> bool:
    checkpoint()
    views = [_view(whole, name) for name in names]
    return all(views) and group_count(combined([view.clusters() for view in views if view])) == len(whole.rows)


def _view(whole: Dataset, name: str) -> ColumnView | None:
    try:
        return whole.view(name)
    except InputError:
        return None


def _at(view: ColumnView, positions: Ints) -> ColumnView:
    return ColumnView(view.field, view.positions(positions))


def _values(view: ColumnView) -> Floats:
    """Numbers, or dates by the file's own clock. A doubt is not asked about: it reads every file alike."""
    return view.take(view.field.clock if view.field.cells.kind == "date" else view.field.numbers(ask=False))


def _key_texts(view: ColumnView, positions: Ints) -> list[str]:
    """Dates and numbers in one spelling. Only a date that may have the day or the month first stays as written."""
    cells = view.field.cells
    if cells.kind == "text" or (cells.kind == "date" and cells.doubt):
        return [text.strip() for text in view.texts(positions)]
    values = _values(_at(view, positions))
    texts = spelled(np.nan_to_num(values), cells.kind == "date")
    return [text if known else "" for text, known in zip(texts, np.isfinite(values).tolist(), strict=True)]


def _fingerprints(views: Sequence[ColumnView], positions: Ints) -> Ints:
    """Projects hold these, so the recipe must never change. Numbers count to 7 digits, which survive any export."""
    prints = np.zeros(len(positions), np.uint64)
    for view in (_at(view, positions) for view in views):
        checkpoint()
        if view.field.cells.kind == "text":
            codes, labels = view.labels()
            bits = np.array([zlib.crc32(label.lower().encode()) for label in labels.to_pylist()], np.uint64)[codes]
        else:
            values = np.nan_to_num(_values(view), nan=np.inf) + 0.0
            bits = values.view(np.uint64) if view.field.cells.kind == "date" else _single(values).view(np.uint32)
        prints = (prints ^ bits) * np.uint64(0x9E3779B97F4A7C15)
        prints ^= prints >> np.uint64(32)
    return (prints >> np.uint64(11)).astype(np.int64)  # 53 bits, which any reader of JSON holds


def _single(values: Floats) -> np.ndarray:
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def find_rows(whole: Dataset, marks: Marks, numbers: Ints) -> tuple[Ints, Floats]:
    """The observation that each marked row now is, or −1, and its actual there. `numbers` are where they last stood."""
    matcher = _Matcher(whole, marks)
    hinted, is_there = locate(whole.rows, numbers)
    positions = matcher.match(np.unique(hinted[is_there]), hinted, exactly=True)
    if (positions < 0).any():
        positions = matcher.match(np.arange(len(whole.rows)), hinted, exactly=False)
    return positions, np.where(positions < 0, np.nan, matcher.actuals(np.maximum(positions, 0)))


class _Matcher:
    """The keys find a row. Its actual and its other cells are two witnesses that it is the same one."""

    def __init__(self, whole: Dataset, marks: Marks) -> None:
        self._marks, self._actual = marks, _view(whole, marks.actual_column)
        self._keys = [_view(whole, name) for name in marks.key_columns]
        self._others = [_view(whole, name) for name in marks.other_columns]

    def actuals(self, positions: Ints) -> Floats:
        return _values(_at(self._actual, positions)) if self._actual else np.full(len(positions), np.nan)

    def match(self, among: Ints, hinted: Ints, exactly: bool) -> Ints:
        """Rows that both witnesses vouch for go first. Each is taken once, as twins are excluded one by one."""
        marks, matched = self._marks, np.full(len(hinted), -1)
        wanted, among, groups = self._groups(among)
        saved = zip(wanted, _single(np.array(marks.actuals)).tolist(), marks.fingerprints, strict=True)
        present = list(zip(groups, _single(self.actuals(among)).tolist(), self._prints(among).tolist(), strict=True))
        twins: dict[tuple[object, float, int], dict[int, None]] = defaultdict(dict)
        by_key: dict[object, list[int]] = defaultdict(list)
        for turn, position in enumerate(among.tolist()):
            twins[present[turn]][position] = None
            by_key[groups[turn]].append(turn)
        for turn, row in enumerate(saved):
            if alike := twins.get(row):
                matched[turn] = hinted[turn] if hinted[turn] in alike else next(iter(alike))
                del alike[matched[turn]]
            elif marks.key_columns and not exactly:
                rivals = [at for at in by_key[row[0]] if row[1] == present[at][1] or row[2] == present[at][2]]
                rivals = rivals or by_key[row[0]] * (marks.is_timed and all(marks.keys[turn]))
                matched[turn] = among[rivals[0]] if len(rivals) == 1 else -1
        return matched

    def _prints(self, positions: Ints) -> Ints:
        views = [view for view in self._others if view]
        return _fingerprints(views, positions) if len(views) == len(self._others) else np.full(len(positions), -1)

    def _groups(self, among: Ints) -> tuple[list[object], Ints, list[object]]:
        """The key of each marked row, those observations that may have one of them, and the key of each."""
        marks = self._marks
        if not marks.key_columns:
            among = among[np.isin(_single(self.actuals(among)), _single(np.array(marks.actuals)))]
            among = among[np.isin(self._prints(among), marks.fingerprints)]
            return [()] * len(marks.keys), among, [()] * len(among)
        saved: list[list[float]] = []
        present: list[np.ndarray] = []
        for view, texts in zip(self._keys, zip(*marks.keys, strict=True), strict=True):
            wanted, held = (
                _shared_codes(_at(view, among), texts) if view else (np.zeros(len(texts)), np.full(len(among), -1))
            )
            saved.append(wanted.tolist())
            present, among = [column[held >= 0] for column in (*present, held)], among[held >= 0]
        return list(zip(*saved, strict=True)), among, list(zip(*(column.tolist() for column in present), strict=True))


def _shared_codes(view: ColumnView, texts: Sequence[str]) -> tuple[Ints, Ints]:
    """A code for each of the texts, and for each of the view's cells the code of the text that it is, or −1."""
    cells, written = view.field.cells, arrow.from_texts(texts)
    if cells.kind == "text":
        codes, labels = view.labels()
        if not view.field.is_id:
            written, labels = pc.utf8_lower(written), pc.utf8_lower(labels)
        wanted, distinct = arrow.encode(arrow.chained([pc.utf8_normalize(written, "NFC")]))
        places = arrow.to_floats(pc.index_in(labels.cast(distinct.type), distinct).cast("float64"))
        return wanted, np.nan_to_num(places, nan=-1).astype(np.int64)[codes]
    parsed = (
        dates.parse_all(arrow.chained([written]), cells.day_first, local=True)
        if cells.kind == "date"
        else numerals.parse_all(written, ".")
    )
    # Text that is no number matches nothing, and a blank matches a blank.
    distinct, wanted = np.unique(
        np.where(np.isnan(parsed), np.where(arrow.filled(written), -np.inf, np.inf), parsed), return_inverse=True
    )
    held = np.nan_to_num(np.floor(_values(view)) if cells.kind == "date" else _values(view), nan=np.inf)
    nearest = np.minimum(distinct.searchsorted(held), len(distinct) - 1)
    return wanted, np.where(distinct[nearest] == held, nearest, -1)
