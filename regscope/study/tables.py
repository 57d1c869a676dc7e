"""A Result as tables. The window, the terminal and every report draw these same cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regscope.analysis.influence import MOST_ROWS_RECOMPUTED, largest
from regscope.analysis.settings import DEFAULT_FACTOR
from regscope.arrays import Ints
from regscope.formatting import brief, counted, number, percent, row_listing
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import positions_in
from regscope.metrics.scoring import best_models, ranking
from regscope.metrics.sizes import MAE, MEAN_ERROR, RMSLE
from regscope.study.headline import scope, show_gap, show_interval
from regscope.study.result import Result

SIGN_NOTE = "error = actual − predicted, so a positive error means that the prediction is too low."


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    value: float | None = None  # the number that `text` rounds
    detail: str = ""  # shown beside the text, more quietly: an interval or a change
    note: str = ""  # why it is undefined, or what it means
    best: bool = False
    metric: Metric | None = None
    model: str = ""  # set on the cell that names a model
    interval: tuple[float, float] | None = None
    change: float | None = None  # the number that `detail` rounds, where that is a change


@dataclass(frozen=True, eq=False)
class Grid:
    title: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    # For each line of the table, the source rows that it stands for. Empty where lines stand for none.
    sources: Sequence[Ints] = field(default_factory=tuple)

    def without_first_column(self) -> "Grid":
        return replace(self, header=self.header[1:], rows=[line[1:] for line in self.rows])


def metric_table(result: Result, metrics: Sequence[Metric] | None = None) -> Grid:
    """Models, best first, by metrics, with their intervals once those are known."""
    metrics = result.shown if metrics is None else metrics
    best = {metric: _best(result.scores, metric) for metric in metrics}
    rows = []
    for name in result.ranked:
        row = [_model(name)]
        for metric in metrics:
            score = result.scores[name][metric.key]
            interval = result.findings.interval(name, metric) if result.findings else None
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
    if result.cohort.held_out is not None:
        for name, scores in result.scoring.train.items():
            rows.append([Cell(f"{name} on training rows"), *(score_cell(metric, scores) for metric in metrics)])
    return Grid("Metrics", _header(["Model"], metrics), rows, f"{scope(result)}. Ranges are 95% intervals.")


def undefined_notes(result: Result) -> list[str]:
    """Why each dash of the metric table is one."""
    reasons = ((metric, scores[metric.key].reason) for metric in result.shown for scores in result.scores.values())
    return list(dict.fromkeys(f"{metric.label} is undefined: {reason}." for metric, reason in reasons if reason))


def fit_table(result: Result) -> Grid | None:
    lines = result.cohort.lines
    if not lines:
        return None
    expanded = [line.expanded() for line in lines.values()]
    terms = ["Intercept", *next(iter(lines.values())).basis.terms]
    columns = [[intercept, *coefficients] for intercept, coefficients in expanded]
    rows = [[Cell(term), *(Cell(brief(c[index], 6), c[index]) for c in columns)] for index, term in enumerate(terms)]
    return Grid("Coefficients", [Cell("Term"), *map(Cell, lines)], rows)


def scenario_table(result: Result, models: Sequence[str]) -> Grid:
    scenarios = result.scenarios
    assert scenarios is not None
    move = scenarios.move
    rows = []
    for name in models:
        before = result.scores[name]
        rows.append([_model(name), Cell("Baseline"), *(score_cell(m, before) for m in result.shown)])
        for sign, outcome in scenarios.outcomes.items():
            changed = [_changed(m, before, outcome.scores[name]) for m in result.shown]
            rows.append([_model(name), Cell(sign.capitalize()), *changed])
        for sign, outcome in (scenarios.rmsle_by_factor or {}).items():
            label = f"{sign.capitalize()}, {'×' if sign == 'positive' else '÷'}{DEFAULT_FACTOR:g} instead"
            changed = [_changed(m, before, outcome.scores[name]) if m is RMSLE else Cell("") for m in result.shown]
            rows.append([_model(name), Cell(label), *changed])
    if move.factor is None:
        size = f"moved up or down by {brief(move.shift)}"
    else:
        size = f"multiplied or divided by {brief(move.factor)}, which are moves of unequal size"
    moved = (
        f"The actuals of {scenarios.moved_scored:,} of {counted(len(result.cohort.actuals), 'scored row')} are {size}."
    )
    fixed = "The line is refitted." if scenarios.what_if.refit and result.cohort.lines else "Predictions stay fixed."
    factor = (
        " The shift leaves RMSLE undefined, so it is also shown under a factor." if scenarios.rmsle_by_factor else ""
    )
    return Grid(
        "What if there were outliers", _header(["Model", "Scenario"], result.shown), rows, f"{moved} {fixed}{factor}"
    )


def without_table(result: Result, models: Sequence[str]) -> Grid:
    assert result.impact is not None
    whose = "too {} in any model" if len(result.models) > 1 else "predicted too {}"
    labels = {"positive": whose.format("low"), "negative": whose.format("high"), "both": "of either kind"}
    kinds = [kind for kind in ("positive", "negative") if len(result.impact.without[kind].rows)]
    kinds += ["both"] * (len(kinds) == 2)
    rows, sources = [], []
    for name in models:
        before = result.scores[name]
        rows.append([_model(name), Cell("All rows"), *(score_cell(m, before) for m in result.shown)])
        sources.append(result.dataset.rows[:0])
        for kind in kinds:
            without = result.impact.without[kind]
            label = Cell(f"Without {len(without.rows):,} {labels[kind]}")
            rows.append([_model(name), label, *(_changed(m, before, without.scores[name]) for m in result.shown)])
            sources.append(without.rows)
    caption = "Flagged rows stay in the main scores."
    if len(result.models) > 1:
        caption += " A row that any model flags is left out here for every model."
    return Grid("With and without the flagged rows", _header(["Model", "Rows"], result.shown), rows, caption, sources)


def influence_table(result: Result, model: str) -> Grid:
    assert result.impact is not None and result.findings is not None
    metric, sample, flags = result.metric, result.cohort.scored[model], result.findings.flags[model]
    score = result.scores[model][metric.key]
    rows, sources = [], []
    for found in result.impact.influence[model]:
        source = np.array([found.row])
        error = float(sample.errors(sample.actuals.positions(source))[0])
        flagged = any(len(positions_in(side, source)) for side in (flags.positive, flags.negative))
        change = metric.show_change(score.value, found.without)
        amount = metric.change(score.value, found.without) if change else None
        without = Cell(metric.show(found.without), found.without, change, metric=metric, change=amount)
        rows.append(
            [Cell(str(found.row), found.row), Cell(number(error, signed=True), error, "flagged" * flagged), without]
        )
        sources.append(source)
    caption = SIGN_NOTE
    if not rows:
        limit = f"{metric.label} has no shortcut, so it is offered from 2 to {MOST_ROWS_RECOMPUTED:,} rows"
        caption = f"Not offered: {score.reason or ('there is only one row' if len(sample) == 1 else limit)}."
    header = [Cell("Row"), Cell("Error", note=SIGN_NOTE), Cell(f"{metric.label} without it")]
    return Grid(f"Rows that move the {metric.label} of {model} most", header, rows, caption, sources)


def leverage_table(result: Result, most: int = 20) -> Grid | None:
    found = result.shapes and result.shapes.leverage
    if not found:
        return None
    chosen = largest(lambda span: np.nan_to_num(found.cook[span], nan=np.inf), len(found.rows), most)
    rows = [
        [
            Cell(str(row), row),
            Cell(number(leverage, 3), leverage),
            Cell(number(cook, 3), None if np.isnan(cook) else cook),
        ]
        for row, leverage, cook in zip(
            *(a[chosen].tolist() for a in (found.rows, found.leverage, found.cook)), strict=True
        )
    ]
    caption = "These miss outliers that come in a group, which a robust line shows."
    header = [Cell("Row"), Cell("Leverage"), Cell("Cook's distance")]
    return Grid("Rows that pull least squares most", header, rows, caption, list(found.rows[chosen, None]))


def comparison_table(result: Result) -> Grid:
    findings, metric = result.findings, result.metric
    assert findings is not None
    compared = findings.comparison
    gaps = {} if compared is None else compared.gaps
    rows = []
    for name in result.ranked:
        interval = findings.interval(name, metric)
        own = replace(
            score_cell(metric, result.scores[name]), detail=show_interval(metric, interval), interval=interval
        )
        behind, standing = Cell(""), "Leader" if name == result.leader and own.value is not None else "Undefined"
        if gap := gaps.get(name):
            behind = Cell(
                show_gap(metric, gap.value),
                gap.value,
                show_interval(metric, gap.interval, gap=True),
                interval=gap.interval,
            )
            fair = compared is not None and compared.obstacle not in ("few_rows", "in_sample")
            standing = "Clearly behind" if gap.is_lead and fair else "Not clearly behind"
        rows.append([_model(name), own, behind, Cell(standing)])
    header = [Cell("Model"), Cell(metric.label), Cell("Behind the leader by"), Cell("Standing")]
    caption = "A gap's interval is paired, row by row, so it can exclude zero while the models' own intervals overlap."
    return Grid("Comparison", header, rows, caption)


def requirement_table(result: Result) -> Grid | None:
    assert result.findings is not None
    requirements = result.findings.requirements
    rows = []
    for name in result.ranked:
        row = [_model(name)]
        for wanted, judged in requirements.items():
            score = result.scores[name][wanted.metric.key]
            doubt = ", within chance of the limit" if judged[name].straddles else ""
            detail = "undefined" if score.value is None else wanted.metric.show(score.value) + doubt
            row.append(Cell("Passes" if judged[name].passes else "Fails", detail=detail, note=score.reason))
        rows.append(row)
    return Grid("Requirements", [Cell("Model"), *(Cell(str(r)) for r in requirements)], rows) if requirements else None


def segment_table(result: Result) -> Grid | None:
    found, metric = result.segments, result.metric
    if found is None:
        return None
    rows = []
    for segment in found.segments:
        best = [] if segment.tiny else _best(segment.scores, metric)
        cells = [
            replace(
                score_cell(metric, segment.scores[name]),
                detail=show_interval(metric, segment.intervals[name]),
                interval=segment.intervals[name],
                best=name in best,
            )
            for name in result.ranked
        ]
        remark = "Too few rows to rank" if segment.tiny else f"{segment.upset} wins here" if segment.upset else ""
        rows.append([Cell(segment.label), Cell(f"{len(segment.rows):,}", len(segment.rows)), *cells, Cell(remark)])
    header = [Cell(found.column), Cell("Rows"), *map(Cell, result.ranked), Cell("Remark")]
    caption = f"Worst for {result.leader} first. Ranges are 95% intervals; a win within one segment may be chance."
    return Grid(f"{metric.label} by {found.column}", header, rows, caption, [s.rows for s in found.segments])


def ledger_table(result: Result) -> Grid:
    cohort = result.cohort
    scored, whole = len(cohort.actuals), len(cohort.whole_actuals)
    rows = [[Cell("Scored"), Cell(f"{scored:,}", scored), Cell("")]]
    if whole > scored:
        rows.append([Cell("Used for training"), Cell(f"{whole - scored:,}", whole - scored), Cell("")])
    for entry in cohort.ledger:
        where = row_listing(entry.rows[:20].tolist(), entry.count, 20) + (f" of {entry.source}" if entry.source else "")
        rows.append([Cell(f"Left out: {entry.reason}"), Cell(f"{entry.count:,}", entry.count), Cell(where)])
    caption = f"{counted(result.dataset.read, 'row')} read. All models are scored on the same rows."
    partial = [f"{name} {percent(share)}" for name, share in result.dataset.coverage.items() if share < 1]
    if partial:
        caption += f" Share of rows with a prediction: {', '.join(partial)}."
    return Grid("Rows", [Cell("What became of them"), Cell("Count"), Cell("Which")], rows, caption)


def exclusion_table(before: Mapping[str, Scores], after: Result) -> Grid:
    """Each model's scores with the excluded rows and without them."""
    rows = []
    for name in after.ranked:
        rows.append([_model(name), Cell("Before"), *(score_cell(m, before[name]) for m in after.shown)])
        rows.append(
            [_model(name), Cell("After"), *(_changed(m, before[name], after.scores[name]) for m in after.shown)]
        )
    return Grid("Before and after the exclusions", _header(["Model", "Scores"], after.shown), rows)


