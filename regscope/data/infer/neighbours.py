"""Rivals that no name gives away. Their place among the columns is a second witness beside their values."""

from collections.abc import Collection, Sequence
from itertools import takewhile

import numpy as np

from regscope.data import vocabulary
from regscope.data.infer.profile import Profiles
from regscope.data.tables.fields import Field


def unnamed_rivals(
    profiles: Profiles, actual: Field, pool: Sequence[Field], models: Collection[Field]
) -> dict[Field, str]:
    """Those of the `pool`, which is in its table's order and holds the `models`, each with its reason."""
    places = [place for place, field in enumerate(pool) if field in models]
    worst = max(profiles.distance(actual, model) for model in models)

    def comes_close(field: Field) -> bool:
        is_close = (
            profiles.similarity(actual, field) == "follows" and 0 < profiles.distance(actual, field) <= 1.5 * worst
        )
        return is_close and not vocabulary.names_a_feature(field.heading, actual.heading)

    between = [field for field in pool[places[0] : places[-1]] if field not in models]
    is_one_run = 2 * sum(profiles.similarity(actual, field) != "unlike" for field in between) > len(between)
    inputs = [field for field in between if vocabulary.names_a_feature(field.heading, actual.heading)]
    if not is_one_run or 2 * len(inputs) >= len(between) or _stands_between(actual, pool[places[0]], pool[places[-1]]):
        between = []
    rivals = dict.fromkeys(between, "it stands among the models")
    rivals |= dict.fromkeys(takewhile(comes_close, pool[places[-1] + 1 :]), "it follows the models, and comes as close")
    if any(vocabulary.names_a_forecast(model.heading) for model in models):
        smoothers = (field for field in pool if field not in models and vocabulary.names_a_smoother(field.heading))
        rivals |= {f: "named as a way to forecast" for f in smoothers if profiles.similarity(actual, f) != "unlike"}
    return {
        field: reason
        for field, reason in rivals.items()
        if vocabulary.actual_rank(field.heading) < 2 and not vocabulary.names_a_lag(field.heading)
    }


def across_the_actual(actual: Field, field: Field, models: Sequence[Field]) -> bool:
    """Whether the actual parts this column from every one of the models, as it parts a frame's features from them."""
    return bool(models) and all(
        _stands_between(actual, field, model) or _stands_between(actual, model, field) for model in models
    )


def _stands_between(field: Field, first: Field, last: Field) -> bool:
    names = list(first.table.cells)
    return (
        field.place == first.place and field.own_name in names[names.index(first.own_name) : names.index(last.own_name)]
    )


def is_in_a_side_table(profiles: Profiles, actual: Field, field: Field) -> bool:
    """A sheet's smaller table beyond an empty column has rows of its own."""
    numbers = field.table.column_numbers
    if field.place != actual.place or not {field.own_name, actual.own_name} <= numbers.keys():
        return False
    first, last = sorted(numbers[column.own_name] for column in (field, actual))
    if set(numbers.values()).issuperset(range(first, last)):
        return False
    ours, theirs = (np.isfinite(profiles.sample(column)).sum() for column in (actual, field))
    return bool(theirs < 0.75 * ours)
