"""A plot as a high-resolution image. Drawing must happen on the GUI thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QIODevice, Qt
from PySide6.QtGui import QImage

from regscope.plots.chart import Chart
from regscope.plots.figure import Figure, Frame, View
from regscope.plots.theme import LIGHT

REPORT_SCALE = 2
SIZES = {"what_if": (300, 280), "segments": (900, 300)}
USUAL_SIZE = (450, 320)
PIXELS_PER_CATEGORY = {"segments": 44, "comparison": 19}


@dataclass(frozen=True)
class Picture:
    section: str
    title: str
    caption: str
    png: bytes
    width: int  # in logical pixels
    height: int


def draw(section: str, figure: Figure) -> Picture:
    width, height = SIZES.get(section, USUAL_SIZE)
    height = max(height, 100 + len(figure.y.names) * PIXELS_PER_CATEGORY.get(section, 0))
    png = as_png(image_of(figure, width, height, REPORT_SCALE))
    return Picture(section, figure.title, figure.caption, png, width, height)


def image_of(
    figure: Figure, width: int, height: int, scale: int, view: View | None = None, frames: Sequence[Frame] = ()
) -> QImage:
    """In the light theme, which suits paper and slides."""
    chart = Chart()
    chart.setStyleSheet(f"Chart {{ background: {LIGHT.card}; border: none }} QLabel {{ color: {LIGHT.text} }}")
    chart.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    chart.setFixedSize(width, height)
    chart.canvas.prepare_export(scale)
    chart.show_figure(replace(figure, frames=frames or figure.frames), LIGHT)
    chart.show()
    if view is not None:
        chart.canvas.look_at(view)
    # pyqtgraph lays its axes out through posted events.
    QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    image = QImage(width * scale, height * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(LIGHT.card)
    chart.render(image)
    chart.hide()
    chart.deleteLater()
    return image


def as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
