"""Further columns from a table that many rows share. It adds no row and drops none."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing, row_listing
from regscope.base.progress import checkpoint
from regscope.data.build.join import nothing_matches, partners_by_position
from regscope.data.build.repeats import partners_in
from regscope.data.names import fold
from regscope.data.steps import LookUp
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, Key, data_rows
from regscope.data.tables.table import Table
from regscope.data.values import arrow
from regscope.data.values.cells import Cells


def looked_up(host: Table, lookup: Table, step: LookUp, taken_names: Collection[str]) -> Table:
    """The host with the lookup's other columns, empty where it has no such row. `taken_names` are folded."""
    catalog, name = Catalog([host, lookup], True), lookup.source.name
    keys = [[catalog.find(ours, 0), catalog.find(theirs, 1)] for ours, theirs in step.keys]
    added = [field for field in catalog.within(1) if not field.is_index and all(field not in key for key in keys)]
    partners = _partners(keys, added) if keys else partners_by_position(host, lookup)
    columns = {
        f"{field.own_name} ({name})" if fold(field.own_name) in taken_names else field.own_name: field
        for field in added
    }
    return replace(
        host,
        cells={**host.cells, **{column: _spread(field, partners) for column, field in columns.items()}},
        headings={**host.headings, **{column: column for column in columns}},
        looked_up={**host.looked_up, **dict.fromkeys(columns, name)},
        findings=(*host.findings, *lookup.findings, *_unmatched(keys, partners)),
    )


def _partners(keys: Sequence[Key], added: Sequence[Field]) -> Ints:
    codes = Coder().codes(keys)
    partners, repeats = partners_in(codes, 1)
    if (partners < 0).all():
        raise nothing_matches(keys, 1)
    for field in added:
        if len(disputed := repeats.disputed(field)):
            positions = np.flatnonzero(codes.of[1] == codes.of[1][disputed.min()])
            rows = row_listing(field.table.numbers(positions[:5]).tolist(), len(positions))
            raise InputError(
                f"{field.table.source.name} gives {_key_at(keys, 1, positions)} more than one {field.own_name}, in "
                f"{rows}. A lookup table must say one thing of each key.",
                "If a further column tells those rows apart, give each with --lookup-key.",
            )
    return partners


def _key_at(keys: Sequence[Key], place: int, positions: Ints) -> str:
    return listing(f'{key[place].own_name} "{key[place].cells.texts_at(positions[:1])[0].strip()}"' for key in keys)


def _unmatched(keys: Sequence[Key], partners: Ints) -> list[Finding]:
    if not keys:
        return []
    host, lookup = (field.table for field in keys[0])
    rows = data_rows(host)
    if not len(alone := rows[partners[rows] < 0]):
        return []
    text = (
        f"{lookup.source.name} has nothing for {counted(len(alone), 'row')}, such as {_key_at(keys, 0, alone)}. "
        "Its columns are empty there."
    )
    return [Finding("lookup_unmatched", text, weight=40, rows=host.numbers(alone))]


def _spread(field: Field, partners: Ints) -> Cells:
    """The field's cell for each partner, and a blank for −1. Text is kept once, however many rows share it."""
    checkpoint()
    cells = field.cells

    def text() -> arrow.Text:
        codes, distinct = arrow.encode(cells.text())
        labels = pa.concat_arrays([distinct.cast(pa.string()), arrow.from_texts([""])])
        places = np.append(codes, len(distinct)).astype(np.int32)[partners]
        return pa.chunked_array([pa.DictionaryArray.from_arrays(arrow.from_numbers(places), labels)])

    if cells.kind == "number":
        spread = Cells(len(partners), np.append(field.numbers(ask=False), np.nan)[partners], fetch=text, kind="number")
    else:
        spread = Cells(len(partners), loose=text(), kind=cells.kind)
    spread.mark, spread.day_first, spread.doubt = cells.mark, cells.day_first, cells.doubt
    return spread
