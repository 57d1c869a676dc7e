"""Repeats, subjects and sorted files are allowed for with no option, and their look-alikes are not."""

from dataclasses import replace

import numpy as np
import pytest

from regscope.analysis.breakdown.stages import SEGMENTS
from regscope.analysis.uncertainty.intervals import ESTIMATES
from regscope.metrics.registry import METRICS
from regscope.project.overrides import build_spec
from regscope.study.run import run
from tests.benchmarks import simulation


@pytest.fixture
def random():
    return np.random.default_rng(5)


def review(frame, **options):
    return run(build_spec(frame.reset_index(drop=True), options), [ESTIMATES, SEGMENTS])


def plain(random, actual, **columns):
    return simulation.frame_of(actual, simulation.independent(random, len(actual)), **columns)


@pytest.mark.parametrize("column", [".row", "rowIndex", "sample", "smiles", ""])
def test_a_repeated_thing_is_the_cluster(random, column):
    frame = simulation.repeats(random, 1000, column)
    if column == "smiles":
        frame[column] = ["C" * (code + 1) for code in frame[column]]
    result = review(frame)
    assert (result.dataset.roles.cluster, result[ESTIMATES].groupings[0].clusters) == (column or "actual", 100)


def test_counts_ratings_rounded_values_and_zeros_are_no_repeats(random):
    zeros = np.where(random.random(600) < 0.9, 0, random.lognormal(size=600))
    for actual in (random.poisson(30, 600), np.arange(600) % 30, random.normal(size=600).round(1), zeros):
        frame = plain(random, actual, colour=[f"c{code}" for code in random.integers(200, size=600)])
        assert review(frame).dataset.clusters is None
        assert review(frame.sort_values("actual")).dataset.clusters is None


@pytest.mark.parametrize("numbered", [False, True])
def test_subjects_are_found_and_give_the_same_numbers_once_named(random, numbered):
    frame = simulation.subjects(random, 600).assign(colour=random.choice(list("abcdefghijkl"), 600))
    if numbered:
        frame["who"] = frame.who.str[1:].astype(int)
    result = review(frame, where=["colour!=a"])
    assert result.dataset.roles.cluster == "who"
    assert "clusters_found" in [finding.code for finding in result.findings]
    again = run(replace(result.spec, roles=result.dataset.roles), [ESTIMATES])
    assert again.dataset.clusters.tolist() == result.dataset.clusters.tolist()
    assert again[ESTIMATES].interval("pred_a", METRICS["mae"]) == result[ESTIMATES].interval("pred_a", METRICS["mae"])


def test_repeats_named_by_the_actual_open_again(random):
    result = review(simulation.repeats(random, 1000, ""))
    again = run(replace(result.spec, roles=result.dataset.roles), ())
    assert again.dataset.clusters.tolist() == result.dataset.clusters.tolist()


def test_a_fit_holds_out_whole_subjects(random):
    frame = simulation.subjects(random, 600).rename(columns={"pred_a": "x"}).drop(columns="pred_b")
    held_out = review(frame, actual="actual", features=["x"], fits=["ols"]).cohort.held_out
    assert not set(frame.who[held_out]) & set(frame.who[~held_out])


def test_a_panel_keeps_its_series(random):
    frame = simulation.panel(random, 2000, 100, by_date=True)
    frame["region"] = [f"r{store % 10}" for store in frame.store_id]
    frame["pred_a"] += frame.store_id % 10
    assert review(frame).dataset.roles.cluster == "store_id"


def test_clusters_of_one_row_are_none(random):
    frame = plain(random, random.normal(size=60), store_id=np.arange(60) // 2, side=["l", "r"] * 30)
    dataset = review(frame, where=["side=l"]).dataset
    assert (dataset.roles.cluster, dataset.clusters) == ("", None)


@pytest.mark.parametrize(
    ("draw", "rows", "low", "high"),
    [(simulation.subjects, 240, 0, 0.1), (simulation.repeats, 1000, 0, 0.1), (simulation.labelled, 2000, 0.9, 1)],
)
def test_verdicts_in_simulation(draw, rows, low, high):
    assert low <= simulation.clear_share(60, rows, draw)["rmse"] <= high


@pytest.mark.parametrize("by", simulation.SORTS)
@pytest.mark.parametrize("rows", [200, 20_000])
def test_a_sorted_file_has_the_intervals_of_a_shuffled_one(by, rows):
    assert max(simulation.widening(2, rows, by).values()) <= 1.25


def test_sorting_within_groups_widens_no_segment_and_no_jackknife(random):
    frame = plain(random, 50 + 3 * random.normal(size=6000), side=random.choice(list("abcdefghijkl"), 6000))
    ordered = frame.iloc[np.lexsort([(frame.actual - frame.pred_a).abs(), frame.side])]
    # One jackknife of 20 groups is noisy, so the segments are averaged.
    found = [review(rows, by="side", metric="spearman")[SEGMENTS].contrasts for rows in (ordered, frame)]
    widths = [np.mean([np.ptp(ends) for ends in tests.intervals["pred_a"].values()]) for tests in found]
    assert widths[0] < 1.25 * widths[1]


@pytest.mark.parametrize("rows", [22, 300])
@pytest.mark.parametrize("noise", [0, 0.4, 3])
def test_a_rising_series_is_not_sorted(random, noise, rows):
    actual = 100 + np.arange(rows) + noise * random.normal(size=rows)
    result = review(simulation.frame_of(actual, 2 * simulation.serial(random, rows)))
    assert result[ESTIMATES].groupings[-1].serial
