"""Something that the user should know about a result, though it does not stop it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    code: str
    text: str
    model: str = ""
