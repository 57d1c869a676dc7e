"""The outliers that are really there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from regscope.analysis.outliers.curves import CURVES
from regscope.analysis.outliers.flags import CONCENTRATION, FLAGS, WITHOUT_FLAGGED, Flags, Level
from regscope.analysis.outliers.influence import INFLUENCE
from regscope.analysis.outliers.leverage import LEVERAGE
from regscope.analysis.outliers.suspects import SUSPECTS
from regscope.base.arrays import Ints
from regscope.base.formatting import brief, counted, listing, number, percent, shortened
from regscope.base.quantiles import largest
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import (
    SIGN_NOTE,
    changed_cell,
    count_cell,
    finite,
    header,
    model_cell,
    of_leaders,
    row_ranges,
    score_cell,
    with_reasons,
)
from regscope.chapters.chapter import MOST_ROWS_LISTED, Chapter, Json, by_model, rows_json, values_json
from regscope.chapters.decision import reviewed_first
from regscope.chapters.names import ShortNames
from regscope.chapters.narrowing import TO_SHOW_OUTLIERS, narrowed
from regscope.figures import scatters, summaries
from regscope.figures.figure import Figure
from regscope.figures.placement import predicted_label
from regscope.metrics.sample import positions_in
from regscope.study.result import Result

MOST_MODELS_NAMED = 3
MOST_INFLUENTIAL_ROWS = 10
LONGEST_ID_ON_A_CARD = 12


def _sides(flags: Flags) -> str:
    """As in "2 under-predicted and 1 over-predicted"."""
    counts = {"under-predicted": len(flags.positive), "over-predicted": len(flags.negative)}
    if all(counts.values()):
        return " and ".join(f"{count:,} {side}" for side, count in counts.items())
    return "all " * (len(flags.rows) > 1) + max(counts, key=counts.__getitem__)


def outlier_finding(result: Result, model: str) -> tuple[str, str]:
    """How many rows of one model are flagged, and what else to know about them."""
    flags, held = result[FLAGS][model], result[CONCENTRATION][model]
    count, total = len(flags.rows), flags.judged
    answer = f"{model} has {counted(count, 'outlier')} in {total:,} rows, {_sides(flags)}."
    told = []
    if held.share > 0:
        kind = f"{'flagged' if held.flagged else 'worst'} {'' if result.cohort.held_out is None else 'test '}row"
        rows = f"{kind} holds" if len(held.rows) == 1 else f"{len(held.rows):,} {kind}s hold"
        told.append(f"The {rows} {percent(held.share)} of the squared error.")
    if held.heavier is not None:
        told.append(f"The {len(held.heavier.rows)} largest errors hold {percent(held.heavier.share)}.")
    if isinstance(flags.limits, Level):
        told.append(f"Rows are flagged beyond {brief(flags.limits.limit)} from the median error.")
    else:
        told.append(f"{flags.limits.reason}, so each row is judged against rows of its size.")
    others = [f"{name} has {len(own.rows):,}" for name, own in result[FLAGS].items() if name != model and len(own.rows)]
    if others:
        named = listing(others) if len(others) <= MOST_MODELS_NAMED else f"{len(others)} have outliers"
        told.append(f"Of the other models, {named}.")
    # Outliers that come in a group escape the flags, so "none" must not be the last word.
    told += [
        finding.text for finding in result.findings if (finding.code, finding.model) == ("robust_line_differs", model)
    ]
    short = ShortNames(result)
    return short(answer if count else f"No error of {model} stands out from the rest."), short(" ".join(told))


def without_table(result: Result, models: Sequence[str]) -> Grid:
    labels = {"positive": "under-predicted", "negative": "over-predicted", "both": "flagged"}
    kinds = [kind for kind in ("positive", "negative") if len(result[WITHOUT_FLAGGED][kind].rows)]
    if len(kinds) == 2:
        kinds.append("both")
    rows, sources = [], []
    for name in models:
        before = result.scores[name]
        rows.append([model_cell(name), Cell("All rows"), *(score_cell(m, before) for m in result.shown)])
        sources.append(result.dataset.rows[:0])
        for kind in kinds:
            without = result[WITHOUT_FLAGGED][kind]
            flags = result[FLAGS][name]
            is_its_own = len(without.rows) == len(flags.rows if kind == "both" else getattr(flags, kind))
            count = len(without.rows)
            which = (
                f"the {counted(count, f'{labels[kind]} row')}"
                if is_its_own
                else f"all models' {count:,} {labels[kind]}"
            )
            label = Cell(f"Without {which}")
            rows.append(
                [model_cell(name), label, *(changed_cell(m, before, without.scores[name]) for m in result.shown)]
            )
            sources.append(without.rows)
    caption = "Flagged rows stay in the main scores."
    if len(result.models) > 1:
        caption += " A row that any model flags is left out here for every model."
    return Grid("With and without the flagged rows", header(["Model", "Rows"], result.shown), rows, caption, sources)


def _row_cells(result: Result, rows: Ints) -> list[Cell]:
    """Each row's number, with its id in small print."""
    return [
        Cell(str(row), row, shortened(name, LONGEST_ID_ON_A_CARD), name)
        for row, name in zip(rows.tolist(), result.dataset.row_names(rows), strict=True)
    ]


