"""The Data panel: the file, the actual and the models. Every change recomputes at once."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from regscope.base.errors import InputError
from regscope.base.formatting import counted, listing
from regscope.chapters.provenance import coverage_gaps
from regscope.data.build.dataset import Dataset
from regscope.data.plan import COLUMN_ROLES
from regscope.project.assigning import holders, with_models
from regscope.qt.literal import OneLine, explain, label
from regscope.study.result import Result
from regscope.window.sidebar.fit import FitSection
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, TickList, named
from regscope.window.widgets.layouts import STRETCH, button, column, frame, scrolling

# A guess of these changes the intervals or the rows, and so must be seen.
ROLES_ON_SHOW = ("order", "series", "origin", "horizon", "cluster", "split")


def choose_models(session: Session, names: Sequence[str]) -> None:
    assert session.result is not None
    try:
        spec = with_models(session.settled_spec, session.roles, session.result.dataset.model_choices, names)
    except InputError as error:
        session.failed.emit(error, None)
        session.changed.emit()
    else:
        session.edit(roles=spec.roles)


class DataPanel(QFrame):
    def __init__(self, session: Session, show_ledger: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setMinimumWidth(190)
        self._session = session
        self.name = OneLine("title")
        self.joined = label(role="small", wrap=True)
        self.count = button("", show_ledger, "link")
        self.count.setToolTip("What became of every row")
        self.actual = Picker("Actual", self._choose_actual)
        self.target = Picker(
            "Target", lambda name: session.edit(scope={"target": name}), tip="One is reviewed at a time"
        )
        self._targets = frame(column(label("Target", "title"), self.target, spacing=4))
        self.models = TickList("Predictions", 8)
        self.models.ticked.connect(partial(choose_models, session))
        self._models_title = label("Predictions", "title")
        self.coverage = label(role="small", wrap=True)
        self.weight = Picker("Weight", lambda name: session.edit(roles={"weight": name}), 6, "How much each row counts")
        self._weighting = frame(column(label("Weight", "title"), self.weight, spacing=4))
        self.other_roles = label(role="small", wrap=True)
        self.fit = FitSection(session)
        content = column(
            column(self.name, self.joined, self.count, spacing=1),
            self._targets,
            column(label("Actual", "title"), self.actual, spacing=4),
            column(self._models_title, self.models, self.coverage, spacing=4),
            self._weighting,
            self.fit,
            self.other_roles,
            STRETCH,
            spacing=10,
            margin=12,
        )
        area = scrolling(frame(content))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(area))
        self._is_new = True
        session.opened.connect(self._start_over)
        session.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.models.fit()

    @Slot()
    def _start_over(self) -> None:
        self._is_new = True

    @Slot()
    def _refresh(self) -> None:
        session, result = self._session, self._session.result
        if result is None:
            return
        dataset, roles = result.dataset, session.roles
        self._show_source(result)
        self.actual.fill(named(dataset.actual_choices), roles.actual)
        assert dataset.extent is not None
        self.target.fill(named(dataset.extent.targets), dataset.extent.scope.target)
        self._targets.setVisible(bool(dataset.extent.targets))
        self._show_models(dataset)
        numbers = [name for name in dataset.spare_columns if dataset.column(name).kind == "number"]
        self.weight.fill([("None", ""), *named(filter(None, dict.fromkeys((*numbers, roles.weight))))], roles.weight)
        weights = [name for name in numbers if name not in dataset.features and not dataset.view(name).field.is_id]
        self._weighting.setVisible(bool(roles.weight or weights or len(dataset.features) > 1))
        held = {COLUMN_ROLES[role].capitalize(): holders(roles, role) for role in ROLES_ON_SHOW}
        self.other_roles.setText("\n".join(f"{role}: {', '.join(names)}" for role, names in held.items() if names))
        self.fit.show_result(result)
        if self._is_new:
            self._is_new = False
            self.fit.set_open(bool(result.cohort.lines))

    def _show_models(self, dataset: Dataset) -> None:
        roles = self._session.roles
        ticked = list(dataset.whole.models if roles == dataset.roles else roles.predicted or ())
        if roles != dataset.roles and roles.model_column:  # a change is still being computed
            ticked += [
                name for name in dataset.model_choices if name not in (*roles.hidden_models, *dict(roles.derived))
            ]
        # A median is a point forecast too, so it stays on offer.
        medians = {name for _, name, level in dataset.pairing.quantile_columns if level == 0.5}
        busy = {*dataset.features, *(dataset.pairing.columns - medians)}
        choices = [name for name in dataset.model_choices if name not in busy or name in ticked]
        self.models.fill(choices, ticked)
        for widget in (self.models, self._models_title):
            widget.setVisible(bool(choices))
        gaps = coverage_gaps(dataset)
        self.coverage.setText(f"Rows with a prediction: {', '.join(gaps[:4])}{', …' if len(gaps) > 4 else ''}")
        self.coverage.setVisible(bool(gaps))

    def _show_source(self, result: Result) -> None:
        inputs, dataset = result.spec.inputs, result.dataset
        self.name.setText(inputs.main.name)
        explain(self.name, str(inputs.main.path or inputs.main.name))
        plan, joined = dataset.plan, listing(source.name for source in (inputs.truth, *inputs.others) if source)
        append, sheet = plan.sources[0].append, dataset.catalog.tables[0].reading.sheet
        told = (
            sheet and f"Sheet: {sheet}",
            append and counted(append.value.count, "file"),
            joined and f"Joined with {joined} {'on ' + listing(plan.roles.keys) if plan.roles.keys else 'by position'}",
            inputs.lookups and f"Lookup: {listing(source.name for source in inputs.lookups)}",
            inputs.history and f"History: {inputs.history.name}",
        )
        self.joined.setText(". ".join(part for part in told if isinstance(part, str) and part))
        self.joined.setVisible(bool(self.joined.text()))
        read = result.dataset.read
        used = read - sum(entry.count for entry in result.ledger if entry.kind in ("unusable", "excluded"))
        self.count.setText(
            counted(read, "row") if used == read else f"{used:,} of {read:,} rows\n{read - used:,} left out"
        )

    def _choose_actual(self, name: str) -> None:
        assert self._session.result is not None
        if own := self._session.result.dataset.side_targets.get(name):
            self._session.edit(roles={"actual": name, "predicted": own})
            return
        roles = self._session.roles
        predicted, features = (
            tuple(n for n in names or () if n != name) for names in (roles.predicted, roles.features)
        )
        # Where nothing is left to predict with, the roles are guessed again around the new actual.
        fitting = not roles.predicted
        chosen = {"predicted": () if fitting else predicted or None, "features": features or None}
        self._session.edit(roles={"actual": name, **chosen})
