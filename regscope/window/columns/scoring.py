"""The few settings that say how the rows count."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFrame

from regscope.qt.literal import label
from regscope.study.spec import Spec
from regscope.window.widgets.controls import NumberBox
from regscope.window.widgets.layouts import STRETCH, check_box, column, row


class ScoringPanel(QFrame):
    """`change` takes changes of the Spec."""

    def __init__(self, change: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self.common_rows = check_box(
            "Rank every model, on the rows that all of them predict", lambda on: change({"scope": {"common_rows": on}})
        )
        self.independent = check_box("The rows are independent", lambda on: change({"independent": on}))
        self.predictors = NumberBox(
            "Predictors", lambda count: change({"predictors": (("", int(count)),) if count >= 0 else ()}), -1, 1_000_000
        )
        self.predictors.setSpecialValueText("Unknown")
        self.setLayout(
            column(
                self.common_rows,
                label(
                    "Otherwise a model that predicts too few rows is scored apart, and does not shrink the review.",
                    "small",
                ),
                self.independent,
                label(
                    "Otherwise intervals allow for neighbouring rows being alike, which only ever widens them.", "small"
                ),
                row(label("Predictors in each model"), self.predictors, STRETCH),
                label("For adjusted R².", "small"),
                STRETCH,
                spacing=6,
                margin=8,
            )
        )

    def show_spec(self, spec: Spec) -> None:
        self.common_rows.setChecked(spec.scope.common_rows)
        self.independent.setChecked(spec.independent)
        self.predictors.show_value(dict(spec.predictors).get("", -1))
