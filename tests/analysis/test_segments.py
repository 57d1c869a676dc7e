from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from regscope.analysis.breakdown.stages import SEGMENTS
from regscope.base.errors import InputError
from regscope.chapters.breakdown import breakdown_finding
from regscope.chapters.breakdown_table import breakdown_table
from tests.core_support import FIRST_ROW, ORACLES, ordinary, reviewed


def lines_of(result):
    breakdown = result[SEGMENTS]
    parts, contrasts, order = breakdown.segments, breakdown.contrasts, breakdown.arranged(result.leader)
    return [
        SimpleNamespace(
            label=parts.labels[at],
            rows=rows,
            conditions=parts.division.conditions(parts.tally.groups.codes[at]),
            tiny=parts.is_tiny[at],
            upset=contrasts.upsets.get(at),
            winner=contrasts.winners.get(at),
            values={name: breakdown.values(name)[at] for name in result.models},
            intervals={name: contrasts.intervals[name].get(at) for name in result.models},
        )
        for at, rows in zip(order, parts.tally.rows_of(order), strict=True)
    ]


def segments(columns, **options):
    return lines_of(reviewed(columns, [SEGMENTS], by="part", **options))


def test_categories_are_scored_apart_worst_first_and_tiny_ones_last():
    y, _, w = ordinary(0, 100, True)
    part = np.array(["north"] * 50 + ["NA"] * 30 + [""] * 17 + ["isle"] * 3)
    a = y + pd.Series(part).map({"north": 1, "NA": 3, "": 2, "isle": 5}).to_numpy() * np.linspace(0.9, 1.1, 100)
    found = segments({"y": y, "a": a, "b": y + 2.6, "w": w, "part": part}, weight="w", exclude=[2])
    assert [(s.label, len(s.rows), s.tiny, s.upset) for s in found] == [
        ("NA", 30, False, "b"),
        ("(blank)", 17, False, None),
        ("north", 49, False, None),
        ("isle", 3, True, None),
    ]
    for segment in found:
        own = segment.rows - FIRST_ROW
        value = segment.values["a"]
        assert value == pytest.approx(ORACLES["rmse"](y[own], a[own], w[own]))
        interval = segment.intervals["a"]
        assert interval is None if segment.tiny else interval[0] < value < interval[1]


def test_numbers_fall_into_quantile_bins_and_gaps_into_their_own():
    y, a, _ = ordinary(0, 105)
    found = segments({"y": y, "a": a, "part": np.append(np.arange(100) + 0.5, [np.nan] * 5)})
    assert {s.label: len(s.rows) for s in found} == {
        **{f"{low + 0.5} to {low + 19.5}": 20 for low in range(0, 100, 20)},
        "(blank)": 5,
    }


def test_equal_values_share_a_bin_and_close_ones_get_distinct_labels():
    y, a, _ = ordinary(0, 100)
    part = 1 + np.append(np.zeros(70), np.arange(1, 31)) * 1e-9
    found = segments({"y": y, "a": a, "part": part})
    assert sorted(len(s.rows) for s in found) == [10, 20, 70]
    assert len({s.label for s in found}) == 3


def test_dates_are_binned_and_few_codes_are_categories():
    y, a, _ = ordinary(0, 120)
    by_date = segments({"y": y, "a": a, "part": pd.date_range("2024-01-01", periods=120)})
    assert min(s.label for s in by_date) == "2024-01-01 to 2024-01-24"
    by_month = segments({"y": y, "a": a, "part": np.arange(120) % 12 + 1})
    assert {s.label for s in by_month} == {str(month) for month in range(1, 13)}


def test_only_held_out_rows_are_divided():
    y, x, _ = ordinary(0, 200)
    assert sum(len(s.rows) for s in segments({"y": y, "x": x, "part": np.arange(200) % 2}, feature="x")) == 50


def test_a_blank_and_the_word_for_it_stay_apart():
    y, a, _ = ordinary(0, 4)
    assert len({s.label for s in segments({"y": y, "a": a, "part": ["", "(blank)"] * 2})}) == 2


def test_too_many_columns_across_are_refused():
    y, a, _ = ordinary(0, 121)
    with pytest.raises(InputError, match="121 different values"):
        segments({"y": y, "a": a, "part": [f"n{row}" for row in range(121)]}, across="part")


@pytest.mark.parametrize(
    "labels",
    [
        [str(hour) for hour in range(24)],
        ["-2.5", "-1", "0.5", "10"],
        ["week 9", "week 10", "week 11", ""],
        ["Mon", "Tues", "Wednesday", "Sun"],
        ["Nov 2023", "Dec 2023", "Jan 2024"],
        ["Q3 2023", "Q4 2023", "Q1 2024"],
        ["<18", "18-25", "26-100", "101+"],
        ["2023-12-31", "2024-01-01", "2024-02-01"],
    ],
)
def test_ordered_values_keep_their_order(labels):
    y, a, _ = ordinary(0, 480)
    part = np.random.default_rng(0).choice(labels, 480)
    assert [s.label for s in segments({"y": y, "a": a, "part": part})] == [label or "(blank)" for label in labels]


@pytest.mark.parametrize("labels", [["store 1", "store 2"], ["May", "Martha"], ["S1", "S2"], ["north", "south"]])
def test_names_have_no_order(labels):
    y, a, _ = ordinary(0, 40)
    assert reviewed({"y": y, "a": a, "part": labels * 20}, [SEGMENTS], by="part")[SEGMENTS].segments.own_order is None


def test_only_differences_beyond_chance_are_named():
    random, part = np.random.default_rng(0), np.tile(["n", "e", "s", "w"], 200)
    y, (a, b) = random.normal(50, 5, 800), random.normal(size=(2, 800))
    columns = {"y": y, "a": y + a, "b": y + b * np.select([part == "n", part == "e"], [0.4, 3], 1), "part": part}
    result = reviewed(columns, [SEGMENTS], by="part")
    found = result[SEGMENTS]
    assert {s.label: s.winner for s in lines_of(result)} == {"n": "b", "e": "a", "s": None, "w": None}
    assert sum(cell.best for line in breakdown_table(found, "a").rows for cell in line) == 2
    assert "may be chance" in breakdown_finding(found, "a")[0]
    answer, detail = breakdown_finding(found, "b")
    assert "worst for e" in answer and "best for n" in answer and detail == "b wins in n."
    for label, _, _, _, _, _, share, *_ in breakdown_table(found, "a").rows:
        assert share.value == pytest.approx(y[part == label.text].sum() / y.sum())
