"""Which columns match a review's rows to those of a lookup table."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from regscope.base.errors import InputError, Question
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.infer.keys import key_sets, same_labels
from regscope.data.plan import Decision, chosen
from regscope.data.source import BY_POSITION
from regscope.data.steps import LookUp
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, Key, data_rows, first_repeat
from regscope.data.tables.table import Table

_LABELS_TRIED = 10


def infer_lookup(hosts: Sequence[Table], lookup: Table, given: Sequence[str]) -> Decision[LookUp]:
    """The first of the `hosts` that has the key gets the columns. `given` holds the user's keys for all lookups."""
    name, catalogs = lookup.source.name, [Catalog([host, lookup], True) for host in hosts]
    # A key that names its file is for that one alone.
    given = [key.removeprefix(f"{name}:") for key in given if key.startswith(f"{name}:")] or given
    for place, catalog in enumerate(catalogs):
        if keys := [key for text in given if (key := _named_key(catalog, text))]:
            return chosen(LookUp(place, _names(keys)))
    if BY_POSITION in given:
        return chosen(LookUp(0, ()))
    for candidates, reason in ((_same_names, "both tables have it"), (_same_labels, "they hold the same labels")):
        for place, catalog in enumerate(catalogs):
            if keys := _likeliest(candidates(catalog)):
                return Decision(LookUp(place, _names(keys)), reason)
    if len(data_rows(hosts[0])) != len(data_rows(lookup)):
        raise InputError(
            f"No column of {name} matches one of {hosts[0].source.name}. It has {listing(lookup.cells, 12)}.",
            "Name the pair with --lookup-key COL=OTHER.",
        )
    raise Question(
        f"No column of {name} matches one of {hosts[0].source.name}, but both have as many rows. "
        "Are they in the same order?",
        f'If so, use --lookup-key "{BY_POSITION}". Otherwise name a pair of columns, as in --lookup-key COL=OTHER.',
        "lookup_keys",
        [f"{name}:{BY_POSITION}"],
        name,
    )


def pinned_keys(lookup: Table, step: LookUp) -> list[str]:
    """The keys as the user would give them."""
    names = [ours if ours == theirs else f"{ours}={theirs}" for ours, theirs in step.keys]
    return [f"{lookup.source.name}:{name}" for name in names or [BY_POSITION]]


def _names(keys: Sequence[Key]) -> tuple[tuple[str, str], ...]:
    return tuple((ours.own_name, theirs.own_name) for ours, theirs in keys)


def _named_key(catalog: Catalog, text: str) -> Key:
    ours, _, theirs = text.partition("=")
    for names in ((text, text), (ours, theirs)):
        if len(key := [field for place, name in enumerate(names) for field in catalog.matching(name, [place])]) == 2:
            return key
    return []


def _same_names(catalog: Catalog) -> list[Key]:
    named = [field for field in catalog.within(1) if field.heading and not vocabulary.names_a_role(field.heading)]
    return [key for field in named if len(key := catalog.matching(field.own_name, [0, 1])) == 2]


def _same_labels(catalog: Catalog) -> list[Key]:
    labels = [field for field in catalog.within(1) if field.cells.kind != "number"][:_LABELS_TRIED]
    return [[ours, field] for field in labels for ours in same_labels(field, catalog.within(0))[:1]]


def _likeliest(shared: Sequence[Key]) -> list[Key]:
    """The first set of columns that stands once in the lookup. Failing that the likeliest, whose repeats must agree."""
    numbered = [[key] for key in shared if not key[0].counts_rows and all(map(_is_whole, key))]
    attempts, coder = [*key_sets(shared), *numbered], Coder()
    for keys in attempts:
        with suppress(Question):
            codes = coder.codes(keys)
            if (
                not len(first_repeat(codes.of[1], codes.size))
                and np.isin(codes.of[1][codes.of[1] >= 0], codes.of[0]).any()
            ):
                return keys
    return attempts[0] if attempts else []


def _is_whole(field: Field) -> bool:
    values = field.cells.values() if field.cells.kind == "number" else np.zeros(0)
    known = values[~np.isnan(values)]
    return bool(len(known) and (known == np.floor(known)).all())
