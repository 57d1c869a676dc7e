"""Everything that is in doubt, asked at once, each with the best answer chosen."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame

from regscope.base.errors import Question
from regscope.data.source import ALL_PARTS, FILES_AS
from regscope.qt.literal import label
from regscope.study.proposal import TOGETHER
from regscope.window.widgets.controls import Picker, TickList, named
from regscope.window.widgets.layouts import column, empty, frame, row

# Nothing in the file speaks for either answer, so none is chosen.
WITH_NO_BEST = {
    "decimal": ("Which is the decimal mark?", {".": "Point: 1,250.5", ",": "Comma: 1.250,5"}),
    "day_first": ("Which comes first in these dates?", {"day": "Day first: 31/01", "month": "Month first: 01/31"}),
}
WITH_SEVERAL_ANSWERS = ("predicted", "features", "keys")


class Questions(QFrame):
    def __init__(self, answer: Callable[[Question, Sequence[str]], None]) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._answer = answer
        self._answered: dict[str, tuple[Question, Sequence[str]]] = {}
        self._open: Sequence[Question] = ()
        self._shown: list[str] = []
        self.controls: dict[str, Picker | TickList] = {}
        self._lines = column(spacing=8, margin=10)
        self.setLayout(self._lines)
        self.hide()

    @property
    def needs_an_answer(self) -> bool:
        return any(question.topic in WITH_NO_BEST for question in self._open)

    def forget(self) -> None:
        """The answers were about the files as they were read before."""
        self._answered.clear()

    def show_questions(self, questions: Sequence[Question]) -> None:
        """One that has been answered stays on show, so that its answer can be changed."""
        self._open = questions
        proposed = {q.topic: (q, () if q.topic in WITH_NO_BEST else q.best) for q in questions}
        current = self._answered | proposed
        asked = {topic: current[topic] for topic in (*self.controls, *current) if topic in current}  # none moves
        if self._shown != [question.message for question, _ in asked.values()]:
            self._shown = [question.message for question, _ in asked.values()]
            empty(self._lines)
            self.controls = {topic: self._ask(*entry) for topic, entry in asked.items()}
        self.setVisible(bool(asked))

    def _ask(self, question: Question, answer: Sequence[str]) -> Picker | TickList:
        asked, detail = _wording(question)
        control: Picker | TickList
        if question.topic in WITH_SEVERAL_ANSWERS:
            control = TickList(asked, 4)
            control.fill(list(dict.fromkeys((*answer, *question.choices))), answer)
            control.ticked.connect(partial(self._take, question))
        else:
            control = Picker(asked, lambda value: self._take(question, [value]))
            control.fill(_options(question), next(iter(answer), None))
            control.setPlaceholderText("Choose…")
        words = column(
            label(asked, "title", wrap=True), *([label(detail, wrap=True)] if detail else []), None, spacing=2
        )
        self._lines.addWidget(frame(row((words, 3), (column(control, None), 2), spacing=16)))
        return control

    def _take(self, question: Question, answer: Sequence[str]) -> None:
        self._answered[question.topic] = question, answer
        self._answer(question, answer)


def _wording(question: Question) -> tuple[str, str]:
    """The sentence that asks, and what leads up to it. The list of candidates is in the control."""
    before = question.message.partition("?")[0]
    detail, _, asked = before.rpartition(". ")
    if question.topic in WITH_NO_BEST:
        asked = WITH_NO_BEST[question.topic][0].removesuffix("?")
    if question.topic == "predicted" and not detail:
        detail = "Untick all to fit a line instead"
    return f"{asked}?", detail and f"{detail}."


def _options(question: Question) -> list[tuple[str, str]]:
    if question.topic in WITH_NO_BEST:
        return [(text, value) for value, text in WITH_NO_BEST[question.topic][1].items()]
    if question.topic == "files_as":
        return [(FILES_AS[choice], choice) for choice in question.choices]
    if question.topic == "lookup_keys":
        return [("Yes, match them by position", question.choices[0])]
    together = {"stacked_target": TOGETHER, "part": ALL_PARTS}.get(question.topic)
    return [*named(question.choices), *([("All together, as one", together)] if together else [])]
