"""Everything that decides a review. Plain values: importing this does not load numpy."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from regscope.analysis.outliers.settings import WhatIf
from regscope.base.errors import InputError
from regscope.base.options import Range, check_ranges, number, option, pair, plainly, section, whole
from regscope.data.marks import Marks
from regscope.data.range_columns import RangeColumns
from regscope.data.source import Inputs, Roles, Scope
from regscope.fits.settings import Fitting
from regscope.metrics.parameters import Parameters
from regscope.study.sections import ALL, NONE, TITLES, check_sections

if TYPE_CHECKING:
    from regscope.data.plan import Choices

PROJECT_SUFFIX = ".regscope"


@dataclass(frozen=True)
class Exclusion:
    """Rows that the user has left out. With `marks` they are found by identity, and otherwise by number."""

    rows: tuple[int, ...]  # their numbers in the main file, when they were last seen
    reason: str = ""
    marks: Marks | None = None
    numbered_in: str = ""  # the stamp of the files in which bare numbers hold. Empty for those that are open

    def __post_init__(self) -> None:
        if self.marks is not None and len(self.marks.actuals) != len(self.rows):
            raise InputError("Each excluded row needs its marks.")

    def of(self, turns: list[int]) -> "Exclusion":
        """That of some of its rows."""
        return replace(self, rows=tuple(self.rows[turn] for turn in turns), marks=self.marks and self.marks.of(turns))


def numbering_stamp(inputs: Inputs, digests: Sequence[str]) -> str:
    """Differs wherever a row number may mean another row. `digests` go with the inputs' sources."""
    numbered = [
        [digest, source.reading.sheet, source.reading.header_row, source.reading.separator]
        for (purpose, source), digest in zip(inputs.entries, digests, strict=True)
        if purpose == "rows"
    ]
    return hashlib.sha256(json.dumps(numbered).encode()).hexdigest()


def _predictor_count(given: object) -> tuple[str, int]:
    model, count = pair(given)
    if not count.isdecimal():
        raise ValueError("a whole number of 0 or more, alone or as MODEL=N")
    return model, int(count)


def _by_model(pairs: tuple[tuple[str, object], ...]) -> str:
    return ", ".join(f"{model}: {value}" if model else str(value) for model, value in pairs)


