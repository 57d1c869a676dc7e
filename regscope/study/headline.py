"""The answer in plain words."""

from dataclasses import dataclass

from regscope.analysis.comparison import FEWEST_ROWS_FOR_A_VERDICT, Comparison, counted_rows
from regscope.analysis.corrections import describe_correction
from regscope.analysis.intervals import Interval
from regscope.arrays import Ints
from regscope.formatting import brief, counted, listing, percent
from regscope.metrics.agreement import R2
from regscope.metrics.metric import Metric
from regscope.metrics.registry import METRICS
from regscope.metrics.scoring import ranking
from regscope.metrics.sizes import MAE, MEAN_ERROR
from regscope.study.result import Findings, Result


@dataclass(frozen=True, eq=False)
class Headline:
    answer: str
    support: str
    rows: Ints | None = None  # those that the support speaks of
    # Exclusions and corrections. Wherever the answer is shown, so is this.
    caveat: str = ""

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.answer, self.support, self.caveat)))


def headline(result: Result) -> Headline:
    findings = result.findings
    assert findings is not None
    if findings.comparison is None:
        answer, (support, rows) = _one_model(result, findings), _concentration(result, findings)
    else:
        answer, (support, rows) = _verdict(result, findings.comparison), _deciding(result, findings.comparison)
    r2 = result.scores[result.leader][R2.key].value
    if r2 is not None and r2 < -1e-9:
        who = "It" if findings.comparison is None else f"Even {result.leader}"
        support += f" {who} has a larger squared error than always predicting the mean."
    if any(notice.code == "robust_line_differs" for notice in findings.notices):
        support += " A robust line runs quite differently, so a group of rows is tilting this one."
    return Headline(answer, support.strip(), rows, caveat(result))


def caveat(result: Result) -> str:
    """What the user has changed about the data, and what the score was before."""
    sentences = [
        f"The predictions of {model} are {describe_correction(kind)}."
        for model, kind in result.spec.corrections
        if model in result.scores
    ]
    if result.before is not None:
        metric, leader, count = result.metric, result.leader, result.excluded
        before, after = (
            metric.show(scores[leader][metric.key].value) for scores in (result.before.scores, result.scores)
        )
        earlier = ranking(result.before.scores, metric)[:1]
        overturned = f", and {earlier[0]} leads" if earlier and earlier != [leader] else ""
        sentences.append(
            f"{counted(count, 'row is', 'rows are')} excluded: with {'it' if count == 1 else 'them'}, "
            f"the {metric.label} of {leader} is {before}, not {after}{overturned}."
        )
    return " ".join(sentences)


def remarks(result: Result) -> list[str]:
    """What a careful reader would ask next."""
    findings, metric, leader = result.findings, result.metric, result.leader
    assert findings is not None
    found = []
    compared = findings.comparison
    if compared is not None and compared.runner_up is not None:
        gap = compared.gaps[compared.runner_up]
        spread = f" (95% interval {show_interval(metric, gap.interval, gap=True)})" if gap.interval else ""
        found.append(f"{leader} leads {compared.runner_up} by {show_gap(metric, gap.value)} in {metric.label}{spread}.")
        if len(compared.gaps) > 1 and compared.level_with_leader:
            found.append(f"{listing(compared.level_with_leader)} cannot be told from {leader}.")
        preferences: dict[str, list[str]] = {}
        for key, model in compared.dissent.items():
            preferences.setdefault(model, []).append(METRICS[key].label)
        others = "; ".join(f"{model} is best on {listing(labels)}" for model, labels in preferences.items())
        found.append(f"Other metrics disagree: {others}." if others else "No other metric shown prefers another model.")
    if (baseline := findings.baseline) is not None:
        mean = f"always predicting the mean ({metric.label} {metric.show(baseline.value)})"
        if leader in result.cohort.in_sample:
            found.append(f"On the rows that it was fitted to, {leader} cannot be fairly tested against {mean}.")
        elif baseline.gap.is_lead or baseline.gap.is_deficit:
            found.append(f"{leader} {'clearly beats' if baseline.gap.is_lead else 'is clearly worse than'} {mean}.")
        else:
            found.append(f"{leader} cannot be told from {mean}.")
    return [*found, dependence(result, findings)]


def dependence(result: Result, findings: Findings) -> str:
    roles = result.dataset.roles
    allowed = [f"repeated {roles.cluster} ({counted(findings.clusters, 'cluster')})"] if findings.clusters else []
    if not result.spec.independent:
        allowed.append(f"dependence between rows that are close in {roles.order or 'the file'}")
    return f"Intervals allow for {' and for '.join(allowed)}." if allowed else "Intervals take the rows as independent."


def scope(result: Result) -> str:
    """Which rows the scores are of."""
    cohort = result.cohort
    scored, weight = len(cohort.actuals), result.dataset.roles.weight
    weighted = f", weighted by {weight}" if weight else ""
    if cohort.held_out is not None:
        trained = len(cohort.whole_actuals) - scored
        return f"Scored on {counted(scored, 'held-out row')}, fitted on {trained:,}{weighted}"
    return f"Scored {'in-sample ' if cohort.lines else ''}on {counted(scored, 'row')}{weighted}"


def show_gap(metric: Metric, value: float) -> str:
    return f"{brief(value * 100)} points" if metric.unit == "share" else brief(value)


def show_interval(metric: Metric, interval: Interval | None, gap: bool = False) -> str:
    if interval is None:
        return ""
    return " to ".join(show_gap(metric, end) if gap else metric.show(end, 3) for end in interval)


