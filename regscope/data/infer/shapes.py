"""Which layout each table has. The first rule that recognises one decides, and most tables have none."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import numpy as np

from regscope.base.errors import InputError
from regscope.data import vocabulary
from regscope.data.build.builder import Builder
from regscope.data.infer import tool_layouts, unpivoting
from regscope.data.infer.headings import Steps, periods_across, steps_across
from regscope.data.infer.kinds import is_actual, is_forecast, kind_column
from regscope.data.infer.paired_headings import periods_with_kinds
from regscope.data.infer.quantile_layout import draw_pivot, level_column, probability_outcomes, quantile_pivot
from regscope.data.infer.unpivoting import ACTUAL, FORECAST, beside, has_a_role, has_only_labels
from regscope.data.names import fold
from regscope.data.plan import CHOSEN, Choices, Decision
from regscope.data.source import LAYOUTS, Purpose, Roles
from regscope.data.steps import Across, Shape, Unpivot
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.table import Table

Shaped = tuple[Shape | None, str]  # with the reason


class ShapeRules:
    """For one file. `joined` holds a file of each source whose rows are matched, with this one at any `place`."""

    def __init__(
        self,
        builder: Builder,
        table: Table,
        purpose: Purpose,
        joined: Sequence[Table],
        place: int | None,
        choices: Choices,
    ) -> None:
        self._builder, self._whole, self._purpose, self._roles = builder, table, purpose, choices.roles
        self._joined, self._place, self._has_truth = joined, place, choices.inputs.truth is not None
        self._others = [] if place is None else [other for at, other in enumerate(joined) if at != place]
        ignored = {fold(name) for name in choices.roles.ignored}
        kept = {name: heading for name, heading in table.headings.items() if fold(name) not in ignored}
        self._table = replace(table, cells={name: table.cells[name] for name in kept}, headings=kept)
        self._layout = None if table.source.reading.layout == "earlier" else table.source.reading.layout
        self._insisted = bool(table.source.reading.reshape or self._layout)
        self._named = numbered_columns(choices.roles)
        column = table.source.reading.layout_column
        self._column = column and Catalog([table], False).find(column).own_name

    def infer(self) -> Decision[Shape | None]:
        reading = self._whole.source.reading
        rules: dict[str, Callable[[], Shaped]] = {
            "quantiles": self._quantile_rows,
            "periods": self._periods_across,
            "horizons": self._horizons_across,
            "kinds": self._kinds_in_rows,
            "paired": self._paired_headings,
        }
        if reading.layout != "earlier":
            rules = {"draws": self._draws, **rules, "series": self._series_across, "events": self._events}
        if reading.layout == "none" or reading.reshape is False:
            return Decision(None, CHOSEN, given=True)
        for layout in [self._layout] if self._layout else rules:
            step, reason = rules[layout]()
            if step is not None:
                return Decision(step, reason, given=bool(self._layout))
        if self._layout and self._layout != "events":
            raise InputError(
                f'{self._table.source.name} cannot be read as "{LAYOUTS[self._layout]}": {reason}.',
                "Name the column of kinds or levels with --layout-column, or leave out --layout.",
            )
        return Decision(None, "its rows need no reshaping")

    def _quantile_rows(self) -> Shaped:
        table = self._table
        if not (column := self._column or level_column(table)) or self._purpose == "history":
            return None, "no column holds quantile levels"
        if outcomes := probability_outcomes(table):
            return outcomes, "those rows hold the outcomes of probability forecasts"
        rows_of = partial(self._builder.quantile_rows, self._whole, column)
        is_named = bool(self._column) and self._whole.source.reading.layout == "quantiles"
        if step := quantile_pivot(table, column, rows_of, self._others, is_named):
            return step, f"{column} holds quantile levels"
        return None, f"{column} holds no levels of a column that is named as a prediction"

    def _draws(self) -> Shaped:
        is_given, table = self._layout == "draws", self._table
        column, fewest = (self._column, 2) if is_given and self._column else tool_layouts.draw_column(table)
        if step := tool_layouts.draws_across(table, self._named, is_given):
            return step, "they are numbered as draws, and vary alike"
        if column and fold(column) not in self._named and self._purpose in ("rows", "predictions"):
            stated = self._builder.quantile_rows(self._whole, column, "", True)
            if pivot := draw_pivot(stated, column, self._others, 2 if is_given else fewest):
                return pivot, f"each observation stands again for each {column}"
        return None, "no columns are numbered as draws, and no column numbers the rows of each forecast"

    def _series_across(self) -> Shaped:
        others = [other for other in self._joined if other is not self._whole and not _has_both_roles(other)]
        step = (
            tool_layouts.series_across(self._table, others, ACTUAL) if self._purpose in ("actuals", "history") else None
        )
        return step, f"its headings are {'the' if step else 'no'} labels of another file's rows"

    def _events(self) -> Shaped:
        step = tool_layouts.other_events(self._table)
        return step, step.reason if step else ""

    def _periods_across(self) -> Shaped:
        across = periods_across(self._table)
        if across is None and self._whole.source.reading.layout == "periods":
            across = self._every_amount()
        if across is None:
            return None, "its headings are no periods"
        return self._unpivot("periods", across, partial(_period_column, across), "its headings are periods")

    def _horizons_across(self) -> Shaped:
        is_known = self._whole.source.reading.layout != "earlier"
        if is_known and (step := tool_layouts.horizon_predictions(self._table, self._named)):
            return step, "each predicts the same actual from further back"
        if (steps := steps_across(self._table)) is None:
            return None, "its headings do not count steps, as F1, F2 and F3 do"
        labels = [str(step + 1) for step in range(len(steps.columns))]
        across = Across(steps.columns, labels, "number", "period" if self._purpose == "history" else "horizon")
        if has_only_labels(self._table, across):
            across = self._counted_like_the_others(steps, across)
        return self._unpivot("horizons", across, self._horizon_column, "its headings count steps")

    def _kinds_in_rows(self) -> Shaped:
        amount = unpivoting.amount_column(self._table)
        if not amount or not (kinds := self._kinds(list(self._table.cells), alone=True)):
            return None, "it needs one column of amounts, and one that names actuals and forecasts"
        step = unpivoting.kinds_in_rows(self._table, kinds, amount)
        return step, f"{kinds} names actuals and forecasts" if step else "no rows have the same labels"

    def _paired_headings(self) -> Shaped:
        across = None if self._others or self._purpose == "history" else periods_with_kinds(self._table)
        step = unpivoting.under_two_levels(self._table, across) if across else None
        return step, f"its headings {'pair' if step else 'do not pair'} periods with an actual and a forecast"

    def _kinds(self, candidates: Sequence[str], alone: bool) -> str:
        return kind_column(self._table, candidates, alone, self._insisted) if self._column is None else self._column

    def _every_amount(self) -> Across | None:
        """Where the user says that the columns are periods, whatever they are called."""
        columns = [name for name in self._table.cells if not unpivoting.is_label(self._table, name)]
        return (
            Across(columns, [f"{turn:02} {name}" for turn, name in enumerate(columns, 1)], "text") if columns else None
        )

    def _unpivot(self, layout: str, across: Across, column_in: Callable[[Table], str], reason: str) -> Shaped:
        """With no column of kinds, the columns are features unless the other files have periods to match them with."""
        table, is_history = self._table, self._purpose == "history"
        kinds = self._kinds(beside(table, across), alone=not self._others and not is_history)
        long = [other for other in self._others if not _is_wide(other, layout)]
        columns = [column_in(other) for other in long]
        is_matched = (is_history or bool(self._others)) and all(columns)
        if not kinds and not (is_matched and (self._insisted or has_only_labels(table, across))):
            self._refuse_unmatched(across, [other for other, column in zip(long, columns, strict=True) if not column])
            return None, "no column names its actuals and forecasts, and no other file has the same periods"
        if columns and columns[0] and columns[0] not in table.cells:
            across = replace(across, name=columns[0])
        step = unpivoting.columns_across(table, layout, across, kinds, "" if kinds else self._amount_name())
        return step and self._with_key_of_the_main_file(step, bool(long)), reason

    def _refuse_unmatched(self, across: Across, others: Sequence[Table]) -> None:
        """Or every row of the other file would be scored against one of these columns."""
        repeating = [other for other in others if other.count > self._table.count and not _has_both_roles(other)]
        if repeating and self._purpose == "actuals" and not self._roles.actual and has_only_labels(self._table, across):
            raise InputError(
                f"{self._table.source.name} has {across.columns[0]} to {across.columns[-1]} across its columns, and no "
                f"column of {repeating[0].source.name} says which of them a row is for.",
                "Name that column with --horizon, or one column of actuals with --actual.",
            )

    def _horizon_column(self, table: Table) -> str:
        numeric = [name for name, cells in table.cells.items() if cells.kind == "number" and not _has_both_roles(table)]
        given = [name for name in numeric if fold(name) == fold(self._roles.horizon or "")]
        named = [name for name in numeric if vocabulary.names_a_horizon(name) or fold(name) in ("step", "d")]
        return next(iter(given or named), "")

    def _counted_like_the_others(self, steps: Steps, across: Across) -> Across:
        """Columns match another file's by their numbers where those agree, and otherwise in their order."""
        main = self._joined[0] if self._place else next(iter(self._others), None)
        if main is None:
            return across
        if (theirs := steps_across(main)) is not None:
            first = steps.first - theirs.first + 1 if self._place else 1
            by_number, count = steps.prefix == theirs.prefix or not self._place, len(theirs.columns)
        elif column := self._horizon_column(main):
            horizons = main.cells[column].values()
            least, most = float(np.nanmin(horizons)), float(np.nanmax(horizons))
            count, first = int(most - least + 1), steps.first
            # d_1 may be the first day of a history, but F1 is the first forecast.
            counts_ahead = steps.prefix not in ("d", "v", "t") or fold(column) == steps.prefix
            by_number = counts_ahead and steps.first <= least and most < steps.first + len(steps.columns)
            across = replace(across, labels=[str(int(least) + step) for step in range(len(steps.columns))])
        else:
            return across
        if by_number:
            return replace(across, labels=[str(first + step) for step in range(len(steps.columns))])
        if len(steps.columns) > count:
            raise InputError(
                f"{self._table.source.name} has {len(steps.columns):,} periods across its columns and "
                f"{main.source.name} has {count:,}, so it is unclear which go together.",
                "Keep only the columns of the periods that were forecast.",
            )
        return across

    def _amount_name(self) -> str:
        if self._purpose == "history" or self._has_truth:
            return FORECAST if self._purpose in ("rows", "predictions") else ACTUAL
        if any(_has_kinds(other) for other in self._others):
            return FORECAST
        titles = [
            str(table.reading.sheet) if table.sheets[1:] else PurePath(table.source.name).stem for table in self._joined
        ]
        actuals = [title for title in titles if is_actual(title) or vocabulary.actual_rank(title)]
        if actuals and titles[0] not in actuals and vocabulary.actual_rank(actuals[0]) > 2:
            raise InputError(f"{actuals[0]} seems to hold the actuals.", "Give it with --truth instead of --join.")
        # Where no name tells which file holds the actuals, none is called so, and the user is asked.
        actuals = actuals or [title for title in titles if not is_forecast(title)]
        return ACTUAL if self._place == 0 and actuals == titles[:1] else FORECAST

    def _with_key_of_the_main_file(self, step: Unpivot, any_is_long: bool) -> Unpivot:
        """M4 calls the series `id` in its forecasts and `V1` in its actuals."""
        if not self._place or any_is_long or step.column or len(step.labels) != 1:
            return step
        main = self._joined[0]
        theirs = next(iter(main.cells))
        is_named_apart = theirs not in self._table.cells and step.labels[0] not in main.cells
        return replace(step, first_label_as=theirs) if is_named_apart and not _has_kinds(main) else step


