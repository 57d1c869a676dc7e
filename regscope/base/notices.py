"""Something that the user should know about a result, though it does not stop it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Remedy:
    """What one click in the window does about a notice."""

    label: str
    action: Literal[
        "drop_model", "correct", "add_fit", "keep_codes", "visible_rows", "show_page", "split_by", "weight_by"
    ]
    argument: str = ""


@dataclass(frozen=True)
class Notice:
    code: str
    text: str
    model: str = ""
    remedy: Remedy | None = None
    weight: int = 50  # from 0 to 100: how much it should change a decision. The heaviest comes first
