"""Moving the rows that are no observations to the ledger."""

from dataclasses import replace

import numpy as np

from regscope.data.build.derive import with_formulas
from regscope.data.build.levels import labels_of
from regscope.data.steps import SetAside
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.keys import data_rows
from regscope.data.tables.table import Table


def set_aside(table: Table, step: SetAside) -> Table:
    if step.formula:
        holds = with_formulas(Catalog([table], False), [(step.reason, step.formula)], {})[0].fields[-1].numbers() > 0
    else:
        codes, labels = labels_of(table.cells[step.column])
        holds = np.array([label in step.labels for label in labels])[codes]
    rows = data_rows(table)
    rows = rows[holds[rows]]
    return replace(table, set_aside={**table.set_aside, step.reason: rows}) if len(rows) else table
