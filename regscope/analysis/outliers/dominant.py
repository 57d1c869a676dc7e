"""The few rows that hold half of a model's squared error."""

import numpy as np

from regscope.analysis.outliers.flags import FLAGS, Flags, concentration, scored_without
from regscope.analysis.outliers.suspects import SUSPECTS, Suspects, effect_of_leaving_out, row_called
from regscope.analysis.sparse import is_sparse
from regscope.analysis.stage import Scoring, Stage
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import brief, percent
from regscope.base.quantiles import largest
from regscope.metrics.families.sizes import MAE
from regscope.metrics.metric import Metric
from regscope.metrics.terms import Batch, squared

FEWEST_ROWS, ONE_IN, MOST_TO_STOP = 20, 100, 10


def _dominant_rows(
    scoring: Scoring, flags: dict[str, Flags], suspects: Suspects | None, metric: Metric
) -> list[Finding]:
    """Of the leader. Among sparse actuals it is always so, and suspect rows have a finding of their own."""
    sample = scoring.cohort.scored[scoring.reviewed(metric)]
    mae = scoring.scores[sample.name][MAE.key].value or 0
    is_exact = mae <= 1e-12 * max(map(abs, sample.actuals.extremes))
    if suspects or len(sample) < FEWEST_ROWS or is_exact or is_sparse(sample.actuals):
        return []
    with np.errstate(all="ignore"):
        worst = largest(lambda span: Batch(sample, span).weighted(squared), len(sample), max(1, len(sample) // ONE_IN))
        shares = np.cumsum(Batch(sample, worst).weighted(squared)) / concentration(sample, worst[:1]).total
    if not shares[-1] >= 0.5:
        return []
    count = int(shares.searchsorted(0.5)) + 1
    rows, first = np.sort(sample.actuals.rows[worst[:count]]), worst[0]
    name = row_called(scoring.cohort.dataset.row_names(sample.actuals.rows[worst[:1]])[0], sample.actuals.rows[first])
    values = (
        f"an actual of {brief(sample.actuals.values[first], 6)} against {brief(sample.predicted[first], 4)} predicted"
    )
    held = f"{percent(shares[count - 1])} of the squared error of {sample.name}"
    which = (
        f"One row holds {held}: {name}, with {values}."
        if count == 1
        else f"{count:,} of the {len(sample):,} rows hold {held}; the worst is {name}, with {values}."
    )
    effect = effect_of_leaving_out(metric, scoring.scores, scored_without(scoring, rows).scores, count)
    is_grave = count <= MOST_TO_STOP and np.isin(rows, flags[sample.name].rows).all()
    if is_grave or metric.loss is not squared:
        remedy, more = Remedy("Show that row" if count == 1 else "Show those rows", "show_rows"), ""
    else:
        remedy, more = (
            Remedy("Rank by MAE", "rank_by", MAE.key),
            f" So {metric.name} is about few rows; MAE is less so.",
        )
    finding = Finding(
        "dominant_rows",
        f"{which} {effect}{more}".strip(),
        sample.name,
        remedy,
        94 if is_grave else 62,
        "stop" if is_grave else "check",
        chapter="outliers",
        rows=rows,
    )
    return [finding]


DOMINANT: Stage[list[Finding]] = Stage("Weighing the worst rows", _dominant_rows, ("metric",), (FLAGS, SUSPECTS), list)
