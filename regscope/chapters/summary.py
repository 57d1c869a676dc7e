"""The answer, the findings, the metrics and what a careful reader would ask next."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regscope.analysis.benchmark import BENCHMARK, MEAN_NAME, NAIVE_NAME
from regscope.analysis.breakdown.courses import HORIZONS
from regscope.analysis.breakdown.prices import PRICE
from regscope.analysis.calibration import CALIBRATION
from regscope.analysis.changes.stages import CHANGES
from regscope.analysis.checks import CHECKS
from regscope.analysis.coverage import COVERAGES
from regscope.analysis.forecasts.drift import DRIFT
from regscope.analysis.forecasts.naive import NAIVE, SERIES_CHECKS
from regscope.analysis.forecasts.totals import TOTALS
from regscope.analysis.outliers.dominant import DOMINANT
from regscope.analysis.outliers.flags import CONCENTRATION, FLAGS
from regscope.analysis.outliers.suspects import SUSPECTS
from regscope.analysis.partial import PARTIAL
from regscope.analysis.requirements import REQUIREMENTS
from regscope.analysis.sparse import SPARSE
from regscope.analysis.uncertainty.comparison import (
    BASELINE,
    COMPARISON,
    TELLING_METRICS,
)
from regscope.analysis.uncertainty.intervals import ESTIMATES
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.analysis.uncertainty.wins import WINS
from regscope.analysis.uneven_coverage import UNEVEN
from regscope.analysis.unlike_groups import UNLIKE_GROUPS
from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing
from regscope.chapters.blocks import Audience, Block, Bullets, Cell, Grid, Prose
from regscope.chapters.cells import (
    SIGN_NOTE,
    at_most,
    header,
    marked_best,
    model_cell,
    score_cell,
    show_gap,
    show_interval,
    undefined_notes,
)
from regscope.chapters.chapter import Chapter, Json, by_model, gap_json, values_json
from regscope.chapters.comparison import share_words
from regscope.chapters.decision import reviewed_first, rewards_a_lean, total_cost, weighed_lead, wins_sentences
from regscope.chapters.headline import Headline, dependence, headline, scope
from regscope.chapters.naive import benchmark_sentence, naive_meaning, verdict_on
from regscope.chapters.names import ShortNames, named_or_counted
from regscope.chapters.narrowing import TO_CHOOSE_A_MODEL, narrowed
from regscope.chapters.requirements import requirements_cell
from regscope.metrics.families.agreement import R2
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.registry import METRICS
from regscope.study.result import Result
from regscope.study.sections import NONE, chosen_sections

# By code, what is said of several models at once. With no text, the best model's notice speaks for the others.
LIKE_FINDINGS = {
    "worse_than_mean": "have a larger squared error than always predicting the mean",
    "miscalibrated": "",
    "offset": "",
    "is_naive": "merely repeat the latest actual, as the naive forecast does",
    "drift": "",
    "ranges_too_narrow": "",
    "ranges_too_wide": "",
    "ranges_crossed": "",
    "range_level_unknown": "",
}
DIRECTED = ("miscalibrated", "offset", "drift")
EXPLAINING = ("prediction_equals_actual", "scale_mismatch", "rows_misaligned")


def undefined_everywhere(result: Result) -> list[Metric]:
    others = (metric for metric in result.shown if metric is not result.metric)
    return [metric for metric in others if all(own[metric.key].value is None for own in result.scores.values())]


def metric_table(result: Result) -> Grid:
    """Models, best first, by metrics, with their intervals once those are known.

    The ranking metric comes first, and then any that were chosen. One that no model has is left to a note.
    """
    absent, judged = undefined_everywhere(result), bool(result.get(REQUIREMENTS))
    metrics = [metric for metric in result.shown if metric not in absent]
    metrics.sort(key=lambda metric: (metric is not result.metric, metric.tier == "default"))
    best = {metric: starred(result, metric) for metric in metrics}
    rows = []
    for name in result.ranked:
        row = [model_cell(name), *([requirements_cell(result, name)] if judged else [])]
        for metric in metrics:
            score = result.scores[name][metric.key]
            interval = result[ESTIMATES].interval(name, metric) if result.has(ESTIMATES) else None
            note = score.reason if score.value is None else metric.explain(result.cohort.scored[name], score.value)
            detail = show_interval(metric, interval)
            row.append(
                replace(
                    score_cell(metric, result.scores[name]),
                    detail=detail,
                    note=note,
                    best=name in best[metric],
                    interval=interval,
                )
            )
        rows.append(row)
    for label, (scores, partial) in _on_other_rows(result).items():
        verdict = [requirements_cell(result, partial) if partial else Cell("")] if judged else []
        rows.append([Cell(label), *verdict, *(score_cell(metric, scores) for metric in metrics)])
    return Grid(
        "Metrics",
        header(["Model", "Required"] if judged else ["Model"], metrics),
        rows,
        f"{scope(result)}. Small print is a 95% interval.{_parameters_note(result, metrics)}",
    )


def _parameters_note(result: Result, metrics: Sequence[Metric]) -> str:
    given = ((metric, result.spec.parameters.in_words(metric.parameters)) for metric in metrics)
    return "".join(f" {metric.label} has {words}." for metric, words in given if words)


def starred(result: Result, metric: Metric) -> list[str]:
    """The best models. On any metric but the main one, they must be clearly better than some other."""
    best = marked_best(result.scores, metric)
    return best if metric is result.metric or metric in (result.get(TELLING_METRICS) or ()) else []


def _on_other_rows(result: Result) -> dict[str, tuple[Scores, str]]:
    """Scores that stand under the ranking and take no part in it, by their label, each with any partial model."""
    trained = result.scoring.train if result.cohort.held_out is not None else {}
    partials = result.get(PARTIAL) or {}
    return {f"{name} on training rows": (scores, "") for name, scores in trained.items()} | {
        f"{name} on its {counted(len(partial.rows.sample), 'row')}": (partial.rows.scores, name)
        for name, partial in partials.items()
    }


def remarks(result: Result) -> list[str]:
    """What a careful reader would ask next."""
    wins = [] if "runs" in headline(result).topics else wins_sentences(result)
    return list(
        map(
            ShortNames(result),
            [*_on_the_rivals(result), *wins, *_on_the_benchmark(result), dependence(result)],
        )
    )


def _on_the_rivals(result: Result) -> Iterator[str]:
    metric, leader, compared = result.metric, result.leader, result[COMPARISON]
    if compared is None or compared.runner_up is None:
        return
    gap = compared.gaps[compared.runner_up]
    fair = compared.is_fair
    among = ", allowing for the number of models" if len(compared.level_with_leader) > 1 else ""
    spread = f" (95% interval {show_interval(metric, gap.interval, gap=True)}{among})" if gap.interval and fair else ""
    lead = weighed_lead(result)
    share = f", or {share_words(metric, lead.share)}" if lead and lead.share else ""
    if gap.value:
        yield f"{leader} leads {compared.runner_up} by {show_gap(metric, gap.value)} in {metric.name}{spread}{share}."
    if fair and len(compared.gaps) > 1 and compared.level_with_leader:
        yield f"{listing(compared.level_with_leader, 4)} cannot be told apart from {leader}."
    preferences: dict[str, list[str]] = {}
    for key, model in compared.dissent.items():
        if starred(result, METRICS[key]):
            preferences.setdefault(model, []).append(METRICS[key].name)
    others = "; ".join(f"{model} is best on {listing(labels)}" for model, labels in preferences.items())
    yield f"On other metrics, {others}." if others else "No other metric shown clearly prefers another model."


def _on_the_benchmark(result: Result) -> Iterator[str]:
    metric, leader, groups = result.metric, result.reviewed, result[UNLIKE_GROUPS]
    if groups is not None and not groups.flatters:
        alone, within = R2.show(groups.explained), R2.show(groups.within_r2)
        yield f"{groups.column} alone gives R² {alone}; within each, that of {leader} is {within}."
    benchmark, is_said = result[BENCHMARK], "benchmark" in headline(result).topics
    if benchmark is None or benchmark.name != MEAN_NAME or groups is None or groups.baseline is None:
        is_naive = benchmark is not None and not benchmark.is_a_model and benchmark.name == NAIVE_NAME
        told = ["" if is_said else benchmark_sentence(result), naive_meaning(result) if is_naive else ""]
        yield from filter(None, [" ".join(told).strip()])
    else:
        mean = f"always predicting each {groups.column}'s own mean ({metric.name} {metric.show(groups.baseline.value)})"
        yield f"{leader} {verdict_on(groups.baseline.gap)} {mean}."


def merged_findings(result: Result) -> list[Finding]:
    """Without what the headline has said, and with one line for what holds of several models."""
    told = headline(result) if result.has(*SUMMARY.stages, REQUIREMENTS) else Headline("", "")
    # A wrong scale or a shifted column explains a wrong slope too, and that of a beaten rival alone is no news.
    explained = {finding.model for finding in result.findings if finding.code in EXPLAINING}
    leaders = {finding.code for finding in result.findings if finding.model == result.reviewed}
    groups: dict[object, list[Finding]] = {}
    for finding in result.findings:
        if not _adds_nothing(finding, result, told) and not (
            finding.chapter == "calibration" and (finding.model in explained or finding.code not in leaders)
        ):
            groups.setdefault(finding.code if finding.code in LIKE_FINDINGS else id(finding), []).append(finding)
    short = ShortNames(result)
    merged = sorted((_as_one(like, reviewed_first(result)) for like in groups.values()), key=Finding.rank)
    return [replace(finding, text=short(finding.text)) for finding in merged]


def _adds_nothing(finding: Finding, result: Result, told: Headline) -> bool:
    if finding.code in ("offset", "miscalibrated") and rewards_a_lean(result):
        return True
    if finding.code == "weak_spot":
        return _spot_repeats_the_drift(result) or _spot_is_told_as_new(result)
    return finding is told.lead or (finding.code in told.topics and len(result.models) == 1)


def _spot_repeats_the_drift(result: Result) -> bool:
    spots, drifts = result[WEAK_SPOTS], result[DRIFT] if result.has(DRIFT) else None
    if spots is None or drifts is None or (drift := drifts.by_model.get(spots.model)) is None:
        return False
    others = [condition.words for condition in spots.spots[0].conditions if condition.column != drifts.column]
    return bool(drift.since) and " and ".join(others) == drift.where


def _spot_is_told_as_new(result: Result) -> bool:
    spots, changes = result[WEAK_SPOTS], result.get(CHANGES)
    return bool(spots and changes and any(new.where == spots.spots[0].where for new in changes.new_spots[:1]))


def _as_one(like: list[Finding], ranked: list[str]) -> Finding:
    """The best model's finding, which then speaks for the others of its code."""
    if len(like) == 1:
        return like[0]
    like = sorted(like, key=lambda finding: ranked.index(finding.model))
    first, names = like[0], [finding.model for finding in like]
    # These faults have a direction, which may be the opposite one in another model.
    lead_in = "A fault of this kind, one way or the other, is also in" if first.code in DIRECTED else "Likewise for"
    if plural := LIKE_FINDINGS[first.code]:
        return replace(first, text=f"{named_or_counted(names, 'model')} {plural}.")
    return replace(first, text=f"{first.text} {lead_in} {named_or_counted(names[1:], 'other model')}.")


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    table, undefined = metric_table(result), undefined_notes(result, merged=audience is not Audience.WORKBOOK)
    undefined = undefined if audience is Audience.WORKBOOK else at_most(undefined)
    if audience is Audience.TERMINAL:  # which has no room for intervals under the values
        rows = [[replace(cell, detail="") for cell in row] for row in table.rows]
        table = replace(table, rows=rows)
        table = table if result.spec.sections else narrowed(table, result, TO_CHOOSE_A_MODEL)
        table = replace(table, caption=f"{scope(result)}.{_parameters_note(result, result.shown)}")
    if not audience.has_pages:  # where these are on the first
        findings = merged_findings(result)
        yield Bullets("Check before relying on these numbers", [f.text for f in findings if f.severity != "note"])
        yield table
        yield Bullets("Notes on the data", [finding.text for finding in findings if finding.severity == "note"])
    if audience is Audience.TERMINAL and "scores" not in chosen_sections(result.spec.sections or (NONE,)):
        asked = [METRICS[key].name for key in result.spec.also if key in METRICS]
        yield Prose("\n".join(note for note in undefined if note.startswith((result.metric.name, *asked))))
        return
    small_print = Prose("\n".join([*undefined, f"Throughout, {SIGN_NOTE}"]), quiet=True)
    remarked = Bullets("Remarks", remarks(result))
    yield from (remarked, small_print) if audience.has_pages else (small_print, remarked)


