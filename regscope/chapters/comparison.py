"""Which model is better, and the rows that decide it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from regscope.analysis.outliers.curves import CURVES
from regscope.analysis.uncertainty.comparison import (
    COMPARISON,
    Comparison,
)
from regscope.analysis.uncertainty.deciding import Deciding
from regscope.analysis.uncertainty.gaps import Gap
from regscope.analysis.uncertainty.intervals import ESTIMATES
from regscope.analysis.uncertainty.margins import Weighed
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.analysis.uncertainty.wins import WINS
from regscope.base.formatting import counted, listing, percent
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import (
    model_cell,
    row_ranges,
    score_cell,
    show_gap,
    show_interval,
)
from regscope.chapters.chapter import Chapter, Json, gap_json, rows_json
from regscope.chapters.decision import margin_sentence, pair_of, weighed, weighed_lead, wins_table
from regscope.figures import scatters, summaries
from regscope.figures.figure import Figure
from regscope.metrics.metric import Metric
from regscope.study.result import Result

BY_THE_MARGIN = {
    "better": "Clearly better",
    "no_worse": "No worse, within the margin",
    "worse": "Worse, beyond the margin",
    "undecided": "Undecided",
}


def comparison_table(result: Result) -> Grid:
    metric = result.metric
    compared = result[COMPARISON]
    gaps = {} if compared is None else compared.gaps
    rows = []
    for name in result.ranked:
        interval = result[ESTIMATES].interval(name, metric)
        own = replace(
            score_cell(metric, result.scores[name]), detail=show_interval(metric, interval), interval=interval
        )
        behind, standing = Cell(""), "Leader" if name == result.leader and own.value is not None else "Undefined"
        if gap := gaps.get(name):
            behind = gap_cell(metric, gap)
            fair = compared is not None and compared.is_fair
            standing = "Clearly behind" if gap.is_lead and fair else "Not clearly behind"
        rows.append([model_cell(name), own, behind, Cell(standing)])
    titles = [Cell("Model"), Cell(metric.label), Cell("Behind the leader by"), Cell("Standing")]
    caption = "A gap's interval is paired, row by row, so it can exclude zero while the models' own intervals overlap."
    if compared is not None and (level := len(compared.level_with_leader)) > 1:
        caption += f" It is widened to allow for the {level + 1} models that are still in the running."
    return Grid(f"Ranking by {metric.label}", titles, rows, caption)


def gap_cell(metric: Metric, gap: Gap) -> Cell:
    detail = show_interval(metric, gap.interval, gap=True)
    return Cell(show_gap(metric, gap.value), gap.value, detail, interval=gap.interval)


def standing(gap: Gap) -> str:
    unclear = "No clear difference" if gap.interval else "Cannot be judged"
    return "Clearly better" if gap.is_lead else "Clearly worse" if gap.is_deficit else unclear


def versus_sentence(result: Result) -> str:
    """How the best challenger stands against the incumbent. Empty where there is no incumbent among the models."""
    found, metric = result[VERSUS], result.metric
    if found is None or not found.is_scored:
        return ""
    incumbent = f"the current model {found.model}"
    if not found.gaps:
        why = f"{metric.name} is undefined" if len(result.models) > 1 else "it is the only model"
        return f"Nothing can be compared with {incumbent}: {why}."
    name = found.challenger
    gap = weighed(result, found.gaps[name], found.model)
    amount = _difference(metric, gap)
    if gap.gap.interval is None and gap.gap.value:
        way = "beats" if gap.gap.value > 0 else "trails"
        return f"{name} {way} {incumbent}, though no test is possible here: {amount}."
    if gap.standing == "better":
        better = [other for other, ahead in found.gaps.items() if ahead.is_lead and other != name]
        others = f" So {'are' if better[1:] else 'is'} {listing(better, 3)}." if better else ""
        return f"{name} is clearly better than {incumbent}: {amount}.{others} {margin_sentence(gap)}".strip()
    if len(found.gaps) > 1 and not (found.candidate or gap.margin):
        worse = all(other.is_deficit for other in found.gaps.values())
        standing = "Every challenger is clearly worse" if worse else "No challenger is clearly better"
        return f"{standing} than {incumbent}; the best, {name}, has {amount}."
    if gap.margin:
        margin = f"the margin of {percent(gap.margin)}"
        told = {"worse": "is worse", "no_worse": "is no worse", "undecided": "may be worse"}[gap.standing]
        limit = ", within" if gap.standing == "no_worse" else " by more than"
        return f"{name} {told} than {incumbent}{limit} {margin}: {amount}."
    unclear = "may be worse" if gap.gap.value < 0 else "is not clearly better"
    return f"{name} {'is clearly worse' if gap.gap.is_deficit else unclear} than {incumbent}: {amount}."


def _difference(metric: Metric, weighed_gap: Weighed) -> str:
    """As in "RMSE lower by 1.2 (0.8 to 1.6), or 8%"."""
    if not (gap := weighed_gap.gap).value:
        return f"the same {metric.name}"
    centre = f"{metric.centre:g}" if metric.centre else "zero"
    ways = {"low": ("lower", "higher"), "high": ("higher", "lower")}
    way = ways.get(metric.direction, (f"nearer {centre}", f"further from {centre}"))[gap.value < 0]
    size = gap if gap.value > 0 else gap.reversed()
    interval = f" ({show_interval(metric, size.interval, gap=True)})" if size.interval else ""
    share = f", or {share_words(metric, weighed_gap.share)}" if weighed_gap.share else ""
    if weighed_gap.margin and (ends := weighed_gap.share_interval):  # in the margin's own terms
        low, high = ends if gap.value > 0 else (-ends[1], -ends[0])
        interval, share = "", f"{share} ({percent(low)} to {percent(high)})"
    return f"{metric.name} {way} by {show_gap(metric, size.value)}{interval}{share}"


def share_words(metric: Metric, share: float) -> str:
    """A share of a score's distance from perfect is no share of the score."""
    return percent(abs(share)) + (f" of the shortfall from {metric.perfect:g}" if metric.perfect else "")


