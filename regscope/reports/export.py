"""Writing a review to a file, in the form that its suffix names."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from regscope.base.atomic import atomic_write, check_target
from regscope.base.cache import Cache
from regscope.base.errors import InputError
from regscope.base.formatting import inert, listing
from regscope.base.progress import checkpoint
from regscope.chapters.blocks import Audience, Grid
from regscope.chapters.contents import NUMBER_STAGES, PAGE_STAGES
from regscope.reports.document import compose
from regscope.study.result import Result
from regscope.study.run import run
from regscope.study.spec import Spec

SUFFIXES = (".html", ".pdf", ".xlsx", ".csv")


def needs_pictures(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".pdf")


def check_suffix(path: Path, known: Sequence[str] = SUFFIXES) -> str:
    if path.suffix.lower() not in known:
        raise InputError(f"{path.name or path} cannot be written: its name must end in {listing(known, joiner='or')}.")
    return path.suffix.lower()


def export_table(grid: Grid, path: Path, spec: Spec) -> None:
    """As a workbook or a CSV file, at full precision."""
    from regscope.reports.workbook import table_columns, write_table

    suffix = check_suffix(path, (".xlsx", ".csv"))
    with atomic_write(path, spec.paths) as file:
        if suffix == ".xlsx":
            write_table(grid, file)
            return
        text = io.StringIO()
        columns = [[column.label, *(value for value, _ in column.entries)] for column in table_columns(grid)]
        lines = (
            [inert(v) if isinstance(v, str) else v if v == v else None for v in line]
            for line in zip(*columns, strict=True)
        )
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(lines)
        file.write(text.getvalue().encode("utf-8-sig", errors="replace"))


class Export:
    """One file, in three steps of which only the second needs Qt: compute here, draw `illustrations`, then `write`."""

    def __init__(self, result: Result, path: Path) -> None:
        self.result, self._path, self._suffix = result, path, check_suffix(path)
        self._report = compose(result, Audience.PAGE) if needs_pictures(path) else None
        self.illustrations = self._report.illustrations() if self._report else []

    @classmethod
    def of(cls, spec: Spec, path: Path, cache: Cache | None = None) -> "Export":
        check_target(path, spec.paths)
        return cls(run(spec, PAGE_STAGES if needs_pictures(path) else NUMBER_STAGES, cache), path)

    def write(self, images: Sequence[bytes]) -> None:
        """`images` holds a drawing of each illustration. After a failure or a cancel, an earlier file is as it was."""
        with atomic_write(self._path, self.result.spec.paths) as file:
            # Each writer is imported as it is needed: the CSV and the workbook must not load Qt.
            if self._report is not None:
                report = replace(self._report, images=dict(zip(self.illustrations, images, strict=True)))
                if self._suffix == ".html":
                    from regscope.reports.html import write_html

                    write_html(report, file)
                else:
                    from regscope.reports.pdf.writer import write_pdf

                    write_pdf(report, file)
            elif self._suffix == ".csv":
                from regscope.reports.row_csv import write_rows

                write_rows(self.result, file)
            else:
                from regscope.reports.workbook import write_workbook

                write_workbook(compose(self.result, Audience.WORKBOOK), file)
            checkpoint()
