import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage, QTextDocument
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from regscope.metrics.registry import METRICS
from regscope.metrics.sizes import MEAN_ERROR
from regscope.plots.theme import DARK, LIGHT
from regscope.window.help import PAGES
from regscope.window.panels.page import Plot
from tests.window.driver import LEFT, ONE_ROW_DECIDES, csv_of

RANDOM = np.random.default_rng(0)
Y = RANDOM.normal(50, 10, 120).round(2)
SHAPES = {
    "one row": (csv_of(y=[3], p=[5]), {"predicted": ["p"]}),
    "three rows": (csv_of(y=[1, 2, 4], p=[1, 3, 3], q=[2, 2, 2]), {"predicted": ["p", "q"]}),
    "constants": (csv_of(y=[0.1] * 12, p=[0.1] * 12, q=[0.1] * 12), {"predicted": ["p", "q"], "metric": "r2"}),
    "undefined": (csv_of(y=Y - 50, p=Y - 49, q=-Y), {"predicted": ["p", "q"], "metric": "rmsle"}),
    "twenty models": (
        csv_of(y=Y, **{f"m{i}": Y + RANDOM.normal(0, 1 + i, 120) for i in range(20)}),
        {"predicted": [f"m{i}" for i in range(20)]},
    ),
    "weights": (csv_of(y=Y, p=Y[::-1], w=np.arange(120) % 3), {"predicted": ["p"], "weight": "w"}),
    "huge": (csv_of(y=Y * 1e200, p=Y[::-1] * 1e200), {"predicted": ["p"]}),
    "fits": (
        csv_of(y=Y, x=Y + RANDOM.normal(0, 3, 120)),
        {"feature": ["x"], "fit": ["ols", "huber", "theil-sen"], "refit": True},
    ),
    "exact fit": (csv_of(y=[2, 4], x=[1, 2]), {"feature": ["x"]}),
}


def pixels_of(widget, colour, tolerance=60):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    values = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
    return np.abs(values - QColor(colour).getRgb()[:3]).max(axis=2) <= tolerance


@pytest.mark.parametrize("shape", SHAPES)
def test_every_view_copes(app, shape):
    text, options = SHAPES[shape]
    app.open(text, actual="y", by="y", **options)
    app.command("Rows")
    for view in ("histogram", "Q-Q plot", "by row number"):
        app.choose(app.page.residual_place, view)
        app.window.grab()
    for page in app.every_page():
        assert page.currentIndex() == 1
        assert all(plot.canvas.figure.message != "Drawing…" for plot in page.findChildren(Plot) if plot.isVisible())
        app.window.grab()
    assert not app.message
    assert len(app.listed()) == text.count("\n") - 1


def test_every_metric_can_rank_the_models(app):
    app.open(ONE_ROW_DECIDES)
    app.show("Compare")
    for metric in METRICS.values():
        app.choose(app.workspace.main_metric, metric.label)
        assert app.result.metric is metric and metric.label.lower() in app.page.headline.answer.text().lower()


def test_plots_paint_in_the_colours_of_the_theme(app):
    app.open(ONE_ROW_DECIDES)
    for name, theme in (("Dark", DARK), ("Light", LIGHT)):
        app.command(name)
        for plot in app.page.plots:
            assert pixels_of(plot.canvas, theme.card, 0).mean() > 0.5
            assert pixels_of(plot.canvas, theme.series[0]).sum() > 100


def test_awkward_names_show_literally_everywhere(app):
    names = ["<b>x</b>", "R&D", "=1+1", "价格"]
    columns = {name: Y + RANDOM.normal(0, 1 + at, 120) for at, name in enumerate(names)}
    groups = np.array(names)[np.arange(120) % 4]
    app.open(
        csv_of(**{"age<30": Y, **columns, "R&D 2": columns["R&D"], "g": groups}),
        actual="age<30",
        predicted=[*names, "R&D 2"],
        by="g",
    )

    def shown(html):
        document = QTextDocument()
        document.setHtml(html)
        return document.toPlainText()

    axes = app.page.scatter.canvas.centralWidget
    assert axes.getAxis("left").label.toPlainText().strip() == "Actual age<30"
    assert axes.getAxis("bottom").label.toPlainText().strip() == "Predicted by <b>x</b>"
    assert "Leave R&&D 2 out" in [button.text() for button in app.page.findChildren(QAbstractButton)]
    assert shown(app.workspace.data.models.item(0).toolTip()) == "<b>x</b>"
    for page in app.every_page():
        assert all(label.textFormat() == Qt.TextFormat.PlainText for label in page.findChildren(QLabel))
        assert not [w.toolTip() for w in page.findChildren(QWidget) if "<b>" in w.toolTip()]
    app.show("Overview").table.view.copy_to_clipboard()
    assert "\n'=1+1\t" in QApplication.clipboard().text()
    app.command("Rows")
    app.press("Copy")
    assert "\t=1+1" not in QApplication.clipboard().text()


