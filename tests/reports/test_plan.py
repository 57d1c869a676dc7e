"""What stands on the first page, which chapters follow, and how long it all is."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from regscope.base.errors import InputError
from regscope.chapters.contents import CHAPTERS
from regscope.cli import main
from regscope.project.overrides import build_spec
from regscope.project.storage import load_project
from regscope.study.sections import BY_DEFAULT, DETAILS, TITLES, as_setting, chosen_sections
from tests.core_support import run
from tests.reports.reviews import exported, pdf_pages, words_of

pytestmark = pytest.mark.usefixtures("qapp")
MODELS = ("forest", "linear", "planner_forecast")


def with_models(frame, ranges=False):
    random = np.random.default_rng(1)
    for place, name in enumerate(MODELS):
        errors = random.standard_t(3, len(frame)) * (4 + place) * np.where(frame.region == "North", 3, 1)
        frame[name] = frame.actual + errors + place
        for level, half in ((80, 4), (95, 7)) if ranges else ():
            frame[f"{name}-lo-{level}"], frame[f"{name}-hi-{level}"] = frame[name] - half, frame[name] + half
    return frame.round(2)


def plain():
    random = np.random.default_rng(0)
    return with_models(pd.DataFrame({"region": ["North", "South", "East"] * 400, "actual": random.gamma(9, 30, 1200)}))


def split():
    days = pd.date_range("2024-01-01", periods=1200).strftime("%Y-%m-%d")
    return plain().assign(split=["train"] * 800 + ["test"] * 400, day=days)


def backtest():
    weeks = pd.date_range("2024-01-01", periods=40, freq="7D").strftime("%Y-%m-%d")
    lines = [
        (f"S{series}", "North" if series < 3 else "South", weeks[origin], weeks[time], 200 + 30 * np.sin(time + series))
        for series in range(10)
        for origin in range(36)
        for time in range(origin + 1, origin + 4)
    ]
    return with_models(pd.DataFrame(lines, columns=["unique_id", "region", "cutoff", "ds", "actual"]), ranges=True)


def report(frame, path, **options):
    frame.to_csv(source := path.with_name("data.csv"), index=False)
    return exported(run(build_spec(source, {"actual": "actual", "predicted": MODELS, **options})), path)


@pytest.mark.parametrize(
    ("frame", "own"),
    [(plain, "Where it fails"), (split, "RMSE on each part"), (backtest, "Interval score")],
)
def test_the_default_pdf_of_three_models_has_at_most_five_pages(tmp_path, frame, own):
    pages = pdf_pages(report(frame(), tmp_path / "r.pdf", require="mae<=9", reviewer="Ada", decision="Keep it"))
    words = " ".join(pages)
    assert len(pages) <= 5 + ("calibration slope" in pages[0])  # a finding brings its chapter
    assert all(text in words for text in ("Metrics in each scenario", "Baseline", "Positive", "Negative", own))
    assert all(text in pages[0] for text in ("data.csv", "Findings", "best RMSE first", "Ada", "Keep it", *MODELS))
    assert pages[1].startswith(("More on the scores", "Summary, continued"))


@pytest.mark.parametrize("name", ["r.html", "r.pdf"])
def test_the_first_page_names_the_rows_that_were_scored(tmp_path, name):
    frame = split()
    own = frame[(frame.split == "test") & (frame.region == "South")]
    words = words_of(report(frame, tmp_path / name, where="region=South")).partition("Findings")[0]
    expected = (f"{len(own)} of 1,200 rows", f"{own.day.min()} to {own.day.max()}", "test, by split", "South")
    assert [text for text in expected if text not in words] == []


def test_the_period_of_a_backtest_is_that_of_its_forecasts(tmp_path):
    frame = backtest()
    assert f"Period {frame.ds.min()} to {frame.ds.max()}" in words_of(report(frame, tmp_path / "r.html"))


def test_requirements_are_ticked_or_crossed(tmp_path):
    frame = plain()
    errors = {name: (frame.actual - frame[name]).abs().mean() for name in MODELS}
    limit = np.mean(sorted(errors.values())[:2])
    words = words_of(report(frame, tmp_path / "r.html", require=f"mae<={limit}", section="none"))
    assert all(f"{'✓' if error <= limit else '✗'}\xa0{name}" in words for name, error in errors.items())


@pytest.mark.parametrize("name", ["r.html", "r.pdf"])
@pytest.mark.parametrize("section", ["none", "glossary"])
def test_no_choice_hides_exclusions_corrections_or_the_hash(tmp_path, name, section):
    words = words_of(report(plain(), tmp_path / name, section=section, exclude=[7, 8], correct="linear=times-100"))
    digest = hashlib.sha256((tmp_path / "data.csv").read_bytes()).hexdigest()
    assert all(text in words for text in (digest, "2 rows are excluded", "7–8", "The predictions of linear are"))
    with_evidence = ["weak-spots", section]  # page 1 tells of the North
    words = words.replace("Ranges are 95% intervals", "")
    assert [key for key, title in TITLES.items() if title in words] == ([] if section == "none" else with_evidence)


def test_the_choice_is_kept_in_a_project(tmp_path):
    plain().to_csv(data := tmp_path / "data.csv", index=False)
    options = ["--actual", "actual", "--predicted", "forest", "--section", "outliers", "--reviewer", "Ada"]
    assert main(["report", str(data), *options, "-o", str(tmp_path / "p.regscope")]) == 0
    spec = load_project(tmp_path / "p.regscope").spec
    assert (spec.sections, spec.reviewer) == (("outliers",), "Ada")


@pytest.mark.parametrize("section", ["plots", ["none", "ranges"]])
def test_an_unusable_choice_is_refused(section):
    with pytest.raises(InputError, match="section"):
        build_spec(plain(), {"section": section})


@pytest.mark.parametrize("ticked", [(), BY_DEFAULT, (*BY_DEFAULT, DETAILS), tuple(TITLES), ("ranges",)])
def test_ticks_come_back_as_they_were_set(ticked):
    assert chosen_sections(as_setting(ticked)) == ticked


def test_every_chapter_is_chosen_by_name_or_always_given():
    always = {chapter.title for chapter in CHAPTERS} - set(TITLES.values())
    assert always == {"Summary", "Notes", "Exclusions", "Data and settings"}
