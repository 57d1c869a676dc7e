"""What has changed since the earlier periods, or since a baseline."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from regscope.analysis.breakdown.segments import Breakdown
from regscope.analysis.changes.stages import CHANGES, COSTLIEST, Changes, cause_sentence, flip_sentence
from regscope.base.formatting import listing, percent
from regscope.chapters.blocks import Audience, Block, Bullets, Cell, Grid, LazyColumn, Prose
from regscope.chapters.breakdown import breakdown_finding, fitted
from regscope.chapters.breakdown_table import breakdown_table, further_metrics
from regscope.chapters.cells import count_cell, header, model_cell, score_cell, show_gap, show_interval, told_apart
from regscope.chapters.chapter import Chapter, Json
from regscope.chapters.narrowing import TO_CHOOSE_A_MODEL, narrowed
from regscope.study.result import Result
from regscope.study.run import extended

VERDICTS = {"worse": "Clearly worse", "better": "Clearly better", "unclear": "No clear change"}


def change_sentence(changes: Changes) -> str:
    model, metric, sides = changes.model, changes.metric, changes.sides
    change = changes.models[model]
    if change.now is None or change.before is None:
        return (
            f"The {metric.name} of {model} is undefined {sides.now_name if change.now is None else sides.before_name}."
        )
    now, before = told_apart(metric, change.now, change.before)
    if change.now == change.before:
        return f"The {metric.name} of {model} is {now} {sides.now_name}, just as {sides.before_name}."
    amount = metric.show_change(change.before, change.now) if metric.unit != "share" else ""
    values = f"{metric.name} {now} against {before}" + (f" ({amount})" if amount else "")
    if change.interval is None:
        both = f"{now} {sides.now_name} and {before} {sides.before_name}"
        return f"The {metric.name} of {model} is {both}. No test is possible here."
    way = "better" if metric.badness(change.now) < metric.badness(change.before) else "worse"
    if change.verdict == "unclear":
        return f"{model} is {way} {sides.now_name} than {sides.before_name}, but that may be chance: {values}."
    return f"{model} is clearly {way} {sides.now_name} than {sides.before_name}: {values}."


def change_remarks(changes: Changes) -> list[str]:
    """What is compared, and what is left out."""
    lacking = f"The baseline has no {listing(changes.lacking, 4, 'or')}, so nothing is compared by that."
    return [*changes.sides.remarks, *[lacking] * (bool(changes.lacking) and not changes.may_lack_the_cause)]


def turns_of(changes: Changes) -> list[str]:
    """Another model's decline, the requirements that have flipped, and the weak spots that are new or gone."""
    flips = sorted(changes.flips, key=lambda flip: flip.model != changes.model)[:8]
    return [
        *([change_sentence(replace(changes, model=changes.subject))] * (changes.subject != changes.model)),
        *(flip_sentence(flip, changes.sides) for flip in flips),
        *(f"A new weak spot: {spot.sentence}" for spot in changes.new_spots),
        *(f"The weak spot where {spot.where} is gone." for spot in changes.gone_spots),
    ]


def verdict_table(changes: Changes) -> Grid:
    metric, rows = changes.metric, []
    for name in filter(changes.models.__contains__, changes.sides.now.ranked(metric)):
        change = changes.models[name]
        values = [Cell(metric.show(value), value, metric=metric) for value in (change.before, change.now)]
        moved = Cell("")
        if change.now is not None and change.before is not None:
            amount, interval = change.now - change.before, change.interval
            moved = Cell(
                "+" * (amount > 0) + show_gap(metric, amount),
                amount,
                show_interval(metric, interval, gap=True),
                interval=interval,
            )
        passes = {"better": True, "worse": False}.get(change.verdict)
        rows.append(
            [
                model_cell(name),
                *values,
                moved,
                Cell(VERDICTS[change.verdict] if change.interval else "Cannot be judged", passes=passes),
            ]
        )
    titles = header(["Model", "Before", "Now", "Change", "Verdict"])
    return Grid(f"{metric.label} before and now", titles, rows, "Beside each change stands its 95% interval.")


def period_table(result: Result, changes: Changes) -> Grid:
    model, periods = changes.model, changes.sides.periods
    metrics = [m for m in result.shown if any(part.scores[model][m.key].value is not None for part in periods.values())]
    metrics.sort(key=lambda metric: (metric is not result.metric, metric.tier == "default"))
    rows = [
        [Cell(label), count_cell(len(part.cohort.actuals)), *(score_cell(m, part.scores[model]) for m in metrics)]
        for label, part in periods.items()
    ]
    return Grid(f"{model}, then and now", header(["When", "Rows"], metrics), rows)


