"""Models with odd names, bounds, targets side by side, and the reasons for leaving a column out."""

import pandas as pd
import pytest
from sklearn.datasets import make_regression

import regscope
from regscope.base.errors import Question
from tests.data.infer.test_roles import table
from tests.data.reviewing import codes, dataset_of


def finding(dataset, code):
    return next(finding.text for finding in dataset.findings if finding.code == code)


def targets_table(*groups):
    """Each group is an actual and then its predictions, on a scale of its own."""
    rows = [[] for _ in range(30)]
    for scale, group in enumerate(groups):
        for turn, row in enumerate(rows):
            actual = 10**scale * (20 + turn * (7 + 4 * scale) % 31)
            row += [actual + 10**scale * place * ((turn + place) % 3 - 1) / 4 for place in range(len(group))]
    return "\n".join(",".join(map(str, row)) for row in [[name for group in groups for name in group], *rows])


@pytest.mark.parametrize(
    "header",
    [
        "=y_true,~OLS,~Power (a x b),~NLR (d x fcm),~a x b",
        "=Sales,~Stat Forecast,~Consensus,~Budget",
        "=Actual,~Forecast,~Forecast adj,~Plan",
        "=y,~fit,~pred",
    ],
)
def test_every_model_is_scored(header):
    dataset = dataset_of(table(header))
    assert list(dataset.predictions) == header.split(",~")[1:]
    assert "columns_passed_over" not in codes(dataset)


def test_every_model_of_a_nixtla_table():
    models = ["CES", "CES/TopDown_method-forecast_proportions", "CES/MinTrace_method-wls_var", "SeasonalWindowAverage"]
    assert list(dataset_of(table("#unique_id,#ds,=y,~lag7,~" + ",~".join(models))).predictions) == models


@pytest.mark.parametrize(
    ("header", "model"),
    [
        ("~PRE_1,RES_1,~LMCI_1,~UMCI_1,~LICI_1,~UICI_1,SEP_1,ZPR_1,~ADJ_1", "PRE_1"),
        ("~Predicted_price_Model_1,~LCL_price_Model_1,~UCL_price_Model_1", "Predicted_price_Model_1"),
        ("~p,~L95,~U95,~L95M,~U95M,~LCLM,~UCLM,~Lower95,STDP,STDI", "p"),
        ("~FORECAST,~L95,~U95,STD,RESIDUAL", "FORECAST"),
        ("~Pred Formula price,~Lower 95% Mean price,~Upper 95% Indiv price,StdErr Pred price", "Pred Formula price"),
        ("~FITS1,RESI1,SRES1,~CLIM,~CLIM_1,~PLIM,~PLIM_1", "FITS1"),
        ("~Point Forecast,~Lo 80,~Hi 80,~Lo 95,~Hi 95", "Point Forecast"),
        ("~fit,~lwr,~upr,se.fit", "fit"),
        ("~Estimate,Est.Error,~Q2.5,~Q97.5", "Estimate"),
        ("~yhat,~2.5 %,~97.5 %", "yhat"),
        ("~mean,mean_se,~mean_ci_lower,~mean_ci_upper,~obs_ci_lower", "mean"),
    ],
)
def test_bounds_are_neither_models_nor_actuals(header, model):
    text = table(f"{header},=price")
    assert list(dataset_of(text, actual="price").predictions) == [model]
    try:
        first = dataset_of(text).actual_name
    except Question as question:
        first = question.choices[0]
    assert first == "price"


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        ("sales_lag1", "named like an input"),
        ("Sales LY", "named like an input"),
        ("list_price", "named like an input"),
        ("pred_upper", "a bound or a quantile"),
        ("Zeta", "not named as a prediction"),
    ],
)
def test_a_column_that_follows_the_actual_is_named_with_the_reason(column, reason):
    text = table(f"=actual,~{column},~pred,noise" if column == "Zeta" else f"=actual,~pred,~{column},noise")
    assert finding(dataset_of(text), "columns_passed_over") == f"Not scored: {column} ({reason})."
    assert codes(dataset_of(text, actual="actual", predicted=("pred",))) == []


def test_an_adjustment_is_no_model():
    assert list(dataset_of(table("=actual,~forecast,forecast_adjustment")).predictions) == ["forecast"]


@pytest.mark.parametrize(
    "groups",
    [
        (("logp_true", "logp_pred"), ("logs_true", "logs_pred")),
        (("width_test", "width_predictions"), ("mass_test", "mass_predictions")),
        (("y1", "y1_pred"), ("y2", "y2_pred")),
        (("y1", "yhat1"), ("y2", "yhat2")),
        (("y1", "y1_model_2"), ("y2", "y2_model_1")),
        (("true_0", "pred_0"), ("true_1", "pred_1")),
        (("Sub3 (observed) [m3/s]", "Sub3 [m3/s]"), ("Sub43 (observed) [m3/s]", "Sub43 [m3/s]")),
        (("logp", "logp_rf", "logp_xgb"), ("logs", "logs_rf")),
        (("logp_true", "rf_logp", "logp_Zeta"), ("logs_true", "rf_logs")),
        (("temp_max", "temp_max_pred"), ("temp_min", "temp_min_pred")),
        (("price", "price_pred"), ("log_price", "log_price_pred")),
    ],
)
def test_targets_side_by_side(groups):
    text, expected = targets_table(*groups), {group[0]: group[1:] for group in groups}
    with pytest.raises(Question) as raised:
        dataset_of(text)
    assert raised.value.choices[:2] == tuple(expected)
    for actual, own in expected.items():
        dataset = dataset_of(text, actual=actual)
        assert (tuple(dataset.predictions), dataset.side_targets) == (own, expected)
        assert dataset_of(text, actual=actual, predicted=own[:1]).side_targets == expected
        assert dataset_of(text, predicted=own[:1]).actual_name == actual


@pytest.mark.parametrize(
    "header",
    [
        "=y_test,~y_pred_test,y_train,y_pred_train",
        "=y_true,~y_pred_a,~y_pred_b,a,b",
        "=y,~y_rf,~y_xgb,~y_lag1",
        "=logD (exp),~logD (calc),logD SEM (exp),logD SEM (calc)",
        "=actual,~rf,~rf_pred,~xgb,~xgb_pred",
        "=y,~pred_1,~pred_2,x1,x2",
    ],
)
def test_look_alikes_are_one_target(header):
    dataset = dataset_of(table(header))
    assert (dataset.actual_name, dataset.side_targets) == (header[1:].partition(",")[0], {})


def test_a_fit_names_what_it_left_out():
    rows = [f"{turn},{turn * turn % 7},a,1,{'' if turn else 5},{turn * 30}" for turn in range(8)]
    dataset = dataset_of("\n".join(["id,x,kind,one,rare,y", *rows]))
    assert finding(dataset, "features_guessed").endswith(
        "fitted on x. Left out: id (id); kind (text); one (constant); rare (mostly empty)."
    )


def test_the_likely_answer_comes_first():
    for header, roles, first in [
        ("air,water,stack.loss", {}, "stack.loss"),
        ("x1,x2,#y1,=y2", {"actual": "y2"}, "x2"),
    ]:
        with pytest.raises(Question) as raised:
            dataset_of(table(header), **roles)
        assert raised.value.choices[0] == first


def test_standardised_features_beside_a_centred_target_are_fitted_with_no_question():
    x, y = make_regression(500, 40, n_informative=40, noise=5, random_state=0)
    found = regscope.review(pd.DataFrame(x).add_prefix("f").assign(target=y))
    assert found.leader == "ols" and found.to_frame().r2.item() > 0.99
