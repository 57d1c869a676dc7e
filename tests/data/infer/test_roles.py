"""Guessing what each column is for."""

import numpy as np
import pandas as pd
import pytest

from regscope.base.errors import InputError, Question
from tests.data.reviewing import changed, codes, dataset_of, ledger, source_of


def table(header):
    """A sign before each name says what its column holds: = the actual, ~ values near it, # a counter."""
    random = np.random.default_rng(1)
    actual = random.normal(100, 20, 40)
    makers = {"=": lambda: actual, "~": lambda: actual + random.normal(0, 4, 40), "#": lambda: np.arange(40)}
    columns = {name.lstrip("=~#"): makers.get(name[0], lambda: random.normal(0, 1, 40))() for name in header.split(",")}
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("header", "actual", "predicted"),
    [
        ("#,=y_test,~y_pred", "y_test", ["y_pred"]),
        ("#.row,~.pred,~.pred_lower,~.pred_upper,=Sale_Price,.resid", "Sale_Price", [".pred"]),
        ("~pred,=obs,#rowIndex,mtry", "obs", ["pred"]),
        ("age,bmi,=charges,~prediction_label", "charges", ["prediction_label"]),
        ("age,bmi,=charges,~Label", "charges", ["Label"]),
        ("~trend,~yhat_lower,~yhat_upper,weekly,~yhat,=y", "y", ["yhat"]),
        ("=target,~pred_q10,~pred_q50,~pred_q90,~p95", "target", ["pred_q50"]),
        ("=y,~0.1,~0.5,~0.9", "y", ["0.5"]),
        ("=Qobs,~Qsim,precip", "Qobs", ["Qsim"]),
        ("=dG exp,~dG calc,dG SEM (calc)", "dG exp", ["dG calc"]),
        ("#id,=actual,~XGBoost,~RandomForest,~Zeta,abs_error,weight", "actual", ["XGBoost", "RandomForest", "Zeta"]),
        ("#id,=price,~linear,~forest,rooms", "price", ["linear", "forest"]),
        ("x,y,=price,~predicted_price,~list_price", "price", ["predicted_price"]),
        ("=weight,~predicted_weight,height", "weight", ["predicted_weight"]),
        ("=temp_max_obs,~temp_max_pred", "temp_max_obs", ["temp_max_pred"]),
        ("=y,~xgb_mae,lgbm_mae,~rf_max_depth_5", "y", ["xgb_mae", "rf_max_depth_5"]),
        ("#Obs,=y,~pred", "y", ["pred"]),
        ("#Observation,=Strength,~Fit,Resid", "Strength", ["Fit"]),
        ("#sim,=obs,~pred", "obs", ["pred"]),
        ("=mpg,wt,~.fitted,.resid,.hat,.cooksd", "mpg", [".fitted"]),
        ("#forecast_horizon,#prediction_id,is_forecast,=actual,~forecast", "actual", ["forecast"]),
        ("=actual,~forecast,~forecast_month_ahead", "actual", ["forecast", "forecast_month_ahead"]),
        ("=y,~mean,mean_se,~mean_ci_lower,~obs_ci_lower,~obs_ci_upper", "y", ["mean"]),
        ("=sales,~forecast,~sales_lag1", "sales", ["forecast"]),
        ("y_train,pred_train,=y_test,~pred_test", "y_test", ["pred_test"]),
        ("=truth,~response", "truth", ["response"]),
        ("=mpg,~.pred,trees", "mpg", [".pred"]),
        ("=y,~a,~b,~lag_1", "y", ["a", "b"]),
        ("=Actual Sales,~Forecast Sales,~Forecast Error", "Actual Sales", ["Forecast Sales"]),
        ("=actual,~model_1,~model_2,~m3", "actual", ["model_1", "model_2", "m3"]),
    ],
)
def test_habits_of_the_usual_tools(header, actual, predicted):
    dataset = dataset_of(table(header))
    assert (dataset.actual_name, list(dataset.predictions), dataset.features) == (actual, predicted, {})


@pytest.mark.parametrize(
    ("header", "topic", "first_choices"),
    [
        ("rooms,area,=price", "target", ("price",)),
        ("#Observation,~Predicted Y,Residuals", "derived", ("actual=`Predicted Y` + Residuals",)),
        ("=a (observed),b (observed),~a,b", "actual", ("a (observed)", "b (observed)")),
        ("=price,~cost,~prediction", "actual", ("price", "cost")),
    ],
)
def test_an_unsure_guess_is_a_question(header, topic, first_choices):
    with pytest.raises(Question) as raised:
        dataset_of(table(header))
    assert (raised.value.topic, raised.value.choices[: len(first_choices)]) == (topic, first_choices)
    assert all(choice in raised.value.message for choice in first_choices)


def test_each_target_has_its_own_predictions():
    text = table("=price,~price_pred,demand,demand_pred")
    assert list(dataset_of(text, actual=" PRICE ").predictions) == ["price_pred"]


