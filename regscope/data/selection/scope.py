"""From all the usable observations to those that the review speaks of: the filter's, of one target and one part."""

from dataclasses import replace
from itertools import compress
from typing import Literal

import numpy as np

from regscope.base.arrays import Bools
from regscope.base.errors import InputError, Question
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.base.parallel import spans
from regscope.data.build.dataset import Dataset, Extent
from regscope.data.build.ledger import LedgerEntry, Screen
from regscope.data.plan import Decision, Use
from regscope.data.selection.common_rows import choose_models
from regscope.data.selection.conditions import Among, Condition, label_called, parse_condition, values_that_exist
from regscope.data.source import ALL_PARTS, Scope
from regscope.data.tables.column_view import as_picks
from regscope.data.tables.keys import dense


def narrow(whole: Dataset, scope: Scope, fitting: bool) -> Dataset:
    """For a fit, the split's training part stays in beside the part that is scored."""
    chooser = _Chooser(whole)
    conditions = [parse_condition(text, whole) for text in scope.where]
    for condition in conditions:
        chooser.meet(condition)
    target, targets = chooser.choose_target(scope.target)
    part, parts, held_out = chooser.choose_part(scope.part, fitting)
    models, partial = chooser.choose_models()
    chosen = chooser.chosen
    extent = Extent(
        whole,
        slice(None) if chosen.all() else as_picks(np.flatnonzero(chosen)),
        replace(scope, where=tuple(condition.text for condition in conditions), part=part, target=target),
        tuple(condition.words for condition in conditions),
        parts,
        targets,
        None if held_out is None else held_out[chosen],
        partial,
    )
    used = [whole.roles.split, whole.roles.target_column, *(condition.column for condition in conditions)]
    findings = [*chooser.findings, *(finding for name in filter(None, used) for finding in whole.label_findings(name))]
    ranked = replace(whole, models={name: whole.models[name] for name in models})
    return replace(
        ranked if chosen.all() else ranked.take(chosen),
        extent=extent,
        ledger=(*whole.ledger, *chooser.ledger),
        facts=tuple(dict.fromkeys((*whole.facts, *findings))),
    )


def of_one_model(dataset: Dataset, name: str) -> Dataset:
    """Every row in the dataset's scope that this model predicts, with no other model."""
    assert dataset.extent is not None
    whole = dataset.whole
    return narrow(replace(whole, models={name: whole.models[name]}), dataset.extent.scope, fitting=False)


def with_clusters(dataset: Dataset, column: str, decision: Decision[str]) -> Dataset:
    """Numbered over the whole file, as when the column is named, so that a saved project holds out the same rows."""
    assert dataset.extent is not None
    codes, plan = dataset.whole.views[column].clusters(), dataset.plan.decide(cluster=decision)
    extent = replace(dataset.extent, whole=replace(dataset.whole, clusters=codes, plan=plan))
    codes = codes if len(codes) == len(dataset.rows) else dense(codes[extent.positions])[0]
    return replace(dataset, clusters=codes, plan=plan, extent=extent)


