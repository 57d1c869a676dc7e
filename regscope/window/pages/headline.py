"""The answer at the top of a page, and the findings beneath it."""

from collections import Counter
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from regscope.analysis.outliers.flags import FLAGS
from regscope.analysis.uncertainty.comparison import (
    COMPARISON,
)
from regscope.base.arrays import Ints
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import counted, shortened
from regscope.chapters.contents import ANSWER_STAGES
from regscope.chapters.headline import caveat, headline
from regscope.chapters.names import ShortNames, name_pattern
from regscope.chapters.summary import merged_findings
from regscope.qt.literal import Sentence, label, no_mnemonic
from regscope.study.result import Result
from regscope.window.sidebar.data import choose_models
from regscope.window.sidebar.ledger import keep_coded_values, keep_visible_rows
from regscope.window.state.session import Session
from regscope.window.widgets.layouts import STRETCH, button, column, empty, frame, row

FINDINGS_AT_FIRST = 3
MARKS = {"stop": ("■", "Grave"), "check": ("▲", "To check"), "note": ("•", "Note")}
SHOWN_IN_THE_DATA_PANEL = ("features_guessed", "sheet_chosen", "files_appended")


class HeadlineCard(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self._rows: Ints | None = None
        self.answer, self.support = Sentence("answer"), Sentence()
        self.caveat = label(role="caveat", wrap=True)
        for text in (self.answer, self.support, self.caveat):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.show_rows = button("Show those rows", self._select)
        self._resume = button("Continue", session.resume)
        self._lead: Finding | None = None
        self.remedy = button("", lambda: apply_remedy(session, self._lead) if self._lead else None)
        self.texts = column(self.answer, self.support, self.caveat, spacing=3)
        layout = row((self.texts, 1), self.remedy, self.show_rows, self._resume, spacing=14)
        layout.setContentsMargins(14, 10, 12, 10)
        self.setLayout(layout)

    def show_result(self, result: Result, computing: bool, with_figures: bool = True) -> None:
        found = headline(result, with_figures) if result.has(*ANSWER_STAGES) else None
        waiting = (
            "Working out what the numbers mean…" if computing else "The findings were cancelled. The metrics stand."
        )
        self._rows = found.rows if found else None
        self._lead = found.lead if found else None
        remedy = self._lead.remedy if self._lead and self._rows is None else None
        self.remedy.setText(no_mnemonic(shortened(remedy.label, 36)) if remedy else "")
        self.remedy.setVisible(remedy is not None)
        names = name_pattern(result)
        self.answer.say(found.answer if found else waiting, names)
        self.support.say(found.support if found else "", names)
        self.caveat.setText(caveat(result))
        self.caveat.setVisible(bool(self.caveat.text()))
        self._resume.setVisible(found is None and not computing)
        self.show_rows.setVisible(self._rows is not None)
        self.show_rows.setText(
            "Show that row" if self._rows is not None and len(self._rows) == 1 else "Show those rows"
        )

    def _select(self) -> None:
        result = self._session.result
        compared = result.get(COMPARISON) if result else None
        # Deciding rows are the runner-up's misses, and look ordinary on the leader's plots.
        if compared is not None and (rival := compared.nearest[0]) and self._lead is None:
            self._session.set_focus(rival)
        self._session.select(self._rows)


class FindingCard(QFrame):
    """What a page has found, with room for its controls at the side."""

    def __init__(self, *controls: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.answer, self.support = Sentence("answer"), Sentence()
        layout = row((column(self.answer, self.support, spacing=3), 1), *controls)
        layout.setContentsMargins(14, 8, 12, 8)
        self.setLayout(layout)

    def say(self, result: Result, answer: str, support: str = "") -> None:
        short, names = ShortNames(result), name_pattern(result)
        self.answer.say(short(answer), names)
        self.support.say(short(support), names)


class Findings(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._session = session
        self._all = False
        self.at_first = FINDINGS_AT_FIRST
        self._shown: object = None
        self._lines = column(spacing=2)
        self._lines.setContentsMargins(14, 4, 12, 4)
        self.setLayout(self._lines)

    def show_result(self, result: Result) -> None:
        findings = [finding for finding in merged_findings(result) if finding.code not in SHOWN_IN_THE_DATA_PANEL]
        if (findings, self._all, self.at_first) == self._shown:
            return
        self._shown = findings, self._all, self.at_first
        empty(self._lines)
        # Housekeeping stays folded away, unless there is something to do about it.
        pressing = [f for f in findings if f.severity != "note" or f.remedy]
        first = pressing[: self.at_first]
        shown = findings if self._all else first
        if findings and not shown:
            notes = button(f"{counted(len(findings), 'note')} on the data", self._unfold, "link")
            self._lines.addWidget(frame(row(notes, STRETCH)))
        names = name_pattern(result)
        for finding in shown:
            mark, words = label(MARKS[finding.severity][0], finding.severity), Sentence()
            mark.setAccessibleName(MARKS[finding.severity][1])
            mark.setAlignment(Qt.AlignmentFlag.AlignTop)
            line = row(mark, (words, 1), spacing=8)
            if finding.remedy or finding.page:
                text = shortened(finding.remedy.label, 36) if finding.remedy else "See why"
                line.addWidget(button(text, partial(apply_remedy, self._session, finding), "link"))
            if finding is shown[-1] and len(findings) > len(first):
                line.addWidget(
                    button("Fewer" if self._all else f"{len(findings) - len(shown)} more", self._unfold, "link")
                )
            self._lines.addWidget(frame(line))
            words.say(finding.text, names)
        self.setVisible(bool(findings))

    def _unfold(self) -> None:
        self._all = not self._all
        assert self._session.result is not None
        self.show_result(self._session.result)


def badges(result: Result) -> Counter[str]:
    """By page, how many findings have their evidence there. Outliers counts the flagged rows."""
    counts = Counter(f.page for f in result.findings if f.severity != "note" and f.model in ("", result.reviewed))
    counts["Outliers"] = min(len(result[FLAGS][result.reviewed].rows), 99) if result.has(FLAGS) else 0
    return counts


def apply_remedy(session: Session, finding: Finding) -> None:
    """With no remedy, it shows the finding's page."""
    model, remedy = finding.model, finding.remedy or Remedy("", "show_page", finding.page)
    assert session.result is not None
    if remedy.action == "drop_model":
        choose_models(session, [name for name in session.result.dataset.whole.models if name != model])
    elif remedy.action == "keep_codes":
        keep_coded_values(session)
    elif remedy.action == "visible_rows":
        keep_visible_rows(session)
    elif remedy.action == "show_page":
        session.set_focus(model)
        session.page_wanted.emit(remedy.argument)
    elif remedy.action == "split_by":
        session.edit(by=remedy.argument)
        session.page_wanted.emit("Breakdown")
    elif remedy.action == "common_rows":
        session.edit(scope={"common_rows": True})
    elif remedy.action == "rank_by":
        session.edit(metric=remedy.argument)
    elif remedy.action == "show_rows":
        session.set_focus(model)
        session.select(finding.rows)
    elif remedy.action == "weight_by":
        session.edit(roles={"weight": remedy.argument})
    elif remedy.action == "correct":
        session.edit(corrections=(*session.spec.corrections, (model, remedy.argument)))
    else:
        session.edit(fitting={"methods": (*(session.spec.fitting.methods or ("ols",)), remedy.argument)})
