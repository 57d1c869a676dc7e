import numpy as np
import pandas as pd
import pytest

import regscope


def scored(name, weights):
    return pd.DataFrame({"actual": [10, 20, 30, 40], "predicted": [11, 27, 28, 43], name: weights})


def codes(frame, **options):
    return [finding["code"] for finding in regscope.review(frame, **options).to_dict()["notices"]]


def test_one_click_weights_the_rows_by_a_column_that_looks_made_for_it(app, tmp_path):
    scored("sample_weight", [1, 0.5, 2, 0.5]).to_csv(tmp_path / "weighted.csv", index=False)
    app.open_path(tmp_path / "weighted.csv")
    assert app.metric("predicted", "mae") == pytest.approx(13 / 4)
    app.press("Weight by sample_weight")
    assert app.metric("predicted", "mae") == pytest.approx(10 / 4)


@pytest.mark.parametrize("name", ["sample_weight", "Sample Weights", ".case_weights", "pweight"])
def test_weights_are_offered_until_they_are_used(name):
    frame = scored(name, [1, 0.5, 2, 0.5])
    assert "weights_unused" in codes(frame) and "weights_unused" not in codes(frame, weight=name)


@pytest.mark.parametrize(
    ("name", "weights"), [("weight", [3, 1, 2, 1]), ("sample_weight", [1, 1, 1, 1]), ("case_weight", [1, -1, 2, 1])]
)
def test_what_was_weighed_or_would_change_nothing_is_not_offered(name, weights):
    assert "weights_unused" not in codes(scored(name, weights))


def test_weights_are_not_guessed_as_a_feature():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((50, 3)), columns=["area", "sample_weight", "target"])
    findings = {finding["code"]: finding["text"] for finding in regscope.review(frame).to_dict()["notices"]}
    assert "fitted on area." in findings["features_guessed"] and "weights_unused" in findings
