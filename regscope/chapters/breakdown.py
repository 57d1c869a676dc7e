"""The scores in each part of the data."""

from collections.abc import Iterator

import numpy as np

from regscope.analysis.breakdown.segments import Breakdown, Tally
from regscope.analysis.breakdown.stages import AUTOMATIC, MOST_TESTED, PROFILES, SEGMENTS
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.base.formatting import brief, counted, listing, percent, shortened
from regscope.chapters.blocks import Audience, Block, Grid, Plots, Prose
from regscope.chapters.breakdown_table import across_table, breakdown_table, first_lines, further_metrics
from regscope.chapters.cells import with_reasons
from regscope.chapters.chapter import Chapter, Json, by_model
from regscope.chapters.names import LONGEST_NAME
from regscope.figures.segments import profile_figure, segment_figure
from regscope.study.result import Result
from regscope.study.run import extended

MOST_LINES_ON_A_PAGE, MOST_LINES_IN_BRIEF, COSTLIEST = 60, 10, 10


def breakdown_finding(breakdown: Breakdown, model: str) -> tuple[str, str]:
    """Where this model is worst or costs most; then where it leans, and where another than the leader wins."""
    upsets: dict[str, list[str]] = {}
    leader, contrasts = next(iter(breakdown.costs)), breakdown.contrasts
    for at, rival in contrasts.upsets.items():
        upsets.setdefault(f"{rival} wins" if at in contrasts.winners else f"{rival} beats {leader}", []).append(
            _label(breakdown, at)
        )
    told = [f"{upset} in {listing(labels, 3)}." for upset, labels in list(upsets.items())[:3]]
    if rest := sum(map(len, list(upsets.values())[3:])):
        told.append(f"{leader} is also beaten in {counted(rest, 'other segment')}.")
    answer = (_concentration if breakdown.is_by_cost else _differences)(breakdown, model)
    return answer, " ".join(filter(None, [_worst_cell(breakdown, model), _leans(breakdown, model), *told]))


def _worst_cell(breakdown: Breakdown, model: str) -> str:
    """Of a two-way table, among the cells with enough rows."""
    if (across := breakdown.across) is None:
        return ""
    metric, groups = breakdown.metric, across.cells.groups
    values = across.cells.values[model][metric]
    badness = np.where(groups.live_counts >= FEWEST_ROWS_FOR_A_VERDICT, metric.badness(values), np.nan)
    if not np.isfinite(badness).any():
        return ""
    line, column = divmod(int(groups.codes[worst := np.nanargmax(badness)]), len(across.columns.labels))
    where = f"{_label(breakdown, line)} and {shortened(across.columns.labels[column], LONGEST_NAME)}"
    return f"The worst cell is that of {where}, at {metric.show(values[worst], 3)}."


def _label(breakdown: Breakdown, at: int) -> str:
    return shortened(breakdown.segments.labels[at], LONGEST_NAME)


