"""The first page of a report, for someone who reads no other."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regscope.analysis.changes.stages import CHANGES
from regscope.analysis.outliers.dominant import DOMINANT
from regscope.analysis.requirements import REQUIREMENTS
from regscope.analysis.uncertainty.comparison import COMPARISON
from regscope.base.formatting import counted, listing
from regscope.chapters.blocks import Block, Bullets, Facts, Grid, Plots
from regscope.chapters.decision import reviewed_first
from regscope.chapters.exclusions import decision
from regscope.chapters.forecasts import overall_figure
from regscope.chapters.headline import headline, scope
from regscope.chapters.main_figures import has_time_chart, main_figure
from regscope.chapters.names import ShortNames
from regscope.chapters.narrowing import TO_CHOOSE_A_MODEL, narrowed
from regscope.chapters.outliers import outlier_finding
from regscope.chapters.requirements import judged_value
from regscope.chapters.summary import merged_findings, metric_table
from regscope.data.selection.conditions import spelled
from regscope.figures import summaries
from regscope.figures.changes import mover_figure
from regscope.study.result import Result

MOST_FINDINGS = 4
MOST_MODELS = 6
MOST_MODELS_TICKED = 3
TICK, CROSS = "✓", "✗"
DAY = 86_400


def what_was_scored(result: Result) -> Facts:
    dataset, extent = result.dataset, result.dataset.extent
    assert extent is not None
    actual, part = dataset.actual_name, extent.scope.part
    target = actual if result.target in (None, actual) else f"{result.target} (column {actual})"
    parts = [part] if part is not None and part in extent.parts else list(extent.parts)
    unusable = sum(entry.count for entry in result.ledger if entry.kind == "unusable")
    gaps = f"; {counted(unusable, 'row')} could not be used" if unusable else ""
    pairs = [
        ("Source", listing(source.name for source in result.spec.inputs.sources)),
        ("Target", f"{target}, predicted by {counted(len(result.models), 'model')}"),
        ("Rows", scope(result, named=False) + gaps),
        ("Period", period(result)),
        ("Part", f"{listing(parts)}, by {dataset.roles.split}" if parts else ""),
        ("Baseline", result.spec.baseline.name if result.spec.baseline else ""),
        ("Filter", " and ".join(extent.conditions)),
    ]
    short = ShortNames(result)
    return Facts("What was scored", [(label, short(text)) for label, text in pairs if text])


def period(result: Result) -> str:
    """From the first to the last scored row: by their time or, failing that, by the file's only column of dates."""
    dataset, timeline = result.dataset, result.dataset.timeline
    if timeline is not None:
        column, clock, are_dates = dataset.roles.order, dataset.of_whole(timeline.clock), timeline.are_dates
    else:
        dated = [name for name, view in dataset.views.items() if view.field.cells.kind == "date"]
        if len(dated) != 1 or dataset.view(dated[0]).field.cells.doubt:
            return ""
        column, clock, are_dates = dated[0], dataset.view(dated[0]).clock(), True
    clock = result.cohort.of_scored(clock)
    if not len(clock := clock[np.isfinite(clock)]):
        return ""
    ends = np.array([clock.min(), clock.max()])
    if are_dates and ends[1] - ends[0] > 7 * DAY:
        ends -= ends % DAY
    labels = timeline.labels if timeline is not None and not are_dates else ()
    texts = [labels[int(end)] for end in ends] if len(labels) else spelled(ends, are_dates)
    return " to ".join(dict.fromkeys(texts)) + (f", by {column}" if column else "")


def finding_lines(result: Result) -> list[str]:
    """The heaviest first. Outliers are spoken of where there is room, even if there are none."""
    found = [finding.text for finding in merged_findings(result) if finding.severity != "note"]
    if len(found) < MOST_FINDINGS and "outliers" not in headline(result).topics and not result[DOMINANT]:
        found.append(outlier_finding(result, result.reviewed)[0])
    return found


def requirement_lines(result: Result) -> list[str]:
    lines = []
    models = reviewed_first(result)
    ticked = MOST_MODELS_TICKED + (len(models) == MOST_MODELS_TICKED + 1)  # a single other one may as well be named
    named, others = models[:ticked], models[ticked:]
    for wanted, judged in result[REQUIREMENTS].items():
        marks = []
        for name in named:
            mark = TICK if judged[name].passes else CROSS
            marks.append(f"{mark}\N{NO-BREAK SPACE}{name} ({judged_value(result, wanted, judged[name])})")
        if others:
            marks.append(f"met by {sum(judged[name].passes for name in others)} of the other {len(others)}")
        lines.append(f"{wanted.in_full(result.spec.parameters)}: {'; '.join(marks)}")
    return lines


def shows_parity(result: Result) -> bool:
    """Whether the first page's chart is that of actual against predicted."""
    return not has_time_chart(result) and result[CHANGES] is None and not _shows_gaps(result)


def _shows_gaps(result: Result) -> bool:
    """A single gap is no chart, and many do not fit."""
    compared = result[COMPARISON]
    return (
        compared is not None
        and not (compared.obstacle or result.spec.candidate)
        and 2 <= len(compared.gaps) < MOST_MODELS
    )


def _chart(result: Result) -> Plots:
    if shows_parity(result):
        return Plots(lambda: [main_figure(result, result.reviewed)], (520, 380))
    if (changes := result[CHANGES]) is not None:
        return Plots(lambda: [mover_figure(result, changes)], (900, 280))
    if has_time_chart(result):
        return Plots(lambda: [overall_figure(result)], (900, 300))
    return Plots(lambda: [summaries.gap_figure(result)], (900, 240))


def _leading(table: Grid, result: Result) -> Grid:
    table = replace(table, title=f"Metrics, best {result.metric.name} first" if result.models[1:] else table.title)
    if len(result.models) <= MOST_MODELS:
        return table
    cut = f"These are the {MOST_MODELS} leading models of {len(result.models)}; all follow."
    return replace(table, rows=table.rows[:MOST_MODELS], caption=f"{table.caption} {cut}")


def front_page(result: Result) -> Iterator[Block | None]:
    """What stands under the answer."""
    found = finding_lines(result)
    rest = f" (the first {MOST_FINDINGS} of {len(found)})" if found[MOST_FINDINGS:] else ""
    yield Bullets(f"Findings{rest}", found[:MOST_FINDINGS])
    yield Bullets("Requirements", requirement_lines(result))
    yield _leading(narrowed(metric_table(result), result, TO_CHOOSE_A_MODEL, least=5), result)
    yield _chart(result)
    yield decision(result)


def overflow(result: Result, in_full: bool) -> Iterator[Block]:
    """What the first page has no room for. No choice of chapters leaves it out."""
    yield Bullets("Further findings", finding_lines(result)[MOST_FINDINGS:])
    yield Bullets(
        "Notes on the data", [finding.text for finding in merged_findings(result) if finding.severity == "note"]
    )
    table = metric_table(result)
    narrow, is_long = narrowed(table, result, TO_CHOOSE_A_MODEL, least=5), len(result.models) > MOST_MODELS
    if in_full and (is_long or narrow.caption != table.caption):
        yield table
    elif is_long:
        yield narrow
