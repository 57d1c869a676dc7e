"""Where the model errs more than elsewhere, or leans one way."""

from collections.abc import Iterator
from dataclasses import replace

from regscope.analysis.weak_spots.search import MOST_COLUMNS_PAIRED
from regscope.analysis.weak_spots.spots import WEAK_SPOTS, WeakSpots
from regscope.base.formatting import listing, percent, shortened
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import count_cell, score_cell
from regscope.chapters.chapter import Chapter, Json
from regscope.chapters.names import LONGEST_NAME
from regscope.figures.weak_spots import heat_map
from regscope.study.result import Result

NOTHING_TO_SEARCH = "There is no column to search for weak spots."
WHAT_TO_ADD = "Add columns that describe the rows, such as a region, a date or a model's features."


def no_spots(found: WeakSpots) -> str:
    return found.obstacle or f"No weak spot was found for {found.model}."


def what_was_searched(result: Result, found: WeakSpots) -> str:
    if not (count := len(found.columns)):
        return ""
    names = listing((shortened(name, LONGEST_NAME) for name in found.columns), 6)
    how = "" if count == 1 else ", alone and in pairs"
    if count > MOST_COLUMNS_PAIRED:
        how = f", each alone and the {MOST_COLUMNS_PAIRED} most telling in pairs"
    rows = len(result.cohort.actuals)
    sampled = f", on {found.searched_rows:,} of the {rows:,} rows" if found.searched_rows < rows else ""
    confirmed = " Spots are found on half of the rows, and confirmed on the rest."
    return f"Searched {names}{how}{sampled}.{confirmed if found.spots else ''}"


def spot_table(result: Result, found: WeakSpots) -> Grid | None:
    if not found.spots:
        return None
    metric = result.metric
    lines = [
        [
            Cell(spot.where),
            count_cell(len(spot.rows)),
            Cell(percent(share := len(spot.rows) / len(result.cohort.actuals)), share),
            score_cell(metric, spot.scores),
            score_cell(metric, spot.elsewhere),
            Cell(spot.finding.rstrip(",")),
        ]
        for spot in found.spots
    ]
    titles = ["Where", "Rows", "Share", f"{metric.label} there", "Elsewhere", found.model]
    return Grid("Weak spots", [*map(Cell, titles)], lines, sources=[spot.rows for spot in found.spots])


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    found = result[WEAK_SPOTS]
    # A line fitted to a file of two columns stays a short review, unless there is something to tell.
    if found is None or (not found.spots and len(result.dataset.views) <= 2):
        return
    if not found.spots:
        yield Prose(f"{no_spots(found)} {what_was_searched(result, found)}".strip())
        return
    table = spot_table(result, found)
    if table is not None and audience is not Audience.WORKBOOK:
        yield Prose("\n".join(spot.sentence for spot in found.spots))
        table = replace(table, header=table.header[:-1], rows=[line[:-1] for line in table.rows])
    yield None if audience is Audience.BRIEF else table
    yield Prose(what_was_searched(result, found), quiet=True)
    if audience is not Audience.BRIEF:
        yield Plots(lambda: [heat_map(result, found, found.spots[0])], (900, 300))


def _json(result: Result) -> Json:
    found, key = result[WEAK_SPOTS], result.metric.key
    spots = [
        {
            "model": spot.model,
            "where": [condition.text for condition in spot.conditions],
            "count": len(spot.rows),
            "value": spot.scores[key].value,
            "elsewhere": spot.elsewhere[key].value,
            "kind": spot.kind,
            "text": spot.sentence,
        }
        for spot in (found.spots if found else ())
    ]
    return {"weak_spots": spots}


WHERE_IT_FAILS = Chapter("Where it fails", _blocks, _json, (WEAK_SPOTS,))
