"""What all pages share: redrawing only when visible and out of date, and building figures off the GUI thread."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QTimer, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QStackedWidget

from regscope.analysis.stage import Stage
from regscope.base.errors import InputError
from regscope.chapters.contents import ANSWER_STAGES
from regscope.figures.density import MOST_POINTS, with_bins
from regscope.figures.figure import Figure
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.state.session import Session
from regscope.window.widgets.enlarged import Enlarged
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import STRETCH, button, column, frame, row, scrolling
from regscope.window.widgets.plot import Plot

Value = TypeVar("Value")
MS_BETWEEN_TURNS = 80


class Page(QStackedWidget):
    needs: ClassVar[tuple[Stage[Any], ...]] = ()  # the stages that `draw` reads, beyond those of the answer
    later: ClassVar[tuple[Stage[Any], ...]] = ()  # those that it does not wait for
    waits: ClassVar[bool] = True  # whether there is nothing to show until they are done

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._drawn: object = None
        self._drawn_later: object = None
        self._result: Result | None = None
        self.has_same_rows = self._stale_may_stay = False
        self._lanes: set[Hashable] = set()
        self._waiting = label(role="muted")
        self._resume = button("Continue", session.resume)
        self.addWidget(frame(column(STRETCH, row(STRETCH, self._waiting, self._resume, STRETCH), STRETCH)))
        self._forgetting = QTimer(self, singleShot=True)
        self._forgetting.timeout.connect(self._forget_other_rows)
        session.changed.connect(self.refresh)

    @staticmethod
    def applies(result: Result) -> bool:
        """A page is not listed where the file gives it nothing to say."""
        return True

    def lay_out(self, layout: QLayout) -> None:
        layout.setContentsMargins(10, 8, 10, 10)
        # From the outside in, because Qt styles every widget anew each time that it changes parents.
        content = QFrame()
        self.addWidget(scrolling(content))
        content.setLayout(layout)

    def draw(self, result: Result) -> None:
        raise NotImplementedError

    def draw_later(self, result: Result) -> None:
        """What rests on the `later` stages, once they are done."""

    def show_settings(self) -> None:
        """Put the controls in step with the Spec, which may be ahead of the Result or have been refused."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._stale_may_stay = False  # it may be from many changes ago
        self.refresh()

    @Slot()
    def refresh(self) -> None:
        session, result = self.session, self.session.result
        if result is None or self.isVisible():
            self._forget_other_rows()
        elif self._has_other_rows and not self._forgetting.isActive():
            # Taking plots apart is slow, so the hidden pages take turns, after the visible one.
            self._forgetting.start(MS_BETWEEN_TURNS * (1 + self.window().findChildren(Page).index(self)))
        if result is None or not self.isVisible():
            return
        self.show_settings()
        stages = (*self.needs, *ANSWER_STAGES)
        if self.waits and session.lacks(stages):
            # While only this page's own settings are changing, its last picture stays.
            same_scores = self._result is not None and self._result.scoring is result.scoring
            if not (session.is_computing and same_scores and self._stale_may_stay):
                self._waiting.setText("Working…" if session.is_computing else "This was cancelled.")
                self._resume.setVisible(not session.is_computing)
                self.setCurrentIndex(0)
            return
        # By identity, as comparing the values would read every row. A page that does not wait is drawn twice at most.
        values = [id(result[stage]) for stage in stages] if result.has(*stages) else session.is_computing
        looks = session.focus, session.theme, session.log_axes
        state = (result.scoring, values, result.metric, result.shown, result.spec.margin, *looks)
        self.setCurrentIndex(1)
        self._stale_may_stay = True
        if state != self._drawn:
            self._drawn, self.has_same_rows, self._result = state, self._result is not None, result
            self._drawn_later = None
            self.draw(result)
        self._refresh_later(result, state)

    def _refresh_later(self, result: Result, state: tuple[object, ...]) -> None:
        if self.later and not self.session.lacks(self.later):
            late = (*state, [id(result[stage]) for stage in self.later])
            if late != self._drawn_later:
                self._drawn_later = late
                self.draw_later(result)

    def redraw(self, *_: object) -> None:
        """After a control that belongs to the page alone has changed."""
        self._drawn = self._drawn_later = None
        self.refresh()

    def plot(self, plot: Plot, build: Callable[[], Figure], keep_view: bool = True) -> None:
        self.plot_all([plot], lambda: [build()], keep_view)

    def plot_all(self, plots: Sequence[Plot], build: Callable[[], Sequence[Figure]], keep_view: bool = True) -> None:
        """`build` may run on another thread, so it must touch no widget."""
        if not plots:
            return
        assert self._result is not None
        keep_view = keep_view and self.has_same_rows
        log, count, lane = self.session.log_axes, len(plots), (id(plots[0]), "figure")

        def job() -> list[Figure]:
            try:
                return with_bins([figure.on_log_axes() if log else figure for figure in build()])
            except InputError as error:
                return [Figure.blank("", error.message)] * count

        def present(figures: Sequence[Figure]) -> None:
            for plot, figure in zip(plots, figures, strict=True):
                plot.present(figure, keep_view)

        # What stood here before is of another model or axis, so it must not stay after a cancel.
        self.compute(lane, job, present, partial(present, [Figure.blank("", "This was cancelled.")] * count))

    def compute(
        self,
        lane: Hashable,
        job: Callable[[], Value],
        done: Callable[[Value], None],
        cancelled: Callable[[], None] | None = None,
    ) -> None:
        """At once for few rows, and otherwise on the worker."""
        assert self._result is not None
        self._lanes.add(lane)
        if len(self._result.dataset.rows) <= MOST_POINTS:
            done(job())
        else:
            self.session.worker.submit(lane, job, done, interrupted=cancelled)

    @property
    def _has_other_rows(self) -> bool:
        result = self.session.result
        return self._result is not None and (result is None or result.dataset is not self._result.dataset)

    @Slot()
    def _forget_other_rows(self) -> None:
        self._forgetting.stop()
        if self._has_other_rows:
            self._forget()

    def _forget(self) -> None:
        """Let go of another file's rows, so that they neither show nor stay in memory."""
        self._drawn = self._drawn_later = self._result = None
        for lane in self._lanes:
            self.session.worker.cancel(lane)
        for enlarged in self.window().findChildren(Enlarged):
            enlarged.end()
        for card in self.findChildren(GridCard):
            card.forget()
        for plot in self.findChildren(Plot):
            plot.present(Figure.blank(plot.canvas.figure.title, "Drawing…"))
        if self.waits or not self.isVisible():  # or a box that is being typed in would lose the focus
            self.setCurrentIndex(0)
