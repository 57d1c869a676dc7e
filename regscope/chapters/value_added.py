"""What each step of a process adds."""

from regscope.analysis.value_added import VALUE_ADDED, Step
from regscope.base.formatting import percent
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.cells import count_cell
from regscope.chapters.chapter import Chapter, Json, gap_json
from regscope.chapters.comparison import WHICH_IS_BETTER, gap_cell, standing
from regscope.study.result import Result


def step_table(result: Result) -> Grid | None:
    if not (steps := result[VALUE_ADDED]):
        return None
    titles = ["Step", "Before", "After", "Better by", "Rows changed", "Came closer", "Standing"]
    caption = "Each step is set against the one before it. Came closer is a share of the rows that it changed."
    if (fewest := min(step.rows for step in steps)) < len(result.cohort.actuals):
        caption += f" Beside the naive forecast, only the {fewest:,} rows that have one count."
    return Grid(f"Value added, in {result.metric.name}", list(map(Cell, titles)), list(map(_line, steps)), caption)


def _line(step: Step) -> list[Cell]:
    return [
        Cell(f"{step.before} to {step.model}"),
        *(Cell(step.metric.show(value), value) for value in step.values or (None, None)),
        gap_cell(step.metric, step.gap) if step.gap else Cell(""),
        count_cell(step.changed),
        Cell("" if step.helped is None else percent(step.helped), step.helped),
        Cell(standing(step.gap) if step.gap else "Undefined"),
    ]


def _json(result: Result) -> Json:
    steps = [
        {"model": step.model, "from": step.before, **gap_json(step.gap), "helped": step.helped}
        | {"count": step.rows, "changed": step.changed}
        for step in result[VALUE_ADDED]
    ]
    return {"steps": steps} if steps else {}


BY_STEP = Chapter(WHICH_IS_BETTER.title, lambda result, _: [step_table(result)], _json, (VALUE_ADDED,))
