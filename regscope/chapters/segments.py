"""The scores in each part of the data."""

from collections.abc import Iterator
from dataclasses import replace

from regscope.analysis.segments import SEGMENTS, Segment, Segments
from regscope.base.formatting import counted, listing, percent, shortened
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import (
    count_cell,
    score_cell,
    show_interval,
    with_reasons,
)
from regscope.chapters.chapter import Chapter, Json, by_model, values_json
from regscope.chapters.names import LONGEST_NAME
from regscope.figures.segments import segment_figure
from regscope.study.result import Result

MOST_SEGMENTS_ON_A_PAGE = 60
MOST_SEGMENTS_IN_BRIEF = 8


def segment_finding(result: Result, found: Segments, model: str) -> tuple[str, str]:
    """Where this model is worst and best, and where another than the leader wins."""
    upsets: dict[str, list[str]] = {}
    for segment in found.segments:
        if segment.upset:
            upsets.setdefault(_upset(result, segment), []).append(shortened(segment.label, LONGEST_NAME))
    told = [f"{upset} in {listing(labels, 3)}." for upset, labels in list(upsets.items())[:3]]
    if rest := sum(map(len, list(upsets.values())[3:])):
        told.append(f"{result.leader} is also beaten in {counted(rest, 'other segment')}.")
    return _differences(found, model), " ".join(told)


def _differences(found: Segments, model: str) -> str:
    metric, ranked, contrast = found.metric, found.ranked(model), found.contrasts[model]
    if len(ranked) < 2:
        return f"Split by {found.column}, too few segments have enough rows to be ranked."

    def value(segment: Segment) -> str:
        return metric.show(segment.scores[model][metric.key].value, 3)

    subject = f"By {found.column}, the {metric.name} of {model}"
    if contrast is None:
        best, worst = value(ranked[-1]), value(ranked[0])
        if best == worst:
            return f"{subject} is {best} in every segment that can be ranked."
        if sum(s.intervals[model] is not None for s in ranked) < 2:
            return f"{subject} runs from {best} to {worst}, with no intervals to tell that from chance."
        return f"{subject} runs from {best} to {worst}, which may be chance: no segment is clearly worse than another."
    worse, better = (f"{shortened(s.label, LONGEST_NAME)} ({value(s)})" for s in (contrast.worse, contrast.better))
    if (contrast.worse, contrast.better) == (ranked[0], ranked[-1]):
        return f"{subject} is worst for {worse} and best for {better}."
    if contrast.worse is not ranked[0]:
        subject += (
            f" is worst for {shortened(ranked[0].label, LONGEST_NAME)} ({value(ranked[0])}), which is less certain. It"
        )
    return f"{subject} is clearly worse for {worse} than for {better}."


def _upset(result: Result, segment: Segment) -> str:
    return f"{segment.upset} wins" if segment.winner else f"{segment.upset} beats {result.leader}"


def segment_table(result: Result, found: Segments, model: str) -> Grid:
    metric, segments, total = found.metric, found.arranged(model), len(result.cohort.actuals)
    rows = []
    for segment in segments:
        cells = [
            replace(
                score_cell(metric, segment.scores[name]),
                detail=show_interval(metric, segment.intervals[name]),
                interval=segment.intervals[name],
                best=name == segment.winner,
            )
            for name in result.ranked
        ]
        shares = (len(segment.rows) / total, segment.share_of_actual)
        volume = [Cell(percent(share), share) for share in shares if share is not None]
        remark = "Too few rows to rank" if segment.tiny else f"{_upset(result, segment)} here" if segment.upset else ""
        rows.append([Cell(shortened(segment.label, 200)), count_cell(len(segment.rows)), *volume, *cells, Cell(remark)])
    titles = [Cell(found.column), Cell("Rows"), Cell("Of rows", note="The segment's share of the scored rows")]
    if segments[0].share_of_actual is not None:
        titles.append(Cell("Of total", note=f"The segment's share of the total of {result.dataset.actual_name}"))
    titles += [*map(Cell, result.ranked), Cell("Remark")]
    caption = f"{'' if found.is_ordered else f'Worst for {model} first. '}Ranges are 95% intervals."
    if len(result.models) > 1:
        caption += " A model is marked only where it is clearly best, allowing for the number of segments and models."
    return Grid(f"{metric.label} by {found.column}", titles, rows, caption, [s.rows for s in segments])


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    found, model = result[SEGMENTS], result.reviewed
    most = MOST_SEGMENTS_IN_BRIEF if audience is Audience.BRIEF else MOST_SEGMENTS_ON_A_PAGE
    if found is None:
        return
    grid = segment_table(result, found, model)
    if audience.has_pages and len(grid.rows) > most:
        cut = f"These are the first {most} of {len(grid.rows):,} segments; the workbook export has them all."
        grid = replace(grid, rows=grid.rows[:most], caption=f"{grid.caption} {cut}")
    yield Prose(" ".join(segment_finding(result, found, model)).strip())
    yield from with_reasons(grid, result)
    if audience is not Audience.BRIEF:
        yield Plots(lambda: [segment_figure(result, found, model)], (900, 300), pixels_per_category=44)


def _json(result: Result) -> Json:
    if (found := result[SEGMENTS]) is None:
        return {}

    def of_segment(segment: Segment, name: str) -> Json:
        return {
            "count": len(segment.rows),
            "metrics": values_json(segment.scores[name]),
            "intervals": {result.metric.key: segment.intervals[name]} if segment.intervals[name] else {},
            "tiny": segment.tiny,
            "wins": segment.winner == name,
        }

    return by_model(result, lambda name: {"segments": {s.label: of_segment(s, name) for s in found.segments}})


BY_SEGMENT = Chapter("Segments", _blocks, _json, (SEGMENTS,))
