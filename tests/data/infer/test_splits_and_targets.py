import numpy as np
import pandas as pd
import pytest

import regscope

RANDOM = np.random.default_rng(0)
Y = RANDOM.normal(50, 10, 120)


def reviewed(column, labels, actual="actual", y=Y, more=None, **options):
    frame = pd.DataFrame({column: np.resize(labels, len(y)), **(more or {}), actual: y, "pred": y + np.sin(y)})
    return regscope.review(frame, actual=actual, predicted="pred", **options).to_dict()


@pytest.mark.parametrize(
    ("column", "labels", "part"),
    [
        ("anything", ["train", "test"], "test"),
        ("group", ["Training set", "Validation set"], "Validation set"),
        ("Partition", ["1_Training", "2_Testing", "3_Validation"], "2_Testing"),
        ("period", ["calibration", "validation"], "validation"),
        ("set", ["train", "val", "test", "hold-out"], "hold-out"),
        ("sample", ["in-sample", "out-of-sample"], "out-of-sample"),
        ("split", ["TRAIN", "dev", "discarded"], "dev"),
        ("usage", ["train", "test", ""], "test"),
        ("x1", ["valid", "test"], "test"),
        ("is_train", [1, 1, 0], "0"),
        ("IsTest", [False, False, True], "True"),
        ("train", ["T", "T", "F"], "F"),
        ("holdout_flag", ["no", "yes"], "yes"),
        ("in_sample", [1, 0], "0"),
    ],
)
def test_the_most_held_out_part_is_scored(column, labels, part):
    found = reviewed(column, labels)
    kept = np.resize(labels, 120).astype(str) == part
    assert found["scope"]["part"].lower() == part.lower() and found["headline"].startswith("On the ")
    assert found["models"]["pred"]["metrics"]["mae"] == pytest.approx(np.abs(np.sin(Y[kept])).mean())


@pytest.mark.parametrize(
    ("column", "labels", "more"),
    [
        ("transport", ["train", "bus", "car"], None),
        ("activity", ["training", "testing", "sales"], None),
        ("arm", ["test", "control"], None),
        ("environment", ["dev", "test"], None),
        ("status", ["valid", "invalid"], None),
        ("is_valid", [1, 1, 0], None),
        ("train", [0, 0, 1], None),
        ("train", [1, 1, 0], {"bus": np.resize([0, 0, 1], 120)}),
        ("test", [0, 1], None),
        ("has_training", [1, 1, 0], None),
        ("test_score", [1, 0, 0], None),
    ],
)
def test_a_look_alike_is_no_split(column, labels, more):
    found = reviewed(column, labels, more=more)
    assert found["rows"]["scored"] == 120 and "split" not in found["roles"]


def test_labels_that_do_not_tell_are_asked_about():
    with pytest.raises(regscope.InputError, match=r"Which part of fold .* A and B"):
        reviewed("fold", ["A", "B"], split="fold")
    assert reviewed("fold", ["A", "B"], split="fold", part="b")["rows"]["scored"] == 60


def test_a_flag_is_never_a_feature():
    frame = pd.DataFrame({"is_train": np.resize([1, 1, 0], 120), "x": Y + np.sin(Y) * 40 + 900, "target": Y})
    assert regscope.review(frame).to_dict()["roles"]["features"] == ["x"]


@pytest.mark.parametrize(
    ("column", "labels", "apart"),
    [
        ("target", ["logP", "logS"], 0),
        ("Target name", ["a", "b"], 0),
        ("property", ["gap", "energy"], 0),
        ("variable", ["t", "p"], 900),
    ],
)
def test_stacked_targets_are_asked_about(column, labels, apart):
    with pytest.raises(regscope.InputError, match=f"{labels[0]} and {labels[1]}.*--target"):
        reviewed(column, labels, y=Y + np.resize([0, apart], 120))


@pytest.mark.parametrize(
    ("column", "labels", "actual"),
    [
        ("property", ["house", "flat"], "actual"),
        ("property", ["freehold", "leasehold"], "price"),
        ("property_id", ["a", "b", "c"], "actual"),
        ("property", ["P1", "P2", "P3", "P4"], "actual"),
        ("task", ["write", "read"], "actual"),
        ("target", ["1 wk ahead inc hosp", "2 wk ahead inc hosp"], "actual"),
    ],
)
def test_a_look_alike_stacks_no_targets(column, labels, actual):
    assert reviewed(column, labels, actual)["rows"]["scored"] == 120
