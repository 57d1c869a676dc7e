"""Which columns hold the actuals, the predictions and the features, going by names and by a sample of values."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.guessing.actuals import ActualRules
from regscope.data.guessing.evidence import Evidence, ask, passed_over_findings, with_reasons
from regscope.data.guessing.features import guess_features
from regscope.data.guessing.hidden import hidden_findings, is_hidden, possible_actuals
from regscope.data.guessing.predictions import PredictionRules
from regscope.data.guessing.ranges import refuse_bare_quantiles
from regscope.data.guessing.side_targets import side_targets
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import data_rows
from regscope.data.values.numerals import is_gap, is_number


@dataclass(frozen=True)
class ChosenColumns:
    actual: Field
    predicted: list[Field]
    features: list[Field]
    findings: list[Finding]  # of what was guessed, and of what was left out
    # Where targets stand side by side: every actual's name, this one's too, with the names of its predictions.
    targets: dict[str, tuple[str, ...]]
    passed_over: dict[Field, str]


class Guesser:
    """`sample` gives a column's values in the same few rows. `taken` columns have another role."""

    def __init__(self, catalog: Catalog, sample: Callable[[Field], Floats], taken: Collection[Field]) -> None:
        self._catalog, self._evidence = catalog, Evidence(catalog, sample)
        self._columns = [field for field in catalog.fields if field not in taken]
        usable = [
            field
            for field in self._columns
            if not field.is_id and (field.cells.kind == "number" or _is_named_for_it(field))
        ]
        self._hidden = [field for field in usable if is_hidden(field)]
        usable = [field for field in usable if not is_hidden(field)]
        self._free = [field for field in usable if not self._counts_rows(field, usable)]

    def choose(self, roles: Roles, fitting: bool, long: bool) -> ChosenColumns:
        actual, predicted, features = self._given(roles)
        actual = actual or self._hidden_actual({*predicted, *features})
        targets = side_targets(self._evidence, self._free)
        given = {actual, *predicted, *features}
        free = [field for field in self._free if field not in given]
        for_fit = bool(features) or fitting
        if actual is None:
            owners = [own for own in targets if own not in given and {*predicted} & {*targets[own]}]
            offered = owners if predicted else [own for own in targets if own not in given]
            actual = ActualRules(self._evidence, free, predicted, offered).choose(for_fit or roles.predicted == ())
            free = [field for field in free if field is not actual]
        targets = targets if actual in targets else {}
        findings, unscored = [], dict[Field, str]()
        if roles.predicted is None:
            predicted, unscored = self._predicted(actual, free, targets, for_fit, long)
            hidden = [field for field in self._hidden if field is not actual]
            likely = [f for f in hidden if vocabulary.says_predicted(f.heading) or self._evidence.is_near(actual, f)]
            if not predicted and not for_fit and (likely or (hidden and not free)):
                question = "The sheet hides the columns that may be predictions. Which columns hold the predictions?"
                raise ask("predicted", question, likely, [*hidden, *free])
            if not predicted and not for_fit:
                refuse_bare_quantiles(self._evidence, actual, free)
        if not features and (fitting or not predicted):
            used = {actual, *predicted, *filter(is_hidden, self._columns)}
            columns, free = ([field for field in own if field not in used] for own in (self._columns, free))
            must_ask = roles.features == () or bool(predicted)
            features, unused = guess_features(self._evidence, actual, columns, free, must_ask)
            reason = "No column looks like a prediction, so " if roles.predicted is None else ""
            text = f"{reason}{actual.name} is fitted on {listing(field.name for field in features)}."
            text += f" Left out: {with_reasons(unused, 4)}." if unused else ""
            findings.append(Finding("features_guessed", text))
        findings += passed_over_findings(unscored if predicted else {})
        findings += hidden_findings(self._columns, {actual, *predicted, *features}, actual)
        names = {own.name: tuple(field.name for field in fields) for own, fields in targets.items()}
        return ChosenColumns(actual, predicted, features, findings, names, unscored)

    def _hidden_actual(self, given: Collection[Field]) -> Field | None:
        """Without it, a column in view would be taken for the actual."""
        hidden = [field for field in self._hidden if field not in given and field.place == self._catalog.truth]
        if not hidden:
            return None
        found = possible_actuals(hidden, self._free)
        if len(found) == 1 and vocabulary.actual_rank(found[0].heading) >= 3:
            return found[0]
        visible = [field for field in self._free if field.place == self._catalog.truth]
        if found or all(vocabulary.says_predicted(field.heading) for field in visible):
            question = "The sheet hides a column that may hold the actuals. Which column holds the actual values?"
            raise ask("actual", question, found or hidden, visible)
        return None

    def _given(self, roles: Roles) -> tuple[Field | None, list[Field], list[Field]]:
        catalog = self._catalog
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

    def _predicted(
        self, actual: Field, free: Sequence[Field], targets: dict[Field, list[Field]], clear_only: bool, long: bool
    ) -> tuple[list[Field], dict[Field, str]]:
        """The predictions, and why others that resemble them are left out."""
        foreign = {field for own, fields in targets.items() if own is not actual for field in (own, *fields)}
        free = [field for field in free if field not in foreign]
        ours = set(targets.get(actual, ()))
        chosen: list[Field] = []
        unscored: dict[Field, str] = {}
        for place in self._catalog.predicting:
            rules = PredictionRules(self._evidence, actual, free, place)
            expected = long or place != actual.place  # such a file is there for its predictions
            found = [field for field in free if field in ours and field.place == place]
            found = found or (
                [] if ours and place == actual.place else rules.choose(clear_only and not expected, expected)
            )
            if not found and place != actual.place and not clear_only:
                refuse_bare_quantiles(self._evidence, actual, [field for field in free if field.place == place])
                question = f"Which columns of {self._catalog.tables[place].source.name} hold the predictions?"
                numeric = [field for field in self._catalog.within(place) if field.cells.kind == "number"]
                raise ask("predicted", question, rules.pool, numeric)
            chosen += found
            unscored |= rules.left_out(found, "not named for this target" if ours else "not named as a prediction")
        return chosen, unscored

    def _counts_rows(self, field: Field, usable: Sequence[Field]) -> bool:
        """An Obs that runs 1, 2, 3 and that no other column follows."""
        if len(usable) < 3 or not self._evidence.may_count_rows(field):
            return False
        first = [cell.strip() for cell in field.cells.texts_at(data_rows(field.table)[:10])]
        if first not in ([str(start + turn) for turn in range(len(first))] for start in (0, 1)):
            return False
        like = {self._evidence.similarity(field, other) for other in usable[:50] if other is not field}
        return like <= ({"unlike", "same_scale"} if len(first) == 10 else {"unlike"})


def _is_named_for_it(field: Field) -> bool:
    """A column of gaps, formulas or padded digits keeps its role, so that the message can say what is wrong."""
    if field.cells.kind != "text" or not vocabulary.names_a_role(field.heading):
        return False
    cells = field.cells.sample()
    return all(is_gap(cell) or cell.startswith("=") for cell in cells) or any(
        any(map(is_number, cell.split())) for cell in cells
    )
