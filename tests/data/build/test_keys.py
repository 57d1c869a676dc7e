"""Which rows of two files belong together. A prediction equals the actual of the row that it is meant for."""

import numpy as np
import pandas as pd
import pytest

from regscope.base.errors import InputError
from tests.data.reviewing import codes, dataset_of, ledger


def table(column, keys, values=None, key="k"):
    values = range(1, len(keys) + 1) if values is None else values
    return f"{key},{column}\n" + "".join(f"{k},{value}\n" for k, value in zip(keys, values, strict=True))


def joined(ours, theirs, *others, keys=("k",)):
    further = [table(f"pred_{place}", own) for place, own in enumerate(others)]
    return dataset_of(table("predicted", ours), table("actual", theirs), further, keys=keys)


def matched(dataset):
    for values in dataset.predictions.values():
        assert values.tolist() == dataset.actual.tolist()
    return dataset.actual.tolist()


def hours(zone="", first=3):
    return [f"2025-06-02 {hour:02}:00:00{zone}" for hour in range(first, first + 6)]


@pytest.mark.parametrize("zone", ["+02:00", "-0500", " UTC+02", "Z", " UTC", "+00:00"])
def test_times_without_a_zone_match_on_the_local_clock(zone):
    for dataset in (joined(hours(), hours(zone), keys=None), joined(hours(zone), hours())):
        assert matched(dataset) == [1, 2, 3, 4, 5, 6]
        assert "matched_on_local_clock" in codes(dataset)


def test_times_with_zones_match_on_the_instant():
    dataset = joined(hours("Z", 1), hours("+02:00"))
    assert (len(matched(dataset)), codes(dataset)) == (6, [])


def test_days_match_midnight_in_a_zone():
    days = [f"2025-06-{day}" for day in range(13, 17)]
    assert matched(joined(days, [f"{day}T00:00:00+09:00" for day in days])) == [1, 2, 3, 4]


@pytest.mark.parametrize("turn", range(3))
def test_among_three_files_the_zoned_ones_match_on_the_instant(turn):
    files = [hours(), hours("Z", 1), hours("+02:00")]
    assert len(matched(joined(*files[turn:], *files[:turn]))) == 6


def test_a_time_that_could_keep_either_of_two_clocks_is_refused():
    with pytest.raises(InputError, match="different time zones"):
        joined(hours(), hours("+02:00"), hours("+01:00", 2))
    assert len(matched(joined(hours(), hours("+02:00"), hours("+02:00")))) == 6


def test_the_hour_that_comes_twice_is_left_unmatched():
    times = pd.date_range("2025-10-26", periods=8, freq="h", tz="Europe/Berlin")
    plain, utc = times.tz_localize(None), times.tz_convert("UTC")
    for files in ((plain, times), (times, plain), (utc, plain, times)):
        dataset = joined(*files, keys=None)
        assert matched(dataset) == [1, 2, 5, 6, 7, 8]
        assert "clocks go back" in dataset.findings[0].text
    assert len(matched(joined(utc, times))) == 8


def test_places_in_several_zones_each_keep_their_clock():
    ours = [f"{site},{time}" for site in "ab" for time in hours()]
    theirs = [f"{site},{time}" for site, zone in (("a", "+01:00"), ("b", "+02:00")) for time in hours(zone)]
    dataset = dataset_of(table("predicted", ours, key="place,time"), table("actual", theirs, key="place,time"))
    assert len(matched(dataset)) == 12


def test_times_a_nanosecond_apart_stay_apart():
    ours = [f"2025-06-02 10:00:00{fraction}" for fraction in (".000000001", ".000000002", ".5", "")]
    theirs = [f"2025-06-02T10:00:00.{fraction}" for fraction in ("000000001", "000000003", "500000000", "0")]
    assert matched(joined(ours, theirs)) == [1, 3, 4]


