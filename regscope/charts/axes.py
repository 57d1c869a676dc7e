"""An axis with readable ticks for numbers, percentages, dates, logarithms and categories."""

import math
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache, partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics

from regscope.base.formatting import MINUS, brief, shortened
from regscope.charts.date_ticks import EPOCH, FIRST_SECOND, LAST_SECOND, date_ticks
from regscope.figures.figure import Axis, Span
from regscope.figures.theme import Theme
from regscope.qt.literal import rich

TICK_PIXELS = {"bottom": 62, "left": 36}


def ticks_of(axis: Axis, low: float, high: float, most: int) -> list[tuple[float, str]]:
    """At most about `most` ticks between `low` and `high`, with their texts. Dates have `date_ticks`."""
    if not 0 < high - low < math.inf:
        return []
    if axis.names:
        return [(float(at), name) for at, name in enumerate(axis.names) if low <= at <= high]
    if axis.kind == "log":
        return _enough(partial(_log_ticks, max(low, -300), min(high, 300)), most)
    scale, unit = (100, "%") if axis.kind == "percent" else (1, "")
    values, step = _round_values(low * scale, high * scale, most, 1 if axis.kind == "count" else 0)
    return [
        (value / scale, (_number(value, step) if not unit or step < 1e4 else brief(value, 12)) + unit)
        for value in values
    ]


def describe(axis: Axis, value: float) -> str:
    """One value, as a tooltip gives it."""
    if axis.names:
        return axis.names[min(max(round(value), 0), len(axis.names) - 1)]
    if axis.kind == "date" and FIRST_SECOND < value < LAST_SECOND:
        return (EPOCH + timedelta(seconds=value)).strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")
    return brief(10**value if axis.kind == "log" else value, 6)


class ReadableAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, orientation: str) -> None:
        self._axis = Axis("", (0, 1))
        self._texts: dict[float, str] = {}
        self._font = QFont()
        self._length = 300
        self._name_letters = 6
        self._look: object = None
        self._dressed: object = None
        self._fitted: Span | None = None
        super().__init__(orientation, maxTickLength=0)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickTextOffset=4, tickAlpha=255, hideOverlappingLabels=False)
        self.setGrid(255)

    def show_axis(self, axis: Axis, theme: Theme, font: QFont, length: int, depth: int) -> None:
        """`length` and `depth` are the plot's pixels along this axis and across it."""
        look = (axis.label, theme, font, length, depth)
        if look == self._look and axis == self._axis and axis.span == self._fitted:
            return
        self._axis, self._font, self._length = axis, font, length
        if look != self._look:
            self._look = look
            self._dress(theme, length, depth)
        self.picture = None  # so that the ticks are drawn anew
        self.update()
        self.fit_width(*axis.span)
        self.resizeEvent()  # centres the label

    def _dress(self, theme: Theme, length: int, depth: int) -> None:
        axis, font = self._axis, self._font
        metrics = QFontMetrics(font)
        self._name_letters = name_letters(metrics, depth)
        label = shortened(axis.label, 200)
        label = label if metrics.horizontalAdvance(label) < length else label.partition(" (")[0]
        label = metrics.elidedText(label, Qt.TextElideMode.ElideMiddle, max(length, 60))
        if (label, theme, font) == self._dressed:  # as after most changes of size
            return
        self._dressed = label, theme, font
        self.setStyle(tickFont=font)
        self.setPen(theme.border)
        self.setTickPen(theme.grid)
        self.setTextPen(theme.muted)
        self.label.setFont(font)
        self.setLabel(rich(label), color=theme.muted)

    def fit_width(self, low: float, high: float) -> None:
        self._fitted, metrics = (low, high), QFontMetrics(self._font)
        caption = metrics.height() + 4 if self._axis.label else 0
        if self.orientation == "left":
            # A taller axis has finer ticks with more digits, which would run under the title.
            texts = [text for size in (self._length, self.height()) for _, text in self._ticks(low, high, size)]
            self.setWidth(max(map(metrics.horizontalAdvance, texts), default=0) + caption + 12)
        else:
            self.setHeight(metrics.height() + caption + 4)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        ticks = self._ticks(self._axis.from_unit(low), self._axis.from_unit(high), size)
        self._texts = {float(self._axis.to_unit(value)): text for value, text in ticks}
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: Sequence[float], scale: Any, spacing: Any) -> list[str]:
        return [self._texts.get(value, "") for value in values]

    def _ticks(self, low: float, high: float, size: float) -> list[tuple[float, str]]:
        upright = self.orientation == "left"
        return fitted_ticks(self._axis, low, high, size, QFontMetrics(self._font), upright, self._name_letters)