def numbered_columns(roles: Roles) -> frozenset[str]:
    """Those that the user has given a role which pooling or unpivoting would take from them, folded."""
    numbered = (name for name in (*(roles.predicted or ()), *(roles.features or ())) if name.rstrip("]")[-1:].isdigit())
    return frozenset(
        map(fold, (*numbered, roles.model_column or "", *(roles.model_settings or ()), *(roles.keys or ())))
    )


def _across(table: Table, layout: str) -> Across | None:
    if layout == "periods":
        return periods_across(table)
    steps = steps_across(table)
    return Across(steps.columns, steps.columns, "number") if steps else None


def _is_wide(table: Table, layout: str) -> bool:
    across = _across(table, layout)
    return across is not None and (bool(table.source.reading.reshape) or has_only_labels(table, across))


def _has_kinds(table: Table) -> bool:
    across = _across(table, "periods") or _across(table, "horizons")
    return across is not None and bool(kind_column(table, beside(table, across), alone=False, insisted=False))


def _has_both_roles(table: Table) -> bool:
    """A table with its actuals and its predictions needs no other to be reshaped."""
    return len({vocabulary.says_predicted(name) for name in table.cells if has_a_role(table, name)}) > 1


def _period_column(across: Across, table: Table) -> str:
    """The column of a long table that these periods may match, or "period" where it has several."""
    if across.kind == "date":
        names = [name for name, cells in table.cells.items() if cells.kind == "date"]
        names = [name for name in names if not vocabulary.names_an_origin(name)] or names
    else:
        names = [
            name
            for name in table.cells
            if across.kind == "number" and vocabulary.words(name) & vocabulary.DATE_PARTS["year"]
        ]
    return "" if not names or _has_both_roles(table) else names[0] if len(names) == 1 else "period"
