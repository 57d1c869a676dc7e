"""The size and the wording of a figure that is saved on its own."""

import re
from dataclasses import dataclass, replace

from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.figures.figure import Cloud, Figure

FORMATS = {".svg": "SVG drawing", ".pdf": "PDF document", ".png": "PNG image"}
CM_PER_UNIT = {"cm": 1.0, "mm": 0.1, "in": 2.54}
PRESETS = {"column": (8.5, 8.5), "page": (17.0, 11.0), "slide": (33.87, 19.05)}  # in cm
DEFAULT_DPI = 300
SIDES, DPIS, MOST_PIXELS = (3, 120), (50, 2400), 100_000_000
PIXELS_PER_CM = 96 / CM_PER_UNIT["in"]
# Between these sizes in logical pixels, text keeps its size. Beyond them it shrinks or grows with the figure.
SMALLEST, LARGEST = (260, 200), (800, 450)


@dataclass(frozen=True)
class Paper:
    width: float  # in cm
    height: float
    dpi: int = DEFAULT_DPI

    def __post_init__(self) -> None:
        if not all(SIDES[0] <= side <= SIDES[1] for side in (self.width, self.height)):
            raise InputError(f"Each side of a figure must be from {SIDES[0]} to {SIDES[1]} cm.")
        if not DPIS[0] <= self.dpi <= DPIS[1]:
            raise InputError(f"The resolution must be from {DPIS[0]} to {DPIS[1]} dpi.")

    @classmethod
    def parse(cls, size: str, dpi: int = DEFAULT_DPI) -> "Paper":
        """From the name of a preset, or from a text such as `12x8cm`."""
        text = "".join(size.lower().split())
        if text in PRESETS:
            return cls(*PRESETS[text], dpi)
        if not (found := re.fullmatch(r"(\d+(?:\.\d+)?)[x×](\d+(?:\.\d+)?)(cm|mm|in)", text)):
            raise InputError(f"{size!r} is no size. Give one such as 12x8cm or 5x4in, or {listing(PRESETS, 3, 'or')}.")
        unit = CM_PER_UNIT[found[3]]
        return cls(float(found[1]) * unit, float(found[2]) * unit, dpi)

    @property
    def pixels(self) -> tuple[int, int]:
        per_cm = self.dpi / CM_PER_UNIT["in"]
        return round(self.width * per_cm), round(self.height * per_cm)

    @property
    def logical_size(self) -> tuple[float, float]:
        width, height = self.width * PIXELS_PER_CM, self.height * PIXELS_PER_CM
        shrunk, grown = (min(width / across, height / up) for across, up in (SMALLEST, LARGEST))
        scale = min(shrunk, max(grown, 1))
        return width / scale, height / scale


def usual_size(figure: Figure) -> str:
    return "column" if figure.square else "page"


def of_rows(figure: Figure, rows: str) -> Figure:
    """It says which `rows` it is of, since it travels without the window."""
    return replace(figure, title=f"{figure.title}, {rows}") if rows else figure


def without_flags(figure: Figure) -> Figure:
    layers = [layer for layer in figure.layers if not (isinstance(layer, Cloud) and layer.emphasis)]
    return replace(figure, layers=layers, binned=[drawn for drawn in figure.binned if drawn.cloud in layers])


def reworded(figure: Figure, title: str | None, x_label: str | None, y_label: str | None, scores: bool) -> Figure:
    """None keeps a text, and an empty one removes it."""
    return replace(
        figure,
        title=figure.title if title is None else title,
        x=figure.x if x_label is None else replace(figure.x, label=x_label),
        y=figure.y if y_label is None else replace(figure.y, label=y_label),
        inset=figure.scores if scores else (),
    )
