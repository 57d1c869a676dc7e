"""Render resources/icon.svg to resources/icon.png, from which the build makes every other size and format."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

RESOURCES = Path(__file__).resolve().parent.parent / "resources"

if __name__ == "__main__":
    application = QGuiApplication(["render_icon", "-platform", "offscreen"])
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(RESOURCES / "icon.svg")).render(painter)
    image.save(str(RESOURCES / "icon.png"))
