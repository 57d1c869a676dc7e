"""The table that the smoke test and the trials open. Its errors are the same size in every row, so its MAE is known."""

from collections.abc import Sequence

ROWS = range(120)
MAE = {"predicted_forest": 1.25, "predicted_linear": 3.5}

_AREA = [40.0 + row * 37 % 101 for row in ROWS]
_ACTUAL = [50 + 2 * area + row * 7 % 11 for row, area in enumerate(_AREA)]
COLUMNS: dict[str, Sequence[float | str]] = {
    "région": [("Nord", "Côte", "Île")[row % 3] for row in ROWS],
    "area": _AREA,
    "actual": _ACTUAL,
    **{name: [_ACTUAL[row] + (size if row * row % 7 < 2 else -size) for row in ROWS] for name, size in MAE.items()},
}


def as_csv() -> str:
    return "".join(",".join(map(str, line)) + "\n" for line in [COLUMNS, *zip(*COLUMNS.values(), strict=True)])
