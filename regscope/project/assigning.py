"""Giving a column a role, or taking one from it, as a change of the Spec."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from regscope.base.errors import InputError
from regscope.base.options import changed, settings_of
from regscope.data.plan import COLUMN_ROLES
from regscope.data.source import Roles
from regscope.study.spec import Spec

IGNORED = "ignored"
# A column has at most one of these, and then no other. The rest go together, as a key may also tell series apart.
EXCLUSIVE_ROLES = ("actual", "predicted", "features", "weight", "model_column", "model_settings", IGNORED)


def holders(roles: Roles, role: str) -> tuple[str, ...]:
    """The columns that have the role."""
    value = getattr(roles, role) or ()
    return (value,) if isinstance(value, str) else value


def with_role(spec: Spec, shown: Roles, column: str, role: str, has_it: bool = True) -> Spec:
    """`shown` holds the roles with every guess filled in. The role "" takes them all from the column."""
    rivals = [other for other in (*COLUMN_ROLES, IGNORED) if not role or {role, other} & {*EXCLUSIVE_ROLES}]
    losing = [other for other in rivals if other != role] if has_it else [role]
    changes = {other: _without(shown, other, column) for other in losing if column in holders(shown, other)}
    if role in ("actual", IGNORED) and changes.get("predicted") == ():
        changes["predicted"] = None  # they are guessed again, and no line is fitted in their place
    if role and has_it:
        is_repeated = settings_of(Roles)[role].option.repeated
        changes[role] = tuple(dict.fromkeys((*holders(shown, role), column))) if is_repeated else column
    return with_roles(spec, **changes)


def with_roles(spec: Spec, **changes: Any) -> Spec:
    """With these roles chosen, and whatever rested on their former columns open to a guess again."""
    roles = spec.roles
    resting = {
        "order": ("series", "origin", "horizon"),
        "model_column": ("model_settings", "keys"),
        "actual": [role for role in ("predicted", "features") if role in roles.guessed],
        "files_as": [role for role in ("model_column", "model_settings", "keys", "series") if role in roles.guessed],
    }
    again: dict[str, Any] = {other: None for role in changes for other in resting.get(role, ())}
    if "model_column" in changes:
        again["hidden_models"] = ()
    if "predicted" in changes and not changes["predicted"]:
        again["features"] = roles.features or None
    scope = {choice: None for role, choice in (("split", "part"), ("target_column", "target")) if role in changes}
    return changed(replace(spec, roles=roles.choosing(**again | changes)), {"scope": scope})


def _without(shown: Roles, role: str, column: str) -> object:
    if settings_of(Roles)[role].option.repeated:
        return tuple(name for name in holders(shown, role) if name != column)
    return None if role == "actual" else ""


def with_formula(spec: Spec, name: str, formula: str | None, former_name: str = "") -> Spec:
    """With a new column, in the place of any former one. With no formula, the column and its roles are gone."""
    roles, gone = spec.roles, former_name if former_name != name or formula is None else ""
    formulas = [(name, formula or "") if known == former_name else (known, text) for known, text in roles.derived]
    formulas += [] if former_name else [(name, formula or "")]
    freed: dict[str, Any] = {
        role: _without(roles, role, gone) or settings_of(Roles)[role].default
        for role in (*COLUMN_ROLES, IGNORED)
        if gone in holders(roles, role)
    }
    derived = tuple((known, text) for known, text in formulas if text)
    return replace(spec, roles=roles.choosing(**freed, derived=derived), by="" if spec.by == gone else spec.by)


def with_models(spec: Spec, shown: Roles, choices: Sequence[str], names: Sequence[str]) -> Spec:
    """With just these of the `choices` scored. In a long layout the others are hidden, and its columns stay."""
    if not shown.model_column:
        return with_roles(spec, predicted=tuple(names))
    if not names:
        raise InputError("Keep at least one model ticked.")
    blends = [name for name, _ in shown.derived if name in choices]
    columns = [name for name in shown.predicted or () if name not in blends]
    hidden = tuple(name for name in choices if name not in names and name not in blends)
    predicted = {"predicted": (*columns, *(name for name in names if name in blends))} if blends else {}
    return with_roles(spec, hidden_models=hidden, **predicted)
