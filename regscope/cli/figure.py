"""`regscope report --figure`: one figure to a file."""

from pathlib import Path
from typing import Any

from regscope.analysis.requirements import REQUIREMENTS
from regscope.api import Review
from regscope.base.atomic import check_target
from regscope.chapters.contents import ANSWER_STAGES
from regscope.figures.paper import FORMATS
from regscope.reports.export import check_suffix
from regscope.study.result import Result
from regscope.study.run import run
from regscope.study.spec import Spec


def write_figure(spec: Spec, output: Path, opened: Path, name: str, choices: dict[str, Any]) -> Result:
    check_suffix(output, tuple(FORMATS))
    check_target(output, [*spec.paths, opened])
    result = run(spec, (*ANSWER_STAGES, REQUIREMENTS))
    Review(result).save_figure(name, output, **choices)
    return result
