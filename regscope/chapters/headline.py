"""The answer in plain words."""

import re
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.benchmark import BENCHMARK
from regscope.analysis.breakdown.courses import HORIZONS
from regscope.analysis.calibration import CALIBRATION
from regscope.analysis.changes.stages import CHANGES
from regscope.analysis.corrections import describe_correction
from regscope.analysis.outliers.dominant import DOMINANT
from regscope.analysis.outliers.flags import CONCENTRATION
from regscope.analysis.outliers.suspects import row_called
from regscope.analysis.parts import part_name
from regscope.analysis.uncertainty.comparison import (
    COMPARISON,
    FEWEST_ROWS_FOR_A_VERDICT,
    Comparison,
    counted_rows,
    predict_alike,
)
from regscope.analysis.uncertainty.intervals import ESTIMATES
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.analysis.uncertainty.wins import WINS
from regscope.base.arrays import Ints
from regscope.base.findings import Finding
from regscope.base.formatting import brief, counted, listing, percent, row_listing
from regscope.chapters.cells import (
    told_apart,
)
from regscope.chapters.changes import change_sentence
from regscope.chapters.comparison import share_words, versus_sentence
from regscope.chapters.decision import (
    cost_sentence,
    margin_sentence,
    rewards_a_lean,
    skipped_sentence,
    weighed,
    weighed_lead,
    wins_sentences,
)
from regscope.chapters.lean import Lean
from regscope.chapters.naive import CLEARLY_WORSE, benchmark_sentence
from regscope.chapters.names import ShortNames, named_or_counted, referring_back
from regscope.metrics.families.agreement import R2
from regscope.metrics.families.sizes import MAE, MEAN_ERROR, MEDAE
from regscope.metrics.scoring import ranking
from regscope.metrics.terms import squared
from regscope.study.result import Result

SENTENCE_END = re.compile(r"(?<=[^A-Z]\.) (?=Without |It |They |Open )")
SLIGHT, MOST_ROWS_NAMED = 0.05, 3


@dataclass(frozen=True, eq=False)
class Headline:
    answer: str
    support: str
    rows: Ints | None = None  # those that the support speaks of
    # Exclusions and corrections. Wherever the answer is shown, so is this.
    caveat: str = ""
    topics: frozenset[str] = (
        frozenset()
    )  # of what it says beside the verdict: "outliers", "benchmark" or a finding's code
    lead: Finding | None = None  # the one that stands in place of the verdict

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.answer, self.support, self.caveat)))


@dataclass(frozen=True, eq=False)
class Remark:
    """One sentence under the answer."""

    text: str
    topic: str = ""
    rows: Ints | None = None  # those that it speaks of
    is_grave: bool = False


def headline(result: Result, with_figures: bool = True) -> Headline:
    """Without figures, it leaves a single model's further scores to what stands beside it."""
    compared, short = result[COMPARISON], ShortNames(result)
    answer, beside = (
        (_one_model(result, with_figures), versus_sentence(result)) if compared is None else _answer(result, compared)
    )
    if which := which_rows(result):
        answer = f"{which[0].upper()}{which[1:]}, {answer.replace('The models cannot', 'the models cannot', 1)}"
    if (changes := result[CHANGES]) is not None:  # whoever asks what has changed wants that first
        if changes.sides.kind != "samples":
            answer = "On all rows, " + re.sub(r"^(?:The|On|For|Where) ", lambda word: word[0].lower(), answer)
        answer, beside = change_sentence(changes), f"{answer} {beside}".strip()
    beside = f"{beside} {pooled_horizons(result)}".strip()
    # A verdict is no answer where the numbers may not mean what they seem.
    if lead := next((finding for finding in result.findings if finding.severity == "stop"), None):
        opening = "" if lead.code == "requirement_failed" else "As the file stands: "
        first, *more = SENTENCE_END.split(lead.text, 1)
        support = " ".join(filter(None, (*more, f"{opening}{answer}", beside, cost_sentence(result))))
        topics = frozenset(["outliers"] if lead.chapter == "outliers" else ())
        return Headline(short(first), short(support), lead.rows, caveat(result), topics, lead)
    is_about_a_pair = compared is not None and bool(result.spec.versus or result.reviewed != result.leader)
    remarks = [Remark("") if is_about_a_pair else _on_rows(result, compared), _on_skill(result, compared)]
    if (tally := result[WINS]) is not None and tally.spreads:
        remarks += [Remark(text, "runs") for text in wins_sentences(result)]
    in_order = sorted(remarks, key=lambda remark: not remark.is_grave)
    support = " ".join(filter(None, [beside, cost_sentence(result), *(remark.text for remark in in_order)])).strip()
    roles = dict(zip(result.ranked, ("the leader", "the runner-up") if compared else ("the model",), strict=False))
    support, topics = (
        support if is_about_a_pair else referring_back(support, answer, roles, result.models),
        frozenset(remark.topic for remark in remarks),
    )
    return Headline(short(answer), short(support), remarks[0].rows, caveat(result), topics)


