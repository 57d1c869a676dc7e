"""The column under which different quantities are stacked."""

import re
from collections.abc import Iterable

import numpy as np

from regscope.base.arrays import Floats
from regscope.data import vocabulary
from regscope.data.infer.settings import HORIZON
from regscope.data.tables.column_view import ColumnView

MOST_TARGETS = 200
_SUFFIX = "(name|id|label|variable|var|col|column|type)?"
_PLAINLY = re.compile(f"(target|analyte|endpoint|measurand|zielgrö(ss|ß)e){_SUFFIX}")
# These also name a house, a chore or a species that is merely an attribute of the row.
_USUALLY = re.compile(
    f"(variable|property|quantity|outcome|output|response|pollutant|trait|assay|indicator|kpi){_SUFFIX}"
)
_PERHAPS = re.compile(
    f"(parameter|task|measure|measurement|metric|component|constituent|element|nutrient|metabolite|compound"
    f"|substance|species|bacteria|signal|channel|sensor){_SUFFIX}"
)
_NO_QUANTITY = {"y", "value", "values", "val", "target", "label", "test", "result", "concentration", "conc", "mean"}
_DWELLINGS = re.compile(r"house|\bflat|apartment|condo|bungalow|detached|terrace|villa|office|retail|hotel|studio")


def target_column(views: Iterable[ColumnView], actual_name: str, actual: Floats) -> ColumnView | None:
    return next((view for view in views if _stacks_targets(view, actual_name, actual)), None)


def _stacks_targets(view: ColumnView, actual_name: str, actual: Floats) -> bool:
    name = re.sub(r"[\W_]+", "", view.field.heading.casefold())
    if view.field.cells.kind != "text" or not any(names.fullmatch(name) for names in (_PLAINLY, _USUALLY, _PERHAPS)):
        return False
    most = len(actual) if _PLAINLY.fullmatch(name) else MOST_TARGETS
    if not view.may_hold_categories(most):
        return False
    codes, texts = view.labels()
    # The forecast hubs' "1 wk ahead" and "2 wk ahead" are one quantity.
    labels = {HORIZON.sub("", label.casefold()).strip() for label in texts.to_pylist()} - {""}
    if not 2 <= len(labels) <= min(most, len(codes) / 2):
        return False
    if _PLAINLY.fullmatch(name) and not name.endswith("id"):
        return True
    # A price is a price in every row, and P1, P2 and P3 are things that were measured.
    numbered = len({re.sub(r"\d+", "", label) for label in labels}) == 1 and len(labels) > 3
    if (
        vocabulary.stem(actual_name) - _NO_QUANTITY
        or numbered
        or name.endswith("id")
        or any(map(_DWELLINGS.search, labels))
    ):
        return False
    return _USUALLY.fullmatch(name) is not None or _hardly_overlap(actual, codes)


def _hardly_overlap(actual: Floats, codes: np.ndarray) -> bool:
    """Whether the middle halves of some two groups lie further apart than either is wide."""
    step = len(codes) // 50_000 | 1
    actual, codes = actual[::step], codes[::step]
    groups = [actual[codes == code] for code in np.flatnonzero(np.bincount(codes) >= 5)]
    if len(groups) < 2:
        return False
    low, high = np.array([np.quantile(group, [0.25, 0.75]) for group in groups]).T
    first, last = high.argmin(), low.argmax()
    return bool(low[last] - high[first] > min(high[first] - low[first], high[last] - low[last]))
