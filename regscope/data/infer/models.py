"""What is scored: the actual, the models that columns or rows hold, and the features of a fit."""

from collections.abc import Sequence
from dataclasses import replace

from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.data import limits
from regscope.data.build.builder import Builder
from regscope.data.build.derive import unknown_operand
from regscope.data.formulas import columns_in
from regscope.data.infer.long_layout import LongLayout, SettingRules
from regscope.data.infer.pivoting import PivotRules
from regscope.data.infer.profile import Profiles
from regscope.data.infer.roles import RoleRules, ScoredColumns
from regscope.data.infer.scored_models import all_but, ask_which
from regscope.data.infer.settings import names_a_setting
from regscope.data.names import fold
from regscope.data.plan import CHOSEN, Decision, Plan, chosen
from regscope.data.tables.fields import Field


class ModelRules:
    """`naming` holds the columns that are said or thought to name each row's model."""

    def __init__(self, builder: Builder, plan: Plan, naming: Sequence[Field]) -> None:
        self._builder, self._plan, self._roles, self._naming = builder, plan, plan.roles, naming
        (self._catalog, self._blends), self._join = builder.columns(plan), builder.join(plan)
        self._profiles = Profiles(self._catalog, self._join.partners)
        # A prediction's name that is no column's may be that of a model in a long layout.
        self._wanted = [name for name in self._roles.predicted or () if not self._catalog.find_or_none(name)]
        self._files_are_models = self._roles.files_as == "models" and plan.sources[0].append is not None

    def infer(self) -> Plan:
        columns = self._scored_columns(self._naming)
        layout = self._layout(columns)
        if not set(layout.columns) <= set(
            self._naming
        ):  # n.trees, now known for a setting, may have passed for a model
            columns = self._scored_columns(layout.columns)
        plan = replace(self._plan, side_targets=columns.side_targets)
        plan = self._with_pivot(
            plan.decide(actual=columns.actual, predicted=columns.predicted, features=columns.features), layout
        )
        if plan.pivot is not None:
            return self._with_hidden_models(plan)
        self._refuse_unknown_names()
        return plan

    def _fields(self, *names: str | None) -> list[Field]:
        return [source for name in names if name for source in self._catalog.find(name).sources]

    def _scored_columns(self, naming: Sequence[Field]) -> ScoredColumns:
        roles, keys = self._roles, [field for key in self._join.keys for field in key]
        taken = {
            *naming,
            *keys,
            *self._fields(roles.cluster, roles.weight, roles.split, *(() if keys else roles.keys or ())),
        }
        if self._wanted:
            roles = replace(
                roles, predicted=tuple(name for name in roles.predicted or () if name not in self._wanted) or None
            )
        try:
            return RoleRules(self._profiles, taken, roles, self._plan.choices.fitting).infer()
        except InputError:
            if not naming:
                self._refuse_unknown_names()
            raise

    def _refuse_unknown_names(self) -> None:
        """Where the table has no models in its rows, every name must be a column's."""
        for name, expression in self._blends.items():
            unknown = next(column for column in columns_in(expression) if not self._catalog.find_or_none(column))
            raise unknown_operand(name, unknown, self._catalog)
        if self._wanted:
            raise self._catalog.unknown(self._wanted[0], range(len(self._catalog.tables)))

    def _main_predictions(self, names: Sequence[str]) -> list[Field]:
        return [field for field in map(self._catalog.find, names) if field.place == 0]

    def _layout(self, columns: ScoredColumns) -> LongLayout:
        roles, predicted = self._roles, self._main_predictions(columns.predicted.value)
        if roles.model_column == "" or roles.model_settings == () or roles.by_position or not predicted:
            return LongLayout(self._naming)
        if roles.predicted is None or self._wanted:
            predicted = [field for field in predicted if not names_a_setting(field)] or predicted
        taken = self._fields(
            roles.cluster, roles.order, roles.target_column, roles.weight, roles.split, *columns.features.value
        )
        actual = self._catalog.find(columns.actual.value, self._catalog.truth)
        return SettingRules(self._catalog, self._builder.coder, self._join, roles, actual, predicted, taken).find(
            self._naming
        )

    def _with_pivot(self, plan: Plan, layout: LongLayout) -> Plan:
        given, predicted = self._roles, self._main_predictions(plan.roles.predicted or ())
        is_given, step, findings = bool(given.model_column or given.model_settings), None, []
        if layout.columns and (predicted or given.model_column):
            actual = self._catalog.find(plan.roles.actual or "", self._catalog.truth)
            rules = PivotRules(self._builder, plan, layout, actual, predicted, is_given or self._files_are_models)
            if (step := rules.infer()) is None and rules.rows.model_count > 1:
                text = f"Rows do not repeat for each {layout.columns[0].name}, so all of them are scored together."
                findings.append(Finding("models_pooled", text, severity="check"))
        if step is None:
            pooled = tuple(field.name for field in layout.columns[:1])
            return plan.decide(
                model_column=Decision("", given=given.model_column == "", alternatives=pooled, findings=(*findings,))
            )
        reason = CHOSEN if is_given else "the same observations stand again under each of its values"
        return replace(plan, pivot=Decision(step, reason, is_given)).decide(
            model_column=Decision(step.columns[0], reason, is_given),
            model_settings=Decision(
                step.columns[1:] or (given.model_settings and None), reason, given.model_settings is not None
            ),
        )

    def _with_hidden_models(self, plan: Plan) -> Plan:
        """Naming some of a long layout's models, or only a blend of them, hides the others."""
        wanted = {fold(name) for name in self._wanted}
        blends = tuple(name for name in self._blends if fold(name) in wanted)
        names = [name for name in self._wanted if fold(name) not in map(fold, blends)]
        predicted, pivot = plan.decisions["predicted"], self._builder.pivot(plan)
        assert pivot is not None
        plan = plan.decide(
            predicted=replace(predicted, value=(*predicted.value, *blends), given=predicted.given or bool(blends))
        )
        if names or (blends and len(self._wanted) == len(self._roles.predicted or ())):
            return plan.decide(hidden_models=chosen(all_but(names, self._builder.observations(plan).held_models)))
        if not plan.roles.hidden_models and len(pivot.positions) * len(predicted.value) > limits.MAX_MODELS:
            observations = self._builder.observations(plan)
            models = observations.held_models
            if len(models) > limits.MAX_MODELS:
                raise ask_which(models, observations.columns.shared(observations.columns.actual, models).numbers())
        return plan
