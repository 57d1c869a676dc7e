"""What a review found. Plots, panels and reports only ever read this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from regscope.analysis.cohort import Cohort
from regscope.analysis.comparison import Baseline, Comparison
from regscope.analysis.curves import Curves
from regscope.analysis.influence import Influence
from regscope.analysis.intervals import Estimate, Interval
from regscope.analysis.outliers import Concentration, Flags, Without
from regscope.analysis.requirements import Judgement, Requirement
from regscope.analysis.scenarios import Scenarios
from regscope.analysis.segments import Segments
from regscope.analysis.sweeps import Sweeps
from regscope.arrays import Floats, Ints
from regscope.data.dataset import Dataset
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.scoring import as_float, ranking
from regscope.notices import Notice
from regscope.study.spec import Spec


@dataclass(frozen=True, eq=False)
class Scoring:
    scores: Mapping[str, Scores]
    train: Mapping[str, Scores]  # of the fits


@dataclass(frozen=True, eq=False)
class Findings:
    """What the headline rests on."""

    flags: Mapping[str, Flags]
    concentration: Mapping[str, Concentration]
    estimates: Mapping[str, Mapping[str, Estimate]]
    comparison: Comparison | None  # with two or more models
    baseline: Baseline | None
    requirements: Mapping[Requirement, Mapping[str, Judgement]]
    notices: Sequence[Notice]
    clusters: int  # how many the intervals allow for; 0 for none

    def interval(self, model: str, metric: Metric) -> Interval | None:
        found = self.estimates[model].get(metric.key)
        return None if found is None else found.interval


@dataclass(frozen=True, eq=False)
class Impact:
    """What the outliers that are really there do to the scores."""

    without: Mapping[str, Without]  # "positive", "negative" and "both"
    influence: Mapping[str, Sequence[Influence]]  # on the main metric; empty where that is not offered


@dataclass(frozen=True, eq=False)
class Leverage:
    """Of the rows that least squares was fitted to."""

    rows: Ints
    leverage: Floats
    cook: Floats


@dataclass(frozen=True, eq=False)
class Shapes:
    curves: Mapping[str, Curves]
    leverage: Leverage | None


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A stage that has not run yet, or was not asked for, is None."""

    spec: Spec
    cohort: Cohort
    metric: Metric  # the main one
    shown: tuple[Metric, ...]
    scoring: Scoring
    before: Scoring | None  # with the excluded rows back in; None when none is excluded
    focus: str | None = None  # the one model that the scenarios cover; None for all
    findings: Findings | None = None
    scenarios: Scenarios | None = None
    impact: Impact | None = None
    segments: Segments | None = None
    shapes: Shapes | None = None
    sweeps: Sweeps | None = None

    @property
    def dataset(self) -> Dataset:
        return self.cohort.dataset

    @property
    def scores(self) -> Mapping[str, Scores]:
        return self.scoring.scores

    @property
    def models(self) -> list[str]:
        return list(self.scores)

    @property
    def ranked(self) -> list[str]:
        """Every model, best first. Those whose main metric is undefined come last."""
        defined = ranking(self.scores, self.metric)
        return [*defined, *(name for name in self.scores if name not in defined)]

    @property
    def leader(self) -> str:
        return self.ranked[0]

    @property
    def excluded(self) -> int:
        """How many observations the user has excluded."""
        return sum(
            entry.count for entry in self.cohort.ledger[len(self.dataset.ledger) :] if is_exclusion(entry.reason)
        )

    @property
    def meets_requirements(self) -> bool:
        assert self.findings is not None
        return all(judged[self.leader].passes for judged in self.findings.requirements.values())

    def to_frame(self) -> pd.DataFrame:
        """Models by metrics, NaN where a metric is undefined."""
        values = {name: {key: as_float(s) for key, s in scores.items()} for name, scores in self.scores.items()}
        return pd.DataFrame.from_dict(values, orient="index").rename_axis("model")

    def to_dict(self) -> dict[str, Any]:
        from regscope.study.summary import summary

        return summary(self)

    def __repr__(self) -> str:
        from regscope.study.text import as_text

        return as_text(self)


EXCLUDED = "excluded by the user"


def is_exclusion(reason: str) -> bool:
    return reason.startswith(EXCLUDED)
