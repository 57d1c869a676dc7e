"""What became of every row that was read."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from regscope.base.errors import InputError
from regscope.chapters.exclusions import exclusion_table, missing_table
from regscope.chapters.provenance import ledger_table
from regscope.data.readers.sheet_layout import HIDDEN_ROW
from regscope.project.earlier import matched_with_earlier
from regscope.qt.literal import label
from regscope.window.state.session import Session
from regscope.window.widgets import prompts
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import STRETCH, button
from regscope.window.widgets.prompts import Sheet


def keep_coded_values(session: Session) -> None:
    """Take −9999 and its kin as the numbers that they are."""
    _read_every_file(session, missing=())


def keep_visible_rows(session: Session) -> None:
    _read_every_file(session, visible_rows=True)


def _read_every_file(session: Session, **choices: Any) -> None:
    inputs = session.spec.inputs
    sources = (replace(source, reading=replace(source.reading, **choices)) for source in inputs.sources)
    session.edit(inputs=inputs.with_sources(sources))


class LedgerDialog(Sheet):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Rows used and left out")
        self._session = session
        self.ledger, self._change = GridCard(session, most_lines=12), GridCard(session, most_lines=6)
        self.missing = GridCard(session, most_lines=5)
        self._fault = label(role="caveat", wrap=True)
        self._match = button("Match with the earlier file…", self._match_earlier)
        self._offers = (
            button("Keep the coded values", lambda: keep_coded_values(session)),
            button("Score the hidden rows", lambda: _read_every_file(session, visible_rows=False)),
            button("Restore the excluded rows", lambda: session.edit(exclusions=())),
            button("Forget those that do not apply", self._forget_missing),
            button("Undo the corrections", lambda: session.edit(corrections=())),
        )
        for offer in self._offers:
            offer.clicked.connect(self.accept)
        self.lay_out(
            self.ledger, self._change, self.missing, self._fault, STRETCH, extra=(*self._offers, self._match)
        ).setFocus()
        session.changed.connect(self._refresh)
        self._refresh()
        self.resize(900, 100)

    @Slot()
    def _refresh(self) -> None:
        if (result := self._session.result) is None:
            return
        self.ledger.show_grid(ledger_table(result))
        self._change.show_grid(exclusion_table(result.before.scores, result) if result.before else None)
        hidden = any(HIDDEN_ROW in table.set_aside for table in result.dataset.catalog.tables)
        self.missing.show_grid(missing := missing_table(result))
        self._match.setVisible(any(placed.is_waiting for placed in result.placed))
        self._fault.hide()
        reasons = (result.dataset.coded_missing, hidden, result.before, missing, result.spec.corrections)
        for offer, reason in zip(self._offers, reasons, strict=True):
            offer.setVisible(bool(reason))

    def _forget_missing(self) -> None:
        assert self._session.result is not None
        left = (placed.exclusion.of(np.flatnonzero(placed.rows).tolist()) for placed in self._session.result.placed)
        self._session.edit(exclusions=tuple(exclusion for exclusion in left if exclusion.rows))

    def _match_earlier(self) -> None:
        if path := prompts.file_to_open(self, "A copy of the file as it was when the rows were excluded"):
            work = partial(matched_with_earlier, self._session.spec, path)
            self.submit(
                self._session.worker,
                "earlier file",
                work,
                lambda matched: self._session.edit(exclusions=matched),
                self._refuse,
            )

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self._fault.setText(error.message)
        self._fault.show()
