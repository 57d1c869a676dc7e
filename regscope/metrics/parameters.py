"""The settings of the on-request metrics."""

from collections.abc import Iterable
from dataclasses import dataclass

from regscope.base.errors import InputError
from regscope.base.formatting import brief, listing
from regscope.base.options import Range, check_ranges, number, option, whole


def _tolerance(given: object) -> dict[str, float]:
    text = str(given).strip()
    try:
        amount = float(text.removesuffix("%"))
    except ValueError:
        raise ValueError("an amount such as 5 or a share such as 10%") from None
    share = text.endswith("%")
    return {"tolerance": amount / 100 if share else amount, "tolerance_is_share": share}


@dataclass(frozen=True)
class Parameters:
    quantile: float = option(
        0.5,
        "Quantile",
        "of the pinball and the quantile loss",
        "Q",
        number,
        allowed=Range(0, 1, above=True, below=True),
    )
    huber_delta: float = option(1.0, "Huber δ", "of the Huber loss", "D", number, allowed=Range(0, above=True))
    tweedie_power: float = option(1.5, "Tweedie power", "0, or 1 or more", "P", number, allowed=Range(0))
    tolerance: float = option(
        0.1, "Tolerance", "an amount such as 5, or a share of the actual such as 10%", "T", _tolerance, allowed=Range(0)
    )
    tolerance_is_share: bool = option(True, "As a share of the actual")
    season: int = option(
        1, "Season", "the time steps in one season, for scales and the naive forecast", "N", whole, allowed=Range(1)
    )
    range_level: float = option(
        80.0,
        "Range level",
        "in percent; the metrics of ranges take the nearest one that all models have",
        "PERCENT",
        number,
        allowed=Range(0, 100, above=True, below=True),
        since=2,
    )
    cost_under: float = option(
        1.0, "Cost if too low", "of each unit predicted too low", "A", number, allowed=Range(0), since=3
    )
    cost_over: float = option(
        1.0, "Cost if too high", "of each unit predicted too high", "B", number, allowed=Range(0), since=3
    )

    @property
    def has_costs(self) -> bool:
        return (self.cost_under, self.cost_over) != (1, 1)

    def in_words(self, names: Iterable[str]) -> str:
        """Those without which a score cannot be read, as in "tolerance 10%". Empty where there are none."""
        tolerance = f"{brief(self.tolerance * 100)}%" if self.tolerance_is_share else brief(self.tolerance)
        words = {
            "quantile": f"quantile {brief(self.quantile)}",
            "huber_delta": f"δ {brief(self.huber_delta)}",
            "tweedie_power": f"power {brief(self.tweedie_power)}",
            "tolerance": f"tolerance {tolerance}",
            "cost_under": f"cost {brief(self.cost_under)} if too low",
            "cost_over": f"{brief(self.cost_over)} if too high",
        }
        return listing(words[name] for name in names if name in words)

    def __post_init__(self) -> None:
        check_ranges(self)
        if 0 < self.tweedie_power < 1:
            raise InputError("The Tweedie power must be 0, or 1 or more.")
