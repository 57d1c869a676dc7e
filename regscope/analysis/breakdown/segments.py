"""The one general breakdown: every figure is an array with an entry for each segment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.benchmark import MEAN_NAME, NAIVE_NAME
from regscope.analysis.binning import Division
from regscope.analysis.breakdown.contrasts import Contrasts
from regscope.analysis.breakdown.leans import LeanFinder, Leans
from regscope.analysis.breakdown.prices import unit_prices
from regscope.analysis.cohort import Cohort
from regscope.analysis.forecasts.naive import naive_forecasts, naive_season
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.lazy import OnDemand, lazy
from regscope.base.parallel import each
from regscope.data.tables.keys import distinct_values
from regscope.metrics.by_group import Groups
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample, inverse
from regscope.metrics.terms import absolute

# Among more segments than this, those that cost most come first, so that tiny ones do not lead.
MOST_RANKED_BY_METRIC = 30
MOST_DESCRIPTIONS, MOST_COLUMNS_TRIED = 3, 12


@dataclass(frozen=True, eq=False)
class Tally:
    """The count, the means and the metrics of each group of rows."""

    groups: Groups
    actual: Floats
    predicted: Mapping[str, Floats]
    values: Mapping[str, Mapping[Metric, Floats]]  # NaN where a metric is undefined

    @classmethod
    def of(cls, cohort: Cohort, codes: Ints, models: Sequence[str], metrics: Sequence[Metric]) -> "Tally":
        groups, samples = Groups(cohort.actuals, codes), {name: cohort.scored[name] for name in models}
        predicted = {name: groups.means(sample.predicted) for name, sample in samples.items()}
        values = each(lambda sample: groups.values(sample, metrics) if metrics else {}, samples, len(codes))
        return cls(groups, groups.means(cohort.actuals.values), predicted, values)

    def rows_of(self, order: Ints) -> Sequence[Ints]:
        """The row numbers of each of these groups."""
        return OnDemand(len(order), lambda at: self.groups.actuals.rows[self.groups.of_row == order[at]])


@dataclass(frozen=True, eq=False)
class Segments:
    """A column's values with their tally. They go by their place in its arrays."""

    division: Division
    tally: Tally
    own_order: Ints | None  # that of the column's values, if they have one

    @classmethod
    def of(cls, cohort: Cohort, division: Division, models: Sequence[str], metrics: Sequence[Metric]) -> "Segments":
        tally, codes = Tally.of(cohort, division.codes, models, metrics), division.own_order(cohort.dataset)
        return cls(division, tally, None if codes is None else tally.groups.codes.searchsorted(codes))

    @lazy
    def labels(self) -> list[str]:
        return list(map(self.division.label, self.tally.groups.codes.tolist()))

    @property
    def is_tiny(self) -> Bools:
        """Whether too few rows carry weight to rank it."""
        return self.tally.groups.live_counts < FEWEST_ROWS_FOR_A_VERDICT


@dataclass(frozen=True, eq=False)
class Costs:
    """What each segment costs one model."""

    shares: Floats  # of its error, which counts as it does in the main metric
    money: Floats | None  # the absolute errors at their prices. NaN where a price is missing
    leans: Leans


@dataclass(frozen=True, eq=False)
class Across:
    """The cells of a two-way table."""

    columns: Segments
    cells: Tally  # a cell's code is its line times the number of columns, plus its column

    def places(self, lines: int) -> Ints:
        """Lines by columns: each cell's place in the tally, or -1 where no row falls."""
        places = np.full(lines * len(self.columns.labels), -1)
        places[self.cells.groups.codes] = np.arange(len(self.cells.groups))
        return places.reshape(lines, -1)


