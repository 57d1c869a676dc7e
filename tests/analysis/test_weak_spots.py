import numpy as np
import pytest
from scipy.signal import lfilter

from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.chapters.blocks import Audience
from regscope.chapters.weak_spots import WHERE_IT_FAILS
from regscope.data.source import Inputs, Roles, Scope, Source
from regscope.figures.figure import Bars
from regscope.figures.weak_spots import heat_map
from regscope.study.run import run
from regscope.study.spec import Spec

COUNT = 4_000


def features(seed=0):
    random = np.random.default_rng(seed)
    columns = {
        "fuel": random.choice(["petrol", "diesel", "electric", "gas", "hybrid"], COUNT),
        "age": random.integers(18, 90, COUNT),
        "dose": random.uniform(0, 1, COUNT).round(3),
        "income": np.where(random.random(COUNT) < 0.1, np.nan, random.normal(50, 9, COUNT).round(2)),
        "day": np.datetime64("2024-01-01") + random.integers(0, 366, COUNT),
        "pred": random.uniform(100, 200, COUNT),
    }
    return columns, random.normal(size=COUNT)


def review(columns, errors, where=(), **roles):
    columns = {**columns, "actual": columns["pred"] + errors}
    lines = [columns, *zip(*(values.tolist() for values in columns.values()), strict=True)]
    text = "".join(",".join(map(str, line)).replace("nan", "") + "\n" for line in lines)
    roles = Roles(actual="actual", predicted=("pred",), **roles)
    return run(Spec(Inputs(Source("made", text=text)), roles, scope=Scope(where=where), metric="mae"), [WEAK_SPOTS])


POCKETS = {
    ("fuel=electric", "age>=70"): lambda c: (c["fuel"] == "electric") & (c["age"] >= 70),
    ("fuel=diesel|gas",): lambda c: np.isin(c["fuel"], ["diesel", "gas"]),
    ("income=(blank)",): lambda c: np.isnan(c["income"]),
    ("dose>=0.3", "dose<0.5"): lambda c: (c["dose"] >= 0.3) & (c["dose"] < 0.5),
    ("day>=2024-10-01",): lambda c: c["day"] >= np.datetime64("2024-10-01"),
    ("age>=80",): lambda c: c["age"] >= 80,
}


@pytest.mark.parametrize("kind", ["larger", "too_high"])
@pytest.mark.parametrize("where", POCKETS)
def test_a_pocket_is_named_measured_drawn_and_kept_by_its_filter(where, kind):
    columns, errors = features()
    inside = POCKETS[where](columns)
    errors[inside] = errors[inside] * 3 if kind == "larger" else errors[inside] - 2
    result = review(columns, errors)
    [spot] = WHERE_IT_FAILS.json(result)["weak_spots"]
    assert (tuple(spot["where"]), spot["kind"], spot["count"]) == (where, kind, inside.sum())
    assert spot["value"] == pytest.approx(np.abs(errors[inside]).mean())
    assert spot["elsewhere"] == pytest.approx(np.abs(errors[~inside]).mean())
    found = result[WEAK_SPOTS]
    assert np.array_equal(review(columns, errors, where).cohort.actuals.rows, found.spots[0].rows)
    assert [finding.text for finding in result.findings if finding.code == "weak_spot"] == [spot["text"]]
    *shades, outline = heat_map(result, found, found.spots[0]).layers
    strongest = shades[-1 if kind == "larger" else 0]
    assert isinstance(strongest, Bars) and len(strongest.left)
    assert outline.x.min() <= strongest.left.min() and strongest.right.max() <= outline.x.max()


def test_weights_enter_the_numbers():
    columns, errors = features()
    inside, weight = columns["fuel"] == "gas", np.random.default_rng(1).integers(0, 5, COUNT)
    errors[inside] *= 2
    [spot] = review({**columns, "w": weight}, errors, weight="w")[WEAK_SPOTS].spots
    here, there = (np.average(np.abs(errors[side]), weights=weight[side]) for side in (inside, ~inside))
    assert (spot.scores["mae"].value, spot.amount) == pytest.approx((here, here / there))


