"""Long columns of keys are coded and probed without hashing them whole."""

import numpy as np
import pandas as pd
import pytest

from regscope.data.tables.keys import dense
from regscope.project.overrides import build_spec
from regscope.study.run import run


@pytest.mark.parametrize("spread", [3, 100_000, 10**12])
def test_codes_follow_first_appearance(spread):
    values = np.random.default_rng(0).integers(-spread, spread, 300_000)
    expected, distinct = pd.factorize(values)
    codes, count = dense(values)
    assert count == len(distinct)
    np.testing.assert_array_equal(codes, expected)


@pytest.mark.parametrize(("subjects", "cluster"), [(120_000, ""), (100_000, "patient_id")])
def test_a_long_column_of_text_ids_clusters_only_if_they_repeat(subjects, cluster):
    random = np.random.default_rng(0)
    actual = random.normal(50, 5, 120_000)
    ids = [f"P{number % subjects}" for number in random.permutation(len(actual))]
    frame = pd.DataFrame({"patient_id": ids, "actual": actual, "predicted": actual + random.normal(size=len(actual))})
    assert run(build_spec(frame, {}), ()).dataset.roles.cluster == cluster
