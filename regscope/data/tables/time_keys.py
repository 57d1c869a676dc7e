"""Times as keys between files. Those with a zone match on the instant, and those without one on the local clock."""

import re
from collections.abc import Sequence

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.data.tables.fields import Field
from regscope.data.values import dates


def clock_keeper(key: Sequence[Field]) -> Field | None:
    """The column with a zone whose clock those without one are taken to keep; None if all or none have a zone."""
    if len(key) < 2 or any(field.cells.kind != "date" for field in key):
        return None
    zoned = [field for field in key if field.has_zone]
    if len(zoned) in (0, len(key)):
        return None
    return next((field for field in zoned if not is_utc(field)), zoned[0])


def is_utc(field: Field) -> bool:
    return not np.nan_to_num(offsets(field)).any()


def offsets(field: Field) -> Floats:
    """How many seconds each row's clock is ahead of UTC."""
    return np.round(field.clock - field.cells.values())


def comparable_seconds(key: Sequence[Field]) -> Floats:
    """The times of every file, one after the other, on one clock."""
    instants = _instants(key)
    keeper = clock_keeper(key)
    if keeper is None:
        return np.concatenate(instants)
    kept = instants[key.index(keeper)]
    parts = []
    for field, own in zip(key, instants, strict=True):
        if field is keeper:
            parts.append(own + offsets(field))
        else:
            parts.append(own + _borrowed_offsets(field, own, keeper, kept) if field.has_zone else own)
    return np.concatenate(parts)


def _borrowed_offsets(field: Field, instants: Floats, keeper: Field, kept: Floats) -> Floats:
    """The keeper's offset at each of these instants, or at the last one before it."""
    known = np.flatnonzero(~np.isnan(kept))
    known = known[np.argsort(kept[known])]
    before = known[np.maximum(np.searchsorted(kept[known], instants, side="right") - 1, 0)]
    borrowed, own = offsets(keeper)[before], offsets(field)
    theirs = offsets(keeper)[known]
    steps = np.diff(theirs)[np.diff(kept[known]) == 0]
    if is_utc(field) and not steps.any():
        return borrowed
    shared = kept[before] == instants
    if np.isin(instants[shared] + own[shared], kept[known] + theirs).all() and (
        steps.any() or (borrowed == own)[shared].all()
    ):
        return own
    files = listing(column.table.source.name for column in (keeper, field))
    raise InputError(
        f"{files} give {keeper.own_name} in different time zones, and another file gives it with none, so its "
        "times could mean either. Write them with their zone."
    )


def _instants(key: Sequence[Field]) -> list[Floats]:
    unsure = [field.cells for field in key if field.cells.doubt]
    sure = [field.cells for field in key if not field.cells.doubt]
    if unsure and len({_spelling(field) for field in key}) > 1:
        assert unsure[0].doubt is not None
        raise unsure[0].doubt.question()
    # Files that spell their dates alike match as their texts do, whichever part is the day.
    day_first = sure[0].day_first if sure else True
    return [
        dates.parse_all(field.cells.text(), day_first) if field.cells.doubt else field.cells.values() for field in key
    ]


def _spelling(field: Field) -> str:
    """The signs between day, month and year in a column whose year comes last."""
    found = (re.match(dates.EITHER_WAY, cell) for cell in field.cells.sample())
    return next((re.sub(r"[^-/.]", "", match[0]) for match in found if match), "")
