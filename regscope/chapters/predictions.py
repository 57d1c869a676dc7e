"""The leading model's predictions and errors, row by row."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from regscope.chapters.blocks import Audience, Plots
from regscope.chapters.chapter import Chapter
from regscope.chapters.front_page import shows_parity
from regscope.figures import scatters
from regscope.figures.figure import Figure
from regscope.study.result import Result


def _figures(result: Result, in_full: bool) -> Iterator[Figure]:
    if in_full or not shows_parity(result):
        yield scatters.actual_vs_predicted(result, result.reviewed)
    yield scatters.prediction_line(result, result.reviewed)
    yield scatters.residuals(result, result.reviewed)
    if in_full:
        yield replace(scatters.error_histogram(result, result.reviewed), title="Histogram of the errors")


def _blocks(result: Result, audience: Audience) -> Iterator[Plots]:
    if audience is Audience.BRIEF:
        yield Plots(partial(_figures, result, False), (450 if shows_parity(result) else 300, 280))
    else:
        yield Plots(partial(_figures, result, True))


PREDICTIONS = Chapter("Predictions and errors", _blocks)
