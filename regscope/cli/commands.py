"""The command line: options to a Spec, a Result to text."""

import io
import json
import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from regscope.api import Review, review
from regscope.base.errors import OUT_OF_MEMORY, InputError
from regscope.base.formatting import harmless
from regscope.cli.arguments import parser_for
from regscope.cli.figure_options import figure_request
from regscope.cli.streams import print_error, print_output
from regscope.project.overrides import build_spec

DONE, REQUIREMENT_FAILED, UNUSABLE, FAULT, INTERRUPTED = 0, 1, 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    command = arguments.pop(0) if arguments[:1] in (["score"], ["report"], ["columns"]) else ""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        options = _options(command, arguments)
        file, *more = options.pop("file") or [None]
        options["append"] = [*more, *(options["append"] or ())] or None
        return {"score": _score, "report": _report, "columns": _columns, "": _window}[command](file, options)
    except InputError as error:
        return _fail(str(error), UNUSABLE)
    except MemoryError:
        return _fail(OUT_OF_MEMORY, UNUSABLE)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # Python's own status of 1 would read as a failed requirement.
        logging.exception("RegScope has hit a fault of its own.")
        return FAULT
    finally:
        print_error("")  # flushes what logging and warnings could not write


def _options(command: str, arguments: Sequence[str]) -> dict[str, Any]:
    # argparse prints --help and --version itself, and hides a failure to do so.
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            return vars(parser_for(command).parse_intermixed_args(arguments))
    except SystemExit:
        print_output(printed.getvalue())
        raise


def _score(file: str, options: dict[str, Any]) -> int:
    from regscope.reports.terminal import as_csv, as_text

    form = options.pop("format")
    found = review(file, **options)
    if form == "json":
        text = json.dumps(found.to_dict(), indent=1, allow_nan=False)
    else:
        text = (as_csv if form == "csv" else as_text)(found.result)
    print_output(text.rstrip("\n") + "\n")
    return DONE if found.meets_requirements else REQUIREMENT_FAILED


def _columns(file: str, options: dict[str, Any]) -> int:
    from regscope.reports.columns import columns_json, columns_text
    from regscope.study.proposal import propose

    form = options.pop("format")
    proposal = propose(build_spec(file, options))
    if proposal.problem is not None:
        raise proposal.problem
    print_output((json.dumps(columns_json(proposal), indent=1) if form == "json" else columns_text(proposal)) + "\n")
    return DONE


def _report(file: str, options: dict[str, Any]) -> int:
    from regscope.cli.figure import write_figure
    from regscope.headless import write_report

    output = Path(options.pop("output"))
    name, choices = figure_request(options)
    if name is not None:
        found = Review(write_figure(build_spec(file, options), output, Path(file), name, choices))
        return DONE if found.meets_requirements else REQUIREMENT_FAILED
    found = Review(write_report(build_spec(file, options), output, opened=Path(file)))
    return DONE if found.meets_requirements else REQUIREMENT_FAILED


def _window(file: str | None, options: dict[str, Any]) -> int:
    from regscope.qt.libraries import require_qt

    if file is None and any(value is not None for value in options.values()):
        raise InputError("Options need a FILE to apply to.")
    require_qt(display=True)
    from regscope.window.app import launch

    return launch(None if file is None else Path(file), options)


def _fail(message: str, status: int) -> int:
    print_error(f"regscope: {harmless(message)}\n")
    return status
