"""Problems that the user can act on. Anything else that is raised is a fault of ours."""

from collections.abc import Sequence
from typing import Literal

OUT_OF_MEMORY = "There is not enough memory for this. Close other programs, or use fewer rows or models."

Topic = Literal[
    "actual",
    "predicted",
    "target",
    "features",
    "keys",
    "lookup_keys",
    "derived",
    "files_as",
    "decimal",
    "day_first",
    "stacked_target",
    "part",
]


class InputError(Exception):
    """The input or the settings cannot be used.

    `message` suits every door, so it names no option. `hint` is the command line's way out ("Use --header-row N.").
    """

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.message = message
        self.hint = hint


class Question(InputError):
    """The file can be read in more than one way, and only the user can say which.

    `choices` are the possible answers, likeliest first. `best` are those to propose, which is the first unless they
    are given. `source` names the file that a reading question is about.
    """

    def __init__(
        self, message: str, hint: str, topic: Topic, choices: Sequence[str], source: str = "", best: Sequence[str] = ()
    ) -> None:
        super().__init__(message, hint)
        self.topic = topic
        self.choices = tuple(choices)
        self.source = source
        self.best = tuple(best or choices[:1])


class UnusableBaseline(InputError):
    """The review itself may be sound."""
