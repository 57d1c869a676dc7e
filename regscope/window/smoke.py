"""The window's part in a smoke test: wait until each page has drawn, save screenshots, and exit with the verdict."""

import logging
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Slot
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from regscope.charts.chart import Chart
from regscope.project.examples import EXAMPLES
from regscope.window.pages.metrics import MetricsPage

PATIENCE_SECONDS = 120
POLL_MILLISECONDS = 50
# Backgrounds, axes and text are near grey: their red, green and blue differ by less than this.
COLOURED = 50
FEWEST_COLOURED_PIXELS = 100


def watch(window: Any, screenshot: Path) -> None:
    if not sys.argv[1:]:
        window.open_example(EXAMPLES[0])
    Watcher(window, screenshot, filter(None, os.environ.get("REGSCOPE_SMOKE_PAGES", "").split(",")))


class Watcher(QObject):
    """Checks the page that the window opens on, then each of `pages`, whose screenshots end in their names."""

    def __init__(self, window: Any, screenshot: Path, pages: Iterable[str] = ()) -> None:
        super().__init__(window)
        self._window = window
        self._screenshot = screenshot
        self._waiting = [(page, screenshot.with_stem(f"{screenshot.stem} {page}")) for page in pages]
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        self._settled = False
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @Slot()
    def _poll(self) -> None:
        try:
            # Twice in a row, because Qt lays out what was last drawn on a later turn of its event loop.
            was_settled, self._settled = self._settled, self._window.is_settled()
            if not (was_settled and self._settled) and time.monotonic() < self._deadline:
                return
            fault = self._fault()
            if not self._window.grab().save(str(self._screenshot)):
                fault = fault or f"{self._screenshot} cannot be written"
            if self._waiting and not fault:
                page, self._screenshot = self._waiting.pop(0)
                self._deadline, self._settled = time.monotonic() + PATIENCE_SECONDS, False
                self._window.workspace.show_page(page)
                return
        except Exception as error:
            # The app's own handler would show a dialog, and wait for someone to close it.
            logging.exception("The smoke test has hit a fault.")
            fault = repr(error)
        self._timer.stop()
        if fault:
            print(f"regscope: the smoke test has failed at {self._screenshot.name}: {fault}.", file=sys.stderr)
        QApplication.exit(1 if fault else 0)

    def _fault(self) -> str:
        if not self._window.is_settled():
            return f"the window is still busy after {PATIENCE_SECONDS} seconds"
        if self._window.session.result is None:
            return "the window has no result"
        charts = [chart for chart in self._window.findChildren(Chart) if chart.isVisible()]
        if pages := [page for page in self._window.findChildren(MetricsPage) if page.isVisible()]:
            return "" if pages[0].working.text() else "no metric is worked out"
        # The canvas alone, because a legend is coloured even beside an empty plot.
        if not any(coloured_pixels(chart.canvas) >= FEWEST_COLOURED_PIXELS for chart in charts):
            return f"none of the {len(charts)} visible plots has painted its data"
        return ""


def coloured_pixels(widget: QWidget) -> int:
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3]
    # Subpixel smoothing gives grey text coloured fringes, but never two alike side by side.
    solid = (pixels[1:] == pixels[:-1]).all(axis=1)
    return int((np.ptp(pixels[1:][solid], axis=1) > COLOURED).sum())
