"""The part of the Data panel that fits a line."""

from PySide6.QtCore import Qt

from regscope.base.errors import InputError
from regscope.base.formatting import percent
from regscope.chapters.fits import equation as equation_of
from regscope.fits.settings import METHODS
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, Section, TickList
from regscope.window.widgets.layouts import check_box, column, form
from regscope.window.widgets.option_controls import OptionBox

HOLDOUTS = (0, 0.1, 0.2, 0.25, 0.3, 0.5)


class FitSection(Section):
    def __init__(self, session: Session) -> None:
        features = TickList("Features", 5)
        methods = {method: check_box(name, self._choose_methods) for method, name in METHODS.items()}
        degree = OptionBox(session, "degree")
        holdout = Picker("Test rows", lambda share: session.edit(fitting={"holdout": share}), 6)
        seed = OptionBox(session, "seed")
        origin = check_box("Through the origin", lambda on: session.edit(fitting={"intercept": not on}))
        equation = label(role="small", wrap=True)
        equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        fields = form({"Degree": degree, "Test rows": holdout, "Seed": seed})
        super().__init__(
            "Fit a line",
            column(label("Features", "muted"), features, *methods.values(), fields, origin, equation, spacing=5),
        )
        self._session = session
        self.features, self.methods, self.degree, self.holdout = features, methods, degree, holdout
        self.seed, self.origin, self.equation = seed, origin, equation
        features.ticked.connect(self._choose_features)

    def show_result(self, result: Result) -> None:
        roles, fitting = self._session.roles, self._session.spec.fitting
        taken = (roles.actual, *(roles.predicted or ()))
        offered = [found for found in result.dataset.columns if found.name not in taken]
        offered.sort(key=lambda found: found.kind == "text")  # numbers first: most text is ids and remarks
        self.features.fill(
            list(dict.fromkeys([*(found.name for found in offered), *result.dataset.features])), roles.features or ()
        )
        chosen = fitting.methods or (() if roles.predicted else ("ols",))
        for method, box in self.methods.items():
            box.setChecked(method in chosen)
        shares = dict.fromkeys([*HOLDOUTS, fitting.holdout or 0])
        self.holdout.fill([("Automatic", None), *((percent(s) if s else "None", s) for s in shares)], fitting.holdout)
        self.origin.setChecked(not fitting.intercept)
        self.equation.setText("\n".join(equation_of(result, name) for name in result.cohort.lines))
        self.equation.setVisible(bool(result.cohort.lines))

    def _choose_features(self, names: tuple[str, ...]) -> None:
        if names or self._session.roles.predicted:
            self._session.edit(roles={"features": names})
        else:
            self._session.failed.emit(
                InputError("A fit needs a feature. Tick the new one before unticking the last."), None
            )
            self._session.changed.emit()

    def _choose_methods(self, _: bool) -> None:
        self._session.edit(
            fitting={"methods": tuple(method for method, box in self.methods.items() if box.isChecked())}
        )
        self._session.changed.emit()
