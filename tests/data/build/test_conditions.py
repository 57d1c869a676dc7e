"""A filter keeps the rows that pandas keeps, or says what is wrong with it."""

import numpy as np
import pandas as pd
import pytest

from regscope import InputError
from regscope.data.selection.conditions import Among, parse_condition
from tests.data.reviewing import dataset_of

RANDOM, COUNT = np.random.default_rng(0), 200
FRAME = pd.DataFrame(
    {
        "town": RANDOM.choice(["York", "St. Ives", "a|b", 'say "x"', "<5", "", "Zürich"], COUNT),
        "age": np.where(RANDOM.random(COUNT) < 0.1, np.nan, RANDOM.integers(18, 90, COUNT)),
        "age<30": RANDOM.integers(0, 2, COUNT),
        "sold": pd.Timestamp("2024-11-01") + pd.to_timedelta(RANDOM.integers(0, 200 * 24, COUNT), "h"),
        "actual": RANDOM.normal(size=COUNT),
        "pred": RANDOM.normal(size=COUNT),
    }
)
T = FRAME.town


@pytest.fixture(scope="module", params=["text", "frame"])
def dataset(request):
    return dataset_of(FRAME.to_csv(index=False) if request.param == "text" else FRAME)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("town=York", T == "York"),
        (" TOWN == york ", T == "York"),
        ("town=York|St. Ives", T.isin(["York", "St. Ives"])),
        ("town!=York|St. Ives", ~T.isin(["York", "St. Ives"])),
        ("town=a|b", T == "a|b"),
        ('town="a|b"|York', T.isin(["a|b", "York"])),
        ("town=<5", T == "<5"),
        ("town=Zu\u0308rich", T == "Zürich"),
        ("town=(blank)", T == ""),
        ("age>=70", FRAME.age >= 70),
        ("age ≤ 70", FRAME.age <= 70),
        ("age<70", FRAME.age < 70),
        ("age=40.0|41", FRAME.age.isin([40, 41])),
        ("age!=(blank)", FRAME.age.notna()),
        ("age<30=1", FRAME["age<30"] == 1),
        ("sold<2025-03-01", FRAME.sold < "2025-03-01"),
        ("sold<=2025-03-01", FRAME.sold < "2025-03-02"),
        ("sold>2025-02", FRAME.sold >= "2025-03-01"),
        ("sold>=15 Jan 2025", FRAME.sold >= "2025-01-15"),
        ("sold=2025Q1", FRAME.sold.dt.to_period("Q") == "2025Q1"),
        ("sold=2024", FRAME.sold.dt.year == 2024),
        ("actual>-0.5", FRAME.actual > -0.5),
    ],
)
def test_a_condition_keeps_what_pandas_keeps(dataset, text, expected):
    condition = parse_condition(text, dataset)
    assert condition.mask(dataset).tolist() == expected.tolist()
    assert parse_condition(condition.text, dataset) == condition


def test_any_set_of_labels_can_be_written_and_read_back(dataset):
    for labels in (tuple(RANDOM.choice(T.unique(), size, replace=False)) for size in (1, 1, 1, 2, 3, 7)):
        assert parse_condition(Among("town", labels).text, dataset).mask(dataset).tolist() == T.isin(labels).tolist()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("York", "no =, !="),
        ("=York", "no column before ="),
        ("twon=York", 'no column "twon"'),
        ("town=", "no value after ="),
        ("town=York|", "empty value"),
        ("town>York", "town holds text"),
        ("age=>70", "Write >="),
        ("age>old", '"old" is not one'),
        ("age>1,500", '"1,500" of age has a comma'),
        ("sold<soon", '"soon" is not one'),
        ("sold<01/03/2025", "day or the month"),
    ],
)
def test_a_malformed_condition_names_the_part_at_fault(dataset, text, named):
    with pytest.raises(InputError, match=named):
        parse_condition(text, dataset).mask(dataset)


def test_days_are_those_of_the_files_own_clock():
    dataset = dataset_of("at,actual,pred\n2025-02-28 23:30+01:00,1,2\n2025-03-01 00:30+01:00,3,3\n")
    assert parse_condition("at>=2025-03-01", dataset).mask(dataset).tolist() == [False, True]


@pytest.mark.parametrize(
    ("column", "cells", "labels"),
    [
        ("town", [" York ", "york", "York", "Leeds"], ["York", "York", "York", "Leeds"]),
        ("town", ["Zürich", "Zu\u0308rich", "Bern"], ["Zürich", "Zürich", "Bern"]),
        ("rooms", ["1", "1.0", "2", "5+"], ["1", "1", "2", "5+"]),
        ("store_id", ["aB", "Ab", "aB "], ["aB", "Ab", "aB"]),
        ("code", ["007", "7", "x"], ["007", "7", "x"]),
    ],
)
def test_labels_that_differ_only_in_their_typing_are_one(column, cells, labels):
    dataset = dataset_of(f"{column},actual,pred\n" + "".join(f'"{cell}",{at},1\n' for at, cell in enumerate(cells)))
    codes, found = dataset.labels(column)
    assert [found[code] for code in codes] == labels
    assert bool(dataset.label_findings(column)) == ("york" in cells)
