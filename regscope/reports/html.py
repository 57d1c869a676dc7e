"""A report as one web page that needs no network and runs no script."""

from base64 import b64encode
from typing import BinaryIO

from jinja2 import Environment, FunctionLoader, StrictUndefined

from regscope.base.bundled import resource
from regscope.base.formatting import harmless
from regscope.reports.document import PICTURE_ROW_WIDTH, Report, row_groups, table_caption


def templates() -> Environment:
    loader = FunctionLoader(lambda name: resource(name).read_text(encoding="utf-8"))
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    found.globals |= {"row_groups": row_groups, "table_caption": table_caption}
    return found


def write_html(report: Report, file: BinaryIO) -> None:
    template = templates().get_template("report.html")
    page = template.render(
        report=report,
        style=resource("report.css").read_text(encoding="utf-8"),
        kind_of=lambda block: type(block).__name__,
        base64=lambda drawing: b64encode(drawing).decode(),
        row_width=PICTURE_ROW_WIDTH,
    )
    file.write(harmless(page).encode(errors="replace"))
