"""`review` called as scikit-learn's metrics are."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import metrics

import regscope

CHANCE = np.random.default_rng(0)
COUNT = 400
X = CHANCE.uniform(size=(COUNT, 3))
Y = X @ [5, 1, 3] + 10
P = Y + CHANCE.normal(size=COUNT) * np.where(X[:, 1] > 0.8, 3, 0.3)
Q = Y + CHANCE.normal(size=COUNT) * 2
W = CHANCE.uniform(0.5, 2, COUNT)
LABELS = CHANCE.permutation(1000)[:COUNT]


def scores(result):
    return {name: row.tolist() for name, row in result.to_frame()[["mae", "rmse", "r2"]].iterrows()}


def expected(predicted, actual=Y, weight=None):
    oracles = (metrics.mean_absolute_error, metrics.root_mean_squared_error, metrics.r2_score)
    return pytest.approx([oracle(actual, predicted, sample_weight=weight) for oracle in oracles])


@pytest.mark.parametrize("form", [np.array, list, tuple, pd.Series, pa.array, lambda values: values[:, None]])
def test_two_vectors(form):
    assert scores(regscope.review(form(Y), form(P))) == {"y_pred": expected(P)}
    assert scores(regscope.review(y_true=Y, y_pred=form(P), sample_weight=form(W))) == {"y_pred": expected(P, Y, W)}


@pytest.mark.parametrize("form", [dict, pd.DataFrame, pa.table])
def test_several_models(form):
    result = regscope.review(Y, form({"gbm": P, "glm": Q}), weight=W, features=X)
    assert scores(result) == {"gbm": expected(P, Y, W), "glm": expected(Q, Y, W)}


def test_series_are_matched_on_their_index():
    actual, predicted, weight = (pd.Series(values, LABELS, name="price") for values in (Y, P, W))
    result = regscope.review(actual, predicted.sort_index(), weight=weight[::-1])
    assert scores(result) == {"y_pred": expected(P, Y, W)}
    assert scores(regscope.review(actual, P)) == {"y_pred": expected(P)}


def test_an_index_of_dates_orders_the_rows():
    days = pd.date_range("2024-01-01", periods=COUNT, name="day")
    assert regscope.review(pd.Series(Y, days), P).to_dict()["roles"]["order"] == "day"


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, sparse.csr_matrix])
def test_features_show_weak_spots(form):
    assert "x1" in str(regscope.review(Y, P, features=form(X)).to_dict()["weak_spots"])


def test_features_take_no_role_and_drop_no_row():
    turns = np.arange(COUNT)
    features = pd.DataFrame(
        {
            "y_true": Q,
            "y_pred": Q,
            "predicted": Q,
            "y_pred_lower": P - 1,
            "y_pred_upper": P + 1,
            "model": np.where(turns % 2, "a", "b"),
            "split": np.where(turns % 4, "train", "test"),
            "target": np.where(turns % 3, "logp", "logs"),
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(turns // 10, "D"),
            "store_id": turns % 10,
            "gaps": np.where(turns % 5, np.nan, -999),
        }
    )
    bare, result = regscope.review(Y, P).to_dict(), regscope.review(Y, P, features=features).to_dict()
    assert (result["rows"], result["roles"]) == (bare["rows"], bare["roles"])
    assert list(result["models"]) == ["y_pred"]
    assert "ranges" not in result["models"]["y_pred"]
    for key in ("metrics", "intervals"):
        assert result["models"]["y_pred"][key] == bare["models"]["y_pred"][key]


def test_arrays_or_names_for_segments_clusters_and_order():
    features = pd.DataFrame({"region": np.where(X[:, 0] > 0.5, "north", "south")})
    north = features.region == "north"
    for by in ("region", features.region, features.region.tolist()):
        result = regscope.review(Y, P, features=features, by=by, cluster=LABELS % 20, order=LABELS).to_dict()
        assert (result["roles"]["cluster"], result["roles"]["order"]) == ("cluster", "order")
        mae = result["models"]["y_pred"]["segments"]["north"]["metrics"]["mae"]
        assert mae == pytest.approx(metrics.mean_absolute_error(Y[north], P[north]))


def test_gaps_go_to_the_ledger():
    actual, predicted = np.ma.masked_array(Y, np.arange(COUNT) == 0), [P[0], None, np.nan, *P[3:]]
    result = regscope.review(actual, predicted)
    assert scores(result) == {"y_pred": expected(P[3:], Y[3:])}
    assert (result.to_dict()["rows"]["read"], result.to_dict()["rows"]["scored"]) == (COUNT, COUNT - 3)


def test_models_keep_their_names_whatever_else_is_called_so():
    result = regscope.review(Y, {"y_true": P, "weight": Q, 0.1: P + 1}, weight=W, features={"weight": Y})
    assert scores(result) == {"y_true": expected(P, Y, W), "weight": expected(Q, Y, W), "0.1": expected(P + 1, Y, W)}


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([Y], {}, "y_pred is missing"),
        ([pd.Series(Y)], {}, "y_pred is missing"),
        ([[1, 2]], {}, "y_pred is missing"),
        ([Y, P[1:]], {}, "y_true has 400 rows and y_pred has 399"),
        ([Y, {"gbm": P, "glm": Q[1:]}], {}, r"400 rows and y_pred\['glm'\] has 399"),
        ([Y, P], {"features": X.T}, r"features has 3. Its shape is \(3, 400\)"),
        ([pd.Series([1, 2], ["a", "b"]), pd.Series([1, 2], ["a", "c"])], {}, "y_true has 'b'; only y_pred has 'c'"),
        ([pd.Series([1, 2, 3], [0, 0, 1]), pd.Series([1, 2, 3], [0, 1, 0])], {}, "y_true repeats 0"),
        ([X, X], {}, r"y_true has the shape \(400, 3\).*one output at a time"),
        ([Y, X], {}, "y_pred has the shape.*dictionary"),
        ([Y, np.ones((COUNT, 2, 2))], {}, r"y_pred must be.*\(400, 2, 2\)"),
        ([[], []], {}, "y_true is empty"),
        ([Y, {}], {}, "y_pred holds no models"),
        ([["cat", "dog"], [1, 2]], {}, "y_true holds no numbers"),
        ([pd.DataFrame(X), "price"], {}, "y_pred must hold the predictions"),
        ([Y, P], {"weight": 2}, "weight must be an array"),
        ([Y, P], {"weight": W, "sample_weight": W}, "only one"),
        ([Y, P], {"features": X, "fit": "ols"}, "fit goes with a table"),
        ([Y, P], {"y_true": Y}, "y_true stands in place"),
    ],
)
def test_bad_input_names_the_argument(arguments, options, message):
    with pytest.raises(regscope.InputError, match=message):
        regscope.review(*arguments, **options)
