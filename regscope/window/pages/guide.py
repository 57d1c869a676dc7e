"""What each metric says about this file, and when to prefer it."""

from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QWidget

from regscope.chapters.cells import SIGN_NOTE, score_cell
from regscope.chapters.glossary import meaning
from regscope.metrics.metric import Metric
from regscope.metrics.parameters import Parameters
from regscope.metrics.registry import FOR_FORECASTS, METRICS, find_metric
from regscope.qt.literal import OneLine, label
from regscope.study.result import Result
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.layouts import STRETCH, check_box, column, frame, row
from regscope.window.widgets.option_controls import OptionBox, OptionSwitch

CHOOSING = (
    "Rank by RMSE when one large miss costs more than several small ones, by MAE when cost grows in step with the "
    "miss, by MedAE when you care for the typical row, and by RMSLE or WAPE when a miss matters in proportion to the "
    "actual. Read R² to see whether the model beats doing nothing, and the mean error to see which way it leans. "
    f"Throughout, {SIGN_NOTE}"
)
TIERS = {"default": "Shown at first", "extra": "More metrics", "request": "Computed on request", "range": "Of ranges"}


def show_metric(session: Session, key: str, shown: bool) -> None:
    assert session.result is not None
    spec = session.spec
    also, hidden = (tuple(n for n in names if find_metric(n).key != key) for names in (spec.also, spec.hidden_metrics))
    is_there_anyway = METRICS[key].tier == "default" or (key in FOR_FORECASTS and session.result.dataset.forecast)
    if is_there_anyway:
        session.edit(also=also, hidden_metrics=hidden if shown else (*hidden, key))
    else:
        session.edit(also=(*also, key) if shown else also, hidden_metrics=hidden)


class MetricCard(QFrame):
    def __init__(self, session: Session, metric: Metric) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._metric = session, metric
        title = OneLine("title")
        title.setText(metric.title if metric.label.split()[0] in metric.title else f"{metric.label}: {metric.title}")
        self.value, self.sentence = label(role="answer"), label(wrap=True)
        self.shown = check_box("Show in tables", partial(show_metric, session, metric.key))
        centre = f"{metric.centre:g} is best." if metric.centre else "Zero is best."
        best = {"low": "Lower is better.", "high": "Higher is better.", "zero": centre}[metric.direction]
        layout = column(
            row((title, 1), self.value),
            self.sentence,
            label(metric.advice, "muted", wrap=True),
            label(f"{metric.formula}. {best}", "small", wrap=True),
            STRETCH,
            spacing=4,
            margin=12,
        )
        if metric.tier != "default":
            layout.addLayout(self._controls())
        self.setLayout(layout)

    def show_result(self, result: Result, model: str) -> None:
        metric, score = self._metric, result.scores[model].get(self._metric.key)
        self.value.setText(score_cell(metric, result.scores[model]).text if score else "")
        self.sentence.setText(meaning(result, model, metric) if score else "")
        self.sentence.setVisible(score is not None)

    def show_settings(self, result: Result) -> None:
        self.shown.setChecked(self._metric in result.shown)

    def _controls(self) -> QLayout:
        controls = row(self.shown, STRETCH)
        for name in self._metric.parameters:
            default = getattr(Parameters(), name)
            if isinstance(default, bool):
                controls.addWidget(OptionSwitch(self._session, name))
            else:
                box = OptionBox(self._session, name, 1 if isinstance(default, int) else 0.05)
                controls.addWidget(label(box.accessibleName(), "muted"))
                controls.addWidget(box)
        return controls


class GuidePage(Page):
    waits = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.heading = label(role="answer", wrap=True)
        self.cards = {key: MetricCard(session, metric) for key, metric in METRICS.items()}
        layout = column(frame(column(self.heading, label(CHOOSING, wrap=True), spacing=4, margin=12), "card"))
        self._tiers: dict[str, QWidget] = {}
        for tier, title in TIERS.items():
            grid = QGridLayout()
            for place, key in enumerate(key for key, metric in METRICS.items() if metric.tier == tier):
                grid.addWidget(self.cards[key], *divmod(place, 2))
                grid.setColumnStretch(place % 2, 1)
            self._tiers[tier] = frame(column(label(title, "title"), grid))
            layout.addWidget(self._tiers[tier])
        self.lay_out(layout)

    def show_settings(self) -> None:
        assert self.session.result is not None
        self._tiers["range"].setVisible(any(m.tier == "range" for m in self.session.result.offered.values()))
        for card in self.cards.values():
            card.show_settings(self.session.result)

    def draw(self, result: Result) -> None:
        self.heading.setText(f"What each metric says about {self.session.focus}")
        for card in self.cards.values():
            card.show_result(result, self.session.focus)
