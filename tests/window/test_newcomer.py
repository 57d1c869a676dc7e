import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QListWidget, QWidget

from regscope.project.examples import EXAMPLES
from regscope.project.storage import load_project
from regscope.window.widgets.grid_view import GridView
from regscope.window.widgets.layouts import tab_stops
from tests.reports.reviews import words_of
from tests.window.driver import Y, csv_of

KEY, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def texts_of(widget):
    match widget:
        case QLabel() | QAbstractButton():
            return [widget.text()]
        case QComboBox():
            return [widget.currentText()]
        case QListWidget():
            return [widget.item(at).text() for at in range(widget.count()) if not widget.isRowHidden(at)]
        case GridView():
            return [cell.text for cell in widget.grid.header]
    return []


def test_a_plain_file_shows_few_words_and_controls(app):
    app.open(csv_of(actual=Y, predicted=Y + np.random.default_rng(1).standard_t(3, len(Y))))
    shown = [widget for widget in app.window.findChildren(QWidget) if widget.isVisible()]
    assert len(" ".join(text for widget in shown for text in texts_of(widget)).split()) <= 95
    assert len(list(tab_stops(app.window.centralWidget()))) <= 18
    assert app.workspace.page_list.isVisible() and "Compare" not in app.workspace.page_list.listed


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_each_hint_stands_over_its_page_and_model_and_every_control_has_a_plain_name(app, example):
    app.window.open_example(example)
    app.settle()
    for hint in example.hints:
        assert app.workspace.story.text.text() == hint.text and app.page is app.workspace.pages[hint.page]
        assert app.session.focus == (hint.model or app.result.reviewed)
        for stop in tab_stops(app.window.centralWidget()):
            assert stop.accessibleName() or stop.text()
            assert "<span" not in stop.accessibleDescription()
        app.click(app.workspace.story.next)
    assert app.workspace.story.isHidden()


def press(app, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget() or app.window, key, modifier)
    app.settle()


def tab_to(app, name):
    for _ in range(60):
        focused = QApplication.focusWidget()
        if focused and name in (focused.accessibleName(), *texts_of(focused)[:1]):
            return focused
        press(app, KEY.Key_Tab)
    raise AssertionError(f"Tab never reaches {name}.")


def activate(app, window):
    window.activateWindow()
    app.qtbot.waitUntil(window.isActiveWindow)


def test_getting_started_can_be_done_by_keyboard(app, answers):
    activate(app, app.window)
    tab_to(app, "Example: House prices")
    press(app, KEY.Key_Return)
    tab_to(app, "Rank by")
    press(app, KEY.Key_Up)
    assert app.result.metric.key != "rmse"
    press(app, KEY.Key_Down)
    press(app, KEY.Key_2, CONTROL)
    assert app.page is app.workspace.pages["Outliers"]
    press(app, KEY.Key_1, CONTROL)
    tab_to(app, "Show those rows")
    press(app, KEY.Key_Return)
    assert app.selected == [43, 390]
    press(app, KEY.Key_E, CONTROL)
    activate(app, app.dialog)
    QTest.keyClicks(QApplication.focusWidget(), "derelict")
    press(app, KEY.Key_Return)
    activate(app, app.window)
    answers.extend([app.folder / "p.regscope", app.folder / "r.pdf"])
    press(app, KEY.Key_S, CONTROL)
    press(app, KEY.Key_P, CONTROL)
    activate(app, app.dialog)
    tab_to(app, "Export…")
    press(app, KEY.Key_Return)
    assert load_project(app.folder / "p.regscope").spec.exclusions[0].reason == "derelict"
    assert "derelict" in words_of(app.folder / "r.pdf")


def test_see_why_comes_before_the_plots(app):
    app.window.open_example(EXAMPLES[3])
    app.settle()
    stops = list(tab_stops(app.show("Overview")))
    assert [texts_of(stop) for stop in stops].index(["See why"]) < stops.index(app.page.scatter.canvas)
