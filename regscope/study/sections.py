"""The chapters of evidence that a report may hold, by the names that choose them."""

from collections.abc import Collection

from regscope.base.errors import InputError
from regscope.base.formatting import listing

ALL, NONE = "all", "none"
DETAILS = "details"  # not a chapter: it gives the chosen ones at full length
TITLES = {
    "scores": "More on the scores",
    "changes": "What changed",
    "predictions": "Predictions and errors",
    "comparison": "Which model is better",
    "time": "Over time",
    "ranges": "Ranges",
    "outliers": "Outliers in the data",
    "scenarios": "What if there were outliers",
    "weak-spots": "Where it fails",
    "segments": "Breakdown",
    "calibration": "Calibration",
    "glossary": "What the metrics mean",
    DETAILS: "Every plot and table of these chapters",
}
BY_DEFAULT = tuple(name for name in TITLES if name not in ("calibration", "glossary", DETAILS))


def check_sections(names: Collection[str]) -> None:
    known = [*TITLES, ALL, NONE]
    for name in names:
        if name not in known:
            raise InputError(f'There is no section "{name}".', f"Choose from {listing(known, len(known), 'or')}.")
    if NONE in names and len(names) > 1:
        raise InputError(f'The section "{NONE}" cannot be combined with others.')


def chosen_sections(names: Collection[str]) -> tuple[str, ...]:
    """What the setting comes to, in the report's order."""
    wanted = {*names} if {*names} - {DETAILS} else {*names, *BY_DEFAULT}
    return tuple(name for name in TITLES if name in wanted or ALL in wanted)


def as_setting(ticked: Collection[str]) -> tuple[str, ...]:
    """The setting that comes to these sections."""
    if not {*ticked} - {DETAILS}:
        return (NONE,)
    names = chosen_sections(ticked)
    return () if names == BY_DEFAULT else (ALL,) if len(names) == len(TITLES) else names