class _Chooser:
    def __init__(self, whole: Dataset) -> None:
        self._whole = whole
        self.chosen = np.ones(len(whole.rows), np.bool_)
        self.ledger: list[LedgerEntry] = []
        self.findings: list[Finding] = []

    def meet(self, condition: Condition) -> None:
        whole, mask = self._whole, condition.mask(self._whole)
        wanted = condition.labels if isinstance(condition, Among) else ()
        if not (mask & self.chosen).any():
            alone = self.chosen.all() or not mask.any()
            exist = values_that_exist(whole if alone else whole.take(self.chosen), condition.column, wanted)
            where = "" if alone else "In the rows that the other conditions leave, "
            raise InputError(f"No row is left where {condition.words}. {where}{exist}.")
        if isinstance(condition, Among) and (unmatched := condition.unmatched(whole)):
            named = listing(label or "blank" for label in unmatched)
            text = f"The filter names {named}, which no row has as its {condition.column}."
            self.findings.append(Finding("filter_unmatched", text, weight=70, severity="check"))
        self._keep(mask, f"outside the filter, where {condition.words}", "filtered")

    def choose_target(self, wanted: str | None) -> tuple[str | None, list[str]]:
        """The one that is reviewed, and all that there are."""
        column = self._whole.roles.target_column
        if not column:
            if wanted is not None:
                hint = "Name it with --target-column. Where targets stand side by side, choose one with --actual."
                raise InputError(
                    f'The target "{wanted}" cannot be chosen: no column names the target of each row.', hint
                )
            return None, []
        targets = [label for label in self._present(column) if label]
        if not targets:
            raise InputError(f"{column} is empty in every row that is left, so there is no target.")
        target = (
            (targets[0] if len(targets) == 1 else None) if wanted is None else self._called(wanted, column, targets)
        )
        if target is None:
            lacking = "" if wanted is None else f'There is no target "{wanted}". '
            raise Question(
                f"{lacking}The column {column} names different quantities, which are reviewed one at a time. "
                f"Which target should be reviewed? The candidates are {listing(targets, 20)}.",
                "Use --target NAME or, if they are one quantity, --target-column none.",
                "stacked_target",
                targets,
            )
        self._keep(Among(column, (target,)).mask(self._whole), f"{column} is not {target}", "aside")
        return target, targets

    def choose_part(self, wanted: str | None, fitting: bool) -> tuple[str | None, dict[str, Use | None], Bools | None]:
        """The one that is scored, all that there are, and for a fit the rows that it must not train on."""
        whole, column = self._whole, self._whole.roles.split
        if not column:
            if wanted not in (None, ALL_PARTS):
                raise InputError(
                    f'The part "{wanted}" cannot be chosen: no column marks a split.', "Name it with --split."
                )
            return None, {}, None
        uses = whole.plan.part_uses
        present = sorted(filter(None, self._present(column)), key=lambda label: uses.get(label, len(Use)))
        parts = {label: uses.get(label) for label in present}
        part = _most_held_out(parts) if wanted is None else self._called(wanted, column, present)
        if not parts or (part is None and str(wanted).strip().lower() == ALL_PARTS):
            return ALL_PARTS, parts, None
        if part is None:
            lacking = "" if wanted is None else f'There is no part "{wanted}". '
            raise Question(
                f"{lacking}Which part of {column} should be scored? The candidates are {listing(present, 20)}.",
                "Use --part VALUE, or --part all.",
                "part",
                present[::-1],
            )
        # Where no label tells which rows are for training, all the others are.
        trained_on = {Use.TRAINING} if Use.TRAINING in uses.values() else set(parts.values())
        is_held_out = fitting and parts[part] is not Use.TRAINING
        training = {label for label, use in parts.items() if use in trained_on} - {part} if is_held_out else set()
        for label in self._present(column):
            if label not in (part, *training):
                other = Among(column, (label,))
                self._keep(~other.mask(whole), f"{other.words}, not {part}", "aside")
        return part, parts, Among(column, (part,)).mask(whole) if training else None

    def choose_models(self) -> tuple[list[str], tuple[str, ...]]:
        """Those that are ranked, on the rows that all of them predict, and those that predict too few."""
        models = self._whole.models
        if not any(model.gaps for model in models.values()):
            return list(models), ()
        ranked, partial, findings = choose_models(models, self.chosen)
        screen = Screen(self._whole.rows)
        for name in ranked:
            screen.drop_among(models[name].gaps, self.chosen)
        self.chosen &= screen.usable
        self.ledger += screen.entries
        self.findings += findings
        return ranked, partial

    def _present(self, column: str) -> list[str]:
        codes, labels = self._whole.labels(column)
        used = np.zeros(len(labels) + 1, np.bool_)
        for span in spans(len(codes)):
            used[(codes[span] + 1) * self.chosen[span]] = True  # no branch for each row, as picking them has
        return list(compress(labels, used[1:]))

    def _called(self, wanted: str, column: str, labels: list[str]) -> str | None:
        return label_called(wanted, labels, self._whole.column(column).kind == "number")

    def _keep(self, mask: Bools, reason: str, kind: Literal["filtered", "aside"]) -> None:
        if len(rows := self._whole.rows[self.chosen & ~mask]):
            self.ledger.append(LedgerEntry(reason, rows, kind=kind))
            self.chosen &= mask


def _most_held_out(parts: dict[str, Use | None]) -> str | None:
    """None where the labels do not tell."""
    known = {label: use for label, use in parts.items() if use is not None}
    if len(parts) == 1:
        return next(iter(parts))
    best = [label for label, use in known.items() if use == max(known.values())]
    return best[0] if len(best) == 1 and (known[best[0]] is not Use.TRAINING or len(known) == len(parts)) else None
