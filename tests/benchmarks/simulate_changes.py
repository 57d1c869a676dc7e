"""How often a change, its cause and a lean are reported, with and without a real one."""

import sys

import regscope
from tests.analysis.test_changes import loans
from tests.panels import demand


def month(seed, shocks, factor=1.0):
    frame = demand(120, seed=seed, shocks=shocks)
    frame.loc[(frame.month == frame.month.max()) & (frame.family == "Frozen"), "forecast"] *= factor
    return regscope.review(frame, metric="wape", latest=1).to_dict()["changes"]


def quarter(seed, scatter=1.0):
    return regscope.review(loans(seed + 10_000, start=5_000, scatter=scatter), baseline=loans(seed)).to_dict()[
        "changes"
    ]


def is_called(changes):
    return next(iter(changes["models"].values()))["verdict"] != "unclear"


def has_cause(changes, segment=None):
    return is_called(changes) and any(m["is_a_cause"] and segment in (None, m["segment"]) for m in changes["movers"])


def leans(seed, **options):
    segments = regscope.review(demand(120, seed=seed, **options), by="sku").to_dict()["models"]["forecast"]["segments"]
    return any(segment["leans"] for segment in segments.values())


SITUATIONS = {
    "An ordinary month is called changed": lambda seed: is_called(month(seed, 0)),
    "The same, with monthly shocks of 4%": lambda seed: is_called(month(seed, 0.04)),
    "One family is 40% high: found, with its cause": lambda seed: has_cause(month(seed, 0.04, 1.4), "Frozen"),
    "Two like samples are called changed": lambda seed: is_called(quarter(seed)),
    "One region errs 1.5 times as much: found, with its cause": lambda seed: has_cause(quarter(seed, 1.5), "West"),
    "No item leans, and some item is said to": lambda seed: leans(seed, shocks=0.04),
}

if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    for name, happens in SITUATIONS.items():
        print(f"| {name} | {sum(map(happens, range(runs))) / runs:.1%} |", flush=True)
