"""Each metric against the size and the share of the outliers."""

from functools import partial

from regscope.plots.summaries import sweep_figure
from regscope.study.result import Result
from regscope.window.panels.page import Page, Plot
from regscope.window.panels.what_if import WhatIfControls
from regscope.window.session import Session
from regscope.window.widgets import check_box, column, row


class SweepsPage(Page):
    needs = ("sweeps",)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.controls = WhatIfControls(session)
        self.down = check_box("Move down", lambda on: session.edit(sweep_down=on), "Sweep negative outliers")
        self.controls.line.addWidget(self.down)
        self.by_size, self.by_share = Plot(session, captioned=True), Plot(session, captioned=True)
        self.lay_out(column(self.controls, (row((self.by_size, 1), (self.by_share, 1)), 1)))

    def show_settings(self) -> None:
        self.controls.show_settings()
        self.down.setChecked(self.session.spec.sweep_down)

    def draw(self, result: Result) -> None:
        self.plot(self.by_size, partial(sweep_figure, result, self.session.focus, "size"))
        self.plot(self.by_share, partial(sweep_figure, result, self.session.focus, "share"))