def versus_table(result: Result) -> Grid | None:
    found, metric = result[VERSUS], result.metric
    if found is None or not found.gaps:
        return None
    rows = []
    for name in result.ranked:
        gap = found.gaps.get(name)
        verdict = standing(gap) if gap else "Current model" if name == found.model else "Undefined"
        if gap and gap.interval and result.spec.margin:
            verdict = BY_THE_MARGIN[weighed(result, gap, found.model).standing]
        better_by = gap_cell(metric, gap) if gap else Cell("")
        rows.append([model_cell(name), score_cell(metric, result.scores[name]), better_by, Cell(verdict)])
    titles = [Cell("Model"), Cell(metric.label), Cell("Better by"), Cell("Standing")]
    caption = "A positive gap favours the challenger. Intervals are paired, and allow for the number of challengers."
    caption += " The candidate's interval is not widened." if found.candidate and len(found.gaps) > 1 else ""
    return Grid(f"Against the current model {found.model}", titles, rows, caption)


def _deciding_rows(compared: Comparison) -> Prose | None:
    rival, deciding = compared.nearest
    if deciding is None or not len(deciding.rows):
        return None
    count = len(deciding.rows)
    text = (
        f"Removing {counted(count, 'row')} from both models erases the lead of {compared.leader} over "
        f"{rival}: {'row' if count == 1 else 'rows'} {row_ranges(np.sort(deciding.rows), 30)}."
    )
    least = "No smaller set does." if deciding.exact else "A smaller set may also do."
    return Prose(f"{text} {least}" if count > 1 else text)


def _figures(result: Result) -> Iterator[Figure]:
    yield summaries.interval_figure(result)
    yield summaries.gap_figure(result)
    yield scatters.error_against_error(result, *pair_of(result, result.reviewed))
    yield summaries.rec_figure(result, result.reviewed)


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    if (compared := result[COMPARISON]) is not None:
        yield comparison_table(result)
        yield None if audience is Audience.BRIEF or result.reviewed != result.leader else _deciding_rows(compared)
        yield versus_table(result)
        yield wins_table(result)
        if audience is not Audience.BRIEF:
            yield Plots(partial(_figures, result), pixels_per_category=19)


def _json(result: Result) -> Json:
    compared = result[COMPARISON]
    keys: Json = {} if compared is None else {"comparison": _comparison(compared) | _decision(result)}
    if (found := result[VERSUS]) is not None:
        gaps = {name: weighed(result, gap, found.model) for name, gap in found.gaps.items()}
        told = {name: gap_json(gap.gap) | {"share": gap.share, "standing": gap.standing} for name, gap in gaps.items()}
        keys["versus"] = {"model": found.model, "gaps": told}
    if result.scoring.candidate:
        keys["candidate"] = result.scoring.candidate
    if (tally := result[WINS]) is not None and tally.spreads:
        spreads = {name: {"by": list(tally.by), "mean": mean, "sd": sd} for name, (mean, sd) in tally.spreads.items()}
        keys["models"] = {name: {"over_runs": spread} for name, spread in spreads.items()}
    return keys


def _decision(result: Result) -> Json:
    lead, tally = weighed_lead(result), result[WINS]
    wins = tally and {"by": list(tally.by), "count": tally.count, "models": dict(tally.models)}
    return {"share": lead and lead.share, "matters": lead and lead.matters, "wins": wins}


def _comparison(compared: Comparison) -> Json:
    def rows(deciding: Deciding) -> Json:
        return {"count": len(deciding.rows), "rows": rows_json(deciding.rows), "exact": deciding.exact}

    return {
        "metric": compared.metric.key,
        "leader": compared.leader,
        "runner_up": compared.runner_up,
        **gap_json(compared.gaps.get(compared.runner_up or "")),
        "verdict": compared.verdict,
        "obstacle": compared.obstacle or None,
        "deciding_rows": compared.deciding and rows(compared.deciding),
        "upset": compared.upset and {"model": compared.upset[0], **rows(compared.upset[1])},
        "gaps": {name: gap_json(gap) for name, gap in compared.gaps.items()},
        "level_with_leader": compared.level_with_leader,
        "dissent": dict(compared.dissent),
    }


WHICH_IS_BETTER = Chapter("Which model is better", _blocks, _json, (COMPARISON, VERSUS, WINS), (CURVES,))
