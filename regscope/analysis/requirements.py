"""Limits such as "mae<=300", and whether each model meets them."""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from regscope.analysis.partial import PARTIAL, OwnRows, Partial, on_own_rows
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates, Interval
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import brief, listing
from regscope.metrics.metric import Metric
from regscope.metrics.registry import find_metric

RELATIONS = {"≤": operator.le, "≥": operator.ge, "<": operator.lt, ">": operator.gt}
# No commas: "1,500" is one and a half to many of those who would type it.
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
PATTERN = re.compile(rf"\s*(.+?)\s*([≤≥<>])\s*({NUMBER})\s*(%?)\s*")


@dataclass(frozen=True)
class Requirement:
    metric: Metric
    relation: str
    limit: float

    def __str__(self) -> str:
        share = self.metric.unit == "share"
        limit = brief(self.limit * (100 if share else 1), 9).replace(",", "")  # so that it can be typed back in
        return f"{self.metric.label} {self.relation} {limit}{'%' if share else ''}"

    def holds_for(self, value: float) -> bool:
        # A value that misses the limit by rounding alone is at the limit.
        at_limit = abs(value - self.limit) <= 1e-12 * abs(self.limit)
        return bool(RELATIONS[self.relation](self.limit if at_limit else value, self.limit))


@dataclass(frozen=True)
class Judgement:
    """An undefined metric fails. `straddles` says that the limit lies within the interval."""

    passes: bool
    straddles: bool
    value: float | None
    count: int  # of the rows that it is judged on


def parse_requirement(text: str) -> Requirement:
    match = PATTERN.fullmatch(text.replace("<=", "≤").replace(">=", "≥").replace("−", "-"))
    if match is None:
        raise InputError(f"{text!r} is not a requirement. Write one as mae<=300, r2>=0.8 or mape<10%, with no comma.")
    name, relation, limit, percent = match.groups()
    metric = find_metric(name)
    if percent and metric.unit not in ("share", "score"):
        raise InputError(f"{metric.label} is not a percentage. Give its limit as a number, or use MAPE or WAPE.")
    return Requirement(metric, relation, float(limit) / (100 if percent else 1))


def judge(requirement: Requirement, value: float | None, interval: Interval | None, count: int = 0) -> Judgement:
    straddles = interval is not None and requirement.holds_for(interval[0]) != requirement.holds_for(interval[1])
    return Judgement(value is not None and requirement.holds_for(value), straddles, value, count)


def _judge_all(
    scoring: Scoring,
    estimates: Estimates,
    partials: Mapping[str, Partial],
    metric: Metric,
    requirements: tuple[str, ...],
    independent: bool,
) -> dict[Requirement, dict[str, Judgement]]:
    """Each model is judged on all the rows that it predicts, so that another's gaps cannot make it pass."""
    if not requirements:
        return {}
    cohort, dataset = scoring.cohort, scoring.cohort.dataset
    rows = {name: OwnRows(cohort.scored[name], scoring.scores[name], estimates) for name in scoring.ranked(metric)}
    if cohort.held_out is None and any(model.gaps for model in dataset.models.values()):
        rows |= {name: on_own_rows(scoring, name, independent) for name in dataset.models}
    rows |= {name: partial.rows for name, partial in partials.items()}
    return {
        wanted: {
            name: judge(
                wanted,
                judged.scores[wanted.metric.key].value,
                judged.estimates.interval(name, wanted.metric),
                len(judged.sample),
            )
            for name, judged in rows.items()
        }
        for wanted in map(parse_requirement, requirements)
    }


def _findings(judgements: Mapping[Requirement, Mapping[str, Judgement]]) -> Iterator[Finding]:
    """Of the leader, which stands first among the models."""
    for wanted, judged in judgements.items():
        model, judgement = next(iter(judged.items()))
        if not judgement.passes:
            value = "undefined" if judgement.value is None else wanted.metric.show(judgement.value)
            passing = [name for name in judged if judged[name].passes]
            if passing or len(judged) == 1:
                others = f" It is met by {listing(passing, 3)}." if passing else ""
                text = f"{model} fails the requirement {wanted}: its {wanted.metric.name} is {value}.{others}"
            else:
                text = f"No model meets the requirement {wanted}: the {wanted.metric.name} of {model} is {value}."
            yield Finding("requirement_failed", text, model, None, 97, "stop", "Compare")


REQUIREMENTS = Stage(
    "Judging requirements", _judge_all, ("metric", "requirements", "independent"), (ESTIMATES, PARTIAL), _findings
)
