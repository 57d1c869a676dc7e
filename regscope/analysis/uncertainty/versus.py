"""Every model against the incumbent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from regscope.analysis.cohort import chosen_model, model_called
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import contenders, if_fair
from regscope.analysis.uncertainty.gaps import Gap, gap_between, gaps_over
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
    candidate: str = ""

    @property
    def challenger(self) -> str:
        """The one to speak of: the candidate, or else the best that is clearly better, or else the best."""
        better = [name for name, gap in self.gaps.items() if gap.is_lead]
        return self.candidate if self.candidate in self.gaps else [*better, *self.gaps][0]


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
    to_beat = field.pop(incumbent)
    gaps = gaps_over(to_beat, field, metric)
    if scoring.candidate in field:  # it was named beforehand, so the other challengers cost it no power
        gaps[scoring.candidate] = gap_between(field[scoring.candidate], to_beat, metric)
    for name, gap in gaps.items():
        gaps[name] = if_fair(gap, to_beat.sample, cohort.models[name if gap.value > 0 else incumbent])
    return Versus(incumbent, gaps, candidate=scoring.candidate)


def _versus(scoring: Scoring, estimates: Estimates, metric: Metric, versus: str) -> Versus | None:
    # With a candidate, this is a gate, and an incumbent that is not ranked must not let it through.
    if scoring.candidate and chosen_model(scoring.cohort, versus, "to compare with") == scoring.candidate:
        raise InputError(f"{scoring.candidate} cannot be both the candidate and the current model.")
    return against_incumbent(scoring, estimates, metric, versus)


def _findings(found: Versus | None) -> Iterator[Finding]:
    if found is not None and not found.is_scored:
        text = f"The current model {found.model} is not among the ranked models, so nothing is compared with it."
        yield Finding("incumbent_not_scored", text)


VERSUS = Stage("Comparing with the current model", _versus, ("metric", "versus"), (ESTIMATES,), _findings)
