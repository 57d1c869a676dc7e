"""Which models meet the limits that the user has set."""

from dataclasses import asdict, replace

from regscope.analysis.changes.stages import CHANGES
from regscope.analysis.partial import PARTIAL
from regscope.analysis.requirements import REQUIREMENTS, Judgement, Requirement
from regscope.base.formatting import counted, listing
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.cells import (
    model_cell,
)
from regscope.chapters.chapter import Chapter, Json
from regscope.chapters.decision import candidate_is_worse
from regscope.study.result import Result


def passes_the_review(result: Result) -> bool:
    """Whether the reviewed model meets every requirement and, as a candidate, is not worse than the incumbent.

    Where now is compared with before, a good past does not make up for a requirement that it has come to fail.
    """
    flips = changes.flips if result.spec.requirements and (changes := result.get(CHANGES)) else ()
    if any(flip.model == result.reviewed and not flip.now.passes for flip in flips):
        return False
    meets_all = all(judged[result.reviewed].passes for judged in result[REQUIREMENTS].values())
    return meets_all and not candidate_is_worse(result)


def requirements_cell(result: Result, model: str) -> Cell:
    failed = [str(wanted) for wanted, judged in result[REQUIREMENTS].items() if not judged[model].passes]
    return replace(_verdict_cell(not failed), note=f"Fails {listing(failed)}" if failed else "")


def _verdict_cell(passes: bool) -> Cell:
    return Cell("✓ Passes" if passes else "✗ Fails", passes=passes)


def judged_models(result: Result) -> list[str]:
    return [*result.ranked, *result[PARTIAL]]


def judged_value(result: Result, wanted: Requirement, judgement: Judgement) -> str:
    """As in "8.1, within chance of the limit". It says so where the rows are not those of the other scores."""
    if judgement.value is None:
        return f"undefined in {judgement.segment}" if wanted.column else "undefined"
    if wanted.column:
        return f"{wanted.metric.show(judgement.value)} at worst, in {judgement.segment}"
    rows = "" if judgement.count == len(result.cohort.actuals) else f" on its {counted(judgement.count, 'row')}"
    return wanted.metric.show(judgement.value) + rows + (", within chance of the limit" if judgement.straddles else "")


def requirement_table(result: Result) -> Grid | None:
    requirements = result[REQUIREMENTS]
    rows = []
    for name in judged_models(result) if requirements else ():
        row, scores = [model_cell(name)], result.scores.get(name) or result[PARTIAL][name].rows.scores
        for wanted, judged in requirements.items():
            detail = judged_value(result, wanted, judged[name])
            row.append(
                replace(_verdict_cell(judged[name].passes), detail=detail, note=scores[wanted.metric.key].reason)
            )
        rows.append(row)
    return (
        Grid("Requirements", [Cell("Model"), *(Cell(r.in_full(result.spec.parameters)) for r in requirements)], rows)
        if requirements
        else None
    )


def _json(result: Result) -> Json:
    def judgements(name: str) -> list[Json]:
        return [{"requirement": str(wanted), **asdict(judged[name])} for wanted, judged in result[REQUIREMENTS].items()]

    return {"models": {name: {"requirements": judgements(name)} for name in judged_models(result) if judgements(name)}}


REQUIRED = Chapter("Summary", lambda result, _: [requirement_table(result)], _json, (REQUIREMENTS,))
