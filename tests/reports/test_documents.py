import hashlib
from dataclasses import replace

import numpy as np
import openpyxl
import pypdf
import pytest

from regscope import __version__
from regscope.analysis.breakdown.stages import SEGMENTS
from regscope.analysis.outliers.settings import WhatIf
from regscope.base.errors import InputError
from regscope.base.progress import Cancelled, Job
from regscope.chapters.cells import lean_words, row_ranges
from regscope.chapters.headline import headline
from regscope.chapters.summary import remarks
from regscope.data.source import Inputs, Roles, Source
from regscope.fits.settings import Fitting
from regscope.project.examples import house_prices, three_scenarios
from regscope.reports.export import SUFFIXES
from regscope.reports.json import as_json
from regscope.study.spec import Exclusion, Spec
from tests.core_support import run
from tests.reports.reviews import (
    AWKWARD,
    Page,
    exported,
    models_named,
    pdf_pages,
    review_of,
    sheets,
    table_under,
    words_of,
)

pytestmark = pytest.mark.usefixtures("qapp")
each_document = pytest.mark.parametrize("name", ["r.html", "r.pdf", "r.xlsx"])


@pytest.fixture(scope="module")
def houses():
    exclusions = (Exclusion((43, 235), "Derelict"), Exclusion((7, 8, 9)))
    spec = replace(house_prices(), exclusions=exclusions, notes="In thousands.", requirements=("mae<=14",))
    return run(replace(spec, by="district", sections=("all",)))


@each_document
def test_a_report_holds_the_whole_review(houses, tmp_path, name):
    words, said = words_of(exported(houses, tmp_path / name)), headline(houses)
    digest = hashlib.sha256(houses.spec.inputs.main.text.encode()).hexdigest()
    expected = [
        *(said.answer, said.support, said.caveat, *remarks(houses)),
        *("In thousands.", "Derelict", "43, 235", "7–9", "Before and after the exclusions", "MAE ≤ 14"),
        *("Ranking by RMSE", "Flagged rows", "Metrics in each scenario", "RMSE by district", "Rows used and left out"),
        *("RMSLE is undefined: price, once moved", "3.5 robust deviations", digest, f"RegScope {__version__}"),
    ]
    assert [text for text in expected if text not in words] == []
    assert words.index(said.caveat) < words.index("Metrics")


@pytest.mark.parametrize("name", ["r.html", "r.pdf"])
def test_pages_show_the_numbers_of_the_json(houses, tmp_path, name):
    words = words_of(exported(houses, tmp_path / name))
    for found in as_json(houses)["models"].values():
        for metric in houses.shown:
            value = found["metrics"][metric.key]
            assert (lean_words(metric, value) if metric.is_signed else metric.show(value)) in words
            assert " to ".join(metric.show(end, 3) for end in found["intervals"][metric.key]) in words


def test_the_workbook_holds_the_numbers_of_the_json(houses, tmp_path):
    book, models = sheets(exported(houses, tmp_path / "r.xlsx")), as_json(houses)["models"]
    lines = {line["Model"]: line for line in table_under("Metrics", book["Summary"])}
    for name, found in models.items():
        for metric in houses.shown:
            cells = [lines[name][metric.label + end] for end in ("", " 95% low", " 95% high")]
            assert cells == pytest.approx([found["metrics"][metric.key], *found["intervals"][metric.key]], rel=1e-15)
    before, after = table_under("Before and after the exclusions", book["Exclusions"])[:2]
    assert after["RMSE change"] == pytest.approx(after["RMSE"] / before["RMSE"] - 1)
    assert after["R² change"] == pytest.approx(after["R²"] - before["R²"])


def test_every_sheet_and_page_tells_of_the_exclusions(houses, tmp_path):
    for rows in sheets(exported(houses, tmp_path / "r.xlsx")).values():
        assert headline(houses).caveat in [row[0] for row in rows[:4]]
    pages = pdf_pages(exported(houses, tmp_path / "r.pdf"))
    for number, page in enumerate(pages, 1):
        assert "5 rows excluded" in page
        assert page.endswith(f"Page {number} of {len(pages)}")


def test_awkward_names_are_only_ever_text(tmp_path):
    result = models_named(AWKWARD, by="group", notes="<script>x</script>", exclusions=(Exclusion((2,), "=A1"),))
    page = Page(exported(result, tmp_path / "r.html"))
    assert {*AWKWARD, "<script>x</script>", "=A1"} <= set(page.texts)
    assert not {"b", "r", "script", "link"} & {tag for tag, _ in page.tags}
    assert all(attrs["href"].startswith("#") for _, attrs in page.tags if "href" in attrs)

    cells = [c for sheet in openpyxl.load_workbook(exported(result, tmp_path / "r.xlsx")) for row in sheet for c in row]
    assert {*AWKWARD, "=A1"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}

    words = words_of(exported(result, tmp_path / "r.pdf"))
    # Whether the Chinese name can be drawn depends on the system's fonts.
    assert all(name in words for name in AWKWARD if name.isascii())


