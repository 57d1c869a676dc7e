"""What to say of the files once their rows are lined up."""

from collections.abc import Iterator, Sequence

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.findings import Finding
from regscope.base.formatting import listing, row_listing
from regscope.data.build.append import SUPERSEDED
from regscope.data.build.join import Join
from regscope.data.build.matched_rows import MatchedRows
from regscope.data.names import fold
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.time_keys import clock_keeper, is_utc


def other_actuals(
    catalog: Catalog, ours: Field, predicted: Sequence[Field], matched: MatchedRows, actual: Floats
) -> Iterator[Finding]:
    """Files that disagree on the actuals may number their rows differently."""
    screen = matched.screen
    for field in catalog.fields:
        if field.place == ours.place or field in predicted or fold(field.heading) != fold(ours.heading):
            continue
        theirs = matched.view(field).take(field.numbers(ask=False))
        rows = screen.rows[screen.usable & np.isfinite(theirs) & ~np.isclose(theirs, actual, rtol=0.01, atol=0)]
        if len(rows) and ours.heading:
            text = (
                f"{field.table.source.name} has other values of {ours.own_name} for "
                f"{row_listing(rows[:5].tolist(), len(rows))}. Those of {ours.table.source.name} are used; "
                "check that the files mean the same rows."
            )
            yield Finding("actuals_differ", text, severity="check", rows=rows)


def clock_findings(join: Join) -> Iterator[Finding]:
    for key in join.keys:
        if keeper := clock_keeper(key):
            zoned = keeper.table.source.name
            plain = listing(field.table.source.name for field in key if not field.has_zone)
            text = f"{keeper.own_name} has a time zone in {zoned} and none in {plain}. "
            if is_utc(keeper):
                text += "Times with no zone are taken as UTC too; if they are local times, the wrong rows are matched."
            else:
                text += f"Rows are matched on the local clock, as {zoned} shows it."
            if join.codes and join.codes.clock_repeats:
                text += " Rows in the hour that comes twice when clocks go back are left unmatched."
            yield Finding("matched_on_local_clock", text, weight=70, severity="check")


def disputed_findings(fields: Sequence[Field]) -> Iterator[Finding]:
    for table in dict.fromkeys(field.table.source.name for field in fields):
        names = listing((field.own_name for field in fields if field.table.source.name == table), 12)
        text = f"Rows of {table} with the same key differ in {names}. Those cells are taken as empty."
        yield Finding("repeats_differ", text)


def set_aside_findings(catalog: Catalog) -> Iterator[Finding]:
    for table in catalog.tables:
        for reason, positions in table.set_aside.items():
            if reason == SUPERSEDED:  # files that repeat one another are expected to
                continue
            rows = row_listing(table.numbers(positions[:5]).tolist(), len(positions))
            yield Finding("rows_set_aside", f"Left out of {table.source.name}: {rows}, where {reason}.")
