"""The column that marks training and held-out rows, and how far each of its parts is held out."""

import re
from collections.abc import Sequence

import numpy as np

from regscope.data.name_table import words_for
from regscope.data.plan import Use
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import data_rows

_USES = {word: use for use in Use for word in words_for(use.name.lower())}
_FILLERS = re.compile(r"(sets?|data|dataset|samples?|split|rows|period|part|fold)$")
_NEITHER = {"", "na", "nan", "none", "null", "other", "unused", "ignore", "ignored", "excluded", "gap", "buffer"}
_SPLIT_NAMES = re.compile(r"split|partition|subset|dataset|traintest|^(set|sample|role|usage|part|settype|datatype)$")
_FLAG_NAME = re.compile(r"(?:is|in|usedfor|usedin|for)?(.+?)(?:set|data|sample|row)?(?:flag|mask|ind|indicator)?")
_TRUTHS = {"1": True, "true": True, "t": True, "yes": True, "y": True}
_TRUTHS |= {"0": False, "false": False, "f": False, "no": False, "n": False}
_OTHER_TRANSPORT = {"bus", "car", "air", "plane", "ferry", "bike", "walk", "metro", "tram"}
MOST_PARTS = 12


def split_column(catalog: Catalog, roles: Roles) -> Field | None:
    if roles.split is not None:
        return catalog.find(roles.split) if roles.split else None
    named = (roles.actual, roles.weight, roles.model_column, *(roles.predicted or ()), *(roles.features or ()))
    fields = [
        field for field in catalog.candidates if field.name not in named and field.own_name != field.table.file_column
    ]
    found = [field for field in fields if _is_marked_by_values(field)]
    found = found or [field for field in fields if _is_a_flag(field, catalog)]
    return max(found, key=lambda field: _is_named_a_split(field.heading), default=None)


def uses_of(column: str, labels: Sequence[str]) -> dict[str, Use]:
    """The use of each part whose label, or whose column's name, tells it."""
    flagged = _flagged_use(column)
    if flagged is not None and all(label.casefold() in _TRUTHS for label in labels if label):
        other = Use.TEST if flagged is Use.TRAINING else Use.TRAINING
        return {label: flagged if _TRUTHS[label.casefold()] else other for label in labels if label}
    uses = {label: use for label in labels if (use := _use_of(label)) is not None}
    if Use.TRAINING not in uses.values():
        uses |= {label: Use.TRAINING for label, use in uses.items() if use is Use.CALIBRATION}
    return uses


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text.casefold())


def _use_of(label: str) -> Use | None:
    letters = _letters(label)
    if opposite := re.fullmatch(r"no[nt](test|train)(ing)?", letters):
        return Use.TRAINING if opposite[1] == "test" else Use.TEST
    return _USES.get(letters, _USES.get(_FILLERS.sub("", letters)))


def _is_named_a_split(name: str) -> bool:
    return _SPLIT_NAMES.search(_letters(name)) is not None


def _flagged_use(name: str) -> Use | None:
    """What a true value means in is_train or test_flag. is_valid speaks of the data, not of a split."""
    letters = _letters(name)
    found = _FLAG_NAME.fullmatch(letters)
    word = "insample" if letters.endswith("insample") else found[1] if found else ""
    return (
        _USES.get(word) if word.startswith(("train", "test", "validation", "ho", "he", "insample", "outof")) else None
    )


def _labels(field: Field) -> tuple[list[str], list[int]]:
    """With their counts. Empty for a column with too many to be a split."""
    view = ColumnView(field, data_rows(field.table))
    if field.cells.count > MOST_PARTS and not view.may_hold_categories(3 * MOST_PARTS):
        return [], []
    codes, labels = view.labels()
    return (labels.to_pylist(), np.bincount(codes).tolist()) if len(labels) <= MOST_PARTS else ([], [])


def _is_marked_by_values(field: Field) -> bool:
    """Train, bus and car are no split, nor are training, testing and sales, nor dev and test environments."""
    if field.cells.kind != "text" or all(_use_of(cell) is None for cell in set(field.cells.sample())):
        return False
    labels, named = _labels(field)[0], _is_named_a_split(field.heading)
    uses = uses_of("", labels)
    strangers = [label for label in labels if label not in uses and _letters(label) not in _NEITHER]
    if Use.TRAINING in uses.values() and len(set(uses.values())) > 1:
        return named or not strangers
    held_out = len(set(uses.values())) > 1 and any(_letters(label).startswith("val") for label in uses)
    # Beside a test set, whatever else a column named split holds is something that the model has seen.
    is_plain = "split" in _letters(field.heading) and max(uses.values(), default=0) >= Use.TEST
    return is_plain or (bool(uses) and not strangers and (named or held_out))


def _is_a_flag(field: Field, catalog: Catalog) -> bool:
    use = _flagged_use(field.heading)
    if use is None:
        return False
    labels, counts = _labels(field)
    shares = {_TRUTHS.get(label.casefold()): count for label, count in zip(labels, counts, strict=True) if label}
    if set(shares) != {True, False}:
        return False
    if _letters(field.heading) not in _USES or use is Use.HOLDOUT or field.heading.casefold().endswith("sample"):
        return True
    # A bare `train` or `test` may say who was trained, who went by rail or who was in a trial.
    if any(_letters(other.heading) in _OTHER_TRANSPORT for other in catalog.fields):
        return False
    training, held = (shares[True], shares[False]) if use is Use.TRAINING else (shares[False], shares[True])
    return training >= 1.5 * held
