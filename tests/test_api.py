import numpy as np
import pandas as pd
import pytest

import regscope
from regscope.metrics.registry import METRICS
from tests.core_support import ORACLES, ordinary


@pytest.fixture
def frame():
    price, forest, weight = ordinary(0, 60, True)
    columns = {"price": price, "forest": forest, "linear": forest + 2, "size": weight, "zone": list("abc") * 20}
    return pd.DataFrame(columns, index=np.arange(60)[::-1])


def test_a_frame_and_its_file_give_the_same_review(frame, tmp_path):
    untouched = frame.copy()
    frame.to_parquet(tmp_path / "houses.parquet", index=False)
    options = {"actual": "price", "predicted": ["forest", "linear"], "weight": "size", "by": "zone"}
    result = regscope.review(frame, **options)
    assert regscope.review(tmp_path / "houses.parquet", **options).to_dict() == result.to_dict()
    pd.testing.assert_frame_equal(frame, untouched)
    table = result.to_frame()
    assert list(table.index) == ["forest", "linear"]
    assert list(table) == [key for key, metric in METRICS.items() if metric.tier in ("default", "extra")]
    assert table.loc["linear", "rmse"] == pytest.approx(ORACLES["rmse"](frame.price, frame.linear, frame["size"]))
    assert np.isnan(table.loc["forest", "adjusted_r2"])
    assert repr(result).startswith("forest ")


@pytest.mark.parametrize("predictors", [3, "3", {"FOREST": 3}, ["forest=3"], np.int64(3)])
def test_predictor_counts_in_any_form(frame, predictors):
    table = regscope.review(frame, actual="price", predicted="forest", predictors=predictors).to_frame()
    assert table.adjusted_r2.item() == pytest.approx(1 - (1 - table.r2.item()) * 59 / 56)


def test_numbers_of_any_kind_are_taken(frame):
    plain = regscope.review(frame, actual="price", predicted="forest", every=5, shift=2.0, exclude=[3, 4])
    other = regscope.review(frame, actual="price", predicted="forest", every=5.0, shift="2", exclude=np.array([3, 4]))
    assert other.to_dict() == plain.to_dict()


@pytest.mark.parametrize(
    "options",
    [
        {"every": 2.5},
        {"exclude": "last"},
        {"exclude": [2.5]},
        {"exclude": [True, False]},
        {"shift": "much"},
        {"cutoff": [1]},
        {"metric": 3},
        {"predictors": -1},
        {"predictors": {"svm": 2}},
        {"correct": "exp"},
        {"decimal": 5},
    ],
)
def test_an_unusable_value_is_an_input_error(frame, options):
    with pytest.raises(regscope.InputError):
        regscope.review(frame, actual="price", predicted="forest", **options)


def test_a_wrong_keyword_or_kind_of_data_is_a_type_error(frame):
    with pytest.raises(TypeError, match="'colour'"):
        regscope.review(frame, colour="red")
    with pytest.raises(TypeError, match="DataFrame"):
        regscope.review(7)


def test_a_notebook_shows_names_as_text(frame):
    name = "<img src=x>"
    found = regscope.review(frame.rename(columns={"forest": name}), actual="price", predicted=[name, "linear"])
    html = found._repr_html_()
    assert "&lt;img src=x&gt;" in html and "<img" not in html
    assert "<table>" in html and "RMSE" in html


def test_tables_hold_numbers(frame):
    tables = regscope.review(frame, actual="price", predicted=["forest", "linear"], by="zone").tables
    metrics = tables["Metrics"].set_index("Model")
    assert metrics.RMSE["linear"] == pytest.approx(np.sqrt(((frame.price - frame.linear) ** 2).mean()))
    assert set(metrics.dtypes) == {np.dtype(float)}
    assert tables["RMSE by zone"].Rows.tolist() == [20, 20, 20]


def test_a_report_is_of_the_frame_as_it_was_reviewed(frame, tmp_path, qapp):
    found = regscope.review(frame, actual="price", predicted=["forest", "linear"])
    mae = (frame.price - frame.forest).abs().mean()
    frame["forest"] += 1_000
    page = found.report(tmp_path / "r.html", section="glossary", reviewer="Ada").read_text(encoding="utf-8")
    assert METRICS["mae"].show(mae) in page and "What the metrics mean" in page and "Ada" in page
    assert "Metrics in each scenario" not in page


def test_a_report_overwrites_neither_the_data_nor_the_project(frame, tmp_path):
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    project = regscope.review(data, actual="price", predicted="forest").report(tmp_path / "p.regscope")
    for path in (data, project):
        before = path.read_bytes()
        with pytest.raises(regscope.InputError, match="is a source"):
            regscope.review(project).report(path)
        assert path.read_bytes() == before
