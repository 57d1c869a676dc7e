"""Made-up forecasts, and pandas' answers about them."""

import numpy as np
import pandas as pd

import regscope

KEY = ["sku", "store"]


def panel(times=None, products=3, stores=2, seed=0):
    """Random walks of very different sizes, in shuffled order."""
    random = np.random.default_rng(seed)
    times = pd.date_range("2025-01-06", periods=30, freq="7D") if times is None else times
    index = pd.MultiIndex.from_product([[f"P{n}" for n in range(products)], [f"S{n}" for n in range(stores)], times])
    sizes = random.lognormal(2, 1.5, (products * stores, 1))
    actual = (sizes * (30 + random.normal(size=(len(sizes), len(times))).cumsum(axis=1))).ravel()
    forecast = actual + (sizes * random.normal(0, 0.6, (len(sizes), len(times)))).ravel()
    frame = index.to_frame(index=False, name=[*KEY, "date"]).assign(actual=actual, forecast=forecast)
    return frame.sample(frac=1, random_state=seed, ignore_index=True)


def backtest(horizons=4, **options):
    """The same, forecast from every week for the next few."""
    frame, random = panel(**options), np.random.default_rng(1)
    parts = [
        frame.assign(
            cutoff=frame.date - pd.Timedelta(weeks=ahead),
            forecast=frame.actual + (frame.forecast - frame.actual) * ahead * random.uniform(0.5, 1, len(frame)),
        )
        for ahead in range(1, horizons + 1)
    ]
    return pd.concat(parts, ignore_index=True)


def scaled_scores(scored, known=None, season=1, lag=None):
    """MASE and RMSSE. `lag` is a season as a span of time; without it, a season is so many rows of a series."""
    known = (scored if known is None else known).drop_duplicates([*KEY, "date"]).sort_values("date")
    if lag is None:
        known = known.assign(change=known.groupby(KEY).actual.diff(season))
    else:
        known = known.merge(known.assign(date=known.date + lag), on=[*KEY, "date"])
        known = known.assign(change=known.actual_x - known.actual_y)
    scales = known.assign(a=known.change.abs(), s=known.change**2).groupby(KEY)[["a", "s"]].mean()
    rows = scored.join(scales[scales.a > 0], on=KEY, how="inner")
    rows = rows.assign(error=rows.actual - rows.forecast)
    by_series = rows.assign(ratio=rows.error**2 / rows.s).groupby(KEY).ratio.mean()
    return (rows.error.abs() / rows.a).mean(), np.sqrt(by_series).mean()


def reviewed(data, **options):
    return regscope.review(data, **{"also": ["mase", "rmsse"], **options}).to_dict()


def scaled(found):
    return tuple(found["models"]["forecast"]["metrics"][key] for key in ("mase", "rmsse"))


def finding(found, code):
    return next((own["text"] for own in found["notices"] if own["code"] == code), None)


def demand(items=60, months=24, seed=0, leaning=0.0, shocks=0.0):
    """A planner's file. The first `leaning` share of the items is forecast a fifth too high."""
    random = np.random.default_rng(seed)
    item, month = np.indices((items, months)).reshape(2, -1)
    level = random.lognormal(5, 1, items)[item]
    return pd.DataFrame(
        {
            "sku": [f"K{code}" for code in item],
            "family": np.array(["Dairy", "Frozen", "Snacks"])[item % 3],
            "unit_price": random.uniform(1, 9, items).round(2)[item],
            "month": pd.date_range("2024-01-01", periods=months, freq="MS")[month],
            "actual": (level * random.normal(1, 0.1, len(item)) * random.normal(1, shocks, months)[month]).round(2),
            "forecast": (level * np.where(item < leaning * items, 1.2, 1)).round(2),
        }
    )


def wape(rows):
    return (rows.actual - rows.forecast).abs().sum() / rows.actual.sum()
