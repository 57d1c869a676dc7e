"""Choosing what a report holds, beside a preview of that."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from regscope.base.cache import Cache
from regscope.base.errors import InputError
from regscope.chapters.blocks import Audience
from regscope.chapters.contents import NUMBER_STAGES
from regscope.qt.literal import label
from regscope.reports.document import compose, outline
from regscope.study.run import run
from regscope.study.sections import TITLES, as_setting, chosen_sections
from regscope.study.spec import Spec
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker
from regscope.window.widgets.layouts import STRETCH, check_box, column, form, frame, row
from regscope.window.widgets.prompts import Sheet

FORMATS = [("PDF", ".pdf"), ("Web page", ".html"), ("Workbook, with everything", ".xlsx"), ("CSV of every row", ".csv")]
ALWAYS = "Page 1, notes, exclusions and sources are always given, and so is the evidence for each finding."


class ReportDialog(Sheet):
    """Accepting it makes the choices settings of the review."""

    def __init__(self, parent: QWidget, session: Session, suffix: str) -> None:
        super().__init__(parent, "Export report")
        assert session.document is not None and session.document.cache is not None
        self._session, self._cache, spec = session, session.document.cache.fork(), session.spec
        self.format = Picker("Format", self._show_choices)
        self.format.fill(FORMATS, suffix)
        self.boxes = {name: check_box(title, self._show_choices) for name, title in TITLES.items()}
        for chosen in chosen_sections(spec.sections):
            self.boxes[chosen].setChecked(True)
        self.reviewer, self.decision = QLineEdit(spec.reviewer), QLineEdit(spec.decision)
        fields: dict[str, QWidget] = {"Reviewer": self.reviewer, "Decision": self.decision}
        for title, field in fields.items():
            field.setAccessibleName(title)
            field.setProperty("placeholderText", "Optional")
        self._chapters = frame(column(label(ALWAYS, "small", wrap=True), *self.boxes.values(), spacing=4))
        choices = frame(column(form({"Format": self.format, **fields}), self._chapters, STRETCH))
        choices.setFixedWidth(310)
        self.preview = QPlainTextEdit("Working out the contents…", readOnly=True, tabChangesFocus=True)
        self.preview.setAccessibleName("Preview of the contents")
        self.lay_out((row(choices, (self.preview, 1), spacing=14), 1), accept="Export…")
        self.resize(860, 540)
        self._show_choices()

    def accept(self) -> None:
        reviewer, decision = self.reviewer.text().strip(), self.decision.text().strip()
        self._session.edit(sections=self._sections(), reviewer=reviewer, decision=decision)
        super().accept()

    def _sections(self) -> tuple[str, ...]:
        before = self._session.spec.sections
        sections = as_setting([name for name, box in self.boxes.items() if box.isChecked()])
        return before if chosen_sections(sections) == chosen_sections(before) else sections

    def _show_choices(self, *_: object) -> None:
        self._chapters.setEnabled(self.format.value in (".pdf", ".html"))
        spec = replace(self._session.spec_to_keep, sections=self._sections())
        work = partial(_contents, spec, self._cache, self.format.value)
        self.submit(self._session.worker, "preview", work, self.preview.setPlainText, self._show_fault)

    def _show_fault(self, error: Exception) -> None:
        self.preview.setPlainText(error.message if isinstance(error, InputError) else "There is no preview.")


def _contents(spec: Spec, cache: Cache, suffix: str) -> str:
    if suffix == ".csv":
        return "Every row of the file, with what became of it, and each model's error and flag."
    return outline(compose(run(spec, NUMBER_STAGES, cache), Audience.WORKBOOK if suffix == ".xlsx" else Audience.PAGE))
