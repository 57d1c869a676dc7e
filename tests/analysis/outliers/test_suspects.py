import numpy as np
import pytest

from regscope.analysis.outliers.suspects import SUSPECTS
from regscope.chapters.blocks import Audience, Grid
from regscope.chapters.outliers import OUTLIERS, influence_table
from tests.benchmarks import simulate_flags as simulation
from tests.core_support import reviewed


def columns_of(rows):
    random = np.random.default_rng(0)
    actual = random.normal(100, 10, rows)
    return {"y": actual, "a": actual + random.normal(0, 2, rows), "b": actual + random.normal(3, 6, rows)}


@pytest.mark.parametrize("rows", [20, 400, 200_000])
@pytest.mark.parametrize("models", [["a"], ["a", "b"]])
@pytest.mark.parametrize("keyed", [99_999, -54_321, 1e200])
def test_keying_errors_are_found(rows, models, keyed):
    columns = columns_of(rows)
    columns["y"][[4, 9]] = keyed
    found = reviewed(columns, [SUSPECTS], predicted=models)[SUSPECTS]
    assert found.rows.tolist() == [5, 10]
    rest = np.delete(columns["y"] - columns["a"], [4, 9])
    assert found.without["a"]["rmse"].value == pytest.approx(np.sqrt(np.mean(rest**2)))


def test_they_are_named_with_the_leader_without_them():
    columns = columns_of(400) | {"order_no": [f"K{7000 + at}" for at in range(400)]}
    columns["y"][77], columns["b"][77] = 99_999, 150
    result = reviewed(columns, metric="rmse")
    finding = result.findings[0]
    assert (finding.code, finding.weight, result.leader) == ("suspect_rows", 100, "b")
    assert "K7077 (row 78): its actual of 99,999" in finding.text and "a leads instead" in finding.text
    assert OUTLIERS.json(result)["suspect_rows"]["ids"] == ["K7077"]
    grids = [block for block in OUTLIERS.blocks(result, Audience.PAGE) if isinstance(block, Grid)]
    for grid in (grids[0], grids[-1]):
        assert [cell.text for cell in grid.rows[0][:2]] == ["78", "K7077"]
    assert influence_table(result, "a").rows[0][0].detail == "K7077"


@pytest.mark.parametrize("case", ["wild prediction", "foreseen", "no weight"])
def test_look_alikes_are_not_suspect(case):
    columns = columns_of(400) | {"w": np.ones(400)}
    if case == "wild prediction":
        columns["a"][4] = 99_999
    else:
        columns["y"][4] = 99_999
        columns["b" if case == "foreseen" else "w"][4] = 80_000 if case == "foreseen" else 0
    assert reviewed(columns, [SUSPECTS], weight="w")[SUSPECTS] is None
    assert reviewed(columns | {"b": columns["y"] * 0.8}, [SUSPECTS], weight="w")[SUSPECTS] is None


@pytest.mark.parametrize("kind", simulation.NATURAL)
def test_a_natural_tail_is_not_suspect(kind):
    assert simulation.share_suspect(kind, 300, 25) == 0
