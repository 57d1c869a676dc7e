"""What each metric means, in the numbers of this review."""

from collections.abc import Iterator

from regscope.chapters.blocks import Audience, Block, Facts
from regscope.chapters.chapter import Chapter
from regscope.metrics.metric import Metric
from regscope.study.result import Result


def meaning(result: Result, model: str, metric: Metric) -> str:
    score = result.scores[model][metric.key]
    if score.value is None:
        return f"Undefined here: {score.reason}."
    return metric.explain(result.cohort.scored[model], score.value)


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    if audience is not Audience.TERMINAL:
        pairs = [(m.label, f"{m.title}: {m.formula}\n{meaning(result, result.reviewed, m)}") for m in result.shown]
        yield Facts(f"With the numbers of {result.reviewed}", pairs)


GLOSSARY = Chapter("What the metrics mean", _blocks)
