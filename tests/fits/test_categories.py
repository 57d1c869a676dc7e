import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from regscope.analysis.outliers.leverage import LEVERAGE
from regscope.base.errors import InputError
from tests.core_support import reviewed


def table():
    random = np.random.default_rng(0)
    x, kind = random.normal(5, 2, 60), np.tile(["c", "a", "b"], 20)
    return {"kind": kind, "x": x, "y": 2 * x + 4 * (kind == "b") + random.standard_t(3, 60), "t": np.arange(60)}


def fitted(columns, stages=(), **options):
    return reviewed(columns, stages, **{"actual": "y", "feature": ["kind", "x"], "holdout": 0, **options})


@pytest.mark.parametrize(
    ("options", "formula", "terms"),
    [
        ({"degree": 2}, "C(kind) + x + I(x**2)", ["kind=b", "kind=c", "x", "x^2"]),
        ({"no_intercept": True}, "0 + C(kind) + x", ["kind=a", "kind=b", "kind=c", "x"]),
    ],
)
def test_indicators_agree_with_statsmodels(options, formula, terms):
    expected = smf.ols(f"y ~ {formula}", pd.DataFrame(table())).fit()
    result = fitted(table(), [LEVERAGE], **options)
    line = result.cohort.lines["ols"]
    assert line.basis.terms == terms
    assert line.expanded()[1] == pytest.approx(expected.params.to_numpy()[-4:])
    assert result.scores["ols"]["adjusted_r2"].value == pytest.approx(expected.rsquared_adj)
    assert result.values[LEVERAGE].cook == pytest.approx(expected.get_influence().cooks_distance[0])


def test_huber_agrees_with_statsmodels():
    expected = smf.rlm("y ~ C(kind) + x", pd.DataFrame(table())).fit()
    line = fitted(table(), fit=["huber"]).cohort.lines["huber"]
    assert line.expanded()[1] == pytest.approx(expected.params.to_numpy()[1:], rel=1e-3)


def test_a_category_that_was_not_trained_on_gets_the_average_effect():
    columns = table()
    columns["kind"][-1] = "0"
    cohort = fitted(columns, feature=["kind"], holdout=0.25, order="t").cohort
    assert cohort.lines["ols"].basis.names == ("kind=b", "kind=c")
    assert cohort.models["ols"].predicted[-1] == pytest.approx(columns["y"][:45].mean())
    assert "1 scored row" in cohort.unseen_categories()[0].text


def test_a_blank_label_is_left_out():
    columns = table()
    columns["kind"][0] = ""
    assert [(entry.reason, entry.count) for entry in fitted(columns).dataset.ledger] == [("kind is empty", 1)]


@pytest.mark.parametrize(("kinds", "message"), [(1, "kind is constant"), (150, "150 categories")])
def test_too_few_or_too_many_categories(kinds, message):
    columns = {"kind": np.array([f"k{row % kinds}" for row in range(300)]), "y": np.arange(300.0)}
    with pytest.raises(InputError, match=message):
        fitted(columns, feature=["kind"])