def _json(result: Result) -> Json:
    def of_model(name: str) -> Json:
        scores, estimates = result.scores[name], result[ESTIMATES].by_model[name]
        return {
            "metrics": values_json(scores),
            **({} if (total := total_cost(result, name)) is None else {"total_cost": total}),
            "undefined": {key: score.reason for key, score in scores.items() if score.value is None},
            "intervals": {key: found.interval for key, found in estimates.items() if found.interval},
        }

    found = {"actual": result.dataset.actual_name, "headline": headline(result).text, **by_model(result, of_model)}
    if (baseline := result[BASELINE]) is not None:
        found["against_mean"] = {"model": result.reviewed, "mean_scores": baseline.value, **gap_json(baseline.gap)}
    if (benchmark := result[BENCHMARK]) is not None:
        found["benchmark"] = {"name": benchmark.name, "model": benchmark.model, **gap_json(benchmark.gap)}
    if (groups := result[UNLIKE_GROUPS]) is not None:
        found["against_groups"] = {
            "model": groups.model,
            "column": groups.column,
            "groups": groups.groups,
            "within_r2": groups.within_r2,
            "mean_scores": groups.baseline and groups.baseline.value,
            **gap_json(groups.baseline.gap if groups.baseline else None),
        }
    return found | {
        "notices": [
            {"code": finding.code, "text": finding.text, "severity": finding.severity} for finding in result.findings
        ]
    }


SUMMARY = Chapter(
    "Summary",
    _blocks,
    _json,
    (
        FLAGS,
        CONCENTRATION,
        ESTIMATES,
        COMPARISON,
        TELLING_METRICS,
        VERSUS,
        WINS,
        BASELINE,
        UNLIKE_GROUPS,
        CHECKS,
        SUSPECTS,
        CALIBRATION,
        NAIVE,
        SERIES_CHECKS,
        BENCHMARK,
        DOMINANT,
        SPARSE,
        UNEVEN,
        DRIFT,
        TOTALS,
        COVERAGES,
        PARTIAL,
        CHANGES,
        HORIZONS,
        PRICE,
    ),
)
