"""What outliers above and below would do to each metric."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.analysis.outliers.settings import DEFAULT_FACTOR
from regscope.analysis.outliers.sweeps import SWEEPS
from regscope.base.formatting import brief, counted
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import (
    changed_cell,
    header,
    model_cell,
    of_leaders,
    score_cell,
    with_reasons,
)
from regscope.chapters.chapter import Chapter, Json, by_model, values_json
from regscope.chapters.decision import reviewed_first
from regscope.chapters.narrowing import TO_SHOW_OUTLIERS, narrowed
from regscope.figures import scatters, summaries
from regscope.metrics.families.sizes import RMSLE
from regscope.study.result import Result

PURPOSE = (
    "This is a stress test, not a finding about the data: some actuals are moved on purpose, "
    "up (positive) and down (negative), to show how far each metric follows them."
)
LESSON = (
    "Equal errors of either sign move MAE, MSE, RMSE and MedAE alike. R² can even rise, since moved actuals widen "
    "the spread that it is measured against, just as an extreme but well-predicted row does."
)


def scenario_table(result: Result, models: Sequence[str], is_brief: bool = False) -> Grid:
    scenarios = result[SCENARIOS]
    move, instead = scenarios.move, scenarios.rmsle_by_factor or {}
    rows = []
    for name in models:
        before = result.scores[name]
        rows.append([model_cell(name), Cell("Baseline"), *(score_cell(m, before) for m in result.shown)])
        for sign, outcome in scenarios.outcomes.items():
            changed = [changed_cell(m, before, outcome.scores[name]) for m in result.shown]
            rows.append([model_cell(name), Cell(sign.capitalize()), *changed])
        for sign, outcome in instead.items() if name == models[0] or not is_brief else ():
            label = f"{sign.capitalize()}, {'×' if sign == 'positive' else '÷'}{DEFAULT_FACTOR:g} instead"
            changed = [changed_cell(m, before, outcome.scores[name]) if m is RMSLE else Cell("") for m in result.shown]
            rows.append([model_cell(name), Cell(label), *changed])
    if move.factor is None:
        size = f"moved up or down by {brief(move.shift)}"
    else:
        size = f"multiplied or divided by {brief(move.factor)}, which are moves of unequal size"
    moved = (
        f"The actuals of {scenarios.moved_scored:,} of {counted(len(result.cohort.actuals), 'scored row')} are {size}."
    )
    moved += " Training rows move too." * (result.cohort.held_out is not None)
    fixed = "The line is refitted." if scenarios.what_if.refit and result.cohort.lines else "Predictions stay fixed."
    factor = " The shift leaves RMSLE undefined, so it is also shown under a factor." if instead else ""
    return Grid(
        "Metrics in each scenario", header(["Model", "Scenario"], result.shown), rows, f"{moved} {fixed}{factor}"
    )


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    leader, models = result.reviewed, reviewed_first(result)[: audience.pick(1, 3, None)]
    models = models[:1] if audience is Audience.BRIEF else models
    if audience is Audience.TERMINAL and not result.spec.sections:
        table = narrowed(scenario_table(result, models), result, TO_SHOW_OUTLIERS, least=5)
        title, caption = f"What outliers would do to {leader} (a stress test)", table.caption.partition(". ")[0] + "."
        yield replace(table.without_first_column(), title=title, caption=caption)
        return
    yield Prose(PURPOSE)
    yield Plots(partial(scatters.scenario_figures, result, leader), (300, 280))
    table = scenario_table(result, models, audience is Audience.BRIEF)
    table = narrowed(table, result, TO_SHOW_OUTLIERS) if audience is Audience.BRIEF else table
    yield from with_reasons(of_leaders(table, result, models), result)
    if audience is not Audience.TERMINAL:
        yield Prose(LESSON, quiet=True)
    if audience is Audience.BRIEF:
        return
    yield Plots(
        lambda: [summaries.sweep_figure(result, leader, "size"), summaries.sweep_figure(result, leader, "share")]
    )


def _json(result: Result) -> Json:
    scenarios = result[SCENARIOS]
    move, outcomes = scenarios.move, scenarios.outcomes
    settings = {
        "shift": move.shift if move.factor is None else None,
        "factor": move.factor,
        "every": scenarios.what_if.every,
        "moved": scenarios.moved_scored,
        "refit": scenarios.what_if.refit and bool(result.cohort.lines),
    }
    return {"what_if": settings} | by_model(
        result, lambda name: {"scenarios": {sign: values_json(found.scores[name]) for sign, found in outcomes.items()}}
    )


WHAT_IF = Chapter("What if there were outliers", _blocks, _json, (SCENARIOS,), (SWEEPS,))
