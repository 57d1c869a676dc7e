"""The text stays short with many models and with long names."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope.base.formatting import percent
from regscope.chapters.cells import undefined_notes
from regscope.chapters.headline import headline
from regscope.chapters.names import ShortNames, referring_back
from tests.reports.reviews import models_named


def test_like_reasons_become_one_line():
    actual = np.arange(1.0, 31)
    models = {f"m{at}": np.where(actual == at, -2 - at, actual + 0.1) for at in range(1, 10)}
    found = regscope.review(pd.DataFrame({"actual": actual, **models}), actual="actual", predicted=list(models))
    assert [note for note in undefined_notes(found.result) if "RMSLE" in note] == [
        "RMSLE is undefined: m1 is −3 in row 1; RMSLE needs values above -1. Likewise for 8 other models."
    ]
    assert sum("RMSLE" in note for note in undefined_notes(found.result, merged=False)) == 9


def test_the_headline_gives_a_long_name_once():
    names = [f"gradient boosting with {kind} features" for kind in ("lagged", "calendar", "weather")]
    result = models_named(names)
    text = headline(result).text
    assert [text.count(name) for name in result.ranked[:2]] == [1, 1]


def test_a_name_that_starts_with_the_leaders_is_not_taken_for_it():
    leader, other = "a model with a long name", "a model with a long name too"
    text = referring_back(f"{leader} beats {other}.", f"{leader} is best.", {leader: "the leader"}, [leader, other])
    assert text == f"The leader beats {other}."


def test_long_names_keep_what_tells_them_apart():
    names = [f"gradient_boosting_regressor_depth_{depth}_trained_on_every_store_and_week" for depth in (4, 6, 12)]
    short = ShortNames(models_named(names))
    assert all(
        f"_{depth}_" in short(name) and len(short(name)) <= 60 for depth, name in zip((4, 6, 12), names, strict=True)
    )


@pytest.mark.parametrize(("change", "text"), [(-0.9995, "−99.95%"), (-0.999999, "almost −100%"), (0.9995, "+99.95%")])
def test_a_change_of_nearly_all_has_one_sign(change, text):
    assert percent(change, signed=True) == text
