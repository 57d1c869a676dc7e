"""Targets that stand side by side, such as logp_true, logp_pred, logs_true and logs_pred."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.infer.profile import Profiles
from regscope.data.tables.fields import Field
from regscope.data.vocabulary import actual_rank, quantity


def side_targets(profiles: Profiles, fields: Sequence[Field]) -> dict[Field, list[Field]]:
    """Each actual with its predictions, in the file's order. Empty if there are fewer than two."""
    actuals = _possible_actuals(profiles, fields)
    counts = Counter(word for actual in actuals for word in quantity(actual.heading))
    # Filed under its rarest word, an actual is found without comparing every pair of columns.
    by_word: dict[str, list[Field]] = defaultdict(list)
    for actual in actuals:
        by_word[min(quantity(actual.heading), key=lambda word: (counts[word], word))].append(actual)
    found: dict[Field, list[Field]] = {actual: [] for actual in actuals}
    for field in fields:
        checkpoint()
        own = quantity(field.heading)
        named = [actual for word in sorted(own) for actual in by_word[word] if quantity(actual.heading) <= own]
        owners = [actual for actual in named if actual is not field and _predicts(profiles, field, actual)]
        if owners:
            found[max(owners, key=lambda actual: (len(quantity(actual.heading)), _plainness(actual)))].append(field)
    predictions = {field for own in found.values() for field in own}
    targets = {actual: own for actual, own in found.items() if own and actual not in predictions}
    return targets if len(targets) > 1 else {}


def _possible_actuals(profiles: Profiles, fields: Sequence[Field]) -> list[Field]:
    """One for each quantity, so that y_train and y_test are not two targets."""
    best: dict[frozenset[str], Field] = {}
    for field in fields:
        name = field.heading
        if field.place != profiles.catalog.truth or not quantity(name) or not vocabulary.may_be_a_target(name):
            continue
        if not vocabulary.names_a_model(name) or actual_rank(name) >= 3:
            best[quantity(name)] = max(best.get(quantity(name), field), field, key=_plainness)
    return list(best.values())


def _plainness(field: Field) -> tuple[bool, int]:
    return "train" not in vocabulary.words(field.heading), actual_rank(field.heading)


def _predicts(profiles: Profiles, field: Field, actual: Field) -> bool:
    """Whether a column whose name holds the actual's quantity is a prediction of it."""
    name, ours = field.heading, actual.heading
    if field.place not in profiles.catalog.predicting or _is_ruled_out(profiles, field, actual):
        return False
    marked = actual_rank(ours) > 0 or field.place != actual.place
    extra = " ".join(sorted(quantity(name) - quantity(ours)))
    if vocabulary.says_predicted(name) or (vocabulary.hints_predicted(name) and not extra):
        return (marked and not extra) or profiles.similarity(actual, field) != "unlike"
    if not extra:
        return marked and not vocabulary.words(name) & {"train", "val", "valid", "validation"}
    if vocabulary.names_a_model(extra):
        return profiles.similarity(actual, field) != "unlike" if marked else profiles.is_near(actual, field)
    return actual_rank(ours) >= 3 and not vocabulary.names_a_feature(name, ours) and profiles.is_near(actual, field)


def _is_ruled_out(profiles: Profiles, field: Field, actual: Field) -> bool:
    name, ours = field.heading, actual.heading
    if vocabulary.is_bound(name, ours) or vocabulary.names_an_error(name, ours) or actual_rank(name) >= 3:
        return True
    if vocabulary.is_by_product(name, ours) or vocabulary.names_an_adjustment(name, ours):
        return profiles.similarity(actual, field) != "follows"
    if vocabulary.describes_a_prediction(name, ours) or vocabulary.is_of_another_split(name, ours):
        return not profiles.is_near(actual, field)
    return profiles.is_copy(field, actual) and actual.place == 0
