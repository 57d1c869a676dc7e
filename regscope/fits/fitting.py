"""Fitting a line by name."""

import numpy as np

from regscope.arrays import Floats
from regscope.errors import InputError
from regscope.fits.least_squares import least_squares
from regscope.fits.line import Basis, Features, Line
from regscope.fits.robust import huber, theil_sen
from regscope.fits.settings import Fitting
from regscope.formatting import counted
from regscope.progress import Progress

SOLVERS = {"ols": least_squares, "huber": huber, "theil-sen": theil_sen}
MOST_TERMS = 1_000


def fit_line(
    method: str, fitting: Fitting, features: Features, actual: Floats, weight: Floats | None, progress: Progress
) -> Line:
    if not features:
        raise InputError("A fit needs at least one feature.", "Name it with --feature.")
    needed = len(features) * fitting.degree + fitting.intercept
    if needed > MOST_TERMS:
        raise InputError(f"This fit would have {needed:,} coefficients, and the limit is {MOST_TERMS:,}.")
    usable = len(actual) if weight is None else int(np.count_nonzero(weight))
    if usable < needed:
        raise InputError(f"This fit has {counted(needed, 'coefficient')} but only {counted(usable, 'row')} to fit on.")
    basis = Basis.of(features, fitting.degree, fitting.intercept)
    return SOLVERS[method](basis, features, actual, weight, progress)
