"""Where a model does well or badly."""

from functools import partial

from regscope.formatting import counted, listing
from regscope.plots.literal import label
from regscope.plots.summaries import MOST_MODELS_PER_SEGMENT, MOST_SEGMENTS_DRAWN, segment_figure
from regscope.study import tables
from regscope.study.result import Result
from regscope.window.controls import Picker, named
from regscope.window.grid_card import GridCard
from regscope.window.panels.page import Page, Plot
from regscope.window.session import Session
from regscope.window.widgets import column, frame, row

PIXELS_PER_BAR = 9


class SegmentsPage(Page):
    needs = ("segments",)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.by = Picker("Split by", lambda name: session.edit(by=name), 20)
        self.finding, self.detail = label(role="answer", wrap=True), label(wrap=True)
        top = row((column(self.finding, self.detail, spacing=3), 1), label("Split by", "muted"), self.by)
        top.setContentsMargins(14, 8, 12, 8)
        self.bars = Plot(session, captioned=True)
        self.table = GridCard(session, most_lines=8, titled=False)
        self.lay_out(column(frame(top, "card"), (self.bars, 1), self.table))

    def show_settings(self) -> None:
        result, by = self.session.result, self.session.spec.by
        assert result is not None
        chosen = result.segments.column if result.segments and by == result.spec.by else by
        self.by.fill([("Nothing", ""), *named(found.name for found in result.dataset.columns)], chosen)

    def draw(self, result: Result) -> None:
        self.finding.setText(_finding(result))
        self.detail.setText(_detail(result))
        self.table.show_grid(tables.segment_table(result))
        shown = min(len(result.segments.segments), MOST_SEGMENTS_DRAWN) if result.segments else 0
        bars = min(len(result.models), MOST_MODELS_PER_SEGMENT)
        self.bars.canvas.setMinimumHeight(max(150, 40 + shown * max(18, PIXELS_PER_BAR * bars)))
        self.plot(self.bars, partial(segment_figure, result))


def _finding(result: Result) -> str:
    if result.segments is None:
        return "Does the model do worse in some part of the data?"
    metric, leader = result.metric, result.leader
    ranked = [s for s in result.segments.segments if not s.tiny and s.scores[leader][metric.key].value is not None]
    if len(ranked) < 2:
        return f"Split by {result.segments.column}, too few segments have enough rows to be ranked."
    worst, best = (f"{s.label} ({metric.show(s.scores[leader][metric.key].value, 3)})" for s in (ranked[0], ranked[-1]))
    return f"By {result.segments.column}, the {metric.label} of {leader} is worst for {worst} and best for {best}."


def _detail(result: Result) -> str:
    if result.segments is None:
        return "Text is split into its categories, and numbers and dates into five bins of equal count."
    upsets: dict[str, list[str]] = {}
    for segment in result.segments.segments:
        if segment.upset:
            upsets.setdefault(segment.upset, []).append(segment.label)
    told = [f"{model} wins in {listing(labels, 3)}." for model, labels in list(upsets.items())[:3]]
    if len(upsets) > 3:
        told.append(f"{counted(len(upsets) - 3, 'other model')} win elsewhere.")
    return " ".join([*told, "Click a bar to select its rows."])
