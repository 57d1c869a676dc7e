"""Every part of a split, side by side."""

from dataclasses import replace

from regscope.analysis.parts import OVERFIT, PARTS
from regscope.base.formatting import DASH
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.cells import (
    header,
    marked_best,
    model_cell,
    score_cell,
)
from regscope.chapters.chapter import Chapter, Json, by_model, values_json
from regscope.metrics.metric import Metric, Scores
from regscope.study.result import Result


def parts_table(result: Result) -> Grid | None:
    parts, metric, extent = result[PARTS], result.metric, result.dataset.extent
    if not parts or extent is None:
        return None
    best = {part: marked_best(found.scores, metric) for part, found in parts.items()}
    rows = [
        [
            model_cell(name),
            *(_cell(metric, scoring.scores.get(name), name in best[part]) for part, scoring in parts.items()),
        ]
        for name in result.ranked
    ]
    titles = header(["Model", *(f"{part} ({len(found.cohort.actuals):,})" for part, found in parts.items())])
    caption = f"By {result.dataset.roles.split}, with the number of rows."
    if extent.scope.part in parts:
        caption += f" Every other score is that of {extent.scope.part} alone."
    return Grid(f"{metric.label} on each part", titles, rows, caption)


def _cell(metric: Metric, scores: Scores | None, is_best: bool) -> Cell:
    if scores is None:
        return Cell(DASH, note="It predicts too few rows of this part.", metric=metric)
    return replace(score_cell(metric, scores), best=is_best)


def _json(result: Result) -> Json:
    def of_model(name: str) -> Json:
        parts = (result[PARTS] or {}).items()
        found = {
            part: {"count": len(own.cohort.actuals), "metrics": values_json(own.scores[name])}
            for part, own in parts
            if name in own.scores
        }
        return {"parts": found} if found else {}

    return by_model(result, of_model)


BY_PART = Chapter("Summary", lambda result, _: [parts_table(result)], _json, (PARTS, OVERFIT))
