"""The empty window."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QSizePolicy, QWidget

from regscope.base.formatting import shortened
from regscope.project.examples import EXAMPLES, Example
from regscope.qt.literal import explain, label
from regscope.window.widgets.layouts import STRETCH, button, column, empty, frame, row, scrolling

MOST_RECENT_SHOWN = 4
EXAMPLES_ACROSS = 4


class Welcome(QWidget):
    def __init__(
        self,
        choose_file: Callable[[], None],
        choose_folder: Callable[[], None],
        type_numbers: Callable[[], None],
        open_example: Callable[[Example], None],
        open_path: Callable[[Path], None],
    ) -> None:
        super().__init__()
        self._open_path = open_path
        self._open_button = button("Open a file…", choose_file, "primary")
        buttons = row(
            STRETCH,
            self._open_button,
            button("Open a folder…", choose_folder),
            button("Type or paste numbers", type_numbers),
            STRETCH,
        )
        drop = column(
            _centred(label("Drop a file of actuals and predictions here", "answer")),
            _centred(
                label(
                    "or of features and a target. CSV, Excel, Parquet, JSON and more, just as they were saved.", "muted"
                )
            ),
            buttons,
            spacing=12,
            margin=26,
        )
        self.examples = [_example_card(example, partial(open_example, example)) for example in EXAMPLES]
        cards = QGridLayout()
        cards.setSpacing(10)
        for place, card in enumerate(self.examples):
            cards.addWidget(card, *divmod(place, EXAMPLES_ACROSS))
            cards.setColumnStretch(place % EXAMPLES_ACROSS, 1)
        self._recent_title = label("Recent", "title")
        self._recent = column(spacing=0)
        content = frame(
            column(
                _centred(label("RegScope", "brand")),
                _centred(
                    label("How good is the model, which one is better, and does that hang on a few rows?", "muted")
                ),
                frame(drop, "drop"),
                label("Or try an example", "title"),
                cards,
                self._recent_title,
                self._recent,
                spacing=12,
            )
        )
        content.setFixedWidth(820)
        footer = _centred(label("Your data never leaves this computer, and your files are never changed.", "small"))
        page = frame(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, footer, margin=12))
        self.setLayout(column(scrolling(page)))
        self.setMinimumHeight(360)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._open_button.setFocus()

    def show_recent(self, paths: Sequence[Path]) -> None:
        empty(self._recent)
        self._recent_title.setVisible(bool(paths))
        for path in paths[:MOST_RECENT_SHOWN]:
            link = button(shortened(path.name, 70), partial(self._open_path, path), "link")
            explain(link, str(path))
            self._recent.addWidget(link)


def _centred(widget: QLabel) -> QLabel:
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def _example_card(example: Example, clicked: Callable[[], None]) -> QPushButton:
    card = button("", clicked)
    card.setAccessibleName(f"Example: {example.name}")
    card.setAccessibleDescription(example.lesson)
    card.setLayout(
        column(label(example.name, "title"), label(example.lesson, "small", wrap=True), spacing=2, margin=12)
    )
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # as tall as its text needs
    return card
