"""Whose range a column is. Names decide where they can, and values only where they make it plain."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.infer.profile import Profiles
from regscope.data.infer.range_names import RangeName, core, range_name, tokens
from regscope.data.infer.similarity import similarity
from regscope.data.tables.fields import Field

Named = Mapping[Field, RangeName]
_ANY_MODEL = {"y", "model", "predictive", "posterior", "ensemble"}


@dataclass(frozen=True)
class Claim:
    """One range, quantile or spread of a column of predictions."""

    kind: str  # "bounds", "quantile", "sd" or "variance"
    level: float | None
    columns: tuple[Field, ...]
    doubt: int = 0  # of two claims to one place, the lower holds

    @property
    def place(self) -> tuple[str, float | None]:
        return "sd" if self.kind == "variance" else self.kind, self.level


def range_named(fields: Collection[Field]) -> dict[Field, RangeName]:
    named = {field: name for field in fields if (name := range_name(field.heading))}
    return {field: name for field, name in named.items() if field.cells.kind == "number"}


def spare_medians(fields: Sequence[Field]) -> set[Field]:
    """Such as "value q0.5" beside "value", or "0.5" beside "mean": one of a row of quantiles, and no model."""
    named = range_named(fields)
    families = {name.owner for name in named.values() if name.part == "quantile" and not name.is_median}
    medians = [f for f, name in named.items() if name.is_median and name.owner in families and "0.5" in f.heading]
    points = {core(f.heading) for f in fields if medians and f not in named and f.heading and not f.cells.is_empty()}
    return {field for field in medians if named[field].owner in points}


def ends_and_centres(fields: Sequence[Field]) -> tuple[set[Field], set[Field]]:
    """The columns that pair up as bounds by their names, and those that such bounds or quantiles are named after."""
    ends: set[Field] = set()
    owners: set[frozenset[str]] = set()
    for family in _families(range_named(fields)):
        claims = _claims(family)
        ends.update(column for claim in claims if claim.kind == "bounds" for column in claim.columns)
        name = next(iter(family.values()))
        if any(_outermost([c for c in claims if c.kind == kind]) for kind in ("bounds", "quantile")):
            owners.update([] if name.doubtful and name.part != "quantile" else [name.owner])
    named = (field for field in fields if owners and field.heading and field not in ends)
    return ends, {field for field in named if owners & {core(field.heading), frozenset(tokens(field.heading))}}


def refuse_bare_quantiles(profiles: Profiles, actual: Field, free: Sequence[Field]) -> None:
    """For a file with no predictions, where a line would otherwise be fitted on the quantiles."""
    for family in _families({f: name for f, name in range_named(free).items() if name.part == "quantile"}):
        ends = _outermost(_claims(family))
        if not ends or any(name.is_median for name in family.values()):
            continue
        if profiles.is_near(actual, ends[0]) or _inside(*map(profiles.sample, (actual, *ends))) >= 0.3:
            raise InputError(
                f"{listing((field.name for field in family), 6)} are quantiles, but there is no point forecast "
                "or median to go with them.",
                "Add the median, or score one of the quantiles with --predicted. To fit a line on them, use --feature.",
            )


class RangeGuesser:
    """`models` are all the columns that may be predictions, so that one left unscored keeps its own ranges."""

    def __init__(self, actual: Field, models: Sequence[Field], sample: Callable[[Field, Field], Floats | None]) -> None:
        self._actual, self._models, self._sample = actual, models, sample
        self._ours = frozenset(tokens(actual.heading))

    def pair(self, named: Named) -> dict[Field, list[Claim]]:
        found: dict[Field, list[Claim]] = defaultdict(list)
        for family in _families(named):
            checkpoint()
            field, name = next(iter(family.items()))
            models, by_name = self._candidates(field.place, name.owner)
            claims = _claims(family)
            for kind in ("bounds", "quantile", "sd", "variance"):
                own = [claim for claim in claims if claim.kind == kind]
                sure = by_name and not any(family[column].doubtful for claim in own for column in claim.columns)
                if own and (model := self._owner(models, own, family, sure)):
                    found[model] += [claim for claim in own if self._is_for_rows(model, claim, family)]
        for model, claims in found.items():
            if any(claim.kind in ("bounds", "quantile") for claim in claims):
                claims += [Claim("quantile", 0.5, (median,)) for median in _medians(model, named)[:1]]
        return {model: kept for model, claims in found.items() if (kept := _undisputed(claims))}

    def _candidates(self, place: int, owner: frozenset[str]) -> tuple[list[Field], bool]:
        """The models that the words may mean, and whether they spell out a model's name."""
        models = [model for model in self._models if model.place == place]
        exact = [model for model in models if frozenset(tokens(model.heading)) == owner]
        exact = exact or [model for model in models if core(model.heading) == owner]
        if exact:
            points = [model for model in exact if not range_name(model.heading)]
            return points or exact, bool(owner)
        telling = {word for word in owner - _ANY_MODEL if not vocabulary.says_predicted(word)}
        if vocabulary.actual_rank(" ".join(sorted(telling))) >= 3:
            return [], False
        within = [model for model in models if owner <= set(tokens(model.heading))]
        return within or [model for model in models if telling <= {*tokens(model.heading), *self._ours}], False

    def _owner(self, models: Sequence[Field], claims: Sequence[Claim], family: Named, sure: bool) -> Field | None:
        first = claims[0].columns[0]
        if claims[0].kind in ("sd", "variance"):
            return models[0] if len(models) == 1 and self._is_spread(models[0], first, family[first], sure) else None
        if sure and len(models) == 1:
            return models[0]
        if not (ends := _outermost(claims)):
            return None
        fits = sorted(
            ((fit, at) for at, model in enumerate(models) if (fit := self._fit(model, ends, family[ends[0]]))),
            key=lambda found: found[0][1],
        )
        if len(models) == 1:
            return models[0] if fits and fits[0][0][0] >= (0.95 if family[ends[0]].doubtful else 0.5) else None
        holding = [at for (inside, _), at in fits if inside >= 0.9]
        if len(holding) == 1 and max(fits)[0][0] >= 0.99:
            return models[holding[0]]
        centred = len(fits) > 1 and fits[0][0][1] < 0.1 * fits[1][0][1] and fits[0][1] in holding
        return models[fits[0][1]] if centred else None

    def _fit(self, model: Field, ends: tuple[Field, Field], name: RangeName) -> tuple[float, float] | None:
        """How often the model lies between the ends, and how far from their middle. None if they are the actual's."""
        if (values := self._values(model, model, self._actual, *ends)) is None:
            return None
        predicted, actual, low, high = values
        ours, theirs = (float(np.median(np.abs(own - low / 2 - high / 2))) for own in (predicted, actual))
        inside = _inside(predicted, low, high)
        if _inside(actual, low, high) == 1 and theirs < ours and (inside < 1 or theirs < 0.1 * ours):
            return None
        if name.doubtful and name.part != "quantile" and _inside(actual, low, high) == 1 and theirs < 2 * ours:
            return None  # a day's high and low always hold its close
        return inside, ours

    def _is_spread(self, model: Field, column: Field, name: RangeName, sure: bool) -> bool:
        if (values := self._values(model, model, self._actual, column)) is None:
            return False
        errors, spread = np.abs(values[0] - values[1]), values[2]
        with np.errstate(all="ignore"):
            # To a planner, the variance is the miss itself.
            for miss in (errors, errors**2, *(errors / np.abs(base) for base in values[:2])):
                ratios = (np.abs(spread) / miss)[np.isfinite(miss) & (miss > 0)]
                if len(ratios) > 2 and np.isclose(ratios, np.median(ratios), rtol=0.02, atol=0).mean() > 0.8:
                    return False
        if sure:
            return name.part == "sd" or bool((spread < 0).mean() <= 0.1)
        if (spread < 0).mean() > 0.1 or (name.doubtful and similarity(values[1], spread) != "unlike"):  # a VAR model
            return False
        if not any(vocabulary.says_predicted(word) or word == "model" for word in name.owner):
            order = list(column.table.cells)
            follows = order[max(order.index(column.own_name) - 1, 0)]
            measured = column.place == self._actual.place and follows == self._actual.own_name
            # price_sd may as well be the measurement's, but y_std is scikit-learn's habit.
            if measured or (name.owner - {"y"}) & self._ours:
                return False
        typical = np.median(np.sqrt(np.abs(spread)) if name.part == "variance" else spread)
        return bool(errors.mean() / 30 <= typical <= 30 * errors.mean())

    def _is_for_rows(self, model: Field, claim: Claim, family: Named) -> bool:
        """A "confidence interval" that misses most actuals is taken for one of the mean."""
        if not family[claim.columns[0]].maybe_of_mean:
            return True
        values = self._values(model, self._actual, *claim.columns)
        return values is not None and _inside(*values) >= 0.5

    def _values(self, model: Field, *fields: Field) -> list[Floats] | None:
        """In the rows of the sample that have them all."""
        samples = [own for field in fields if (own := self._sample(model, field)) is not None]
        known = np.isfinite(samples).all(axis=0)
        return [own[known] for own in samples] if len(samples) == len(fields) and known.any() else None


