"""What rows have in common beside their cluster: a time, a seed or a fold."""

import numpy as np

from regscope.base.arrays import Ints
from regscope.data.build.dataset import Dataset
from regscope.data.infer.settings import marks_repeats, names_a_seed
from regscope.data.tables.keys import occurrences


def shared_times(dataset: Dataset) -> Ints | None:
    """Each row's place among the distinct times. None where no two rows share one."""
    if dataset.order is None:
        return None
    ascending = dataset.sort_key(dataset.roles.order or "")[dataset.order]
    if (is_later := ascending[1:] != ascending[:-1]).all():
        return None
    places = np.zeros(len(ascending), np.int32)
    places[dataset.order[1:]] = np.cumsum(is_later, dtype=np.int32)
    return places


def repeat_columns(dataset: Dataset) -> list[str]:
    """The folds, repeats and seeds. A column such as "rep" or "run" counts only where it tells repeated rows apart."""
    fields = {name: view.field for name, view in dataset.guessable_columns.items()}
    return [
        name
        for name, field in fields.items()
        if name != dataset.roles.split
        and marks_repeats(field)
        and (names_a_seed(field) or "fold" in name.casefold() or name in (dataset.roles.keys or ()))
    ]


def seed_codes(dataset: Dataset) -> Ints | None:
    """Which training run each row is from."""
    for name, view in dataset.guessable_columns.items():
        if names_a_seed(view.field):
            return dataset.labels(name)[0]
    # Models with seeds of their own share no such column. Their rows are matched in turn.
    if dataset.roles.model_column and dataset.clusters is not None and any(map(names_a_seed, dataset.catalog.fields)):
        return occurrences(dataset.clusters)
    return None
