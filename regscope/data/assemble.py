"""From files and the user's choices to the rows of a review: infer, build, then apply the scope."""

from collections.abc import Sequence

from regscope.base.cache import Cache
from regscope.base.errors import InputError
from regscope.data.build.builder import Builder
from regscope.data.build.dataset import Dataset
from regscope.data.infer.clusters import clusters_in_scope
from regscope.data.infer.planning import infer
from regscope.data.plan import Choices
from regscope.data.selection.scope import narrow
from regscope.data.source import Scope
from regscope.data.tables.table import Files


def whole_dataset(files: Sequence[Files], choices: Choices, cache: Cache | None = None) -> Dataset:
    """Every usable observation. `files` holds what was read for each of the inputs' sources."""
    builder = Builder(files, cache)
    try:
        return builder.dataset(infer(builder, choices))
    except MemoryError:
        raise InputError(f"{choices.inputs.main.name} is too large for the memory that is free.") from None


def scoped_dataset(whole: Dataset, scope: Scope) -> Dataset:
    return clusters_in_scope(narrow(whole, scope, whole.plan.is_fit))
