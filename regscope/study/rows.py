"""What a Result says about single observations, for the row table and the per-row export.

`positions` index the dataset's observations, so they reach excluded and training rows too.
"""

import numpy as np

from regscope.analysis.outliers.flags import CONCENTRATION, FLAGS
from regscope.base.arrays import Bools, Floats, Ints, locate
from regscope.study.result import Result

FLAG_NAMES = {1: "too low", 0: "", -1: "too high"}


def errors(result: Result, model: str, positions: Ints | slice) -> Floats:
    return result.dataset.actual[positions] - result.cohort.models[model].predicted[positions]


def error_shares(result: Result, model: str, positions: Ints | slice) -> Floats:
    """Each row's share of the model's squared error. NaN for a row that is not scored, or before the flags."""
    dataset = result.dataset
    total = result[CONCENTRATION][model].total if result.has(CONCENTRATION) else 0.0
    with np.errstate(all="ignore"):
        squares = np.square(errors(result, model, positions))
        shares = squares * (1 if dataset.weight is None else dataset.weight[positions]) / (total or np.nan)
    if len(result.cohort.actuals) < len(dataset.rows):
        shares[~among(dataset.rows[positions], result.cohort.actuals.rows)] = np.nan
    return np.asarray(shares)


def flag_signs(result: Result, model: str, positions: Ints | slice) -> Ints:
    """Keys of FLAG_NAMES: 1 for a positive outlier, whose prediction is too low, and −1 for a negative one."""
    rows = result.dataset.rows[positions]
    signs = np.zeros(len(rows), dtype=np.int8)
    if result.has(FLAGS):
        flags = result[FLAGS][model]
        signs[among(rows, flags.positive)] = 1
        signs[among(rows, flags.negative)] = -1
    return signs


def status_names(result: Result) -> list[str]:
    """What `statuses` indexes: scored, used for training, or the reason why a row is left out."""
    scored = "scored" if result.cohort.held_out is None else "held out"
    return [scored, "training", *(entry.reason for entry in result.left_out)]


def statuses(result: Result, positions: Ints | slice) -> Ints:
    cohort, rows = result.cohort, result.dataset.rows[positions]
    codes = np.zeros(len(rows), dtype=np.int32)
    if cohort.held_out is not None:
        codes[~among(rows, cohort.actuals.rows)] = 1
    for code, entry in enumerate(result.left_out, 2):
        codes[among(rows, entry.rows)] = code
    return codes


def among(rows: Ints, ascending: Ints) -> Bools:
    return locate(ascending, rows)[1]
