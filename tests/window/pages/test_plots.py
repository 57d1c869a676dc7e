import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

from regscope.figures.theme import DARK, LIGHT
from tests.window.driver import LEFT, ONE_ROW_DECIDES


def pixels_of(widget, colour, tolerance=60):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    values = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
    return np.abs(values - QColor(colour).getRgb()[:3]).max(axis=2) <= tolerance


def test_plots_paint_in_the_colours_of_the_theme(app):
    app.open(ONE_ROW_DECIDES)
    for name, theme in (("Dark", DARK), ("Light", LIGHT)):
        app.command(name)
        for plot in app.page.plots:
            assert pixels_of(plot.canvas, theme.card, 0).mean() > 0.5
            assert pixels_of(plot.canvas, theme.series[0]).sum() > 100


def test_a_plot_is_saved_and_copied_at_high_resolution(app, answers):
    app.open(ONE_ROW_DECIDES)
    answers.append(app.folder / "plot.png")
    app.page.residuals.save_image()
    app.press("Save…", app.dialog)
    assert QImage(str(app.folder / "plot.png")).width() == round(17 / 2.54 * 300)
    app.page.residuals.copy_to_clipboard()
    assert QApplication.clipboard().image().width() == 2400


def shown_at(canvas, x, y):
    """A row that is off the chart is marked just inside its edge."""
    pixel, area = canvas.pixel_of(x, y), canvas.box.sceneBoundingRect().toRect()
    if area.contains(pixel):
        return pixel
    area.adjust(10, 10, -9, -9)
    return QPoint(min(max(pixel.x(), area.left()), area.right()), min(max(pixel.y(), area.top()), area.bottom()))


def test_the_farthest_of_many_flagged_rows_wears_the_colour_of_its_flag(app):
    random = np.random.default_rng(0)
    actual = random.uniform(0, 100, 60_000)
    errors = random.normal(size=len(actual))
    errors[:1_000] += 10
    errors[0] = 40
    pd.DataFrame({"actual": actual, "predicted": actual - errors}).to_feather(app.folder / "flags.feather")
    app.open_path(app.folder / "flags.feather")
    canvas = app.page.residuals.canvas
    pixel = shown_at(canvas, actual[0] - 40, 40)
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
        pixel = shown_at(plot.canvas, cloud.x[at], cloud.y[at])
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
    check(app.show("Outliers").residuals)
    for plot in app.show("What if").plots:
        check(plot)
    check(app.show("Compare").duel)

    scatter = app.show("Overview").scatter
    assert scatter.canvas.binned[0].shade is not None
    app.qtbot.mouseDClick(scatter.canvas.viewport(), LEFT)
    scatter.canvas.look_at(type(scatter.canvas.view)((498.5, 502.5), (499.5, 501.5)))
    app.settle()
    frame = scatter.canvas.binned[0]
    assert frame.shade is None and len(frame.points) == 2_000