def _header(labels: Sequence[str], metrics: Sequence[Metric]) -> list[Cell]:
    return [*map(Cell, labels), *(Cell(m.label, note=f"{m.title}: {m.formula}", metric=m) for m in metrics)]


def _model(name: str) -> Cell:
    return Cell(name, model=name)


def score_cell(metric: Metric, scores: Scores) -> Cell:
    score = scores[metric.key]
    # Least squares has no bias, which rounding would show as −2e-16.
    bias, size = (scores[m.key].value if m.key in scores else None for m in (MEAN_ERROR, MAE))
    noise = metric.direction == "zero" and bias is not None and size is not None and abs(bias) < 1e-9 * size
    return Cell("0" if noise else metric.show(score.value), score.value, note=score.reason, metric=metric)


def _changed(metric: Metric, before: Scores, after: Scores) -> Cell:
    change = metric.show_change(before[metric.key].value, after[metric.key].value)
    amount = metric.change(before[metric.key].value, after[metric.key].value) if change else None
    return replace(score_cell(metric, after), detail=change, change=amount)


def _best(scores: Mapping[str, Scores], metric: Metric) -> list[str]:
    """Nobody is marked where all tie, or where some model has no value to compare."""
    best = best_models(scores, metric)
    return best if len(best) < len(scores) == len(ranking(scores, metric)) else []
