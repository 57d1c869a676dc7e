from regscope.figures.figure import Ribbon
from tests.analysis.test_ranges import frame


def test_the_finding_leads_to_the_rows_outside_and_the_crossed_ones(app):
    data = frame(pred=0.5)
    data.loc[3, "pred-lo-80"] = 500
    app.open(data.to_csv(index=False))
    assert any(isinstance(layer, Ribbon) for layer in app.page.line.canvas.figure.layers)
    app.press("See why", app.page.findings.layout().itemAt(0).widget())
    assert "too narrow" in app.page.finding.answer.text()
    app.press("Show the rows outside")
    outside = data[~data.actual.between(data["pred-lo-80"], data["pred-hi-80"])]
    assert app.session.selection.tolist() == list(outside.index + 2)
    app.press("Show the crossed rows")
    assert app.session.selection.tolist() == [5]


def test_an_unknown_level_is_asked_for_in_place(app):
    data = frame().rename(columns={"pred-lo-80": "pred_lower", "pred-hi-80": "pred_upper"})
    app.open(data[["actual", "pred", "pred_lower", "pred_upper"]].to_csv(index=False))
    app.press("Give the level")
    app.choose(app.page.level, "80%")
    assert "in line with its promise" in app.page.finding.answer.text() and app.page.level.isHidden()
