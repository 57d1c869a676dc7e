"""Which rows two reviews have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.data.build.dataset import Dataset
from regscope.data.selection.identity import key_columns
from regscope.data.tables.keys import agree, combined, dense, group_count, occurrences

LEAST_AGREEING = 0.8  # of the actuals under one key, or else the keys are merely used again
LEAST_DISTINCT, LEAST_SHARED = 0.9, 0.5  # for cells that must stand in for keys
MOST_DESCRIBING = 12


@dataclass(frozen=True, eq=False)
class Observed:
    """Some observations of a dataset."""

    dataset: Dataset
    positions: Ints
    predictions: Sequence[Floats]  # of the models that both sides have

    @property
    def actual(self) -> Floats:
        return self.dataset.actual[self.positions]


def shared_rows(ours: Observed, theirs: Observed) -> tuple[Ints, Ints]:
    """The places of the same rows on each side: by their keys, or else by their cells, or else by their order."""
    keys = [name for name in key_columns(ours.dataset.whole) if name != ours.dataset.catalog.tables[0].file_column]
    if keys and len(columns := list(_columns(ours, theirs, keys))) == len(keys):
        here, there = _pairs(combined(columns), len(ours.positions))
        return (here, there) if _are_alike(ours.actual[here], theirs.actual[there]) else (here[:0], there[:0])
    describing = [name for name, view in ours.dataset.guessable_columns.items() if not view.field.counts_rows]
    actual, fewer = _numbers(ours.actual, theirs.actual), min(len(ours.positions), len(theirs.positions))
    predictions = list(map(_numbers, ours.predictions, theirs.predictions))
    for witnesses in (list(_columns(ours, theirs, describing[:MOST_DESCRIBING])), predictions):
        codes = combined([actual, *witnesses])
        if group_count(dense(codes[: len(ours.positions)])[0]) >= LEAST_DISTINCT * len(ours.positions):
            here, there = _pairs(codes, len(ours.positions))
            # Of two samples that are merely coarse, many rows coincide too, but never nearly all of one.
            if len(here) >= (LEAST_SHARED if _is_fine(ours, witnesses is predictions) else 0.99) * fewer:
                return here, there
    for here, there in ((np.arange(fewer),) * 2, (np.arange(len(side.positions))[-fewer:] for side in (ours, theirs))):
        if agree(ours.actual[here], theirs.actual[there]).all():
            return here, there
    return here[:0], there[:0]


def _is_fine(side: Observed, with_predictions: bool) -> bool:
    """Whether the numbers alone tell nearly every row from every other, so that a match is no coincidence."""
    columns = [side.actual, *(side.predictions if with_predictions else ())]
    return group_count(combined([dense(values)[0] for values in columns])) >= 0.99 * len(side.positions)


def _columns(ours: Observed, theirs: Observed, names: Sequence[str]) -> Iterator[Ints]:
    """Codes for our rows and then for theirs, in each of these columns that both have."""
    for name in names:
        try:
            views = [side.dataset.view(name) for side in (ours, theirs)]
        except InputError:
            continue
        sides = list(zip(views, (ours.positions, theirs.positions), strict=True))
        if all(view.field.cells.kind == "date" for view in views):
            yield dense(np.concatenate([np.nan_to_num(view.take(view.field.clock))[at] for view, at in sides]))[0]
        elif all(view.field.cells.kind == "number" for view in views):
            yield dense(
                np.concatenate([np.nan_to_num(view.take(view.field.cells.values()))[at] + 0.0 for view, at in sides])
            )[0]
        else:
            known: dict[str, int] = {}
            coded = []
            for side in (ours, theirs):
                codes, labels = side.dataset.labels(name)
                folded = labels if views[0].field.is_id else map(str.lower, labels)
                coded.append(np.array([known.setdefault(label, len(known)) for label in folded])[codes[side.positions]])
            yield np.concatenate(coded)


def _numbers(ours: Floats, theirs: Floats) -> Ints:
    """To 7 digits, which survive any export."""
    with np.errstate(over="ignore"):
        return dense(np.concatenate([ours, theirs]).astype(np.float32).astype(np.float64) + 0.0)[0]


def _pairs(codes: Ints, count: int) -> tuple[Ints, Ints]:
    """The first `count` codes are ours. Twins are matched in turn."""
    if np.bincount(codes[:count]).max() > 1 or np.bincount(codes[count:]).max() > 1:
        codes = combined([codes, np.concatenate([occurrences(codes[:count]), occurrences(codes[count:])])])
    theirs = np.full(group_count(codes), -1)
    theirs[codes[count:]] = np.arange(len(codes) - count)
    here = np.flatnonzero(theirs[codes[:count]] >= 0)
    return here, theirs[codes[here]]


def _are_alike(ours: Floats, theirs: Floats) -> bool:
    """Two zeros say nothing: most policies have no claim in either quarter."""
    telling = (ours != 0) | (theirs != 0)
    return not telling.any() or bool(agree(ours[telling], theirs[telling]).mean() >= LEAST_AGREEING)
