"""Bounds, quantiles and standard deviations find their model, and look-alikes do not."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope.base.errors import InputError
from regscope.chapters.provenance import PROVENANCE
from regscope.cli.arguments import parser_for
from regscope.project.overrides import build_spec
from tests.core_support import run

RANDOM = np.random.default_rng(0)
P = RANDOM.normal(100, 30, 200)
Y = P + RANDOM.normal(0, 5, 200)
OTHER = Y + RANDOM.normal(0, 9, 200)
S = RANDOM.uniform(4, 6, 200)
LO, HI = P - 1.3 * S, P + 1.3 * S
AROUND = {"y": Y, "p": P, "o": OTHER, "s": S, "v": S**2, "l": LO, "h": HI, "L": Y - S, "H": Y + S, "e": Y - P}
AROUND |= {"m": P + 0.1, "a": P - 0.3, "b": P + 0.3}


def frame(columns):
    """From "name:kind,name:kind", with the kinds of AROUND."""
    return pd.DataFrame({name: AROUND[kind] for name, kind in (part.split(":") for part in columns.split(","))})


def dataset(data, **options):
    return run(build_spec(frame(data) if isinstance(data, str) else data, options), []).dataset


def pairing(data, **options):
    found = dataset(data, **options)
    return " | ".join(f"{model}: {'; '.join(found.pairing.in_words(model))}" for model in found.ranges)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            "y:y,ETS:p,ETS-median:m,ETS-lo-80:l,ETS-hi-80:h",
            "ETS: ETS-lo-80 to ETS-hi-80 (80%); quantiles ETS-median (0.5)",
        ),
        (
            "y:y,trend_lower:a,trend_upper:b,yhat_lower:l,yhat_upper:h,yhat:p",
            "yhat: yhat_lower to yhat_upper (level unknown)",
        ),
        ("actual:y,Point Forecast:p,Lo 80:l,Hi 80:h", "Point Forecast: Lo 80 to Hi 80 (80%)"),
        ("truth:y,.pred:p,.pred_lower:l,.pred_upper:h", ".pred: .pred_lower to .pred_upper (level unknown)"),
        ("actual:y,fit:p,lwr:l,upr:h", "fit: lwr to upr (level unknown)"),
        (
            "actual:y,mean:p,mean_se:s,mean_ci_lower:a,mean_ci_upper:b,obs_ci_lower:l,obs_ci_upper:h",
            "mean: obs_ci_lower to obs_ci_upper (level unknown)",
        ),
        ("actual:y,PRE_1:p,LMCI_1:a,UMCI_1:b,LICI_1:l,UICI_1:h", "PRE_1: LICI_1 to UICI_1 (level unknown)"),
        ("actual:y,FORECAST:p,L95M:a,U95M:b,L95:l,U95:h", "FORECAST: L95 to U95 (95%)"),
        ("actual:y,mean:p,0.1:l,0.5:m,0.9:h", "mean: quantiles 0.1 (0.1), 0.5 (0.5), 0.9 (0.9)"),
        ("actual:y,P10:l,P50:p,P90:h", "P50: quantiles P10 (0.1), P50 (0.5), P90 (0.9)"),
        ("y:y,y_q0.05:l,y_q0.50:p,y_q0.95:h", "y_q0.50: quantiles y_q0.05 (0.05), y_q0.50 (0.5), y_q0.95 (0.95)"),
        (
            "actual:y,value:p,value q0.025:l,value q0.5:m,value q0.975:h",
            "value: quantiles value q0.025 (0.025), value q0.5 (0.5), value q0.975 (0.975)",
        ),
        (
            "actual:y,pred_naive:o,pred_point:p,pred_q10:l,pred_q90:h",
            "pred_point: quantiles pred_q10 (0.1), pred_q90 (0.9)",
        ),
        ("actual:y,pred_a:o,pred_b:p,lower:l,upper:h", "pred_b: lower to upper (level unknown)"),
        ("actual:y,pred:p,lower_5:l,upper_95:h", "pred: lower_5 to upper_95 (90%)"),
        ("y_true:y,y_pred:p,lower_0.1:l,upper_0.1:h", "y_pred: lower_0.1 to upper_0.1 (90%)"),
        ("actual:y,pred:p,low:l,high:h", "pred: low to high (level unknown)"),
        ("target:y,pred-0:p,uncertainty:s", "pred-0: standard deviation uncertainty"),
        ("y_true:y,y_pred:p,y_std:s", "y_pred: standard deviation y_std"),
        ("actual:y,pred:p,pred_variance:v", "pred: variance pred_variance"),
        ("actual:y,rf:p,rf_sd:s,xgb:o", "rf: standard deviation rf_sd"),
    ],
)
def test_the_habits_of_the_tools(columns, expected):
    assert pairing(columns) == expected


@pytest.mark.parametrize(
    "columns",
    [
        "actual:y,pred:p,temp_min:l,temp_max:h",
        "close:y,close_pred:p,low:L,high:H",
        "actual:y,pred:p,actual_lower:L,actual_upper:H",
        "actual:y,pred:p,lower:L,upper:H",
        "actual:y,sd:s,pred:p",
        "actual:y,pred:p,actual_sd:s,sem:s",
        "logd_exp:y,logd_pred:p,logd_sd:s",
        "actual:y,forecast:p,forecast_variance:e",
        "actual:y,pred:p,ci_lower:a,ci_upper:b",
        "actual:y,pred:p,prob_lower:s,prob_upper:v",
        "actual:y,pred_a:a,pred_b:b,lower:l,upper:h",
        "actual:y,pred_a:p,pred_b:o,std:s",
        "actual:y,pred:p,pred_median:m",
        "actual:y,pred:p,q10:s,q11:v",
    ],
)
def test_look_alikes_do_not_pair(columns):
    assert pairing(columns) == ""


def test_a_median_among_quantiles_is_no_model_and_paired_columns_are_not_passed_over():
    found = dataset("actual:y,pred:p,pred q0.1:l,pred q0.5:m,pred q0.9:h")
    assert list(found.predictions) == ["pred"]
    assert "columns_passed_over" not in [finding.code for finding in found.findings]


def test_an_unticked_model_keeps_its_ranges():
    columns = "actual:y,pred_a:o,pred_b:p,lower:l,upper:h,spread:s"
    assert pairing(columns, predicted="pred_a", sd=("pred_b", "spread")) == ""


def test_an_unticked_var_model_is_no_variance():
    assert pairing("actual:y,ETS:p,VAR:o", predicted="ETS") == ""


def test_the_pairing_is_in_the_json():
    result = regscope.review(frame("actual:y,pred:p,lo_80:l,hi_80:h,pred_sd:s")).result
    assert PROVENANCE.json(result)["roles"]["ranges"] == {
        "pred": {"bounds": [{"low": "lo_80", "high": "hi_80", "level": 80}], "sd": "pred_sd"}
    }


def test_each_model_of_a_long_layout_reads_its_own_rows():
    parts = [
        pd.DataFrame({"id": range(200), "model": name, "actual": Y, "pred": own, "lo_80": own - S, "hi_80": own + S})
        for name, own in (("a", P), ("b", OTHER), ("points", P + 1))
    ]
    parts[2][["lo_80", "hi_80"]] = np.nan
    parts[1].loc[3, "lo_80"] = np.nan
    found = dataset(pd.concat([parts[0], parts[1][::-1], parts[2]], ignore_index=True))
    assert list(found.ranges) == ["a", "b"] and len(found.rows) == 200
    np.testing.assert_array_equal(found.ranges["b"].bounds[80][0].values, parts[1]["lo_80"])


def test_joined_files_keep_their_own_and_the_truth_gives_none():
    main, other = (pd.DataFrame({"id": range(200), "pred": own, "pred_sd": S * k}) for own, k in ((P, 1), (OTHER, 2)))
    truth = pd.DataFrame({"id": range(200), "actual": Y, "sd": S * 3})
    first, second = dataset(main, truth=truth[::-1], join=[other[::-1]]).ranges.values()
    np.testing.assert_array_equal([first.sd.values, second.sd.values], [S, 2 * S])


def test_targets_side_by_side_keep_their_own():
    data = frame("a_true:y,a_pred:p,a_lower:l,a_upper:h").join(frame("b_true:y,b_pred:p,b_pred_sd:s") * 9)
    assert pairing(data, actual="a_true") == "a_pred: a_lower to a_upper (level unknown)"
    assert pairing(data, actual="b_true") == "b_pred: standard deviation b_pred_sd"


def test_stacked_targets_give_ranges_for_the_whole_file():
    data = frame("actual:y,pred:p,pred_sd:s")
    found = dataset(pd.concat([data.assign(target="a"), (data * 50).assign(target="b")]), target="b")
    np.testing.assert_array_equal(found.of_whole(found.ranges["pred"].sd.values), S * 50)


def test_a_hub_s_quantile_columns_pair_beside_a_truth_of_the_same_name():
    main = frame("value:p,value q0.025:l,value q0.5:m,value q0.975:h").assign(id=range(200))
    truth = frame("value:y").assign(id=range(200))
    assert list(dataset(main, truth=truth).ranges["value"].quantiles) == [0.025, 0.5, 0.975]
    assert list(dataset(main, truth=truth).predictions) == ["value"]
    assert list(dataset(main.drop(columns="value"), truth=truth).ranges["value q0.5"].quantiles) == [0.025, 0.5, 0.975]
    with pytest.raises(InputError, match="no point forecast"):
        dataset(main.drop(columns=["value", "value q0.5"]), truth=truth)


def test_a_variance_is_read_as_its_root():
    assert dataset("actual:y,pred:p,pred_variance:v").ranges["pred"].sd.values == pytest.approx(S)


def test_given_columns_add_to_the_guesses_and_win():
    columns = "actual:y,pred:p,lower:l,upper:h,spread:s"
    assert pairing(columns, level=80, sd=("pred", "spread")) == "pred: lower to upper (80%); standard deviation spread"
    assert pairing(columns, bounds=[("PRED", "lower", "upper", 90)]) == "pred: lower to upper (90%)"
    assert pairing(columns, guess_ranges=False, quantile_column=("pred", "upper", 90)) == "pred: quantiles upper (0.9)"
    given = parser_for("score").parse_args(["f", "--bounds", "pred", "lower", "upper", "80", "--no-guess-ranges"])
    assert pairing(columns, bounds=given.bounds, guess_ranges=given.guess_ranges) == "pred: lower to upper (80%)"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 0.8}, "give 80, not 0.8"),
        ({"level": 100}, "above 0 and below 100"),
        ({"bounds": ("pred", "lower", "upper", -5)}, "above 0 and below 100"),
        ({"bounds": ("pred", "lower", "upper")}, "a model, two columns and a level"),
        ({"quantile_column": ("pred", "lower", 120)}, "between 0 and 1"),
        ({"sd": ("nobody", "lower")}, 'no model "nobody"'),
        ({"sd": ("pred", "nothing")}, 'no column "nothing"'),
        ({"sd": [("pred", "lower"), ("pred", "upper")]}, "twice"),
    ],
)
def test_bad_options_get_a_plain_message(options, message):
    with pytest.raises(InputError, match=message):
        dataset("actual:y,pred:p,lower:l,upper:h", **options)


def test_quantiles_alone_are_refused():
    with pytest.raises(InputError, match="no point forecast or median"):
        dataset("actual:y,P10:l,P90:h")
