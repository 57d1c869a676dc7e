import pytest
from PySide6.QtGui import QFont, QFontMetrics

from regscope.charts.axes import fitted_ticks
from regscope.figures.figure import Axis


@pytest.mark.parametrize("span", [(20, 295), (1_020, 2_950), (-0.031, 0.024)])
def test_the_numbers_of_a_short_axis_stand_clear_of_each_other(qapp, span):
    font = QFont()
    font.setPixelSize(11)
    metrics = QFontMetrics(font)
    for pixels in range(90, 260, 5):
        ticks = fitted_ticks(Axis("", span), *span, pixels, metrics, False, 6)
        apart = (ticks[1][0] - ticks[0][0]) / (span[1] - span[0]) * pixels
        assert len(ticks) == 2 or apart >= max(metrics.horizontalAdvance(text) for _, text in ticks) + 6
