"""What the reviewer has written down, and has left out."""

from collections.abc import Iterator, Mapping

from regscope.chapters.blocks import Audience, Block, Cell, Facts, Grid, Prose
from regscope.chapters.cells import (
    changed_cell,
    count_cell,
    header,
    model_cell,
    row_ranges,
    score_cell,
    with_reasons,
)
from regscope.chapters.chapter import MOST_ROWS_LISTED, Chapter, Json, by_model, values_json
from regscope.chapters.narrowing import TO_SHOW_OUTLIERS, narrowed
from regscope.metrics.metric import Scores
from regscope.study.result import Result

NO_REASON = "No reason given"


def exclusion_table(before: Mapping[str, Scores], after: Result) -> Grid:
    """Each model's scores with the excluded rows and without them."""
    rows = []
    for name in after.ranked:
        rows.append([model_cell(name), Cell("Before"), *(score_cell(m, before[name]) for m in after.shown)])
        rows.append(
            [model_cell(name), Cell("After"), *(changed_cell(m, before[name], after.scores[name]) for m in after.shown)]
        )
    return Grid("Before and after the exclusions", header(["Model", "Scores"], after.shown), rows)


def decision(result: Result) -> Facts | None:
    given = (("Reviewer", result.spec.reviewer.strip()), ("Decision", result.spec.decision.strip()))
    pairs = [(label, text) for label, text in given if text]
    return Facts("Sign-off", pairs) if pairs else None


def missing_table(result: Result, most: int = 30) -> Grid | None:
    """The excluded rows that this data does not hold."""
    rows = []
    for placed in result.placed:
        if missing := placed.missing:
            names = [
                *map(placed.name, missing[:most]),
                *([f"and {len(missing) - most:,} more"] if missing[most:] else []),
            ]
            why = "Known only by number, and the file has changed" if placed.is_waiting else "Not among the usable rows"
            rows.append(
                [
                    Cell(placed.exclusion.reason or NO_REASON),
                    count_cell(len(missing)),
                    Cell("; ".join(names)),
                    Cell(why),
                ]
            )
    caption = "They are kept, and apply again once their rows are found."
    return (
        Grid("Exclusions that do not apply here", header(["Reason", "Count", "Rows", "Why"]), rows, caption)
        if rows
        else None
    )


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    most = 30 if audience is Audience.BRIEF else 200
    if result.before is not None:
        rows = [
            [Cell(entry.note or NO_REASON), count_cell(entry.count), Cell(row_ranges(entry.rows, most))]
            for entry in result.exclusions
        ]
        caption = "Unless it says otherwise, every score in this report is without these rows."
        yield Grid("Rows that the reviewer excluded", header(["Reason", "Count", "Rows"]), rows, caption)
        table = exclusion_table(result.before.scores, result)
        yield from with_reasons(
            narrowed(table, result, TO_SHOW_OUTLIERS) if audience is Audience.BRIEF else table, result
        )
    yield missing_table(result, most)


def _json(result: Result) -> Json:
    exclusions = [
        {
            "reason": placed.exclusion.reason,
            "count": len(placed.present),
            "rows": sorted(placed.present)[:MOST_ROWS_LISTED],
            "missing_count": len(placed.missing),
            "missing": list(map(placed.name, placed.missing[:MOST_ROWS_LISTED])),
            "changed": [
                {"row": int(placed.rows[turn]), "was": was, "now": now}
                for turn, was, now in placed.changes[:MOST_ROWS_LISTED]
            ],
        }
        for placed in result.placed
    ]
    listed = {"exclusions": exclusions} if exclusions else {}
    if (before := result.before) is None:
        return listed
    return listed | by_model(result, lambda name: {"with_excluded_rows": values_json(before.scores[name])})


DECISION = Chapter("Summary", lambda result, audience: [None if audience.has_pages else decision(result)])
NOTES = Chapter("Notes", lambda result, _: [Prose(result.spec.notes.strip())])
EXCLUSIONS = Chapter("Exclusions", _blocks, _json)
