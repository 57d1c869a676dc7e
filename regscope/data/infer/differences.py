"""What values alone tell of a pair of columns: that a third holds their difference, and which is the prediction."""

from collections.abc import Sequence
from itertools import combinations, compress

import numpy as np

from regscope.base.arrays import Floats
from regscope.data import vocabulary
from regscope.data.infer.profile import Profiles
from regscope.data.tables.fields import Field

_MOST_COLUMNS, _MOST_ROWS, _FEWEST_ROWS = 40, 120, 6


def error_columns(profiles: Profiles, actual: Field, fields: Sequence[Field]) -> dict[Field, list[Field]]:
    """For each of the fields that misses the actual both ways, the others that hold that miss in some form."""
    fields = [field for field in fields if field.cells.kind == "number" and field is not actual]
    if not 2 <= len(fields) <= _MOST_COLUMNS or all(map(_is_named_a_prediction, fields)):
        return {}
    truth, *columns = (_thinned(profiles.sample(field)) for field in (actual, *fields))
    sizes, errors = np.abs(columns), {}
    with np.errstate(all="ignore"):
        for field, values in zip(fields, columns, strict=True):
            miss = truth - values
            if profiles.similarity(actual, field) == "unlike" or not (miss > 0).any() or not (miss < 0).any():
                continue
            forms = np.abs([miss, miss**2, miss / truth, 100 * miss / truth])
            holds = np.any([_equal(sizes, form) for form in forms], axis=0)
            others = [f for f in compress(fields, holds) if f is not field and not _is_named_a_prediction(f)]
            if others and not vocabulary.names_an_error(field.heading, actual.heading):
                errors[field] = others
    return _nearest_only(profiles, actual, errors)


def _nearest_only(profiles: Profiles, actual: Field, errors: dict[Field, list[Field]]) -> dict[Field, list[Field]]:
    """The miss itself also differs from the actual by the prediction. The nearer of the two is the prediction."""
    return {
        field: others
        for field, others in errors.items()
        if not any(field in errors.get(other, ()) and _is_nearer(profiles, actual, other, field) for other in others)
    }


def _is_named_a_prediction(field: Field) -> bool:
    return vocabulary.says_predicted(field.heading) and not vocabulary.is_by_product(field.heading)


def _is_nearer(profiles: Profiles, actual: Field, field: Field, rival: Field) -> bool:
    return profiles.distance(actual, field) < profiles.distance(actual, rival)


def _thinned(values: Floats) -> Floats:
    return values[:: len(values) // _MOST_ROWS + 1]


def _equal(columns: Floats, form: Floats) -> np.ndarray:
    """Whether each column is the form in nearly all rows, but for rounding."""
    known = np.isfinite(columns) & np.isfinite(form) & (form > 0)
    rounding = 0.02 * np.median(form[known.any(axis=0)]) if known.any() else 0
    close = known & (np.abs(columns - form) <= rounding + 0.01 * form)
    return np.asarray((known.sum(axis=1) >= _FEWEST_ROWS) & (close.sum(axis=1) >= 0.9 * known.sum(axis=1)))


def likeliest_actual(profiles: Profiles, fields: Sequence[Field]) -> list[Field]:
    """Of the first pair whose difference is a column, or else that lie close, the one less like a prediction."""
    fields = [field for field in fields[:12] if field.cells.kind == "number"]
    differing = ((field, other) for field in fields for other in error_columns(profiles, field, fields))
    close = (pair for pair in combinations(fields, 2) if profiles.similarity(*pair) == "follows")
    pair = min(differing, key=lambda pair: profiles.distance(*pair), default=None) or next(close, ())
    return sorted(pair, key=lambda field: roughness(profiles.sample(field)))[:1]


def roughness(values: Floats) -> tuple[int, float]:
    """A prediction has more digits than its actual, or else less spread."""
    values = _thinned(values[np.isfinite(values)])
    digits = [len(f"{abs(value):.6e}".partition("e")[0].rstrip("0")) for value in values]
    with np.errstate(all="ignore"):
        return int(np.quantile(digits, 0.75)), -float(values.std())
