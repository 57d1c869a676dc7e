"""Which columns hold the actuals, the predictions and the features, going by names and by a sample of values."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from regscope.base.errors import InputError, Question
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.infer.actuals import ActualRules
from regscope.data.infer.asking import ask, with_reasons
from regscope.data.infer.differences import error_columns
from regscope.data.infer.features import guess_features
from regscope.data.infer.hidden import hidden_findings, is_hidden, possible_actuals
from regscope.data.infer.predictions import PredictionRules
from regscope.data.infer.profile import Profiles
from regscope.data.infer.range_owners import refuse_bare_quantiles
from regscope.data.infer.side_targets import side_targets
from regscope.data.plan import Decision, chosen
from regscope.data.source import Roles
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import data_rows
from regscope.data.values.numerals import is_gap, is_number

Names = tuple[str, ...]


@dataclass(frozen=True)
class ScoredColumns:
    actual: Decision[str]
    predicted: Decision[Names]
    features: Decision[Names]
    # Where targets stand side by side: every actual's name, this one's too, with the names of its predictions.
    side_targets: dict[str, Names]


class RoleRules:
    """`taken` columns have another role. `fitting` says that a fit is wanted even if there are predictions."""

    def __init__(self, profiles: Profiles, taken: Collection[Field], roles: Roles, fitting: bool) -> None:
        self._catalog, self._profiles, self._roles, self._fitting = profiles.catalog, profiles, roles, fitting
        self._columns = [field for field in self._catalog.candidates if field not in taken]
        usable = [
            field
            for field in self._columns
            if not field.is_id and (field.cells.kind == "number" or _is_named_for_it(field))
        ]
        self._hidden = list(filter(is_hidden, usable))
        usable = [field for field in usable if not is_hidden(field)]
        self._usable = [field for field in _once_each(profiles, usable) if not self._counts_rows(field, usable)]
        self._given_actual, self._given_predicted, self._given_features = self._given()
        self._for_fit = bool(self._given_features) or fitting
        self._targets = side_targets(profiles, self._usable)

    def infer(self) -> ScoredColumns:
        actual, decided = self._actual()
        targets = self._targets if actual in self._targets else {}
        predicted = self._predicted(actual, targets)
        features = self._features(actual, predicted.value)
        used = {actual.name, *predicted.value, *features.value}
        hidden = hidden_findings(self._columns, [field for field in self._columns if field.name in used], actual)
        names = {target.name: _names(fields) for target, fields in targets.items()}
        return ScoredColumns(replace(decided, findings=tuple(hidden)), predicted, features, names)

    def _free(self, *more: Field) -> list[Field]:
        """The usable columns that have been given no role, and are not among these."""
        given = {self._given_actual, *self._given_predicted, *self._given_features, *more}
        return [field for field in self._usable if field not in given]

    def _given(self) -> tuple[Field | None, list[Field], list[Field]]:
        catalog, roles = self._catalog, self._roles
        actual = catalog.find(roles.actual, catalog.truth) if roles.actual else None
        features = list(dict.fromkeys(catalog.find(name) for name in roles.features or ()))
        predicted = list(dict.fromkeys(field for name in roles.predicted or () for field in self._named(name)))
        if predicted == [actual]:
            raise InputError(f"{predicted[0].name} cannot be both the actual and the prediction.")
        if features == [actual] and roles.predicted is None:
            raise InputError(f"{features[0].name} is the target, so it cannot be the feature too.")
        # A column that becomes the actual gives up its other role.
        predicted = [field for field in predicted if field is not actual]
        features = [field for field in features if field is not actual]
        return actual, predicted, features

    def _named(self, name: str) -> list[Field]:
        return self._catalog.matching(name, self._catalog.predicting) or [self._catalog.find(name)]

    def _actual(self) -> tuple[Field, Decision[str]]:
        if self._given_actual is not None:
            return self._given_actual, chosen(self._given_actual.name)
        if (hidden := self._hidden_actual()) is not None:
            return hidden, Decision(hidden.name, "named as an actual, though the sheet hides it")
        predicted, free = self._given_predicted, self._free()
        offered = [
            target
            for target, models in self._targets.items()
            if target in free and (not predicted or {*predicted} & {*models})
        ]
        rules = ActualRules(self._profiles, free, predicted, offered)
        actual, reason = rules.choose(self._for_fit or self._roles.predicted == ())
        return actual, Decision(actual.name, reason)

    def _hidden_actual(self) -> Field | None:
        """Without it, a column in view would be taken for the actual."""
        given = {*self._given_predicted, *self._given_features}
        hidden = [field for field in self._hidden if field not in given and field.place == self._catalog.truth]
        if not hidden:
            return None
        likely = possible_actuals(hidden, self._usable)
        if len(likely) == 1 and vocabulary.actual_rank(likely[0].heading) >= 3:
            return likely[0]
        visible = [field for field in self._usable if field.place == self._catalog.truth]
        if likely or all(vocabulary.says_predicted(field.heading) for field in visible):
            question = "The sheet hides a column that may hold the actuals. Which column holds the actual values?"
            raise ask("actual", question, likely or hidden, visible)
        return None

    def _predicted(self, actual: Field, targets: dict[Field, list[Field]]) -> Decision[Names]:
        """Its `by_column` also says why each look-alike is left out."""
        if self._roles.predicted is not None:
            return chosen(_names(self._given_predicted))
        foreign = [field for target, fields in targets.items() if target is not actual for field in (target, *fields)]
        free, ours = self._free(actual, *foreign), targets.get(actual, [])
        reasons: dict[Field, str] = {}
        unscored: dict[Field, str] = {}
        for place in self._catalog.predicting:
            rules = PredictionRules(self._profiles, actual, free, place)
            models = {field: "named after this target" for field in free if field in ours and field.place == place}
            if not models and not (ours and place == actual.place):
                models = self._of_table(rules, actual, place, list(reasons))
            reasons |= models
            unscored |= rules.left_out(
                list(models), "not named for this target" if ours else "not named as a prediction"
            )
        if not reasons and not self._for_fit:
            self._refuse_a_fit(actual)
        by_column = {field.name: reason for field, reason in (unscored | reasons).items()}
        return Decision(_names(list(reasons)), by_column=by_column if reasons else {})

    def _of_table(
        self, rules: PredictionRules, actual: Field, place: int, earlier: Sequence[Field]
    ) -> dict[Field, str]:
        """A table that does not hold the actual is there for its predictions. The `earlier` ones stay in any answer."""
        expected = bool(self._roles.model_column) or place != actual.place
        try:
            models = rules.choose(self._for_fit and not expected, expected)
            if models or place == actual.place or self._for_fit:
                return models
            refuse_bare_quantiles(self._profiles, actual, [field for field in self._free() if field.place == place])
            name = self._catalog.tables[place].source.name
            numeric = [field for field in self._catalog.within(place) if field.cells.kind == "number"]
            raise ask("predicted", f"Which columns of {name} hold the predictions?", rules.pool, numeric)
        except Question as question:
            if not earlier:
                raise
            hint = f"{question.hint} For a file of features, use --lookup."
            raise Question(question.message, hint, "predicted", question.choices, best=_names(earlier)) from None

    def _refuse_a_fit(self, actual: Field) -> None:
        """Where no prediction was found, but there is a sign of one."""
        hidden, free = [field for field in self._hidden if field is not actual], self._free(actual)
        likely = [
            field
            for field in hidden
            if vocabulary.says_predicted(field.heading) or self._profiles.is_near(actual, field)
        ]
        if likely or (hidden and not free):
            question = "The sheet hides the columns that may be predictions. Which columns hold the predictions?"
            raise ask("predicted", question, likely, [*hidden, *free], likely)
        refuse_bare_quantiles(self._profiles, actual, free)
        erring = error_columns(self._profiles, actual, free)
        signs = [field for field in free if vocabulary.names_an_error(field.heading, actual.heading)]
        if said := [field for field in free if vocabulary.says_predicted(field.heading) and field not in signs]:
            raise ask("predicted", f"Which columns hold predictions of {actual.name}?", said, free)
        signs += [error for errors in erring.values() for error in errors]
        alike = [f for f in free if f not in signs and self._profiles.similarity(actual, f) != "unlike"]
        if twins := [f for f in free if vocabulary.differ_by_a_role(actual.heading, f.heading)]:
            raise ask("predicted", f"Which columns hold predictions of {actual.name}?", twins, free)
        if signs and alike:
            named = [f for f in alike if any(vocabulary.words(f.heading) < vocabulary.words(s.heading) for s in signs)]
            likely = sorted(erring or named or alike, key=lambda field: self._profiles.distance(actual, field))
            question = f"{signs[0].name} looks like a model's error. Which columns hold predictions of {actual.name}?"
            raise ask("predicted", question, likely, free, list(erring) or named)

    def _features(self, actual: Field, predicted: Names) -> Decision[Names]:
        if self._given_features or (predicted and not self._fitting):
            return (
                Decision((), "no line is fitted")
                if self._roles.features is None
                else chosen(_names(self._given_features))
            )
        used = {actual.name, *predicted}
        columns = [field for field in self._columns if field.name not in used and not is_hidden(field)]
        free = [field for field in self._free(actual) if field.name not in used]
        must_ask = self._roles.features == () or bool(predicted)
        if not free:  # a lookup's columns get no role unasked
            free, must_ask = [field for field in self._catalog.fields if field.own_name in field.table.looked_up], True
        features, unused = guess_features(self._profiles, actual, columns, free, must_ask)
        left_out = {field.name: reason for field, reason in unused.items()}
        why = "No column looks like a prediction, so " if self._roles.predicted is None else ""
        text = f"{why}{actual.name} is fitted on {listing(_names(features))}."
        text += f" Left out: {with_reasons(left_out, 4)}." if unused else ""
        reason = "no column is a prediction, so a line is fitted on it"
        return Decision(_names(features), reason, by_column=left_out, findings=(Finding("features_guessed", text),))

    def _counts_rows(self, field: Field, usable: Sequence[Field]) -> bool:
        """An Obs that runs 1, 2, 3 and that no other column follows."""
        if len(usable) < 3 or not self._profiles.may_count_rows(field):
            return False
        first = [cell.strip() for cell in field.cells.texts_at(data_rows(field.table)[:10])]
        if first not in ([str(start + turn) for turn in range(len(first))] for start in (0, 1)):
            return False
        like = {self._profiles.similarity(field, other) for other in usable[:50] if other is not field}
        return like <= ({"unlike", "same_scale"} if len(first) == 10 else {"unlike"})


def _once_each(profiles: Profiles, fields: Sequence[Field]) -> list[Field]:
    """Without a column that repeats an earlier one of its table, heading and all."""
    first = {(field.place, field.heading): field for field in reversed(fields)}
    twins = ((field, first[field.place, field.heading]) for field in fields)
    return [field for field, twin in twins if field is twin or not profiles.is_copy(field, twin)]


def _names(fields: Sequence[Field]) -> Names:
    return tuple(field.name for field in fields)


def _is_named_for_it(field: Field) -> bool:
    """A column of gaps, formulas or padded digits keeps its role, so that the message can say what is wrong."""
    if field.cells.kind != "text" or not vocabulary.names_a_role(field.heading):
        return False
    cells = field.cells.sample()
    return all(is_gap(cell) or cell.startswith("=") for cell in cells) or any(
        any(map(is_number, cell.split())) for cell in cells
    )