THIRDS = np.arange(1, 5) / 3


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([0.1 + 0.2, 0.1 * 7, 0.1 + 0.2 - 0.3], [0.3, 0.7, 0]),
        (["1.50", "1e3", "2.25"], ["1.5", "1000", "2.25"]),
        (["\uff10\uff0e\uff11", "\uff12", "3"], [0.1, 2, 3]),
        (np.float32([0.1, 0.2, 0.5, 1234.56]).tolist(), [0.1, 0.2, 0.5, 1234.56]),
        ([f"{value:.15g}" for value in np.float32([0.1, 0.7]).tolist()], [0.1, 0.7]),
        ([str(value) for value in np.float32(THIRDS)], THIRDS.tolist()),
        ([f"{value:.15g}" for value in THIRDS], THIRDS.tolist()),
    ],
)
def test_spellings_of_one_number_match(ours, theirs):
    assert len(matched(joined(ours, theirs))) == len(matched(joined(theirs, ours))) == len(ours)


def test_a_float32_parquet_key_matches(tmp_path):
    depths = [0.1, 0.2, 0.7, 1 / 3]
    pd.DataFrame({"k": np.float32(depths), "predicted": [1, 2, 3, 4]}).to_parquet(tmp_path / "in.parquet")
    assert len(matched(dataset_of(tmp_path / "in.parquet", table("actual", depths), keys=("k",)))) == 4


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("007", "7"),
        ("9007199254740993", "9007199254740992"),
        ("123456789012345", "123456789012346"),
        ("16777216", "16777217"),
        ("1700000000.000001", "1700000000.000002"),
        ("1700000000", "1700000000.5"),
        ("0.25", "0.250000001"),
        ("0.1", "0.100000001"),
        ("1e-20", "0"),
    ],
)
def test_distinct_numbers_do_not_match(ours, theirs):
    assert matched(joined([2.5, ours], [2.5, theirs])) == [1]


def test_keys_that_a_file_tells_apart_stay_apart():
    assert matched(joined(["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.20"])) == [1, 2]
    assert matched(joined([0.5, float(np.float32(0.1))], [0.5, 0.1, 0.1000000001])) == [1]


@pytest.mark.parametrize("key", ["id", "smiles"])
def test_a_repeat_that_no_prediction_uses_goes_to_the_ledger(key):
    dataset = dataset_of(table("predicted", "abc", key=key), table("actual", "abczz", key=key))
    assert (matched(dataset), ledger(dataset)) == ([1, 2, 3], {"no row of in.csv matches": [5, 6]})


@pytest.mark.parametrize("key", ["id", "smiles"])
def test_a_repeat_that_agrees_is_scored_once(key):
    dataset = dataset_of(table("predicted", "abc", key=key), table("actual", "abcb", [1, 2, 3, "2.0"], key=key))
    assert (matched(dataset), ledger(dataset)) == ([1, 2, 3], {"an earlier row has the same key and values": [5]})
    assert dataset.models["predicted"].coverage == 1


def test_a_repeat_that_differs_is_named_though_the_key_was_guessed():
    with pytest.raises(InputError, match='duplicate key: smiles "b" stands in rows 3 and 5'):
        dataset_of(table("predicted", "abc", key="smiles"), table("actual", "abcb", key="smiles"))


def test_a_repeat_must_agree_on_all_that_is_used():
    ours, theirs = table("predicted", "abc", key="id"), "id,actual,w,lab\na,1,1,x\nb,2,1,x\nc,3,1,y\nb,2,5,y\n"
    dataset = dataset_of(ours, theirs, actual="actual")
    assert dataset.views["lab"].texts(np.arange(3)) == ["x", "", "y"]
    assert "repeats_differ" in codes(dataset)
    for roles in ({"actual": "w"}, {"weight": "w"}, {"cluster": "lab"}, {"order": "w"}):
        with pytest.raises(InputError, match='duplicate key: id "b" stands in rows 3 and 5'):
            dataset_of(ours, theirs, **{"actual": "actual", **roles})