def _inside(values: Floats, low: Floats, high: Floats) -> float:
    return float(((np.minimum(low, high) <= values) & (values <= np.maximum(low, high))).mean())


def _families(named: Named) -> list[Named]:
    families: dict[object, dict[Field, RangeName]] = defaultdict(dict)
    for field, name in named.items():
        families[field.place, name.owner, name.maybe_of_mean, name.doubtful and name.part != "quantile"][field] = name
    return list(families.values())


def _medians(model: Field, named: Named) -> list[Field]:
    """The model's own column comes first."""
    owners = (core(model.heading), frozenset(tokens(model.heading)))
    found = [f for f, name in named.items() if name.is_median and f.place == model.place and name.owner in owners]
    return sorted(found, key=lambda field: field is not model)


def _claims(family: Named) -> list[Claim]:
    claims = list(_bounds(family))
    # A median alone is a point forecast, not a range.
    has_tails = any(name.part == "quantile" and not name.is_median for name in family.values())
    for field, name in family.items():
        if name.part in ("sd", "variance") or (name.part == "quantile" and has_tails):
            claims.append(Claim(name.part, name.level, (field,), (not name.owner) + 2 * (name.part == "variance")))
    return claims


def _bounds(family: Named) -> Iterator[Claim]:
    highs = {name.level: field for field, name in family.items() if name.part == "high"}
    for low, name in family.items():
        level, doubt = name.level, (not name.owner) + 2 * (name.maybe_of_mean or name.doubtful)
        if name.part != "low":
            continue
        if level in highs:
            # MAPIE numbers its intervals by alpha, the share that they may miss.
            is_alpha = level is not None and level <= 20 and "0." in low.heading
            stated = level if level is None else 100 - level if is_alpha else level if level >= 10 else None
            yield Claim("bounds", stated, (low, highs[level]), doubt)
        elif level is not None and level < 50 and round(100 - level, 8) in highs:  # lower_5 and upper_95
            yield Claim("bounds", round(100 - 2 * level, 8), (low, highs[round(100 - level, 8)]), doubt)


def _outermost(claims: Sequence[Claim]) -> tuple[Field, Field] | None:
    ordered = sorted(claims, key=lambda claim: claim.level or 0)
    if ordered and ordered[-1].kind == "bounds":
        return ordered[-1].columns[0], ordered[-1].columns[1]
    if ordered and (ordered[0].level or 0) < 0.5 < (ordered[-1].level or 0):
        return ordered[0].columns[0], ordered[-1].columns[0]
    return None


def _undisputed(claims: Sequence[Claim]) -> list[Claim]:
    """One claim to each place, and none where two are as good."""
    rivals: dict[object, list[Claim]] = defaultdict(list)
    for claim in claims:
        rivals[claim.place].append(claim)
    best = [[claim for claim in own if claim.doubt == min(c.doubt for c in own)] for own in rivals.values()]
    return [own[0] for own in best if len({claim.columns for claim in own}) == 1]