def test_a_slider_recomputes_only_the_scenarios_and_undoes_in_one_step(app):
    app.open(ONE_ROW_DECIDES)
    page = app.show("Outliers", "What if")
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
    page, shift = app.show("Outliers", "What if"), 2.5 * np.std(np.arange(10, 101, 10))
    # Only the first row moves. There `a` is 3 too high, and `b` 1.
    for model, others, too_high in (("b", 33, 1), ("a", 27, 3), ("b", 33, 1)):
        app.choose(app.workspace.model, model)
        assert page.table.view.grid.rows[1][1].value == pytest.approx((others + shift - too_high) / 10)


def test_a_decimal_comma_typed_into_a_box_is_a_decimal(app):
    app.open(ONE_ROW_DECIDES)
    box = app.show("Outliers", "In your data").cutoff
    box.selectAll()
    app.qtbot.keyClicks(box, "2,5\r")
    app.settle()
    assert app.result.spec.cutoff == 2.5


def test_adjusted_r2_asks_for_its_predictor_count_in_place(app):
    app.open(ONE_ROW_DECIDES)
    app.click_cell(app.page.table.view, 0, 7)
    app.qtbot.keyClicks(app.dialog.focusWidget(), "3")
    app.press("Set", app.dialog)
    assert app.metric("a", "adjusted_r2") == pytest.approx(1 - (90 / 8250) * 9 / 6)


def test_a_click_explains_a_number_or_a_dash(app):
    app.open("actual,predicted\n4,5\n9,-3\n20,18\n")
    app.click_cell(app.page.table.view, 0, 1)
    assert "off by 5.00 on average" in app.page.table.caption.text()
    app.click_cell(app.page.table.view, 0, 5)
    assert "row 3" in app.page.table.caption.text()


def test_models_are_ticked_off_and_a_refused_change_is_taken_back(app):
    app.open(csv_of(y=Y, a=Y + 1, b=Y - 2, twice=2 * Y + 2), actual="y", predicted=["a", "b"])
    panel = app.workspace.data
    app.tick_item(panel.models, "a")
    assert app.result.models == ["b"]
    app.click(panel.fit.heading)
    app.tick_item(panel.fit.features, "a")
    app.tick(panel.fit.methods["ols"])
    assert app.result.models == ["b", "ols"]
    app.tick_item(panel.fit.features, "twice")
    assert "collinear" in app.message and panel.fit.features.values == ("a",)


def test_a_check_is_fixed_with_one_click_and_the_headline_says_so(app):
    app.open(csv_of(actual=Y, predicted=np.log(Y + 1.5)))
    app.press("Rescale it")
    assert app.metric("predicted", "mae") == pytest.approx(0.5)
    assert "exp" in app.page.headline.caveat.text()


def test_requirements_are_typed_and_a_thousands_comma_is_not_misread(app):
    app.open(ONE_ROW_DECIDES)
    page = app.show("Compare")
    app.qtbot.keyClicks(page.required, "mae <= 3.2, r2 > 0.5\r")
    app.settle()
    assert [[cell.text for cell in line] for line in page.requirements.view.grid.rows] == [
        ["a", "Passes", "Passes"],
        ["b", "Fails", "Passes"],
    ]
    page.required.selectAll()
    app.qtbot.keyClicks(page.required, "mae <= 1,500\r")
    app.settle()
    assert "not a requirement" in app.message


def test_too_many_segments_are_refused_and_the_review_goes_on(app):
    app.open(csv_of(name=[f"n{i}" for i in range(2_500)], actual=np.arange(2_500), predicted=np.arange(2_500) + 1))
    page = app.show("Segments")
    app.choose(page.by, "name")
    assert "limited to" in app.message and page.by.currentText() == "Nothing"
    assert page.currentIndex() == 1


