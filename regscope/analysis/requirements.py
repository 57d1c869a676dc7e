"""Limits such as "mae<=300", and whether each model meets them."""

import math
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from regscope.analysis.binning import division_by
from regscope.analysis.partial import PARTIAL, OwnRows, Partial, on_own_rows
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates, Interval
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import brief, listing
from regscope.metrics.by_group import Groups
from regscope.metrics.metric import Metric
from regscope.metrics.parameters import Parameters
from regscope.metrics.registry import find_metric

RELATIONS = {"≤": operator.le, "≥": operator.ge, "<": operator.lt, ">": operator.gt}
# No commas: "1,500" is one and a half to many of those who would type it.
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
PATTERN = re.compile(rf"\s*(.+?)\s*([≤≥<>])\s*({NUMBER})\s*(%?)(?:\s+(?:(?:in|for) (?:every|each)|by|per)\s+(.+?))?\s*")


@dataclass(frozen=True)
class Requirement:
    metric: Metric
    relation: str
    limit: float
    column: str = ""  # it must hold in every segment of this one

    def __str__(self) -> str:
        share = self.metric.unit == "share"
        limit = brief(self.limit * (100 if share else 1), 9).replace(",", "")  # so that it can be typed back in
        every = f" in every {self.column}" if self.column else ""
        return f"{self.metric.label} {self.relation} {limit}{'%' if share else ''}{every}"

    def in_full(self, parameters: Parameters) -> str:
        """With what its metric depends on, as in "Within tolerance ≥ 80% (tolerance 10%)"."""
        return f"{self} ({given})" if (given := parameters.in_words(self.metric.parameters)) else str(self)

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
    segment: str | None = None  # where it must hold in every segment, the worst, whose value and rows those are
    failing: int | None = None  # and how many segments fail


def parse_requirement(text: str) -> Requirement:
    match = PATTERN.fullmatch(text.replace("<=", "≤").replace(">=", "≥").replace("−", "-"))
    if match is None:
        raise InputError(f"{text!r} is not a requirement. Write one as mae<=300, r2>=0.8 or mape<10%, with no comma.")
    name, relation, limit, percent, column = match.groups()
    metric = find_metric(name)
    if percent and metric.unit not in ("share", "score"):
        raise InputError(f"{metric.label} is not a percentage. Give its limit as a number, or use MAPE or WAPE.")
    return Requirement(metric, relation, float(limit) / (100 if percent else 1), column or "")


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
    models = (scoring.reviewed(metric), *scoring.ranked(metric))
    rows = {name: OwnRows(cohort, scoring.scores[name], estimates, name) for name in models}
    if cohort.held_out is None and any(model.gaps for model in dataset.models.values()):
        rows |= {name: on_own_rows(scoring, name, independent) for name in dataset.models}
    rows |= {name: partial.rows for name, partial in partials.items()}
    return {
        wanted: {name: judged_on(wanted, predicted) for name, predicted in rows.items()}
        for wanted in map(parse_requirement, requirements)
    }


def judged_on(wanted: Requirement, rows: OwnRows) -> Judgement:
    metric, sample = wanted.metric, rows.sample
    if not wanted.column:
        return judge(wanted, rows.scores[metric.key].value, rows.estimates.interval(rows.model, metric), len(sample))
    division = division_by(rows.cohort, wanted.column)
    groups = Groups(sample.actuals, division.codes)
    scored = zip(groups.codes.tolist(), groups.values(sample, [metric])[metric].tolist(), groups.weights, strict=True)
    values = {code: None if math.isnan(value) else value for code, value, weight in scored if weight > 0}
    sign = 1 if wanted.relation in "≤<" else -1
    worst = max(values, key=lambda code: math.inf if (value := values[code]) is None else sign * value)
    failing = sum(value is None or not wanted.holds_for(value) for value in values.values())
    count = int(np.count_nonzero(division.codes == worst))
    return Judgement(not failing, False, values[worst], count, division.label(worst), failing)


def _findings(judgements: Mapping[Requirement, Mapping[str, Judgement]]) -> Iterator[Finding]:
    """Of the reviewed model, which stands first among the models."""
    for wanted, judged in judgements.items():
        model, judgement = next(iter(judged.items()))
        if not judgement.passes:
            value = "undefined" if judgement.value is None else wanted.metric.show(judgement.value)
            if wanted.column:
                more = f", the worst of {judgement.failing} that fail" if (judgement.failing or 0) > 1 else ""
                value += f" in {judgement.segment}{more}"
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