def _answer(result: Result, compared: Comparison) -> tuple[str, str]:
    """With an incumbent or a candidate, about that pair. The second sentence is what belongs right after it."""
    versus, model, verdict = result[VERSUS], result.reviewed, _verdict(result, compared)
    if versus is not None and versus.gaps:
        answer, *more = re.split(r"(?<=\.) (?=So (?:is|are) |The gap )", versus_sentence(result), maxsplit=1)
        if (
            versus.candidate in versus.gaps
            and weighed(result, versus.gaps[model], versus.model).standing == "undecided"
        ):
            more.append("That is undecided, which does not fail the candidate.")
        others = [f"Among all {len(result.models)} models, {verdict}"] if result.models[2:] else []
        return answer, " ".join([*more, *others])
    if model == result.leader or model not in compared.gaps:
        return verdict, f"{versus_sentence(result)} {margin_sentence(weighed_lead(result))}".strip()
    metric, gap = result.metric, compared.gaps[model]
    ours, theirs = told_apart(metric, *(result.scores[name][metric.key].value for name in (model, result.leader)))
    is_clear = gap.is_lead and compared.is_fair
    told = "is clearly behind" if is_clear else "is behind" if gap.value else "ties with"
    doubt = ", though not clearly" * (bool(gap.value) and not is_clear)
    answer = f"The candidate {model} {told} {result.leader} on {metric.name}{doubt}: {ours} against {theirs}."
    return answer, margin_sentence(weighed(result, gap, model) if compared.is_fair else None)


def _is_tilted(result: Result) -> bool:
    return len(result.models) == 1 and any(finding.code == "robust_line_differs" for finding in result.findings)


def _on_rows(result: Result, compared: Comparison | None) -> Remark:
    """How far the answer rests on a few rows."""
    if compared is not None:
        text, rows = _deciding(result, compared)
        return Remark(text, rows=rows)
    held = Remark("") if result[DOMINANT] else _concentration(result)
    if not _is_tilted(result):
        return held
    tilted = "a robust line runs quite differently, so a group of rows, or a curve, is tilting this one."
    if result[CONCENTRATION][result.leader].flagged and held.text:
        return replace(held, text=f"{held.text.removesuffix('.')}, and {tilted}")
    return Remark(f"No row is flagged as an outlier, but {tilted}", "outliers")


