"""Forecasts as forecasts: against the naive one, over time, by series and as totals."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np

from regscope.analysis.breakdown.segments import error_shares
from regscope.analysis.breakdown.stages import BY_SERIES, SEGMENTS, has_several_series
from regscope.analysis.forecasts.drift import DRIFT, Drift, drift_sentence
from regscope.analysis.forecasts.naive import NAIVE, AgainstNaive
from regscope.analysis.forecasts.totals import TOTALS
from regscope.base.formatting import counted, listing
from regscope.chapters.blocks import Audience, Block, Grid, Plots, Prose
from regscope.chapters.breakdown import breakdown_blocks
from regscope.chapters.cells import header, marked_best, model_cell, score_cell
from regscope.chapters.chapter import Chapter, Json, gap_json, values_json
from regscope.chapters.naive import naive_table
from regscope.figures.figure import Figure
from regscope.figures.time import Cut, cuts, horizon_figure, period_figure, time_figure
from regscope.metrics.by_group import Groups
from regscope.metrics.sample import inverse
from regscope.metrics.scoring import ranking
from regscope.study.result import Result
from regscope.study.run import extended

ALL_SERIES = "Total of all series"


def shape(result: Result) -> str:
    """As in "1,000 series by sku and store, week by week, forecast from cutoff."."""
    roles, timeline, count = result.dataset.roles, result.dataset.timeline, len(_series_groups(result))
    assert timeline is not None
    series = f"{count:,} series by {listing(roles.series or ())}" if count > 1 else "One series"
    period = timeline.steps.period
    steps = "at irregular times" if not timeline.steps.is_regular else f"{period} by {period}"
    steps = "at one time" if len(timeline.points().keys) == timeline.count else steps
    return f"{series}, {steps}{f', forecast from {roles.origin}' if roles.origin else ''}."


def _series_groups(result: Result) -> Groups:
    actuals = result.cohort.actuals
    assert actuals.series is not None
    return Groups(actuals, actuals.series)


def drift_finding(result: Result, model: str) -> str:
    found = result[DRIFT]
    if found is None:
        return "There are too few times to tell whether the errors drift."
    drift = found.by_model[model]
    return drift_sentence(model, drift, found.column) if drift else f"The errors of {model} show no clear drift."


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
    return series_figure(result, focus or result.reviewed, None, next(iter(cuts(result.cohort)), None), True)


def series_figure(result: Result, focus: str, row: int | None, cut: Cut | None, names_the_cut: bool = False) -> Figure:
    """The series of that scored row or, for None, the total."""
    actuals = result.cohort.actuals
    assert actuals.series is not None
    row = row if has_several_series(result.cohort) else 0
    title = ALL_SERIES if row is None else result.dataset.series_names(actuals.rows[[row]])[0] or "Over time"
    title += f", {cut.label.lower()}" if cut and names_the_cut else ""
    return time_figure(result, focus, None if row is None else int(actuals.series[row]), title, cut)


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    if result.dataset.forecast is not None:
        model, height = result.reviewed, 200 if audience is Audience.BRIEF else 260
        yield Prose(f"{shape(result)} {drift_finding(result, model)}")
        yield naive_table(result) if len(result.models) > 1 or audience is Audience.WORKBOOK else None
        yield Plots(lambda: [period_figure(result, model), horizon_figure(result, model)], (450, height))
        chosen = result.get(SEGMENTS)
        if not (chosen and chosen.is_by_cost) and (series := extended(result, [BY_SERIES])[BY_SERIES]) is not None:
            yield from breakdown_blocks(
                result, series, Audience.BRIEF if audience is Audience.TERMINAL else audience, 20
            )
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
    return keys | ({"worst_series": _worst_series(result)} if has_several_series(result.cohort) else {})


def _worst_series(result: Result) -> list[Json]:
    groups = _series_groups(result)
    shares = error_shares(groups, result.cohort.scored[result.reviewed], result.metric)
    worst = np.argsort(-shares, kind="stable")[:20]
    names = result.dataset.series_names(groups.actuals.rows[inverse(groups.of_row)[worst]])
    lines = zip(names, groups.counts[worst].tolist(), shares[worst].tolist(), strict=True)
    return [{"series": name, "count": count, "share": share} for name, count, share in lines]


OVER_TIME = Chapter("Over time", _blocks, _json, (NAIVE, DRIFT, TOTALS))
