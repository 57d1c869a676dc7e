"""The hints of an example, one at a time, above the page."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame

from regscope.project.examples import Hint
from regscope.qt.literal import label
from regscope.window.state.session import Session
from regscope.window.widgets.layouts import button, row


class StoryBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "hint")
        self._session = session
        self._hints: list[Hint] = []  # the one on show, and those to come
        self.text, self.next = label(wrap=True), button("", self._go_on, "link")
        layout = row((self.text, 1), self.next, spacing=14)
        layout.setContentsMargins(24, 4, 22, 4)
        self.setLayout(layout)
        self.hide()
        session.opened.connect(self._begin)

    @Slot()
    def _begin(self) -> None:
        document = self._session.document
        self._hints = list(document.example.hints) if document and document.example else []
        self._show_hint()

    def _go_on(self) -> None:
        del self._hints[0]
        if self._hints:
            self._session.select(None)
            self._session.set_focus(self._hints[0].model)
            self._session.page_wanted.emit(self._hints[0].page)
        self._show_hint()

    def _show_hint(self) -> None:
        self.setVisible(bool(self._hints))
        if self._hints:
            self.text.setText(self._hints[0].text)
            self.next.setText(f"Next: {self._hints[1].page}" if self._hints[1:] else "Done")
