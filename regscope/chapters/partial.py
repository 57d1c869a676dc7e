"""The models that predict too few rows to be ranked."""

from regscope.analysis.partial import PARTIAL, standing
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.cells import count_cell, header, score_cell
from regscope.chapters.chapter import Chapter, Json, gap_json, values_json
from regscope.study.result import Result


def partial_table(result: Result) -> Grid | None:
    """Only where there are several, as the finding says all of one."""
    if len(partials := result[PARTIAL]) < 2:
        return None
    rows = [
        [
            Cell(name),
            count_cell(len(partial.rows.sample)),
            score_cell(result.metric, partial.rows.scores),
            Cell(f"It {standing(partial)}"),
        ]
        for name, partial in partials.items()
    ]
    titles = [*header(["Model", "Rows"], [result.metric]), Cell("Against the leader")]
    return Grid("Models with too few rows to be ranked", titles, rows, "Each is scored on its own rows.")


def _json(result: Result) -> Json:
    models = {}
    for name, partial in result[PARTIAL].items():
        scores, estimates = partial.rows.scores, partial.rows.estimates.by_model[name]
        models[name] = {
            "metrics": values_json(scores),
            "undefined": {key: score.reason for key, score in scores.items() if score.value is None},
            "intervals": {key: estimate.interval for key, estimate in estimates.items() if estimate.interval},
            "coverage": result.dataset.whole.models[name].coverage,
            "partial": {"count": len(partial.rows.sample), "shared": partial.shared, **gap_json(partial.gap)},
        }
    return {"models": models}


PARTIAL_MODELS = Chapter("Summary", lambda result, _: [partial_table(result)], _json, (PARTIAL,))
