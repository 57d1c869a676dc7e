"""Turning any number of rows into what one view can show, and finding rows under the mouse. Nothing is sampled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from regscope.base.arrays import Bools, Floats, Ints, blocks, union
from regscope.base.progress import checkpoint
from regscope.figures.figure import BinnedCloud, Cloud, Figure, Span, Viewport
from regscope.figures.thinning import outlines_of
from regscope.metrics.sample import positions_in

MOST_POINTS = 10_000
MOST_SPARSE_POINTS = 1_500
CELL_PIXELS = 2
# A row is sparse when its patch of this many cells a side holds few others.
PATCH_CELLS = 4
MOST_IN_A_SPARSE_PATCH = 3
FAINTEST_SHADE = 70
EDGE_PIXELS, MARK_PIXELS = 10, 4
REACH_PIXELS = 8
SELECTED = "text"


def is_dense(figure: Figure) -> bool:
    return any(len(cloud.rows) > MOST_POINTS for cloud in figure.clouds)


def with_bins(figures: Sequence[Figure]) -> list[Figure]:
    """The figures, ready to be drawn in their full views. A cloud that several share is binned once."""
    binned_once = cache(lambda cloud, view: bin_cloud(cloud, view))
    return [
        replace(
            figure,
            binned=[binned_once(c, Viewport(figure.x.span, figure.y.span)) for c in figure.clouds if not c.strip],
            outlines=outlines_of(figure),
        )
        for figure in figures
    ]


def bin_clouds(figure: Figure, view: Viewport) -> list[BinnedCloud]:
    return [bin_cloud(cloud, view) for cloud in figure.clouds if not cloud.strip]


def bin_selection(figure: Figure, rows: Ints, view: Viewport) -> list[BinnedCloud]:
    found = []
    for cloud in figure.clouds if len(rows) else ():
        if not cloud.emphasis:
            at = positions_in(cloud.rows, rows)
            chosen = replace(cloud, x=cloud.x[at], y=cloud.y[at], rows=cloud.rows[at], ink=SELECTED, strip=False)
            found.append(bin_cloud(chosen, view))
    return found


def bin_cloud(cloud: Cloud, view: Viewport) -> BinnedCloud:
    if len(cloud.rows) <= MOST_POINTS:
        return BinnedCloud(cloud, view, np.flatnonzero(np.isfinite(cloud.x) & np.isfinite(cloud.y)))
    across, up = _grid(view)
    counts = np.zeros((up + 2, across + 2), dtype=np.int64)
    cells = np.empty(len(cloud.rows), dtype=np.int32)
    for span in blocks(len(cells)):
        checkpoint()
        cells[span] = _cells(cloud, span, view)
        np.add.at(counts.ravel(), cells[span], 1)
    inside = counts[1:-1, 1:-1]
    shaded = inside.sum() > MOST_POINTS
    drawn = np.pad(_sparse(inside) if shaded else inside > 0, 1).ravel()  # the cells whose rows are points
    points = [np.flatnonzero(drawn.take(cells[span])) + span.start for span in blocks(len(cells)) if drawn.any()]
    return BinnedCloud(
        cloud, view, np.concatenate([np.empty(0, np.int64), *points]), _shade(inside) if shaded else None
    )


def at_the_edge(cloud: Cloud, figure: Figure, view: Viewport) -> tuple[Cloud, list[Bools]]:
    """Flagged rows beyond the full view are shown at its edge. The masks tell those left, below, right and above."""
    if not cloud.emphasis:
        return cloud, []
    places, ends = np.array([cloud.x, cloud.y]), np.array([view.x, view.y])
    full, inset = np.array([figure.x.span, figure.y.span]), np.diff(ends) / [[view.width], [view.height]] * EDGE_PIXELS
    below, above = places < np.minimum(ends, full)[:, :1], places > np.maximum(ends, full)[:, 1:]
    x, y = np.where((below | above).any(axis=0), np.clip(places, ends[:, :1] + inset, ends[:, 1:] - inset), places)
    return replace(cloud, x=x, y=y), [*below, *above]


def nearest(clouds: Sequence[Cloud], x: float, y: float, view: Viewport) -> tuple[Cloud, int] | None:
    """The row within reach of a click, as its cloud and its position there."""
    per_x, per_y = (view.x[1] - view.x[0]) / view.width, (view.y[1] - view.y[0]) / view.height
    best, found = float(REACH_PIXELS), None
    box = Viewport((x - per_x * best, x + per_x * best), (y - per_y * best, y + per_y * best))
    for cloud in clouds:
        for near in () if cloud.strip else _inside(cloud, box):
            distances = np.hypot((cloud.x[near] - x) / per_x, (cloud.y[near] - y) / per_y)
            distances -= MARK_PIXELS * cloud.emphasis  # a flag is drawn large, and on top
            if len(near) and distances.min() < best:
                best, found = float(distances.min()), (cloud, int(near[distances.argmin()]))
    return found


def rows_within(clouds: Sequence[Cloud], box: Viewport) -> Ints:
    found = [cloud.rows[inside] for cloud in clouds for inside in _inside(cloud, box)]
    return union([np.empty(0, np.int32), *found])


def _inside(cloud: Cloud, box: Viewport) -> Iterator[Ints]:
    for span in blocks(len(cloud.rows)):
        checkpoint()
        x, y = cloud.x[span], cloud.y[span]
        within = (x >= box.x[0]) & (x <= box.x[1])
        yield np.flatnonzero(within if cloud.strip else within & (y >= box.y[0]) & (y <= box.y[1])) + span.start


def _grid(view: Viewport) -> list[int]:
    """How many cells there are across and up."""
    return [max(1, pixels // (CELL_PIXELS * PATCH_CELLS)) * PATCH_CELLS for pixels in (view.width, view.height)]


def _cells(cloud: Cloud, span: slice | Ints, view: Viewport) -> Ints:
    """A border of cells catches the rows that lie outside the view."""
    across, up = _grid(view)
    return _bins(cloud.y[span], view.y, up) * (across + 2) + _bins(cloud.x[span], view.x, across)


def _bins(values: Floats, span: Span, count: int) -> Ints:
    """1 to `count` inside the span. Gaps land in the border too, since `fmax` passes over NaN."""
    with np.errstate(all="ignore"):
        scaled = values - span[0]
        scaled /= span[1] - span[0]
        scaled *= count
        scaled += 1
    return np.fmin(np.fmax(scaled, 0, out=scaled), count + 1, out=scaled).astype(np.int32)


def _sparse(counts: Ints) -> Bools:
    """The cells whose rows stand apart, and so are drawn as points too."""
    up, across = counts.shape
    patches = counts.reshape(up // PATCH_CELLS, PATCH_CELLS, across // PATCH_CELLS, PATCH_CELLS).sum(axis=(1, 3))
    most = MOST_IN_A_SPARSE_PATCH
    while most > 1 and patches[patches <= most].sum() > MOST_SPARSE_POINTS:
        most -= 1
    return np.asarray((patches <= most).repeat(PATCH_CELLS, 0).repeat(PATCH_CELLS, 1) & (counts > 0))


def _shade(counts: Ints) -> NDArray[np.uint8]:
    """Logarithmic, from a floor at which a single row still shows."""
    strength = np.log(np.maximum(counts, 1)) / np.log(max(int(counts.max()), 4))
    return np.where(counts > 0, FAINTEST_SHADE + (255 - FAINTEST_SHADE) * strength, 0).astype(np.uint8)