def mover_table(changes: Changes) -> Grid | None:
    if (movers := changes.movers) is None:
        return None
    measure, division, order = movers.measure, movers.division, movers.order

    def amount(value: float) -> str:
        return (
            "+" * (value > 0) + show_gap(measure, float(f"{value:.2g}"))
            if abs(value) > 1e-4 * abs(movers.change)
            else "0"
        )

    columns = [
        LazyColumn.of_texts(division.column, list(map(division.label, range(len(division.labels))))),
        LazyColumn.of_numbers("Share before", movers.shares[1], percent),
        LazyColumn.of_numbers("Share now", movers.shares[0], percent),
        LazyColumn.of_numbers(f"{measure.label} before", movers.values[1], measure.show),
        LazyColumn.of_numbers(f"{measure.label} now", movers.values[0], measure.show),
        LazyColumn.of_numbers("From its errors", movers.from_error, amount),
        LazyColumn.of_numbers("From the mix", movers.from_mix, amount),
    ]
    caption = f"The last two columns add up to the change in {measure.name}. The mix is the effect of a changed share."
    return Grid.of_columns(f"Movers by {division.column}", columns, order, caption)


def costliest_table(result: Result, changes: Changes, breakdown: Breakdown, is_narrow: bool = False) -> Grid:
    """The exception list of the rows that are now, with each series' score before."""
    model, metric, before = changes.model, breakdown.metric, None
    if breakdown.earlier is not None:
        before = LazyColumn.of_numbers(f"{metric.label} before", breakdown.earlier, metric.show, f"That of {model}")
    grid = breakdown_table(breakdown, model, further_metrics(result), before, is_narrow)
    return replace(grid, title=f"{grid.title} {changes.sides.now_name}")


def _blocks(result: Result, audience: Audience) -> Iterator[Block | None]:
    if (changes := result[CHANGES]) is None:
        if "changes" in result.spec.sections:
            yield Prose("Nothing is compared. Choose the latest periods (--latest) or an earlier review (--baseline).")
        return
    periods, is_whole = period_table(result, changes), audience is Audience.WORKBOOK
    yield Prose(
        " ".join([change_sentence(changes), cause_sentence(changes), *change_remarks(changes)]).replace("  ", " ")
    )
    yield Bullets("Requirements and weak spots", turns_of(changes))
    yield verdict_table(changes)
    yield periods if is_whole else narrowed(periods, result, TO_CHOOSE_A_MODEL, least=4)
    short = Audience.BRIEF if audience is Audience.TERMINAL else audience
    if (movers := mover_table(changes)) is not None:
        yield from fitted(movers, result, short)
    if (costliest := extended(result, [COSTLIEST])[COSTLIEST]) is not None:
        yield Prose(breakdown_finding(costliest, changes.model)[0])
        yield from fitted(costliest_table(result, changes, costliest, not is_whole), result, short)


def _movers_json(changes: Changes) -> list[Json]:
    if (movers := changes.movers) is None:
        return []
    return [
        {
            "column": movers.division.column,
            "segment": movers.division.label(code),
            "metric": movers.measure.key,
            "is_a_cause": code in movers.causes,
            "from_error": movers.from_error[code],
            "from_mix": movers.from_mix[code],
            **{
                side: {
                    "count": int(movers.counts[at][code]),
                    "share": movers.shares[at][code],
                    "value": movers.values[at][code],
                }
                for at, side in enumerate(("now", "before"))
            },
        }
        for code in movers.order[:20].tolist()
    ]


def _json(result: Result) -> Json:
    if (changes := result[CHANGES]) is None:
        return {}
    sides = changes.sides
    flips = [
        {"requirement": str(flip.requirement), "model": flip.model, "passes": flip.now.passes} for flip in changes.flips
    ]
    spots = {"new": changes.new_spots, "gone": changes.gone_spots}
    return {
        "changes": {
            "kind": sides.kind,
            "metric": changes.metric.key,
            "now": {"count": len(sides.now.cohort.actuals)},
            "before": {"count": len(sides.before.cohort.actuals)},
            "models": {name: asdict(change) for name, change in changes.models.items()},
            "movers": _movers_json(changes),
            "flipped": flips,
            "weak_spots": {
                key: [[each.text for each in spot.conditions] for spot in some] for key, some in spots.items()
            },
            "remarks": change_remarks(changes),
        }
    }


WHAT_CHANGED = Chapter("What changed", _blocks, _json, (CHANGES,))
