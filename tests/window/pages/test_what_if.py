import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.window.driver import ONE_ROW_DECIDES


def test_a_slider_recomputes_only_the_scenarios_and_undoes_in_one_step(app):
    app.open(ONE_ROW_DECIDES)
    page = app.show("What if")
    scoring, slider = app.result.scoring, page.controls.size_slider
    for _ in range(3):
        app.qtbot.keyClick(slider, Qt.Key.Key_PageUp)
        app.settle()
    assert app.result.scoring is scoring
    # Only the first row moves, and `a` is 3 too high there.
    assert page.table.view.grid.rows[1][1].value == pytest.approx((27 + 5.5 * np.std(np.arange(10, 101, 10)) - 3) / 10)
    app.command("Undo")
    assert slider.value() == 25 and not app.session.can_step(-1)


def test_what_if_follows_the_model_on_show(app):
    app.open(ONE_ROW_DECIDES)
    page, shift = app.show("What if"), 2.5 * np.std(np.arange(10, 101, 10))
    # Only the first row moves. There `a` is 3 too high, and `b` 1.
    for model, others, too_high in (("b", 33, 1), ("a", 27, 3), ("b", 33, 1)):
        app.choose(app.workspace.model, model)
        assert page.table.view.grid.rows[1][1].value == pytest.approx((others + shift - too_high) / 10)
