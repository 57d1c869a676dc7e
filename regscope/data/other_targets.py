"""The rows of the targets that stand beside the reviewed one, of which there may be thousands."""

from contextlib import suppress
from dataclasses import replace

from regscope.base.cache import Cache
from regscope.base.errors import InputError
from regscope.data.assemble import whole_dataset
from regscope.data.build.builder import Builder
from regscope.data.build.dataset import Dataset
from regscope.data.plan import Plan, chosen
from regscope.data.range_columns import RangeColumns
from regscope.data.selection.scope import narrow
from regscope.data.tables.table import Files, Table


class SideTargets:
    """Each is built by the review's plan from tables without the other targets, so its cost does not grow with them."""

    def __init__(self, reviewed: Dataset, needs_ranges: bool) -> None:
        assert reviewed.extent is not None
        self._reviewed, self._scope, self._needs_ranges = reviewed, reviewed.extent.scope, needs_ranges
        self._cache = Cache()
        of_targets = {name for actual in reviewed.side_targets for name in self._columns(actual)}
        tables = [table for files in reviewed.files for table in files.tables]
        self._shared = {table: [name for name in table.cells if name not in of_targets] for table in tables}

    def dataset(self, actual: str) -> Dataset:
        reviewed, predicted = self._reviewed, self._reviewed.side_targets[actual]
        if not self._needs_ranges:  # only inference, with every column in view, can tell whose the bounds are
            with suppress(InputError):  # as where a filter or a formula reads another target
                return self._narrowed(Builder(self._files(actual)).dataset(self._plan(actual)))
        roles = replace(reviewed.roles, actual=actual, predicted=predicted, guessed=())
        return self._narrowed(whole_dataset(reviewed.files, replace(reviewed.plan.choices, roles=roles), self._cache))

    def _narrowed(self, whole: Dataset) -> Dataset:
        return narrow(whole, self._scope, whole.plan.is_fit)

    def _columns(self, actual: str) -> list[str]:
        names = (actual, *self._reviewed.side_targets[actual])
        return [field.own_name for field in map(self._reviewed.catalog.find_or_none, names) if field]

    def _plan(self, actual: str) -> Plan:
        plan = replace(self._reviewed.plan, side_targets={}, ranges=chosen(RangeColumns()))
        return plan.decide(actual=chosen(actual), predicted=chosen(self._reviewed.side_targets[actual]))

    def _files(self, actual: str) -> list[Files]:
        def thinned(table: Table) -> Table:
            names = (*self._shared[table], *self._columns(actual))
            return replace(table, cells={name: table.cells[name] for name in names if name in table.cells})

        return [replace(files, tables=tuple(map(thinned, files.tables))) for files in self._reviewed.files]
