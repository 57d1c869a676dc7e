"""Writing reports from the window, in a lane of their own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from regscope.charts.picture import report_picture
from regscope.reports.export import Export
from regscope.window.state.session import Session


class Exporting(QObject):
    """Complete the Result on the worker, draw its pictures here one at a time, then write on the worker."""

    ended = Signal(bool)  # whether the file is written

    def __init__(self, session: Session, path: Path) -> None:
        super().__init__(session)
        self._worker, self._session, self.path = session.worker, session, path
        self.ended.connect(self.deleteLater)
        assert session.document is not None and session.document.cache is not None
        compute = partial(Export.of, session.spec_to_keep, self.path, session.document.cache.fork())
        self._submit(compute, partial(self._draw_next, []))

    def _submit(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        self._worker.submit(("export", id(self)), work, done, self._failed, partial(self.ended.emit, False))

    def _failed(self, error: Exception) -> None:
        self._worker.failed.emit(error)
        self.ended.emit(False)

    def _draw_next(self, images: list[bytes], export: Export) -> None:
        waiting = export.illustrations[len(images) :]
        if waiting:
            try:
                image = report_picture(waiting[0].figure, waiting[0].width, waiting[0].height, self.path)
            except Exception as error:  # or the window would wait for this export for ever
                self._failed(error)
                return
            QTimer.singleShot(0, self, partial(self._draw_next, [*images, image], export))
        else:
            self._submit(partial(export.write, images), self._written)

    def _written(self, _: None) -> None:
        self._session.exported.emit(self.path)
        self.ended.emit(True)