def _concentration(breakdown: Breakdown, model: str) -> str:
    costs, order = breakdown.costs[model], breakdown.arranged(model)
    shares, whole = costs.shares, f"the error of {model}"
    if costs.money is not None and (total := float(np.nansum(costs.money))):
        shares, whole = (
            np.nan_to_num(costs.money) / total,
            f"the {brief(total)} that the errors of {model} come to in money",
        )
        whole += ", with all horizons added up" * breakdown.adds_horizons
        whole += " (where there is a price)" * bool(np.isnan(costs.money).any())
    count, first = min(COSTLIEST, len(order) // 4), f"{_label(breakdown, order[0])}"
    if count < 2:
        return f"By {breakdown.column}, {first} holds most of any: {percent(shares[order[0]])} of {whole}."
    held = f"{percent(shares[order[:count]].sum())} of {whole}"
    return f"By {breakdown.column}, the {count} costliest of {len(order):,} hold {held}, led by {first}."


def _leans(breakdown: Breakdown, model: str) -> str:
    signs, order = breakdown.costs[model].leans.signs, breakdown.arranged(model)
    sides = {way: order[signs[order] == sign] for way, sign in (("high", -1), ("low", 1)) if (signs == sign).any()}
    if not sides:
        return ""
    if (count := np.count_nonzero(signs)) > 3:
        ways = listing(f"{len(leaning):,} too {way}" for way, leaning in sides.items())
        return f"In {count:,} of the {len(signs):,}, {model} clearly tends to one side: {ways}."
    where = (f"too {way} for {listing(_label(breakdown, at) for at in leaning)}" for way, leaning in sides.items())
    return f"{model} tends to predict {', and '.join(where)}."


def _differences(breakdown: Breakdown, model: str) -> str:
    metric, ranked, pair = breakdown.metric, breakdown.ranked(model).tolist(), breakdown.contrasts.pairs.get(model)
    if len(ranked) < 2:
        return f"Split by {breakdown.column}, too few segments have enough rows to be ranked."

    def value(at: int) -> str:
        return metric.show(breakdown.values(model)[at], 3)

    subject = f"By {breakdown.column}, the {metric.name} of {model}"
    if pair is None:
        best, worst = value(ranked[-1]), value(ranked[0])
        if best == worst:
            return f"{subject} is {best} in every segment that can be ranked."
        if len(breakdown.contrasts.intervals.get(model, ())) < 2:
            return f"{subject} runs from {best} to {worst}, with no intervals to tell that from chance."
        return f"{subject} runs from {best} to {worst}, which may be chance: no segment is clearly worse than another."
    worse, better = (f"{_label(breakdown, at)} ({value(at)})" for at in pair)
    if pair == (ranked[0], ranked[-1]):
        return f"{subject} is worst for {worse} and best for {better}."
    if pair[0] != ranked[0]:
        subject += f" is worst for {_label(breakdown, ranked[0])} ({value(ranked[0])}), which is less certain. It"
    return f"{subject} is clearly worse for {worse} than for {better}."


def fitted(grid: Grid, result: Result, audience: Audience, most: int = MOST_LINES_ON_A_PAGE) -> Iterator[Block]:
    """A table of any length, as this audience takes it."""
    most = MOST_LINES_IN_BRIEF if audience is Audience.BRIEF else most if audience.has_pages else MOST_TESTED
    if audience is Audience.WORKBOOK and len(grid.rows) > most:
        yield grid
    else:
        yield from with_reasons(first_lines(grid, most), result)


def breakdown_blocks(
    result: Result, breakdown: Breakdown, audience: Audience, most: int = MOST_LINES_ON_A_PAGE
) -> Iterator[Block]:
    model, is_whole = result.reviewed, audience is Audience.WORKBOOK
    metrics = result.shown if is_whole and len(breakdown.segments.labels) <= MOST_TESTED else further_metrics(result)
    is_narrow = breakdown.is_by_cost and audience.has_pages
    yield Prose(" ".join(breakdown_finding(breakdown, model)).strip())
    yield from fitted(breakdown_table(breakdown, model, metrics, is_narrow=is_narrow), result, audience, most)
    for name in breakdown.costs if is_whole else [model]:
        yield from fitted(grid, result, audience) if (grid := across_table(breakdown, name)) else ()


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    breakdown, model = result[SEGMENTS], result.reviewed
    if breakdown is None and audience.has_pages and result.dataset.spare_columns and result.dataset.forecast is None:
        breakdown = (result := extended(result, [AUTOMATIC]))[AUTOMATIC]
    if breakdown is None:
        return
    yield from breakdown_blocks(result, breakdown, audience)
    if audience is not Audience.BRIEF:
        others = [each for each in result.get(PROFILES) or () if each.division.column != breakdown.column][:3]
        yield Plots(lambda: [segment_figure(result, breakdown, model)], (900, 300), pixels_per_category=44)
        yield Plots(lambda: [profile_figure(result, each, model) for each in (breakdown.segments, *others)], (450, 260))


def _figures_json(tally: Tally, model: str) -> list[Json]:
    keys = [metric.key for metric in tally.values[model]]
    columns = (tally.groups.counts, tally.actual, tally.predicted[model], *tally.values[model].values())
    return [
        {"count": count, "actual": actual, "predicted": predicted, "metrics": dict(zip(keys, values, strict=True))}
        for count, actual, predicted, *values in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _segments_json(breakdown: Breakdown, model: str, leader: str) -> Json:
    segments, costs, contrasts = breakdown.segments, breakdown.costs[model], breakdown.contrasts
    entries, intervals = _figures_json(segments.tally, model), contrasts.intervals.get(model, {})
    details = {
        "tiny": segments.is_tiny,
        "share": costs.shares,
        "leans": np.array([None, "too_low", "too_high"])[costs.leans.signs],
        "money": costs.money,
        "in_a_row": costs.leans.streaks,
        "benchmark": breakdown.benchmark and breakdown.benchmark[1],
    }
    for key, values in details.items():
        for entry, value in zip(entries, () if values is None else values.tolist(), strict=False):
            entry[key] = value
    for at, entry in enumerate(entries):
        entry |= {
            "intervals": {breakdown.metric.key: intervals[at]} if at in intervals else {},
            "wins": contrasts.winners.get(at) == model,
        }
    if (across := breakdown.across) is not None:
        for code, cell in zip(across.cells.groups.codes.tolist(), _figures_json(across.cells, model), strict=True):
            line, column = divmod(code, len(across.columns.labels))
            entries[line].setdefault("across", {})[across.columns.labels[column]] = cell
    return {"segments": {segments.labels[at]: entries[at] for at in breakdown.arranged(leader).tolist()}}


def _json(result: Result) -> Json:
    breakdown = result[SEGMENTS]
    return {} if breakdown is None else by_model(result, lambda name: _segments_json(breakdown, name, result.leader))


BY_SEGMENT = Chapter("Breakdown", _blocks, _json, (SEGMENTS,))
