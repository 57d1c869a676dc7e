"""Where the model in focus fails: the part of the Breakdown page that lists and maps its weak spots."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame

from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.chapters.weak_spots import NOTHING_TO_SEARCH, WHAT_TO_ADD, no_spots, spot_table, what_was_searched
from regscope.figures.figure import Figure
from regscope.figures.weak_spots import heat_map
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.scope.bar import look_closer
from regscope.window.state.session import Session
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import button, column
from regscope.window.widgets.plot import Plot


class WeakSpotsSection(QFrame):
    def __init__(self, session: Session, plot: Callable[[Plot, Callable[[], Figure]], None]) -> None:
        super().__init__()
        self._session, self._plot = session, plot
        self._result: Result | None = None
        self._chosen = 0
        self.only = button("Only these", self._keep_chosen)
        self.only.setToolTip("Narrow the whole review to this weak spot")
        self.finding, self.nothing = FindingCard(self.only), label(role="muted", wrap=True)
        self.table = GridCard(session, most_lines=5, titled=False)
        self.table.view.chosen.connect(self._choose)
        self.map = Plot(session)
        self.map.canvas.setMinimumHeight(150)
        self.setLayout(column(self.nothing, self.finding, self.table, self.map))

    def show_result(self, result: Result | None) -> None:
        search = result[WEAK_SPOTS] if result else None
        is_same = self._result is not None and self._result[WEAK_SPOTS] is search
        self._result, self._chosen, has_spots = result, self._chosen * is_same, bool(search and search.spots)
        for widget in (self.finding, self.map):
            widget.setVisible(has_spots)
        self.nothing.setVisible(result is not None and not has_spots)
        self.table.show_grid(spot_table(result, search) if result and search and search.spots[1:] else None)
        if result is not None:
            told = (no_spots(search), what_was_searched(result, search)) if search else (NOTHING_TO_SEARCH, WHAT_TO_ADD)
            self.nothing.setText(" ".join(told))
            self._show_chosen(result)

    def _show_chosen(self, result: Result) -> None:
        if (search := result[WEAK_SPOTS]) and search.spots:
            self.finding.say(result, search.spots[self._chosen].sentence, what_was_searched(result, search))
            self._plot(self.map, partial(heat_map, result, search, search.spots[self._chosen]))

    @Slot(int, int)
    def _choose(self, line: int, _: int) -> None:
        if self._result is not None and line != self._chosen:
            self._chosen = line
            self._show_chosen(self._result)

    def _keep_chosen(self) -> None:
        if self._result is not None and (search := self._result[WEAK_SPOTS]):
            self._session.select(None)
            look_closer(self._session, search.spots[self._chosen].conditions)
