"""Exclusions follow their rows through whatever becomes of the file."""

import numpy as np
import pandas as pd
import pytest

import regscope

COLUMNS = {"an id": ["id"], "series and time": ["sku", "month"], "no key": []}


def frame_of(months, seed=0):
    random, count = np.random.default_rng(seed), 120
    actual = random.lognormal(4, 0.5, count).round(2)
    whole = pd.DataFrame(
        {
            "id": [f"r{row}" for row in range(count)],
            "sku": [f"K{row % 20}" for row in range(count)],
            "month": [f"2026-{row // 20 + 1:02}-01" for row in range(count)],
            "actual": actual,
            "forecast": (actual * random.lognormal(0, 0.2, count)).round(2),
        }
    )
    return whole.head(20 * months)


@pytest.fixture(params=COLUMNS)
def reopen(request, tmp_path):
    """Excludes the rows at 7 and 30. Each call rewrites the file, saves the project again and gives its review."""
    data, project = tmp_path / "data.csv", tmp_path / "p.regscope"

    def reopened(frame, **options):
        frame[[*COLUMNS[request.param], "actual", "forecast"]].to_csv(data, index=False)
        review = regscope.review(project if project.exists() else data, **options)
        review.report(tmp_path / "next.regscope").replace(project)
        return review

    reopened(frame_of(4), exclude=[9, 32])
    reopened.has_keys = bool(COLUMNS[request.param])
    return reopened


def assert_without(review, frame, rows):
    kept = frame.drop(index=rows)
    assert review.to_frame().mae["forecast"] == pytest.approx((kept.actual - kept.forecast).abs().mean())
    assert review.result.excluded == len(rows)


def notices(review):
    return {notice["code"]: notice["text"] for notice in review.to_dict()["notices"]}


@pytest.mark.parametrize("seed", range(3))
def test_through_a_file_that_is_sorted_and_grown(reopen, seed):
    for months in (4, 6):
        frame = frame_of(months).sample(frac=1, random_state=seed)
        assert_without(reopen(frame), frame, [7, 30])


def test_one_whose_row_is_gone_is_kept_and_applies_again(reopen):
    later = frame_of(5).tail(80)
    review = reopen(later)
    assert_without(review, later, [30])
    assert "1 excluded row is not in this data" in notices(review)["exclusions_missing"]
    review = reopen(frame_of(5))
    assert_without(review, frame_of(5), [7, 30])
    assert "exclusions_missing" not in notices(review)


def test_a_changed_actual_is_said(reopen):
    mended = frame_of(4).copy()
    mended.loc[7, "actual"] = 1.5
    review = reopen(mended[::-1])
    assert_without(review, mended, [7, 30] if reopen.has_keys else [30])
    assert (
        "to 1.5" in notices(review)["excluded_actual_changed"]
        if reopen.has_keys
        else "exclusions_missing" in notices(review)
    )


def test_other_data_under_the_same_ids_is_not_excluded(tmp_path):
    data, columns = tmp_path / "data.csv", ["id", "actual", "forecast"]
    frame_of(2)[columns].to_csv(data, index=False)
    project = regscope.review(data, exclude=[9]).report(tmp_path / "p.regscope")
    frame_of(2, seed=1)[columns].to_csv(data, index=False)
    assert regscope.review(project).result.excluded == 0


def test_of_two_equal_rows_one_stays_excluded(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("actual,forecast\n9,1\n2,2\n9,1\n3,3\n")
    project = regscope.review(data, exclude=[2]).report(tmp_path / "p.regscope")
    data.write_text("actual,forecast\n5,5\n2,2\n9,1\n3,3\n9,1\n")
    assert regscope.review(project).to_frame().mae["forecast"] == 2
