"""The cache and the order of the stages never change a result."""

import gc
import random
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from regscope.analysis.outliers.curves import CURVES
from regscope.analysis.outliers.leverage import LEVERAGE
from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.analysis.outliers.settings import WhatIf
from regscope.analysis.outliers.sweeps import SWEEPS
from regscope.analysis.uncertainty.comparison import (
    COMPARISON,
)
from regscope.base import parallel
from regscope.base.cache import Cache
from regscope.base.progress import Cancelled, Job
from regscope.chapters.contents import PAGE_STAGES
from regscope.data.range_columns import RangeColumns
from regscope.data.source import Roles, Scope
from regscope.fits.settings import Fitting
from regscope.metrics.parameters import Parameters
from regscope.project.examples import house_prices, salaries
from regscope.project.overrides import build_spec
from regscope.reports.json import as_json
from regscope.study.spec import Baseline, Exclusion, Spec
from tests.core_support import ordinary, run

MODELS = Roles("price", ("forest", "linear"), ("area",))
EDITS = {
    "roles": [
        MODELS,
        replace(MODELS, weight="area"),
        replace(MODELS, cluster="district"),
        replace(MODELS, order="age"),
    ],
    "ranges": [RangeColumns(), RangeColumns(sd=(("forest", "age"),)), RangeColumns((("linear", "age", "area", 80),))],
    "fitting": [Fitting(), Fitting(("ols",)), Fitting(("ols",), seed=1), Fitting(("huber",), holdout=0)],
    "what_if": [WhatIf(), WhatIf(factor=2), WhatIf(every=4, refit=True)],
    "parameters": [Parameters(), Parameters(quantile=0.9)],
    "scope": [Scope(), Scope(("age>=20",)), Scope(("district!=East",))],
    "metric": ["rmse", "mae", "pinball"],
    "also": [(), ("pinball",), ("mape",)],
    "hidden_metrics": [(), ("mse", "rmse")],
    "predictors": [(), (("forest", 4),)],
    "requirements": [(), ("mae<=14",), ("wape<5%",)],
    "by": ["", "district", "age"],
    "across": ["", "area"],
    "bins": [0, 3],
    "price": ["", "area"],
    "latest": [0],
    "baseline": [None, Baseline("earlier", replace(house_prices(), exclusions=(Exclusion((2, 3)),)))],
    "benchmark": ["", "mean", "linear", "none"],
    "versus": ["", "LINEAR"],
    "candidate": ["", "forest"],
    "margin": [0.0, 5.0],
    "steps": [(), ("linear", "forest")],
    "sum_to": [(), ("district",)],
    "cutoff": [3.5, 2],
    "independent": [False, True],
    "sweep_down": [False, True],
    "corrections": [(), (("linear", "up"),)],
    "exclusions": [(), (Exclusion((43,)),), (Exclusion((43, 235), "derelict"),)],
    "notes": ["", "read"],
    "sections": [(), ("all",), ("outliers", "glossary")],
    "reviewer": ["", "Ada"],
    "decision": ["", "Approved"],
}


def everything(result):
    curves = {name: {k: v.tolist() for k, v in c.removal.items()} for name, c in result[CURVES].items()}
    return repr((as_json(result), curves, result[SWEEPS].size.scores, result[SWEEPS].share.scores))


def test_every_field_of_a_spec_is_edited():
    assert {"inputs", *EDITS} == set(Spec.__dataclass_fields__)


def test_any_sequence_of_edits_gives_what_a_fresh_run_gives():
    choose, cache, spec = random.Random(0), Cache(), replace(house_prices(), roles=MODELS)
    for field in [name for _ in range(2) for name in choose.sample(list(EDITS), len(EDITS))]:
        spec = replace(
            spec, **{field: choose.choice([v for v in EDITS[field] if v != getattr(spec, field)] or EDITS[field])}
        )
        stages = choose.sample(PAGE_STAGES, len(PAGE_STAGES))
        assert everything(run(spec, stages=stages, cache=cache)) == everything(run(spec)), field


@pytest.mark.parametrize("stage", PAGE_STAGES, ids=lambda stage: stage.activity)
def test_any_stage_can_come_first(stage):
    seen = []
    result = run(house_prices(), stages=[stage], report=seen.append)
    assert result.has(stage, *stage.needs) and not seen[0].values
    assert seen[0].scores is result.scores


def test_not_computed_is_told_from_does_not_apply():
    one_model = replace(salaries(), roles=Roles("salary", ("model_a",)))
    assert not run(one_model, []).has(COMPARISON)
    assert run(one_model, [COMPARISON])[COMPARISON] is None


def test_a_reason_for_an_exclusion_needs_no_computing():
    cache, spec = Cache(), house_prices()
    before, after = (run(replace(spec, exclusions=(Exclusion((43,), why),)), cache=cache) for why in ("", "derelict"))
    assert after.scoring is before.scoring and after[COMPARISON] is before[COMPARISON]
    assert [entry.reason for entry in after.ledger] == ["excluded by the user: derelict"]


def test_leverage_is_found_beside_a_column_called_ols():
    y, a, x = ordinary(0, 30, True)
    options = {"actual": "y", "predicted": "ols", "feature": "x", "fit": "ols"}
    found = run(build_spec(pd.DataFrame({"y": y, "ols": a, "x": x}), options))[LEVERAGE]
    assert found.model == "ols (fit)"
    assert found.leverage == pytest.approx(1 / 30 + (x - x.mean()) ** 2 / (30 * x.var()))


def test_a_slider_recomputes_only_what_reads_it():
    cache, spec = Cache(), house_prices()
    before = run(spec, cache=cache)
    after = run(replace(spec, what_if=WhatIf(deviations=1)), cache=cache)
    assert [stage for stage in PAGE_STAGES if after[stage] is not before[stage]] == [SCENARIOS, SWEEPS]


def test_the_cache_lets_go_of_the_previous_file():
    cache = Cache()
    dataset = weakref.ref(run(replace(house_prices(), exclusions=(Exclusion((2,)),)), cache=cache).dataset)
    run(salaries(), stages=(), cache=cache)
    gc.collect()
    assert dataset() is None


class Countdown(Job):
    def __init__(self, checks):
        super().__init__()
        self.left = checks

    def check(self):
        self.left -= 1
        if self.left < 0:
            raise Cancelled


def test_cancelling_anywhere_leaves_the_cache_sound():
    spec, counter = salaries(), Countdown(10**9)
    with counter.running():
        result = run(spec)
    expected = everything(result)
    for checks in np.linspace(0, 10**9 - counter.left - 1, 12).astype(int):
        cache = Cache()
        with Countdown(checks).running(), pytest.raises(Cancelled):
            run(spec, cache=cache)
        assert everything(run(spec, cache=cache)) == expected


def test_threads_change_nothing_and_heed_a_cancel(monkeypatch):
    y, a, _ = ordinary(0, 500)
    spec = build_spec(pd.DataFrame({"actual": y, "pred_a": a, "pred_b": a * 1.1}), {})
    alone = everything(run(spec))
    monkeypatch.setattr(parallel, "ROWS_WORTH_THREADS", 0)
    assert everything(run(spec)) == alone

    job = Job()

    def cancel_midway(_):
        for _ in parallel.spans(10, 1):
            job.cancel()

    with job.running(), pytest.raises(Cancelled):
        parallel.each(cancel_midway, {"a": 1, "b": 2}, 10)
