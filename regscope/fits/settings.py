"""What to fit, and which rows to hold out."""

from dataclasses import dataclass

from regscope.errors import InputError

METHODS = {"ols": "Least squares", "huber": "Huber", "theil-sen": "Theil–Sen"}
HIGHEST_DEGREE = 15


@dataclass(frozen=True)
class Fitting:
    methods: tuple[str, ...] = ()  # empty: least squares where the file has no predictions
    degree: int = 1
    intercept: bool = True
    holdout: float | None = None  # None: a quarter, given enough rows
    seed: int = 0

    def __post_init__(self) -> None:
        for method in self.methods:
            if method not in METHODS:
                raise InputError(f"There is no fit called {method!r}. The fits are {', '.join(METHODS)}.")
        if not 1 <= self.degree <= HIGHEST_DEGREE:
            raise InputError(f"The degree must be from 1 to {HIGHEST_DEGREE}.")
        if self.holdout is not None and not 0 <= self.holdout < 1:
            raise InputError("The holdout is a share of the rows, from 0 up to but not including 1, such as 0.25.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}.")
