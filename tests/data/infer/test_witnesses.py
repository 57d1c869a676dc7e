"""Made-up twins of files that were once misread. Each is read right, or with a question whose best answer is."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope.base.errors import Question
from regscope.project.overrides import build_spec
from regscope.study.proposal import propose

RANDOM = np.random.default_rng(4)
Y = RANDOM.normal(200, 50, 90).round(1)
P, Q, R = (Y + RANDOM.normal(0, spread, 90) for spread in (10, 14, 18))
WEAK = 0.3 * Y + 140 + RANDOM.normal(0, 45, 90)
OTHER = RANDOM.normal(12, 4, 90)
DAYS = pd.date_range("2025-01-01", periods=90).strftime("%Y-%m-%d")


def proposed(columns, **options):
    return propose(build_spec(pd.DataFrame(columns), options))


def printed(columns, **options):
    return regscope.review(pd.DataFrame(columns) if isinstance(columns, dict) else columns, **options).to_dict()


def mae(misses):
    return pytest.approx(np.abs(misses).mean())


@pytest.mark.parametrize(
    ("columns", "actual", "predicted", "asks"),
    [
        ({"pool_True": Y > 210, "y": Y, "y_pred": P}, "y", ["y_pred"], False),
        ({"observed_rain": OTHER, "target": Y, "pred": P}, "target", ["pred"], False),
        ({"measured_before": R, "target": Y, "pred": Y + (P - Y) / 9}, "target", ["pred"], True),
        (
            {"unique_id": "a", "ds": DAYS, "ETS": P, "ETS/positive-True": Q, "y": Y},
            "y",
            ["ETS", "ETS/positive-True"],
            False,
        ),
        ({"y_test": Y, "y_pred": P, "Plan y": Q}, "y_test", ["y_pred", "Plan y"], False),
        ({"y": Y, "lstm": P, "Calendar": WEAK, "xgb": Q}, "y", ["lstm", "Calendar", "xgb"], False),
        (
            {"Demand": Y, "Naive Forecast": WEAK, "Moving Average": WEAK + OTHER / 9},
            "Demand",
            ["Naive Forecast", "Moving Average"],
            False,
        ),
        ({"kwa": Y, "kwb": WEAK, "kwc": Y - WEAK}, "kwa", ["kwb"], True),
        ({"kwb": P, "kwa": Y, "size": OTHER}, "kwa", ["kwb"], True),
        ({"kwa": Y, "kwb": P * 0.9, "pred": WEAK, "kwc": np.abs(Y - WEAK)}, "kwa", ["pred"], False),
        (
            {"sales": Y, "FORECAST_DISTANCE": np.arange(90) % 3 + 1, "sales_PREDICTION": P},
            "sales",
            ["sales_PREDICTION"],
            False,
        ),
        ({"flow": Y, "flow_obs": Y, "flow_hybrid": P}, "flow_obs", ["flow_hybrid"], False),
        (
            {"y_true": Y, "y_pred": P, "age": WEAK, "sbp_week4": R, "catboost": Q},
            "y_true",
            ["y_pred", "catboost"],
            False,
        ),
        ({"G2": R, "target": Y, "linreg": P, "forest": Q}, "target", ["linreg", "forest"], False),
        ({"y": Y, "ŷ": P, "ŷ - ȳ": P - Y.mean()}, "y", ["ŷ"], False),
        (
            {"demand": Y, "forecast": WEAK, "ADIDA": WEAK + OTHER / 9, "SBA": WEAK - OTHER / 9},
            "demand",
            ["forecast"],
            True,
        ),
        ({"ET": WEAK, "MOD_RUN": P, "OBS_RUN": Y}, "OBS_RUN", ["MOD_RUN"], False),
        ({"Predicted return": OTHER / 9, "Residuals": Y - 200}, "actual", ["Predicted return"], True),
        ({"Alpha": OTHER, "EA_Prob": Y / 400, "Predicted_Prob": P / 400}, "EA_Prob", ["Predicted_Prob"], True),
        ({"actual": Y, "Ohio_UNC": P, "ridge": Q, "error-Ohio_UNC": OTHER}, "actual", ["Ohio_UNC", "ridge"], False),
        ({"y": Y, "pred": Q, "Hybrid": P}, "y", ["pred", "Hybrid"], False),
        ({"y": Y, "Moving Average": P, "Forecast": Q, "Error": Y - Q}, "y", ["Forecast"], False),
        (
            {"y": Y, "train_pred": np.where(Y > 170, P, np.nan), "test_pred": np.where(Y > 170, np.nan, P)},
            "y",
            ["test_pred"],
            False,
        ),
        (
            {"trend": Q, "trend_lower": Q - 1, "trend_upper": Q + 1, "yearly": OTHER, "yhat": P, "y": Y},
            "y",
            ["yhat"],
            False,
        ),
        ({"y": Y, "pred": P, "pred_low": P - 20, "pred_up": P + 20}, "y", ["pred"], False),
    ],
)
def test_names_and_values_are_two_witnesses(columns, actual, predicted, asks):
    proposal = proposed(columns)
    roles = proposal.plan.roles
    assert (roles.actual, list(roles.predicted), bool(proposal.questions)) == (actual, predicted, asks)


@pytest.mark.parametrize(
    "headings",
    [
        ("真实值", "预测值"),
        ("实际销量", "预测销量"),
        ("実績", "予測"),
        ("실제값", "예측값"),
        ("वास्तविक मूल्य", "अनुमानित मूल्य"),
        ("প্রকৃত মান", "পূর্বাভাস"),
        ("القيمة الفعلية", "القيمة المتوقعة"),
        ("Факт", "Прогноз"),
        ("Valor real", "Predicción"),
        ("Valeur réelle", "Valeur prédite"),
        ("Realizado", "Previsto"),
        ("Aktual", "Prediksi"),
        ("Messwert", "Prognose"),
    ],
)
def test_other_languages(headings):
    review = printed({headings[1]: P, "n": OTHER, headings[0]: Y})
    assert (review["actual"], list(review["models"])) == (headings[0], [headings[1]])


@pytest.mark.parametrize(
    ("columns", "asks"),
    [
        ({"MA(3)": WEAK, "AbsError": np.abs(Y - WEAK)}, False),
        ({"MA(3)": WEAK, "MA(3) Error": OTHER / 50}, True),
        ({"MA(3)": WEAK, "Sq": (Y - WEAK) ** 2}, True),
    ],
)
def test_no_line_is_fitted_to_a_models_forecast(columns, asks):
    proposal = proposed({"Load": Y, **columns}, actual="Load")
    assert (proposal.plan.roles.predicted, bool(proposal.questions)) == (("MA(3)",), asks)


def test_a_last_letter_may_tell_the_simulated_from_the_measured():
    assert proposed({"HWAMM": Y, "HWAMS": WEAK, "LAI": OTHER}, actual="HWAMM").plan.roles.predicted == ("HWAMS",)


def test_plain_features_are_still_fitted_unasked_though_they_add_up():
    proposal = proposed(
        {"price": Y, "upstairs": OTHER, "ground": OTHER[::-1], "total": OTHER + OTHER[::-1]}, actual="price"
    )
    assert proposal.is_sure and proposal.plan.is_fit


def test_actuals_that_stand_apart_and_sorted_are_worked_out_instead():
    columns = {"Predicted price": P, "Residuals": Y - P, "Percentile": np.linspace(1, 99, 90), "price": np.sort(Y)}
    with pytest.raises(Question, match="add the predicted value and its residual"):
        printed(columns)
    assert proposed(columns).dataset.actual == pytest.approx(Y)


@pytest.mark.parametrize("other", ["non_test", "rest"])
def test_a_split_with_one_known_label(other):
    held = np.arange(90) % 3 == 0
    review = printed({"split": np.where(held, "test", other), "actual": Y, "pred": P})
    assert review["models"]["pred"]["metrics"]["mae"] == mae((Y - P)[held])


DOSE = np.arange(90) % 5 == 0


@pytest.mark.parametrize(
    "marks", [{"MDV": DOSE * 1}, {"EVID": DOSE * 4}, {"AMT": DOSE * 100}, {"RES": np.where(DOSE, 0, Y - P)}]
)
def test_doses_are_no_observations(marks):
    columns = {"ID": np.arange(90) // 5, "DV": np.where(DOSE, 0, Y), "PRED": P, **marks}
    assert printed(columns)["models"]["PRED"]["metrics"]["mae"] == mae((Y - P)[~DOSE])
    assert printed(columns, reshape=False)["rows"]["scored"] == 90


def test_zeros_that_were_forecast_as_zeros_are_observations():
    actual, forecast = np.where(DOSE, 0, Y), np.where(DOSE, 0, P)
    assert printed({"actual": actual, "forecast": forecast, "residual": actual - forecast})["rows"]["scored"] == 90


def test_the_row_that_joins_excels_lines_is_no_forecast():
    forecast = np.concatenate([np.full(59, np.nan), Y[59:60], P[60:]])
    review = printed({"Date": DAYS, "Sales": Y, "Forecast(Sales)": forecast})
    assert review["models"]["Forecast(Sales)"]["metrics"]["mae"] == mae((Y - P)[60:])


@pytest.mark.parametrize(
    "labels", [{"variable": ["gdp", "inflation"] * 300}, {"target": [f"g{n % 300}" for n in range(600)]}]
)
def test_targets_are_not_pooled(labels):
    with pytest.raises(Question, match="Which target"):
        printed({**labels, "actual": np.resize(Y, 600) + np.arange(600) / 1e3, "predicted": np.resize(P, 600)})


DRAWS = P[:, None] + RANDOM.normal(0, 10, (90, 24))
CRPS = np.mean(
    np.abs(DRAWS - Y[:, None]).mean(axis=1) - np.abs(DRAWS[:, :, None] - DRAWS[:, None]).mean(axis=(1, 2)) / 2
)
ACROSS = pd.DataFrame(DRAWS).add_prefix("sample_").assign(day=DAYS, observed=Y)
IN_ROWS = ACROSS.melt(["day", "observed"], var_name="draw", value_name="predicted").sample(frac=1, random_state=0)


@pytest.mark.parametrize("data", [ACROSS, IN_ROWS, [ACROSS[:40], ACROSS[40:]]], ids=["across", "in rows", "two files"])
def test_draws_are_one_model(data):
    (model,) = printed(data, also="crps")["models"].values()
    low, high = np.quantile(DRAWS, [0.1, 0.9], axis=1)
    assert (model["metrics"]["mae"], model["metrics"]["crps"]) == (mae(Y - DRAWS.mean(axis=1)), pytest.approx(CRPS))
    assert model["ranges"]["80"]["width"] == pytest.approx((high - low).mean())


def test_draws_keep_the_files_own_point_and_pass_over_gaps():
    gapped = ACROSS.assign(sample_24=np.nan, sample_25=[1.0, *[np.nan] * 89], pred=np.median(DRAWS, axis=1))
    model = printed(gapped, also="crps", exclude=[1])["models"]["pred"]["metrics"]
    whole = printed(ACROSS, also="crps", exclude=[1])["models"]["predicted"]["metrics"]
    assert (model["mae"], model["crps"]) == (mae((Y - np.median(DRAWS, axis=1))[1:]), pytest.approx(whole["crps"]))


def test_what_only_looks_like_draws():
    assert list(printed(ACROSS, predicted=["sample_1", "sample_2"])["models"]) == ["sample_1", "sample_2"]
    specimens = {"sample_id": np.arange(90) % 30, "model": np.repeat(list("abc"), 30), "actual": np.tile(Y[:30], 3)}
    assert list(printed({**specimens, "pred": P})["models"]) == list("abc")


def test_an_older_project_keeps_its_layout():
    assert len(printed(ACROSS, layout="earlier")["models"]) == 24


def test_a_column_for_each_horizon_is_one_model():
    review = printed({"ds": DAYS, "y": Y, "yhat1": P, "yhat2": Q})
    assert review["models"]["yhat"]["metrics"]["mae"] == mae([Y - P, Y - Q]) and review["roles"]["horizon"]


INSIDE = np.abs(Y - P) <= 15


@pytest.mark.parametrize(
    ("columns", "coverage"),
    [
        ({"mean": P, "mean_se": OTHER, "mean_ci_lower": P - 15, "mean_ci_upper": P + 15}, INSIDE.mean()),
        ({"Predicted y": P, "Lower 95% Indiv y": P - 15, "Upper 95% Indiv y": P + 15}, INSIDE.mean()),
        (
            {"pred": P, "pred_lo90": np.where(DOSE, -np.inf, P - 15), "pred_hi90": np.where(DOSE, np.inf, P + 15)},
            (INSIDE | DOSE).mean(),
        ),
        ({"fit": P, "lwr": P - 15, "upr": P + 15}, INSIDE.mean()),
        ({"fit": P, "lwr": P - 2, "upr": P + 2}, None),
        ({".fitted": P, ".resid": Y - P, ".sigma": 10 + OTHER / 100}, None),
    ],
)
def test_ranges_are_neither_missed_nor_invented(tmp_path, columns, coverage):
    review = regscope.review(pd.DataFrame({"y": Y, **columns}))
    (model,) = review.to_dict()["models"].values()
    assert [band["coverage"] for band in model.get("ranges", {}).values()] == [pytest.approx(coverage)] * bool(coverage)
    assert "nan" not in review.report(tmp_path / "r.html", section="all").read_text(encoding="utf-8").split()


def test_a_deviation_in_large_units():
    assert printed({"y": Y * 1e9, "pred": P * 1e9, "pred_std": OTHER * 1e9})["roles"]["ranges"]["pred"]["sd"]


def test_three_rows_of_headings(tmp_path):
    rows = "".join(f"{day},{p - 15},{p + 15},{y},{p}\n" for day, y, p in zip(DAYS, Y, P, strict=True))
    (tmp_path / "a.csv").write_text(",y,y,y_true,y_pred\n,0.8,0.8,,\n,lower,upper,,\n" + rows)
    assert printed(tmp_path / "a.csv")["models"]["y_pred"]["ranges"]["80"]["coverage"] == pytest.approx(INSIDE.mean())


def test_quantile_rows_with_levels_of_0_and_1_and_rows_with_no_model():
    frame = pd.DataFrame({"location": DAYS, "observed": Y, "model": "a"})
    rows = [frame.assign(quantile_level=at, predicted=P + 40 * (at - 0.5)) for at in (0, 0.25, 0.5, 0.75, 1)]
    rows += [rows[turn].assign(model="b", predicted=Q) for turn in range(5)]
    review = printed(pd.concat([*rows, frame.assign(location=DAYS + "x", model="NA")]))
    assert {name: model["metrics"]["mae"] for name, model in review["models"].items()} == {
        "a": mae(Y - P),
        "b": mae(Y - Q),
    }
    assert "NA" not in str(review["notices"])


def test_dates_join_under_any_name_or_none(tmp_path):
    pd.Series(P, DAYS, name="y").to_csv(tmp_path / "p.csv")
    (model,) = printed(tmp_path / "p.csv", truth=pd.DataFrame({"when": DAYS, "y": Y})[::-1])["models"].values()
    assert model["metrics"]["mae"] == mae(Y - P)


def test_two_dates_that_both_match_are_asked_about():
    forecasts = {"date": DAYS[:-7], "delivery": DAYS[7:], "yhat": P[7:]}
    proposal = proposed(forecasts, truth=pd.DataFrame({"week_ending": DAYS, "cases": Y}))
    assert proposal.questions and proposal.dataset.actual.tolist() == Y[7:].tolist()


def test_an_ensembles_members_are_no_quantiles():
    members = {f"p{at + 1:02}": DRAWS[:, at] for at in range(24)}
    assert printed({"obs": Y, **members})["models"]["predicted"]["metrics"]["mae"] == mae(Y - DRAWS.mean(axis=1))


def test_series_across_the_truths_columns():
    truth = pd.DataFrame({"ds": DAYS[:30], "A": Y[:30], "B": Y[30:60], "C": Y[60:]})
    review = printed({"ds": np.tile(DAYS[:30], 3), "level": np.repeat(list("ABC"), 30), "pred": P}, truth=truth)
    assert review["models"]["pred"]["metrics"]["mae"] == mae(Y - P)


@pytest.mark.parametrize("column", ["target", "target_variable"])
def test_a_hubs_file_against_a_truth_with_several_targets(column):
    days = pd.DataFrame({"forecast_date": "2024-12-01", "target_end_date": DAYS, "target": "1 wk ahead inc death"})
    hub = pd.concat(days.assign(type="quantile", quantile=at, value=P + 40 * (at - 0.5)) for at in (0.25, 0.5, 0.75))
    truth = pd.DataFrame(
        {"date": np.tile(DAYS, 2), column: np.repeat(["inc case", "inc death"], 90), "value": [*Y * 50, *Y]}
    )
    (model,) = printed(hub, truth=truth)["models"].values()
    assert model["metrics"]["mae"] == mae(Y - P)


@pytest.mark.parametrize("remark", [{"Comment": ["", "promo", *[""] * 28]}, {"Line": range(30)}])
def test_a_remark_before_a_planners_periods_parts_nothing(remark):
    amounts = np.stack([Y.reshape(15, 6), P.reshape(15, 6)], axis=1).reshape(30, 6)
    labels = {**remark, "SKU": [f"K{row // 2}" for row in range(30)], "Key figure": ["Actual", "Forecast"] * 15}
    review = printed({**labels, **{f"2025-{month + 1:02}": amounts[:, month] for month in range(6)}})
    assert review["models"]["Forecast"]["metrics"]["mae"] == mae(Y - P)


def test_codes_and_months_as_written():
    items = {"item": np.repeat(["10E2", "1000", "10A2"], 30), "actual": Y, "forecast": P}
    assert printed(items, where="item=10E2")["rows"]["scored"] == 30
    months = pd.date_range("2018-01-01", periods=90, freq="MS").strftime("%b%y").str.upper()
    review = printed({"month": months, "actual": Y, "forecast": P})
    assert review["against_naive"]["naive_scores"] == pytest.approx(np.sqrt(np.mean(np.diff(Y) ** 2)))


@pytest.mark.parametrize("part", ["weekday", "month"])
def test_a_calendar_part_as_a_feature(part):
    frame = pd.DataFrame({"date": pd.to_datetime(DAYS), "sales": Y}).query("date.dt.day_of_week != 0")
    means = frame.groupby(getattr(frame.date.dt, part.replace("weekday", "day_of_week"))).sales.transform("mean")
    assert printed(frame, actual="sales", feature=f"{part}(date)")["models"]["ols"]["metrics"]["mae"] == mae(
        frame.sales - means
    )


def test_models_with_the_same_actuals_in_the_same_order_need_no_key():
    review = printed({"model": np.repeat(["a", "b"], 90), "site": "x", "actual": np.tile(Y, 2), "pred": [*P, *Q]})
    assert [model["metrics"]["mae"] for model in review["models"].values()] == [mae(Y - P), mae(Y - Q)]


def test_models_may_have_an_id_beside_their_name():
    entries = {
        "molecule_id": np.tile(DAYS, 2) + "m",
        "entry_id": np.repeat([7, 8], 90),
        "name": np.repeat(["a", "b"], 90),
    }
    assert list(printed({**entries, "measured": np.tile(Y, 2), "calc": [*P, *Q]})["models"]) == ["a", "b"]


def test_a_small_table_to_the_side_is_not_scored(tmp_path):
    side = {"": None, "Next forecast": np.where(np.arange(90) < 12, Q, np.nan)}
    pd.DataFrame({"Actual": Y, "Forecast": P, **side}).to_excel(tmp_path / "a.xlsx", index=False, engine="openpyxl")
    assert list(printed(tmp_path / "a.xlsx")["models"]) == ["Forecast"]


def test_the_sheet_with_a_models_errors_is_read_and_its_rivals_are_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"Demand": np.tile(Y, 2), "Quarter": 1}).to_excel(book, sheet_name="Data", index=False)
        for name, forecast in (("Holt", P), ("Average", Q)):
            pd.DataFrame({"Dt": Y, "Forecast": forecast, "Error": Y - forecast}).to_excel(
                book, sheet_name=name, index=False
            )
    review = printed(tmp_path / "a.xlsx")
    assert review["models"]["Forecast"]["metrics"]["mae"] == mae(Y - P)
    assert "Average" in next(notice["text"] for notice in review["notices"] if notice["code"] == "other_sheets")
