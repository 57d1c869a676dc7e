"""A few actuals that lie far outside the data and swamp every model's squared error, as keying errors do."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from regscope.analysis.outliers.flags import scored_without
from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Floats, Ints
from regscope.base.findings import Finding
from regscope.base.formatting import brief, listing, percent, shortened
from regscope.base.parallel import spans
from regscope.base.quantiles import PROBE_ROWS, largest
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.scoring import ranking

# "A few" is ten rows, or one in a thousand, but never more than one in six.
FEW, FEW_IN_MANY, FEW_IN_FEW = 10, 1_000, 6
# The gap to the other actuals must be this ratio, and this many of the steps by which their own tail thins out.
LEAST_GAP, TAIL_STEPS = 5, 6
FEWEST_IN_TAIL, MOST_IN_TAIL = 3, 30
MOST_NAMED, LONGEST_NAME = 3, 40


@dataclass(frozen=True, eq=False)
class Suspects:
    rows: Ints  # ascending
    names: list[str]  # of those rows; empty for one that has only its number
    actuals: Floats
    others: tuple[float, float]  # the lowest and the highest of the other actuals
    shares: Mapping[str, float]  # of each model's squared error
    metric: Metric
    scores: Mapping[str, Scores]
    without: Mapping[str, Scores]

    @property
    def leader_without(self) -> str | None:
        return next(iter(ranking(self.without, self.metric)), None)


def suspects(scoring: Scoring, metric: Metric) -> Suspects | None:
    actuals, samples = scoring.cohort.actuals, scoring.cohort.scored
    values = actuals.values if actuals.live is None else actuals.values[actuals.live]
    middle = float(np.median(values[:: len(values) // PROBE_ROWS + 1]))
    with np.errstate(all="ignore"):
        positions = _far_outside(actuals, middle, min(max(FEW, len(values) // FEW_IN_MANY), len(values) // FEW_IN_FEW))
        # A value that some model saw coming is real.
        reach = np.abs(actuals.values[positions] - middle)
        positions = positions[np.all([s.absolute_errors(positions) > reach / 2 for s in samples.values()], axis=0)]
        if not len(positions):
            return None
        shares = scoring.by_model(lambda sample: _share(sample, positions))
    if not all(share > 0.5 for share in shares.values()):
        return None
    rows = actuals.rows[positions]
    others = np.delete(
        actuals.values, positions if actuals.live is None else [*positions, *np.flatnonzero(~actuals.live)]
    )
    names, without = scoring.cohort.dataset.row_names(rows), scored_without(scoring, rows).scores
    ends = float(others.min()), float(others.max())
    return Suspects(rows, names, actuals.values[positions], ends, shares, metric, scoring.scores, without)


def _far_outside(actuals: Actuals, middle: float, most: int) -> Ints:
    """The ascending positions of up to `most` actuals that a gap parts from the rest, wider than skew explains."""

    def distance(span: slice | Ints) -> Floats:
        found = np.abs(actuals.values[span] - middle)
        return found if actuals.live is None else found * actuals.live[span]

    farthest = largest(distance, len(actuals), most + 2 * MOST_IN_TAIL)
    distances = distance(farthest)
    logs = np.log(distances[distances > 0])
    gaps = -np.diff(logs)[:most]
    for count in np.flatnonzero(gaps > np.log(LEAST_GAP))[::-1] + 1:
        tail = logs[count:][: min(MOST_IN_TAIL, (len(logs) - count) // 2) + 1]
        # The mean excess of the logarithms is Hill's estimate of how heavy a tail is.
        if len(tail) > FEWEST_IN_TAIL and gaps[count - 1] > TAIL_STEPS * np.mean(tail[:-1] - tail[-1]):
            return np.sort(farthest[:count])
    return farthest[:0]


def _share(sample: Sample, positions: Ints) -> float:
    unit = sample.absolute_errors(positions).max()  # keeps the squares in range

    def squares(span: slice | Ints) -> float:
        return float(sample.actuals.weighted(np.square(sample.errors(span) / unit), span).sum())

    return min(squares(positions) / sum(map(squares, spans(len(sample)))), 1)


def _findings(found: Suspects | None) -> Iterator[Finding]:
    if found is not None:
        effect = effect_of_leaving_out(found.metric, found.scores, found.without, len(found.rows))
        text = f"{_which(found)} {effect}".strip()
        yield Finding("suspect_rows", text, weight=100, severity="stop", chapter="outliers", rows=found.rows)


def row_called(name: str, row: int) -> str:
    return f"{shortened(name, LONGEST_NAME)} (row {row})" if name else f"row {row}"


def _which(found: Suspects) -> str:
    count = len(found.rows)
    named = list(map(row_called, found.names, found.rows.tolist()))
    values = [brief(value, 6) for value in np.unique(found.actuals).tolist()]
    actuals = listing(values) if len(values) <= 2 else f"{values[0]} to {values[-1]}"
    least, most = (percent(pick(found.shares.values())) for pick in (min, max))
    whose = "the" if len(found.shares) == 1 else "every model's"
    share = f"{least if least == most or least.startswith('>') else f'at least {least}'} of {whose} squared error"
    if count == 1:
        return f"Check {named[0]}: its actual of {actuals} lies far outside the rest and holds {share}."
    return f"Check {listing(named, MOST_NAMED)}: their actuals of {actuals} lie far outside the rest and hold {share}."


def effect_of_leaving_out(metric: Metric, whole: Mapping[str, Scores], rest: Mapping[str, Scores], count: int) -> str:
    """What becomes of the leader and its score without so many rows."""
    if (leader := next(iter(ranking(rest, metric)), None)) is None:
        return ""
    before, after = (scores[leader][metric.key].value for scores in (whole, rest))
    shown, earlier = metric.show(after, 3), metric.show(before, 3)
    value = shown if before is None or shown == earlier else f"{shown}, not {earlier}"
    without = f"Without {'it' if count == 1 else 'them'}"
    if len(rest) == 1:
        return f"{without}, {metric.name} is {value}."
    leads = "still leads" if ranking(whole, metric)[:1] == [leader] else "leads instead"
    return f"{without}, {leader} {leads}, and its {metric.name} is {value}."


SUSPECTS: Stage[Suspects | None] = Stage("Looking for suspect rows", suspects, ("metric",), findings=_findings)
