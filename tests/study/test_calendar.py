import numpy as np
import pandas as pd
import pytest

from regscope import review
from regscope.analysis.breakdown.stages import SEGMENTS
from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.base.errors import InputError
from regscope.project.overrides import build_spec
from regscope.study.run import run
from tests.analysis.test_segments import lines_of

TIMES = pd.Series(pd.date_range("2024-11-20", periods=900, freq="5h", tz="America/New_York"))
LABELS = {
    "year": TIMES.dt.year.astype(str),
    "quarter": TIMES.dt.year.astype(str) + "Q" + TIMES.dt.quarter.astype(str),
    "month": TIMES.dt.strftime("%Y-%m"),
    "weekday": TIMES.dt.day_name(),
    "hour": TIMES.dt.hour.astype(str),
}


def frame(times=TIMES, spread=1.0, **more):
    random = np.random.default_rng(0)
    predicted = random.normal(50, 9, len(times))
    actual = predicted + spread * random.normal(size=len(times))
    return pd.DataFrame({"time": times, "actual": actual, "predicted": predicted, **more})


@pytest.mark.parametrize("times", [TIMES, TIMES.astype(str)])
@pytest.mark.parametrize("part", LABELS)
def test_segments_go_by_the_local_clock_and_keep_their_rows_as_a_filter(part, times):
    result = run(build_spec(frame(times), {"by": f"{part}(time)"}), [SEGMENTS])
    found = lines_of(result)
    order = {"hour": int, "weekday": list(pd.date_range("2024-01-01", periods=7).day_name()).index}.get(part)
    assert [segment.label for segment in found] == sorted(set(LABELS[part]), key=order)
    for segment in found:
        assert segment.rows.tolist() == result.dataset.rows[LABELS[part] == segment.label].tolist()
    kept = review(frame(times), where=found[1].conditions[0].text).result.dataset
    assert kept.rows.tolist() == found[1].rows.tolist()
    assert kept.labels(f"{part}(time)")[1] == (found[1].label,)


def test_limits_follow_the_calendar():
    kept = review(frame(), where=["month(time)>=2025-03", "weekday(time)<Saturday", "hour(time)>7"]).result.dataset
    assert len(kept.rows) == ((LABELS["month"] >= "2025-03") & (TIMES.dt.day_of_week < 5) & (TIMES.dt.hour > 7)).sum()


def test_a_part_takes_any_role():
    dataset = review(
        frame(), cluster="Month(time)", order="quarter(time)", split="year(time)", part="2025"
    ).result.dataset
    assert (len(dataset.rows), dataset.clusters.max() + 1) == ((TIMES.dt.year == 2025).sum(), 5)
    assert [column.name for column in dataset.columns] == ["time", "actual", "predicted"]
    fitted = review(frame().drop(columns="predicted"), feature=["weekday(time)", "year(time)"]).result.dataset
    assert set(fitted.levels["weekday(time)"]) == set(LABELS["weekday"])


def test_a_real_column_wins_and_only_dates_have_parts():
    assert review(frame(**{"month(time)": "x"})).result.dataset.labels("month(time)")[1] == ("x",)
    with pytest.raises(InputError, match="needs a column of dates"):
        review(frame(), where="year(actual)=2025")
    with pytest.raises(InputError, match="Write it as 2025-03"):
        review(frame(), where="month(time)>3")
    with pytest.raises(InputError, match="day"):
        review(frame(["01/02/2025", "03/04/2025", "05/06/2025"]), where="month(time)=2025-02")


@pytest.mark.parametrize(
    ("step", "parts"),
    [("D", "quarter month weekday"), ("W", "year quarter month"), ("YS", "year"), ("h", "weekday hour")],
)
def test_only_telling_parts_are_offered(step, parts):
    dataset = review(frame(pd.date_range("2024-01-01", periods=120, freq=step))).result.dataset
    assert dataset.choosable_columns() == ["time", *(f"{part}(time)" for part in parts.split()), "actual", "predicted"]


def test_a_bad_weekday_is_a_weak_spot():
    result = run(build_spec(frame(spread=np.where(TIMES.dt.day_of_week == 6, 5, 1)), {}), [WEAK_SPOTS])
    assert [own.text for own in result[WEAK_SPOTS].spots[0].conditions] == ["weekday(time)=Sunday"]