@dataclass(frozen=True)
class Spec:
    inputs: Inputs
    roles: Roles = section(Roles, "roles, guessed when omitted")
    fitting: Fitting = section(Fitting, "fits")
    what_if: WhatIf = section(WhatIf, "outlier scenarios")
    parameters: Parameters = section(Parameters, "parameters of the on-request metrics")
    scope: Scope = section(Scope, "the rows to score")
    ranges: RangeColumns = section(RangeColumns, "prediction ranges, guessed when omitted")
    metric: str = option("rmse", "Main metric", "the metric that ranks the models", "KEY", always_shown=True)
    also: tuple[str, ...] = option((), "Further metrics", "a further metric to show", "KEY", repeated=True)
    hidden_metrics: tuple[str, ...] = option(
        (), "Hidden metrics", "a metric to leave out of tables", "KEY", keyword="hide", repeated=True, since=2
    )
    # The model "" stands for all.
    predictors: tuple[tuple[str, int], ...] = option(
        (),
        "Predictor count",
        "the predictor count, for adjusted R²",
        "N|COL=N",
        _predictor_count,
        repeated=True,
        show=_by_model,
        names="columns",
    )
    requirements: tuple[str, ...] = option(
        (),
        "Requirements",
        'such as "mae<=300" or "r2>0.8 in every region"; status 1 if the candidate or leader fails',
        "LIMIT",
        keyword="require",
        repeated=True,
    )
    by: str = option("", "Break down by", "score each value of this column", "COL", names="columns")
    across: str = option(
        "", "Across", "the columns of a two-way table whose rows are --by", "COL", names="columns", since=3
    )
    bins: int = option(
        0, "Bins", "how many bins a column of numbers or dates is cut into", "N", whole, allowed=Range(0, 100), since=3
    )
    price: str = option(
        "", "Price", "the price of one unit, for errors in money, or none", "COL", names="columns", since=3
    )
    latest: int = option(
        0, "Latest periods", "compare the last N periods with all before them", "N", whole, allowed=Range(0), since=3
    )
    baseline: "Baseline | None" = option(
        None,
        "Baseline",
        "compare with an earlier file or project, under today's settings, or none",
        "FILE",
        show=lambda baseline: baseline.name,
        one_file=True,
        since=3,
    )
    versus: str = option("", "Current model", "compare every model with this one", "MODEL", names="columns", since=2)
    candidate: str = option(
        "", "Candidate", "the model under review; status 1 if it is worse", "MODEL", names="columns", since=3
    )
    margin: float = option(
        0.0,
        "Margin",
        "the smallest gap that matters, in percent",
        "PERCENT",
        lambda given: number(str(given).removesuffix("%")),
        allowed=Range(0),
        show=lambda value: f"{plainly(value)}%",
        since=3,
    )
    benchmark: str = option(
        "", "Benchmark", "what the best model must beat: a model, naive, mean or none", "NAME", names="columns", since=3
    )
    steps: tuple[str, ...] = option(
        (),
        "Steps",
        "a step of a process, in order: a model, or naive",
        "MODEL",
        keyword="step",
        repeated=True,
        names="columns",
        since=3,
    )
    sum_to: tuple[str, ...] = option(
        (), "Totals by", "also score the totals by this column", "COL", repeated=True, names="columns", since=2
    )
    cutoff: float = option(
        3.5,
        "Outlier cut-off",
        "flag errors beyond this many robust deviations",
        "C",
        number,
        allowed=Range(0, above=True),
        show=lambda value: f"{plainly(value)} robust deviations",
        always_shown=True,
    )
    independent: bool = option(
        False, "Rows are independent", "do not allow for dependence between neighbouring rows", read=bool
    )
    sweep_down: bool = option(False, "Move down", show=lambda _: "In the sweeps")
    # The kinds are those of `analysis.corrections`.
    corrections: tuple[tuple[str, str], ...] = option(
        (),
        "Corrections",
        "rescale or shift predictions, as in forest=exp",
        "COL=KIND",
        pair,
        keyword="correct",
        repeated=True,
        show=_by_model,
        names="columns",
        one_file=True,
    )
    exclusions: tuple[Exclusion, ...] = option(
        (),
        "Exclusions",
        "leave a row out",
        "ROW",
        whole,
        keyword="exclude",
        repeated=True,
        append=Exclusion,
        show=None,
    )
    notes: str = option("", "Notes", show=None, one_file=True)
    sections: tuple[str, ...] = option(
        (),
        "Chapters",
        f"a chapter of the text, web page or PDF: {', '.join(TITLES)}, {ALL} or {NONE}",
        "NAME",
        keyword="section",
        repeated=True,
        show=None,
        since=2,
    )
    reviewer: str = option("", "Reviewer", "the reviewer's name, for the report", "NAME", show=None, since=2)
    decision: str = option("", "Decision", "the decision, for the report", "TEXT", show=None, one_file=True, since=2)

    @property
    def choices(self) -> "Choices":
        from regscope.data.plan import Choices  # the empty window has no need of it, and it slows the launch

        return Choices(self.inputs, self.roles, self.ranges, bool(self.fitting.methods), self.scope.common_rows)

    @property
    def watched_requirements(self) -> tuple[str, ...]:
        """Those whose flips are told: today's, or else the ones that the baseline was held to."""
        return self.requirements or (self.baseline.spec.requirements if self.baseline else ())

    @property
    def paths(self) -> list[Path | None]:
        """Those of every source, the baseline's included. None of them may be written to."""
        return [*self.inputs.paths, *(self.baseline.spec.inputs.paths if self.baseline else ())]

    def __post_init__(self) -> None:
        check_ranges(self)
        if self.latest and self.baseline:
            raise InputError("Compare with the earlier periods or with a baseline, and not with both.")
        check_sections(self.sections)
        if any(count < 0 for _, count in self.predictors):
            raise InputError("A predictor count cannot be negative.")


@dataclass(frozen=True)
class Baseline:
    """An earlier review. Its files, exclusions and requirements count; the other settings are today's."""

    name: str
    spec: Spec
    digests: tuple[str, ...] = ()  # of its sources as they were then, where that is known
