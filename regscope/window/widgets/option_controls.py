"""Controls made from an option's declaration. They edit the Spec, and follow it through undo and refusals."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QCheckBox

from regscope.base.options import settings_of
from regscope.qt.literal import explain
from regscope.study.spec import Spec
from regscope.window.state.session import Session
from regscope.window.widgets.controls import NumberBox

LARGEST, NEAR_AN_OPEN_END = 1e15, 1e-9


class OptionBox(NumberBox):
    def __init__(self, session: Session, name: str, step: float = 1) -> None:
        setting = settings_of(Spec)[name]
        kind, allowed = type(setting.default), setting.option.allowed
        assert allowed is not None
        low = allowed.low + NEAR_AN_OPEN_END if allowed.above else allowed.low
        high = allowed.high - NEAR_AN_OPEN_END if allowed.below else min(allowed.high, LARGEST)
        super().__init__(
            setting.option.label, lambda value: session.set_option(name, kind(value)), low, high, kind(step)
        )
        self._session, self._setting = session, setting
        explain(self, f"{setting.option.label}: {setting.option.help}")
        session.changed.connect(self._follow)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        if self._session.document is not None:
            self.show_value(min(self._setting.of(self._session.spec), LARGEST))


class OptionSwitch(QCheckBox):
    def __init__(self, session: Session, name: str, tip: str = "") -> None:
        setting = settings_of(Spec)[name]
        super().__init__(setting.option.label)
        self._session, self._setting = session, setting
        explain(self, tip)
        self.clicked.connect(lambda: session.edit(**setting.change(self.isChecked())))
        session.changed.connect(self._follow)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        if self._session.document is not None:
            self.setChecked(self._setting.of(self._session.spec))
