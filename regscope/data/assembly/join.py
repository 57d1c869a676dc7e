"""Matching the rows of further files to those of the main file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.errors import InputError, Question
from regscope.base.formatting import counted, listing
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.assembly.repeats import Repeats, partners_in
from regscope.data.guessing.settings import dates_a_forecast
from regscope.data.readers.sheet_layout import HIDDEN_ROW
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, Codes, Key, data_rows, dense, first_repeat, occurrences
from regscope.data.tables.table import MISFIT, Table


@dataclass
class Join:
    """`partners` holds, for each further table, the position that goes with each main row, or -1."""

    keys: Sequence[Key] = ()
    codes: Codes | None = None
    partners: dict[int, Ints] = field(default_factory=dict)
    repeats: dict[int, Repeats] = field(default_factory=dict)


def join_tables(catalog: Catalog, roles: Roles, models: Sequence[Field], coder: Coder) -> Join:
    if len(catalog.tables) == 1:
        return Join()
    if roles.by_position:
        return _by_position(catalog, models, coder)
    keys = [_key(catalog, name) for name in roles.keys or ()] or _guess_keys(catalog, roles, models, coder)
    codes = coder.codes(keys)
    join = Join(keys, codes)
    for place in range(1, len(catalog.tables)):
        checkpoint()
        join.partners[place], join.repeats[place] = partners_in(codes, place)
        if (join.partners[place] < 0).all():
            raise _nothing_matches(keys, place)
    return join


def _nothing_matches(keys: Sequence[Key], place: int) -> InputError:
    examples = [
        f'"{", ".join(key[index].cells.texts_at(data_rows(key[index].table)[:1])[0] for key in keys)}" '
        f"in {keys[0][index].table.source.name}"
        for index in (0, place)
        if len(data_rows(keys[0][index].table))
    ]
    names = listing(key[0].own_name for key in keys)
    return InputError(f"No rows match on {names}. The first key is {listing(examples)}.")


def _by_position(catalog: Catalog, models: Sequence[Field], coder: Coder) -> Join:
    join = Join()
    main = catalog.tables[0]
    for place, table in enumerate(catalog.tables[1:], 1):
        ours, theirs = _in_sequence(main), _in_sequence(table)
        turns = np.arange(len(ours))
        if models and len(ours) != len(theirs):
            turns = occurrences(combinations(coder, models, ours))
        if turns.max(initial=-1) + 1 != len(theirs):
            raise InputError(
                f"{main.source.name} has {counted(int(turns.max(initial=-1)) + 1, 'row')} and {table.source.name} has "
                f"{len(theirs):,}, so they cannot be matched by position."
            )
        join.partners[place] = np.full(main.count, -1, np.int32)
        join.partners[place][ours] = np.where(np.isin(theirs, data_rows(table)), theirs, -1)[turns]
    return join


def _in_sequence(table: Table) -> Ints:
    """A row that is hidden or has the wrong number of cells is not used, but it holds its place."""
    unused = [table.set_aside[reason] for reason in (MISFIT, HIDDEN_ROW) if reason in table.set_aside]
    return np.unique(np.concatenate([data_rows(table), *unused]))


def combinations(coder: Coder, fields: Sequence[Field], rows: Ints, within: Ints | None = None) -> Ints:
    """Dense codes of what these rows hold in the fields. A blank is a value like any other."""
    codes = np.zeros(len(rows), np.int32) if within is None else within
    for column in fields:
        checkpoint()
        own = coder.codes([[column]])
        codes = dense(codes.astype(np.int64) * (own.size + 1) + own.of[0][rows] + 1)[0]
    return codes


def vantages(catalog: Catalog) -> list[Field]:
    """The main file's origins and horizons that some other file lacks, so that they cannot be part of the key."""
    places = range(len(catalog.tables))
    return [
        column
        for column in catalog.within(0)
        if dates_a_forecast(column) and len(catalog.matching(column.own_name, places)) < len(places)
    ]


def forecast_codes(catalog: Catalog, coder: Coder, codes: Codes) -> Ints:
    """The main file's keys, with forecasts from different origins or horizons told apart. A blank key stays -1."""
    own = codes.of[0].copy()
    rows = np.flatnonzero(own >= 0)
    own[rows] = combinations(coder, vantages(catalog), rows, own[rows])
    return own


def _key(catalog: Catalog, name: str) -> Key:
    """The column of that name in every table; in a table without one, the column with the same labels."""
    names = name.split("=")
    if len(names) == len(catalog.tables) and not catalog.matching(name, [0]):  # each file's own name for it
        key = [catalog.find(part, place) for place, part in enumerate(names)]
        if [column.place for column in key] == list(range(len(names))):
            return key
    known = catalog.find(name)
    key = []
    for place in range(len(catalog.tables)):
        found = catalog.matching(known.own_name, [place]) if known.heading else [known] if place == known.place else []
        if not found and known in (dates := _dates_named_apart(catalog, ())):
            found = [dates[place]]
        found = found or _same_labels(known, catalog.within(place))
        if not found:
            hint = "Where the files name the key differently, use --key NAME=OTHER."
            raise InputError(catalog.unknown(name, [place]).message, hint)
        key.append(found[0])
    return key


def _same_labels(known: Field, fields: Sequence[Field]) -> list[Field]:
    """Numbers are left out: two columns that count from 1 need not count the same things."""
    if known.cells.kind == "number":
        return []
    alike = []
    for other in fields:
        if other.cells.kind == known.cells.kind:
            ours, theirs = (part[part >= 0] for part in Coder().codes([[known, other]]).of)
            if 2 * len(np.intersect1d(ours, theirs)) > min(len(np.unique(ours)), len(np.unique(theirs))):
                alike.append(other)
    return alike


