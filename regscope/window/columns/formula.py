"""Writing the formula of a new column."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.data.formulas import FUNCTIONS, as_written, parse_formula
from regscope.qt.literal import label
from regscope.window.widgets.controls import Picker, named
from regscope.window.widgets.layouts import STRETCH, button, check_box, form, row
from regscope.window.widgets.prompts import Sheet

HELP = f"It is worked out row by row, from numbers, columns, + − * / % **, comparisons, and {listing(FUNCTIONS, 9)}."


class FormulaDialog(Sheet):
    """`keep` takes the name, the formula, and whether the column is to be scored. It may refuse them."""

    def __init__(
        self,
        parent: QWidget,
        columns: Sequence[str],
        models: Sequence[str],
        keep: Callable[[str, str, bool], None],
        former: tuple[str, str] = ("", ""),
    ) -> None:
        super().__init__(parent, "New column")
        self._keep, self._models = keep, models
        self.name = QLineEdit(former[0], placeholderText="new column")
        self.formula = QLineEdit(former[1], placeholderText="such as (forest + linear) / 2, or actual * price")
        self.insert = Picker("Insert a column", self._insert_column, 16)
        self.insert.setPlaceholderText("Insert a column")
        self.insert.fill(named(dict.fromkeys((*models, *columns))), None)
        signs = [button(sign, partial(self.formula.insert, sign if sign in "()" else f" {sign} ")) for sign in "+-*/()"]
        blend = button("Average of the models", self._blend, "link")
        self.is_model = check_box("Score it as a model", lambda _: None)
        self.is_model.setChecked(former[0] in models)
        self.fault = label(role="caveat", wrap=True)
        self.lay_out(
            form({"Name": self.name, "Formula": self.formula}),
            row(self.insert, *signs, STRETCH, blend),
            label(HELP, "small", wrap=True),
            self.is_model,
            self.fault,
            accept="Change" if former[0] else "Add",
        )
        blend.setVisible(len(models) > 1 and not former[0])
        self.fault.hide()
        self.resize(640, self.heightForWidth(640))

    def accept(self) -> None:
        name, formula = self.name.text().strip() or self.name.placeholderText(), self.formula.text().strip()
        try:
            parse_formula(name, formula)
            self._keep(name, formula, self.is_model.isChecked())
        except InputError as error:
            self.fault.setText(error.message)
            self.fault.show()
        else:
            super().accept()

    def _insert_column(self, name: str) -> None:
        self.formula.insert(as_written(name))
        self.insert.setCurrentIndex(-1)
        self.formula.setFocus()

    def _blend(self) -> None:
        self.name.setText(self.name.text() or "blend")
        self.formula.setText(f"mean({', '.join(map(as_written, self._models))})")
        self.is_model.setChecked(True)
