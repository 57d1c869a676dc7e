"""What the user should know about a result. The headline and a report's first page are chosen from these."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    from regscope.base.arrays import Ints

# stop: the numbers may not mean what they seem. check: a fault of a model. note: housekeeping.
Severity = Literal["stop", "check", "note"]


@dataclass(frozen=True)
class Remedy:
    """What one click in the window does about a finding."""

    label: str
    action: Literal[
        "drop_model",
        "correct",
        "add_fit",
        "keep_codes",
        "visible_rows",
        "show_page",
        "split_by",
        "weight_by",
        "common_rows",
        "rank_by",
        "show_rows",
    ]
    argument: str = ""


@dataclass(frozen=True)
class Finding:
    code: str
    text: str
    model: str = ""
    remedy: Remedy | None = None
    weight: int = 50  # from 0 to 100: how much it should change a decision. The heaviest comes first
    severity: Severity = "note"
    # Its evidence: a page of the window, a chapter of the report by its `--section` name, and row numbers.
    page: str = ""
    chapter: str = ""
    rows: Ints | None = field(default=None, compare=False)

    def rank(self) -> tuple[int, int]:
        """Sorts the gravest first."""
        return get_args(Severity).index(self.severity), -self.weight
