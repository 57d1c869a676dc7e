"""The product as one function: a Spec in, a Result out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from regscope.analysis.changes.sides import Earlier
from regscope.analysis.cohort import assemble, chosen_model, model_called
from regscope.analysis.requirements import parse_requirement
from regscope.analysis.stage import Scoring, Stage
from regscope.base.cache import Cache
from regscope.base.errors import InputError, UnusableBaseline
from regscope.base.options import changed
from regscope.base.progress import announce
from regscope.data.assemble import scoped_dataset, whole_dataset
from regscope.data.build.dataset import Dataset
from regscope.data.readers.files import read_files
from regscope.data.tables.table import Files
from regscope.metrics.families.losses import COST
from regscope.metrics.registry import FOR_FORECASTS, find_metric, shown_metrics
from regscope.study.baseline import check_unchanged, roles_to_try, with_earlier_files
from regscope.study.exclusions import place
from regscope.study.result import Result
from regscope.study.spec import Baseline, Spec

BASELINE = "baseline"


def run(
    spec: Spec,
    stages: Iterable[Stage[Any]],
    cache: Cache | None = None,
    report: Callable[[Result], None] | None = None,
    focus: str | None = None,
) -> Result:
    """Score the models, then run `stages` in that order. `report` sees the Result so far before each one.

    With a `focus`, the stages that read it cover that model alone, or the reviewed one if no model has that name.
    """
    cache = cache or Cache()
    result = _scored(spec, cache)
    if spec.baseline is None:
        cache.within(BASELINE).keep_only(lambda _: False)
    else:
        result = replace(result, earlier=_earlier(result, spec.baseline, cache.within(BASELINE)))
    if focus is not None:
        result = replace(result, focus=focus if focus in result.scores else result.reviewed)
    wanted = list(dict.fromkeys(_with_needs(stages)))
    # What is cached comes first, so that even the first report holds it.
    pending = [stage for stage in wanted if not cache.holds(stage, _key(stage, result))]
    for stage in (*(stage for stage in wanted if stage not in pending), *pending):
        if stage in pending:
            if report is not None:
                report(result)
            announce(stage.activity, pending.index(stage) / len(pending))
        value = cache.get(stage, _key(stage, result), partial(_compute, stage, result))
        result = replace(result, values={**result.values, stage: value})
    return result


def extended(result: Result, stages: Iterable[Stage[Any]]) -> Result:
    """With these stages too, on the rows that it has already. No file is read again."""
    for stage in _with_needs(stages):
        if not result.has(stage):
            result = replace(result, values={**result.values, stage: _compute(stage, result)})
    return result


def _with_needs(stages: Iterable[Stage[Any]]) -> Iterator[Stage[Any]]:
    for stage in stages:
        yield from _with_needs(stage.needs)
        yield stage


def _settings(stage: Stage[Any], result: Result) -> dict[str, Any]:
    return {
        name: getattr(result if name in ("metric", "focus", "earlier") else result.spec, name)
        for name in stage.settings
    }


def _key(stage: Stage[Any], result: Result) -> object:
    return result.scoring, [_settings(own, result) for own in _with_needs([stage])]


def _compute(stage: Stage[Any], result: Result) -> Any:
    return stage.compute(result.scoring, *(result[need] for need in stage.needs), **_settings(stage, result))


def _scored(spec: Spec, cache: Cache) -> Result:
    metric = find_metric(spec.metric)
    chosen = [spec.metric, *spec.also, *(parse_requirement(text).metric.key for text in spec.watched_requirements)]
    chosen += [COST.key] if spec.parameters.has_costs else []
    shown_metrics([*chosen, *spec.hidden_metrics])  # refuses an unknown one before any file is read
    whole = whole_of(spec, cache)
    dataset = cache.get("scope", (whole, spec.scope), lambda: scoped_dataset(whole, spec.scope))
    shown = shown_metrics([*chosen, *(FOR_FORECASTS if dataset.forecast else ())])
    placed = cache.get("placed", (whole, spec.exclusions), lambda: tuple(place(whole, one) for one in spec.exclusions))

    def scoring(name: str, exclusions: list[tuple[int, ...]]) -> Scoring:
        announce("Scoring")
        given = (dataset, spec.fitting, spec.predictors, spec.parameters, spec.corrections, exclusions)
        cohort = cache.get(f"{name} cohort", given, lambda: assemble(*given))
        scores = cache.get(f"{name} scores", (cohort, shown), lambda: Scoring.of(cohort, shown))
        candidate = chosen_model(cohort, spec.candidate, "to review as the candidate")
        return cache.get(f"{name} subject", (scores, candidate), lambda: replace(scores, candidate=candidate))

    full = scoring("full", [])
    # Without the reasons, so that what the exclusion dialog has computed still serves once one is typed.
    if any(excluded := [exclusion.present for exclusion in placed]):
        reduced = Result(spec, metric, scoring("reduced", excluded), full, placed)
        return reduced if reduced.excluded else replace(reduced, before=None)
    return Result(spec, metric, full, None, placed)


def _earlier(today: Result, baseline: Baseline, cache: Cache) -> Earlier:
    spec = with_earlier_files(today.spec, baseline, today.dataset)

    def scored() -> Earlier:
        check_unchanged(baseline, files := files_of(spec, cache))
        for roles in roles_to_try(today.dataset.whole.roles, baseline.spec.roles, files):
            try:
                known = [*whole_of(replace(spec, roles=roles), cache).models, *today.cohort.lines, ""]
            except InputError as error:
                refusal = error
                continue
            by_model = {
                name: tuple(p for p in getattr(spec, name) if model_called(p[0], known) is not None)
                for name in ("predictors", "corrections")
            }
            return Earlier(baseline.name, _scored(changed(spec, {"roles": roles, **by_model}), cache).scoring)
        raise refusal

    try:
        return cache.get("earlier", (baseline, today.scoring, today.spec.inputs), scored)
    except InputError as error:
        raise UnusableBaseline(f"The baseline {baseline.name} cannot be compared with. {error.message}") from None


def files_of(spec: Spec, cache: Cache) -> list[Files]:
    """What each of the sources holds. None is read twice, wherever it stands among them."""
    return [cache.get(("file", source), None, partial(read_files, source)) for source in spec.inputs.sources]


def whole_of(spec: Spec, cache: Cache) -> Dataset:
    """Every usable observation, before the scope is applied."""
    key = files_of(spec, cache), spec.choices
    if not cache.holds("dataset", key):
        # All else rests on the old dataset, and would keep it in memory.
        needed = {("file", source) for source in spec.inputs.sources}
        cache.keep_only(lambda name: name in needed or (isinstance(name, tuple) and name[0] == "table"))
    return cache.get("dataset", key, lambda: whole_dataset(*key, cache))
