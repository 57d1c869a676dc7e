"""Typed columns as keys and in conditions."""

import numpy as np
import pandas as pd
import pytest

from regscope.data.selection.conditions import parse_condition
from regscope.data.tables.keys import Coder
from regscope.data.values import arrow
from tests.data.readers.test_typed import BASE
from tests.data.reviewing import dataset_of, numbers


def test_a_key_of_long_categories_is_not_written_out(monkeypatch):
    names = [letter * 100 for letter in "abcd"]
    truth = BASE[["actual"]].assign(id=names)[::-1].reset_index(drop=True)
    joined = dataset_of(BASE[["pred"]].assign(id=pd.Categorical(names)), truth)
    assert numbers(joined) == ([1, 2, 3, 4], {"pred": [1.5, 2, 2, 5]})
    field = dataset_of(BASE.assign(note=pd.Categorical(names[:1] * 4))).view("note").field
    sizes, encode = [], arrow.encode
    monkeypatch.setattr(arrow, "encode", lambda text: sizes.append(text.nbytes) or encode(text))
    assert Coder().codes([[field]]).of[0].tolist() == [0, 0, 0, 0]
    assert max(sizes) < 400


@pytest.mark.parametrize("text", ["rate=0.1", "rate<=0.1", "rate=0.10000000149011612"])
def test_conditions_on_narrow_floats(text):
    dataset = dataset_of(BASE.assign(rate=np.array([0.1, 0.3, 0.1, 0.3], np.float32)))
    assert parse_condition(text, dataset).mask(dataset).tolist() == [True, False, True, False]
