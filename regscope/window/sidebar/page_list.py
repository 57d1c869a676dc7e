"""The flat list of pages, each with the count of its findings."""

from collections import Counter
from collections.abc import Iterable, Mapping

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from regscope.base.formatting import counted
from regscope.window.state.session import Session
from regscope.window.widgets.grid_model import CENTRE, Index, Role

BADGE_WIDTH, BADGE_HEIGHT = 22, 16


class PageList(QListWidget):
    def __init__(self, session: Session, names: Iterable[str]) -> None:
        super().__init__()
        self.names = list(names)
        self.addItems(self.names)
        self.setAccessibleName("Pages")
        self.setProperty("role", "pages")
        self.setItemDelegate(_Badges(session, self))
        for set_policy in (self.setVerticalScrollBarPolicy, self.setHorizontalScrollBarPolicy):
            set_policy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setCurrentRow(0)

    @property
    def listed(self) -> list[str]:
        return [name for line, name in enumerate(self.names) if not self.isRowHidden(line)]

    def show_pages(self, applies: Mapping[str, bool], findings: Counter[str]) -> None:
        for line, name in enumerate(self.names):
            self.setRowHidden(line, not applies[name])
            self.item(line).setData(Role.UserRole, findings[name])
            self.item(line).setData(
                Role.AccessibleDescriptionRole, counted(findings[name], "finding") * bool(findings[name])
            )
        self.ensurePolished()
        self.setFixedHeight(self.sizeHintForRow(0) * len(self.listed) + 2 * self.frameWidth())


class _Badges(QStyledItemDelegate):
    def __init__(self, session: Session, parent: PageList) -> None:
        super().__init__(parent)
        self._session = session

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if count := index.data(Role.UserRole):
            area, theme = QRect(0, 0, BADGE_WIDTH, BADGE_HEIGHT), self._session.theme
            area.moveCenter(option.rect.center())
            area.moveRight(option.rect.right() - 8)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.warning_tint))
            painter.drawRoundedRect(area, 8, 8)
            painter.setPen(QColor(theme.warning))
            painter.drawText(area, CENTRE, str(count))
            painter.restore()
