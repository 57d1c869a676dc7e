"""RegScope from Python. Its imports wait until they are needed, so that the window opens before numpy has loaded."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pandas as pd

    from regscope.base.cache import Cache
    from regscope.study.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    _begun: Result  # the scores, and whatever else has been worked out
    _opened: Path | None = None  # the data file or the project
    _cache: Cache | None = None  # so that a report is of the data as it was reviewed

    @cached_property
    def result(self) -> Result:
        """With every finding. That is worked out when it is first needed, on the data as it was read."""
        from regscope.chapters.contents import NUMBER_STAGES
        from regscope.study.run import extended

        return extended(self._answered, NUMBER_STAGES)

    @cached_property
    def _answered(self) -> Result:
        from regscope.chapters.contents import ANSWER_STAGES
        from regscope.study.run import extended

        return extended(self._begun, ANSWER_STAGES)

    @property
    def leader(self) -> str:
        """The best model on the main metric."""
        return self._begun.leader

    @property
    def meets_requirements(self) -> bool:
        from regscope.chapters.requirements import passes_the_review

        return passes_the_review(self._answered)

    def to_frame(self) -> pd.DataFrame:
        """Models by metrics, NaN where a metric is undefined. With a partial model, `rows_scored` comes last."""
        import numpy as np
        import pandas as pd

        from regscope.analysis.partial import PARTIAL
        from regscope.study.run import extended

        scored = extended(self._begun, [PARTIAL]).every_score
        keys = list(dict.fromkeys(key for scores, _ in scored.values() for key in scores))
        values = [[scores[key].value if key in scores else None for key in keys] for scores, _ in scored.values()]
        frame = pd.DataFrame(np.array(values, np.float64), pd.Index(list(scored), name="model"), keys)
        counts = [count for _, count in scored.values()]
        return frame.assign(rows_scored=counts) if len(scored) > len(self._begun.scores) else frame

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's role, and the reason for it."""
        import pandas as pd

        from regscope.chapters.reading import column_lines

        dataset = self._begun.dataset
        lines = [(line.name, line.role, line.reason) for line in column_lines(dataset.plan, dataset.catalog)]
        return pd.DataFrame(lines, columns=["column", "role", "reason"]).set_index("column")

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `regscope score`."""
        from regscope.reports.json import as_json

        return as_json(self.result)

    def save_figure(
        self,
        name: str,
        path: str | Path,
        *,
        model: str | None = None,
        size: str | None = None,
        dpi: int = 300,
        title: str | None = None,
        x_label: str | None = None,
        y_label: str | None = None,
        scores: bool = False,
        flags: bool = True,
    ) -> None:
        """Write one figure, such as "parity", as .svg, .pdf or .png. It needs no display.

        `size` is "column", "page", "slide" or such as "12x8cm". An unknown name's error lists those that apply.
        """
        from pathlib import Path

        from regscope.base.errors import InputError
        from regscope.chapters.headline import which_rows
        from regscope.figures.paper import FORMATS, Paper, of_rows, reworded, usual_size, without_flags
        from regscope.qt.headless import start_qt
        from regscope.reports.export import check_suffix
        from regscope.reports.named_figures import named_figure

        check_suffix(Path(path), tuple(FORMATS))
        figure = of_rows(named_figure(self._answered, name, model), which_rows(self._begun))
        figure = figure if flags else without_flags(figure)
        if scores and not figure.scores:
            raise InputError("Only the parity figure can show the scores.")
        paper = Paper.parse(usual_size(figure) if size is None else size, dpi)
        start_qt()
        from regscope.charts.picture import save_picture

        save_picture(reworded(figure, title, x_label, y_label, scores), paper, Path(path), self._begun.spec.paths)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of the workbook by its title, at full precision, NaN where a number is undefined."""
        from regscope.reports.notebook import as_frames

        return as_frames(self.result)

    def report(
        self,
        path: str | os.PathLike[str],
        section: str | Iterable[str] | None = None,
        reviewer: str | None = None,
        decision: str | None = None,
    ) -> Path:
        """Write what `regscope report` writes, in the form that the suffix names. No source is ever overwritten."""
        from regscope.headless import write_report
        from regscope.project.overrides import with_options

        spec = with_options(self._begun.spec, {"section": section, "reviewer": reviewer, "decision": decision})
        write_report(spec, Path(path), self._opened, self._cache)
        return Path(path)

    def _repr_html_(self) -> str:
        from regscope.reports.notebook import as_fragment

        return as_fragment(self.result)

    def __repr__(self) -> str:
        from regscope.reports.terminal import as_text

        return as_text(self.result)


def review(data: Any = None, y_pred: Any = None, *, y_true: Any = None, **options: Any) -> Review:
    """Review the models in a DataFrame, a data file or a project, or those in arrays.

    The keywords mirror the options of `regscope score`, as in `review(frame, actual="price", predicted=["forest"])`.
    Arrays go as scikit-learn takes them: `review(y, p)`, or `review(y, {"gbm": a, "glm": b}, weight=w, features=X)`.
    Raises InputError when the input or the options cannot be used.
    """
    from numbers import Real

    from regscope.base.cache import Cache
    from regscope.base.errors import InputError
    from regscope.chapters.contents import NUMBER_STAGES
    from regscope.project.overrides import build_spec
    from regscope.study.run import run
    from regscope.study.spec import Spec

    if data is not None and y_true is not None:
        raise InputError("y_true stands in place of the first argument. To name a table's column, use actual.")
    data = data if y_true is None else y_true
    is_array = hasattr(data, "__array__") and not hasattr(data, "columns")
    if y_pred is not None:
        from regscope.project.arrays import table_of

        data, options = table_of(data, y_pred, options)
    elif is_array or (isinstance(data, list | tuple) and any(isinstance(item, Real) for item in data)):
        raise InputError("y_pred is missing: an array of actuals needs its predictions, as in review(y_true, y_pred).")
    spec, cache = build_spec(data, options), Cache()
    opened = Path(data).absolute() if isinstance(data, str | os.PathLike) else None
    # What rests on an option is done now, so that one which cannot be used is refused here. So is all the work on
    # files, whose text is read only as it is needed, and which may be gone later.
    usual = Spec(spec.inputs, metric=spec.metric)
    given = [name for name in vars(usual) if getattr(spec, name) != getattr(usual, name)]
    is_urgent = any(spec.paths) or spec.baseline is not None
    stages = [stage for stage in NUMBER_STAGES if is_urgent or any(map(stage.reads, given))]
    return Review(run(spec, stages, cache), opened, cache)
