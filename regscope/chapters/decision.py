"""What a decision needs beside the ranking: the pair in question, the margin, the cost and the count of wins."""

from regscope.analysis.cohort import model_called
from regscope.analysis.uncertainty.comparison import COMPARISON
from regscope.analysis.uncertainty.gaps import Gap
from regscope.analysis.uncertainty.margins import Weighed
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.analysis.uncertainty.wins import WINS
from regscope.base.formatting import brief, counted, listing, percent
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.cells import model_cell
from regscope.metrics.families.losses import COST
from regscope.metrics.scoring import as_float
from regscope.study.result import Result


def reviewed_first(result: Result) -> list[str]:
    return list(dict.fromkeys((result.reviewed, *result.ranked)))


def pair_of(result: Result, model: str) -> tuple[str, str]:
    """The two models to set row against row, of which `model` is one: it meets the incumbent, or else the leader."""
    anchor = model_called(result.spec.versus, result.models) or result.leader
    rival = compared.nearest[0] if anchor == result.leader and (compared := result.get(COMPARISON)) else None
    return anchor, next(name for name in (model, rival, *reviewed_first(result)) if name and name != anchor)


def weighed(result: Result, gap: Gap, other: str) -> Weighed:
    return Weighed.of(gap, result.metric, as_float(result.scores[other][result.metric.key]), result.spec.margin)


def weighed_lead(result: Result) -> Weighed | None:
    """That over the runner-up. It has no interval where no verdict would be fair."""
    compared = result[COMPARISON]
    if compared is None or compared.runner_up is None:
        return None
    gap = compared.gaps[compared.runner_up]
    return weighed(result, gap if compared.is_fair else Gap(gap.value, None), compared.runner_up)


def candidate_is_worse(result: Result) -> bool:
    versus, candidate = result[VERSUS], result.scoring.candidate
    if versus is None or not candidate:
        return False
    if candidate not in versus.gaps:  # an undefined score fails, as it does a requirement
        return result.scores[candidate][result.metric.key].value is None
    return weighed(result, versus.gaps[candidate], versus.model).standing == "worse"


def margin_sentence(lead: Weighed | None) -> str:
    if lead is None or lead.matters is None:
        return ""
    ends = lead.share_interval
    gap = f"The gap ({percent(ends[0])} to {percent(ends[1])})" if ends else "The gap"
    told = {"yes": "is beyond", "no": "is within", "unknown": "may or may not be beyond"}[lead.matters]
    outcome = {"yes": ", so it matters", "no": ", so it does not matter", "unknown": ""}[lead.matters]
    return f"{gap} {told} the margin of {percent(lead.margin)}{outcome}."


def total_cost(result: Result, model: str) -> float | None:
    """None unless the cost is among the metrics."""
    score = result.scores[model].get(COST.key)
    return None if score is None or score.value is None else score.value * result.cohort.actuals.total_weight


def rewards_a_lean(result: Result) -> bool:
    """Whether a model should lean to do well on the main metric, so that taking the lean out would do harm."""
    parameters = result.spec.parameters
    if "quantile" in result.metric.parameters and result.metric.tier != "range":
        return parameters.quantile != 0.5
    return result.metric is COST and parameters.cost_under != parameters.cost_over


def skipped_sentence(result: Result) -> str:
    """A candidate that predicts only the easy rows would look good on them."""
    model = result.dataset.models.get(result.scoring.candidate)
    if model is None or not (skipped := sum(entry.count for entry in model.gaps)):
        return ""
    rows = f"{counted(skipped, 'row')} that another model predicts"
    return f"{model.name} has no prediction for {rows}, and is not judged on those."


def cost_sentence(result: Result) -> str:
    model = result.reviewed
    if (total := total_cost(result, model)) is None:
        return ""
    unit = f"unit of {result.dataset.roles.weight}" if result.dataset.roles.weight else "row"
    per_row = COST.show(result.scores[model][COST.key].value, 3)
    under, over = result.spec.parameters.cost_under, result.spec.parameters.cost_over
    rates = f"At {under:g} a unit too low and {over:g} too high"
    text = f"{rates}, the errors of {model} cost {per_row} per {unit} and {brief(total, 4)} in total"
    others = {name: cost for name in result.models if name != model and (cost := total_cost(result, name)) is not None}
    if not others:
        return f"{text}."
    rival = model_called(result.spec.versus, others) or min(others, key=others.__getitem__)
    saved = others[rival] - total
    difference = f"{brief(abs(saved), 4)} {'less' if saved > 0 else 'more'} than" if saved else "the same as"
    return f"{text}, {difference} those of {rival}."


def wins_sentences(result: Result) -> list[str]:
    """As a paper would report them."""
    tally, model, metric = result[WINS], result.reviewed, result.metric
    if tally is None or model not in tally.models:
        return []
    sentences = []
    if len(tally.models) > 1:
        sentences.append(f"{model} wins {tally.models[model]:,} of {tally.count:,} {tally.groups}.")
    if model in tally.spreads:
        mean, deviation = (metric.show(value, 3) for value in tally.spreads[model])
        over = "Over those" if sentences else f"Over {tally.count:,} {tally.groups}"
        sentences.append(f"{over}, its {metric.name} is {mean} ± {deviation.lstrip('+')} (mean ± SD).")
    return [" ".join(sentences)]


def wins_table(result: Result) -> Grid | None:
    tally, metric = result[WINS], result.metric
    if tally is None or len(tally.models) < 2:
        return None
    rows = [
        [
            model_cell(name),
            Cell(f"{count:,} of {tally.count:,}", count),
            *(Cell(metric.show(value).lstrip("+"), value) for value in tally.spreads.get(name, ())),
        ]
        for name, count in tally.models.items()
    ]
    titles = ["Model", "Wins", *([f"Mean {metric.name}", "SD"] if tally.spreads else [])]
    caption = f"A model wins where its {metric.name} is best. A tie counts for nobody."
    return Grid(f"Wins by {listing(tally.by)}", list(map(Cell, titles)), rows, caption)
