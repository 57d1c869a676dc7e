from itertools import product

import numpy as np
import pandas as pd
import pytest

from regscope.base.errors import InputError, Question
from tests.data.reviewing import changed, dataset_of

ACTUAL = np.random.default_rng(0).normal(50, 10, 20).round(3)


def grid(key="rowIndex", **columns):
    """Every observation under every combination, shuffled."""
    rows = [(row + 1, ACTUAL[row], *rest) for *rest, row in product(*columns.values(), range(len(ACTUAL)))]
    frame = pd.DataFrame(rows, columns=[key, "obs", *columns])
    frame["pred"] = (frame.obs + np.random.default_rng(1).normal(size=len(frame))).round(3)
    return frame.sample(frac=1, random_state=0)


def read(frame, **roles):
    return dataset_of(frame.to_csv(index=False), **roles)


@pytest.mark.parametrize(
    ("columns", "models", "rows"),
    [
        ({"mtry": [2, 5]}, ["mtry=2", "mtry=5"], 20),
        ({"zeta": [2, 5], "C": [1]}, ["zeta=2", "zeta=5"], 20),
        ({"alpha": [0, 1], "lambda": [3, 4]}, [f"alpha={a}, lambda={b}" for a in (0, 1) for b in (3, 4)], 20),
        ({"mtry": [2, 5], "Resample": ["Fold1.Rep1", "Fold1.Rep2"]}, ["mtry=2", "mtry=5"], 40),
        ({"wflow_id": "ab", ".config": "xy", "id": ["Repeat1", "Repeat2"]}, ["a, x", "a, y", "b, x", "b, y"], 40),
        ({"model": "a", "max_depth": [3, 6], "seed": [1, 2, 3]}, ["max_depth=3", "max_depth=6"], 60),
        ({"n.trees": [40, 60]}, ["n.trees=40", "n.trees=60"], 20),
        ({"optimizer": ["adam", "sgd"]}, ["adam", "sgd"], 20),
        ({"model": "ab", "lead_time": [1, 2]}, ["a", "b"], 40),
        ({"model": "aabb"}, ["a", "b"], 40),
        *(({name: [1, 2]}, ["pred"], 40) for name in ("seed", "Repeat", "horizon", "lead_time", "quantile")),
        ({"cutoff": ["2024-01-01", "2024-02-01"]}, ["pred"], 40),
        ({"split": ["train", "test"]}, ["pred"], 40),
    ],
)
def test_settings_make_models_and_repeats_do_not(columns, models, rows):
    frame = grid(**columns)
    dataset = read(frame)
    assert (sorted(dataset.predictions), len(dataset.rows)) == (models, rows)
    errors = np.concatenate([values - dataset.actual for values in dataset.predictions.values()])
    assert np.sort(errors) == pytest.approx(np.sort(frame.pred - frame.obs))


def test_repeated_measurements_are_one_model():
    frame = grid("id", k=[1, 2])
    assert list(read(frame.assign(obs=frame.obs + frame.k)).predictions) == ["pred"]


def test_the_search_for_settings_can_be_turned_off():
    for roles in ({"model_column": ""}, {"model_settings": ()}):
        assert len(read(grid(mtry=[2, 5]), **roles).rows) == 40


def test_going_back_to_automatic_finds_every_setting_again():
    dataset = read(grid(alpha=[0, 1], gamma=[3, 4]))
    assert len(changed(dataset, model_column=None, predicted=None).predictions) == 4
    assert list(changed(dataset, model_column="", predicted=None).predictions) == ["pred"]


def test_candidates_without_a_key_are_asked_about():
    with pytest.raises(Question, match="one mtry"):
        read(grid(mtry=[2, 5]).drop(columns="rowIndex"))


def test_repeats_with_the_truth_apart():
    frame = grid("id", mtry=[2, 5], seed=[1, 2])
    truth = frame[["id", "obs"]].drop_duplicates().to_csv(index=False)
    both = read(frame.drop(columns="obs"), truth=truth)
    assert (sorted(both.predictions), len(both.rows)) == (["mtry=2", "mtry=5"], 40)
    assert len(read(frame[frame.mtry == 2].drop(columns="obs"), truth=truth).rows) == 40


def test_choosing_among_too_many_models():
    frame = grid("id", model=[f"m{number}" for number in range(120)])
    with pytest.raises(Question) as raised:
        read(frame)
    ranked = ((frame.pred - frame.obs) ** 2).groupby(frame.model).mean().sort_values().index
    assert (raised.value.topic, raised.value.choices) == ("predicted", tuple(ranked))
    dataset = read(frame, predicted=("m7", "M9"))
    assert sorted(dataset.predictions) == ["m7", "m9"]
    assert list(changed(dataset, hidden_models=(*dataset.roles.hidden_models, "m7")).predictions) == ["m9"]
    with pytest.raises(InputError, match='no column or model "m500"'):
        read(frame, predicted=("m500",))