def test_one_wild_row_does_not_set_the_ratio():
    columns, errors = features()
    inside = columns["fuel"] == "gas"
    errors[inside] *= 2
    errors[np.flatnonzero(inside)[0]] = 99_999
    [spot] = review(columns, errors)[WEAK_SPOTS].spots
    assert "typically" in spot.sentence
    assert spot.amount == pytest.approx(np.median(np.abs(errors[inside])) / np.median(np.abs(errors[~inside])))


def test_columns_that_follow_from_the_actual_are_known_by_their_values():
    columns, errors = features()
    errors *= 20
    actual = columns["pred"] + errors
    leaks = {
        "a": errors.round(1),
        "b": np.abs(errors / actual).round(3),
        "c": np.log(actual).round(3),
        "d": np.where(actual > 170, "dear", "cheap"),
        "e": (np.abs(errors) > 30).astype(int),
        "f": actual * columns["age"],
        "g": columns["pred"] + 30,
        "id": np.arange(COUNT),
    }
    found = review({**columns, **leaks}, errors)[WEAK_SPOTS]
    assert (found.columns, found.spots) == (["fuel", "age", "dose", "income", "day", "weekday(day)"], [])


def test_a_category_with_a_huge_lean_is_no_band_of_the_error():
    columns, errors = features()
    errors[columns["fuel"] == "gas"] += 50
    assert review(columns, errors)[WEAK_SPOTS].spots[0].where == "fuel is gas"


@pytest.mark.parametrize("noise", ["heavy", "growing", "serial", "subjects"])
def test_noise_has_no_spots(noise):
    for seed in range(3):
        columns, errors = features(seed)
        random = np.random.default_rng(seed + 100)
        if noise == "heavy":
            errors = random.standard_t(3, COUNT)
        elif noise == "growing":
            columns["pred"] = np.exp(4 * columns["dose"] + random.normal(0, 0.3, COUNT))
            errors *= columns["pred"] / 10
        elif noise == "serial":
            columns["day"], errors = np.sort(columns["day"]), lfilter([1], [1, -0.95], errors)
        else:
            columns["subject_id"] = subject = random.integers(40, size=COUNT)
            columns["age"], errors = columns["age"][subject], errors + random.normal(size=40)[subject]
        assert not review(columns, errors)[WEAK_SPOTS].spots


def test_a_plain_file_is_silent_and_a_short_one_says_so():
    columns, errors = features()
    plain = review({"id": np.arange(COUNT), "pred": columns["pred"]}, errors)
    assert not list(WHERE_IT_FAILS.blocks(plain, Audience.PAGE))
    assert WHERE_IT_FAILS.json(plain) == {"weak_spots": []}
    short = review({name: values[:40] for name, values in columns.items()}, errors[:40])
    assert short[WEAK_SPOTS].obstacle == "Too few rows to search for weak spots: that takes 100, and there are 40."


def test_every_value_of_a_cycle_can_be_a_limit():
    hour = np.arange(2 * COUNT - 1) % 24
    errors = np.random.default_rng(0).normal(size=len(hour)) + 2 * ((hour >= 17) & (hour < 20))
    [spot] = review({"hour": hour, "pred": np.full(len(hour), 9.0)}, errors)[WEAK_SPOTS].spots
    assert (spot.where, spot.kind) == ("17 ≤ hour < 20", "too_low")


def test_a_column_of_far_larger_numbers_is_searched():
    columns, errors = features()
    columns["dose"] = columns["dose"] * 1e9 + np.linspace(0, 0.9, COUNT)
    [spot] = review(columns, errors * np.where(columns["dose"] >= 8e8, 3, 1))[WEAK_SPOTS].spots
    assert spot.where == "dose ≥ 800000000"