def _guess_keys(catalog: Catalog, roles: Roles, models: Sequence[Field], coder: Coder) -> list[Key]:
    taken = {vocabulary.fold(name) for name in (roles.actual or "", *(roles.predicted or ()))}
    places = range(len(catalog.tables))
    shared = [
        key
        for column in catalog.within(0)
        if column not in models and vocabulary.fold(column.own_name) not in taken and column.heading == column.own_name
        if len(key := catalog.matching(column.own_name, places)) == len(places)
    ]
    if not shared:
        labels = [column for column in catalog.within(0) if column.cells.kind != "number" and column not in models]
        found = [[_same_labels(column, catalog.within(place)) for place in places[1:]] for column in labels[:5]]
        shared = [
            [column, *(fields[0] for fields in alike)]
            for column, alike in zip(labels, found, strict=False)
            if all(alike)
        ]
    doubt: Question | None = None
    attempts = list(key_sets(shared))
    if dates := _dates_named_apart(catalog, shared):
        attempts += [keys for keys in key_sets([*shared, dates]) if dates in keys]
    times = [key for key in (*shared, dates) if key and _is_a_target_date(key[0])]
    for keys in attempts:
        try:
            codes = coder.codes(keys)
        except Question as question:
            doubt = doubt or question
            continue
        # Forecasts share an actual only if it is the actual of their date.
        main = forecast_codes(catalog, coder, codes) if all(key in keys for key in times) else codes.of[0]
        unique = not any(len(first_repeat(part, codes.size)) for part in [main, *codes.of[1:]][bool(models) :])
        if unique and all(np.isin(part[part >= 0], codes.of[0]).any() for part in codes.of[1:]):
            return keys
    if doubt:
        raise doubt
    # With repeats let pass, too few columns could pair the wrong rows, so the most are tried first.
    for keys in sorted(attempts, key=len, reverse=True):
        if dates and dates not in keys:
            continue
        if _is_key_despite_repeats(catalog, coder, coder.codes(keys), long=bool(models)):
            return keys
    if attempts and attempts[0][0][0].is_id:
        return attempts[0]  # plainly the key, so its repeats or mismatches are the thing to report
    _refuse_unmatched_targets(catalog, shared)
    choices = [key[0].name for key in shared] or [column.name for column in catalog.within(0)]
    files = listing(table.source.name for table in catalog.tables)
    raise Question(
        f"Which column matches the rows of {files}? "
        + (f"They share {listing(choices, 12)}." if shared else "They share no column name."),
        "Name it with --key, or use --by-position if the rows are in the same order.",
        "keys",
        choices,
    )


def _refuse_unmatched_targets(catalog: Catalog, shared: Sequence[Key]) -> None:
    """Actuals that name no target would be scored against the forecasts of every one."""
    for column in catalog.matching("target", [0]) if catalog.truth and vantages(catalog) else ():
        labels = sorted(set(column.cells.sample())) if column.cells.kind == "text" else []
        if len(labels) > 1 and not dates_a_forecast(column) and all(key[0] is not column for key in shared):
            raise InputError(
                f"{column.table.source.name} forecasts several targets ({listing(labels, 4)}), and "
                f"{catalog.tables[catalog.truth].source.name} has no target column. "
                "Add one, or keep only the forecasts of one target.",
                "If it has one under another name, give every key, as in --key target=OTHER.",
            )


def _is_a_target_date(column: Field) -> bool:
    return column.cells.kind == "date" and not vocabulary.names_an_origin(column.heading)


def _dates_named_apart(catalog: Catalog, shared: Sequence[Key]) -> list[Field]:
    """Each file's only date that is not an origin, such as target_end_date and date. Only for forecasts."""
    if any(_is_a_target_date(key[0]) for key in shared) or not vantages(catalog):
        return []
    dates = [list(filter(_is_a_target_date, catalog.within(place))) for place in range(len(catalog.tables))]
    return [own[0] for own in dates] if all(len(own) == 1 for own in dates) else []


def _is_key_despite_repeats(catalog: Catalog, coder: Coder, codes: Codes, long: bool) -> bool:
    """Whether the files match, and the repeats in use are copies or few. Those that differ are refused later."""
    if not long and len(first_repeat(forecast_codes(catalog, coder, codes), codes.size)):
        return False
    for place in range(1, len(catalog.tables)):
        partners, repeats = partners_in(codes, place)
        numbers = [column for column in catalog.within(place) if column.cells.kind == "number" and not column.is_id]
        matched = len(np.unique(partners[partners >= 0]))
        if not matched or (2 * len(repeats.later) > matched and not repeats.agree_on(numbers)):
            return False
    return True


def key_sets(keys: Sequence[Key]) -> Iterator[list[Key]]:
    """Sets of columns that may identify a row, likeliest first."""
    keys = [key for key in keys if not (key[0].is_index or vocabulary.is_row_counter(key[0].heading))]
    units = [key for key in keys if vocabulary.names_a_unit(key[0].heading)]
    ids = [key for key in keys if key[0].is_id] or units
    times = [key for key in keys if key not in ids and key[0].cells.kind == "date"]
    numbered = units + [key for key in keys if vocabulary.fold(key[0].heading) == "location"]
    labels = [key for key in keys if key not in ids + times and (key[0].cells.kind == "text" or key in numbered)]
    periods = [key for key in keys if key not in ids + times + labels and vocabulary.names_a_period(key[0].heading)]
    tried: list[list[Key]] = []
    singles = [[key] for key in (ids + times + labels)[:8]]
    for attempt in (ids + times, ids + times + periods, ids + times + periods + labels, *singles):
        if attempt and attempt not in tried:
            tried.append(attempt)
            yield attempt
