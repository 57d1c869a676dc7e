"""`regscope report` and `Review.report`: from a Spec to a file, with no display."""

from pathlib import Path

from regscope.base.atomic import check_target
from regscope.base.cache import Cache
from regscope.chapters.contents import NUMBER_STAGES
from regscope.project.storage import protected_paths, save_review
from regscope.qt.headless import start_qt
from regscope.qt.libraries import require_qt
from regscope.reports.document import Illustration
from regscope.reports.export import SUFFIXES, Export, check_suffix, needs_pictures
from regscope.study.result import Result
from regscope.study.run import run
from regscope.study.spec import PROJECT_SUFFIX, Spec


def write_report(spec: Spec, output: Path, opened: Path | None, cache: Cache | None = None) -> Result:
    """`opened` is the data file or the project that was named. Neither it nor any source is overwritten."""
    suffix = check_suffix(output, (*SUFFIXES, PROJECT_SUFFIX))
    sources = protected_paths(spec) if suffix == PROJECT_SUFFIX else spec.paths
    check_target(output, [*sources, *([opened] if opened and opened.is_file() else [])])
    if suffix == PROJECT_SUFFIX:
        result = run(spec, NUMBER_STAGES, cache)
        save_review(spec, result, output)
        return result
    if needs_pictures(output):
        require_qt(display=False)
    export = Export.of(spec, output, cache)
    if needs_pictures(output):
        start_qt()
    export.write([_drawn(illustration, output) for illustration in export.illustrations])
    return export.result


def _drawn(illustration: Illustration, output: Path) -> bytes:
    from regscope.charts.picture import report_picture

    return report_picture(illustration.figure, illustration.width, illustration.height, output)
