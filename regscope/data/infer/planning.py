"""Inferring a Plan: each rule in turn, on what the decisions before it have made of the tables."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from regscope.base.errors import InputError
from regscope.base.findings import Finding, Remedy
from regscope.base.progress import announce
from regscope.data import vocabulary
from regscope.data.build.builder import Builder
from regscope.data.build.dataset import Dataset
from regscope.data.infer.asking import with_reasons
from regscope.data.infer.clusters import cluster_findings
from regscope.data.infer.dependence import guess_clusters
from regscope.data.infer.joining import infer_join
from regscope.data.infer.models import ModelRules
from regscope.data.infer.range_pairing import infer_ranges
from regscope.data.infer.sources import infer_sources
from regscope.data.infer.splits import split_column, uses_of
from regscope.data.infer.targets import target_column
from regscope.data.infer.timing import infer_time
from regscope.data.names import fold
from regscope.data.plan import Choices, Decision, Plan, chosen
from regscope.data.tables.column_view import ColumnView

_KEPT = "as it was guessed before"


def infer(builder: Builder, choices: Choices) -> Plan:
    """Raises a Question where a decision is in doubt.

    An earlier guess holds whatever the rules say now. They are asked all the same, for their reasons and warnings.
    """
    announce("Lining up rows")
    given = choices.roles
    if not (kept := {role: value for role in given.guessed if (value := getattr(given, role)) is not None}):
        return _infer(builder, choices)
    fresh = None
    with suppress(InputError):
        fresh = _infer(builder, replace(choices, roles=given.without_guesses(but=["cluster"])))
    agreed = {role for role, value in kept.items() if fresh and (getattr(fresh.roles, role) or None) == (value or None)}
    plan = replace(fresh, choices=choices) if fresh and agreed == set(kept) else _infer(builder, choices)
    for role in kept.keys() & plan.decisions.keys():
        if fresh and role in agreed & fresh.decisions.keys() - {"cluster"}:
            plan = plan.decide(**{role: fresh.decisions[role]})
        else:
            plan = plan.decide(**{role: _as_kept(builder, plan, role, fresh)})
    return plan


def _as_kept(builder: Builder, plan: Plan, role: str, fresh: Plan | None) -> Decision[object]:
    decision = replace(plan.decisions[role], reason=_KEPT, given=False)
    if role == "cluster" and decision.value:
        field = builder.observed(plan).view(decision.value).field
        return replace(decision, findings=cluster_findings(field, "its rows were found to be alike"))
    if role == "predicted" and fresh and decision.value:
        reasons = {
            **fresh.decisions[role].by_column,
            **dict.fromkeys(fresh.roles.predicted or (), "not among the saved models"),
        }
        unscored = {name: reason for name, reason in reasons.items() if name not in decision.value}
        return _with_passed_over(plan.decide(predicted=replace(decision, by_column=unscored))).decisions[role]
    return decision


def _infer(builder: Builder, choices: Choices) -> Plan:
    plan, naming = infer_join(builder, infer_sources(builder, choices))
    plan = ModelRules(builder, _with_weight_and_split(builder, plan), naming).infer()
    plan = _with_keys(builder, plan)
    dataset = builder.observed(plan)
    free = _free_columns(dataset)
    plan = _with_target(_with_part_uses(plan, dataset), dataset, free)
    free = [view for view in free if view.field.name != plan.roles.target_column]
    if not plan.roles.weight:
        plan = plan.decide(weight=replace(plan.decisions["weight"], findings=tuple(_unused_weights(free))))
    plan = infer_time(builder, plan.decide(cluster=_named_clusters(dataset, free)), free)
    plan = _with_passed_over(replace(plan, ranges=infer_ranges(builder.observed(plan), choices.ranges)))
    _check_ignored(builder, plan)
    return plan


def _with_weight_and_split(builder: Builder, plan: Plan) -> Plan:
    catalog, given = builder.columns(plan)[0], plan.choices.roles
    split = split_column(catalog, given)
    name = split.name if split else ""
    return plan.decide(
        weight=chosen(catalog.find(given.weight).name if given.weight else ""),
        split=Decision(name, "it marks training and held-out rows") if given.split is None else chosen(name),
    )


def _with_keys(builder: Builder, plan: Plan) -> Plan:
    """The keys of the join or the pivot, under the names that find them again."""
    given, join, catalog = plan.choices.roles.keys, builder.join(plan), builder.columns(plan)[0]
    if given and join.keys:
        return plan.decide(keys=chosen(given))
    # Of a key's columns, the first that has a name finds the others again.
    keys = [next((field for field in key if field.heading), key[0]) for key in join.keys]
    keys = keys or [catalog.find(name) for name in (plan.pivot.value.keys if plan.pivot else given or ())]
    names = tuple(dict.fromkeys(field.own_name for field in keys))
    reason = plan.join.reason if plan.join else "it tells which rows are the same observation"
    return plan.decide(keys=chosen(names) if given else Decision(names, reason))


def _free_columns(dataset: Dataset) -> list[ColumnView]:
    taken = {dataset.roles.split, *dataset.features}
    views = dataset.guessable_columns.items()
    return [view for name, view in views if name not in taken and view.field not in dataset.disputed]


def _with_part_uses(plan: Plan, dataset: Dataset) -> Plan:
    if not (split := plan.roles.split):
        return plan
    return replace(plan, part_uses=uses_of(dataset.view(split).field.heading, dataset.labels(split)[1]))


def _with_target(plan: Plan, dataset: Dataset, free: Sequence[ColumnView]) -> Plan:
    if (given := plan.choices.roles.target_column) is None:
        view = target_column(free, dataset.view(plan.roles.actual or "").field.heading, dataset.actual)
        decision = Decision(view.field.name if view else "", "it names different quantities")
    else:
        decision = chosen(given and dataset.column(given).name)
    models = plan.decisions["model_column"]
    if decision.value in models.alternatives:  # its rows are not pooled after all
        plan = plan.decide(model_column=replace(models, findings=()))
    return plan.decide(target_column=decision)


def _unused_weights(views: Sequence[ColumnView]) -> Iterator[Finding]:
    """Weights that a model was trained with need not be those that it is judged by, so they are only offered."""
    for view in views:
        if view.field.cells.kind == "number" and vocabulary.names_row_weights(view.field.heading):
            weights, name = view.take(view.field.numbers(ask=False)), view.field.name
            if 0 <= np.fmin.reduce(weights) < np.fmax.reduce(weights):
                text = f"{name} looks like a column of weights, but every row counts the same here."
                yield Finding(
                    "weights_unused",
                    text,
                    remedy=Remedy(f"Weight by {name}", "weight_by", name),
                    weight=55,
                    severity="check",
                )


def _named_clusters(dataset: Dataset, free: Sequence[ColumnView]) -> Decision[str]:
    if (given := dataset.roles.cluster) is not None:
        return chosen(given and dataset.view(given).field.name)
    view = guess_clusters(free)
    return Decision(view.field.name if view else "", "an id that repeats")


def _with_passed_over(plan: Plan) -> Plan:
    """Only now is it known which look-alikes of a prediction are part of a range."""
    predicted, roles = plan.decisions["predicted"], plan.roles
    busy = {*predicted.value, *plan.ranges.value.columns, roles.actual}
    unscored = {name: reason for name, reason in predicted.by_column.items() if name not in busy}
    findings = (
        (Finding("columns_passed_over", f"Not scored: {with_reasons(unscored, 20)}.", severity="check"),)
        if unscored
        else ()
    )
    return plan.decide(predicted=replace(predicted, findings=findings))


def _check_ignored(builder: Builder, plan: Plan) -> None:
    catalog, roles = builder.columns(plan)[0], plan.roles
    as_read = {fold(name) for files in builder.files for table in files.tables for name in table.cells}
    used = [
        roles.actual,
        roles.weight,
        roles.order,
        roles.cluster,
        roles.split,
        roles.target_column,
        roles.model_column,
    ]
    used += [*(roles.predicted or ()), *(roles.features or ()), *(roles.series or ()), *plan.ranges.value.columns]
    for name in roles.ignored:
        if (field := catalog.find_or_none(name)) is None and fold(name) not in as_read:
            raise catalog.unknown(name, range(len(catalog.tables)))
        if field is not None and field.name in used:
            raise InputError(f"{field.name} cannot both be ignored and have a role.")
