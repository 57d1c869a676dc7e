from tests.window.driver import ONE_ROW_DECIDES


def test_requirements_are_typed_and_a_thousands_comma_is_not_misread(app):
    app.open(ONE_ROW_DECIDES)
    page = app.show("Compare")
    app.qtbot.keyClicks(page.required, "mae <= 3.2, r2 > 0.5\r")
    app.settle()
    assert [[cell.text for cell in line] for line in page.requirements.view.grid.rows] == [
        ["a", "✓ Passes", "✓ Passes"],
        ["b", "✗ Fails", "✓ Passes"],
    ]
    page.required.selectAll()
    app.qtbot.keyClicks(page.required, "mae <= 1,500\r")
    app.settle()
    assert "not a requirement" in app.message


def test_a_candidate_is_set_against_the_incumbent_and_a_margin(app):
    lines = (f"{50 + at},{50 + at + (error := (at * 7) % 11 - 5)},{50 + at + 1.01 * error}" for at in range(80))
    app.open("actual,pred_old,pred_new\n" + "\n".join(lines))
    page = app.show("Compare")
    app.choose(page.candidate, "pred_new")
    app.choose(page.incumbent, "pred_old")
    assert page.session.focus == "pred_new" and page.versus.view.grid.rows[1][-1].text == "Clearly worse"
    page.margin.selectAll()
    app.qtbot.keyClicks(page.margin, "5\r")
    app.settle()
    assert page.versus.view.grid.rows[1][-1].text == "No worse, within the margin"


def test_steps_come_in_the_order_in_which_they_are_ticked(app):
    app.open(ONE_ROW_DECIDES)
    page = app.show("Compare")
    for name in "ba":
        page.steps.menu().aboutToShow.emit()
        next(action for action in page.steps.menu().actions() if action.text() == name).trigger()
        app.settle()
    assert [line[0].text for line in page.added.view.grid.rows] == ["b to a"]
