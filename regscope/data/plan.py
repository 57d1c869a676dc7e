"""How the data is read: every decision with its reason. Plain values: importing this does not load numpy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, Generic, TypeVar

from regscope.base.findings import Finding
from regscope.base.lazy import lazy
from regscope.data.range_columns import RangeColumns
from regscope.data.source import Inputs, Purpose, Roles
from regscope.data.steps import Append, JoinOn, LookUp, PivotModels, Shape

Value = TypeVar("Value", covariant=True)
Given = TypeVar("Given")

CHOSEN = "you chose it"
# The fields of Roles that name columns, the weightiest first, each with what such a column is called.
COLUMN_ROLES = {
    "actual": "actual",
    "predicted": "prediction",
    "features": "feature",
    "weight": "weight",
    "model_column": "model name",
    "model_settings": "model setting",
    "order": "time",
    "series": "series",
    "origin": "origin",
    "horizon": "horizon",
    "split": "split",
    "target_column": "target name",
    "keys": "key",
    "cluster": "cluster",
}


class Use(IntEnum):
    """What a part's rows were used for, from the least held out to the most."""

    TRAINING = 0
    CALIBRATION = 1  # training, where there is no other; beside a training part it is held out
    VALIDATION = 2
    TEST = 3
    HOLDOUT = 4


@dataclass(frozen=True)
class Choices:
    """What the user has said about the data. Every rule reads these before it guesses."""

    inputs: Inputs
    roles: Roles = field(default_factory=Roles)
    ranges: RangeColumns = field(default_factory=RangeColumns)
    fitting: bool = False  # a fit is wanted even if there are predictions
    common_rows: bool = False


@dataclass(frozen=True)
class Decision(Generic[Value]):
    value: Value
    reason: str = ""  # in a few plain words
    given: bool = False  # by the user
    sure: bool = True
    alternatives: tuple[str, ...] = ()
    by_column: Mapping[str, str] = field(default_factory=dict)  # why one column has the role, or has not
    findings: tuple[Finding, ...] = ()  # what a review must say of this decision


def chosen(value: Given) -> Decision[Given]:
    return Decision(value, CHOSEN, given=True)


@dataclass(frozen=True)
class SourcePlan:
    """How one table is made from one or more of the inputs."""

    purpose: Purpose
    files: tuple[tuple[int, int], ...]  # the place of each in `Inputs.sources`, and within that source
    shapes: tuple[Decision[Shape | None], ...]  # one for each file
    append: Decision[Append] | None = None
    lookup: Decision[LookUp] | None = None


@dataclass(frozen=True)
class Plan:
    """While it is being inferred, what is still undecided is absent."""

    choices: Choices
    sources: tuple[SourcePlan, ...] = ()  # first the rows, then any actuals; lookups and a history last
    join: Decision[JoinOn] | None = None
    pivot: Decision[PivotModels] | None = None
    decisions: Mapping[str, Decision[Any]] = field(default_factory=dict)  # by the fields of Roles
    ranges: Decision[RangeColumns] = field(default_factory=lambda: Decision(RangeColumns()))
    side_targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each actual with its predictions
    part_uses: Mapping[str, Use] = field(default_factory=dict)  # by the labels of the split
    no_series: str = "no column gives the time of each row"  # why the rows are none. Empty where they are series
    horizon_seconds: int = 0  # in one unit of a horizon that is a span of time; 0 for a count of steps
    spare_date: str = ""  # a date that several columns give together, for lists of columns to offer

    @lazy
    def roles(self) -> Roles:
        """The user's, with every decision so far filled in."""
        values = {role: decision.value for role, decision in self.decisions.items()}
        guessed = tuple(sorted(role for role, decision in self.decisions.items() if not decision.given))
        return replace(self.choices.roles, **values, guessed=guessed)

    def decide(self, **decisions: Decision[Any]) -> Plan:
        return replace(self, decisions={**self.decisions, **decisions})

    @property
    def joined(self) -> tuple[SourcePlan, ...]:
        """The sources whose rows make up the observations."""
        return tuple(source for source in self.sources if source.purpose not in ("lookup", "history"))

    @property
    def is_fit(self) -> bool:
        return self.choices.fitting or not self.roles.predicted

    @property
    def findings(self) -> list[Finding]:
        steps = (step for source in self.sources for step in (source.append, source.lookup))
        decisions = filter(None, (*steps, self.join, self.pivot, *self.decisions.values(), self.ranges))
        return [finding for decision in decisions for finding in decision.findings]
