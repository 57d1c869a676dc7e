"""The few figures that lead a review, and how far outliers would move them."""

from regscope.analysis.forecasts.naive import NAIVE
from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.chapters.blocks import Cell
from regscope.chapters.cells import score_cell
from regscope.metrics.families.agreement import R2
from regscope.metrics.families.relative import ACCURACY, PERCENT_BIAS, WAPE
from regscope.metrics.families.sizes import MAE, MEAN_ERROR, MEDAE, RMSE
from regscope.study.result import Result

MOST_FIGURES = 4


def key_figures(result: Result, model: str) -> dict[str, Cell]:
    """By their plain names. Forecasts lead with accuracy and bias, and an undefined one is left out."""
    scores, metric = result.scores[model], result.metric
    bias = (
        PERCENT_BIAS
        if result.cohort.actuals.extremes[0] >= 0 and scores[PERCENT_BIAS.key].value is not None
        else MEAN_ERROR
    )
    second = RMSE if metric is MAE else metric
    metrics = {"Average miss": MAE, second.label: second, R2.label: R2, "Bias": bias}
    figures = {
        name: score_cell(shown, scores) for name, shown in metrics.items() if scores[shown.key].value is not None
    }
    if result.dataset.forecast is None or (wape := scores[WAPE.key].value) is None:
        return figures
    leading = {
        "Accuracy": Cell(ACCURACY.show(1 - wape), 1 - wape, note=ACCURACY.formula, metric=WAPE),
        "Bias": score_cell(bias, scores),
    }
    leading |= {name: cell for name, cell in figures.items() if cell.metric is metric}
    if (naive := result.get(NAIVE)) is not None:
        leading[f"Naive {metric.name}"] = Cell(metric.show(naive.value), naive.value, metric=metric)
    return dict(list((leading | figures).items())[:MOST_FIGURES])


def outlier_effect(result: Result, model: str) -> str:
    """As in "With added outliers: RMSE +49%, MAE +30%". Empty where no change can be told."""
    before, after = result.scores[model], result[SCENARIOS].outcomes["positive"].scores[model]
    changes = {
        m.label: m.show_change(before[m.key].value, after[m.key].value) for m in (RMSE, MAE, MEDAE) if m.key in after
    }
    told = [f"{label} {change}" for label, change in changes.items() if change]
    return f"With added outliers: {', '.join(told)}" if told else ""
