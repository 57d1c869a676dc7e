"""The part of the Data panel that fits a line."""

from PySide6.QtCore import Qt

from regscope.errors import InputError
from regscope.fits.settings import HIGHEST_DEGREE, METHODS
from regscope.formatting import brief, percent
from regscope.plots.literal import label
from regscope.study.result import Result
from regscope.window.controls import NumberBox, Picker, Section, TickList
from regscope.window.session import Session
from regscope.window.widgets import check_box, column, form

HOLDOUTS = (0, 0.1, 0.2, 0.25, 0.3, 0.5)


class FitSection(Section):
    def __init__(self, session: Session) -> None:
        features = TickList("Features", 5)
        methods = {method: check_box(name, self._choose_methods) for method, name in METHODS.items()}
        degree = NumberBox("Degree", lambda value: session.edit(fitting={"degree": int(value)}), 1, HIGHEST_DEGREE)
        holdout = Picker("Held out", lambda share: session.edit(fitting={"holdout": share}), 6)
        seed = NumberBox("Seed", lambda value: session.edit("seed", fitting={"seed": int(value)}), 0, 2**32 - 1)
        origin = check_box("Through the origin", lambda on: session.edit(fitting={"intercept": not on}))
        equation = label(role="small", wrap=True)
        equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        fields = form({"Degree": degree, "Held out": holdout, "Seed": seed})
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
        numeric = [found.name for found in result.dataset.columns if found.kind != "text" and found.name not in taken]
        self.features.fill(numeric, roles.features or ())
        chosen = fitting.methods or (() if roles.predicted else ("ols",))
        for method, box in self.methods.items():
            box.setChecked(method in chosen)
        shares = dict.fromkeys([*HOLDOUTS, fitting.holdout or 0])
        self.holdout.fill([("Automatic", None), *((percent(s) if s else "None", s) for s in shares)], fitting.holdout)
        self.degree.show_value(fitting.degree)
        self.seed.show_value(fitting.seed)
        self.origin.setChecked(not fitting.intercept)
        self.equation.setText("\n".join(_equation(name, result) for name in result.cohort.lines))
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


def _equation(name: str, result: Result) -> str:
    line = result.cohort.lines[name]
    intercept, coefficients = line.expanded()
    pairs = list(zip(coefficients, line.basis.terms, strict=True))
    terms = [f"{'−' if value < 0 else '+'} {brief(abs(value), 4)} × {term}" for value, term in pairs[:12]]
    return " ".join([f"{name} = {brief(intercept, 4)}", *terms, "…" * (len(pairs) > 12)])