def _with_ids(result: Result, grid: Grid) -> Grid:
    """Where there is room, the ids have a column of their own."""
    if not any(line[0].note for line in grid.rows):
        return grid
    rows = [[Cell(row.text, row.value), Cell(row.note), *rest] for row, *rest in grid.rows]
    return replace(
        grid, header=[grid.header[0], Cell(", ".join(result.dataset.naming_columns)), *grid.header[1:]], rows=rows
    )


def _suspect_table(result: Result, most: int) -> Grid | None:
    found = result[SUSPECTS]
    if found is None:
        return None
    shown, sample = found.rows[:most], result.cohort.scored[result.reviewed]
    predicted = sample.predicted[sample.actuals.positions(shown)]
    rows = [
        [row, *(Cell(number(value), value) for value in values)]
        for row, *values in zip(
            _row_cells(result, shown), found.actuals[:most].tolist(), predicted.tolist(), strict=True
        )
    ]
    low, high = found.others
    caption = f"The other actuals run from {brief(low)} to {brief(high)}. Suspect rows stay in the main scores."
    if len(shown) < len(found.rows):
        caption += f" These are the first {len(shown):,} of {len(found.rows):,}."
    titles = header(["Row", "Actual", predicted_label(result.reviewed)])
    return _with_ids(result, Grid("Suspect rows", titles, rows, caption, list(shown[:, None])))


def influence_table(result: Result, model: str) -> Grid:
    metric, sample, flags = result.metric, result.cohort.scored[model], result[FLAGS][model]
    score = result.scores[model][metric.key]
    rows, sources = [], []
    listed = result[INFLUENCE][model]
    for found, row in zip(listed, _row_cells(result, np.array([each.row for each in listed], np.int64)), strict=True):
        source = np.array([found.row])
        error = float(sample.errors(sample.actuals.positions(source))[0])
        flagged = any(len(positions_in(side, source)) for side in (flags.positive, flags.negative))
        change = metric.show_change(score.value, found.without)
        amount = metric.change(score.value, found.without) if change else None
        without = Cell(metric.show(found.without), found.without, change, metric=metric, change=amount)
        rows.append(
            [
                row,
                Cell(number(error, signed=True), error, "flagged" if flagged else ""),
                without,
            ]
        )
        sources.append(source)
    caption = SIGN_NOTE
    if not rows:
        caption = f"Not offered: {score.reason or 'there is only one row'}."
    titles = [Cell("Row"), Cell("Error", note=SIGN_NOTE), Cell(f"{metric.label} without it")]
    return Grid(f"Rows that move the {metric.label} of {model} most", titles, rows, caption, sources)


def leverage_table(result: Result, most: int = 20) -> Grid | None:
    found = result.get(LEVERAGE)
    if not found:
        return None
    chosen = largest(lambda span: np.nan_to_num(found.cook[span], nan=np.inf), len(found.rows), most)
    rows = [
        [
            row,
            Cell(number(leverage, 3), leverage),
            Cell(number(cook, 3), None if np.isnan(cook) else cook),
        ]
        for row, leverage, cook in zip(
            _row_cells(result, found.rows[chosen]),
            found.leverage[chosen].tolist(),
            found.cook[chosen].tolist(),
            strict=True,
        )
    ]
    caption = "These miss outliers that come in a group, which a robust line shows."
    titles = [Cell("Row"), Cell("Leverage"), Cell("Cook's distance")]
    return Grid("Rows that pull least squares most", titles, rows, caption, list(found.rows[chosen, None]))


def _short_influence(grid: Grid) -> Grid:
    """A line for each row: with so few columns, there is room beside the numbers for their small print."""
    rows = [
        [
            row,
            replace(error, detail=""),
            replace(without, detail=""),
            Cell(without.detail, without.change),
            Cell(error.detail.capitalize()),
        ]
        for row, error, without in grid.rows[:MOST_INFLUENTIAL_ROWS]
    ]
    caption = "A positive error means that the prediction is too low."
    return Grid(grid.title, [*grid.header, *header(["Change", "Outlier"])], rows, caption)


