"""Models that cover different rows: which are ranked together, and which predict too few for that."""

from collections.abc import Mapping

import numpy as np

from regscope.base.arrays import Bools
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.data.build.models import LEAST_IN_COMMON, Model, rows_lost


def choose_models(models: Mapping[str, Model], in_scope: Bools) -> tuple[list[str], tuple[str, ...], list[Finding]]:
    """The ranked models, the partial ones, and what to say. One that predicts no row in scope is neither."""

    def predicted(name: str) -> Bools:
        return np.asarray(np.isfinite(models[name].predicted) & in_scope)

    counts = {name: int(np.count_nonzero(predicted(name))) for name in models}
    if not (best := max(counts.values())):
        raise InputError(f"No rows can be scored: {listing(models, joiner='or')} has no prediction for any of them.")
    common, kept = in_scope, set()
    for name in sorted(counts, key=counts.__getitem__, reverse=True):
        if np.count_nonzero(narrower := common & predicted(name)) >= LEAST_IN_COMMON * best:
            common = narrower
            kept.add(name)
    ranked = [name for name in models if name in kept]
    findings = rows_lost({name: counts[name] for name in ranked}, int(np.count_nonzero(common)))
    if absent := [name for name in models if not counts[name]]:
        text = f"Not scored, having no prediction for any of these rows: {listing(absent)}."
        findings.append(Finding("models_absent", text, weight=40))
    return ranked, tuple(name for name in models if counts[name] and name not in kept), findings
