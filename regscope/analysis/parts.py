"""The scores on each part of a split, and the models that do far worse on rows that they have not seen."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.grouping import groupings
from regscope.analysis.uncertainty.intervals import estimate
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.data.plan import Use
from regscope.data.selection.scope import narrow
from regscope.data.source import ALL_PARTS
from regscope.metrics.families.sizes import MAE, RMSE
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import as_float, score

FAR_ABOVE = 1.5
MOST_PARTS_SCORED = 20
MOST_MODELS_NAMED = 3


def parts(scoring: Scoring) -> dict[str, Scoring] | None:
    """Each part as it would be scored if it were chosen, least held out first."""
    cohort, extent = scoring.cohort, scoring.cohort.dataset.extent
    if extent is None or not 1 < len(extent.parts) <= MOST_PARTS_SCORED:
        return None
    if cohort.lines and extent.scope.part == ALL_PARTS:
        return None  # the fit has held out rows of its own, from every part
    found = {}
    for part in extent.parts:
        with suppress(InputError):  # all its rows are excluded, or weigh nothing
            if part == extent.scope.part:
                found[part] = scoring
            else:
                rows = narrow(extent.whole, replace(extent.scope, part=part), bool(cohort.lines))
                found[part] = Scoring.of(cohort.again(rows), scoring.shown)
    return found


def overfit(scoring: Scoring, by_part: Mapping[str, Scoring] | None, independent: bool) -> list[Finding]:
    shuffled = unsorted_places(scoring.cohort, independent) is not None
    independent = independent or (shuffled and scoring.cohort.dataset.order is None)
    pairs = [
        (seen, unseen, where)
        for seen, unseen, where in _seen_and_unseen(scoring.cohort, by_part)
        if _is_far_worse(seen, unseen, independent)
    ]
    if not pairs:
        return []
    seen, unseen, where = max(pairs, key=lambda pair: _rmse(pair[1]) / max(_rmse(pair[0]), 1e-300))
    figures = f"{RMSE.show(_rmse(seen), 3)} in training, {RMSE.show(_rmse(unseen), 3)} in {where}"
    if len(pairs) == 1:
        text = f"{seen.name} is overfit: RMSE {figures}."
    else:
        names = listing((pair[0].name for pair in pairs), MOST_MODELS_NAMED)
        text = f"{names} are overfit, {seen.name} most: RMSE {figures}."
    if unseen.actuals.deviation > FAR_ABOVE * seen.actuals.deviation:
        text += " The actuals also vary more there, so those rows may simply be harder."
    page = "Compare" if by_part else ""
    return [Finding("overfit", text, seen.name, weight=80, severity="check", page=page, chapter="scores")]


def _seen_and_unseen(cohort: Cohort, by_part: Mapping[str, Scoring] | None) -> Iterator[tuple[Sample, Sample, str]]:
    """Each model on training rows and on held-out ones, with what the latter are called."""
    extent = cohort.dataset.extent
    if by_part and extent:
        training = [part for part in by_part if extent.parts[part] is Use.TRAINING]
        held_out = [part for part in by_part if extent.parts[part] not in (None, Use.TRAINING)]
        if training and held_out:
            part = extent.scope.part if extent.scope.part in held_out else held_out[-1]
            assert part is not None
            for name, unseen in by_part[part].cohort.scored.items():
                if (seen := by_part[training[0]].cohort.scored.get(name)) is not None and name in cohort.scored:
                    yield seen, unseen, part_name(extent.parts, part)
    elif cohort.held_out is not None:
        yield from ((cohort.training(name), cohort.scored[name], "the test rows") for name in cohort.lines)


def part_name(uses: Mapping[str, Use | None], part: str) -> str:
    """Its label or, where that is only 0 or True, its use."""
    use = uses.get(part)
    is_a_flag = part.isdecimal() or part.casefold() in ("true", "false", "t", "f", "yes", "no", "y", "n")
    return use.name.lower() if use is not None and is_a_flag else part


def _rmse(sample: Sample) -> float:
    return as_float(score(sample, [RMSE])[RMSE.key])


def _is_far_worse(seen: Sample, unseen: Sample, independent: bool) -> bool:
    """On MAE as well as RMSE, so that a few wild rows do not decide, and with intervals that do not meet."""
    scores = [score(sample, [MAE]) for sample in (seen, unseen)]
    small, large = (as_float(found[MAE.key]) for found in scores)
    if not (
        large > max(FAR_ABOVE * small, 1e-9 * unseen.actuals.deviation) and _rmse(unseen) > FAR_ABOVE * _rmse(seen)
    ):
        return False
    lower, upper = (
        estimate(sample, found, [MAE], groupings(sample.actuals, independent))[MAE.key].interval
        for sample, found in zip((seen, unseen), scores, strict=True)
    )
    return lower is not None and upper is not None and lower[1] < upper[0]


PARTS = Stage("Scoring the other parts", parts)
OVERFIT: Stage[list[Finding]] = Stage(
    "Looking for overfitting", overfit, ("independent",), (PARTS,), lambda found: found
)
