"""Training losses and deviances, and the D² scores built on them. All are on request."""

import numpy as np

from regscope.base.arrays import Floats
from regscope.metrics.domains import actuals_vary, offence
from regscope.metrics.families.deviance import unit_deviance
from regscope.metrics.families.saved_loss import SavedLoss
from regscope.metrics.metric import Condition, Metric
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, Term, absolute


def pinball(batch: Batch) -> Floats:
    quantile = batch.sample.parameters.quantile
    return np.maximum(quantile * batch.error, (quantile - 1) * batch.error)


def huber(batch: Batch) -> Floats:
    capped = np.minimum(batch.absolute, batch.sample.parameters.huber_delta)
    return capped * (batch.absolute - capped / 2)


def cost(batch: Batch) -> Floats:
    parameters = batch.sample.parameters
    return np.maximum(parameters.cost_under * batch.error, -parameters.cost_over * batch.error)


def tweedie(batch: Batch) -> Floats:
    return unit_deviance(batch.actual, batch.predicted, batch.sample.parameters.tweedie_power)


def poisson(batch: Batch) -> Floats:
    return unit_deviance(batch.actual, batch.predicted, 1)


def gamma(batch: Batch) -> Floats:
    return unit_deviance(batch.actual, batch.predicted, 2)


def deviance_domain(fixed_power: float | None = None) -> Condition:
    def condition(sample: Sample) -> str | None:
        power = sample.parameters.tweedie_power if fixed_power is None else fixed_power
        if power == 0:
            return None
        name, values, needs = sample.actuals.name, sample.actuals.values, "this deviance needs"
        if power < 2:
            reason = offence(sample, name, values, lambda v: v < 0, f"{needs} actuals of 0 or more")
        else:
            reason = offence(sample, name, values, lambda v: v <= 0, f"{needs} actuals above 0")
        rule = f"{needs} predictions above 0"
        return reason or offence(sample, sample.name, sample.predicted, lambda v: v <= 0, rule)

    return condition


PARAMETERS: dict[Term, tuple[str, ...]] = {
    pinball: ("quantile",),
    huber: ("huber_delta",),
    tweedie: ("tweedie_power",),
    cost: ("cost_under", "cost_over"),
}


def mean_loss(key: str, label: str, term: Term, formula: str, sentence: str, advice: str, *domain: Condition) -> Metric:
    return Metric(
        key=key,
        label=label,
        title=label,
        formula=formula,
        sentence=sentence,
        advice=advice,
        unit="actual" if term is pinball else "other",
        tier="request",
        domain=domain,
        terms=(term,),
        combine=lambda sums: sums.mean(term),
        loss=term,
        parameters=PARAMETERS.get(term, ()),
    )


def d2(key: str, name: str, best: str, saved: SavedLoss, *domain: Condition) -> Metric:
    return Metric(
        key=key,
        label=f"D² {name.split()[0]}",
        title=f"D² of the {name}",
        formula=f"1 − {name} / {name} of always predicting the {best}",
        sentence=f"The {name} is {{percent}} {{less_or_more}} than that of always predicting the {best}.",
        advice=f"Read it as R², for a model that is judged by its {name}.",
        direction="high",
        unit="score",
        tier="request",
        domain=(actuals_vary, *domain),
        direct=saved,
        loss=saved.loss,
        without_rows=saved.without_rows,
        without_groups=saved.without_groups,
        interval="row_jackknife",
        parameters=PARAMETERS.get(saved.loss, ()),
    )


PINBALL = mean_loss(
    "pinball",
    "Pinball loss",
    pinball,
    "mean of q × error where it is positive, and (q − 1) × error otherwise",
    "Judged as the {parameters.quantile:g} quantile, predictions lose {value} on average.",
    "Prefer it for a quantile forecast, or when too low and too high cost differently.",
)
HUBER = mean_loss(
    "huber",
    "Huber loss",
    huber,
    "mean of error²/2 up to δ, and δ(|error| − δ/2) beyond",
    "With errors beyond {parameters.huber_delta:g} counted in proportion, the mean loss is {value}.",
    "It lies between MSE and MAE. Set δ to the largest error that you would call ordinary.",
)
COST = mean_loss(
    "cost",
    "Cost",
    cost,
    "mean of A × error where too low, and B × |error| where too high",
    "At {parameters.cost_under:g} for each unit too low and {parameters.cost_over:g} for each too high, "
    "the errors cost {value} per row and {total} in total.",
    "Prefer it when you know what a miss costs, as with lost sales against surplus stock.",
)
TWEEDIE = mean_loss(
    "tweedie",
    "Tweedie deviance",
    tweedie,
    "mean unit deviance of the Tweedie family at the chosen power",
    "At power {parameters.tweedie_power:g}, the mean deviance is {value}.",
    "With a power between 1 and 2, prefer it for amounts that are often zero, such as claims.",
    deviance_domain(),
)
POISSON = mean_loss(
    "poisson",
    "Poisson deviance",
    poisson,
    "mean of 2(actual × ln(actual / predicted) − error)",
    "The mean Poisson deviance is {value}.",
    "Prefer it for counts.",
    deviance_domain(1),
)
GAMMA = mean_loss(
    "gamma",
    "Gamma deviance",
    gamma,
    "mean of 2(error / predicted − ln(actual / predicted))",
    "The mean gamma deviance is {value}.",
    "Prefer it for positive amounts whose errors grow with their size.",
    deviance_domain(2),
)
D2_ABSOLUTE = d2("d2_absolute_error", "absolute error", "median", SavedLoss(absolute, lambda _: 0.5, slope=2))
D2_PINBALL = d2("d2_pinball", "pinball loss", "quantile", SavedLoss(pinball, lambda sample: sample.parameters.quantile))
D2_TWEEDIE = d2("d2_tweedie", "Tweedie deviance", "mean", SavedLoss(tweedie), deviance_domain())
