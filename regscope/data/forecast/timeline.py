"""Where each observation stands in its series, and every actual that is known of that series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints, locate, turns
from regscope.base.lazy import lazy
from regscope.base.parallel import abandon_on_cancel, for_spans, spans
from regscope.base.progress import checkpoint
from regscope.data.forecast.steps import SEASONS, Steps
from regscope.data.tables.keys import TABLE_ROOM

ROUNDING = 1e-6
ROWS_THAT_SHOW_A_SEASON, FEWEST_SEASONAL_PAIRS = 5_000, 10
# A season shows where the actuals a season back miss by less than this share of what the latest ones do.
SEASONAL_SHARE = 0.9

DAY = 86_400


@dataclass(frozen=True, eq=False)
class Points:
    """Each distinct time of each series once. They run by series, then by place in the season, then by step."""

    keys: Ints
    first: Ints  # the earliest entry of each
    of_entry: Ints  # -1 for an entry with no time
    values: Floats  # NaN where its entries disagree
    season: int
    span: int


@dataclass(frozen=True, eq=False, repr=False)
class Timeline:
    """Its entries are the observations of the whole dataset, and then the actuals that no model is scored on."""

    observations: int
    series: Ints
    count: int  # of series
    clock: Floats  # for drawing: local seconds for dates, and otherwise numbers or places in `labels`
    are_dates: bool
    labels: Sequence[str]
    steps: Steps
    actual: Floats
    is_history: Bools  # from another file than the main one
    has_history_file: bool

    @property
    def ahead(self) -> Floats | None:
        return self.steps.ahead

    def points(self, season: int = 1) -> Points:
        if season not in self._points:
            self._points[season] = self._sorted(season)
        return self._points[season]

    @lazy
    def _points(self) -> dict[int, Points]:
        return {}

    @lazy
    def _whole_steps(self) -> Ints:
        whole = np.empty(len(self.series), np.int32)  # as there are never more than a billion
        return np.fmax(self.steps.of_row, -1, out=whole, casting="unsafe")

    def _lanes(self, entries: slice, season: int) -> Ints:
        """Rows share a lane if they are of one series and a whole number of seasons apart."""
        series = self.series[entries].astype(np.int64)
        return series if season == 1 else series * season + self._whole_steps[entries] % season

    def _sorted(self, season: int) -> Points:
        steps = self._whole_steps
        span = int(steps.max()) + 2
        season = min(season, span)
        keys = np.empty(len(steps), np.int64)
        for own in spans(len(steps)):
            # Steps are counted in seasons, which keeps the keys small.
            keys[own] = self._lanes(own, season) * (span // season + 2) + steps[own] // season
        keys[steps < 0] = -1
        order = _ascending(keys)
        checkpoint()
        keys = keys[order]
        is_new = np.append(True, keys[1:] != keys[:-1])[: len(order)]
        of_entry, actual = np.full(len(steps), -1, np.int32), self.actual[order]
        of_entry[order] = turns(is_new)
        if is_new.all():
            return Points(keys, order, of_entry, actual, season, span // season + 2)
        starts = np.flatnonzero(is_new)
        low, high = np.minimum.reduceat(actual, starts), np.maximum.reduceat(actual, starts)
        first = np.minimum.reduceat(order, starts)
        values = np.where(high - low <= ROUNDING * np.abs(high), self.actual[first], np.nan)
        return Points(keys[starts], first, of_entry, values, season, span // season + 2)

    @lazy
    def disputed(self) -> Ints:
        """The observations whose series and time come again with another actual."""
        points = self.points()
        return np.flatnonzero(np.append(np.isnan(points.values), False)[points.of_entry[: self.observations]])

    def scales(self, season: int, training: Bools | None) -> tuple[Floats, Floats]:
        """Each series' mean absolute and mean squared change over a season. NaN where it has no two such times."""
        points = self.points(season)
        # Every series has an entry, but one with no time has no point.
        starts = points.keys.searchsorted(np.arange(self.count + 1) * (points.season * points.span))
        with np.errstate(all="ignore"):
            changes = np.abs(np.diff(points.values, append=np.nan))
            paired = np.append(np.diff(points.keys) == 1, False)[: len(changes)] & np.isfinite(changes)

            def means(among: Bools) -> Floats:
                chosen = np.flatnonzero(paired[:-1] & among[1:] & among[:-1])
                sizes, edges = np.append(changes[chosen], 0), chosen.searchsorted(starts)
                totals = [np.add.reduceat(values, edges[:-1]) for values in (sizes, np.square(sizes))]
                return np.asarray(np.where(np.diff(edges) > 0, totals / np.diff(edges), np.nan))

            found = means(self._past(points, np.diff(starts), training))
            if np.isnan(found[0]).any():
                found = np.where(np.isnan(found[0]), means(~self.is_history[points.first]), found)
        return found[0], found[1]

    def _past(self, points: Points, counts: Ints, training: Bools | None) -> Bools:
        """Which points are history: from another file or for training, and before their series' first scored time."""
        own = slice(self.observations)
        if training is None and not self.is_history.any():
            return np.zeros(len(points.keys), np.bool_)
        steps, series = self._whole_steps[own], self.series[own]
        never = np.iinfo(np.int32).max
        begins = np.full(self.count, never, np.int32)
        np.minimum.at(begins, series, np.where(steps < 0 if training is None else (steps < 0) | training, never, steps))
        past = self.is_history[points.first]
        # Training rows that are strewn among the scored ones are no history.
        if training is not None and (steps < begins[series])[training].mean() > 0.9:
            past[points.of_entry[own][training & (steps >= 0)]] = True
        return np.asarray(past & (self._whole_steps[points.first] < np.repeat(begins, counts)))

    def naive(self, season: int) -> Ints:
        """For each observation, the entry whose actual is its naive forecast, or -1."""
        points, entries = self.points(season), np.full(self.observations, -1, np.int32)
        is_known = ~np.isnan(points.values)
        keys, first = (points.keys, points.first) if is_known.all() else (points.keys[is_known], points.first[is_known])

        def find(own: slice) -> None:
            steps, ahead = self._whole_steps[own], np.ones(1) if self.ahead is None else self.ahead[own]
            back = np.ceil(np.clip(np.nan_to_num(ahead), 1, 1e12) / points.season).astype(np.int64)
            lanes = self._lanes(own, points.season) * points.span
            wanted = lanes + steps // points.season - back
            # With no time missing, it stands just so many points before the row's own.
            found = np.clip(points.of_entry[own] - back, 0, len(keys) - 1)
            missed = np.flatnonzero(keys[found] != wanted)
            found[missed] = keys.searchsorted(wanted[missed], "right") - 1
            entries[own] = np.where(
                (steps >= 0) & (ahead >= 0) & (found >= 0) & (keys[found] >= lanes), first[found], -1
            )

        for_spans(find, self.observations if len(keys) else 0)
        return entries

    @lazy
    def steps_in_a_day(self) -> int:
        """1 unless the steps divide a day, and the series last some days."""
        if not (self.are_dates and self.steps.is_regular):
            return 1
        seconds, steps = (np.nanmax(values) - np.nanmin(values) for values in (self.clock, self.steps.of_row))
        return max(1, round(DAY * steps / seconds)) if seconds >= 3 * DAY else 1

    @lazy
    def evident_season(self) -> int | None:
        """The calendar's own season, such as 7 for days, if that makes a plainly better naive forecast than none."""
        if (season := SEASONS.get(self.steps.period)) is None:
            return None
        points, count = self.points(), self.observations
        some = np.sort(np.random.default_rng(0).choice(count, min(count, ROWS_THAT_SHOW_A_SEASON), replace=False))
        ahead = np.ones(len(some)) if self.ahead is None else np.maximum(self.ahead[some], 1)
        seasons_back = np.ceil(ahead / season) * season
        is_usable = self._whole_steps[some] >= seasons_back
        own = points.of_entry[some[is_usable]]

        def misses(back: Floats) -> Floats:
            places, found = locate(points.keys, points.keys[own] - np.ceil(back[is_usable]).astype(np.int64))
            return np.where(found, np.abs(points.values[own] - points.values[places]), np.nan)

        with np.errstate(all="ignore"):
            pairs = np.array([misses(ahead), misses(seasons_back)])
            latest, seasonal = pairs[:, np.isfinite(pairs).all(axis=0)]
            is_evident = len(latest) >= FEWEST_SEASONAL_PAIRS and seasonal.sum() < SEASONAL_SHARE * latest.sum()
        return season if is_evident else None

    @lazy
    def is_forecast(self) -> bool:
        """Dated sales of houses are in time order too, but the previous one is no forecast of the next."""
        has_series = len(self.points().keys) >= 2 * self.count
        is_one_period = self.count > 1 and np.fmin.reduce(self.clock) == np.fmax.reduce(self.clock)
        return (
            self.has_history_file or is_one_period or (has_series and (self.steps.is_regular or self.ahead is not None))
        )


def _ascending(keys: Ints) -> Ints:
    """The positions of the keys that are not negative, from the least key up."""
    positions, dated = np.arange(len(keys), dtype=np.int32), np.count_nonzero(keys >= 0)
    if (keys[1:] >= keys[:-1]).all():
        return positions[len(keys) - dated :]
    if keys.max() < TABLE_ROOM * len(keys):  # keys that lie close together and never repeat need only be put in place
        slots = np.full(keys.max() + 2, -1, np.int32)
        slots[keys] = positions
        slots[-1] = -1
        if len(order := slots[slots >= 0]) == dated:
            return order
    return abandon_on_cancel(lambda: np.argsort(keys)[len(keys) - dated :].astype(np.int32))