def test_a_pdf_of_twenty_models_loses_no_column_and_stays_on_the_paper(tmp_path):
    names = ["a_long_name_" * 12, *(f"model{place}" for place in range(19))]
    result = models_named(
        names, by="group", also=("mape", "max_error", "huber"), notes="Note\n" * 90, sections=("all",)
    )
    path = exported(result, tmp_path / "r.pdf")
    places = []

    def note_place(operator, _, cm, tm):
        places.extend([(tm[4] * cm[0] + cm[4], tm[5] * cm[3] + cm[5])] * (operator == b"Tj"))

    pages = [page.extract_text(visitor_operand_before=note_place) for page in pypdf.PdfReader(path).pages]
    words = " ".join(" ".join(pages).split())
    assert "Metrics, further columns" in words
    worst = result[SEGMENTS].arranged(result.leader)[0]
    values = [(result.scores[name]["rmse"].value, result[SEGMENTS].values(name)[worst]) for name in result.models]
    assert all(result.metric.show(value) in words for pair in values for value in pair)
    assert words.count("Note") > 90
    corners = np.array(places)
    assert (corners.min(axis=0) > 25).all() and (corners.max(axis=0) < (550, 800)).all()


@each_document
def test_three_rows_with_undefined_metrics_say_why(tmp_path, name):
    words = words_of(exported(review_of("actual,predicted\n5,4\n5,5\n5,-7\n"), tmp_path / name))
    assert "R² is undefined" in words and "RMSLE is undefined" in words


@each_document
def test_fits_show_their_coefficients_and_both_scores(tmp_path, name):
    result = run(replace(three_scenarios(), fitting=Fitting(("ols", "huber"))))
    words = words_of(exported(result, tmp_path / name))
    assert all(
        text in words for text in ("Intercept", "ols on training rows", "25 of 100 rows are kept for testing; seed 0")
    )


def test_a_share_is_a_fraction_shown_as_a_percentage(tmp_path):
    result = review_of("actual,predicted\n10,9\n20,23\n40,42\n", Roles("actual", ("predicted",)), metric="mape")
    rows = list(openpyxl.load_workbook(exported(result, tmp_path / "r.xlsx"))["Summary"])
    header, line = next((row, rows[at + 1]) for at, row in enumerate(rows) if row[0].value == "Model")
    cell = line[[title.value for title in header].index("MAPE")]
    assert (cell.value, cell.number_format) == (pytest.approx(0.1), "0.0%")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_cancelled_export_leaves_the_earlier_file(houses, tmp_path, suffix):
    path = tmp_path / f"r{suffix}"
    path.write_text("earlier")
    job = Job(lambda *_: job.cancel())
    with job.running(), pytest.raises(Cancelled):
        exported(houses, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_report_never_overwrites_its_source_or_vouches_for_a_changed_one(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("actual,predicted\n1,2\n3,3\n4,6\n")
    result = run(Spec(Inputs(Source.of_file(data))))
    with pytest.raises(InputError, match="is a source"):
        exported(result, data)
    data.write_text("actual,predicted\n1,2\n")
    with pytest.raises(InputError, match="has changed"):
        exported(result, tmp_path / "r.html")


@pytest.mark.parametrize(
    ("rows", "text"),
    [([], ""), ([4], "4"), ([4, 9, 10, 11, 40], "4, 9–11, 40"), ([1, 3, 5, 6, 8, 9], "1, 3, 5–6 and 2 more")],
)
def test_row_ranges(rows, text):
    assert row_ranges(np.array(rows), 3) == text


@each_document
def test_a_correction_is_told_of_whatever_the_case_of_its_name(tmp_path, name):
    result = review_of(
        "actual,forest\n3,1\n7,2\n20,3\n", Roles("actual", ("forest",)), corrections=(("Forest", "exp"),)
    )
    words = words_of(exported(result, tmp_path / name))
    assert "The predictions of forest are put through exp." in words and "forest: exp" in words
    assert name == "r.xlsx" or "Predictions corrected" in words


def test_the_settings_list_every_option_that_is_not_at_its_default(tmp_path):
    spec = replace(house_prices(), what_if=WhatIf(factor=4), independent=True, by="district", sections=("all",))
    words = words_of(exported(run(spec), tmp_path / "r.html"))
    assert all(text in words for text in ("Scenario factor 4", "Rows are independent Yes", "Break down by district"))
    assert "Seed" not in words


def test_names_of_ten_thousand_letters_are_cut_short_on_pages_and_whole_in_the_data(tmp_path):
    names = [f"{'a' * 5_000}{middle}{'z' * 5_000}" for middle in "12"]
    result = models_named(names, by="group")
    assert len(headline(result).text) < 500 and all(f"a{middle}z" in headline(result).text for middle in "12")
    assert len(pdf_pages(exported(result, tmp_path / "r.pdf"))) < 10
    assert exported(result, tmp_path / "r.html").stat().st_size < 200_000
    assert list(as_json(result)["models"]) == names
    assert {
        line["Model"] for line in table_under("Metrics", sheets(exported(result, tmp_path / "r.xlsx"))["Summary"])
    } == {*names}