@dataclass(frozen=True, eq=False)
class Breakdown:
    cohort: Cohort
    metric: Metric
    segments: Segments
    costs: Mapping[str, Costs]  # by model, best first
    price: str
    benchmark: tuple[str, Floats] | None  # the naive forecast or the mean, with its main metric
    descriptions: Mapping[str, Sequence[str]]  # by the columns of text that have one value in each segment
    contrasts: Contrasts
    across: Across | None = None
    earlier: Floats | None = None  # where the rows are the latest, one model's main metric before them
    adds_horizons: bool = False  # whether its money is that of several horizons together

    @property
    def column(self) -> str:
        return self.segments.division.column

    @property
    def is_by_cost(self) -> bool:
        """Whether this is an exception list: of series, or of many values that have no order."""
        is_many = len(self.segments.labels) > MOST_RANKED_BY_METRIC
        is_series = self.segments.division.is_worked_out or (self.column,) == self.cohort.dataset.roles.series
        return self.segments.own_order is None and (is_many or is_series)

    def values(self, model: str) -> Floats:
        return self.segments.tally.values[model][self.metric]

    def ranked(self, model: str) -> Ints:
        """The segments with enough rows and a value, worst first."""
        badness = np.where(self.segments.is_tiny, np.nan, self.metric.badness(self.values(model)))
        return np.argsort(-badness, kind="stable")[: np.count_nonzero(np.isfinite(badness))]

    def arranged(self, model: str) -> Ints:
        """In the column's own order, or else the costliest or the worst first."""
        if self.segments.own_order is not None:
            return self.segments.own_order
        if self.is_by_cost:
            costs = self.costs[model]
            return np.lexsort((-costs.shares, *([] if costs.money is None else [-costs.money])))
        ranked = self.ranked(model)
        return np.append(ranked, np.setdiff1d(np.arange(len(self.segments.labels)), ranked))


def error_shares(groups: Groups, sample: Sample, metric: Metric) -> Floats:
    """Errors count as they do in the metric: squared for RMSE, and scaled for MASE. Failing that, by their size."""
    with np.errstate(all="ignore"):
        is_defined = not any(condition(sample) for condition in metric.domain)
        loss = metric.loss if metric.loss and is_defined else absolute
        losses = groups.sums(sample, [loss])[loss]
        return np.asarray(np.nan_to_num(losses / losses.sum()))


def costs_of(cohort: Cohort, segments: Segments, metric: Metric, price: str, independent: bool) -> dict[str, Costs]:
    groups, timeline, times = segments.tally.groups, cohort.dataset.forecast, cohort.actuals.times
    if timeline is not None:
        codes, distinct = distinct_values(np.nan_to_num(cohort.scored_of_whole(timeline.clock), nan=-np.inf))
        times = inverse(np.argsort(distinct))[codes]
    finder = LeanFinder(groups, cohort.actuals.sequence if times is None else times, independent)
    prices = cohort.of_scored(unit_prices(cohort.dataset, price)) if price else None

    def costs(sample: Sample) -> Costs:
        with np.errstate(all="ignore"):
            money = None if prices is None else groups.totals(sample.absolute_errors() * prices)
        leans = finder.leans(sample)
        return Costs(error_shares(groups, sample, metric), money, leans if timeline else Leans(leans.signs, None, None))

    return each(costs, {name: cohort.scored[name] for name in segments.tally.values}, len(cohort.actuals))


def benchmark_of(cohort: Cohort, groups: Groups, metric: Metric, wanted: str) -> tuple[str, Floats] | None:
    """The naive forecast, on the rows that have one, or the mean if that is asked for. A model needs no more."""
    sample, name = next(iter(cohort.scored.values())), wanted.strip().casefold()
    if name == MEAN_NAME:
        return name, groups.values(sample.as_benchmark(np.full(len(sample), sample.actuals.mean)), [metric])[metric]
    if name not in ("", NAIVE_NAME) or cohort.dataset.forecast is None:
        return None
    forecasts, values = naive_forecasts(cohort, naive_season(cohort)), np.full(len(groups), np.nan)
    if not (is_known := np.isfinite(forecasts)).any():
        return None
    naive = sample.as_benchmark(forecasts).take(is_known)
    known = Groups(naive.actuals, groups.of_row[is_known])
    values[known.codes] = known.values(naive, [metric])[metric]
    return NAIVE_NAME, values


def descriptions_of(cohort: Cohort, segments: Segments) -> Iterator[tuple[str, Sequence[str]]]:
    """The columns of text that have one value in each segment, such as an item's name and family."""
    dataset, groups, division = cohort.dataset, segments.tally.groups, segments.division
    taken = {division.column, *((dataset.roles.series or ()) if division.is_worked_out else ())}
    names = [name for name in dataset.spare_columns if name not in taken and dataset.column(name).kind == "text"]
    examples = inverse(groups.of_row)
    for name in names[:MOST_COLUMNS_TRIED] if segments.own_order is None else ():
        codes, labels = dataset.labels(name)
        codes = cohort.of_scored(codes)
        if codes.min() < codes.max() and np.array_equal(codes[examples][groups.of_row], codes):
            yield name, [labels[code] for code in codes[examples].tolist()]
