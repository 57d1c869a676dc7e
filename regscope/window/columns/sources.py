"""The files and the formulas, each with what is done with it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame

from regscope.base.formatting import shortened
from regscope.chapters.reading import steps_of
from regscope.data.plan import Plan
from regscope.qt.literal import OneLine, label
from regscope.study.spec import Spec
from regscope.window.widgets.layouts import button, column, empty, frame, row

PURPOSES = {
    "rows": "Rows",
    "actuals": "Actuals",
    "predictions": "Predictions",
    "lookup": "Lookup",
    "history": "History",
}
MOST_FILES_LISTED = 3
TITLE_WIDTH = 80

Actions = Mapping[str, Callable[..., None]]


class SourceList(QFrame):
    """An action on a source is given its place among the inputs, and one on a formula its name."""

    def __init__(self, on_source: Actions, on_formula: Actions) -> None:
        super().__init__()
        self._on_source, self._on_formula = on_source, on_formula
        self._lines = column(spacing=3)
        self.setLayout(self._lines)

    def show_plan(self, spec: Spec, plan: Plan) -> None:
        empty(self._lines)
        entries, more = spec.inputs.entries, len(spec.inputs.more)
        for place, (purpose, source) in enumerate(entries):
            if MOST_FILES_LISTED <= place < more:
                continue  # the first line has the steps of them all, and the last can be removed
            steps = [f"{step.value}: {step.reason}" for step in steps_of(plan, place)]
            is_needed = purpose == "rows" and not more
            actions = {
                text: partial(act, place) for text, act in self._on_source.items() if text != "Remove" or not is_needed
            }
            earlier = f"{more - MOST_FILES_LISTED} more, and " if place == more > MOST_FILES_LISTED else ""
            self._add(PURPOSES[purpose], earlier + source.name, ". ".join(steps), actions)
        for name, formula in spec.roles.derived:
            self._add(
                "Formula", name, f"= {formula}", {text: partial(act, name) for text, act in self._on_formula.items()}
            )

    def _add(self, title: str, name: str, detail: str, actions: Actions) -> None:
        heading, steps = label(title, "muted"), OneLine("muted")
        heading.setFixedWidth(TITLE_WIDTH)
        steps.setText(detail)
        links = [button(text, action, "link") for text, action in actions.items()]
        for link in links:
            link.setAccessibleName(f"{link.text()} {name}")
        self._lines.addWidget(frame(row(heading, label(shortened(name, 44), "title"), (steps, 1), *links, spacing=12)))
