"""How the rules for roles ask, and how they say why columns were left out."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from regscope.base.errors import InputError, Question, Topic
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.tables.fields import Field

_OPTIONS = {"actual": "--actual", "target": "--actual", "predicted": "--predicted", "features": "--feature"}


def ask(
    topic: Topic, question: str, likely: Iterable[Field], others: Sequence[Field], best: Iterable[Field] = ()
) -> InputError:
    """A question that offers the likely answers first, and errors and bounds last. It proposes `best`, or the first."""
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
    return Question(message, f"Use {_OPTIONS[topic]}.", topic, choices, best=[field.name for field in best])


def with_reasons(reasons: Mapping[str, str], most: int) -> str:
    """The columns that share a reason, then that reason in brackets."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    return "; ".join(f"{listing(names, most)} ({reason})" for reason, names in by_reason.items())
