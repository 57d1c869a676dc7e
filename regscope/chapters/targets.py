"""A line for each target, of which the review covers one."""

from regscope.analysis.targets import TARGETS
from regscope.chapters.blocks import Audience, Cell, Grid
from regscope.chapters.breakdown_table import first_lines
from regscope.chapters.cells import (
    count_cell,
    header,
    score_cell,
)
from regscope.chapters.chapter import Chapter, Json, values_json
from regscope.metrics.families.agreement import R2
from regscope.metrics.families.sizes import MAE
from regscope.metrics.scoring import ranking
from regscope.study.result import Result

MOST_TARGETS_ON_A_PAGE = 30


def target_table(result: Result) -> Grid | None:
    if (targets := result[TARGETS]) is None:
        return None
    metrics, rows = list(dict.fromkeys((result.metric, MAE, R2))), []
    for name, found in targets.items():
        best = next(iter([*ranking(found.scores, result.metric), *found.scores]), "")
        scores = [score_cell(metric, found.scores[best]) if best else Cell("") for metric in metrics]
        rows.append([Cell(name), count_cell(found.count), Cell(best or "None can be scored"), *scores])
    caption = f"Different quantities are never pooled. Every other score is that of {result.target} alone."
    return Grid("Every target", header(["Target", "Rows", "Leading model"], metrics), rows, caption)


def _json(result: Result) -> Json:
    targets = {
        target: {"count": found.count, "models": {name: values_json(own) for name, own in found.scores.items()}}
        for target, found in (result[TARGETS] or {}).items()
    }
    return {"targets": targets} if targets else {}


def _blocks(result: Result, audience: Audience) -> list[Grid]:
    if (grid := target_table(result)) is None:
        return []
    return [first_lines(grid, MOST_TARGETS_ON_A_PAGE, "targets") if audience.has_pages else grid]


BY_TARGET = Chapter("Summary", _blocks, _json, (TARGETS,))
