"""The command line's options."""

import argparse
from functools import cache
from typing import Any, NoReturn

from regscope.base.errors import InputError
from regscope.base.options import Setting, plainly, settings_of
from regscope.base.version import VERSION
from regscope.cli.figure_options import add_figure_options
from regscope.data.source import TRUTH_READING, Inputs, Reading
from regscope.study.spec import Spec

COMMANDS = {
    "score": "Print the review of FILE.",
    "report": "Write the review of FILE to OUT.",
    "columns": "Print how FILE is read: every step, and every column's role with its reason.",
    "": "Open the window. `regscope score` prints a review, `regscope report` writes one, and `regscope columns` "
    "says how a file is read; each has its own --help.",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")


def parser_for(command: str) -> Parser:
    parser = Parser(
        prog=f"regscope {command}".strip(),
        description=COMMANDS[command],
        epilog="… marks an option that may be repeated.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs="+" if command else "*",
        help="a data file, a folder of them, or a .regscope project; further ones have the same columns",
    )
    parser.add_argument("--version", action="version", version=f"RegScope {VERSION}")
    if command == "score":
        parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    if command == "columns":
        parser.add_argument("--format", choices=["table", "json"], default="table")
    if command == "report":
        out = "ends in .html, .pdf, .xlsx, .csv (per-row errors) or .regscope"
        parser.add_argument("-o", "--output", metavar="OUT", required=True, help=out)

    if command == "report":
        add_figure_options(parser)
    section = cache(parser.add_argument_group)
    for setting in settings_of(Inputs).values():
        _add(section("several files"), setting)
    for setting in settings_of(Spec).values():
        if command != "columns" or setting.keyword != "section":
            _add(section(setting.section or "the review"), setting)
    for setting in settings_of(Reading).values():
        _add(section("reading"), setting)
    for name in TRUTH_READING:
        flag, metavar = _flag(name), settings_of(Reading)[name].option.metavar
        section("reading").add_argument(_flag(f"truth_{name}"), metavar=metavar, help=f"{flag} for the truth file")
    return parser


def _add(section: Any, setting: Setting) -> None:
    option, flag = setting.option, _flag(setting.keyword)
    if not option.help:
        return
    text = option.help.replace("%", "%%")
    if not option.metavar:
        section.add_argument(flag, action="store_true", default=None, help=text)
    elif len(option.parts) > 1:
        section.add_argument(flag, action="append", nargs=len(option.parts), metavar=option.parts, help=f"… {text}")
    elif option.repeated or option.once:
        section.add_argument(flag, action="append", metavar=option.metavar, help=text if option.once else f"… {text}")
    else:
        default = f"; default {plainly(setting.default)}" if setting.default else ""
        section.add_argument(flag, metavar=option.metavar, help=text + default)
    if option.opposite:
        section.add_argument(
            _flag(option.opposite),
            dest=setting.keyword,
            action="store_false",
            default=None,
            help=f"the opposite of {flag}",
        )


def _flag(keyword: str) -> str:
    return f"--{keyword.replace('_', '-')}"
