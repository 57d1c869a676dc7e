"""How the tables are joined, and which of them gives the rows."""

from dataclasses import replace

import numpy as np

from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.data.build.builder import Builder
from regscope.data.build.join import Join
from regscope.data.build.models import LEAST_IN_COMMON, rows_lost
from regscope.data.infer.keys import JoinRules
from regscope.data.infer.long_layout import model_columns
from regscope.data.plan import Plan
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field


def infer_join(builder: Builder, plan: Plan) -> tuple[Plan, list[Field]]:
    """The plan with its join, and the columns that may name the model of each row."""
    plan, naming = _joined(builder, plan)
    catalog, join = builder.catalog(plan), builder.join(plan)
    if plan.join is None or len(counts := _rows_with_an_actual(catalog, join)) < 2:
        return plan, naming
    fullest = max(counts, key=counts.__getitem__)
    # Or the main file's few rows would be all that the other files are scored on.
    if counts[0] < LEAST_IN_COMMON * counts[fullest] and not (plan.choices.common_rows or naming):
        sources = list(plan.sources)
        sources[0], sources[fullest] = sources[fullest], sources[0]
        keys = [(key[fullest], *key[1:fullest], key[0], *key[fullest + 1 :]) for key in plan.join.value.keys]
        text = f"Rows have the numbers of {catalog.tables[fullest].source.name}, which has the most."
        step = replace(plan.join.value, keys=tuple(keys))
        join_decision = replace(plan.join, value=step, findings=(Finding("rows_renumbered", text, weight=20),))
        return _with_lookups_moved(replace(plan, sources=tuple(sources), join=join_decision), fullest), []
    by_name = {catalog.tables[place].source.name: count for place, count in counts.items()}
    lost = [replace(finding, model="", remedy=None) for finding in rows_lost(by_name, counts[0])]
    return replace(plan, join=replace(plan.join, findings=tuple(lost))), naming


def _joined(builder: Builder, plan: Plan) -> tuple[Plan, list[Field]]:
    catalog, roles = builder.catalog(plan), plan.roles
    naming = model_columns(catalog, roles)
    if roles.files_as == "models":
        if not catalog.tables[0].file_column:
            raise InputError("Each file cannot be a model, as there is only one.", "Leave out --files-as.")
        naming = list(dict.fromkeys((*naming, catalog.find(catalog.tables[0].file_column))))
    if len(catalog.tables) > 1:
        plan = replace(plan, join=JoinRules(catalog, roles, naming, builder.coder).infer())
    return plan, naming


def _rows_with_an_actual(catalog: Catalog, join: Join) -> dict[int, int]:
    """For each table of predictions, how many of the truth's keys it has. Empty where no file is the truth."""
    if join.codes is None or not catalog.truth or len(catalog.predicting) < 2 or join.vantages:
        return {}
    has = np.zeros((len(catalog.tables), join.codes.size + 1), np.bool_)
    for place, codes in enumerate(join.codes.of):
        has[place, codes] = True
    return {place: int(np.count_nonzero(has[place, :-1] & has[catalog.truth, :-1])) for place in catalog.predicting}


def _with_lookups_moved(plan: Plan, place: int) -> Plan:
    """After the first table and that at `place` have changed places."""
    sources = []
    for source in plan.sources:
        if (lookup := source.lookup) is not None:
            host = {0: place, place: 0}.get(lookup.value.host, lookup.value.host)
            source = replace(source, lookup=replace(lookup, value=replace(lookup.value, host=host)))
        sources.append(source)
    return replace(plan, sources=tuple(sources))
