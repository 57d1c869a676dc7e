"""What became of every row that was read."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from regscope.data.source import Inputs, Source
from regscope.study import tables
from regscope.window.grid_view import GridCard
from regscope.window.prompts import Sheet
from regscope.window.session import Session
from regscope.window.widgets import STRETCH, button


def keep_coded_values(session: Session) -> None:
    """Take −9999 and its kin as the numbers that they are."""

    def uncoded(source: Source) -> Source:
        return replace(source, reading=replace(source.reading, missing=()))

    inputs = session.spec.inputs
    session.edit(
        inputs=Inputs(uncoded(inputs.main), inputs.truth and uncoded(inputs.truth), tuple(map(uncoded, inputs.others)))
    )


class LedgerDialog(Sheet):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Ledger of rows")
        result = session.result
        assert result is not None
        self.ledger, change = GridCard(session, most_lines=12), GridCard(session, most_lines=6)
        offers = {
            "Keep the coded values": result.dataset.coded_missing and (lambda: keep_coded_values(session)),
            "Restore the excluded rows": result.before and (lambda: session.edit(exclusions=())),
            "Undo the corrections": result.spec.corrections and (lambda: session.edit(corrections=())),
        }
        extra = [button(text, action) for text, action in offers.items() if callable(action)]
        for offer in extra:
            offer.clicked.connect(self.accept)
        self.lay_out(self.ledger, change, STRETCH, extra=extra)
        self.ledger.show_grid(tables.ledger_table(result))
        change.show_grid(tables.exclusion_table(result.before.scores, result) if result.before else None)
        self.resize(900, 100)
