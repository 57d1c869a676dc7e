"""The price of one unit in each row, by which errors are told in money."""

import numpy as np

from regscope.analysis.stage import Stage
from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.data import vocabulary
from regscope.data.build.dataset import Dataset

NO_PRICE = "none"


def price_column(dataset: Dataset, given: str) -> str:
    """The one that is given, or else the only column of forecasts that is named as a price. Empty for none."""
    if given.strip().casefold() == NO_PRICE:
        return ""
    if given:
        if (column := dataset.column(given)).kind != "number" or (dataset.numbers(given) < 0).any():
            raise InputError(f"{column.name} cannot be the price: that takes numbers of 0 or more.")
        return column.name
    if dataset.forecast is None or vocabulary.names_money(dataset.actual_name):
        return ""
    columns = [*dataset.spare_columns, *filter(None, [dataset.roles.weight])]
    named = [name for name in columns if vocabulary.names_a_price(name) and dataset.column(name).kind == "number"]
    is_usable = len(named) == 1 and not dataset.view(named[0]).field.cells.doubt
    return named[0] if is_usable and not (dataset.numbers(named[0]) < 0).any() else ""


def unit_prices(dataset: Dataset, column: str) -> Floats:
    """What a weighted error is to be multiplied by. Where the price is the weight, that is 1."""
    return np.ones(len(dataset.rows)) if column == dataset.roles.weight else dataset.numbers(column)


PRICE = Stage("Looking for a price", lambda scoring, price: price_column(scoring.cohort.dataset, price), ("price",))
