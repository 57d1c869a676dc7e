import gc
import weakref

from PySide6.QtWidgets import QApplication, QLabel

from regscope.window.help import PAGES
from tests.window.driver import ONE_ROW_DECIDES


def test_closed_files_leave_nothing_behind(app):
    datasets = []
    for index in range(3):
        app.open(ONE_ROW_DECIDES, f"{index}.csv")
        app.press("Show that row")
        assert len(list(app.every_page())) >= 7
        datasets += [weakref.ref(app.result.dataset), weakref.ref(app.result.dataset.actual)]
        app.command("Close")
    gc.collect()
    assert [alive() for alive in datasets] == [None] * 6


def test_help_shows_the_manual_and_the_licences(app):
    app.command("Manual")
    (manual,) = [w for w in QApplication.topLevelWidgets() if w.windowTitle() == "RegScope Manual" and w.isVisible()]
    for index in range(len(PAGES)):
        manual.contents.setCurrentRow(index)
        assert len(manual.page.toPlainText()) > 500
    manual.close()
    app.command("About RegScope")
    assert "LESSER GENERAL PUBLIC LICENSE" in app.dialog.notices.toPlainText()


def test_the_window_fits_a_full_hd_screen_at_double_scale(app):
    app.open(ONE_ROW_DECIDES)
    app.command("Rows")
    for _ in app.every_page():
        needed = app.window.minimumSizeHint()
        assert needed.width() <= 960 and needed.height() <= 510


def test_every_example_card_has_room_for_its_text(app):
    app.settle()
    for text in (text for card in app.window.welcome.examples for text in card.findChildren(QLabel)):
        assert text.isVisible() and text.parent().rect().contains(text.geometry())
        if text.wordWrap():
            assert text.height() >= text.heightForWidth(text.width())
        else:
            assert text.width() >= text.fontMetrics().horizontalAdvance(text.text())
