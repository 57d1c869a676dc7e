"""What is kept of a row so that it is known again in a file that was sorted, mended or added to."""

from dataclasses import dataclass, replace

from regscope.base.errors import InputError


@dataclass(frozen=True)
class Marks:
    """The last three fields have an entry for each row."""

    key_columns: tuple[str, ...]  # empty where no columns tell the rows apart
    is_timed: bool  # the keys say when a row is for, so no other row can come to have them
    actual_column: str
    other_columns: tuple[str, ...]
    keys: tuple[tuple[str, ...], ...]
    actuals: tuple[float, ...]
    fingerprints: tuple[int, ...]  # of the cells in `other_columns`

    def __post_init__(self) -> None:
        counts = {len(self.keys), len(self.actuals), len(self.fingerprints)}
        if len(counts) > 1 or any(len(key) != len(self.key_columns) for key in self.keys):
            raise InputError("The marks of the excluded rows are incomplete.")

    def of(self, turns: list[int]) -> "Marks":
        """Those of some of the rows."""
        return replace(
            self,
            keys=tuple(self.keys[turn] for turn in turns),
            actuals=tuple(self.actuals[turn] for turn in turns),
            fingerprints=tuple(self.fingerprints[turn] for turn in turns),
        )
