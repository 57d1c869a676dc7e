"""Every column with a few of its values, its role as a menu, and the reason."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Slot
from PySide6.QtGui import QColor, QFont, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from regscope.base.formatting import shortened
from regscope.chapters.reading import IGNORED, RANGE_ROLES, ColumnLine
from regscope.data.plan import COLUMN_ROLES
from regscope.figures.theme import Theme
from regscope.qt.literal import LONGEST_LINE, no_mnemonic, rich
from regscope.window.widgets.grid_model import Index

NAME, VALUES, ROLE, REASON = range(4)
HEADINGS = ("Column", "Values", "Role", "Why")
LINE_HEIGHT = 26
# By the fields of Roles. None stands for a line across the menu.
MENU = (
    ("actual", "The true values"),
    ("predicted", "A model's predictions"),
    ("features", "What a line is fitted on"),
    ("weight", "How much each row counts"),
    None,
    ("order", "The time or sequence of the rows. A fit holds out the last ones"),
    ("series", "Tells apart the series over time, such as items or stores"),
    ("origin", "When each forecast was made"),
    ("horizon", "How many steps ahead each forecast is"),
    None,
    ("keys", "Says which rows are the same observation, across files or models"),
    ("cluster", "A subject that has several rows, such as a store. Intervals allow for it"),
    ("split", "Marks the training and the held-out rows"),
    ("target_column", "Names the quantity of each row, where several are stacked"),
    ("model_column", "Names the model of each row"),
    ("model_settings", "Tells models apart further, as a tuning parameter does"),
)
OF_NUMBERS = ("actual", "predicted", "weight")
OF_STAND_INS = ("order", "series", "cluster")


class ColumnModel(QAbstractTableModel):
    def __init__(self, parent: QTableView, theme: Theme) -> None:
        super().__init__(parent)
        self._theme, self._bold = theme, QFont(parent.font())
        self._bold.setWeight(QFont.Weight.DemiBold)
        self.lines: Sequence[ColumnLine] = ()
        self._samples: Mapping[str, str] = {}

    def show(self, lines: Sequence[ColumnLine], samples: Mapping[str, str]) -> None:
        self.beginResetModel()
        self.lines, self._samples = lines, samples
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.lines)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        return HEADINGS[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        line, at = self.lines[index.row()], index.column()
        roles = ", ".join(line.roles).capitalize() or "None"
        reason = line.reason[:1].upper() + line.reason[1:]
        text = (line.name, self._samples.get(line.name, ""), f"{roles}{'' if line.sure else '?'}  ▾", reason)[at]
        if role == Qt.ItemDataRole.DisplayRole:
            return shortened(text, LONGEST_LINE)
        if role == Qt.ItemDataRole.ToolTipRole:
            return rich("Click to choose its role" if at == ROLE else text)
        if role == Qt.ItemDataRole.ForegroundRole and at != NAME:
            return QColor(self._theme.accent if at == ROLE else self._theme.muted)
        if role == Qt.ItemDataRole.FontRole and at in (NAME, ROLE) and line.roles:
            return self._bold
        return QColor(self._theme.warning_tint) if role == Qt.ItemDataRole.BackgroundRole and not line.sure else None


class ColumnTable(QTableView):
    """`assign` takes a name, a field of Roles or "" for none, and whether the name is to have that role."""

    def __init__(
        self, theme: Theme, assign: Callable[[str, str, bool], None], add_to_range: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._assign, self._add_to_range = assign, add_to_range
        self._stand_ins: Mapping[str, Sequence[str]] = {}
        self._holders: Mapping[str, Sequence[str]] = {}
        self.cells = ColumnModel(self, theme)
        self.setModel(self.cells)
        self.setAccessibleName("Columns and their roles")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(LINE_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(REASON, QHeaderView.ResizeMode.Stretch)
        for at, width in ((NAME, 190), (VALUES, 220), (ROLE, 170)):
            header.resizeSection(at, width)
        self.clicked.connect(self._open_menu)

    def show_lines(
        self,
        lines: Sequence[ColumnLine],
        samples: Mapping[str, str],
        stand_ins: Mapping[str, Sequence[str]],
        holders: Mapping[str, Sequence[str]],
    ) -> None:
        """`stand_ins` holds what can be made of a column, such as month(day), and `holders` who has each role."""
        self._stand_ins, self._holders = stand_ins, holders
        # The same columns keep their places, so that the table does not shuffle under the mouse.
        places = {line.name: place for place, line in enumerate(self.cells.lines)}
        if places.keys() == {line.name for line in lines}:
            current, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
            self.cells.show(sorted(lines, key=lambda line: places[line.name]), samples)
            self.selectRow(current)
            self.verticalScrollBar().setValue(scrolled)
        else:
            self.cells.show(sorted(lines, key=lambda line: line.sure), samples)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._open_menu(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def menu_of(self, line: ColumnLine) -> QMenu:
        menu, is_number = QMenu(self), line.field.cells.kind == "number"
        menu.setToolTipsVisible(True)
        for entry in MENU:
            if entry is None:
                menu.addSeparator()
            elif is_number or entry[0] not in OF_NUMBERS or COLUMN_ROLES[entry[0]] in line.roles:
                name = line.field.own_name if entry[0] == "keys" else line.name
                self._offer(menu, name, *entry, COLUMN_ROLES[entry[0]] in line.roles)
        for name in self._stand_ins.get(line.name, ()):
            within = menu.addMenu(no_mnemonic(f"Use {shortened(name, 40)} as"))
            for role in OF_STAND_INS:
                self._offer(within, name, role, "", name in self._holders[role])
        menu.addSeparator()
        if is_number:
            menu.addAction("Part of a range…", partial(self._add_to_range, line.name))
        if not {*line.roles} & {*RANGE_ROLES}:
            menu.addAction("None", partial(self._assign, line.name, "", True)).setToolTip("It only describes the rows")
        self._offer(menu, line.name, IGNORED, "No role, and never searched for weak spots", IGNORED in line.roles)
        return menu

    def _offer(self, menu: QMenu, name: str, role: str, tip: str, has_it: bool) -> None:
        action = menu.addAction(
            COLUMN_ROLES.get(role, role).capitalize(), partial(self._assign, name, role, not has_it)
        )
        action.setCheckable(True)
        action.setChecked(has_it)
        action.setToolTip(tip)

    @Slot(QModelIndex)
    def _open_menu(self, index: QModelIndex) -> None:
        menu = self.menu_of(self.cells.lines[index.row()])
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index.siblingAtColumn(ROLE)).bottomLeft()))