def _on_skill(result: Result, compared: Comparison | None) -> Remark:
    """How the reviewed model stands against a benchmark, or else how it leans."""
    leader, r2 = result.reviewed, result.scores[result.reviewed][R2.key].value
    if _is_tilted(result):
        return Remark("")
    # That a model of unrelated rows beats their mean goes without saying.
    is_news = result.dataset.forecast is not None or bool((benchmark := result[BENCHMARK]) and benchmark.is_a_model)
    against_naive = benchmark_sentence(result) if is_news else ""
    # A robust line gives up squared error on purpose, so this is not said of a fit on its own rows.
    if not against_naive and r2 is not None and r2 < -1e-9 and not result.cohort.models[leader].in_sample:
        subject = "It" if compared is None else leader
        text = f"{subject} has a larger squared error than always predicting the mean."
        return Remark(text, "worse_than_mean", is_grave=compared is None)
    lean = Lean.of(result, leader) if compared is not None else None
    leaning = (
        f"{leader} {lean.words}." if lean and lean.is_clear and lean.is_large and not rewards_a_lean(result) else ""
    )
    # Among several models, the remark on rows goes on about the lead, so it stays beside the answer.
    is_grave = compared is None and CLEARLY_WORSE in against_naive
    return Remark(f"{against_naive} {leaning}".strip(), "benchmark" if against_naive else "", is_grave=is_grave)


def caveat(result: Result) -> str:
    """What the user has changed about the data, and what the score was before."""
    sentences = [
        f"The predictions of {model} are {describe_correction(kind)}." for model, kind in result.cohort.corrections
    ]
    sentences += filter(None, [skipped_sentence(result)])
    if result.before is not None:
        metric, leader, count = result.metric, result.reviewed, result.excluded
        before, after = (
            metric.show(scores[leader][metric.key].value) for scores in (result.before.scores, result.scores)
        )
        earlier = ranking(result.before.scores, metric)[:1]
        overturned = f", and {earlier[0]} leads" if earlier and earlier != [result.leader] else ""
        score = f"also {after}" if before == after else f"{before}, not {after}"
        sentences.append(
            f"{counted(count, 'row is', 'rows are')} excluded: with {'it' if count == 1 else 'them'}, "
            f"the {metric.name} of {leader} is {score}{overturned}."
        )
    return ShortNames(result)(" ".join(sentences))


def reminder(result: Result) -> str:
    """The caveat, short enough for the foot of every page."""
    changes = [f"{counted(result.excluded, 'row')} excluded"] if result.excluded else []
    return listing([*changes, "predictions corrected"] if result.cohort.corrections else changes).capitalize()


def dependence(result: Result) -> str:
    roles, clusters = result.dataset.roles, result[ESTIMATES].groupings[0].clusters
    allowed = [f"repeated {roles.cluster} ({counted(clusters, 'cluster')})"] if clusters else []
    if any(grouping.crosses == "seeds" for grouping in result[ESTIMATES].groupings):
        allowed.append("the differences between seeds")
    if result[ESTIMATES].groupings[-1].serial:
        allowed.append(f"dependence between rows that are close in {roles.order or 'the file'}")
    return f"Intervals allow for {' and for '.join(allowed)}." if allowed else "Intervals take the rows as independent."


def pooled_horizons(result: Result) -> str:
    horizons, timeline = result[HORIZONS], result.dataset.timeline
    if timeline is None or len(horizons) < 2:
        return ""
    is_a_run = len(horizons) > 2 and horizons[-1] - horizons[0] == len(horizons) - 1
    named = f"{horizons[0]:g} to {horizons[-1]:g}" if is_a_run else listing(f"{ahead:g}" for ahead in horizons)
    return f"This pools forecasts made {named} {timeline.steps.period}s ahead."


def which_rows(result: Result) -> str:
    """The target, the part and the filter, as in "for ph, on the test rows where town is York". Empty for all rows."""
    extent, column = result.dataset.extent, result.dataset.roles.split
    assert extent is not None
    part, phrases = extent.scope.part, []
    if part in extent.parts and part is not None:
        phrases.append(
            f"on the {part_name(extent.parts, part)} rows"
            if extent.parts[part] is not None
            else f"on the rows of {column} {part}"
        )
    elif len(extent.parts) > 1:
        phrases.append(f"on the {listing((part_name(extent.parts, name) for name in extent.parts), 4)} rows together")
    if extent.conditions:
        phrases.append(f"where {' and '.join(extent.conditions)}")
    # Joined files may call the prediction just what they call the actual.
    names_target = result.target and result.dataset.actual_name not in result.models
    return ", ".join(filter(None, [f"for {result.target}" if names_target else "", " ".join(phrases)]))


