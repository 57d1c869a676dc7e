"""The charts that lead a review: over time for forecasts, and in bins for counts, whose single rows show nothing."""

from dataclasses import replace

from regscope.analysis.binning import division_by
from regscope.analysis.breakdown.segments import Segments
from regscope.analysis.calibration import CALIBRATION, CALIBRATION_BINS
from regscope.analysis.sparse import is_sparse
from regscope.chapters.forecasts import overall_figure
from regscope.figures import scatters
from regscope.figures.calibration import binned_errors, calibration_figure
from regscope.figures.figure import Figure
from regscope.figures.segments import profile_figure
from regscope.study.result import Result
from regscope.study.run import extended

BINNED, BANDS = "\0bins", 10


def has_time_chart(result: Result) -> bool:
    timeline = result.dataset.forecast
    return timeline is not None and len(timeline.points().keys) > timeline.count


def main_figure(result: Result, model: str) -> Figure:
    if has_time_chart(result):
        return overall_figure(result, model)
    if is_sparse(result.cohort.actuals):
        binned = calibration_figure(extended(result, [CALIBRATION, CALIBRATION_BINS]), model)
        if not binned.message:
            return replace(binned, title="Actual against predicted, in bins")
    return scatters.actual_vs_predicted(result, model)


def rows_or_bins(result: Result, model: str, place: str, of_errors: bool) -> Figure:
    """The residuals or the prediction line along that place, which may be BINNED."""
    if place != BINNED:
        return (scatters.residuals if of_errors else scatters.prediction_line)(result, model, place)
    if of_errors:
        return binned_errors(extended(result, [CALIBRATION_BINS]), model)
    bands = Segments.of(result.cohort, division_by(result.cohort, model, BANDS), [model], [])
    figure = profile_figure(result, bands, model)
    return replace(figure, title="Prediction line", x=replace(figure.x, label="Bands of the prediction"))
