"""Rows of a further file that repeat a key which the main file uses."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.progress import checkpoint
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, Codes


@dataclass(frozen=True)
class Repeats:
    later: Ints  # positions
    first: Ints  # for each of them, the position of the first row with its key

    def disputed(self, field: Field) -> Ints:
        """The first rows whose value in this column a repeat contradicts."""
        if not len(self.later):
            return self.first
        checkpoint()
        values = Coder().codes([[field]]).of[0] if field.cells.kind == "text" else field.numbers(ask=False)
        ours, theirs = values[self.first], values[self.later]
        return self.first[np.flatnonzero((ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs)))]

    def agree_on(self, fields: Iterable[Field]) -> bool:
        return not any(len(self.disputed(field)) for field in fields)


def partners_in(codes: Codes, place: int) -> tuple[Ints, Repeats]:
    """For each main row, the first position in that table with its key, or -1; and the repeats of those rows."""
    own = codes.of[place]
    keyed = np.flatnonzero(own >= 0).astype(np.int32)
    first_of = np.full(codes.size + 1, len(own), np.int32)
    np.minimum.at(first_of, own[keyed], keyed)
    first_of[first_of == len(own)] = -1
    later = keyed[first_of[own[keyed]] != keyed]
    later = later[np.isin(own[later], codes.of[0])] if len(later) else later
    return first_of[codes.of[0]], Repeats(later, first_of[own[later]])
