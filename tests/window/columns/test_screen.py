"""The Columns screen, by mouse."""

import shlex

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from tests.data.build.test_several_files import ITEMS, month, written
from tests.window.driver import ONE_ROW_DECIDES


def months(*numbers):
    return {f"m{number}": month(number).assign(last_year=lambda frame: frame.actual + 9) for number in numbers}


def test_the_monthly_review(app, answers):
    folder = written(app.folder / "months", **months(1, 2, 3))
    answers.append(folder)
    app.press("Open a folder…")
    answers.append(app.write(ITEMS.to_csv(index=False), "items.csv"))
    app.press("Look up columns…", app.columns())
    app.assign("last_year", "Prediction")
    app.press("New column…", app.dialog)
    app.press("Average of the models", app.dialog)
    app.press("Add", app.dialog)
    assert [app.roles()[name] for name in ("last_year", "blend", "family")] == ["prediction", "prediction", ""]
    assert app.result.models == ["forecast"]
    app.press("Show results", app.dialog)
    app.session.select(app.result.dataset.rows[[35]])
    app.exclude_selected("recall")
    answers.append(project := app.folder / "review.regscope")
    app.command("Save Project")

    frames = months(1, 2, 3, 4)
    written(folder, **{name: frame[::-1] for name, frame in frames.items()})
    app.open_path(project)
    kept = pd.concat(frames.values(), ignore_index=True).drop(index=35)
    assert app.metric("blend", "mae") == pytest.approx(
        (kept.actual - (kept.forecast + kept.last_year) / 2).abs().mean()
    )
    assert "family" in app.result.dataset.views and app.result.spec.exclusions[0].reason == "recall"


def test_a_faulty_formula_is_named_and_the_review_stays(app):
    app.open(ONE_ROW_DECIDES)
    before, screen = app.result, app.columns()
    app.press("New column…", screen)
    formula = app.dialog
    app.qtbot.keyClicks(formula.formula, "a * (price")
    app.press("Add", formula)
    assert "closing bracket" in formula.fault.text()
    app.qtbot.keyClicks(formula.formula, ")")
    app.press("Add", formula)
    assert '"price"' in screen.problem.text() and not screen.ok.isEnabled()
    app.press("Remove", screen)
    assert screen.ok.isEnabled()
    app.press("Cancel", screen)
    assert app.result is before


def test_a_correction_is_remembered_for_the_same_headings_and_can_be_forgotten(app):
    first, second = months(1, 2).values()
    app.open(first.to_csv(index=False))
    app.assign("last_year", "Prediction")
    app.press("Show results", app.dialog)
    app.session.document.unsaved = False
    app.command("Undo")
    app.open(second.to_csv(index=False), "next.csv")
    assert app.result.models == ["forecast", "last_year"] and "same headings" in app.message
    app.press("Forget that")
    assert app.result.models == ["forecast"]


def test_the_copied_command_names_the_files_and_roles(app):
    path = app.open(ONE_ROW_DECIDES, "my data.csv")
    app.press("Copy as command", app.columns())
    words = shlex.split(QApplication.clipboard().text().replace("\\", "/"))
    assert words == ["regscope", "score", path.as_posix(), "--actual", "y", "--predicted", "a", "--predicted", "b"]