def _flag_table(result: Result, most_listed: int) -> Grid:
    rows = []
    for name in result.ranked:
        flags, held = result[FLAGS][name], result[CONCENTRATION][name]
        share = Cell(percent(held.share), held.share) if held.flagged else Cell("")
        counts = [count_cell(len(flags.positive)), count_cell(len(flags.negative))]
        limit = (
            Cell(number(flags.limits.limit), flags.limits.limit) if isinstance(flags.limits, Level) else Cell("by size")
        )
        rows.append([Cell(name, model=name), limit, *counts, share, Cell(row_ranges(flags.rows, most_listed))])
    caption = (
        "A row is flagged when its error is further from the model's median error than the limit, "
        f"which is {brief(result.spec.cutoff, 6)} robust deviations."
    )
    if any(flags.local for flags in result[FLAGS].values()):
        caption += ' "By size" means that both are those of rows with a like prediction.'
    if result.cohort.held_out is not None:
        whose = "A fit's training" if result.dataset.roles.split else "Training"
        caption += f" {whose} rows are flagged too, but the share is that of the test rows."
    titles = header(["Model", "Limit", "Under-predicted", "Over-predicted", "Share of squared error", "Rows"])
    return Grid("Flagged rows", titles, rows, caption)


def _figures(result: Result) -> Iterator[Figure]:
    yield summaries.removal_figure(result, result.reviewed)
    if result[LEVERAGE] is not None:
        yield scatters.leverage_figure(result)


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    models, in_full = reviewed_first(result)[: audience.pick(1, 3, None)], audience is Audience.WORKBOOK
    is_brief = audience is Audience.BRIEF
    models = models[:1] if is_brief else models
    yield Prose(" ".join(outlier_finding(result, result.reviewed)))
    yield _suspect_table(result, 5 if is_brief else audience.pick(5, 20, MOST_ROWS_LISTED))
    if audience is not Audience.TERMINAL and any(len(flags.rows) for flags in result[FLAGS].values()):
        yield _flag_table(result, 200 if in_full else 3 if is_brief else 12)
    if len(result[WITHOUT_FLAGGED]["both"].rows):
        table = without_table(result, models)
        table = narrowed(table, result, TO_SHOW_OUTLIERS) if is_brief else table
        yield from with_reasons(of_leaders(table, result, models), result)
    if is_brief:
        return
    yield Plots(partial(_figures, result))
    # On a page, only the two models that the verdict is about.
    for model in models[: audience.pick(0, 2, None)]:
        grid = influence_table(result, model)
        if grid.rows:
            yield _with_ids(result, grid if in_full else _short_influence(grid))
        else:
            yield Prose(f"{grid.title}. {grid.caption}", quiet=True)
    if pulling := leverage_table(result) if in_full else leverage_table(result, MOST_INFLUENTIAL_ROWS):
        yield _with_ids(result, pulling)


def _limits_json(flags: Flags) -> Json:
    limits = flags.limits
    if isinstance(limits, Level):
        return {
            "local": False,
            "low": finite(limits.centre - limits.limit),
            "high": finite(limits.centre + limits.limit),
        }
    return {
        "local": True,
        "predicted": limits.predicted.tolist(),
        "low": limits.low.tolist(),
        "high": limits.high.tolist(),
    }


def _suspects_json(result: Result) -> Json | None:
    found = result[SUSPECTS]
    if found is None:
        return None
    return {
        "count": len(found.rows),
        "rows": rows_json(found.rows),
        "ids": found.names[:MOST_ROWS_LISTED],
        "actuals": found.actuals[:MOST_ROWS_LISTED].tolist(),
        "shares": dict(found.shares),
        "without": {name: values_json(scores) for name, scores in found.without.items()},
        "leader_without": found.leader_without,
    }


def _json(result: Result) -> Json:
    def of_model(name: str) -> Json:
        flags, held = result[FLAGS][name], result[CONCENTRATION][name]
        return {
            "outliers": {"positive": rows_json(flags.positive), "negative": rows_json(flags.negative)},
            "outlier_counts": {"positive": len(flags.positive), "negative": len(flags.negative)},
            "outlier_limits": _limits_json(flags),
            "concentration": {"count": len(held.rows), "share": held.share, "flagged": held.flagged},
            "without_outliers": {
                kind: values_json(left.scores[name]) for kind, left in result[WITHOUT_FLAGGED].items()
            },
            "influence": [{"row": found.row, "without": found.without} for found in result[INFLUENCE][name]],
        }

    return by_model(result, of_model) | {"suspect_rows": _suspects_json(result)}


OUTLIERS = Chapter(
    "Outliers in the data", _blocks, _json, (SUSPECTS, CONCENTRATION, WITHOUT_FLAGGED, INFLUENCE), (CURVES, LEVERAGE)
)
