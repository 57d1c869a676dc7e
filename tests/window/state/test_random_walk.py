"""Whatever the user does, and however fast, what is shown in the end is what a fresh run of the Spec gives."""

import random

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from regscope.analysis.breakdown.stages import AUTOMATIC, SEGMENTS
from regscope.chapters.breakdown_table import breakdown_table, further_metrics
from regscope.chapters.comparison import comparison_table
from regscope.chapters.contents import ANSWER_STAGES
from regscope.chapters.outliers import influence_table
from regscope.chapters.what_if import scenario_table
from regscope.study.spec import Spec
from regscope.window.sidebar.data import choose_models
from regscope.window.workspace import PAGES
from tests.core_support import run
from tests.window.driver import csv_of

STEPS = 60


def write_file(app, name, seed):
    rng = np.random.default_rng(seed)
    actual = rng.uniform(10, 99, 30).round(1)
    models = {f"pred_{model}": (actual + rng.standard_t(2, 30)).round(1) for model in "abc"}
    weights = ["" if at % 7 == 0 else str(at) for at in range(30)]
    return app.write(csv_of(actual=actual, **models, region=rng.choice(["n", "s"], 30), w=weights), name)


def actions_of(app, pick, inputs):
    session, workspace = app.session, app.workspace

    def exclude():
        if workspace.rows.exclude_button.isEnabled():
            session.edit(exclusions=session.without_rows(session.selection, "odd"))

    return [
        lambda: session.edit(metric=pick(["mae", "rmse", "medae", "wape"])),
        lambda: session.edit(by=pick(["", "region", "w", "absent"])),
        lambda: session.edit(requirements=(pick(["mae <= 2", "nonsense"]),)),
        lambda: session.edit("size", what_if={"deviations": pick([1.0, 2.5, 4.0])}),
        lambda: session.edit(roles={"weight": pick(["", "w"])}),
        lambda: choose_models(session, pick([["pred_a"], ["pred_b", "pred_c"], ["pred_a", "pred_b", "pred_c"]])),
        lambda: session.set_focus(pick(app.result.models)),
        lambda: session.select(np.array([pick(app.result.dataset.rows)])),
        exclude,
        workspace.rows.restore,
        lambda: session.step(-1),
        lambda: session.step(1),
        lambda: workspace.page_list.setCurrentRow(pick(range(5))),
        lambda: workspace.show_page(pick(list(PAGES))),
        lambda: session.open(Spec(pick(inputs))),
        lambda: (app.window.cancel(), session.resume()),
    ]


def texts(grid):
    return [[(cell.text, cell.detail) for cell in line[-8:]] for line in grid.rows] if grid else None


def check_against_a_fresh_run(app):
    session, page = app.session, app.page
    fresh, model = run(session.spec, stages=(*page.needs, *ANSWER_STAGES), focus=session.focus), session.focus
    assert app.result.spec == session.spec and page.currentIndex() == 1
    assert app.workspace.main_metric.value == fresh.metric.key
    assert set(app.selected) <= set(fresh.dataset.rows.tolist())
    name = next(name for name, each in app.workspace.pages.items() if each is page)
    if name == "Overview":
        assert all(app.metric(each, "rmse") == fresh.scores[each]["rmse"].value for each in fresh.models)
        assert [line[0].model for line in page.table.view.grid.rows] == list(fresh.ranked)
    elif name == "Outliers":
        assert texts(page.influence.view.grid) == texts(influence_table(fresh, model))
    elif name == "What if":
        assert texts(page.table.view.grid) == texts(
            scenario_table(fresh, [model]).without_first_column().without_empty_columns()
        )
    elif name == "Compare" and len(fresh.models) > 1:
        assert texts(page.table.view.grid) == texts(comparison_table(fresh))
    elif name == "Breakdown":
        found = fresh[SEGMENTS] or fresh[AUTOMATIC]
        expected = found and breakdown_table(found, model, further_metrics(fresh), is_narrow=found.is_by_cost)
        assert texts(page.table.isVisible() and page.table.view.grid) == texts(expected)
    if app.workspace.shows_rows:
        rows = app.workspace.rows
        if rows.model.listing is None:
            # Cancel has caught the listing in flight, which the table must say and recover from.
            assert "cancelled" in rows.summary.text()
            app.choose(rows.only, rows.only.currentText())
        listing = rows.model.listing
        assert listing.model == model and listing.result.cohort is app.result.cohort


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_ends_on_fresh_numbers(app, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr("regscope.window.state.session.MS_BEFORE_PARTS", 0)  # as with a large file
    rng, inputs = random.Random(seed), []
    for index in range(2):
        app.open_path(write_file(app, f"{index}.csv", index))
        inputs.append(app.session.spec.inputs)
    actions = actions_of(app, rng.choice, inputs)
    for _ in range(STEPS):
        rng.choice(actions)()
        QApplication.processEvents()
        if rng.random() < 0.35:
            app.settle()
            check_against_a_fresh_run(app)