def share_of_rows(result: Result) -> str:
    """As in "3,858 of 20,000 rows"."""
    own, whole = len(result.cohort.actuals), len(result.dataset.whole.rows)
    return counted(own, "row") if len(result.dataset.rows) == whole else f"{own:,} of {counted(whole, 'row')}"


def scope(result: Result, named: bool = True) -> str:
    """How many rows the scores are of and, if `named`, which."""
    cohort = result.cohort
    scored, weight, which = len(cohort.actuals), result.dataset.roles.weight, which_rows(result)
    rest = (f", weighted by {weight}" if weight else "") + (f" ({which})" if which and named else "")
    if cohort.held_out is not None:
        trained = len(cohort.whole_actuals) - scored
        return f"Scored on {counted(scored, 'test row')}, fitted on {trained:,}{rest}"
    return f"Scored {'in-sample ' if cohort.lines else ''}on {share_of_rows(result)}{rest}"


def _one_model(result: Result, with_figures: bool) -> str:
    name, cohort = result.leader, result.cohort
    scores, metric = result.scores[name], result.metric
    mae, bias = scores[MAE.key].value, scores[MEAN_ERROR.key].value
    if mae is None or bias is None:
        return f"{name} cannot be scored: {scores[MAE.key].reason or scores[MEAN_ERROR.key].reason}."
    if _is_exact(result):
        return f"{name} matches {cohort.actuals.name} in every row."
    beside = [m for m in dict.fromkeys((metric, R2)) if m is not MAE and scores[m.key].value is not None]
    figures = ", ".join(f"{m.name} {m.show(scores[m.key].value, 3)}" for m in beside)
    size = f"{name} is off by {brief(mae)} on average" + (f" ({figures})" if figures and with_figures else "")
    if cohort.models[name].in_sample:
        return f"{size}, on the rows that it was fitted to."
    size += " on test rows" if cohort.held_out is not None and not result.dataset.roles.split else ""
    lean = Lean.of(result, name)
    assert lean is not None
    return size + lean.clause(result[CALIBRATION][name])


def _is_exact(result: Result) -> bool:
    """Whether the leader misses by rounding alone."""
    sample, mae = result.cohort.scored[result.leader], result.scores[result.leader][MAE.key].value
    if result.cohort.models[sample.name].is_fit:
        # A fit spreads the rounding of its largest values over all rows.
        return mae is not None and mae <= 1e-13 * max(map(abs, sample.actuals.extremes))
    return predict_alike(sample, replace(sample, predicted=sample.actuals.values))


def _concentration(result: Result) -> Remark:
    held = result[CONCENTRATION][result.leader]
    count, total = len(held.rows), len(result.cohort.actuals)
    if not held.share > 0 or total < 2 or _is_exact(result):
        return Remark("")
    share = f"{'holds' if count == 1 else 'hold'} {percent(held.share)} of the squared error"
    if held.heavier:
        heaviest = f"the {len(held.heavier.rows)} largest errors hold {percent(held.heavier.share)}"
        stand_out = f"{counted(count, 'row stands', 'rows stand')} out among rows of like size"
        return Remark(f"{stand_out}; {heaviest} of the squared error.", rows=held.rows)
    if held.flagged:
        return Remark(f"{counted(count, 'outlying row')} of {total:,} {share}.", "outliers", held.rows)
    where = "test row" if result.cohort.held_out is not None else "row"
    worst = f"the worst {count if count > 1 else 'one'} of {total:,}"
    return Remark(f"No {where} is flagged as an outlier; {worst} {share}.", "outliers", held.rows)


