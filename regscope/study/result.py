"""What a review found. Chapters, figures and pages only ever read this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from regscope.analysis.changes.sides import Earlier
from regscope.analysis.cohort import Cohort
from regscope.analysis.partial import PARTIAL
from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Ints, union
from regscope.base.findings import Finding
from regscope.base.lazy import lazy
from regscope.data.build.dataset import Dataset
from regscope.data.build.ledger import LedgerEntry
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.registry import METRICS, find_metric
from regscope.study.exclusions import Placed, exclusion_findings, identified
from regscope.study.spec import Exclusion, Spec

Value = TypeVar("Value")

EXCLUDED = "excluded by the user"


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    spec: Spec
    metric: Metric  # the main one
    scoring: Scoring
    before: Scoring | None  # with the excluded rows back in; None when none is excluded
    placed: tuple[Placed, ...] = ()  # for each exclusion, where its rows stand
    focus: str | None = None  # the one model that some stages cover; None for all
    earlier: Earlier | None = None  # the baseline
    values: Mapping[Stage[Any], Any] = field(default_factory=dict)  # of the stages that have run

    def has(self, *stages: Stage[Any]) -> bool:
        """Whether these have run. One that has run is None where it does not apply to this review."""
        return all(stage in self.values for stage in stages)

    def __getitem__(self, stage: Stage[Value]) -> Value:
        return cast(Value, self.values[stage])

    def get(self, stage: Stage[Value]) -> Value | None:
        """For what is drawn with or without that stage."""
        return self.values.get(stage)

    @property
    def cohort(self) -> Cohort:
        return self.scoring.cohort

    @property
    def dataset(self) -> Dataset:
        return self.cohort.dataset

    @property
    def shown(self) -> tuple[Metric, ...]:
        hidden = {find_metric(name) for name in self.spec.hidden_metrics} - {self.metric}
        return tuple(metric for metric in self.scoring.shown if metric not in hidden)

    @property
    def offered(self) -> dict[str, Metric]:
        """The metrics to choose from. Those of ranges are among them only where a model has some."""
        return {key: m for key, m in METRICS.items() if m.tier != "range" or self.dataset.ranges or m in self.shown}

    @property
    def scores(self) -> Mapping[str, Scores]:
        return self.scoring.scores

    @property
    def every_score(self) -> dict[str, tuple[Scores, int]]:
        """The ranked models' scores and then the partial ones', each with the number of its rows."""
        partials = (self.get(PARTIAL) or {}).items()
        ranked = {name: (scores, len(self.cohort.actuals)) for name, scores in self.scores.items()}
        return ranked | {name: (partial.rows.scores, len(partial.rows.sample)) for name, partial in partials}

    @property
    def models(self) -> list[str]:
        return list(self.scores)

    @property
    def ranked(self) -> list[str]:
        return self.scoring.ranked(self.metric)

    @property
    def leader(self) -> str:
        return self.ranked[0]

    @property
    def reviewed(self) -> str:
        """The candidate, or else the leader."""
        return self.scoring.reviewed(self.metric)

    @property
    def target(self) -> str | None:
        """The one that is reviewed, where the file has several."""
        dataset = self.dataset
        stacked = dataset.extent.scope.target if dataset.extent else None
        return stacked or (dataset.roles.actual if dataset.side_targets else None)

    @lazy
    def findings(self) -> list[Finding]:
        """Those of the data, and of the stages that have run, gravest first."""
        found = (finding for stage, value in self.values.items() if stage.findings for finding in stage.findings(value))
        return sorted([*self.dataset.findings, *exclusion_findings(self.placed), *found], key=Finding.rank)

    @lazy
    def exclusions(self) -> list[LedgerEntry]:
        """One for each reason that the user gave."""
        by_reason: dict[str, list[Ints]] = {}
        for exclusion, rows in zip(self.spec.exclusions, self.cohort.excluded, strict=False):
            if len(rows):
                by_reason.setdefault(exclusion.reason, []).append(rows)
        return [
            LedgerEntry(f"{EXCLUDED}: {note}" if note else EXCLUDED, union(rows), kind="excluded", note=note)
            for note, rows in by_reason.items()
        ]

    def identified(self, exclusions: tuple[Exclusion, ...]) -> tuple[Exclusion, ...]:
        """Exclusions of this review's rows, in a form that follows them through any change of the files."""
        return self._identified if exclusions == self.spec.exclusions else identified(self.dataset.whole, exclusions)

    @lazy
    def _identified(self) -> tuple[Exclusion, ...]:
        return identified(self.dataset.whole, self.spec.exclusions)

    @property
    def excluded(self) -> int:
        """How many observations the user has excluded."""
        return sum(entry.count for entry in self.exclusions)

    @property
    def left_out(self) -> list[LedgerEntry]:
        """The observations of the dataset that the cohort does not keep."""
        return [*self.cohort.uncorrectable, *self.exclusions]

    @property
    def ledger(self) -> list[LedgerEntry]:
        """Every row that was read, and is neither scored nor trained on."""
        return [*self.dataset.ledger, *self.left_out]
