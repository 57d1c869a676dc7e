"""Matching the rows of further files to those of the main file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.formatting import counted, listing
from regscope.base.progress import checkpoint
from regscope.data.build.repeats import Repeats, partners_in
from regscope.data.readers.sheet_layout import HIDDEN_ROW
from regscope.data.steps import JoinOn
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, Codes, Key, combinations, data_rows, group_count, occurrences
from regscope.data.tables.table import MISFIT, Table


@dataclass(eq=False)
class Join:
    """`partners` holds, for each further table, the position that goes with each main row, or -1."""

    keys: Sequence[Key] = ()
    codes: Codes | None = None
    partners: dict[int, Ints] = field(default_factory=dict)
    repeats: dict[int, Repeats] = field(default_factory=dict)
    vantages: Sequence[Field] = ()  # the main file's origins and horizons, whose forecasts may share a partner
    folds: Sequence[Field] = ()  # its folds and seeds, likewise


def join_tables(catalog: Catalog, step: JoinOn, coder: Coder) -> Join:
    vantages, folds, models = (
        [*map(catalog.find, names)] for names in (step.vantages, step.repeats, step.model_columns)
    )
    main, places = catalog.tables[0], range(1, len(catalog.tables))
    if not step.keys:
        turns = occurrences(combinations(coder, models, _in_sequence(main))) if models else None
        return Join(partners={place: partners_by_position(main, catalog.tables[place], turns) for place in places})
    keys = [[catalog.find(name, place) for place, name in enumerate(key)] for key in step.keys]
    codes = coder.codes(keys)
    join = Join(keys, codes, vantages=vantages, folds=folds)
    for place in places:
        checkpoint()
        join.partners[place], join.repeats[place] = partners_in(codes, place)
        if (join.partners[place] < 0).all():
            raise nothing_matches(keys, place)
    return join


def nothing_matches(keys: Sequence[Key], place: int) -> InputError:
    examples = [
        f'"{", ".join(key[index].cells.texts_at(data_rows(key[index].table)[:1])[0] for key in keys)}" '
        f"in {keys[0][index].table.source.name}"
        for index in (0, place)
        if len(data_rows(keys[0][index].table))
    ]
    names = listing(key[0].own_name for key in keys)
    return InputError(f"No rows match on {names}. The first key is {listing(examples)}.")


def partners_by_position(main: Table, table: Table, turns_of_models: Ints | None = None) -> Ints:
    """Where the tables differ in length, `turns_of_models` gives each main row's place among those of its model."""
    ours, theirs = _in_sequence(main), _in_sequence(table)
    turns = np.arange(len(ours)) if turns_of_models is None or len(ours) == len(theirs) else turns_of_models
    if group_count(turns) != len(theirs):
        raise InputError(
            f"{main.source.name} has {counted(group_count(turns), 'row')} and {table.source.name} has "
            f"{len(theirs):,}, so they cannot be matched by position."
        )
    partners = np.full(main.count, -1, np.int32)
    partners[ours] = np.where(np.isin(theirs, data_rows(table)), theirs, -1)[turns]
    return partners


def _in_sequence(table: Table) -> Ints:
    """A row that is hidden or has the wrong number of cells is not used, but it holds its place."""
    unused = [table.set_aside[reason] for reason in (MISFIT, HIDDEN_ROW) if reason in table.set_aside]
    return np.unique(np.concatenate([data_rows(table), *unused]))


def forecast_codes(coder: Coder, codes: Codes, vantages: Sequence[Field]) -> Ints:
    """The main file's keys, with forecasts from different origins or horizons told apart. A blank key stays -1."""
    told_apart = codes.of[0].copy()
    rows = np.flatnonzero(told_apart >= 0)
    told_apart[rows] = combinations(coder, vantages, rows, told_apart[rows])
    return told_apart
