"""Whether the models' ranges are honest."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from regscope.analysis.coverage import COVERAGES, Coverage, coverage_sentence
from regscope.base.formatting import DASH, counted, listing, number, percent
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import count_cell, header, model_cell, number_cell, show_interval
from regscope.chapters.chapter import Chapter, Json, rows_json
from regscope.figures.figure import Figure
from regscope.figures.placement import PREDICTED
from regscope.figures.ranges import part_figures, promise_figure
from regscope.metrics.families.ranges import COVERAGE
from regscope.metrics.range_rows import Level
from regscope.study.result import Result

VERDICTS = {"too_narrow": "Too narrow", "too_wide": "Too wide", "consistent": "Consistent", None: "Level not known"}
MOST_LINES_ON_A_PAGE = 12


def with_ranges(result: Result) -> list[str]:
    return [name for name in result.ranked if name in result[COVERAGES]]


def range_finding(result: Result, model: str, found: Coverage) -> tuple[str, str]:
    ranges = result.cohort.scored[model].ranges
    assert ranges is not None
    stated = ranges.stated
    if found.level in stated.bounds:
        source = f"From {listing(given.name for given in stated.bounds[found.level])}"
    else:
        source = f"From {stated.given.sd.name if stated.given.sd else ''}, as a normal distribution"
    gaps = len(result.cohort.actuals) - found.count
    told = [
        f"{source}: coverage {show_interval(COVERAGE, found.interval)} at 95% confidence,",
        f"with {percent(found.below)} of the actuals below and {percent(found.above)} above.",
        f"The bounds are crossed in {counted(len(found.crossed), 'row')}." if len(found.crossed) else "",
        f"{counted(gaps, 'row has', 'rows have')} no such range." if gaps else "",
    ]
    return coverage_sentence(model, found), " ".join(filter(None, told))


def range_lines(result: Result, main_only: bool = False) -> list[tuple[str, Coverage]]:
    found = result[COVERAGES]
    lines = [(name, own) for name in with_ranges(result) for own in found[name].ranges.values()]
    return [(name, own) for name, own in lines if not main_only or own in (found[name].main, found[name].at_fault)]


def range_table(lines: list[tuple[str, Coverage]]) -> Grid | None:
    rows = [
        [
            model_cell(name),
            Cell(f"{own.level:g}%", own.level / 100, metric=COVERAGE) if own.level else Cell(DASH),
            Cell(
                percent(own.share),
                own.share,
                show_interval(COVERAGE, own.interval),
                metric=COVERAGE,
                interval=own.interval,
            ),
            *map(number_cell, (own.width, own.score)),
            Cell(f"×{number(own.widening, 3)}", own.widening) if own.widening else Cell(DASH),
            count_cell(len(own.crossed)),
            count_cell(own.count),
            Cell(VERDICTS[own.verdict]),
        ]
        for name, own in lines
    ]
    titles = ["Model", "Promised", "Covered", "Width", "Interval score", "Width needed", "Crossed", "Rows", "Verdict"]
    caption = "Beside each coverage stands its 95% interval. A lower interval score is better."
    return Grid("Ranges", header(titles), rows, caption) if rows else None


def quantile_table(result: Result, model: str) -> Grid | None:
    rows = [
        [Cell(f"{at:g}", at), Cell(percent(own.share), own.share, metric=COVERAGE), number_cell(own.pinball)]
        for at, own in result[COVERAGES][model].quantiles.items()
    ]
    titles = header(["Quantile", "Actuals at or below", "Pinball loss"])
    return Grid(f"Quantiles of {model}", titles, rows) if rows else None


def _figures(result: Result, model: str, level: Level) -> list[Figure]:
    return [promise_figure(result, model), part_figures(result, model, level, PREDICTED)[0]]


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    if not (models := with_ranges(result)):
        return
    model, lines = models[0], range_lines(result)
    found = result[COVERAGES][model]
    if (main := found.at_fault or found.main) is not None:
        yield Prose(" ".join(range_finding(result, model, main)))
    most = max(len(models), 4) if audience is Audience.BRIEF else MOST_LINES_ON_A_PAGE
    is_long = audience is not Audience.WORKBOOK and len(lines) > most
    if table := range_table(range_lines(result, main_only=is_long)):
        yield replace(table, caption=f"{table.caption} The workbook export has every level.") if is_long else table
    if main is not None and audience is not Audience.BRIEF:
        yield Plots(partial(_figures, result, model, main.level), (450, 280))
    if audience is Audience.WORKBOOK or main is None:
        yield from (quantile_table(result, name) for name in models)


def _json(result: Result) -> Json:
    def of_range(own: Coverage) -> Json:
        figures = {"width": own.width, "score": own.score, "widening": own.widening}
        shares = {"coverage": own.share, "interval": own.interval, "below": own.below, "above": own.above}
        crossed = {"crossed": len(own.crossed), "crossed_rows": rows_json(own.crossed)}
        return {"count": own.count, **shares, **figures, **crossed, "verdict": own.verdict}

    models = {
        name: {
            "ranges": {f"{level:g}" if level else "unknown": of_range(own) for level, own in found.ranges.items()},
            "quantiles": {
                f"{at:g}": {"share": own.share, "pinball": own.pinball} for at, own in found.quantiles.items()
            },
        }
        for name, found in result[COVERAGES].items()
    }
    return {"models": models} if models else {}


RANGES = Chapter("Ranges", _blocks, _json, (COVERAGES,))
