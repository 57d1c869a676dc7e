"""Which model is better, and how sure that is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.deciding import Deciding, deciding_rows
from regscope.analysis.uncertainty.gaps import Contender, Duel, contender, gap_between, pairs_among, stepped_down
from regscope.analysis.uncertainty.gaps import Gap as Gap
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates
from regscope.base.arrays import Bools, Floats
from regscope.base.parallel import spans
from regscope.data.build.models import Model
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import best_models, ranking

FEWEST_ROWS_FOR_A_VERDICT = 10
GLANCE = slice(64)  # most models differ in their first rows

Verdict = Literal["clear", "too_close", "identical"]
Obstacle = Literal["", "few_rows", "in_sample", "undefined", "no_interval"]


@dataclass(frozen=True, eq=False)
class Comparison:
    metric: Metric
    ranking: Sequence[str]  # the models for which the metric is defined, best first
    gaps: Mapping[str, Gap]  # the leader against each of the others, with intervals that allow for their number
    verdict: Verdict
    obstacle: Obstacle  # what rules out a clear verdict, whatever the intervals say
    deciding: Deciding | None
    dissent: Mapping[str, str]  # the key of each metric that prefers another model, and that model
    upset: tuple[str, Deciding] | None = None  # a model further down that fewer rows part from the leader

    @property
    def nearest(self) -> tuple[str | None, Deciding | None]:
        """The rival over which the lead rests on the fewest rows, and those rows."""
        return self.upset or (self.runner_up, self.deciding)

    @property
    def leader(self) -> str | None:
        return self.ranking[0] if self.ranking else None

    @property
    def runner_up(self) -> str | None:
        return self.ranking[1] if len(self.ranking) > 1 else None

    @property
    def is_fair(self) -> bool:
        """Whether a gap can be judged on these rows at all."""
        return self.obstacle not in ("few_rows", "in_sample")

    @property
    def level_with_leader(self) -> list[str]:
        return [name for name, gap in self.gaps.items() if not gap.is_lead]


def compare(scoring: Scoring, estimates: Estimates, metric: Metric) -> Comparison | None:
    """None for a single model."""
    samples, scores = scoring.cohort.scored, scoring.scores
    if len(scores) < 2:
        return None
    ranked = ranking(scores, metric)
    if len(ranked) < 2:
        return Comparison(metric, ranked, {}, "too_close", "undefined", None, {})
    leader, runner_up = samples[ranked[0]], samples[ranked[1]]
    field = contenders(scoring, estimates, metric)
    duels = {name: Duel(metric, field[leader.name], field[name], list(field.values())) for name in ranked[1:]}
    # Any of the models still in the running could have come out on top, so every pair of them counts.
    gaps = stepped_down(duels, lambda rivals: pairs_among(rivals + 1))
    dissent = {
        other.key: best_models(scores, other)[0]
        for other in scoring.shown
        if len(ranking(scores, other)) == len(scores) and leader.name not in best_models(scores, other)
    }
    if metric.tier != "range" and predict_alike(leader, runner_up):
        return Comparison(metric, ranked, gaps, "identical", "", None, dissent)
    obstacle = _obstacle(scoring, metric, ranked, gaps)
    clear = not obstacle and all(gap.is_lead for gap in gaps.values())
    if gaps[runner_up.name].value:
        deciding = deciding_rows(leader, runner_up, metric)
    else:
        deciding = Deciding(leader.actuals.rows[:0], exact=True)
    compared = Comparison(metric, ranked, gaps, "clear" if clear else "too_close", obstacle, deciding, dissent)
    return replace(compared, upset=_upset(compared, samples))


def _obstacle(scoring: Scoring, metric: Metric, ranked: Sequence[str], gaps: Mapping[str, Gap]) -> Obstacle:
    samples = scoring.cohort.scored
    if counted_rows(samples[ranked[0]]) < FEWEST_ROWS_FOR_A_VERDICT:
        return "few_rows"
    if scoring.cohort.models[ranked[0]].in_sample:
        return "in_sample"
    if len(ranked) < sum(metric.tier != "range" or sample.ranges is not None for sample in samples.values()):
        return "undefined"
    return "no_interval" if any(gap.interval is None for gap in gaps.values()) else ""


def _upset(compared: Comparison, samples: Mapping[str, Sample]) -> tuple[str, Deciding] | None:
    """A model with a few wild predictions ranks low, and would lead without them. Its gap is the least certain."""
    doubts = {name: gap.interval[0] for name, gap in compared.gaps.items() if gap.interval and not gap.is_lead}
    rival = min(doubts, key=doubts.__getitem__, default=None)
    if rival is None or rival == compared.runner_up or not compared.gaps[rival].value:
        return None
    rows, usual = deciding_rows(samples[compared.ranking[0]], samples[rival], compared.metric), compared.deciding
    return (rival, rows) if rows and (usual is None or len(rows.rows) < len(usual.rows)) else None


def contenders(scoring: Scoring, estimates: Estimates, metric: Metric) -> dict[str, Contender]:
    """The models for which the metric is defined, best first."""
    return {
        name: Contender(scoring.cohort.scored[name], scoring.scores[name], estimates.by_model[name][metric.key])
        for name in ranking(scoring.scores, metric)
    }


def _telling_metrics(scoring: Scoring, estimates: Estimates) -> list[Metric]:
    """Those on which the best model is clearly better than some other."""

    def tells(metric: Metric) -> bool:
        field, best = contenders(scoring, estimates, metric), best_models(scoring.scores, metric)
        duels = (Duel(metric, field[best[0]], field[name]) for name in reversed(field) if name not in best)
        return any(duel.worse.estimate.interval is None or duel.is_lead() for duel in duels)

    return list(filter(tells, scoring.shown))


@dataclass(frozen=True)
class Baseline:
    """The main metric of always predicting the mean of the scored actuals, and the leader's gap over that."""

    value: float
    gap: Gap


