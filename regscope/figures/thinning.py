"""Long curves and ribbons, cut down to what the pixels of one view can show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints, union
from regscope.figures.figure import Cloud, Curve, Figure, Layer, Ribbon, Span, span_of

MOST_POINTS = 2_500
# A very long layer has an outline of this many columns, which stands for it in any view that spans enough of them.
OUTLINE_COLUMNS, FEWEST_COLUMNS_IN_VIEW = 65_536, 2_048


def is_long(layer: Layer) -> TypeGuard[Curve | Ribbon]:
    """Whether it needs thinning and allows it, which takes an x that never falls."""
    if not isinstance(layer, Curve | Ribbon) or (isinstance(layer, Curve) and layer.marked):
        return False
    return len(layer.x) > MOST_POINTS and bool((layer.x[1:] >= layer.x[:-1]).all())


def outlines_of(figure: Figure) -> dict[Curve | Ribbon, Curve | Ribbon]:
    """One for each long layer. With them, no view takes a pass over more than a small share of its points."""
    return {
        layer: thinned(layer, figure.x.span, OUTLINE_COLUMNS) if len(layer.x) > 4 * OUTLINE_COLUMNS else layer
        for layer in figure.layers
        if is_long(layer)
    }


def long_layers(figure: Figure, span: Span) -> list[Curve | Ribbon]:
    """What this stretch of x shows of each long layer, or of its outline."""
    is_wide = (span[1] - span[0]) * OUTLINE_COLUMNS >= (figure.x.span[1] - figure.x.span[0]) * FEWEST_COLUMNS_IN_VIEW
    layers = figure.outlines.values() if is_wide else figure.outlines
    return [_within(layer, span) for layer in layers]


def _within(layer: Curve | Ribbon, span: Span) -> Curve | Ribbon:
    """With the points that the line runs to beyond the edges."""
    first, last = int(layer.x.searchsorted(span[0])), int(layer.x.searchsorted(span[1], "right"))
    shown = slice(max(first - 1, 0), last + 1)
    if isinstance(layer, Ribbon):
        return replace(layer, x=layer.x[shown], low=layer.low[shown], high=layer.high[shown])
    return replace(layer, x=layer.x[shown], y=layer.y[shown])


def thinned(layer: Curve | Ribbon, span: Span, pixels: int) -> Curve | Ribbon:
    """Each column of pixels keeps its ends, its lowest and highest value, and a gap if it has one."""
    layer = _within(layer, span)
    x = layer.x
    starts = union([np.zeros(1, np.intp), x.searchsorted(np.linspace(*span, pixels + 1))])
    starts = starts[starts < len(x)]
    ends = np.append(starts[1:], len(x)) - 1
    if isinstance(layer, Ribbon):
        known = np.isfinite(layer.low + layer.high)

        def outline(values: Floats, extreme: np.ufunc) -> Floats:
            values = np.where(known, values, np.nan)
            reach = extreme.reduceat(values, starts)
            return np.column_stack([values[starts], reach, reach, values[ends]]).ravel()

        corners = x[np.column_stack([starts, starts, ends, ends]).ravel()]
        return replace(layer, x=corners, low=outline(layer.low, np.fmin), high=outline(layer.high, np.fmax))
    gaps = ~np.isfinite(layer.y)
    y = np.where(gaps, np.nan, layer.y)
    columns = np.zeros(len(y), np.int32)  # np.repeat would hold the interpreter's lock, and so stall the window
    columns[starts[1:]] = 1
    np.cumsum(columns, out=columns)
    reaches = (extreme.reduceat(y, starts)[columns] for extreme in (np.fmin, np.fmax))
    peaks = np.concatenate([_first_in_each(y == reach, starts) for reach in reaches])
    # Between two gaps, a peak needs its neighbours to be drawn at all.
    beside = [np.maximum(peaks - 1, 0), np.minimum(peaks + 1, len(x) - 1)] if gaps.any() else []
    kept = union([starts, ends, peaks, _first_in_each(gaps, starts), *beside])
    return replace(layer, x=x[kept], y=y[kept])


def height_within(layers: Sequence[Layer], span: Span) -> Span | None:
    """The y range that shows the clouds, curves and ribbons over this stretch of x. None where there are none."""
    seen = []
    for layer in layers:
        if isinstance(layer, Curve | Ribbon) or (isinstance(layer, Cloud) and not layer.strip):
            inside = (layer.x >= span[0]) & (layer.x <= span[1])
            seen += [y[inside] for y in ((layer.low, layer.high) if isinstance(layer, Ribbon) else (layer.y,))]
    return span_of(*seen) if any(np.isfinite(values).any() for values in seen) else None


def _first_in_each(chosen: Bools, starts: Ints) -> Ints:
    places = np.flatnonzero(chosen)
    found = places.searchsorted(starts)
    return places[found[found < len(places)]]
