"""The command line's options."""

import argparse
from typing import Any, NoReturn

from regscope import __version__
from regscope.errors import InputError
from regscope.fits.settings import METHODS
from regscope.study.options import TRUTH_READING

COMMANDS = {
    "score": "Print the review of FILE.",
    "report": "Write the review of FILE to OUT.",
    "": "Open the window. `regscope score` prints a review and `regscope report` writes one; each has its own --help.",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")


def parser_for(command: str) -> Parser:
    parser = Parser(prog=f"regscope {command}".strip(), description=COMMANDS[command], allow_abbrev=False)
    parser.add_argument(
        "file", metavar="FILE", nargs=None if command else "?", help="a data file or a .regscope project"
    )
    parser.add_argument("--version", action="version", version=f"RegScope {__version__}")
    if command == "score":
        parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    if command == "report":
        out = "ends in .html, .pdf, .xlsx, .csv (per-row errors) or .regscope"
        parser.add_argument("-o", "--output", metavar="OUT", required=True, help=out)

    def section(title: str) -> Any:
        return parser.add_argument_group(title).add_argument

    many: dict[str, Any] = {"action": "append"}
    switch: dict[str, Any] = {"action": "store_true", "default": None}

    add = section("roles (guessed when omitted; … may be repeated)")
    add("--actual", metavar="COL", help="the true values")
    add("--predicted", metavar="COL", help="… a model's predictions", **many)
    add("--predictors", metavar="N|COL=N", help="… the predictor count, for adjusted R²", **many)
    add("--weight", metavar="COL", help="row weights; never guessed")
    add("--cluster", metavar="COL", help="the subject that rows repeat, or none")
    add("--order", metavar="COL", help="the time or order of the rows, or none")
    add("--feature", metavar="COL", help="… a feature; with no predictions, least squares is fitted", **many)

    add = section("several files, and long layout")
    add("--truth", metavar="FILE", help="the file that holds the actuals")
    add("--join", metavar="FILE", help="… a further file of predictions", **many)
    add("--key", metavar="COL", help="… what identifies an observation", **many)
    add("--by-position", help="join files row by row instead of on a key", **switch)
    add("--model-column", metavar="COL", help="names the model of each row, or none")

    add = section("reading")
    add("--sheet", metavar="NAME")
    add("--header-row", metavar="N", type=int, help="as a spreadsheet numbers it; 0 for no header")
    add("--separator", metavar="CHAR", help="a character, tab or space")
    add("--decimal", metavar="MARK", choices=[".", ","], help="a point or a comma")
    add("--encoding", metavar="NAME")
    add("--missing", metavar="CODE", help="… replaces the default codes for a missing value; none clears them", **many)
    add("--day-first", help="01/02/2024 is 1 February", **switch)
    add("--month-first", dest="day_first", action="store_false", default=None, help="01/02/2024 is 2 January")
    for name in (name.replace("_", "-") for name in TRUTH_READING):
        add(
            f"--truth-{name}",
            metavar="X",
            type=int if name == "header-row" else str,
            help=f"--{name} for the truth file",
        )

    add = section("fits")
    add("--fit", choices=list(METHODS), help="…", **many)
    add("--degree", metavar="N", type=int, help="of the polynomial")
    add("--no-intercept", help="fit through the origin", **switch)
    add("--holdout", metavar="SHARE", type=float, help="default 0.25 from 100 rows, otherwise 0")
    add("--seed", metavar="N", type=int, help="of the held-out rows")

    add = section("outliers")
    add("--shift", metavar="S", type=float, help="move actuals by S; default 2.5 standard deviations")
    add("--factor", metavar="F", type=float, help="multiply and divide actuals by F instead")
    add("--every", metavar="K", type=int, help="move every K-th row; default 15")
    add("--refit", help="refit the fits on the moved data", **switch)
    add("--cutoff", metavar="C", type=float, help="flag errors beyond C robust deviations; default 3.5")

    add = section("the review")
    add("--metric", metavar="KEY", help="the main metric; default rmse")
    add("--also", metavar="KEY", help="… a further metric to show", **many)
    add("--by", metavar="COL", help="score segments of this column")
    add("--exclude", metavar="ROW", type=int, help="… leave a row out", **many)
    add("--require", metavar="LIMIT", help='… such as "mae<=300"; status 1 if the leader fails', **many)
    add("--independent", help="do not allow for dependence between neighbouring rows", **switch)
    add("--correct", metavar="COL=KIND", help="… rescale or shift predictions, as in forest=exp", **many)

    add = section("parameters of the on-request metrics")
    add("--quantile", metavar="Q", type=float, help="of the pinball loss; default 0.5")
    add("--huber-delta", metavar="D", type=float, help="default 1")
    add("--tweedie-power", metavar="P", type=float, help="default 1.5")
    add("--tolerance", metavar="T", help="an amount, or a share of the actual; default 10%%")
    add("--season", metavar="N", type=int, help="of MASE's naive forecast; default 1")
    return parser
