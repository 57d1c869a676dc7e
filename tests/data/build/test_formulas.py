import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({name: RANDOM.uniform(1, 3, 20) for name in ("y", "a", "b", "net sales")})


def derived(formula, frame=FRAME):
    review = regscope.review(frame, actual="y", derive=f"new={formula}", predicted="new")
    return review.result.dataset.predictions["new"]


def drawn(random, depth):
    """A formula that Python reads alike."""
    if not depth:
        return random.choice(["a", "b", "2", "0.5"])
    left, right = drawn(random, depth - 1), drawn(random, random.integers(depth))
    form = random.choice(
        ["{} + {}", "{} - {}", "{} * {}", "{} / abs({} + 0.01)", "-({}) * {}", "-a ** 2 * {} % 3 + {}"]
    )
    return form.format(left, right)


@pytest.mark.parametrize("seed", range(20))
def test_operators_bind_as_in_python(seed):
    formula = drawn(np.random.default_rng(seed), 3)
    assert derived(formula) == pytest.approx(eval(formula, {"a": FRAME.a, "b": FRAME.b}) + 0 * FRAME.a)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("mean(a, b, `net sales`)", FRAME[["a", "b", "net sales"]].mean(axis=1)),
        ("where(a > b, sqrt(a), log10(b))", np.where(FRAME.a > FRAME.b, FRAME.a**0.5, np.log10(FRAME.b))),
        ("MAX(a, 2) - min(A, b) + (a <= 2)", FRAME.a.clip(2) - FRAME[["a", "b"]].min(axis=1) + (FRAME.a <= 2)),
        ("2 ** -a ** 2", 2 ** -(FRAME.a**2)),
    ],
)
def test_functions(formula, expected):
    assert derived(formula) == pytest.approx(np.asarray(expected))


def test_a_gap_stays_a_gap_unless_its_branch_is_not_taken():
    frame = pd.DataFrame({"y": [1, 2, 3, 4], "a": [1, None, 0, 4], "b": [5, 6, 7, 8]})
    assert derived("1 / a", frame).tolist() == [1, 0.25]
    assert derived("a > 0", frame).tolist() == [1, 0, 1]
    assert derived("max(a, b)", frame).tolist() == [5, 7, 8]
    assert derived("where(b == 6, b, a)", frame).tolist() == [1, 6, 0, 4]


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("a +", "it ends where a number or a column should follow"),
        ("net sales * 2", "backticks"),
        ("a * price", 'no column "price"'),
        ("open('x')", "open is no function"),
        ("mean(a)", "two or more values"),
        ("1 < a < 2", "two comparisons"),
        ("(" * 60 + "a" + ")" * 60, "nested more than 50"),
        ("a+" * 1000 + "a", "the limit is 2,000"),
    ],
)
def test_a_fault_is_named(formula, words):
    with pytest.raises(InputError, match=words):
        derived(formula)


def test_a_new_column_has_no_role_by_itself():
    frame = FRAME[["y", "a"]].rename(columns={"a": "pred"})
    assert list(regscope.review(frame, derive="forecast=pred*2").to_frame().index) == ["pred"]


def test_a_blend_of_a_long_layouts_models():
    long = FRAME[["y", "a", "b"]].rename_axis("id").reset_index().melt(["id", "y"], var_name="model", value_name="pred")
    scores = regscope.review(long, derive="blend=(a+b)/2", predicted=["a", "blend"]).to_frame().mae
    assert scores.to_dict() == pytest.approx(
        {"a": (FRAME.y - FRAME.a).abs().mean(), "blend": (FRAME.y - (FRAME.a + FRAME.b) / 2).abs().mean()}
    )
