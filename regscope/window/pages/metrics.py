"""What each metric means: worked out on these rows, with how far outliers move it."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.chapters.blocks import Grid
from regscope.chapters.cells import score_cell
from regscope.chapters.glossary import meaning, under_outliers
from regscope.chapters.working import worked_formula, worked_rows
from regscope.metrics.families.agreement import ADJUSTED_R2
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.parameters import Parameters
from regscope.metrics.registry import FOR_FORECASTS, METRICS, TOPICS, find_metric
from regscope.metrics.scoring import score
from regscope.project.typed_numbers import editable_table
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.number_editor import NumberEditor
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.controls import NumberBox
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.grid_model import RIGHT
from regscope.window.widgets.layouts import STRETCH, check_box, column, frame, labelled, row
from regscope.window.widgets.option_controls import OptionBox, OptionSwitch

LIST_WIDTH, WIDEST_EDITED_CELL = 260, 110
MOST_ROWS_FOR_EVERY_METRIC = 1_000
HOW_TO_EDIT = "Change one, or add a row. Ctrl+V pastes new cells, or two Python lists."


def show_metric(session: Session, key: str, shown: bool) -> None:
    assert session.result is not None
    spec = session.spec
    also, hidden = (tuple(n for n in names if find_metric(n).key != key) for names in (spec.also, spec.hidden_metrics))
    is_there_anyway = METRICS[key].tier == "default" or (key in FOR_FORECASTS and session.result.dataset.forecast)
    if is_there_anyway:
        session.edit(also=also, hidden_metrics=hidden if shown else (*hidden, key))
    else:
        session.edit(also=(*also, key) if shown else also, hidden_metrics=hidden)


def _with_every_metric(result: Result, model: str) -> Result:
    """On few rows, even those that nobody has asked for cost nothing."""
    if len(result.dataset.whole.rows) > MOST_ROWS_FOR_EVERY_METRIC:
        return result
    scores = score(result.cohort.scored[model], list(result.offered.values()))
    return replace(result, scoring=replace(result.scoring, scores={**result.scores, model: scores}))


class MetricList(QTreeWidget):
    """The metrics by topic, each with its value and how the last change of a number has moved it."""

    def __init__(self) -> None:
        super().__init__(columnCount=3)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setIndentation(0)
        self.setItemsExpandable(False)
        self.setAccessibleName("Metrics")
        self.lines: dict[Metric, QTreeWidgetItem] = {}
        self._headings: dict[str, QTreeWidgetItem] = {}
        self._offered: set[Metric] = set()
        self._wanted = ""
        bold = self.font()
        bold.setBold(True)
        for topic, metrics in TOPICS.items():
            heading = self._headings[topic] = QTreeWidgetItem(self, [topic])
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFont(0, bold)
            heading.setFirstColumnSpanned(True)
            for metric in metrics:
                line = self.lines[metric] = QTreeWidgetItem(heading, [metric.label])
                line.setToolTip(0, metric.title)
                for at in (1, 2):
                    line.setTextAlignment(at, RIGHT)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setMinimumSectionSize(0)
        self.expandAll()

    def show_scores(self, result: Result, scores: Scores, former: Scores) -> None:
        self._offered = set(result.offered.values())
        for metric, line in self.lines.items():
            is_known = metric.key in scores
            line.setText(1, score_cell(metric, scores).text if is_known else "")
            has_moved = is_known and metric.key in former
            line.setText(2, metric.show_change(former[metric.key].value, scores[metric.key].value) if has_moved else "")
        self.setColumnHidden(2, not former)
        self.search(self._wanted)
        needed = sum(self.sizeHintForColumn(at) for at in range(3 if former else 2))
        self.setFixedWidth(max(needed + self.verticalScrollBar().sizeHint().width() + 8, LIST_WIDTH))

    def search(self, wanted: str) -> None:
        self._wanted, words = wanted, wanted.casefold().split()
        for topic, metrics in TOPICS.items():
            for metric in metrics:
                text = f"{metric.key} {metric.label} {metric.title} {topic}".casefold()
                self.lines[metric].setHidden(metric not in self._offered or not all(word in text for word in words))
            self._headings[topic].setHidden(all(self.lines[metric].isHidden() for metric in metrics))


class MetricsPage(Page):
    waits = False
    later = (SCENARIOS,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chosen = METRICS["mae"]
        self._scored: tuple[object, object, Scores] = (None, None, {})  # the model, the text of its source, its scores
        self._former: Scores = {}
        session.opened.connect(self._start_over)
        self.list, self.search = MetricList(), QLineEdit(placeholderText="Find a metric", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a metric")
        self.search.textChanged.connect(self.list.search)
        self.list.currentItemChanged.connect(self._follow_list)
        side = frame(column(self.search, (self.list, 1), spacing=4, margin=8), "card")
        self.list.setFixedWidth(LIST_WIDTH)
        self.title, self.sentence, self.working = (
            label(role="answer", wrap=True),
            label(wrap=True),
            label(role="title", wrap=True),
        )
        self.working.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.formula, self.advice, self.outliers = (label(role="muted", wrap=True) for _ in range(3))
        self.shown = check_box("Show in tables", lambda is_on: show_metric(session, self.chosen.key, is_on))
        self.predictors = NumberBox("Predictors, without the intercept", self._set_predictors, 0, 1_000_000)
        names = dict.fromkeys(name for metric in METRICS.values() for name in metric.parameters)
        self._parameters = {name: frame(row(*self._controls(name))) for name in names}
        self._count = frame(row(*labelled(self.predictors)))
        controls = row(self.shown, *self._parameters.values(), self._count, STRETCH, spacing=16)
        texts = (self.title, self.sentence, self.formula, self.working, self.advice, self.outliers)
        self.editor, self.rows = NumberEditor(session), GridCard(session)
        self.editing = frame(
            column(
                label("Your numbers", "title"),
                (self.editor, 1),
                label(HOW_TO_EDIT, "small", wrap=True),
                spacing=3,
                margin=8,
            ),
            "card",
        )
        self.rows.setMinimumHeight(170)
        meaning_card = frame(column(*texts, controls, spacing=5, margin=12), "card")
        self.lay_out(row(side, (column(meaning_card, (row(self.editing, (self.rows, 1)), 1)), 1)))

    def choose(self, key: str) -> None:
        self.search.clear()
        self.list.setCurrentItem(self.list.lines[METRICS[key]])

    def show_settings(self) -> None:
        result, spec = self.session.result, self.session.spec
        assert result is not None
        self.shown.setChecked(self.chosen in result.shown)
        self.shown.setEnabled(self.chosen is not result.metric)
        self.predictors.show_value(result.cohort.scored[self.session.focus].predictors or 0)
        self._count.setVisible(self.chosen is ADJUSTED_R2 and not result.cohort.models[self.session.focus].is_fit)
        for name, controls in self._parameters.items():
            controls.setVisible(name in self.chosen.parameters)
        table = editable_table(spec, list(result.dataset.catalog.tables[0].cells))
        widest = max((self.fontMetrics().horizontalAdvance(cell) for line in table or () for cell in line), default=0)
        width = 34 + len(table[0]) * (24 + max(widest, 56)) if table else 0
        self.editing.setVisible(0 < widest <= WIDEST_EDITED_CELL)
        if table is not None and self.editor.state() != self.editor.State.EditingState:
            self.editing.setFixedWidth(width)
            self.editor.show_table(table)

    def draw(self, result: Result) -> None:
        model, metric = self.session.focus, self.chosen
        result = _with_every_metric(result, model)
        scores = result.scores[model]
        whose, text = model, result.spec.inputs.main.text
        if (whose, text) != self._scored[:2]:
            self._former = self._scored[2] if whose == self._scored[0] else {}
        self._scored = whose, text, scores
        with QSignalBlocker(self.list):
            self.list.setCurrentItem(self.list.lines[metric])
        self.list.show_scores(result, scores, self._former)
        name = metric.title if metric.label.split()[0] in metric.title else f"{metric.label}: {metric.title}"
        self.title.setText(name + f" of {model}" * (len(result.models) > 1))
        centre = f"{metric.centre:g} is best." if metric.centre else "Zero is best."
        best = {"low": "Lower is better.", "high": "Higher is better.", "zero": centre}[metric.direction]
        self.formula.setText(f"{metric.label} = {metric.formula}. {best}")
        self.advice.setText(metric.advice)
        self.sentence.setText(
            meaning(result, model, metric) if metric.key in scores else "Tick Show in tables to compute it."
        )
        self.outliers.hide()
        sample, value = result.cohort.scored[model], scores[metric.key].value if metric.key in scores else None
        self.compute(
            "working",
            lambda: (worked_formula(sample, metric, value), worked_rows(sample, metric, value is not None)),
            self._show_working,
        )

    def draw_later(self, result: Result) -> None:
        self.outliers.setText(under_outliers(result, self.session.focus, self.chosen))
        self.outliers.setVisible(bool(self.outliers.text()))

    @Slot()
    def _start_over(self) -> None:
        self._scored = (None, None, {})

    def _show_working(self, worked: tuple[str, Grid]) -> None:
        self.working.setText(worked[0])
        self.working.setVisible(bool(worked[0]))
        self.rows.show_grid(worked[1])

    def _controls(self, name: str) -> list[QWidget]:
        default = getattr(Parameters(), name)
        if isinstance(default, bool):
            return [OptionSwitch(self.session, name)]
        return labelled(OptionBox(self.session, name, 1 if isinstance(default, int) else 0.05))

    def _set_predictors(self, count: float) -> None:
        self.session.edit(
            predictors=tuple({**dict(self.session.spec.predictors), self.session.focus: int(count)}.items())
        )

    @Slot(QTreeWidgetItem)
    def _follow_list(self, chosen: QTreeWidgetItem) -> None:
        self.chosen = next((metric for metric, line in self.list.lines.items() if line is chosen), self.chosen)
        self.redraw()
