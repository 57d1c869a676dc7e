import numpy as np
import pytest

from regscope.figures.density import with_bins
from regscope.figures.figure import Axis, Curve, Figure, Ribbon
from regscope.figures.thinning import height_within, long_layers, thinned

X = np.arange(100_000.0)


def test_every_pixel_keeps_its_extremes_and_a_gap_stays_open():
    y = np.random.default_rng(0).standard_cauchy(len(X))
    y[30_100:30_900] = np.nan
    curve, ribbon = (thinned(own, (0, 100_000), 100) for own in (Curve(X, y, "text"), Ribbon(X, y - 1, y + 1, "text")))
    assert len(curve.x) < 1_000 and np.isnan(curve.y).any()
    for pixel, own in enumerate(y.reshape(100, -1)):
        drawn = curve.y[curve.x // 1000 == pixel]
        assert (np.nanmin(drawn), np.nanmax(drawn)) == (np.nanmin(own), np.nanmax(own))
        assert np.nanmax(ribbon.high[ribbon.x // 1000 == pixel]) == np.nanmax(own) + 1


def test_the_height_follows_what_is_in_view():
    assert height_within([Curve(X, 2 * X, "text")], (100, 150)) == (195, 305)
    assert height_within([Curve(X, X, "text")], (-9, -1)) is None


@pytest.mark.parametrize("span", [(0, 2e6), (5e5, 5.7e5), (1_000_000, 1_000_900)])
def test_any_view_of_a_very_long_curve_has_its_extremes_from_few_of_its_points(span):
    x, y = np.arange(2e6), np.random.default_rng(1).normal(size=2_000_000)
    figure = with_bins([Figure("", Axis("", (0, 2e6)), Axis("", (-6, 6)), [Curve(x, y, "text")])])[0]
    (shown,), own = long_layers(figure, span), y[int(span[0]) : int(span[1])]
    assert len(shown.x) < 300_000 and np.array_equal(shown.y, y[shown.x.astype(int)])
    assert {own.min(), own.max()} <= set(thinned(shown, span, 800).y)
    assert len(own) > 1_000 or set(own) <= set(shown.y)
