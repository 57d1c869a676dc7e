import numpy as np
import pandas as pd

import regscope
from regscope.project.examples import house_prices
from tests.core_support import run
from tests.reports.reviews import exported, pdf_pages, words_of
from tests.reports.test_plan import split


def report(data, path, **options):
    return exported(regscope.review(data, **options).result, path)


def test_the_deciding_rows_are_named_on_page_one(tmp_path):
    assert "H0042 (row 43) and H0389 (row 390)" in pdf_pages(exported(run(house_prices()), tmp_path / "r.pdf"))[0]


def test_a_finding_brings_its_chapter_and_a_requirement_its_parameter(tmp_path):
    random = np.random.default_rng(0)
    truth = random.normal(100, 20, 600)
    frame = pd.DataFrame({"actual": truth + random.normal(0, 5, 600), "pred": 100 + 1.5 * (truth - 100)})
    words = words_of(report(frame, tmp_path / "r.html", require="within_tolerance>=10%", tolerance="5%"))
    assert "RMSE if corrected" in words and "(tolerance 5%)" in words


def test_the_sign_off_stays_on_a_crowded_first_page(tmp_path):
    frame = split().assign(**{f"pred_{at}": lambda rows, at=at: rows.forest + at for at in range(12)})
    options = {"predicted": [f"pred_{at}" for at in range(12)], "require": ["mae<=9", "rmse<=12", "r2>=0.5"]}
    pages = pdf_pages(report(frame, tmp_path / "r.pdf", reviewer="Ada", decision="Keep it", **options))
    assert "Sign-off" in pages[0] and "Keep it" in pages[0]


def test_many_targets_make_a_short_report(tmp_path):
    actual = np.random.default_rng(0).normal(size=3_000)
    frame = pd.DataFrame(
        {"target": np.repeat([f"t{at}" for at in range(300)], 10), "actual": actual, "pred": actual * 0.9}
    )
    assert len(pdf_pages(report(frame, tmp_path / "r.pdf", target="t0"))) <= 6


def test_control_and_direction_characters_do_not_reach_a_page(tmp_path):
    frame = pd.DataFrame({"actual": [1, 2, 4.0], "pred\u202e\x07x": [1, 3, 4.5]})
    text = report(frame, tmp_path / "r.html", predicted=frame.columns[1]).read_text(encoding="utf-8")
    assert not {"\u202e", "\x07"} & set(text)


def test_a_saved_plot_says_its_rows_and_can_drop_its_flags_or_show_both_parts(tmp_path):
    def words(flags=True, **options):
        regscope.review(split(), predicted="forest", **options).save_figure("parity", path, size="slide", flags=flags)
        return words_of(path)

    path = tmp_path / "f.pdf"
    assert "on the test rows where region is North" in words(where="region=North")
    assert "Under-predicted" in words() and "Under-predicted" not in words(flags=False)
    assert "Training" in words(part="all") and "Training" not in words()
