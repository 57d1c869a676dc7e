"""The figures that can be asked for by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from regscope.analysis.breakdown.stages import SEGMENTS
from regscope.analysis.calibration import CALIBRATION, CALIBRATION_BINS
from regscope.analysis.changes.stages import CHANGES
from regscope.analysis.coverage import COVERAGES
from regscope.analysis.outliers.curves import CURVES
from regscope.analysis.outliers.leverage import LEVERAGE
from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.analysis.outliers.sweeps import SWEEPS
from regscope.analysis.stage import Stage
from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.chapters.contents import ANSWER_STAGES
from regscope.chapters.decision import pair_of
from regscope.chapters.forecasts import overall_figure
from regscope.figures import calibration, ranges, scatters, summaries, time
from regscope.figures.changes import mover_figure
from regscope.figures.density import with_bins
from regscope.figures.figure import Figure
from regscope.figures.placement import PREDICTED
from regscope.figures.segments import profile_figure, segment_figure
from regscope.figures.weak_spots import heat_map
from regscope.study.result import Result
from regscope.study.run import extended

Build = Callable[[Result, str], Figure | None]


@dataclass(frozen=True)
class NamedFigure:
    build: Build  # for a model; None or a blank figure where it does not apply
    stages: tuple[Stage[Any], ...] = ()  # beyond those of the answer


def _scenario(place: int) -> NamedFigure:
    return NamedFigure(lambda result, model: scatters.scenario_figures(result, model)[place], (SCENARIOS,))


def _row_by_row(result: Result, model: str) -> Figure | None:
    return scatters.error_against_error(result, *pair_of(result, model)) if result.models[1:] else None


def _weak_spot(result: Result, model: str) -> Figure | None:
    found = result[WEAK_SPOTS]
    spots = [spot for spot in found.spots if spot.model == model] if found else []
    return heat_map(result, found, spots[0]) if found and spots else None


def _range_part(place: int) -> NamedFigure:
    def build(result: Result, model: str) -> Figure | None:
        found = result[COVERAGES].get(model)
        shown = (found.at_fault or found.main) if found else None
        return ranges.part_figures(result, model, shown.level, PREDICTED)[place] if shown else None

    return NamedFigure(build, (COVERAGES,))


FIGURES = {
    "parity": NamedFigure(scatters.actual_vs_predicted),
    "prediction-line": NamedFigure(scatters.prediction_line),
    "residuals": NamedFigure(scatters.residuals),
    "histogram": NamedFigure(lambda r, m: replace(scatters.error_histogram(r, m), title="Histogram of the errors")),
    "qq": NamedFigure(lambda r, m: replace(scatters.normal_quantiles(r, m), title="Q-Q plot of the errors")),
    "baseline": _scenario(0),
    "positive-outliers": _scenario(1),
    "negative-outliers": _scenario(2),
    "size-sweep": NamedFigure(lambda r, m: summaries.sweep_figure(r, m, "size"), (SWEEPS,)),
    "share-sweep": NamedFigure(lambda r, m: summaries.sweep_figure(r, m, "share"), (SWEEPS,)),
    "removal": NamedFigure(summaries.removal_figure, (CURVES,)),
    "leverage": NamedFigure(lambda r, _: scatters.leverage_figure(r) if r[LEVERAGE] else None, (LEVERAGE,)),
    "intervals": NamedFigure(summaries.interval_figure),
    "gaps": NamedFigure(summaries.gap_figure),
    "row-by-row": NamedFigure(_row_by_row),
    "tolerance": NamedFigure(summaries.rec_figure, (CURVES,)),
    "calibration": NamedFigure(calibration.calibration_figure, (CALIBRATION, CALIBRATION_BINS)),
    "spread": NamedFigure(calibration.spread_figure, (CALIBRATION_BINS,)),
    "segments": NamedFigure(lambda r, m: segment_figure(r, r[SEGMENTS], m), (SEGMENTS,)),
    "profile": NamedFigure(
        lambda r, m: profile_figure(r, by.segments, m) if (by := r[SEGMENTS]) else None, (SEGMENTS,)
    ),
    "movers": NamedFigure(lambda r, _: mover_figure(r, changes) if (changes := r[CHANGES]) else None),
    "weak-spot": NamedFigure(_weak_spot, (WEAK_SPOTS,)),
    "over-time": NamedFigure(lambda r, m: overall_figure(r, m) if r.dataset.forecast else None),
    "by-period": NamedFigure(time.period_figure),
    "by-horizon": NamedFigure(time.horizon_figure),
    "coverage": NamedFigure(lambda r, m: ranges.promise_figure(r, m) if m in r[COVERAGES] else None, (COVERAGES,)),
    "coverage-by-prediction": _range_part(0),
    "width": _range_part(1),
}


def named_figure(result: Result, name: str, model: str | None = None) -> Figure:
    """Ready to be drawn, for the leader unless `model` names another. It computes what the result lacks."""
    model = result.reviewed if model is None else model
    if model not in result.models:
        raise InputError(f"There is no model named {model!r}. The models are {listing(result.models, 30)}.")
    key, reason = name.strip().lower().replace("_", "-"), f"There is no figure named {name!r}."
    if key in FIGURES:
        figure = FIGURES[key].build(extended(result, (*ANSWER_STAGES, *FIGURES[key].stages)), model)
        if figure is not None and not figure.message:
            return with_bins([figure])[0]
        reason = f"The figure {key} does not apply to {model} in this review. {figure.message if figure else ''}"
    result = extended(result, [*ANSWER_STAGES, *(stage for named in FIGURES.values() for stage in named.stages)])
    usable = [own for own, named in FIGURES.items() if (built := named.build(result, model)) and not built.message]
    raise InputError(f"{reason.strip()} These apply: {', '.join(usable)}.")
