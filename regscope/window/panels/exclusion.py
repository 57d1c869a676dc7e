"""Excluding rows: the reason, and every score before and after."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from regscope.arrays import Ints
from regscope.errors import InputError
from regscope.formatting import row_listing
from regscope.plots.literal import label
from regscope.study import tables
from regscope.study.result import Result
from regscope.study.run import run
from regscope.window.grid_view import GridCard
from regscope.window.prompts import Sheet
from regscope.window.session import Session

LANE = "exclusion"
PROMISE = "The file is not changed. The headline and every report will say that rows are excluded, and why."


class ExclusionDialog(Sheet):
    def __init__(self, parent: QWidget, session: Session, rows: Ints) -> None:
        super().__init__(parent, "Exclude rows")
        assert session.result is not None and session.document is not None and session.document.cache is not None
        self._session, self._rows, self._before = session, rows, session.result.scores
        self.reason = QLineEdit(placeholderText="Reason (optional), such as a typing error in the source")
        self.reason.setAccessibleName("Reason")
        self.change = GridCard(session, titled=False)
        self.change.caption.setText("Working out the scores without them…")
        heading = label(f"Exclude {row_listing(rows[:5].tolist(), len(rows))}?", "answer", wrap=True)
        self.ok = self.lay_out(
            heading, self.reason, (self.change, 1), label(PROMISE, "small", wrap=True), accept="Exclude"
        )
        self.resize(900, 230 + 76 * min(len(self._before), 4))
        spec, cache = replace(session.spec, exclusions=session.without_rows(rows, "")), session.document.cache.fork()
        session.worker.submit(LANE, lambda progress: run(spec, progress, (), cache), self._show, self._refuse)

    def accept(self) -> None:
        self._session.edit(exclusions=self._session.without_rows(self._rows, self.reason.text().strip()))
        super().accept()

    def done(self, result: int) -> None:
        self._session.worker.cancel(LANE)
        super().done(result)

    def _show(self, after: Result) -> None:
        if self._before.keys() == after.scores.keys():
            self.change.show_grid(tables.exclusion_table(self._before, after))

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self.change.caption.setText(error.message)
        self.ok.setEnabled(False)
