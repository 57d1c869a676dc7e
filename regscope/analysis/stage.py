"""What every analysis starts from, and how one is declared."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from regscope.analysis.cohort import Cohort
from regscope.base.findings import Finding
from regscope.base.parallel import each
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.registry import computed_metrics
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import ranking, score

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Scoring:
    """The rows of a review, and every model's scores on them."""

    cohort: Cohort
    shown: tuple[Metric, ...]
    scores: Mapping[str, Scores]
    train: Mapping[str, Scores]  # of the fits
    candidate: str = ""  # the model under review, if the user has named one

    @classmethod
    def of(cls, cohort: Cohort, shown: tuple[Metric, ...]) -> Scoring:
        metrics = computed_metrics(shown)
        scores = each(lambda sample: score(sample, metrics), cohort.scored, len(cohort.actuals))
        train = {
            name: scores[name] if cohort.held_out is None else score(cohort.training(name), metrics)
            for name in cohort.lines
        }
        return cls(cohort, shown, scores, train)

    def ranked(self, metric: Metric) -> list[str]:
        """Every model, best first. Those for which the metric is undefined come last."""
        defined = ranking(self.scores, metric)
        return [*defined, *(name for name in self.scores if name not in defined)]

    def reviewed(self, metric: Metric) -> str:
        """The model that findings, plots and requirements are about: the candidate, or else the leader."""
        return self.candidate or self.ranked(metric)[0]

    def by_model(self, work: Callable[[Sample], Value]) -> dict[str, Value]:
        """What `work` gives for each model's scored rows."""
        return each(work, self.cohort.scored, len(self.cohort.actuals))


@dataclass(frozen=True, eq=False)
class Stage(Generic[Value]):
    """One analysis. Its value is `compute(scoring, *values of needs, **settings)`, or None where it does not apply.

    `settings` names fields of the Spec, which are also the stage's cache key. `metric` comes as a Metric, and `focus`
    is the one model that is on show, or None.
    """

    activity: str
    compute: Callable[..., Value]
    settings: tuple[str, ...] = ()
    needs: tuple[Stage[Any], ...] = ()
    findings: Callable[[Value], Iterable[Finding]] | None = None  # what it has to say beside the headline

    def reads(self, setting: str) -> bool:
        """Whether it depends on that setting, itself or through a stage that it needs."""
        return setting in self.settings or any(need.reads(setting) for need in self.needs)
