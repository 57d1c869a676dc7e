from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.project.examples import insurance_claims


def test_a_spot_is_read_selected_and_kept(app):
    app.open(insurance_claims().inputs.sources[0].text)
    page = app.show("Breakdown").spots
    assert page.finding.answer.text().endswith("as much where fuel is electric and age ≥ 70.")
    rows = app.result[WEAK_SPOTS].spots[1].rows.tolist()
    app.click_cell(page.table.view, 1, 0)
    assert list(app.selected) == rows
    assert (page.map.canvas.figure.x.label, page.map.canvas.figure.y.label) == ("power", "region")
    app.click(page.only)
    assert app.result.spec.scope.where == ("region=coast", "power>=150")
    assert app.result.cohort.actuals.rows.tolist() == rows


def test_a_plain_file_has_nothing_to_search(app):
    app.open("actual,predicted\n1,2\n2,2\n3,4\n")
    page = app.show("Breakdown").spots
    assert page.nothing.text().startswith("There is no column to search for weak spots.")
    assert not page.map.isVisible()
