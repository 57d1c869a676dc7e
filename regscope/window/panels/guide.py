"""What each metric says about this file, and when to prefer it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout

from regscope.metrics.metric import Metric
from regscope.metrics.registry import METRICS, find_metric
from regscope.plots.literal import OneLine, label
from regscope.study.result import Result
from regscope.study.tables import SIGN_NOTE, score_cell
from regscope.window.controls import NumberBox
from regscope.window.panels.page import Page
from regscope.window.session import Session
from regscope.window.widgets import STRETCH, check_box, column, frame, row

CHOOSING = (
    "Rank by RMSE when one large miss costs more than several small ones, by MAE when cost grows in step with the "
    "miss, by MedAE when you care for the typical row, and by RMSLE or WAPE when a miss matters in proportion to the "
    "actual. Read R² to see whether the model beats doing nothing, and the mean error to see which way it leans. "
    f"Throughout, {SIGN_NOTE}"
)
TIERS = {"default": "Always shown", "extra": "More metrics", "request": "Computed on request"}
# Each metric's parameter: its field, its label, its range and its step.
QUANTILE = ("quantile", "Quantile", 0.001, 0.999, 0.05)
POWER = ("tweedie_power", "Power", 0, 10, 0.1)
PARAMETERS: dict[str, tuple[str, str, float, float, float]] = {
    "pinball": QUANTILE,
    "d2_pinball": QUANTILE,
    "tweedie": POWER,
    "d2_tweedie": POWER,
    "huber": ("huber_delta", "δ", 1e-9, 1e15, 0.5),
    "mase": ("season", "Season, in rows", 1, 1_000_000, 1),
    "within_tolerance": ("tolerance", "Tolerance", 0, 1e15, 0.05),
}


def show_metric(session: Session, key: str, shown: bool) -> None:
    others = tuple(name for name in session.spec.also if find_metric(name).key != key)
    session.edit(also=(*others, key) if shown else others)


class MetricCard(QFrame):
    def __init__(self, session: Session, metric: Metric) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._metric = session, metric
        title = OneLine("title")
        title.setText(metric.title if metric.label.split()[0] in metric.title else f"{metric.label}: {metric.title}")
        self.value, self.sentence = label(role="answer"), label(wrap=True)
        self.shown = check_box("Show in tables", partial(show_metric, session, metric.key))
        self.as_share = check_box(
            "as a share of the actual", lambda on: session.edit(parameters={"tolerance_is_share": on})
        )
        best = {"low": "Lower is better.", "high": "Higher is better.", "zero": "Zero is best."}[metric.direction]
        layout = column(
            row((title, 1), self.value),
            self.sentence,
            label(metric.advice, "muted", wrap=True),
            label(f"{metric.formula}. {best}", "small", wrap=True),
            STRETCH,
            spacing=4,
            margin=12,
        )
        self.parameter: NumberBox | None = None
        if metric.tier != "default":
            layout.addLayout(self._controls())
        self.setLayout(layout)

    def show_result(self, result: Result, model: str) -> None:
        metric, score = self._metric, result.scores[model].get(self._metric.key)
        self.value.setText(score_cell(metric, result.scores[model]).text if score else "")
        if score is None:
            self.sentence.setText("")
        elif score.value is None:
            self.sentence.setText(f"Undefined here: {score.reason}.")
        else:
            self.sentence.setText(metric.explain(result.cohort.scored[model], score.value))
        self.sentence.setVisible(score is not None)

    def show_settings(self, result: Result) -> None:
        parameters = self._session.spec.parameters
        self.shown.setChecked(self._metric in result.shown)
        self.as_share.setChecked(parameters.tolerance_is_share)
        if self.parameter is not None:
            self.parameter.show_value(getattr(parameters, PARAMETERS[self._metric.key][0]))

    def _controls(self) -> QLayout:
        controls = row(self.shown, STRETCH)
        if self._metric.key in PARAMETERS:
            field, name, low, high, step = PARAMETERS[self._metric.key]
            session = self._session
            self.parameter = NumberBox(
                name, lambda value: session.edit(field, parameters={field: type(step)(value)}), low, high, step
            )
            controls.addWidget(label(name, "muted"))
            controls.addWidget(self.parameter)
            if field == "tolerance":
                controls.addWidget(self.as_share)
        return controls


class GuidePage(Page):
    needs = ()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.heading = label(role="answer", wrap=True)
        self.cards = {key: MetricCard(session, metric) for key, metric in METRICS.items()}
        layout = column(frame(column(self.heading, label(CHOOSING, wrap=True), spacing=4, margin=12), "card"))
        for tier, title in TIERS.items():
            grid = QGridLayout()
            for place, key in enumerate(key for key, metric in METRICS.items() if metric.tier == tier):
                grid.addWidget(self.cards[key], *divmod(place, 2))
                grid.setColumnStretch(place % 2, 1)
            layout.addWidget(label(title, "title"), 0, Qt.AlignmentFlag.AlignLeft)
            layout.addLayout(grid)
        self.lay_out(layout)

    def show_settings(self) -> None:
        assert self.session.result is not None
        for card in self.cards.values():
            card.show_settings(self.session.result)

    def draw(self, result: Result) -> None:
        self.heading.setText(f"What each metric says about {self.session.focus}")
        for card in self.cards.values():
            card.show_result(result, self.session.focus)
