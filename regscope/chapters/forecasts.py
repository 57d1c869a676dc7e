"""Forecasts as forecasts: against the naive one, over time, by series and as totals."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

from regscope.analysis.forecasts.breakdown import BY_SERIES, COURSES
from regscope.analysis.forecasts.drift import DRIFT, Drift, drift_sentence
from regscope.analysis.forecasts.naive import NAIVE, AgainstNaive
from regscope.analysis.forecasts.totals import TOTALS
from regscope.base.formatting import counted, listing, percent
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import count_cell, header, marked_best, model_cell, number_cell, score_cell
from regscope.chapters.chapter import Chapter, Json, gap_json, values_json
from regscope.chapters.naive import naive_table
from regscope.figures.figure import Figure
from regscope.figures.time import cuts, horizon_figure, period_figure, time_figure
from regscope.metrics.scoring import ranking
from regscope.study.result import Result

ALL_SERIES = "Total of all series"


def shape(result: Result) -> str:
    """As in "1,000 series by sku and store, week by week, 1 to 4 steps ahead of cutoff."."""
    found, roles, timeline = result[BY_SERIES], result.dataset.roles, result.dataset.timeline
    assert found is not None and timeline is not None
    series = f"{len(found.codes):,} series by {listing(roles.series or ())}" if len(found.codes) > 1 else "One series"
    period = timeline.steps.period
    steps = "at irregular times" if not timeline.steps.is_regular else f"{period} by {period}"
    return f"{series}, {steps}{f', forecast from {roles.origin}' if roles.origin else ''}."


def drift_finding(result: Result, model: str) -> str:
    found = result[DRIFT]
    if found is None:
        return "There are too few times to tell whether the errors drift."
    drift = found.by_model[model]
    return drift_sentence(model, drift, found.column) if drift else f"The errors of {model} show no clear drift."


def series_table(result: Result, most: int) -> Grid | None:
    found = result[BY_SERIES]
    if found is None or len(found.codes) < 2:
        return None
    columns = (found.counts[:most], found.shares[:most], found.mae[:most], found.mean_error[:most])
    rows = [
        [Cell(name), count_cell(count), Cell(percent(share), share), number_cell(mae), number_cell(lean, signed=True)]
        for name, count, share, mae, lean in zip(found.names, *(own.tolist() for own in columns), strict=False)
    ]
    titles = header([listing(result.dataset.roles.series or ["Series"]), "Rows", "Share of error", "MAE", "Mean error"])
    cut = f"These are {most} of {len(found.codes):,}. " if most < len(found.codes) else ""
    caption = f"{cut}Errors count as they do in {result.metric.name}."
    return Grid(f"The series that cost {found.model} most", titles, rows, caption)


def totals_table(result: Result) -> Grid | None:
    if (found := result[TOTALS]) is None:
        return None
    metrics = [m for m in result.shown if any(own[m.key].value is not None for own in found.scores.values())]
    best = {metric: marked_best(found.scores, metric) for metric in metrics}
    rows = [
        [model_cell(name), *(replace(score_cell(m, found.scores[name]), best=name in best[m]) for m in metrics)]
        for name in dict.fromkeys([*ranking(found.scores, found.metric), *result.ranked])
    ]
    apart = f", and never across {found.apart}" if found.apart else ""
    time = result.dataset.roles.order
    is_timeless = time and not any(name == time or name.endswith(f"({time})") for name in found.by)
    over = f" Each runs over every {time}, so misses at different times cancel." if is_timeless else ""
    caption = f"{counted(found.count, 'total')} of the scored rows{apart}.{over}"
    return Grid(f"Totals by {listing(found.by)}", header(["Model"], metrics), rows, caption)


def overall_figure(result: Result, focus: str = "") -> Figure:
    found, cut = result[BY_SERIES], next(iter(cuts(result.cohort)), None)
    assert found is not None
    is_total = len(found.codes) > 1
    title = (ALL_SERIES if is_total else found.names[0] or "Over time") + (f", {cut.label.lower()}" if cut else "")
    return time_figure(result, focus or result.reviewed, None if is_total else int(found.codes[0]), title, cut)


def _course_figures(result: Result) -> list[Figure]:
    return [period_figure(result, result.reviewed), *filter(None, [horizon_figure(result, result.reviewed)])]


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    if result[BY_SERIES] is not None:
        yield Prose(f"{shape(result)} {drift_finding(result, result.reviewed)}")
        yield naive_table(result) if len(result.models) > 1 or audience is Audience.WORKBOOK else None
        yield Plots(partial(_course_figures, result), (450, 200 if audience is Audience.BRIEF else 260))
        if audience is not Audience.BRIEF:
            yield series_table(result, audience.pick(5, 5, 100_000))
    if (found := result[TOTALS]) is not None:
        yield Prose(found.sentence)
        yield None if audience is Audience.BRIEF and not result.spec.sum_to else totals_table(result)


def _naive_json(naive: AgainstNaive, leader: str) -> Json:
    return {
        "model": leader,
        "season": naive.season,
        "rows": naive.rows,
        "naive_scores": naive.value,
        **gap_json(naive.gaps.get(leader)),
        "gaps": {name: gap_json(gap) for name, gap in naive.gaps.items()},
        **({"seasonal": _naive_json(naive.seasonal, leader)} if naive.seasonal else {}),
    }


def _drift_json(drift: Drift) -> Json:
    return {key: value for key, value in asdict(drift).items() if drift.since or key in ("kind", "early", "late")}


def _json(result: Result) -> Json:
    keys: Json = {}
    if (naive := result[NAIVE]) is not None:
        keys["against_naive"] = _naive_json(naive, result.reviewed)
    if (totals := result[TOTALS]) is not None:
        models = {name: values_json(scores) for name, scores in totals.scores.items()}
        keys["summed"] = {"by": list(totals.by), "count": totals.count, "models": models}
    if (drifts := result[DRIFT]) is not None:
        keys["models"] = {name: {"drift": own and _drift_json(own)} for name, own in drifts.by_model.items()}
    if (series := result[BY_SERIES]) is not None and len(series.codes) > 1:
        worst = zip(series.names[:20], series.counts.tolist(), series.shares.tolist(), strict=False)
        keys["worst_series"] = [{"series": name, "count": count, "share": share} for name, count, share in worst]
    return keys


OVER_TIME = Chapter("Over time", _blocks, _json, (NAIVE, DRIFT, TOTALS, BY_SERIES), (COURSES,))
