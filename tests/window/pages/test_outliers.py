import numpy as np

from regscope.metrics.families.sizes import MEAN_ERROR
from tests.window.driver import ONE_ROW_DECIDES, csv_of


def test_a_decimal_comma_typed_into_a_box_is_a_decimal(app):
    app.open(ONE_ROW_DECIDES)
    box = app.show("Outliers").cutoff
    box.selectAll()
    app.qtbot.keyClicks(box, "2,5\r")
    app.settle()
    assert app.result.spec.cutoff == 2.5


def test_a_tilted_fit_is_told_of_beside_its_flags_and_has_no_bias_in_the_guide(app):
    year = np.arange(24)
    app.open(csv_of(x=year, y=0.11 * year + np.sin(year) / 10 + 15 * ((year > 13) & (year < 20))), actual="y")
    assert "robust line" in app.show("Outliers").detail.text()
    assert app.show("Metrics").list.lines[MEAN_ERROR].text(1) == "0"
