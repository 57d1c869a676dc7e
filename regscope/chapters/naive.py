"""How the models stand against the naive forecast."""

from regscope.analysis.benchmark import BENCHMARK, NAIVE_NAME
from regscope.analysis.forecasts.naive import NAIVE, AgainstNaive
from regscope.analysis.uncertainty.gaps import Gap
from regscope.base.formatting import counted
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.cells import header, model_cell, told_apart
from regscope.chapters.comparison import gap_cell, standing
from regscope.study.result import Result

CLEARLY_WORSE = "is clearly worse than"


def naive_name(result: Result) -> str:
    if result.spec.parameters.season > 1:
        return "the seasonal naive forecast"
    return "the same time on the day before" if _goes_by_days(result) else "the naive forecast"


def _goes_by_days(result: Result) -> bool:
    return (naive := result[NAIVE]) is not None and naive.season != result.spec.parameters.season


def benchmark_sentence(result: Result) -> str:
    """Empty where there is no benchmark, or where the verdict has said it."""
    if (benchmark := result[BENCHMARK]) is None:
        return ""
    model, gap, metric = benchmark.model, benchmark.gap, result.metric
    if not benchmark.is_a_model and benchmark.name == NAIVE_NAME:
        return naive_sentence(result, model)
    if benchmark.name in result.ranked[:2] and not result.spec.candidate:
        return f"No model beats the benchmark, {benchmark.name}." if benchmark.name == result.leader else ""
    name = f"the benchmark {benchmark.name}" if benchmark.is_a_model else "always predicting the mean"
    ours, theirs = told_apart(metric, result.scores[model][metric.key].value, benchmark.value)
    if result.cohort.models[model].in_sample:
        return f"Hold rows out to test {model} fairly against {name} ({metric.name} {theirs})."
    return f"{model} {verdict_on(gap)} {name} ({metric.name} {ours} against {theirs})."


def verdict_on(gap: Gap) -> str:
    if gap.is_lead or gap.is_deficit:
        return "clearly beats" if gap.is_lead else CLEARLY_WORSE
    if gap.interval is None and gap.value:
        return f"{'beats' if gap.value > 0 else 'trails'}, though no test is possible here,"
    return "trails, though not clearly," if gap.value < 0 else "does not clearly beat"


def naive_sentence(result: Result, model: str) -> str:
    found, timeline = result[NAIVE], result.dataset.timeline
    if found is None or timeline is None or model not in found.gaps:
        return ""
    if found.gaps[model].is_lead and (seasonal := found.seasonal) is not None and model in seasonal.gaps:
        name = f"the seasonal one from {counted(seasonal.season, timeline.steps.period)} before"
        joiner = "and" if seasonal.gaps[model].is_lead else "but"
        return f"{model} clearly beats the naive forecast, {joiner} {_verdict(result, seasonal, model, name)}."
    sentence = f"{model} {_verdict(result, found, model, naive_name(result))}"
    if timeline.ahead is None and not found.gaps[model].is_lead and not _goes_by_days(result):
        lag = counted(found.season, timeline.steps.period)
        return f"{sentence}, which is a hard test if it forecasts more than {lag} ahead."
    return f"{sentence}."


def _verdict(result: Result, found: AgainstNaive, model: str, name: str) -> str:
    gap, (ours, theirs) = found.gaps[model], told_apart(result.metric, found.values[model], found.value)
    rows = "" if found.rows == len(result.cohort.actuals) else f", on the {counted(found.rows, 'row')} that have one"
    return f"{verdict_on(gap)} {name} ({result.metric.name} {ours} against {theirs}{rows})"


def naive_meaning(result: Result) -> str:
    timeline, season = result.dataset.timeline, result.spec.parameters.season
    assert timeline is not None
    if _goes_by_days(result):
        return "With no origin known, the naive forecast is the actual at the same time on the day before."
    back = f"a multiple of {counted(season, timeline.steps.period)} before"
    if timeline.ahead is not None:
        return f"The naive forecast is the latest actual known at the origin{'' if season == 1 else f' from {back}'}."
    latest = "the previous actual" if season == 1 else f"the latest actual from {back}"
    return f"With no origin known, the naive forecast is {latest}: a hard test for a forecast made further ahead."


def naive_table(result: Result) -> Grid | None:
    found, metric = result[NAIVE], result.metric
    if found is None:
        return None

    def value(number: float) -> Cell:
        return Cell(metric.show(number), number, metric=metric)

    rows = [
        [model_cell(name), value(found.values[name]), gap_cell(metric, gap), Cell(standing(gap))]
        for name, gap in found.gaps.items()
    ]
    rows.append([Cell(naive_name(result).removeprefix("the ").capitalize()), value(found.value), Cell(""), Cell("")])
    caption = f"On the {counted(found.rows, 'row')} that have one. {naive_meaning(result)}"
    if found.seasonal is not None:
        caption += f" A season of {found.seasonal.season} makes it harder to beat."
    return Grid(
        f"Against {naive_name(result)}", header(["Model", metric.label, "Better by", "Standing"]), rows, caption
    )
