"""Which of a long layout's models are scored."""

from collections.abc import Mapping, Sequence

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.errors import InputError, Question
from regscope.base.formatting import listing
from regscope.base.progress import checkpoint
from regscope.data import limits
from regscope.data.tables.column_view import ColumnView
from regscope.data.vocabulary import fold

_PROPOSED = 10


def all_but(wanted: Sequence[str], models: Mapping[str, ColumnView]) -> tuple[str, ...]:
    """The models of the main file that are not among those named."""
    chosen = set()
    for name in wanted:
        alike = [
            model
            for model, view in models.items()
            if fold(model) in (fold(name), fold(f"{name}: {view.field.name}"))  # with several columns of predictions
        ]
        if not alike:
            raise InputError(f'There is no column or model "{name}". The models are {_quoted(list(models))}.')
        chosen.update([name] if name in models else alike)
    return tuple(name for name, view in models.items() if name not in chosen and view.field.place == 0)


def ask_which(models: Mapping[str, ColumnView], actual: Floats) -> Question:
    def error(name: str) -> float:
        checkpoint()
        with np.errstate(all="ignore"):
            squares = np.square(models[name].numbers() - actual)
            squares = squares[~np.isnan(squares)]
            return float(squares.mean()) if len(squares) else np.inf

    ranked = sorted(models, key=error)
    return Question(
        f"There are {len(models):,} models, and the limit is {limits.MAX_MODELS}. Which should be scored? "
        f"From the lowest RMSE over all rows, they are {_quoted(ranked)}.",
        "Choose some with --predicted.",
        "predicted",
        ranked,
        best=ranked[:_PROPOSED],
    )


def _quoted(names: Sequence[str]) -> str:
    return listing((f'"{name}"' for name in names), 12)
