"""Take the manual's screenshots from the real window.

xvfb-run -s "-screen 0 1400x900x24" python packaging/screenshots.py
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from regscope.project.examples import EXAMPLES
from regscope.window.app import application
from regscope.window.main_window import MainWindow
from regscope.window.pages.overview import OverviewPage

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def wait(milliseconds: int) -> None:
    """QTest's own wait keeps the interpreter's lock, which starves the worker."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def take_all(window: MainWindow) -> None:
    def take(name: str, widget: QWidget = window) -> None:
        wait(300)
        while not window.is_settled():
            wait(100)
        wait(200)
        if name:
            widget.grab().save(str(IMAGES / f"{name}.png"))

    window.set_theme("light")
    window.open_example(EXAMPLES[0])
    take("")
    workspace = window.workspace
    workspace.story.hide()
    take("overview")
    workspace.show_page("Compare")
    take("compare")
    workspace.show_page("Overview")
    assert isinstance(workspace.page, OverviewPage)
    workspace.page.headline.show_rows.click()
    take("selection")
    workspace.rows.exclude()
    dialog = QApplication.activeModalWidget()
    assert dialog is not None
    for reason in dialog.findChildren(QLineEdit):
        reason.setText("Derelict houses, which are valued by hand")
    take("exclusion", dialog)
    dialog.close()
    window.open_example(EXAMPLES[2])
    take("")
    workspace.story.next.click()
    window.session.metric_wanted.emit("rmse")
    take("metrics")
    for example, name in ((3, "weak-spots"), (6, "changes"), (4, "over-time")):
        window.open_example(EXAMPLES[example])
        take(name)
    window.opening.show_columns()
    screen = QApplication.activeModalWidget()
    assert screen is not None
    screen.resize(980, 520)
    take("columns", screen)
    screen.close()
    window.set_theme("dark")
    window.open_example(EXAMPLES[1])
    take("what-if")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        app = application()
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        take_all(window)
        window.worker.close()
        app.quit()


if __name__ == "__main__":
    main()
