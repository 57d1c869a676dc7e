"""Which columns of one table predict the actual, and why each of the others is left out."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import filterfalse

from regscope.data import vocabulary
from regscope.data.infer.asking import ask
from regscope.data.infer.differences import error_columns
from regscope.data.infer.neighbours import across_the_actual, is_in_a_side_table, unnamed_rivals
from regscope.data.infer.profile import Profiles
from regscope.data.infer.range_owners import ends_and_centres, spare_medians
from regscope.data.name_table import words_for
from regscope.data.tables.fields import Field
from regscope.data.vocabulary import actual_rank, names_a_model, says_predicted, stem

_SAID, _MODEL, _HINTED = "named as a prediction", "named as a model", "its name hints at a prediction"
_TRACKING, _SIMILAR = "its values follow the actual", "it is on the actual's scale"


def _no_range(profiles: Profiles, actual: Field, columns: Sequence[Field]) -> list[Field]:
    """A high and a low forecast with no level, nothing between them and most actuals outside are two forecasts."""
    pair = [field for field in columns if says_predicted(field.heading)]
    ends = {word for field in pair for word in vocabulary.words(field.heading) & {"high", "low"}}
    if len(pair) != 2 or len(ends) != 2 or any(re.search(r"\d", field.heading) for field in pair):
        return []
    if any(profiles.is_near(actual, field) for field in columns if field not in pair):
        return []
    first, second = (profiles.sample(field) - profiles.sample(actual) for field in pair)
    return pair if (first * second > 0).sum() > (first * second <= 0).sum() else []


class PredictionRules:
    """Rules first rule columns out, each with its reason. Names and then values choose among the rest."""

    def __init__(self, profiles: Profiles, actual: Field, free: Sequence[Field], place: int) -> None:
        self._profiles, self._actual, self._free = profiles, actual, free
        self._columns = [field for field in free if field.place == place]
        # Whatever has a range is a model, however poor: Nixtla's ETS-lo-80, or "value q0.1" from a hub's rows.
        marks = ("-lo-", " q0.")
        self._bounded = {name.partition(mark)[0] for name in actual.table.cells for mark in marks if mark in name}
        self._medians = spare_medians(self._columns)
        self._ends, self._centres = ends_and_centres(self._columns)
        self._unbounded = _no_range(profiles, actual, self._columns)
        self.errors = error_columns(profiles, actual, self._columns)
        errors = (field.heading for field in self._columns if vocabulary.names_an_error(field.heading, actual.heading))
        self._erring = {vocabulary.words(name) - {"error"} for name in errors}  # by the words of their names
        self._stem = stem(actual.heading)
        self._quantities = {
            stem(field.heading): field
            for field in free
            if not says_predicted(field.heading) and not names_a_model(field.heading)
        }
        self._reasons: dict[Field, str] = {}
        self.pool = self._columns
        self._rule_out("a bound or a quantile", self._is_bound)
        self._rule_out("an error or a diagnostic", self._is_by_product)
        self._rule_out("an adjustment", self._is_adjustment)
        if len(self.pool) > 1 and place != actual.place:
            self.pool = [field for field in self.pool if not profiles.is_copy(field, actual)]
        if len(self.pool) > 1:
            self._rule_out("a copy of the actual", self._is_an_unnamed_copy)
        self._rule_out("for another column", self._predicts_another_column)
        if any(not field.cells.is_empty() for field in self._said()):
            self._rule_out("empty", lambda field: field.cells.is_empty())
        if "train" not in vocabulary.words(actual.heading) and any(map(_is_held_out, self._said())):
            self._rule_out("for the training rows", lambda field: "train" in vocabulary.words(field.heading))
        if not all(map(is_aside := partial(is_in_a_side_table, profiles, actual), self._said())):
            self._rule_out("in a table of its own", is_aside)
        if not all(map(self._is_about_a_prediction, self._said())):
            self._rule_out("only about a prediction", self._is_about_a_prediction)

    def choose(self, clear_only: bool, expected: bool) -> dict[Field, str]:
        """The predictions, each with its reason.

        `clear_only` goes by plain names alone. `expected` says that the table is there for its predictions.
        """
        reasons = dict.fromkeys(self._said(), _SAID) if clear_only else self._by_names_and_values(expected)
        # Whoever has worked out the errors of some columns has said which are the models.
        if reasons and not clear_only and not reasons.keys() & self.errors.keys():
            reasons |= unnamed_rivals(self._profiles, self._actual, self.pool, reasons)
        return {field: reasons[field] for field in self.pool if field in reasons}

    def left_out(self, chosen: Sequence[Field], otherwise: str) -> dict[Field, str]:
        """The reason for each column that could be taken for a prediction and is not among the chosen."""
        scored = set(chosen)
        unmarked = bool(chosen) and not any(says_predicted(model.heading) for model in chosen)
        rest = (field for field in self._columns if field not in scored)
        unscored = [field for field in rest if self._resembles_one(field, unmarked or self._shadows(field, chosen))]
        return {field: self._reason(field, otherwise) for field in unscored}

    def _shadows(self, field: Field, models: Sequence[Field]) -> bool:
        return any(self._profiles.is_near(model, field) for model in models[:5])

    def _resembles_one(self, field: Field, unmarked: bool) -> bool:
        if self._profiles.is_copy(field, self._actual):
            return False
        if self._is_by_product(field) or field in self._ends:
            return self._like(field) == "follows" or (self._is_bound(field) and self._is_near(field))
        is_named = says_predicted(field.heading) or vocabulary.is_only_a_model(field.heading)
        if is_named or self._is_near(field) or vocabulary.words(field.heading) in self._erring - {frozenset()}:
            return True
        # Among models that no name marks as predictions, a weak one looks like any column on the actual's scale.
        return unmarked and self._like(field) == "same_scale" and not self._is_feature(field)

    def _reason(self, field: Field, otherwise: str) -> str:
        if field in self._reasons:
            return self._reasons[field]
        if actual_rank(field.heading) >= 2:
            return "named like an actual"
        if self._is_feature(field):
            return "named like an input"
        return "far from the actuals" if self._like(field) == "unlike" else otherwise

    def _rule_out(self, reason: str, rule: Callable[[Field], bool]) -> None:
        self._reasons |= {field: reason for field in self.pool if rule(field)}
        self.pool = [field for field in self.pool if field not in self._reasons]

    def _is_bound(self, field: Field) -> bool:
        is_named = vocabulary.is_bound(field.heading, self._actual.heading)
        return field not in self._unbounded and (field in self._medians or field in self._ends or is_named)

    def _is_by_product(self, field: Field) -> bool:
        """xgb_mae may be an error, or a model that was trained on that loss: its values tell."""
        name, ours = field.heading, self._actual.heading
        if vocabulary.is_saved_diagnostic(name) or any(field in errors for errors in self.errors.values()):
            return True
        if not vocabulary.is_by_product(name, ours) or self._has_an_error_column(field):
            return False
        if self._is_bound(field) or vocabulary.names_an_error(name, ours):
            return True
        if self._profiles.is_forecast_frame:
            return not self._is_near(field)
        return not ((says_predicted(name) or names_a_model(name)) and self._like(field) == "follows")

    def _is_an_unnamed_copy(self, field: Field) -> bool:
        is_named = says_predicted(field.heading) or names_a_model(field.heading)
        return not is_named and self._profiles.distance(self._actual, field) == 0

    def _is_adjustment(self, field: Field) -> bool:
        """A term that is added to a forecast. With the term added, forecast_adj is a forecast again."""
        name = field.heading
        if not vocabulary.names_an_adjustment(name, self._actual.heading) or len(self._columns) == 1:
            return False
        named = says_predicted(name) or names_a_model(name)
        return not (self._is_near(field) if named else self._like(field) == "follows")

    def _predicts_another_column(self, field: Field) -> bool:
        """temp_forecast beside temp, unless its values side with the actual."""
        own = stem(field.heading)
        if not says_predicted(field.heading) or not own or own == self._stem or own not in self._quantities:
            return False
        return not (self._is_near(field) and self._profiles.similarity(self._quantities[own], field) == "unlike")

    def _is_about_a_prediction(self, field: Field) -> bool:
        name, ours = field.heading, self._actual.heading
        suspect = vocabulary.describes_a_prediction(name, ours) or vocabulary.is_of_another_split(name, ours)
        is_worked_out = bool(re.search(r" [-−*/] |[²^]", name)) and self._like(field) == "unlike"  # ŷ − ȳ
        return says_predicted(name) and (suspect or is_worked_out) and not self._is_near(field)

    def _said(self) -> list[Field]:
        return [field for field in self.pool if says_predicted(field.heading)]

    def _by_names_and_values(self, expected: bool) -> dict[Field, str]:
        said = self._said() + list(filter(self._is_mlr3_response, self.pool))
        rest = _without(list(filterfalse(self._is_another_actual, self.pool)), said)
        twins = [] if said else list(filter(self._is_twin, rest))
        if twins and max(actual_rank(field.heading) for field in self._free) >= 3:
            return dict.fromkeys(twins, "named after the actual")
        by_reason: dict[str, list[Field]] = {reason: [] for reason in (_MODEL, _HINTED, _TRACKING, _SIMILAR, "")}
        for field in rest:
            by_reason[self._resemblance(field, bool(said))].append(field)
        reasons = dict.fromkeys(said, _SAID) | {
            field: why for why, fields in by_reason.items() if why for field in fields
        }
        if self._profiles.is_forecast_frame:
            return reasons
        if said:
            return {field: why for field, why in reasons.items() if self._stands_beside(said, field, why)}
        if by_reason[_MODEL] or by_reason[_HINTED]:
            named = [*by_reason[_MODEL], *by_reason[_HINTED]]
            apart = [field for field in by_reason[_TRACKING] if across_the_actual(self._actual, field, named)]
            return {field: why for field, why in reasons.items() if why != _SIMILAR and field not in apart}
        if expected and len(only := list(filterfalse(self._is_feature, rest)) or self.pool) == 1:
            return {only[0]: "the only column that can be one"}
        return dict.fromkeys(self._by_values(by_reason[_TRACKING], by_reason[_SIMILAR], expected), _TRACKING)

    def _resemblance(self, field: Field, any_said: bool) -> str:
        """The best reason to take a column that is not named as a prediction for one. Empty where there is none."""
        if self._is_model(field, any_said):
            return _MODEL
        if self._is_feature(field):
            return ""
        if self._is_hinted(field):
            return _HINTED
        return _TRACKING if self._is_near(field) else _SIMILAR if self._like(field) == "same_scale" else ""

    def _stands_beside(self, said: Sequence[Field], field: Field, reason: str) -> bool:
        """Where some columns are named as predictions, another needs more than its values to be one."""
        if reason in (_SAID, _MODEL) or (reason == _HINTED and self._is_near(field)):
            return True
        is_plan = vocabulary.names_a_plan(field.heading) and reason != _HINTED
        return is_plan and (reason == _TRACKING or any(vocabulary.names_a_forecast(other.heading) for other in said))

    def _by_values(self, tracking: list[Field], similar: list[Field], expected: bool) -> list[Field]:
        """With no name to go by, a column that follows the actual may as well be a feature."""
        rank = actual_rank(self._actual.heading)
        plainly = len(tracking) == len(self.pool) and any(self._like(field) == "follows" for field in tracking)
        if tracking and not similar and (expected or rank or plainly):
            return tracking
        # Standardised features sit at a centred target's mean too. So many models that hardly vary would be odd.
        if not tracking and len(similar) > 2 and all(self._profiles.hardly_varies(self._actual, f) for f in similar):
            return []
        if tracking or (similar and rank >= (2 if len(similar) == len(self.pool) else 3)):
            likely = sorted(tracking + similar, key=lambda field: self._profiles.distance(self._actual, field))
            raise ask(
                "predicted",
                f"Which columns hold predictions of {self._actual.name}?",
                likely,
                self.pool,
                tracking if rank < 4 or any(self._like(field) == "follows" for field in tracking) else likely,
            )
        return []

    def _is_another_actual(self, field: Field) -> bool:
        """Not a model with a setting in its name, such as ETS/nonnegative-True."""
        return actual_rank(field.heading) >= 2 and not (names_a_model(field.heading) and field.heading.endswith("True"))

    def _is_mlr3_response(self, field: Field) -> bool:
        return (vocabulary.fold(self._actual.heading), vocabulary.fold(field.heading)) == ("truth", "response")

    def _is_twin(self, field: Field) -> bool:
        """flow or mod_flow beside flow (observed)."""
        return bool(self._stem) and stem(field.heading) - (words_for("perhaps predicted") - self._stem) == self._stem

    def _is_model(self, field: Field, any_said: bool) -> bool:
        if field.own_name in self._bounded:
            return True
        is_plausible = self._is_near(field) if any_said else self._like(field) != "unlike"
        if field in self._centres and is_plausible and not self._is_feature(field):  # Prophet's trend has bounds too
            return True
        if self._has_an_error_column(field):
            return True
        if not names_a_model(field.heading) or field.cells.kind != "number":
            return False
        return self._like(field) != "unlike" or (not any_said and vocabulary.is_only_a_model(field.heading))

    def _has_an_error_column(self, field: Field) -> bool:
        """One that is named as an error and holds its misses or, where it follows the actual, is named after it."""
        named = (vocabulary.names_an_error(error.heading, self._actual.heading) for error in self.errors.get(field, ()))
        return any(named) or (vocabulary.words(field.heading) in self._erring and self._like(field) == "follows")

    def _is_hinted(self, field: Field) -> bool:
        hinted = vocabulary.hints_predicted(field.heading) or self._is_twin(field)
        return hinted and (self._like(field) != "unlike" or len(self.pool) == 1)

    def _is_feature(self, field: Field) -> bool:
        name = field.heading
        if self._profiles.is_forecast_frame and name[:1].isupper() and name[1:] != name[1:].lower():
            return vocabulary.names_a_lag(name)  # Nixtla's models have their classes' names: SeasonalWindowAverage
        return vocabulary.names_a_feature(name, self._actual.heading)

    def _like(self, field: Field) -> str:
        return self._profiles.similarity(self._actual, field)

    def _is_near(self, field: Field) -> bool:
        return self._profiles.is_near(self._actual, field)


def _is_held_out(field: Field) -> bool:
    return bool(vocabulary.words(field.heading) & {"test", "val", "valid", "validation"})


def _without(fields: Sequence[Field], others: Sequence[Field]) -> list[Field]:
    gone = set(others)
    return [field for field in fields if field not in gone]
