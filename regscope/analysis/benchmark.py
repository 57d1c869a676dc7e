"""What the best model has to beat: the file's own benchmark, or else the better of the naive forecast and the mean."""

from dataclasses import dataclass

from regscope.analysis.cohort import model_called
from regscope.analysis.forecasts.naive import NAIVE, AgainstNaive
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import BASELINE, Baseline
from regscope.analysis.uncertainty.gaps import Gap
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates
from regscope.analysis.uncertainty.versus import against_incumbent
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.metrics.metric import Metric

NAIVE_NAME, MEAN_NAME = "naive", "mean"
BUILT_IN = (NAIVE_NAME, MEAN_NAME, "none")


@dataclass(frozen=True)
class Benchmark:
    name: str
    is_a_model: bool
    value: float  # its main metric
    model: str  # the candidate, or else the best of the others
    gap: Gap  # positive where that is better


def _benchmark(
    scoring: Scoring,
    estimates: Estimates,
    naive: AgainstNaive | None,
    mean: Baseline | None,
    metric: Metric,
    benchmark: str,
) -> Benchmark | None:
    model = scoring.reviewed(metric)
    ranked, wanted = scoring.ranked(metric), benchmark.strip().casefold()
    if column := _column(scoring, ranked, benchmark):
        versus, value = against_incumbent(scoring, estimates, metric, column), scoring.scores[column][metric.key].value
        best = (versus.challenger, versus.gaps[versus.challenger]) if versus and versus.gaps else None
        return Benchmark(column, True, value, *best) if best and value is not None else None
    choices = []
    if naive is not None and model in naive.gaps and wanted in ("", NAIVE_NAME):
        hardest = min((each.value for each in (naive, naive.seasonal) if each), key=metric.badness)
        choices.append((hardest, Benchmark(NAIVE_NAME, False, naive.value, model, naive.gaps[model])))
    if mean is not None and wanted in ("", MEAN_NAME):
        choices.append((mean.value, Benchmark(MEAN_NAME, False, mean.value, model, mean.gap)))
    if wanted == NAIVE_NAME and scoring.cohort.dataset.forecast is None:
        raise InputError("The rows are no series over time, so there is no naive forecast to serve as the benchmark.")
    return min(choices, key=lambda choice: metric.badness(choice[0]))[1] if choices else None


def _column(scoring: Scoring, ranked: list[str], given: str) -> str | None:
    """The model that is the benchmark. Of several so named, the best."""
    if not given.strip():
        named = list(filter(vocabulary.names_a_benchmark, ranked))
        return named[0] if 0 < len(named) < len(ranked) else None
    is_known = given.strip().casefold() in BUILT_IN or model_called(given, scoring.cohort.dataset.model_choices)
    if (name := model_called(given, ranked)) is None and not is_known:
        choices = listing([*ranked[:12], *BUILT_IN], 15, "or")
        raise InputError(f"There is no model called {given!r} to serve as the benchmark. Choose {choices}.")
    return name


BENCHMARK = Stage("Comparing with the benchmark", _benchmark, ("metric", "benchmark"), (ESTIMATES, NAIVE, BASELINE))
