"""The time of each row, and whether the rows are series: their origin, their horizon and what tells them apart."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing, row_listing
from regscope.base.progress import announce
from regscope.data import vocabulary
from regscope.data.build.builder import Builder
from regscope.data.build.dataset import Dataset
from regscope.data.build.series import HORIZON
from regscope.data.infer import dependence
from regscope.data.infer.date_parts import guess_joined_date, may_be_a_finer_time
from regscope.data.infer.series import MOST_CLASHES, guess_horizon, guess_lag, guess_origin, guess_series
from regscope.data.plan import CHOSEN, Decision, Plan, chosen
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.keys import data_rows
from regscope.data.tables.table import Table

_SECONDS = {"minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
_QUARTER_HOUR = 900


def infer_time(builder: Builder, plan: Plan, free: list[ColumnView]) -> Plan:
    """`free` holds the columns that have no role yet."""
    dataset = builder.observed(plan)
    own_columns = [view for view in free if not any(view.field in key[1:] for key in dataset.keys)]
    joined = guess_joined_date(own_columns, dataset.catalog)
    plan = replace(plan, spare_date=joined.field.name if joined else "")
    if plan.choices.roles.order is not None:
        return _with_series(builder, plan.decide(order=_named_order(dataset)))
    # For a fit the order decides which rows are held out, so it is the user's to name.
    dated = None if plan.is_fit else dependence.guess_order(free)
    if joined and not plan.is_fit and (dated is None or dependence.is_origin_of(dated, joined)):
        timed = _with_series(
            builder, plan.decide(order=Decision(joined.field.name, "together they make series over time"))
        )
        # A year and a month may merely describe the rows, as they do for sales of houses.
        if _is_plainly_series(builder, timed):
            return timed
    period = None if plan.is_fit or dated else dependence.guess_period(own_columns, list(dataset.models))
    return _with_series(builder, plan.decide(order=_guessed_order(dated or period)))


def _named_order(dataset: Dataset) -> Decision[str]:
    if not dataset.roles.order:
        return chosen("")
    view = dataset.view(dataset.roles.order)
    if view.field.cells.kind != "text" or view.is_calendar_part:
        return chosen(view.field.name)
    text = f"{view.field.name} holds neither dates nor numbers, so rows are ordered by its text."
    return replace(chosen(view.field.name), findings=(Finding("ordered_by_text", text),))


def _guessed_order(view: ColumnView | None) -> Decision[str]:
    if view is None:
        return Decision("")
    name, cells = view.field.name, view.field.cells
    if cells.kind == "date" and cells.doubt and view.order() is None:
        text = f"{name} may have the day or the month first, so rows stay in the file's order."
        return Decision(
            "", by_column={name: "its day and month are in doubt"}, findings=(Finding("dates_ambiguous", text),)
        )
    return Decision(name, "it holds dates" if cells.kind == "date" else "it counts the periods")


def _is_plainly_series(builder: Builder, plan: Plan) -> bool:
    """Whether the rows are forecasts, in series that the user has named or that leave no doubt."""
    if plan.no_series or not builder.timeline(plan).is_forecast:
        return False
    guessed = () if plan.choices.roles.series else plan.roles.series or ()
    return not any(may_be_a_finer_time(builder.observed(plan).view(name)) for name in guessed)


def _with_series(builder: Builder, plan: Plan) -> Plan:
    given, dataset = plan.choices.roles, builder.observed(plan)
    none = {"origin": Decision("", given=given.origin == ""), "horizon": Decision("", given=given.horizon == "")}
    no_series = plan.decide(series=Decision((), given=given.series == ()), **none)
    if not plan.roles.order:
        if dataset.history is not None or given.series or given.origin:
            wanted = "History" if dataset.history is not None else "A series" if given.series else "An origin"
            raise InputError(f"{wanted} needs the time of each row, and no column was taken for that.", "Use --order.")
        return no_series
    announce("Following the series")
    plan, rows = _SeriesRules(dataset).infer(), "several rows"
    if plan.roles.series is not None:
        if len(disputed := builder.timeline(plan).disputed) <= 2 * MOST_CLASHES * len(dataset.rows):
            return replace(plan, no_series="")
        rows = row_listing(dataset.rows[disputed[:5]].tolist(), len(disputed))
    same = listing([*(plan.roles.series or ()), plan.roles.order or ""])
    why = f"{rows} share a {same} but differ in {dataset.actual_name}, so they are no series"
    if dataset.history is not None or plan.roles.series:
        raise InputError(f"{why[0].upper()}{why[1:]}.", "Name every column that tells series apart with --series.")
    return replace(no_series, no_series=why)


class _SeriesRules:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._roles = dataset, dataset.roles
        self._time = dataset.view(dataset.roles.order or "")
        taken = dataset.taken_columns | {field.name for key in dataset.keys for field in key[1:]}
        self._free = {name: view for name, view in dataset.guessable_columns.items() if name not in taken}

    def infer(self) -> Plan:
        """With the series as None where no columns tell them apart."""
        origin = self._origin()
        horizon = self._horizon(origin.value)
        series = self._series(origin.value, horizon.value)
        if not (horizon.given or origin.value or horizon.value) and series.value is not None:
            lag = guess_lag(self._free, self._time, series.value, self._dataset.actual)
            horizon = Decision(lag, "it tells apart the forecasts of one actual")
        plan = self._dataset.plan.decide(origin=origin, horizon=horizon, series=series)
        return replace(
            plan, horizon_seconds=0 if origin.value or not horizon.value else self._seconds_in(horizon.value)
        )

    def _origin(self) -> Decision[str]:
        if self._roles.origin is None:
            return Decision(guess_origin(self._free, self._time), "it is so named, and lies before the time")
        return chosen(self._roles.origin and self._dataset.column(self._roles.origin).name)

    def _horizon(self, origin: str) -> Decision[str]:
        given = self._roles.horizon
        if given is None:
            return Decision(guess_horizon({**self._free, self._time.field.name: self._time}), "named as a horizon")
        is_worked_out = given == HORIZON and origin and HORIZON not in self._dataset.views
        return chosen("" if is_worked_out or not given else self._dataset.column(given).name)

    def _series(self, origin: str, horizon: str) -> Decision[tuple[str, ...] | None]:
        dataset, roles = self._dataset, self._roles
        if roles.series is not None:
            return Decision(tuple(dataset.column(name).name for name in roles.series), CHOSEN, given=True)
        assert dataset.order is not None
        when = [
            _comparable(dataset.view(name)) for name in (roles.order, origin or horizon, roles.target_column) if name
        ]
        labels = {name: view for name, view in self._free.items() if name not in (origin, horizon)}
        several = list(self._several_in_the_past(labels))
        series = guess_series(
            labels, when, dataset.actual, dataset.order, [*several, *self._items_of_one_period(labels)]
        )
        if series is not None:
            # The scored rows may be of one store, and the history of all.
            series += tuple(name for name in several if not labels[name].clusters().any())
        if series == () and roles.cluster in labels:
            series = (roles.cluster,)  # customers whose times never coincide are still series of their own
        return Decision(series, "it tells apart the rows of one time")

    def _items_of_one_period(self, labels: Mapping[str, ColumnView]) -> list[str]:
        """In one month's forecasts each item has a single row, and is a series all the same."""
        if not any(map(vocabulary.names_a_forecast, self._dataset.models)) or self._time.clusters().any():
            return []
        return [
            name
            for name, view in labels.items()
            if not view.field.counts_rows and (view.field.cells.kind == "text" or view.field.is_id)
        ]

    def _several_in_the_past(self, labels: Mapping[str, ColumnView]) -> Iterator[str]:
        """The columns that the history, or else the file of actuals, has too, with several labels that each recur."""
        catalog = self._dataset.catalog
        earlier: Table | None = self._dataset.history or (catalog.tables[1] if catalog.truth else None)
        if earlier is None:
            return
        theirs, rows = Catalog([earlier], False), data_rows(earlier)
        for name, ours in labels.items():
            for field in theirs.matching(ours.field.own_name, [0]):
                view = ColumnView(field, rows)
                is_label = field.cells.kind == "text" or field.is_id or vocabulary.names_a_unit(field.own_name)
                if (
                    is_label
                    and not dependence.plainly_distinct(view)
                    and 0 < view.clusters().max(initial=0) < earlier.count / 2
                ):
                    yield name

    def _seconds_in(self, horizon: str) -> int:
        """Where the horizon is a span of time and no count of steps: 14 in `horizon_days` is two weekly steps."""
        view, times = self._dataset.view(horizon), self._time.field.cells
        if view.field.cells.kind != "number" or times.kind != "date" or times.doubt:
            return 0
        spans, named = view.numbers(), vocabulary.words(view.field.heading)
        # A column of durations is read as seconds.
        is_duration = bool((spans >= _QUARTER_HOUR).any()) and not (np.nan_to_num(spans) % _QUARTER_HOUR).any()
        return next((seconds for name, seconds in _SECONDS.items() if named & {name, f"{name}s"}), int(is_duration))


def _comparable(view: ColumnView) -> Floats | Ints:
    return view.clusters() if view.field.cells.kind == "text" else view.take(view.field.numbers(ask=False))
