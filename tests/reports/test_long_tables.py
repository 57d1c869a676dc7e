import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

import regscope


@pytest.mark.parametrize("engine", ["openpyxl", "calamine"])
def test_a_long_table_reads_back_as_it_was_worked_out(tmp_path, engine):
    random = np.random.default_rng(0)
    names = ["=1+1", "a & <b>", "bell\x07", "_x0041_", *(f"K{at}" for at in range(2_100))]
    frame = pd.DataFrame({"item": np.repeat(names, 2), "actual": random.poisson(1.0, 2 * len(names)) * 1e7})
    frame["pred"] = frame.actual + random.normal(size=len(frame))
    path = regscope.review(frame, by="item", also="wape").report(tmp_path / "r.xlsx")
    sheet = pd.read_excel(path, "Breakdown", header=None, engine=engine)
    top = sheet.index[sheet[0] == "item"][0]
    table = sheet.iloc[top + 1 : top + 1 + len(names)].set_axis(sheet.iloc[top], axis=1).set_index("item")
    table.index = table.index.map(unescape) if engine == "openpyxl" else table.index
    errors = (frame.actual - frame.pred).groupby(frame["item"])
    expected = errors.apply(lambda group: np.sqrt((group**2).mean()))
    assert table["RMSE"].to_dict() == pytest.approx(expected.to_dict(), rel=1e-12)
    assert table["WAPE"].isna().sum() == (frame.groupby("item").actual.sum() == 0).sum() > 0
    assert "costliest come first" in sheet.iloc[top + 1 + len(names), 0]
    assert all(cell.data_type != "f" for (cell,) in openpyxl.load_workbook(path)["Breakdown"].iter_rows(max_col=1))
