"""Carrying out a Plan, step by step. Inferring looks at the earlier steps of an unfinished plan through this too."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from regscope.base.cache import Cache
from regscope.base.progress import announce
from regscope.data.build.append import appended, stack
from regscope.data.build.dataset import Dataset
from regscope.data.build.derive import with_formulas
from regscope.data.build.draws import pool_columns
from regscope.data.build.join import Join, join_tables
from regscope.data.build.known_actuals import timeline_of
from regscope.data.build.lookup import looked_up
from regscope.data.build.model_ranges import with_ranges
from regscope.data.build.observations import Observations
from regscope.data.build.order import order_by
from regscope.data.build.pivot import ModelRows, Pivot
from regscope.data.build.quantile_rows import QuantileRows, pivot_quantiles
from regscope.data.build.series import with_timeline
from regscope.data.build.set_aside import set_aside
from regscope.data.build.unpivot import unpivot
from regscope.data.forecast.timeline import Timeline
from regscope.data.formulas import Expression
from regscope.data.names import fold
from regscope.data.plan import Plan, SourcePlan
from regscope.data.readers.files import read_alike
from regscope.data.source import Source
from regscope.data.steps import PivotModels, PivotQuantiles, PoolDraws, SetAside, Shape
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.keys import Coder
from regscope.data.tables.table import Files, Table


class Builder:
    """Each step is kept with the part of the plan that it reads, so that none is done twice.

    Tables that no role can change go into `cache`, which outlives the builder.
    """

    def __init__(self, files: Sequence[Files], cache: Cache | None = None) -> None:
        self.files, self.cache, self.coder = tuple(files), cache or Cache(), Coder()
        self._steps = Cache()

    def read(self, source: SourcePlan) -> list[Table]:
        """The source's tables as its files have them."""
        tables = [self.files[place].tables[turn] for place, turn in source.files]
        return (
            self.cache.get(("table", "read", source.files[0]), tables, lambda: read_alike(tables))
            if tables[1:]
            else tables
        )

    def quantile_rows(self, table: Table, column: str, kind_column: str, are_draws: bool = False) -> QuantileRows:
        key = (column, kind_column, are_draws)
        return self._steps.get(("quantile rows", table), key, lambda: QuantileRows(table, *key))

    def shaped(self, source: SourcePlan) -> list[Table]:
        """Each of the source's files with a row for each observation, or for each observation and model."""
        key = self.read(source), [shape.value for shape in source.shapes]
        return self.cache.get(("table", "shaped", source.files[0]), key, lambda: list(map(self._shape, *key)))

    def stacked(self, source: SourcePlan, file_column: str) -> Table:
        first, *more = (self.files[place].source for place in dict(source.files))
        name, tables = f"{first.name} and {len(more)} more" if more else first.name, self.shaped(source)
        together = partial(stack, Source(name, first.path, reading=first.reading), tables, file_column)
        return self.cache.get(("table", "stacked", source.files[0]), (tables, file_column), together)

    def table(self, source: SourcePlan) -> Table:
        if source.append is None:
            return self.shaped(source)[0]
        step = source.append.value
        stacked = self.stacked(source, step.file_column)
        return self.cache.get(("table", "appended", source.files[0]), (stacked, step), lambda: appended(stacked, step))

    def widened(self, plan: Plan) -> list[Table]:
        """The tables of `plan.joined`, with the columns of every lookup that has been decided."""
        tables = list(map(self.table, plan.joined))
        for source in plan.sources:
            if source.lookup is not None:
                step, taken = source.lookup.value, {fold(name) for table in tables for name in table.cells}
                key = tables[step.host], self.table(source), step, taken
                tables[step.host] = self.cache.get(("table", "lookup", source.files[0]), key, partial(looked_up, *key))
        return tables

    def catalog(self, plan: Plan) -> Catalog:
        """The columns that the files hold."""
        key = self.widened(plan), plan.choices.inputs.truth is not None, plan.roles.ignored
        return self._steps.get("catalog", key, lambda: Catalog(*key))

    def join(self, plan: Plan) -> Join:
        catalog, step = self.catalog(plan), plan.join and plan.join.value
        return self._steps.get(
            "join", (catalog, step), lambda: join_tables(catalog, step, self.coder) if step else Join()
        )

    def columns(self, plan: Plan) -> tuple[Catalog, dict[str, Expression]]:
        """The catalog with the columns of formulas, and the formulas that name something else."""
        catalog, join, formulas = self.catalog(plan), self.join(plan), plan.roles.derived
        return self._steps.get("columns", (join, formulas), lambda: with_formulas(catalog, formulas, join.partners))

    def model_rows(self, plan: Plan, step: PivotModels) -> ModelRows:
        catalog, join = self.columns(plan)[0], self.join(plan)
        key = catalog, join, step.columns, step.parameters
        return self._steps.get("model rows", key, lambda: ModelRows(catalog, step, join, self.coder))

    def pivot(self, plan: Plan) -> Pivot | None:
        if plan.pivot is None:
            return None
        step, rows = plan.pivot.value, self.model_rows(plan, plan.pivot.value)
        return self._steps.get("pivot", (rows, step), lambda: rows.pivot(step))

    def observations(self, plan: Plan) -> Observations:
        catalog, blends = self.columns(plan)
        return Observations(plan, catalog, self.join(plan), self.pivot(plan), blends, self.coder)

    def observed(self, plan: Plan) -> Dataset:
        """The usable observations with their order and clusters, as far as the plan has those."""
        roles = plan.roles
        scored = roles.actual, roles.predicted, roles.hidden_models, roles.features, roles.weight
        key = self.columns(plan)[0], self.join(plan), self.pivot(plan), scored
        base = self._steps.get("observed", key, lambda: self.observations(plan).dataset())
        for name in filter(None, (roles.split, roles.target_column, roles.order, roles.cluster)):
            for column in base.view(name).field.sources:
                if column in base.disputed:
                    raise base.disputed[column]
        order, cluster = roles.order or "", roles.cluster or ""
        history = [self.table(source) for source in plan.sources if source.purpose == "history"]
        return replace(
            base,
            plan=plan,
            files=self.files,
            history=history[0] if history else None,
            order=self._steps.get("order", (base, order), lambda: order_by(base.view(order))) if order else None,
            clusters=self._steps.get("clusters", (base, cluster), lambda: base.view(cluster).clusters())
            if cluster
            else None,
        )

    def timeline(self, plan: Plan) -> Timeline:
        dataset, roles = self.observed(plan), plan.roles
        key = dataset.views, roles.order, roles.series, roles.origin, roles.horizon, roles.target_column
        return self._steps.get("timeline", key, lambda: timeline_of(dataset))

    def dataset(self, plan: Plan) -> Dataset:
        announce("Lining up rows")
        dataset = self.observed(plan)
        dataset = with_ranges(dataset if plan.no_series else with_timeline(dataset, self.timeline(plan)))
        merged = [finding for name in dataset.levels for finding in dataset.label_findings(name)]
        return replace(dataset, facts=(*dataset.facts, *merged))

    def _shape(self, table: Table, step: Shape | None) -> Table:
        if step is None:
            return table
        if isinstance(step, PivotQuantiles):
            return pivot_quantiles(
                self.quantile_rows(table, step.column, step.kind_column, step.layout == "draws"), step
            )
        if isinstance(step, PoolDraws):
            return pool_columns(table, step)
        return set_aside(table, step) if isinstance(step, SetAside) else unpivot(table, step)
