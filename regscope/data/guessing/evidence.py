"""What the rules for roles go by, and how they ask or say why a column was left out."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError, Question, Topic
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.guessing.similarity import LITTLE_VARIATION, NEAR, Similarity, similarity
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field

_SAMPLE_ROWS = 2000
_OPTIONS = {"actual": "--actual", "target": "--actual", "predicted": "--predicted", "features": "--feature"}


class Evidence:
    """`sample` gives a column's values in the same few rows."""

    def __init__(self, catalog: Catalog, sample: Callable[[Field], Floats]) -> None:
        self.catalog, self.sample = catalog, sample
        self._known: dict[tuple[Field, Field], Similarity] = {}
        # In Nixtla's tables every further column is a model.
        self.is_forecast_frame = {"unique_id", "ds"} <= {vocabulary.fold(field.heading) for field in catalog.within(0)}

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


def passed_over_findings(reasons: Mapping[Field, str]) -> list[Finding]:
    return [Finding("columns_passed_over", f"Not scored: {with_reasons(reasons, 20)}.")] if reasons else []


def ask(topic: Topic, question: str, likely: Iterable[Field], others: Sequence[Field]) -> InputError:
    """A question that offers the likely answers first, and errors and bounds last."""
    # With no model in the file, stack.loss is no error.
    is_unlikely: Callable[[str], bool] = vocabulary.is_bound_of_any if topic == "target" else vocabulary.is_by_product
    others = sorted(others, key=lambda field: is_unlikely(field.heading))
    choices = list(dict.fromkeys(field.name for field in (*likely, *others)))
    if not choices:
        return InputError(
            f"{question} No column of numbers is left for that.",
            "If the file is misread, use --separator, --header-row or --sheet.",
        )
    message = f"{question} The candidates are {listing(choices, 20)}."
    return Question(message, f"Use {_OPTIONS[topic]}.", topic, choices)


def with_reasons(reasons: Mapping[Field, str], most: int) -> str:
    """The names that share a reason, then that reason in brackets."""
    names: dict[str, list[str]] = {}
    for field, reason in reasons.items():
        names.setdefault(reason, []).append(field.name)
    return "; ".join(f"{listing(own, most)} ({reason})" for reason, own in names.items())