def against_the_mean(scoring: Scoring, estimates: Estimates, metric: Metric) -> Baseline | None:
    actuals = scoring.cohort.actuals
    return against(np.broadcast_to(actuals.mean, len(actuals)), scoring, estimates, metric)


def against(means: Floats, scoring: Scoring, estimates: Estimates, metric: Metric) -> Baseline | None:
    """The reviewed model against these means of the actuals, one for each scored row."""
    sample = scoring.cohort.scored[scoring.reviewed(metric)]
    # A mean has no bias by construction, so beating it on bias means nothing.
    if metric.key not in estimates.by_model[sample.name] or metric.direction == "zero":
        return None
    mean = sample.as_benchmark(means)
    if (rival := contender(mean, metric, estimates.groupings)) is None:
        return None
    gap = gap_between(contenders(scoring, estimates, metric)[sample.name], rival, metric)
    return Baseline(rival.estimate.value, if_fair(gap, sample))


def if_fair(gap: Gap, sample: Sample, *models: Model | None) -> Gap:
    """Without its interval where that sample's rows are too few, or one of these models was fitted to them."""
    is_fitted = any(model is not None and model.in_sample for model in models)
    return Gap(gap.value, None) if is_fitted or counted_rows(sample) < FEWEST_ROWS_FOR_A_VERDICT else gap


def predict_alike(first: Sample, second: Sample) -> bool:
    """Equal in every row that carries weight, but for rounding."""
    return all(_agree(first.predicted[span], second, span) for span in (GLANCE, *spans(len(first))))


def earlier_twins(samples: Sequence[Sample]) -> Iterator[Sample | None]:
    """For each, the first one before it that predicts alike."""
    glances = np.array([sample.predicted[GLANCE] for sample in samples])
    for index, sample in enumerate(samples):
        likely = (samples[at] for at in np.flatnonzero(_agree(glances[:index], sample, GLANCE)).tolist())
        yield next((other for other in likely if predict_alike(other, sample)), None)


def _agree(predictions: Floats, sample: Sample, span: slice) -> Bools:
    """With the sample's own in that span. Several models' predictions may be stacked."""
    own, live = sample.predicted[span], sample.actuals.live
    with np.errstate(all="ignore"):
        differs = np.abs(predictions - own) > 1e-14 * np.abs(own)
    return np.asarray(~(differs if live is None else differs & live[span]).any(axis=-1))


def counted_rows(sample: Sample) -> int:
    live = sample.actuals.live
    return len(sample) if live is None else int(live.sum())


COMPARISON = Stage("Comparing", compare, ("metric",), (ESTIMATES,))
TELLING_METRICS = Stage("Comparing on the other metrics", _telling_metrics, (), (ESTIMATES,))
BASELINE = Stage("Comparing with the mean", against_the_mean, ("metric",), (ESTIMATES,))
