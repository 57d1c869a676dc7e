"""Saving a plot as a file, with a preview."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from regscope.base.errors import InputError
from regscope.charts.picture import image_of, save_picture
from regscope.figures.figure import Figure, Viewport
from regscope.figures.paper import (
    CM_PER_UNIT,
    DEFAULT_DPI,
    DPIS,
    FORMATS,
    PRESETS,
    SIDES,
    Paper,
    reworded,
    usual_size,
    without_flags,
)
from regscope.qt.literal import label
from regscope.window.widgets import prompts
from regscope.window.widgets.controls import NumberBox, Picker
from regscope.window.widgets.layouts import STRETCH, check_box, column, form, frame, row

PREVIEW, PAUSE_MS = QSize(480, 380), 120
SIZES = [("Journal column", "column"), ("Page width", "page"), ("Slide", "slide"), ("Custom", "")]


class FigureDialog(prompts.Sheet):
    def __init__(self, parent: QWidget, figure: Figure, view: Viewport | None, sources: Sequence[Path | None]) -> None:
        super().__init__(parent, "Save plot")
        self._figure, self._view, self._sources = figure, view, sources
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._draw)
        self.format = Picker("Format", self._changed)
        self.format.fill([(text, suffix) for suffix, text in FORMATS.items()], ".svg")
        self.preset, self.unit = Picker("Size", self._use_preset), Picker("Unit", self._show_sides, 6)
        self.unit.fill([("cm", "cm"), ("inches", "in")], "cm")
        self.sides = [NumberBox(name, self._resize, *SIDES, 0.5) for name in ("Width", "Height")]
        self.dpi = NumberBox("Dots per inch", self._changed, *DPIS, 50)
        self.dpi.show_value(DEFAULT_DPI)
        self.texts = {"Title": QLineEdit(figure.title)}
        self.texts |= {"Horizontal axis": QLineEdit(figure.x.label), "Vertical axis": QLineEdit(figure.y.label)}
        for name, box in self.texts.items():
            box.setAccessibleName(name)
            box.setCursorPosition(0)
            box.textChanged.connect(self._changed)
        self.scores = check_box("Show n and the main scores", self._changed)
        self.flags = check_box("Mark the outliers", self._changed)
        self.flags.setChecked(True)
        self.preview, self.problem = QLabel(), label(role="caveat", wrap=True)
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        sides = frame(row(self.sides[0], label("×"), self.sides[1], self.unit, spacing=4))
        self._fields = form({"Format": self.format, "Size": self.preset, "": sides, "dpi": self.dpi, **self.texts})
        self.lay_out(
            row(column(self._fields, self.scores, self.flags, self.problem, STRETCH), self.preview), accept="Save…"
        )
        self.scores.setVisible(bool(figure.scores))
        self.flags.setVisible(len(without_flags(figure).layers) < len(figure.layers))
        self._cm: Sequence[float] = ()
        self._use_preset(usual_size(figure))
        self._draw()

    def accept(self) -> None:
        suffix = self.format.value
        for box in (*self.sides, self.dpi):
            box.interpretText()
        figure = self._worded()
        if path := prompts.file_to_save(
            self, "Save plot", figure.title or "Plot", {suffix: FORMATS[suffix], **FORMATS}
        ):
            try:
                save_picture(figure, self._paper(), path, self._sources, self._view)
            except InputError as error:
                self.problem.setText(error.message)
                self.problem.show()
            else:
                super().accept()

    def _worded(self) -> Figure:
        title, across, up = (box.text() for box in self.texts.values())
        figure = self._figure if self.flags.isChecked() else without_flags(self._figure)
        return reworded(figure, title, across, up, self.scores.isChecked())

    def _paper(self) -> Paper:
        width, height = (min(max(side, SIDES[0]), SIDES[1]) for side in self._cm)  # inches round
        return Paper(width, height, int(self.dpi.value()))

    def _use_preset(self, name: str) -> None:
        self.preset.fill(SIZES, name)
        self._cm = PRESETS.get(name, self._cm)
        self._show_sides(self.unit.value)
        self._changed()

    def _show_sides(self, unit: str) -> None:
        for box, side in zip(self.sides, self._cm, strict=True):
            box.blockSignals(True)
            box.setRange(*(round(end / CM_PER_UNIT[unit], 2) for end in SIDES))
            box.blockSignals(False)
            box.show_value(round(side / CM_PER_UNIT[unit], 2))

    def _resize(self, _: float) -> None:
        self._cm = [box.value() * CM_PER_UNIT[self.unit.value] for box in self.sides]
        self.preset.fill(SIZES, "")
        self._changed()

    def _changed(self, *_: object) -> None:
        self._pause.start()

    def _draw(self) -> None:
        self.problem.hide()
        self._fields.setRowVisible(self.dpi, self.format.value == ".png")
        paper, ratio = self._paper(), self.devicePixelRatioF()
        pixels = QSize(*paper.pixels).scaled(PREVIEW * ratio, Qt.AspectRatioMode.KeepAspectRatio)
        image = image_of(self._worded(), paper, self._view, pixels)
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))
