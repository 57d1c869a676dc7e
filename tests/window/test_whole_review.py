import csv
import json
import math
import subprocess
import sys

import openpyxl
import pytest

from tests.window.driver import ONE_ROW_DECIDES


def test_from_an_odd_dot_to_a_report_whose_numbers_agree(app, new_window, answers, tmp_path):
    source = app.open(ONE_ROW_DECIDES)
    assert app.window.windowTitle() == "data.csv - RegScope"
    assert app.metric("b", "rmse") == pytest.approx(math.sqrt((9 + 625) / 10))
    assert app.page.headline.answer.text().startswith("a has the lowest RMSE")

    app.click_cell(app.page.table.view, 1, 0)
    app.click_point(app.page.scatter, 75, 100)
    assert app.selected == [11]
    assert app.listed() == ["11"]
    assert app.listed(4) == ["+25.00"]

    app.exclude_selected("typed wrongly")
    assert app.metric("b", "rmse") == 1
    assert "1 row is excluded" in app.page.headline.caveat.text()
    app.command("Undo")
    assert app.metric("b", "mae") == pytest.approx(3.4)
    assert app.page.headline.caveat.isHidden()
    app.command("Redo")
    assert app.metric("b", "mae") == 1

    project = tmp_path / "review.regscope"
    answers.append(project)
    app.command("Save Project")
    assert app.window.close()

    again = new_window()
    again.open_path(project)
    shown = {model: {key: again.metric(model, key) for key in ("mae", "rmse", "rmsle", "r2")} for model in "ab"}
    assert shown["a"]["r2"] == pytest.approx(1 - 81 / 6000)
    for name, suffix in (
        ("HTML Report", "html"),
        ("Workbook", "xlsx"),
        ("CSV of Every Row", "csv"),
        ("PDF Report", "pdf"),
    ):
        answers.append(tmp_path / f"out.{suffix}")
        again.command(name)
        if suffix in ("html", "pdf"):
            again.press("Export…", again.dialog)
        assert again.window.statusBar().currentMessage() == f"out.{suffix} is saved."

    command = [sys.executable, "-m", "regscope", "score", project, "--format", "json"]
    scored = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    lines = [
        line for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx") for line in sheet.iter_rows(values_only=True)
    ]
    for model, values in shown.items():
        assert {key: scored["models"][model]["metrics"][key] for key in values} == values
        wanted = [pytest.approx(value, rel=1e-14) for value in values.values()]
        assert any(line[0] == model and all(value in line for value in wanted) for line in lines)
    for line in again.page.table.view.grid.rows:
        assert all(cell.text in page for cell in line if cell.value is not None)
    assert "typed wrongly" in page and "1 row is excluded" in page
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert "typed wrongly" in " ".join(list(csv.reader(file))[-1])
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
    assert source.read_text() == ONE_ROW_DECIDES
