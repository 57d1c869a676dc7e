"""A D² score: the share of a loss that a model saves over the best constant prediction."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.parallel import spans
from regscope.base.quantiles import bracket, quantiles
from regscope.metrics.families.deviance import unit_deviance
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.terms import DOMINANT_SHARE, Batch, Term, one, sum_terms


@dataclass(frozen=True)
class SavedLoss:
    loss: Term
    # Which quantile of the actuals is the best constant. None for the Tweedie deviance, where the mean is.
    level: Callable[[Sample], float] | None = None
    slope: int = 1  # the loss as a multiple of the pinball loss at that level

    def __call__(self, sample: Sample) -> float:
        actuals = sample.actuals
        if self.level is None:
            return float(1 - self._total(sample) / self._total(sample, actuals.mean))
        best = quantiles(actuals.values.__getitem__, len(sample), actuals.weight, [self.level(sample)])[0]
        return float(1 - self._total(sample) / self._total(sample, best))

    def _total(self, sample: Sample, constant: float | None = None) -> np.float64:
        """The summed loss of the model, or else of always predicting `constant`."""
        scored = sample if constant is None else replace(sample, predicted=np.broadcast_to(constant, len(sample)))
        return np.float64(sum_terms(scored, [self.loss])[self.loss])

    def without_rows(self, sample: Sample) -> tuple[Floats, Bools]:
        """Without a row the best constant moves, and its loss over all rows rises by an amount that is known."""
        loss, actuals, total = self.loss, sample.actuals, sample.actuals.total_weight
        if self.level is None:
            best = actuals.mean

            def moved(values: Floats, weight: Floats) -> tuple[Floats, Floats]:
                constants = best - weight * (values - best) / (total - weight)
                power = sample.parameters.tweedie_power
                return constants, total * unit_deviance(np.full(len(values), best), constants, power)
        else:
            level, slope = self.level(sample), self.slope
            reach = (1 if actuals.weight is None else float(actuals.weight.max())) / total
            near = bracket(actuals.values.__getitem__, len(sample), actuals.weight, level - reach, level + reach)
            inside = np.arange(1, len(near.ascending) + 1) if near.cumulative is None else near.cumulative
            best = float(near.reaching(level * total))
            # The loss is linear between neighbouring values. Summing outward from its lowest point keeps the digits.
            steps = slope * np.diff(near.ascending) * (near.below + inside[:-1] - level * total)
            at = near.ascending.searchsorted(best)
            rises = np.concatenate([-np.cumsum(steps[:at][::-1])[::-1], [0], np.cumsum(steps[at:])])

            def moved(values: Floats, weight: Floats) -> tuple[Floats, Floats]:
                lower = near.reaching(level * (total - weight))
                constants = np.where(values > lower, lower, near.reaching(level * (total - weight) + weight))
                return constants, rises[near.ascending.searchsorted(constants)]

        ours, theirs = self._total(sample), self._total(sample, best)
        scores, doubtful = np.empty(len(sample)), np.empty(len(sample), dtype=np.bool_)
        for span in spans(len(sample)):
            batch = Batch(sample, span)
            weight, row_loss = batch.weighted(one), batch.weighted(loss)
            baseline = Batch(sample, span)
            baseline.predicted, rise = moved(batch.actual, weight)
            left = theirs + rise - baseline.weighted(loss)
            scores[span] = 1 - (ours - row_loss) / left
            doubtful[span] = (row_loss > DOMINANT_SHARE * ours) | (weight > DOMINANT_SHARE * total)
            doubtful[span] |= ~(left > (1 - DOMINANT_SHARE) * theirs)
        return scores, doubtful

    def without_groups(self, sample: Sample, codes: Ints, count: int) -> Floats:
        """The score without each group, each against a new best constant. It holds a table of groups by rows."""
        values, weight, live = sample.actuals.values, sample.actuals.weight, sample.actuals.live
        weights = (codes != np.arange(count)[:, None]) * (1.0 if weight is None else weight / weight.max())
        if live is not None:
            sample, values, weights = sample.take(live), values[live], weights[:, live]
        order = np.argsort(values)
        running = np.cumsum(weights.take(order, axis=1), axis=1)
        totals = running[:, -1]
        if self.level is None:
            constants = weights @ values / totals
        else:
            # Any value between the two middle ones has the same loss.
            constants = values[order[(running >= self.level(sample) * totals[:, None]).argmax(axis=1)]]
        repeated = Actuals("", np.tile(values, len(weights)), sample.actuals.rows)
        baseline = replace(sample, actuals=repeated, predicted=np.repeat(constants, len(values)))
        losses = self.loss(Batch(baseline, slice(None))).reshape(weights.shape)
        saved = 1 - weights @ self.loss(Batch(sample, slice(None))) / np.einsum("gr,gr->g", weights, losses)
        lowest, highest = (values[order[(running >= least).argmax(axis=1)]] for least in (1e-300, totals[:, None]))
        return np.where(lowest < highest, saved, np.nan)
