"""The built-in examples, generated as the text of a CSV file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from regscope.analysis.outliers.settings import WhatIf
from regscope.data.source import Inputs, Roles, Source
from regscope.study.spec import Spec


@dataclass(frozen=True)
class Hint:
    """One step of a story, with the page and the model that show it."""

    page: str
    text: str
    model: str = ""


@dataclass(frozen=True)
class Example:
    name: str
    lesson: str
    spec: Callable[[], Spec]
    hints: tuple[Hint, ...]


def _inputs(name: str, columns: Mapping[str, Sequence[Any]]) -> Inputs:
    lines = [columns, *zip(*columns.values(), strict=True)]
    return Inputs(Source(name, text="".join(",".join(map(str, line)) + "\n" for line in lines)))


def three_scenarios() -> Spec:
    import numpy as np

    x = np.linspace(0, 1, 100)
    y = x / 2 + np.random.RandomState(0).rand(100) / 5
    inputs = _inputs("Three scenarios", {"x": x.tolist(), "y": y.tolist()})
    return Spec(inputs, Roles(actual="y", predicted=(), features=("x",)), what_if=WhatIf(shift=15 / 41))


def salaries() -> Spec:
    columns = {
        "salary": [1000, 1400, 2500, 3000, 4000],
        "model_a": [1000, 1350, 2480, 3000, 3950],
        "model_b": [1000, 1400, 2500, 3000, 4120],
    }
    roles = Roles(actual="salary", predicted=("model_a", "model_b"))
    return Spec(_inputs("Salaries", columns), roles, metric="mae", also=("total_error",))


def house_prices() -> Spec:
    import numpy as np

    random, count = np.random.RandomState(7), 500
    district = random.choice(5, count, p=[0.28, 0.24, 0.22, 0.16, 0.1])
    area = np.round(random.lognormal(4.7, 0.33, count))
    age = random.randint(0, 80, count)
    worth = 60 + area * np.array([2.6, 2.2, 3.0, 3.6, 1.9])[district] - 0.6 * age
    price = worth + random.normal(0, 14, count)
    # The linear model is best on ordinary houses and badly overprices three derelict ones.
    linear = worth + random.normal(0, 7, count)
    linear[[41, 233, 388]] += [190, 150, 170]
    columns = {
        "id": [f"H{index + 1:04d}" for index in range(count)],
        "district": [("North", "East", "Riverside", "Old Town", "South")[code] for code in district],
        "area": area.astype(int).tolist(),
        "age": age.tolist(),
        "price": price.round(1).tolist(),
        "forest": (worth + random.normal(0, 11, count)).round(1).tolist(),
        "linear": linear.round(1).tolist(),
        "boosting": (0.93 * worth + 20 + random.normal(0, 13, count)).round(1).tolist(),
    }
    roles = Roles(actual="price", predicted=("forest", "linear", "boosting"), features=("area",))
    return Spec(_inputs("House prices", columns), roles, predictors=(("", 3),))


def insurance_claims() -> Spec:
    import numpy as np

    random, count = np.random.RandomState(3), 3_000
    fuel = random.choice(4, count, p=[0.35, 0.25, 0.15, 0.25])
    region = random.choice(4, count)
    age = random.randint(18, 90, count)
    power = random.randint(50, 220, count)
    expected = 700 + 3 * power + random.normal(0, 120, count)
    # Claims of older drivers of electric cars scatter more, and neither model knows that the coast costs more.
    scatter = np.where((fuel == 3) & (age >= 70), 270, 100)
    claim = expected + 110 * ((region == 0) & (power >= 150)) + scatter * random.normal(0, 1, count)
    columns = {
        "policy_id": [f"P{index + 1:04d}" for index in range(count)],
        "fuel": [("petrol", "diesel", "hybrid", "electric")[code] for code in fuel],
        "region": [("coast", "city", "hills", "plains")[code] for code in region],
        "age": age.tolist(),
        "power": power.tolist(),
        "claim": claim.round().tolist(),
        "glm": (expected + random.normal(0, 25, count)).round().tolist(),
        "forest": (expected + random.normal(0, 60, count)).round().tolist(),
    }
    return Spec(_inputs("Insurance claims", columns), Roles(actual="claim", predicted=("glm", "forest")))


def weekly_demand() -> Spec:
    import numpy as np

    random, products, stores, weeks = np.random.RandomState(8), 12, ("Leeds", "York", "Hull"), 40
    size = random.lognormal(4.5, 0.6, (products, 1, 1)) * random.uniform(0.7, 1.3, (products, len(stores), 1))
    level = 1 + np.cumsum(random.normal(0, 0.04, (products, len(stores), weeks)), axis=2)
    expected = size * level * (1 + 0.2 * np.sin(np.arange(weeks) / 4))
    sold = (expected * random.normal(1, 0.08, expected.shape)).round()
    product, store, made, ahead = np.indices((products, len(stores), weeks - 4, 4)).reshape(4, -1)
    due = made + ahead + 1
    truth, doubt = expected[product, store, due], np.sqrt(ahead + 1)
    # The planners are closer row by row, but their optimism grows, and it adds up in the totals.
    planner = truth * (1 + due / weeks / 11 + random.normal(0, 0.015, len(due)) * doubt)
    monday = np.datetime64("2025-01-06") + 7 * np.arange(weeks)
    columns = {
        "sku": [f"A{code + 101}" for code in product],
        "store": [stores[code] for code in store],
        "cutoff": monday[made].tolist(),
        "week": monday[due].tolist(),
        "sold": sold[product, store, due].astype(int).tolist(),
        "ets": (truth * (1 + random.normal(0, 0.05, len(due)) * doubt)).round(1).tolist(),
        "planner": planner.round(1).tolist(),
    }
    roles = Roles(actual="sold", predicted=("ets", "planner"))
    return Spec(_inputs("Weekly demand", columns), roles, metric="mae", sum_to=("store", "week"))


def delivery_times() -> Spec:
    import numpy as np

    random, count = np.random.RandomState(4), 800
    distance = random.uniform(1, 20, count).round(1)
    area = random.choice(3, count, p=[0.45, 0.35, 0.2])
    eta = 12 + 2.2 * distance
    # The ranges are as wide for every order, but trips in the country scatter far more.
    minutes = eta + random.normal(0, np.where(area == 2, 8, 3.2), count)
    columns = {
        "order_id": [f"D{index + 1:04d}" for index in range(count)],
        "area": [("city", "suburb", "country")[code] for code in area],
        "distance": distance.tolist(),
        "minutes": np.maximum(minutes, 3).round(1).tolist(),
        "eta": eta.round(1).tolist(),
        "eta_lo_90": (eta - 5.3).round(1).tolist(),
        "eta_hi_90": (eta + 5.3).round(1).tolist(),
    }
    return Spec(_inputs("Delivery times", columns), Roles(actual="minutes", predicted=("eta",)))


def new_month() -> Spec:
    import numpy as np

    random, items, months = np.random.RandomState(2), 80, 19
    item, month = np.indices((items, months)).reshape(2, -1)
    expected = random.lognormal(5.5, 0.6, items)[item] * (1 + 0.2 * np.sin(month / 12 * 2 * np.pi))
    # In the last month, frozen goods sold far less than was planned.
    slump = np.where((item % 4 == 1) & (month == months - 1), 0.65, 1)
    columns = {
        "sku": [f"K{code + 101}" for code in item],
        "family": [("Dairy", "Frozen", "Snacks", "Drinks")[code % 4] for code in item],
        "unit_price": random.uniform(1, 8, items).round(2)[item].tolist(),
        "month": (np.datetime64("2024-01") + month).astype("datetime64[D]").tolist(),
        "sales": (expected * slump * random.normal(1, 0.09, len(item))).round().astype(int).tolist(),
        "forecast": (expected * random.normal(1, 0.03, items)[item]).round().astype(int).tolist(),
    }
    return Spec(
        _inputs("A new month", columns), Roles(actual="sales", predicted=("forecast",)), metric="wape", latest=1
    )


def _story(name: str, lesson: str, spec: Callable[[], Spec], *hints: tuple[str, ...]) -> Example:
    return Example(name, lesson, spec, tuple(Hint(*hint) for hint in hints))


EXAMPLES = (
    _story(
        "House prices",
        "Three models, and a few rows that decide among them",
        house_prices,
        ("Overview", "forest leads on RMSE, but only just. Press Show those rows to see the houses that decide it."),
        ("Outliers", "linear badly overprices three derelict houses. Without them, its RMSE is far lower.", "linear"),
        ("Compare", "Set Rank by to MAE, which one large miss moves less, and linear takes the lead."),
    ),
    _story(
        "Three scenarios",
        "What outliers above and below do to each metric",
        three_scenarios,
        ("What if", "The same rows, with a few actuals moved up, and then down. Drag Size, and watch MSE outrun MAE."),
        ("Metrics", "Choose MSE in the list: each error is squared, which is why one large miss counts so much."),
    ),
    _story(
        "Salaries",
        "Two models with equal MAE and opposite totals",
        salaries,
        ("Overview", "Both miss by 24 on average. But model_a is too low in total, and model_b is too high."),
        (
            "Metrics",
            "model_b has one large miss, so its RMSE is higher. Change 4120 to 4020, and watch every metric.",
            "model_b",
        ),
    ),
    _story(
        "Insurance claims",
        "A model that looks good, but fails for some drivers",
        insurance_claims,
        ("Breakdown", "glm is the better model, yet it fails in two places. Press Only these to review one alone."),
        (
            "Overview",
            "Any filter that you set stands above every page, and all scores follow it. Click it to take it off.",
        ),
    ),
    _story(
        "Weekly demand",
        "A backtest whose best forecast is not the best for totals",
        weekly_demand,
        (
            "Over time",
            "planner is closer row by row, but its line drifts above the actuals. Choose a series on the left.",
        ),
        (
            "Overview",
            "That optimism adds up: on totals by store and week, ets is better. See why leads to the totals.",
        ),
    ),
    _story(
        "Delivery times",
        "Ranges that promise 90%, and fail in the country",
        delivery_times,
        ("Ranges", "The ranges hold fewer orders than they promise. Set Coverage and width by to area."),
        ("Breakdown", "Widening them all would be the wrong cure: only trips in the country scatter so much."),
    ),
    _story(
        "A new month",
        "What got worse, and which items cost most",
        new_month,
        ("Changes", "July is clearly worse, and one family explains it. Press Export… for the list of items."),
        (
            "Breakdown",
            "Over all months, other items cost most. Break down by family, across month, for the whole picture.",
        ),
    ),
)
