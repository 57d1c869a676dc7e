import numpy as np
import pytest

from regscope.chapters.cells import show_interval
from regscope.chapters.contents import ANSWER_STAGES
from regscope.chapters.front_page import finding_lines
from regscope.chapters.headline import headline
from regscope.chapters.summary import remarks
from regscope.metrics.registry import METRICS
from tests.core_support import reviewed

Y = np.arange(10.0, 101, 10)
SIGNS = np.resize([1, -1], 10)
ONE_ROW_DECIDES = {"y": Y, "a": Y + 3 * SIGNS, "b": np.append((Y + SIGNS)[:-1], 75)}


def said(columns, **options):
    return headline(reviewed(columns, ANSWER_STAGES, **options)).text


def long(count=200):
    random = np.random.default_rng(0)
    return random.uniform(100, 200, count), random.uniform(-1, 1, count)


def test_too_close_names_the_deciding_rows():
    found = headline(reviewed(ONE_ROW_DECIDES, ANSWER_STAGES))
    assert found.answer == "a has the lowest RMSE (3.00 against 7.96 for b), but it is too close to call."
    assert (found.support, found.rows.tolist()) == ("Removing 1 of the 10 rows erases that lead: row 10.", [10])


def test_an_exclusion_is_always_confessed():
    text = said(ONE_ROW_DECIDES, exclude=10)
    assert "with only 9 rows it is too close to call" in text
    assert text.endswith("1 row is excluded: with it, the RMSE of b is 7.962, not 1.000, and a leads.")


def test_clear_identical_and_tied():
    y, _ = long()
    assert said({"y": y, "a": y + 1, "b": y + 2}) == (
        "a is clearly best on RMSE: 1.00 against 2.00 for b. It beats b on every row."
    )
    assert said({"y": y, "a": y + 1, "b": y + 1}) == "a and b make the same predictions (RMSE 1.00)."
    assert "tie on RMSE at 1.00" in said({"y": y, "a": y + 1, "b": y - 1})


def test_close_values_get_the_digits_that_tell_them_apart():
    assert "(3.0000 against 3.0002 for b)" in said({"y": Y[:5], "a": Y[:5] + 3, "b": Y[:5] + 3.0002})


def test_a_model_that_two_wild_rows_put_last_is_the_one_that_the_lead_hangs_on():
    random = np.random.default_rng(0)
    y = random.normal(100, 20, 500)
    a, b, c = (y + random.normal(0, size, 500) for size in (5, 9, 4))
    c[[40, 90]] += 300
    assert "Removing 2 of the 500 rows erases its lead over c" in said({"y": y, "a": a, "b": b, "c": c})


def test_one_model_is_told_by_size_lean_and_outliers():
    y, noise = long()
    assert "it tends to predict too low, by 2" in said({"y": y, "a": y - 2 + noise - noise.mean()})
    noise[7] = 30
    text = said({"y": y, "a": y + noise})
    assert "with no clear bias" in text
    assert text.startswith(f"One row holds {900 / np.square(noise).sum():.0%} of the squared error of a: row 8, with")


def test_one_huge_actual_does_not_pass_real_misses_off_as_rounding():
    y = np.append(Y, 1e18)
    assert said({"y": y, "a": y + 5}).startswith("a is off by 4.55")


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [(np.log, "b seems to be on a log scale"), (lambda p: np.roll(p, 1), "b may be off by one row")],
)
def test_a_lead_over_a_spoiled_column_comes_with_a_warning(spoil, warning):
    y, noise = long()
    assert said({"y": y, "a": y + 2 * noise, "b": spoil(y + noise)}).startswith(warning)


def test_a_leaked_target_comes_with_a_warning():
    y, noise = long()
    assert said({"y": y, "a": y + noise, "b": y}).startswith("b equals y in every row. It is probably a copy")


def test_fits_on_their_own_rows_get_no_verdict_and_no_interval():
    x, noise = long(40)
    result = reviewed({"x": x, "y": x + noise + 50 * (x > 190)}, ANSWER_STAGES, feature="x", fit=["ols", "theil-sen"])
    assert headline(result).text.endswith(
        "too close to call, because it is scored on the rows that it was fitted to. "
        "Least squares always wins that contest; theil-sen fits the typical row better (MedAE)."
    )
    assert "95%" not in " ".join(remarks(result))


def test_an_undefined_main_metric_gives_its_reason():
    assert "cannot all be ranked by MAPE: y is 0 in row 1" in said({"y": Y - 10, "a": Y, "b": Y + 1}, metric="mape")


def test_a_narrow_interval_shows_enough_digits_to_have_two_ends():
    assert show_interval(METRICS["mae"], (14.78, 14.84)) == "14.78 to 14.84"
    assert show_interval(METRICS["r2"], (0.95361, 0.95408)) == "0.9536 to 0.9541"


@pytest.mark.parametrize("name", ["outlook", "forest"])
def test_a_models_name_does_not_decide_which_findings_are_shown(name):
    y, noise = long(60)
    result = reviewed({"y": y, name: y + noise + 2, "b": y + 9 * noise[::-1]}, predicted=[name, "b"])
    assert name in headline(result).text
    assert finding_lines(result)[-1] == f"No error of {name} stands out from the rest."
