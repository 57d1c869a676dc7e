"""Each check on load, for misses and for false alarms."""

import numpy as np
import pytest

from regscope.chapters.contents import ANSWER_STAGES
from tests.core_support import reviewed

COUNT = 300


@pytest.fixture
def random():
    return np.random.default_rng(0)


def findings(columns, **options):
    return {finding.code: finding for finding in reviewed(columns, ANSWER_STAGES, **options).findings}


def prices(random, noise=0.1):
    worth = random.lognormal(5, 0.6, COUNT)
    return worth * random.lognormal(0, noise, COUNT), worth


def test_copies_constants_and_twins(random):
    y, a = prices(random)
    found = findings({"y": y, "a": a, "b": y, "c": np.full(COUNT, 3.0), "d": a})
    assert {code: finding.model for code, finding in found.items()} == {
        "prediction_equals_actual": "b",
        "constant_prediction": "c",
        "duplicate_models": "d",
        "worse_than_mean": "c",
    }
    assert found["duplicate_models"].remedy.action == "drop_model"


def test_models_that_only_start_alike_are_no_twins(random):
    y, a = prices(random)
    other = np.append(a[:-1], a[-1] + 1)
    found = reviewed({"y": y, "a": a, "b": other, "c": other}, ANSWER_STAGES).findings
    assert [finding.text for finding in found if finding.code == "duplicate_models"] == [
        "c predicts exactly the same as b."
    ]


def test_predicting_the_mean_is_not_worse_than_the_mean(random):
    y, _ = prices(random)
    assert list(findings({"y": y, "a": np.full(COUNT, y.mean())})) == ["constant_prediction"]


@pytest.mark.parametrize("noise", [0.02, 0.4])
@pytest.mark.parametrize(
    ("spoil", "kinds"),
    [
        (np.log, ["exp", "expm1"]),
        (np.log10, ["exp10"]),
        (lambda p: p * 1000, ["over-1000"]),
        (lambda p: p / 1000, ["times-1000"]),
        (lambda p: p / 100, ["times-100"]),
    ],
)
def test_a_wrong_scale_is_seen_and_its_fix_mends_it(random, spoil, kinds, noise):
    y, a = prices(random, noise)
    fix = findings({"y": y, "a": spoil(a)})["scale_mismatch"].remedy
    assert fix.argument in kinds
    assert not findings({"y": y, "a": spoil(a)}, correct={"a": fix.argument})


def test_actuals_on_the_log_scale(random):
    y, a = prices(random)
    assert findings({"y": np.log(y), "a": a})["scale_mismatch"].remedy.argument == "log"


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_a_wrong_unit_is_seen_in_a_middling_model_of_signed_values(random, factor):
    signal = random.normal(size=COUNT)
    assert "scale_mismatch" in findings({"y": signal + random.normal(0, 0.8, COUNT), "a": signal * factor})


def test_a_wrong_unit_is_seen_among_many_zeros(random):
    y, a = prices(random)
    sold = random.random(COUNT) < 0.3
    assert "scale_mismatch" in findings({"y": y * sold, "a": a * sold * 1000})


@pytest.mark.parametrize(("step", "kind"), [(1, "up"), (-1, "down")])
def test_a_shifted_column_is_seen_and_its_fix_mends_it(random, step, kind):
    y, a = prices(random)
    columns = {"y": y, "a": np.roll(a, step)}
    assert findings(columns)["rows_misaligned"].remedy.argument == kind
    mended = reviewed(columns, (), correct=f"A={kind}")
    assert mended.scores["a"]["mae"].value == pytest.approx(
        abs(y - a)[:-1].mean() if step > 0 else abs(y - a)[1:].mean()
    )
    assert [entry.count for entry in mended.ledger] == [1]


def sound_models(random):
    walk = 100 + np.cumsum(random.normal(size=COUNT))
    rate, signal = random.uniform(0.005, 0.02, 3000), random.normal(size=COUNT)
    trend, counts = np.arange(COUNT) * 10.0, random.uniform(0.1, 2, COUNT)
    panel = (random.normal(0, 0.5, (COUNT // 6, 1)) + np.cumsum(random.normal(size=(COUNT // 6, 7)), axis=1)) + 50
    yield "naive forecast", walk[1:], walk[:-1]
    yield "naive forecast, rounded", walk[1:], walk[:-1].round(2)
    yield "naive forecast of short series", panel[:, 1:].ravel(), panel[:, :-1].ravel()
    yield "a steady climb with an offset", trend, trend - 10 + signal / 10
    yield "rare claims", 1000 * (random.random(3000) < rate) * random.lognormal(0, 0.2, 3000), 1000 * rate
    yield "small counts", random.poisson(counts), counts
    yield "returns that can hardly be predicted", signal / 50 + random.normal(size=COUNT), signal / 50
    yield "noise", signal, random.normal(size=COUNT)
    yield "zeros for values near one", 1 + signal / 10, np.zeros(COUNT)
    yield "half the right size", walk, walk / 2.2


def test_no_false_alarms(random):
    for name, y, a in sound_models(random):
        assert not {"scale_mismatch", "rows_misaligned"} & set(findings({"y": y, "a": a})), name


def test_few_rows_of_a_useless_model_seldom_raise_an_alarm(random):
    draws = [findings({"y": random.normal(size=6), "a": random.normal(size=6)}) for _ in range(100)]
    assert sum("scale_mismatch" in found for found in draws) <= 2


def test_a_group_that_tilts_least_squares_is_seen(random):
    x = random.uniform(0, 10, 50)
    y = 2 * x + random.normal(size=50)
    assert not findings({"x": x, "y": y}, feature="x")
    x[:5], y[:5] = 25, 0
    assert findings({"x": x, "y": y}, feature="x")["robust_line_differs"].remedy.argument == "theil-sen"


def test_a_short_clean_line_is_seldom_said_to_be_tilted(random):
    x = np.arange(12.0)
    assert sum(bool(findings({"x": x, "y": x + random.normal(size=12)}, feature="x")) for _ in range(100)) <= 3


@pytest.mark.parametrize("count", [300, 100_001])
@pytest.mark.parametrize("features", [["x"], ["x", "u"]])
def test_a_tilt_is_seen_at_every_size(random, count, features):
    x, u = random.uniform(0, 10, (2, count))
    y = 2 * x + random.normal(size=count)
    assert "robust_line_differs" not in findings({"x": x, "u": u, "y": y}, feature=features)
    y[(x > 8.5) & (u > 2)] += 200
    assert "robust_line_differs" in findings({"x": x, "u": u, "y": y}, feature=features)