def _verdict(result: Result, compared: Comparison) -> str:
    metric, leader, runner_up = compared.metric, compared.leader, compared.runner_up
    if compared.obstacle == "undefined":
        name = next(name for name in result.models if name not in compared.ranking)
        return f"The models cannot all be ranked by {metric.name}: {result.scores[name][metric.key].reason}."
    assert leader is not None and runner_up is not None
    ours, theirs = told_apart(metric, *(result.scores[name][metric.key].value for name in (leader, runner_up)))
    if compared.verdict == "identical":
        return f"{leader} and {runner_up} make the same predictions ({metric.name} {ours})."
    if compared.verdict == "clear":
        rival = f"for {runner_up}" if len(compared.ranking) == 2 else f"for the next best, {runner_up}"
        lead, ideal = weighed_lead(result), f" (best at {metric.centre:g})" if metric.centre else ""
        # Two values that differ in the third digit look like news until their share is given.
        share = (
            f", a lead of only {share_words(metric, lead.share)}" if lead and lead.share and lead.share < SLIGHT else ""
        )
        return f"{leader} is clearly best on {metric.name}{ideal}: {ours} against {theirs} {rival}{share}."
    if compared.gaps[runner_up].value == 0:
        return f"{leader} and {runner_up} tie on {metric.name} at {ours}, so it is too close to call."
    ahead = f"{leader} has the {metric.best} {metric.name} ({ours} against {theirs} for {runner_up}), but"
    if compared.obstacle == "few_rows":
        rows = counted(counted_rows(result.cohort.scored[leader]), "row")
        return f"{ahead} with only {rows} it is too close to call: a verdict needs {FEWEST_ROWS_FOR_A_VERDICT}."
    if compared.obstacle == "in_sample":
        return f"{ahead} it is too close to call, because it is scored on the rows that it was fitted to."
    if compared.obstacle == "no_interval":
        return f"{ahead} it is too close to call: {metric.name} has no interval here."
    level = compared.level_with_leader
    if level == [runner_up]:
        return f"{ahead} it is too close to call."
    return f"{ahead} it is too close to call against {named_or_counted(level, 'other model')}."


def _deciding(result: Result, compared: Comparison) -> tuple[str, Ints | None]:
    runner_up, deciding = compared.nearest
    if runner_up is None or compared.verdict == "identical" or compared.obstacle == "undefined":
        return "", None
    if compared.obstacle == "in_sample":
        return _in_sample(result, compared), None
    if deciding is None:
        return f"It beats {runner_up} on every row." if compared.metric.loss is not None else "", None
    count, total = len(deciding.rows), len(result.cohort.actuals)
    if not count:
        return "", None
    rows = f"{'' if deciding.exact else 'at most '}{count:,} of the {total:,} rows"
    named = f": {rows_called(result, deciding.rows)}" if count <= MOST_ROWS_NAMED else ""
    if compared.verdict == "clear":
        return f"It would take removing {rows} ({percent(count / total)}) to erase that lead{named}.", deciding.rows
    over = "that lead" if len(compared.ranking) == 2 else f"its lead over {runner_up}"
    if deciding.exact:
        return f"Removing {rows} erases {over}{named}.", deciding.rows
    return f"It takes removing {rows} to erase {over}{named}.", deciding.rows


def rows_called(result: Result, rows: Ints) -> str:
    """As in "H0042 (row 43) and H0389 (row 390)"."""
    names = result.dataset.row_names(ascending := np.sort(rows))
    if not any(names):
        return row_listing(ascending.tolist())
    called = map(row_called, names, ascending.tolist())
    return "; ".join(called) if "," in "".join(names) else listing(called)


def _in_sample(result: Result, compared: Comparison) -> str:
    typical = compared.dissent.get(MEDAE.key)
    fits_typical = f"{typical} fits the typical row better ({MEDAE.name})."
    if (
        compared.leader == result.cohort.least_squares
        and compared.metric.loss is squared
        and compared.runner_up is not None
        and result.cohort.models[compared.runner_up].is_fit
    ):
        return "Least squares always wins that contest" + (f"; {fits_typical}" if typical else ".")
    return fits_typical if typical else "Hold rows out for a fair test."
