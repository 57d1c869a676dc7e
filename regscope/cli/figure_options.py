"""The options of `regscope report --figure`."""

from argparse import ArgumentParser
from typing import Any

from regscope.base.errors import InputError

# By the keyword of `Review.save_figure`: the flag, and how argparse reads it.
CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "model": ("--figure-model", {"metavar": "MODEL", "help": "the model shown; default the leader"}),
    "size": ("--figure-size", {"metavar": "SIZE", "help": "column, page, slide, or such as 12x8cm or 5x4in"}),
    "dpi": ("--dpi", {"metavar": "N", "type": int, "help": "of a PNG; default 300"}),
    "title": ("--figure-title", {"metavar": "TEXT", "help": "the title; an empty one removes it"}),
    "x_label": ("--x-label", {"metavar": "TEXT", "help": "the label of the horizontal axis"}),
    "y_label": ("--y-label", {"metavar": "TEXT", "help": "the label of the vertical axis"}),
    "scores": ("--figure-scores", {"action": "store_true", "help": "n and the main scores, on parity"}),
    "flags": ("--figure-no-flags", {"action": "store_false", "help": "leave the outliers unmarked"}),
}


def add_figure_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("one figure")
    what = "write this figure alone, to .svg, .pdf or .png: parity, residuals…; an unknown name lists them"
    group.add_argument("--figure", metavar="NAME", help=what)
    for keyword, (flag, reading) in CHOICES.items():
        group.add_argument(flag, dest=f"figure_{keyword}", default=None, **reading)


def figure_request(options: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """Takes the figure's name and the choices that were given out of `options`."""
    name = options.pop("figure")
    choices = {keyword: value for keyword in CHOICES if (value := options.pop(f"figure_{keyword}")) is not None}
    if name is None and choices:
        raise InputError(f"{CHOICES[next(iter(choices))][0]} needs --figure NAME.")
    return name, choices
