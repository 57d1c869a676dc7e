"""What each metric means, in the numbers of this review."""

from collections.abc import Iterator

from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.base.formatting import counted
from regscope.chapters.blocks import Audience, Block, Facts
from regscope.chapters.cells import changed_cell
from regscope.chapters.chapter import Chapter
from regscope.metrics.metric import Metric
from regscope.study.result import Result


def meaning(result: Result, model: str, metric: Metric) -> str:
    score = result.scores[model][metric.key]
    if score.value is None:
        return f"Undefined here: {score.reason}."
    return metric.explain(result.cohort.scored[model], score.value)


def under_outliers(result: Result, model: str, metric: Metric) -> str:
    """What the scenarios do to this metric. Empty where they do not hold it."""
    scenarios, before = result[SCENARIOS], result.scores[model]
    if metric not in result.scoring.shown or before[metric.key].value is None:
        return ""
    cells = [changed_cell(metric, before, outcome.scores[model]) for outcome in scenarios.outcomes.values()]
    up, down = (
        "undefined" if cell.value is None else f"{cell.text} ({cell.detail})".removesuffix(" ()") for cell in cells
    )
    moved = counted(scenarios.moved_scored, "actual was", "actuals were")
    return f"If {moved} far higher, it would be {up}; if far lower, {down}. What if has the details."


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    if audience is not Audience.TERMINAL:
        pairs = [(m.label, f"{m.title}: {m.formula}\n{meaning(result, result.reviewed, m)}") for m in result.shown]
        yield Facts(f"With the numbers of {result.reviewed}", pairs)


GLOSSARY = Chapter("What the metrics mean", _blocks)