def test_x_and_y_make_a_fit():
    dataset = dataset_of("x,y\n1,1.1\n2,2.1\n3,2.9\n,4\n")
    assert (dataset.actual_name, list(dataset.features), dataset.predictions) == ("y", ["x"], {})
    assert (ledger(dataset), codes(dataset)) == ({"x is empty": [5]}, ["features_guessed"])
    assert list(changed(dataset, actual="x").features) == ["y"]


def test_a_gap_in_a_feature_matters_only_to_a_fit():
    text = "x,y,pred\n1,1,2\n,2,3\n3,3,4\n"
    assert len(dataset_of(text, features=("x",)).rows) == 3
    assert len(dataset_of(text, features=("x",), fitting=True).rows) == 2


def test_a_role_can_be_changed():
    dataset = dataset_of(table("=y,~rf,~xgb,size"))
    assert dataset.model_choices == ("rf", "xgb", "size")
    assert list(changed(dataset, predicted=("xgb",)).predictions) == ["xgb"]
    assert [changed(dataset, actual=name).actual_name for name in dataset.actual_choices] == ["y", "rf", "xgb", "size"]


@pytest.mark.parametrize(
    ("text", "roles", "message"),
    [
        ("y,guess\n1,2\n", {"predicted": ("p",)}, "y and guess"),
        ("y,p,p\n1,2,3\n", {"predicted": ("p",)}, '2 columns named "p"'),
        ("y,p,w\n1,2,1\n3,4,-1\n", {"weight": "w"}, "negative.*row 3"),
        ("y,p,w\n1,2,0\n3,4,0\n", {"weight": "w"}, "zero in every row"),
        ("y,p\n-9999,2\n-9999,4\n", {}, "-9999 in 2 rows"),
        ("y,p\n1,2\n", {"actual": "y", "predicted": ("y",)}, "both"),
        ("y,p\n2024-01-01,2\n", {"actual": "y", "predicted": ("p",)}, "dates"),
    ],
)
def test_refusals_name_the_cause(text, roles, message):
    with pytest.raises(InputError, match=message):
        dataset_of(text, **roles)


def test_order_and_cluster_are_guessed_and_never_drop_a_row():
    text = "store_id,date,y,p\n7,2024-01-03,1,2\n007,2024-01-01,2,3\n7,,3,4\n,2024-01-02,4,5\n007,2024-01-01,5,6\n"
    dataset = dataset_of(text)
    assert (dataset.roles.order, dataset.order.tolist()) == ("date", [1, 4, 3, 0, 2])
    assert (dataset.roles.cluster, dataset.clusters.tolist()) == ("store_id", [0, 1, 0, 2, 1])
    plain = dataset_of(text, order="", cluster="")
    assert plain.order is None and plain.clusters is None


@pytest.mark.parametrize(
    "days",
    [
        ("31/01/2024", "01/02/2024"),
        ("1/31/24", "2/1/24"),
        ("31 Jan 2024", "1-Feb-24"),
        ("January 31, 2024", "Feb 1 2024"),
        ("2024-01-31T01:00+01:00", "2024/02/01 12:00 AM"),
    ],
)
def test_spellings_of_dates(days):
    dataset = dataset_of(f"date;y;p\n{days[0]};1;2\n{days[1]};3;4\n")
    assert dataset.numbers("date").tolist() == [1706659200, 1706745600]


def test_day_or_month_is_asked_only_where_it_matters():
    text = "date,y,p\n01/02/2024,1,2\n02/01/2024,3,4\n"
    assert dataset_of(text).order is None
    with pytest.raises(Question, match="--day-first"):
        dataset_of(text, order="date")
    assert dataset_of(source_of(text, day_first=True), order="date").order.tolist() == [1, 0]
    assert dataset_of(text.replace("02/01", "01/01"), order="date").order.tolist() == [1, 0]


def test_a_weak_model_in_a_forecast_table_is_still_a_model():
    frame = pd.DataFrame({"unique_id": "a", "ds": range(6), "y": [0, 4, 0, 1, 9, 0], "AutoDeepAR": [2.3, 2.4] * 3})
    assert list(dataset_of(frame.assign(Naive=[1, 0, 4, 0, 1, 9])).predictions) == ["AutoDeepAR", "Naive"]


@pytest.mark.parametrize(
    ("text", "actual"),
    [("obs,rf,xgb\n1,2,3\n2,3,4\n3,4,5\n", "obs"), ("Obs,y,pred\n17,10,11\n3,20,23\n44,30,28\n", "y")],
)
def test_obs_in_a_tiny_file(text, actual):
    assert dataset_of(text).actual_name == actual


@pytest.mark.parametrize(
    ("header", "days", "order"),
    [
        ("stamp,local_day", "212", "stamp"),
        ("stamp,date", "212", "stamp"),
        ("stamp,date", "121", "date"),
        ("shipped,ordered", "121", ""),
    ],
)
def test_the_finest_of_the_dates_that_agree_is_the_order(header, days, order):
    rows = [f"2024-01-01 {hour}:00,2024-01-0{day},1,2" for hour, day in zip((23, 21, 22), days, strict=True)]
    assert dataset_of("\n".join([f"{header},y,p", *rows])).roles.order == order