def name_letters(metrics: QFontMetrics, width: int) -> int:
    """How long a name on the upright axis of a plot of that width may be."""
    return max(6, int(width * 0.42) // metrics.averageCharWidth())


def fitted_ticks(
    axis: Axis, low: float, high: float, size: float, metrics: QFontMetrics, upright: bool, most_letters: int
) -> list[tuple[float, str]]:
    """Ticks whose texts stand clear of each other along `size` pixels."""
    if axis.kind == "date" and FIRST_SECOND < low < high < LAST_SECOND and size > 0:
        return date_ticks(
            low, high, size, cache(lambda text: metrics.height() if upright else metrics.horizontalAdvance(text))
        )
    ticks = ticks_of(axis, low, high, max(3, int(size) // TICK_PIXELS["left" if upright else "bottom"]))
    if axis.names and ticks:
        letters = most_letters if upright else max(7, int(size / len(ticks)) // metrics.averageCharWidth() - 1)
        ticks = [(at, shortened(text, letters)) for at, text in ticks]
    widest = metrics.height() - 3 if upright else max((metrics.horizontalAdvance(t) for _, t in ticks), default=0) + 6
    if axis.names or len(ticks) < 2:
        return ticks[:: max(1, math.ceil(widest * len(ticks) / max(size + widest / 2, 1)))]
    apart = (ticks[-1][0] - ticks[0][0]) / (high - low) * size / (len(ticks) - 1)
    return ticks[:: min(max(1, math.ceil(widest / max(apart, 1))), len(ticks) - 1)]


def _enough(ticks_for: Callable[[int], list[tuple[float, str]]], most: int) -> list[tuple[float, str]]:
    """One tick alone gives no scale."""
    ticks = ticks_for(most)
    return ticks if len(ticks) > 1 else ticks_for(2 * most)


def _round_values(low: float, high: float, most: int, least_step: float = 0) -> tuple[list[float], float]:
    rough = max((high - low) / most, least_step, 1e-15 * max(abs(low), abs(high)), 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    steps = [power * multiple for multiple in (10, 5, 2, 1) if power * multiple >= least_step]
    # The step nearest to the rough one, but never so coarse that a reader has too few ticks to find the scale.
    enough = [step for step in steps if math.floor(high / step) - math.ceil(low / step) >= 2] or steps[-1:]
    step = min(enough, key=lambda step: abs(math.log(step / rough / 1.15)))
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)], step


def _number(value: float, step: float) -> str:
    if value == 0:
        return "0"
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size / 10 <= step < size * 1000 and step >= 10_000:
            return brief(value / size, 12) + suffix
    if not 1e-5 <= step < 1e12:
        return f"{value:.{max(1, round(math.log10(abs(value) / step)) + 2)}g}".replace("-", MINUS)
    text = f"{value:{',' if abs(value) >= 10_000 else ''}.{max(0, -math.floor(math.log10(step) + 1e-9))}f}"
    return text.replace("-", MINUS)


def _log_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    if high - low < 0.8:
        values, step = _round_values(10**low, 10**high, most)
        return [(math.log10(value), _number(value, step)) for value in values if value > 0]
    multiples = (1, 2, 5) if (high - low) * 3 <= most + 1 else (1, 3) if (high - low) * 2 <= most + 1 else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1, max(1, math.ceil((high - low) / most)))
    ticks = [(power + math.log10(m), _number(m * 10.0**power, 10.0**power)) for power in powers for m in multiples]
    return [tick for tick in ticks if low <= tick[0] <= high]
