"""The Data panel: which columns play which part. Every change recomputes at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from regscope.base.errors import InputError
from regscope.base.formatting import counted, percent
from regscope.qt.literal import OneLine, label, rich
from regscope.study.result import Result
from regscope.window.sidebar.fit import FitSection
from regscope.window.sidebar.ranges import RangesDialog
from regscope.window.state.session import Session
from regscope.window.widgets.controls import NumberBox, Picker, Section, TickList, TickMenu, named
from regscope.window.widgets.layouts import STRETCH, button, column, form, frame, scrolling
from regscope.window.widgets.option_controls import OptionSwitch

OPTIONAL_ROLES = {
    "weight": ("Weight", "How much each row counts"),
    "order": ("Order", "The time or sequence of the rows. A fit holds out the last ones."),
    "origin": ("Origin", "When each forecast was made"),
    "horizon": ("Horizon", "How many steps ahead each forecast is. With an origin, it is worked out."),
    "cluster": ("Cluster", "A subject that has several rows, such as a store. Intervals allow for it."),
    "split": ("Split", "Marks the training and the held-out rows"),
    "target_column": ("Targets", "Names the quantity of each row, where several are stacked"),
}


def choose_models(session: Session, names: Sequence[str]) -> None:
    assert session.result is not None
    if not session.roles.model_column:
        # With no predictions left a line is fitted, so features are guessed unless some are chosen.
        features = session.roles.features if names else session.roles.features or None
        session.edit(roles={"predicted": tuple(names), "features": features})
    elif names:
        session.edit(roles={"hidden_models": tuple(n for n in session.result.dataset.model_choices if n not in names)})
    else:
        session.failed.emit(InputError("Keep at least one model ticked."), None)
        session.changed.emit()


class DataPanel(QFrame):
    def __init__(self, session: Session, review_reading: Callable[[], None], show_ledger: Callable[[], None]) -> None:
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
        self.roles = {
            role: Picker(name, partial(self._assign, role), 6, tip) for role, (name, tip) in OPTIONAL_ROLES.items()
        }
        self.independent = OptionSwitch(
            session,
            "independent",
            "Intervals otherwise allow for neighbouring rows being alike, which only ever widens them",
        )
        self.predictors = NumberBox("Predictors", self._count_predictors, -1, 1_000_000)
        self.predictors.setSpecialValueText("Unknown")
        self.predictors.setToolTip("How many predictors each model uses, for adjusted R²")
        self.series = TickMenu("Series", lambda names: session.edit(roles={"series": tuple(names)}))
        self.series.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        pickers = [(OPTIONAL_ROLES[role][0], picker) for role, picker in self.roles.items()]
        self._form = form(dict([pickers[1], ("Series", self.series), *pickers[2:], ("Predictors", self.predictors)]))
        self.ranges = button("Ranges…", lambda: RangesDialog(self, session).open(), "link")
        self.ranges.setToolTip("Which columns hold each model's bounds, quantiles and standard deviation")
        self.more = Section("More", column(self._form, self.independent, self.ranges, spacing=6))
        self._weighting = frame(column(label("Weight", "title"), self.roles["weight"], spacing=4))
        self.fit = FitSection(session)
        content = column(
            column(self.name, self.joined, self.count, button("Reading options…", review_reading, "link"), spacing=1),
            self._targets,
            column(label("Actual", "title"), self.actual, spacing=4),
            column(self._models_title, self.models, self.coverage, spacing=4),
            self._weighting,
            self.fit,
            self.more,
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
        dataset, roles, spec = result.dataset, session.roles, session.spec
        self._show_source(result)
        self.actual.fill(named(dataset.actual_choices), roles.actual)
        assert dataset.extent is not None
        self.target.fill(named(dataset.extent.targets), dataset.extent.scope.target)
        self._targets.setVisible(bool(dataset.extent.targets))
        long = bool(roles.model_column)
        ticked = [n for n in dataset.model_choices if n not in roles.hidden_models] if long else roles.predicted or ()
        # A median is a point forecast too, so it stays on offer.
        medians = {name for _, name, level in dataset.pairing.quantile_columns if level == 0.5}
        busy = {*dataset.features, *(dataset.pairing.columns - medians)}
        choices = [name for name in dataset.model_choices if name not in busy or name in ticked]
        self.ranges.setVisible(bool(dataset.predictions))
        self.models.fill(choices, dataset.predictions if roles == dataset.roles else ticked)
        for widget in (self.models, self._models_title):
            widget.setVisible(bool(choices))
        gaps = [f"{name} {percent(share)}" for name, share in dataset.coverage.items() if share < 1]
        self.coverage.setText(f"Rows with a prediction: {', '.join(gaps[:4])}{', …' if len(gaps) > 4 else ''}")
        self.coverage.setVisible(bool(gaps))
        for role, picker in self.roles.items():
            names = [found.name for found in dataset.columns if role != "weight" or found.kind == "number"]
            nothing = "From the origin" if role == "horizon" and roles.origin else "None"
            chosen = getattr(roles, role) or ""
            names = names if role in ("weight", "origin", "horizon") else dataset.choosable_columns(chosen)
            picker.fill([(nothing, ""), *named(names)], chosen)
        times = dataset.time_columns
        self.series.fill([name for name in dataset.spare_columns if name not in times], roles.series or ())
        for control in (self.series, self.roles["origin"], self.roles["horizon"]):
            self._form.setRowVisible(control, bool(roles.order))
        numbers = (name for name in dataset.spare_columns if dataset.column(name).kind == "number")
        could_weigh = any(name in dataset.model_choices or long for name in numbers if name not in dataset.features)
        self._weighting.setVisible(bool(roles.weight or could_weigh or len(dataset.features) > 1))
        self.predictors.show_value(dict(spec.predictors).get("", -1))
        self.fit.show_result(result)
        if self._is_new:
            self._is_new = False
            self.fit.set_open(bool(result.cohort.lines))
            # A guess that changes the intervals must be seen.
            self.more.set_open(bool(roles.order or roles.cluster))

    def _show_source(self, result: Result) -> None:
        inputs = result.spec.inputs
        main, *others = replace(inputs, history=None).sources
        self.name.setText(main.name)
        self.name.setToolTip(rich(str(main.path or main.name)))
        sheet, keys = result.dataset.tables[0].reading.sheet, " and ".join(result.dataset.roles.keys or ())
        joined = f"Joined with {', '.join(source.name for source in others)} {f'on {keys}' if keys else 'by position'}"
        history = f"History: {inputs.history.name}" if inputs.history else ""
        self.joined.setText(". ".join(filter(None, (sheet and f"Sheet: {sheet}", joined if others else "", history))))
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

    def _assign(self, role: str, name: str) -> None:
        choice = {"split": {"part": None}, "target_column": {"target": None}}.get(role, {})  # of the column before
        # What was found along one time means nothing along another.
        afresh = dict.fromkeys(("series", "origin", "horizon")) if role == "order" else {}
        self._session.edit(roles={role: name, **afresh}, scope=choice)

    def _count_predictors(self, count: float) -> None:
        self._session.edit("predictors", predictors=(("", int(count)),) if count >= 0 else ())