def test_a_plot_is_saved_and_copied_at_high_resolution(app, answers):
    app.open(ONE_ROW_DECIDES)
    answers.append(app.folder / "plot.png")
    app.page.residuals.save_image()
    assert QImage(str(app.folder / "plot.png")).width() == 2400
    app.page.residuals.copy_to_clipboard()
    assert QApplication.clipboard().image().width() == 2400


def test_closed_files_leave_nothing_behind(app):
    datasets = []
    for index in range(3):
        app.open(ONE_ROW_DECIDES, f"{index}.csv")
        app.press("Show that row")
        assert len(list(app.every_page())) == 7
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


def test_the_farthest_of_many_flagged_rows_wears_the_colour_of_its_flag(app):
    random = np.random.default_rng(0)
    actual = random.uniform(0, 100, 60_000)
    errors = random.normal(size=len(actual))
    errors[:1_000] += 10
    errors[0] = 40
    pd.DataFrame({"actual": actual, "predicted": actual - errors}).to_feather(app.folder / "flags.feather")
    app.open_path(app.folder / "flags.feather")
    canvas = app.page.residuals.canvas
    pixel = canvas.pixel_of(actual[0] - 40, 40)
    coloured = pixels_of(canvas, LIGHT.colour("positive"), 20)
    assert coloured[pixel.y() - 3 : pixel.y() + 4, pixel.x() - 3 : pixel.x() + 4].sum() >= 9


def test_one_bad_row_in_a_million_is_visible_and_clickable_in_every_scatter(app):
    index = np.arange(1_000_000)
    actual = (index % 1000).astype(float)
    predicted = actual + np.where(index % 2, 1, -1)
    predicted[777_777] = actual[777_777] + 5000
    pd.DataFrame({"actual": actual, "predicted": predicted, "pred_b": actual + 2}).to_feather(
        app.folder / "big.feather"
    )
    app.open_path(app.folder / "big.feather")
    app.command("Rows")
    app.choose(app.workspace.model, "predicted")
    row = 777_778  # a file with no header line counts from 1

    def check(plot):
        cloud = [cloud for cloud in plot.canvas.figure.clouds if row in cloud.rows and not cloud.strip]
        spots = [(c, int(np.searchsorted(c.rows, row))) for c in cloud]
        cloud, at = max(
            spots,
            key=lambda spot: max(abs(spot[0].x[spot[1]]) % 1e5, abs(spot[0].y[spot[1]])) + abs(spot[0].y[spot[1]]),
        )
        pixel = plot.canvas.pixel_of(cloud.x[at], cloud.y[at])
        painted = ~pixels_of(plot.canvas, LIGHT.card, 40)
        assert painted[pixel.y() - 2 : pixel.y() + 3, pixel.x() - 2 : pixel.x() + 3].sum() >= 6
        assert plot.canvas.hover_text(pixel).startswith(f"Row {row}\n")
        app.click(plot.canvas.viewport(), pixel + QPoint(1, 0))
        assert app.selected == [row]
        app.command("Clear Selection")

    for plot in app.page.plots:
        check(plot)
    for view in ("by row number", "Q-Q plot", "histogram"):
        app.choose(app.page.residual_place, view)
        check(app.page.residuals)
    check(app.show("Outliers", "In your data").residuals)
    for plot in app.show("Outliers", "What if").plots:
        check(plot)
    check(app.show("Compare").duel)

    scatter = app.show("Overview").scatter
    assert scatter.canvas.frames[0].shade is not None
    app.qtbot.mouseDClick(scatter.canvas.viewport(), LEFT)
    scatter.canvas.look_at(type(scatter.canvas.view)((498.5, 502.5), (499.5, 501.5)))
    app.settle()
    frame = scatter.canvas.frames[0]
    assert frame.shade is None and len(frame.points) == 2_000


def test_a_tilted_fit_is_told_of_beside_its_flags_and_has_no_bias_in_the_guide(app):
    year = np.arange(24)
    app.open(csv_of(x=year, y=0.11 * year + np.sin(year) / 10 + 15 * ((year > 13) & (year < 20))), actual="y")
    assert "robust line" in app.show("Outliers", "In your data").detail.text()
    assert app.show("Guide").cards[MEAN_ERROR.key].value.text() == "0"


def test_the_window_fits_a_full_hd_screen_at_double_scale(app):
    app.open(ONE_ROW_DECIDES)
    app.command("Rows")
    for _ in app.every_page():
        needed = app.window.minimumSizeHint()
        assert needed.width() <= 960 and needed.height() <= 510
