"""The rows that move the main metric most, and its exact value without each, predictions fixed."""

import math
from dataclasses import dataclass

from regscope.analysis.stage import Scoring, Stage
from regscope.metrics.left_out import largest_changes
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample


@dataclass(frozen=True)
class Influence:
    row: int
    without: float | None  # None: the metric is undefined without this row


def most_influential(sample: Sample, metric: Metric, value: float) -> list[Influence]:
    """The rows whose removal changes the metric most, largest change first."""
    positions, values = largest_changes(sample, metric, value)
    rows = sample.actuals.rows[positions].tolist()
    return [Influence(row, None if math.isnan(v) else v) for row, v in zip(rows, values.tolist(), strict=True)]


def _influences(scoring: Scoring, metric: Metric) -> dict[str, list[Influence]]:
    """Empty for a model that has no value, or a single row."""

    def of_model(sample: Sample) -> list[Influence]:
        value = scoring.scores[sample.name][metric.key].value
        if value is None or len(sample) < 2:
            return []
        return most_influential(sample, metric, value)

    return scoring.by_model(of_model)


INFLUENCE = Stage("Finding influential rows", _influences, ("metric",))
