"""Which columns a fit uses when none are named, and why it leaves out the others."""

from collections.abc import Sequence

import numpy as np

from regscope.base.errors import InputError
from regscope.data import vocabulary
from regscope.data.infer.asking import ask
from regscope.data.infer.profile import Profiles
from regscope.data.tables.fields import Field


def guess_features(
    profiles: Profiles, actual: Field, columns: Sequence[Field], free: Sequence[Field], must_ask: bool
) -> tuple[list[Field], dict[Field, str]]:
    """The features, and the reason for each other one of `columns`. Only those that are `free` can be features."""
    pool = [field for field in free if field.cells.kind == "number"]
    if not pool:
        raise InputError(f"There is no column of predictions or features to go with {actual.name}.")
    flaws = {field: _flaw(profiles, actual, field) for field in pool}
    usable = [field for field in pool if not flaws[field]]
    partner = _numbered_partner(actual, pool)
    if must_ask or partner or not usable:
        raise ask(
            "features", f"Which columns should {actual.name} be fitted on?", partner + usable, pool, partner or usable
        )
    reasons = {field: flaws[field] if field in flaws else _kind(field) for field in columns if not field.is_index}
    return usable, {field: reason for field, reason in reasons.items() if reason}


def _numbered_partner(actual: Field, pool: Sequence[Field]) -> list[Field]:
    """x2 for y2, where each y has an x: these may be separate sets of data, or one with several targets."""
    xs = {vocabulary.number_after("x", field.heading): field for field in pool}
    ys = {vocabulary.number_after("y", field.heading) for field in (actual, *pool)} - {""}
    own = vocabulary.number_after("y", actual.heading)
    return [xs[own]] if own and len(ys) > 1 and ys == set(xs) - {""} else []


def _flaw(profiles: Profiles, actual: Field, field: Field) -> str:
    values = profiles.sample(field)
    known = values[np.isfinite(values)]
    if vocabulary.says_predicted(field.heading) or vocabulary.names_an_error(field.heading, actual.heading):
        return "a model's output"
    if all(vocabulary.number_after("y", column.heading) for column in (actual, field)):
        return "another target"
    if vocabulary.names_row_weights(field.heading):
        return "weights"
    if 2 * len(known) <= len(values):
        return "mostly empty"
    return "constant" if known.min() == known.max() else ""


def _kind(field: Field) -> str:
    if field.cells.is_empty():
        return "empty"
    if field.is_id or field.cells.kind == "number":
        return "id"
    return "dates" if field.cells.kind == "date" else "text"
