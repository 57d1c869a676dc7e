"""Every model against the incumbent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from regscope.analysis.cohort import model_called
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT, contenders, counted_rows
from regscope.analysis.uncertainty.gaps import Gap, gaps_over
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.fits.settings import METHODS
from regscope.metrics.metric import Metric


@dataclass(frozen=True, eq=False)
class Versus:
    model: str  # the incumbent
    # Positive where the challenger is better, best first. With no interval where no verdict would be fair.
    gaps: Mapping[str, Gap]
    is_scored: bool = True


def against_incumbent(scoring: Scoring, estimates: Estimates, metric: Metric, versus: str) -> Versus | None:
    if not versus.strip():
        return None
    cohort = scoring.cohort
    if (incumbent := model_called(versus, scoring.scores)) is None:
        # A model that is merely unticked may come back, so it must not stop the review.
        if (unticked := model_called(versus, [*cohort.dataset.model_choices, *METHODS])) is not None:
            return Versus(unticked, {}, is_scored=False)
        models = listing(scoring.scores, 12)
        raise InputError(f"There is no model called {versus!r} to compare with. The models are {models}.")
    field = contenders(scoring, estimates, metric)
    if incumbent not in field:
        return Versus(incumbent, {})
    enough_rows = counted_rows(cohort.scored[incumbent]) >= FEWEST_ROWS_FOR_A_VERDICT
    gaps = {}
    for name, gap in gaps_over(field.pop(incumbent), field, metric).items():
        is_fair = enough_rows and not cohort.models[name if gap.value > 0 else incumbent].in_sample
        gaps[name] = gap if is_fair else Gap(gap.value, None)
    return Versus(incumbent, gaps)


def _findings(found: Versus | None) -> Iterator[Finding]:
    if found is not None and not found.is_scored:
        text = f"The incumbent {found.model} is not among the ranked models, so nothing is compared with it."
        yield Finding("incumbent_not_scored", text)


VERSUS = Stage("Comparing with the incumbent", against_incumbent, ("metric", "versus"), (ESTIMATES,), _findings)
