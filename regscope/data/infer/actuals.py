"""Which column holds the actuals. The first rule that finds any decides, and finding several is a question."""

from collections.abc import Collection, Sequence

import numpy as np

from regscope.base.errors import InputError, Question
from regscope.data import vocabulary
from regscope.data.formulas import as_written
from regscope.data.infer.asking import ask
from regscope.data.infer.differences import error_columns, likeliest_actual, roughness
from regscope.data.infer.profile import Profiles
from regscope.data.infer.range_names import core
from regscope.data.infer.range_owners import ends_and_centres
from regscope.data.infer.similarity import similarity
from regscope.data.name_table import words_for
from regscope.data.names import fold
from regscope.data.tables.fields import Field
from regscope.data.vocabulary import actual_rank, is_by_product, names_a_model, says_predicted, stem

_QUESTION = "Which column holds the actual values?"
_MOST_CLASSES = 12


class ActualRules:
    """`targets` are the actuals of quantities that stand side by side."""

    def __init__(
        self, profiles: Profiles, free: Sequence[Field], predicted: Sequence[Field], targets: Collection[Field]
    ) -> None:
        self._profiles, self._targets, catalog = profiles, targets, profiles.catalog
        self._own = [field for field in free if field.place == catalog.truth]
        self._rivals = [field for field in free if field.place in catalog.predicting]
        self._models = list(predicted) or _named_models(self._rivals)
        pool = [field for field in self._own if not says_predicted(field.heading)]
        models = set(self._models)
        self._pool = [field for field in pool or (self._own if catalog.truth else []) if field not in models]
        self._ranks = {field: self._rank(field) for field in self._pool}
        self._hinted = list(filter(self._ranks.get, self._pool))
        others = self._models or [field for field in self._rivals if field.place != catalog.truth]
        stems = {stem(field.heading) for field in others} - {frozenset()}
        self._paired = _main_ones([field for field in self._pool if stem(field.heading) in stems])

    def choose(self, for_fit: bool) -> tuple[Field, str]:
        """The actual, and the reason."""
        self._refuse_bare_residuals()
        named = {
            "in such a table of forecasts, y is the actual": self._of_a_forecast_frame,
            "of several quantities, it alone is named as an actual": self._side_by_side,
            "named as an actual": self._called_actual,
            "a prediction is named after it": self._shares_a_stem,
            "named as a target": self._called_target,
            "another column holds its difference from the prediction": self._missed_by_a_model,
        }
        for reason, rule in named.items():
            if len(fields := rule()) == 1:
                return fields[0], reason
            if fields:
                raise ask("actual", _QUESTION, sorted(fields, key=self._is_mostly_empty), self._pool)
        catalog = self._profiles.catalog
        if len(sole := self._left_over()) == 1 and (self._models or for_fit or len(catalog.tables) > 1):
            near = [field for field in self._pool if self._models and self._profiles.is_near(field, self._models[0])]
            if near and self._profiles.similarity(sole[0], self._models[0]) == "unlike":
                raise ask("actual", _QUESTION, self._nearest_first(near, self._models), self._pool)
            return sole[0], "no other column of numbers is left"
        models = self._models or [field for field in self._rivals if vocabulary.hints_predicted(field.heading)]
        if len(likely := self._followed(models, self._hinted)) == 1 and (
            likely[0] in self._hinted or self._is_alone(likely[0], models)
        ):
            return likely[0], "the predictions follow its values"
        raise self._question(likely, models, for_fit)

    def _question(self, likely: Sequence[Field], models: Sequence[Field], for_fit: bool) -> InputError:
        pool = self._pool or self._own
        if (models and not for_fit) or self._profiles.catalog.truth or (pool and not pool[0].heading):
            # Among several models, the others follow the first more closely than the actual does.
            amounts = [
                field for field in self._pool if self._ranks[field] or fold(field.heading) in words_for("amount")
            ]
            likely = [field for field in likely if field in amounts] or amounts or likely
            return ask("actual", _QUESTION, self._nearest_first(likely, models), self._nearest_first(pool, models))
        likely = self._hinted or self._followed_by_all() or likeliest_actual(self._profiles, pool)
        return ask("target", "Which column is the target?", likely, pool[::-1])

    def _refuse_bare_residuals(self) -> None:
        """Excel's Regression tool lists predictions and residuals, and the actuals only apart and sorted."""
        residuals = [field for field in self._own if vocabulary.names_a_residual(field.heading)]
        if len(self._models) != 1 or not residuals or max(self._ranks.values(), default=0) >= 3:
            return
        model, residual = self._models[0], min(residuals, key=lambda field: len(field.heading))
        added = np.sort(self._profiles.sample(model) + self._profiles.sample(residual))
        others = [field for field in _main_ones(self._pool) if field not in residuals]
        is_apart = any(similarity(added, self._profiles.sample(field)) == "follows" for field in others)
        if (is_apart or not others) and not self._missed_by_a_model():
            formula = f"actual={as_written(model.name)} + {as_written(residual.name)}"
            raise Question(
                "No column holds each row's actual. Should a formula add the predicted value and its residual? "
                f"It would be {formula}.",
                f"If so, use --derive '{formula}' --actual actual.",
                "derived",
                [formula],
            )

    def _of_a_forecast_frame(self) -> list[Field]:
        return [field for field in self._pool if field.heading == "y"] if self._profiles.is_forecast_frame else []

    def _missed_by_a_model(self) -> list[Field]:
        """The columns whose difference from the first model is a column too."""
        errors = error_columns(self._profiles, self._models[0], self._own) if self._models else {}
        return [field for field in self._pool if field in errors and not vocabulary.is_by_product(field.heading)][:1]

    def _is_mostly_empty(self, field: Field) -> bool:
        return bool(np.isnan(self._profiles.sample(field)).mean() > 0.5)

    def _side_by_side(self) -> list[Field]:
        """One that alone is called the actual needs no question."""
        if not self._targets:
            return []
        called = self._called_actual()
        return called if len(called) == 1 and self._ranks[called[0]] >= 3 else list(self._targets)

    def _called_actual(self) -> list[Field]:
        ranks = self._ranks
        plain = [field for field in _main_ones([field for field in ranks if ranks[field] >= 2]) if ranks[field] >= 3]
        paired = set(self._paired)
        plainest = [field for field in plain if ranks[field] == 4]
        if sure := [field for field in plain if field in paired] or plainest:
            return sure
        # One word in a longer name is no surer than a target that the predictions follow as well.
        rivals = [field for field in ranks if ranks[field] == 2 or field in paired] if plain and self._models else []
        fields = [*plain, *(field for field in rivals if self._profiles.is_near(field, self._models[0]))]
        return self._nearest_first(list(dict.fromkeys(fields)), self._models)

    def _shares_a_stem(self) -> list[Field]:
        """price beside predicted_price."""
        return self._paired

    def _called_target(self) -> list[Field]:
        return [field for field in self._pool if self._ranks[field] == 2]

    def _left_over(self) -> list[Field]:
        fields = _main_ones(self._pool)
        if all(map(_is_bound, fields)) and len(fields) > 1:
            return []
        unfit = (vocabulary.names_a_residual, _rivals_a_forecast) if self._models else ()
        return [field for field in fields if not any(names(field.heading) for names in unfit)]

    def _followed(self, models: Sequence[Field], hinted: Sequence[Field]) -> list[Field]:
        """The columns that the predictions' values follow."""
        near = self._profiles.is_near
        if not models:
            return [field for field in hinted if any(near(field, other) for other in self._rivals[:50])]
        followed = [
            field
            for field in _main_ones(self._pool)
            if field not in models
            and not (vocabulary.names_a_lag(field.heading) or _is_bound(field))
            and any(near(field, model) for model in models[:5])
        ]
        followed = [field for field in followed if field in self._hinted or not names_a_model(field.heading)]
        unplanned = [field for field in followed if not _rivals_a_forecast(field.heading)]
        return [field for field in followed if field in self._hinted] or unplanned or followed

    def _is_alone(self, field: Field, models: Sequence[Field]) -> bool:
        """Values are one witness, which will do only where no other column could be the actual of a weak model."""
        others = (other for other in _main_ones(self._pool)[:50] if other not in (field, *models))
        rivals = (o for o in others if not (vocabulary.names_a_feature(o.heading) or _rivals_a_forecast(o.heading)))
        amounts = (rival for rival in rivals if len(np.unique(self._profiles.sample(rival))) > _MOST_CLASSES)
        return all(self._profiles.similarity(rival, field) == "unlike" for rival in amounts)

    def _followed_by_all(self) -> list[Field]:
        """Where several columns follow the first, they are likely an actual and its predictions."""
        fields = _main_ones(self._pool)[:50]
        led = len(fields) > 3 and all(self._profiles.is_near(fields[0], other) for other in fields[1:])
        return [min(fields, key=lambda field: roughness(self._profiles.sample(field)))] if led else []

    def _nearest_first(self, fields: Sequence[Field], models: Sequence[Field]) -> list[Field]:
        def remoteness(field: Field) -> tuple[bool, bool, float]:
            distance = self._profiles.distance(field, models[0]) if models else 0
            return field in models or names_a_model(field.heading), vocabulary.names_a_feature(field.heading), distance

        return sorted(fields, key=remoteness)

    def _rank(self, field: Field) -> int:
        """y and Obs are also the names of a coordinate and of a row's number, and observed_temp may be an input."""
        rank = 0 if _is_bound(field) else actual_rank(field.heading)
        doubtful = rank in (2, 3) or self._profiles.may_count_rows(field)
        return 0 if doubtful and self._is_passed_by(field, rank) else rank

    def _is_passed_by(self, field: Field, rank: int) -> bool:
        """Whether the predictions do not follow this column, while they do follow another."""
        if not self._models or self._profiles.is_near(field, self._models[0]):
            return False
        # A weak model is on the actual's scale too, so then only a rival that is named for the role counts.
        unlike = rank != 3 and self._profiles.similarity(field, self._models[0]) == "unlike"
        if rank == 3 and (field in self._targets or any(stem(field.heading) == stem(m.heading) for m in self._models)):
            return False
        rivals = [other for other in self._pool[:200] if unlike or self._is_named_for_it(other)]
        return any(self._profiles.is_near(other, self._models[0]) for other in rivals if not _is_bound(other))

    def _is_named_for_it(self, field: Field) -> bool:
        return actual_rank(field.heading) >= 2 or stem(field.heading) == stem(self._models[0].heading) != frozenset()


def _named_models(fields: Sequence[Field]) -> list[Field]:
    said = _main_ones([field for field in fields if says_predicted(field.heading)])
    points = [field for field in fields if field.heading and not core(field.heading)]  # such as mean
    centres = sorted(ends_and_centres(fields)[1].intersection(points), key=fields.index) if points else []
    return said or centres or [f for f in fields if names_a_model(f.heading) and not actual_rank(f.heading)]


def _rivals_a_forecast(name: str) -> bool:
    return vocabulary.names_a_plan(name) or vocabulary.names_a_smoother(name)


def _is_bound(field: Field) -> bool:
    return vocabulary.is_bound_of_any(field.heading)


def _main_ones(fields: list[Field]) -> list[Field]:
    """Without errors, bounds and the like, unless that leaves none."""
    main = [field for field in fields if not is_by_product(field.heading)]
    return main or [field for field in fields if not _is_bound(field)] or fields
