"""The profile of each column: its values in a few rows, and how they resemble another column's."""

from collections.abc import Mapping

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.infer.similarity import LITTLE_VARIATION, NEAR, Similarity, similarity
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import data_rows

_SAMPLE_ROWS = 2000


class Profiles:
    """Every column's values in the same few rows, which are matched ones where files are joined."""

    def __init__(self, catalog: Catalog, partners: Mapping[int, Ints]) -> None:
        self.catalog, self._partners = catalog, partners
        rows = data_rows(catalog.tables[0])
        if partners:
            matched = rows[np.all([positions[rows] >= 0 for positions in partners.values()], axis=0)]
            rows = matched if len(matched) else rows
        self._rows = sample_of(rows)
        self._samples: dict[Field, Floats] = {}
        self._known: dict[tuple[Field, Field], Similarity] = {}
        # In Nixtla's tables every further column is a model.
        self.is_forecast_frame = {"unique_id", "ds"} <= {vocabulary.fold(field.heading) for field in catalog.within(0)}

    def sample(self, field: Field) -> Floats:
        if field not in self._samples:
            checkpoint()
            picks = self._partners[field.place][self._rows] if field.place else self._rows
            self._samples[field] = ColumnView(field, picks).take(field.numbers(ask=False))
        return self._samples[field]

    def similarity(self, actual: Field, other: Field) -> Similarity:
        if (actual, other) not in self._known:
            self._known[actual, other] = similarity(self.sample(actual), self.sample(other))
        return self._known[actual, other]

    def is_near(self, actual: Field, other: Field) -> bool:
        return other is not actual and self.similarity(actual, other) in NEAR

    def hardly_varies(self, actual: Field, field: Field) -> bool:
        with np.errstate(all="ignore"):
            ours, theirs = (values[np.isfinite(values)].std() for values in map(self.sample, (field, actual)))
        return bool(ours < LITTLE_VARIATION * theirs)

    def distance(self, actual: Field, other: Field) -> float:
        """The mean absolute difference, or infinity if the two share no row."""
        with np.errstate(all="ignore"):
            misses = np.abs(self.sample(actual) - self.sample(other))
            misses = misses[np.isfinite(misses)]
            return float(misses.mean()) if len(misses) else np.inf

    def is_copy(self, field: Field, actual: Field) -> bool:
        """The actuals again, in a file of predictions."""
        if vocabulary.fold(field.heading) != vocabulary.fold(actual.heading):
            return False
        ours, theirs = self.sample(actual), self.sample(field)
        return bool(((ours == theirs) | np.isnan(ours) | np.isnan(theirs)).all())

    def may_count_rows(self, field: Field) -> bool:
        values = self.sample(field) if vocabulary.may_count_rows(field.heading) else np.zeros(0)
        return 0 < len(values) == len(np.unique(values[values == np.floor(values)]))


def sample_of(rows: Ints) -> Ints:
    if len(rows) <= _SAMPLE_ROWS:
        return rows
    # Steps of the golden ratio fall in with no period that the rows may have.
    return rows[(np.arange(_SAMPLE_ROWS) * 0.6180339887498949 % 1 * len(rows)).astype(np.int64)]