def _one_model(result: Result, findings: Findings) -> str:
    name, cohort = result.leader, result.cohort
    scores, metric = result.scores[name], result.metric
    mae, bias = scores[MAE.key].value, scores[MEAN_ERROR.key].value
    if mae is None or bias is None:
        return f"{name} cannot be scored: {scores[MAE.key].reason or scores[MEAN_ERROR.key].reason}."
    if mae <= 1e-13 * max(map(abs, cohort.actuals.extremes)):
        return f"{name} matches {cohort.actuals.name} in every row."
    beside = [m for m in dict.fromkeys((metric, R2)) if m is not MAE and scores[m.key].value is not None]
    figures = ", ".join(f"{m.label} {m.show(scores[m.key].value, 3)}" for m in beside)
    size = f"{name} is off by {brief(mae)} on average" + (f" ({figures})" if figures else "")
    if name in cohort.in_sample:
        return f"{size}, on the rows that it was fitted to."
    size += " on held-out rows" if cohort.held_out is not None else ""
    interval = findings.interval(name, MEAN_ERROR)
    way = f"too {'low' if bias > 0 else 'high'}"
    if interval is not None and (interval[0] > 0 or interval[1] < 0):
        return f"{size}, and it leans {way}, by {brief(abs(bias))}."
    lean = f" ({brief(abs(bias), 2)} {way} on average)" if abs(bias) > 1e-9 * mae else ""
    return f"{size}, with no clear lean{lean}."


def _concentration(result: Result, findings: Findings) -> tuple[str, Ints | None]:
    held = findings.concentration[result.leader]
    count, total = len(held.rows), len(result.cohort.actuals)
    if (
        not held.share > 0
        or total < 2
        or held.total < 1e-24 * total * max(map(abs, result.cohort.actuals.extremes)) ** 2
    ):
        return "", None
    share = f"{'holds' if count == 1 else 'hold'} {percent(held.share)} of the squared error"
    if held.flagged:
        return f"{counted(count, 'outlying row')} of {total:,} {share}.", held.rows
    where = "held-out row" if result.cohort.held_out is not None else "row"
    return (
        f"No {where} is flagged as an outlier; the worst {count if count > 1 else 'one'} of {total:,} {share}.",
        held.rows,
    )


def _verdict(result: Result, compared: Comparison) -> str:
    metric, leader, runner_up = compared.metric, compared.leader, compared.runner_up
    if compared.obstacle == "undefined":
        name = next(name for name in result.models if name not in compared.ranking)
        return f"The models cannot all be ranked by {metric.label}: {result.scores[name][metric.key].reason}."
    assert leader is not None and runner_up is not None
    ours, theirs = _told_apart(metric, *(result.scores[name][metric.key].value for name in (leader, runner_up)))
    if compared.verdict == "identical":
        return f"{leader} and {runner_up} make the same predictions ({metric.label} {ours})."
    if compared.verdict == "clear":
        rival = f"for {runner_up}" if len(compared.ranking) == 2 else f"for the next best, {runner_up}"
        return f"{leader} is clearly best on {metric.label}: {ours} against {theirs} {rival}."
    if compared.gaps[runner_up].value == 0:
        return f"{leader} and {runner_up} tie on {metric.label} at {ours}, so it is too close to call."
    lead = f"{leader} has the {metric.best} {metric.label} ({ours} against {theirs} for {runner_up}), but"
    if compared.obstacle == "few_rows":
        rows = counted(counted_rows(result.cohort.scored[leader]), "row")
        return f"{lead} with only {rows} it is too close to call: a verdict needs {FEWEST_ROWS_FOR_A_VERDICT}."
    if compared.obstacle == "in_sample":
        return f"{lead} it is too close to call: a fit scored on its own rows proves nothing about new ones."
    if compared.obstacle == "no_interval":
        return f"{lead} it is too close to call: {metric.label} has no interval here."
    level = compared.level_with_leader
    if level == [runner_up]:
        return f"{lead} it is too close to call."
    rivals = listing(level) if len(level) <= 3 else counted(len(level), "other model")
    return f"{lead} it is too close to call against {rivals}."


def _deciding(result: Result, compared: Comparison) -> tuple[str, Ints | None]:
    leader, runner_up, deciding = compared.leader, compared.runner_up, compared.deciding
    if runner_up is None or compared.verdict == "identical" or compared.obstacle == "undefined":
        return "", None
    if compared.obstacle == "in_sample":
        others = [
            f"{model} is best on {METRICS[key].label}"
            for key, model in compared.dissent.items()
            if key in ("mae", "medae")
        ]
        by_construction = "Least squares wins RMSE there by construction" if leader == "ols" else ""
        return "; ".join(
            filter(None, [by_construction, listing(others)])
        ) + "." if by_construction or others else "", None
    if deciding is None:
        return f"It beats {runner_up} on every row." if compared.metric.loss is not None else "", None
    count, total = len(deciding.rows), len(result.cohort.actuals)
    if not count:
        return "", None
    rows = f"{'' if deciding.exact else 'at most '}{count:,} of the {total:,} rows"
    if compared.verdict == "clear":
        return f"Erasing that lead would take removing {rows} ({percent(count / total)}).", deciding.rows
    return f"Removing {rows} erases its lead over {runner_up}.", deciding.rows


def _told_apart(metric: Metric, first: float | None, second: float | None) -> tuple[str, str]:
    """Both values, with enough digits to differ where they do."""
    for digits in range(3, 9):
        texts = [
            metric.show(value, digits) if digits == 3 or metric.unit != "score" else brief(value, digits)
            for value in (first, second)
        ]
        if texts[0] != texts[1]:
            return texts[0], texts[1]
    return metric.show(first, 3), metric.show(second, 3)
